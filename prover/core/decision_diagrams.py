"""Formulas are compiled to reduced ordered binary decision diagrams (Bryant 1986) by OxiDD.

A diagram's size turns on the order of its variables, and no one rule finds a good order for every formula.
So a few are tried in a small space, and those that get furthest in a larger one. One step of OxiDD cannot be
interrupted, and that space also bounds its time. The result is read out as arrays, a level at a time.
"""

from collections import Counter
from collections.abc import Callable, Container, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from operator import and_, invert, or_
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from oxidd.bdd import BDDFunction, BDDManager
from oxidd.util import DDMemoryError

from plg.prover.budget import Budget
from plg.prover.core import tuning
from plg.prover.core.matrix import Indices
from plg.semantics import limits
from plg.semantics.errors import GaveUp
from plg.semantics.language.formulas import Atom, Formula, Iff, Implies, fold
from plg.semantics.language.worlds import Algebra

FALSE_NODE, TRUE_NODE = 0, 1
_LEAST_CACHED = 1 << 16


class TooManyNodes(GaveUp):
    reason = "the decision diagram is too large"


@dataclass(frozen=True)
class DecisionDiagram:
    """Nodes are numbered from the bottom up. The two terminals come first."""

    order: tuple[Atom, ...]
    levels: Indices
    low: Indices
    high: Indices
    root: int
    effort: int  # the nodes that were made on the way

    @cached_property
    def layers(self) -> list[slice]:
        """The nodes of each level."""
        ends = np.searchsorted(-self.levels, -np.arange(len(self.order) + 1)).tolist()
        return [
            slice(ends[level], ends[level - 1] if level else len(self.levels))
            for level in range(len(self.order))
        ]


class _Compiler(Algebra[BDDFunction]):
    opposite = staticmethod(invert)

    def __init__(self, order: Sequence[Atom], room: int, budget: Budget) -> None:
        # A cache much smaller than the room can make one step take exponential time.
        budget.check(500 + (cached := max(room // 4, _LEAST_CACHED)) / 20)
        # OxiDD collects garbage on a thread of its own when it is nearly full. The spare room keeps it from
        # doing so in any attempt that succeeds, so the outcome never depends on timing.
        self._manager, self._room, self._budget = BDDManager(room + room // 4, cached, 1), room, budget
        self._levels = dict(zip(order, self._manager.add_vars(len(order)), strict=True))
        self.everywhere, self.effort, self.before_gate = self._manager.true(), 0, 0
        self.done: dict[Formula, BDDFunction] = {}
        self._held = self._kept = self._collections = 0  # nodes now, and after the last collection

    def _charged(self, operation: Callable[..., BDDFunction], *operands: BDDFunction) -> BDDFunction:
        result, before = operation(*operands), self._held
        self._held = self._manager.num_inner_nodes()
        self.effort += self._held - before
        if self._held > self._room or self._manager.gc_count() > self._collections:
            raise DDMemoryError
        self._budget.check(5 + (self._held - before) / 2)
        # Only the largest room is worth clearing. An order that fills a smaller one makes way for the next.
        if self._room == limits.DIAGRAM_NODES and self._held - self._kept > self._room // 4:
            self._budget.check(self._held / 10)
            self._manager.gc()
            self._held = self._kept = self._manager.num_inner_nodes()
            self._collections += 1
        return result

    def diagram(self, formula: Formula) -> BDDFunction:
        """Compile each gate, and let go of it after its last use."""
        uses = Counter[Formula]()
        fold(formula, lambda node, _: uses.update(node.children))

        def visit(node: Formula, parts: list[BDDFunction]) -> BDDFunction:
            uses.subtract(node.children)
            self.done |= {child: self.everywhere for child in node.children if not uses[child]}
            return self._visit(node, parts)

        return fold(formula, visit, self.done)

    def both(self, a: BDDFunction, b: BDDFunction) -> BDDFunction:
        return self._charged(and_, a, b)

    def either(self, a: BDDFunction, b: BDDFunction) -> BDDFunction:
        return self._charged(or_, a, b)

    def _visit(self, node: Formula, parts: list[BDDFunction]) -> BDDFunction:
        if isinstance(node, Atom):
            return self._manager.var(self._levels[node])
        self.before_gate = self.effort
        if isinstance(node, Iff):
            return self._charged(BDDFunction.equiv, *parts)
        if not isinstance(node, Implies):
            parts.sort(key=lambda part: -(part.node_level() or 0))  # What lies lower is then not copied.
        return self.connect(node, parts)


def compiled(
    formula: Formula, orders: Iterable[Sequence[Atom]], budget: Budget, most: int = limits.DIAGRAM_NODES
) -> DecisionDiagram:
    """Return the formula's diagram in one of these orders. Raises `TooManyNodes` past the limits."""
    if len(formula.variables) > limits.DIAGRAM_BITS:
        raise TooManyNodes
    progress: dict[tuple[Atom, ...], tuple[int, int]] = {}
    for room, tries in [each for each in tuning.DIAGRAM_ROOMS if each[0] <= most]:
        ranked = sorted(progress, key=progress.__getitem__)[:tries]
        for order in ranked or (order for order in map(tuple, orders) if order not in progress):
            compiler = _Compiler(order, room, budget)
            with suppress(DDMemoryError):
                return _as_arrays(order, compiler.diagram(formula), compiler.effort, budget)
            progress[order] = -len(compiler.done), compiler.before_gate
            if _is_nearly_done(formula, compiler.done):
                break
    raise TooManyNodes


def _is_nearly_done(formula: Formula, done: Container[Formula]) -> bool:
    """Whether all that is left is to tie one gate to an atom, which at most doubles its diagram."""
    match formula.children:
        case (Iff(Atom(), gate),):
            return gate in done
    return False


def _as_arrays(order: Sequence[Atom], root: BDDFunction, effort: int, budget: Budget) -> DecisionDiagram:
    """OxiDD hands over a whole diagram only as a file. A line has a node, its variable and its branches."""
    manager = root.manager
    try:
        with TemporaryDirectory() as folder:
            path = Path(folder, "diagram")
            manager.export_dddmp(path, [manager.false(), manager.true(), root], ascii=True)
            head, _, body = path.read_bytes().partition(b".nodes\n")
    except OSError as error:
        raise GaveUp(f"a temporary file cannot be written: {error.strerror}") from None
    fields = {
        name: list(map(int, rest)) for name, *rest in map(bytes.split, head.splitlines()) if b"ids" in name
    }
    budget.check(300 + len(body) / 50)
    inner = body.removesuffix(b".end\n").split(b"\n", 2)[2]
    table = np.fromstring(inner, np.intp, sep=" ").reshape(-1, 4)
    levels = np.array(fields[b".ids"], np.intp)[table[:, 1]]
    place = np.argsort(-levels, kind="stable")
    false, true, top = fields[b".rootids"]
    number = np.zeros(len(table) + 3, np.intp)
    number[[false, true]], number[table[place, 0]] = (FALSE_NODE, TRUE_NODE), np.arange(len(table)) + 2
    high, low = (np.append([FALSE_NODE, TRUE_NODE], number[table[place, column]]) for column in (2, 3))
    levels = np.append([len(order)] * 2, levels[place])
    return DecisionDiagram(tuple(order), levels, low, high, int(number[top]), effort)
