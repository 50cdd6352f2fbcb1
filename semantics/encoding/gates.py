"""This module encodes formulas as further nodes of a network, each a function of its parents.

A wide connective becomes a chain of two-input gates that carry a running result, so a disjunction or
a count over hundreds of atoms needs no table over them all.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from plg.semantics.encoding.dag import Dag, truth
from plg.semantics.language.formulas import And, Count, Formula, Iff, Implies, Not, Or
from plg.semantics.language.worlds import TruthTables, cell_count

_ONE_GATE_CELLS = 16


class Signal(NamedTuple):
    """A formula holds exactly where `flags` marks the value of `node`."""

    node: int
    flags: tuple[bool, ...]

    def negated(self) -> Signal:
        return Signal(self.node, tuple([not flag for flag in self.flags]))


class Circuit:
    def __init__(self, dag: Dag, rank: Mapping[int, int] | None = None) -> None:
        """Chains read their operands in the order of `rank`, or else in the network's."""
        self.dag = dag
        self.sizes, self.parents = list(dag.sizes), list(dag.parents)
        self.outputs: dict[int, list[int]] = {}  # each gate's value in each row
        self._rank = dict(rank or {})
        self._signals: dict[Formula, Signal] = {}

    def rank(self, node: int) -> int:
        """Return a node's rank. A gate has that of the last node on which it depends."""
        return self._rank.get(node, node)

    def signal(self, formula: Formula) -> Signal:
        if formula not in self._signals:
            self._signals[formula] = self._build(formula)
        return self._signals[formula]

    def _build(self, formula: Formula) -> Signal:
        scope = formula.variables
        if len(scope) == 1:
            return Signal(self.dag.index[scope[0]], truth(formula))
        if isinstance(formula, Not):
            return self.signal(formula.operand).negated()
        if not formula.children or (len(scope) <= 4 and cell_count(scope) <= _ONE_GATE_CELLS):
            outputs = list(map(int, TruthTables(scope).flags(formula)))
            return Signal(self._gate(tuple(self.dag.numbers(scope)), outputs), (False, True))
        inputs = [self.signal(child) for child in formula.children]
        if isinstance(formula, Implies | Iff):
            inputs[0] = inputs[0].negated()
        if isinstance(formula, Count):
            cap = max(1, formula.most + 1 if formula.most < len(inputs) else formula.least)
            return self._chain(inputs, lambda a, b: min(a + b, cap), range(formula.least, formula.most + 1))
        step = min if isinstance(formula, And) else max if isinstance(formula, Or | Implies) else int.__xor__
        return self._chain(inputs, step, (1,))

    def _chain(
        self, inputs: list[Signal], step: Callable[[int, int], int], accepted: Sequence[int]
    ) -> Signal:
        first, *rest = sorted(inputs, key=lambda signal: self.rank(signal.node))
        node, results = first.node, list(map(int, first.flags))
        for other, flags in rest:
            if other == node:
                results = [step(result, int(flag)) for result, flag in zip(results, flags, strict=True)]
            else:
                node = self._gate((node, other), [step(result, int(f)) for result in results for f in flags])
                results = list(range(self.sizes[node]))
        return Signal(node, tuple([result in accepted for result in results]))

    def _gate(self, parents: tuple[int, ...], outputs: list[int]) -> int:
        node = len(self.sizes)
        self.sizes.append(max(2, max(outputs) + 1))
        self.parents.append(parents)
        self.outputs[node] = outputs
        self._rank[node] = max(map(self.rank, parents), default=-1)
        return node

    def allowed(self, formulas: Sequence[Formula]) -> dict[int, tuple[bool, ...]]:
        """Return the values that the formulas together leave to the nodes that they restrict."""
        masks: dict[int, tuple[bool, ...]] = {}
        for formula in formulas:
            node, flags = self.signal(formula)
            masks[node] = (
                tuple(map(bool.__and__, masks[node], flags, strict=True)) if node in masks else flags
            )
        return masks
