"""Rebuilds the constraints that a proof's positions refer to, and checks evidence against them."""

from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from math import lcm

from plg.semantics.checker.claims import Measure, meets
from plg.semantics.checker.extensions.branches import ClaimedBound, check_branches
from plg.semantics.checker.linear import Distribution, PossibleWorlds
from plg.semantics.encoding.background import Background
from plg.semantics.encoding.factoring import program_of
from plg.semantics.encoding.linear import Ratio, linear_part
from plg.semantics.encoding.sequential_counters import SequentialCounters
from plg.semantics.errors import InvalidProof, require
from plg.semantics.evidence.proofs import (
    Branch,
    Certificate,
    Exclusion,
    Frame,
    Multipliers,
    Narrowing,
    Split,
    Witness,
)
from plg.semantics.language.expressions import Expression
from plg.semantics.language.formulas import Atom, Formula, Variable, variables_of
from plg.semantics.language.statements import Claim, Relation, Statement, mentioned
from plg.semantics.language.worlds import cell_count
from plg.semantics.limits import TABLE_CELLS

SUM_WORDS = 1 << 26  # of 64 bits, that the sums over one tree's cells may take
WORK = 1 << 31  # additions of such words, for one piece of evidence


class Framed:
    """The caller has checked that the frame's statements are true of every model, or `doubtful`."""

    def __init__(self, frame: Frame, doubtful: Container[Statement] = ()) -> None:
        _require_plain(variables_of(frame.asked))
        self.frame = frame
        parts = [linear_part(statement) for statement in frame.statements]
        self.nonlinear = [s for s, (_, whole) in zip(frame.statements, parts, strict=True) if not whole]
        require(not any(s in doubtful for s in self.nonlinear), "it uses a statement that is not in force")
        self._sure = [statement for statement in frame.statements if statement not in doubtful]
        self._stated = [
            replace(each, relation=Relation.AT_LEAST) if each.strict and each.source in doubtful else each
            for found, _ in parts
            for each in found
        ]
        self._define()
        _require_narrow(formula for c in self.constraints for formula, _ in c.feature.terms)

    def _define(self) -> None:
        self._counters = SequentialCounters(self.frame.widest)
        self.constraints = self._counters.rewritten(self._stated, self.frame.asked)
        self._defined = len(self._counters.definitions)

    def _narrow(self, formula: Formula) -> Formula:
        """A witness is free to give a tally any value, unless its definition is among the constraints."""
        narrow = self._counters.formula(formula)
        if len(self._counters.definitions) != self._defined:
            self._define()  # other evidence shares this frame
            raise InvalidProof("a wide formula is not in the frame")
        _require_narrow([narrow])
        return narrow

    def model(self, witness: Witness, in_the_limit: bool = False) -> Measure:
        """Probabilities in a witness that meets the statements. Only linear ones can be met in the limit."""
        distribution = Distribution(witness)
        distribution.check(self.constraints, in_the_limit)
        require(not (in_the_limit and self.nonlinear), "a limit of models needs linear statements")

        def measure(formula: Formula) -> Fraction:
            return distribution.probability(self._narrow(formula))

        for statement in self.nonlinear:
            if not meets(statement.claim, measure):
                raise InvalidProof(f"the witness breaks `{statement}`")
        return measure

    def check_bound(self, ratio: Ratio, certificate: Certificate) -> None:
        exclusion, multipliers, bound = certificate.exclusion, certificate.multipliers, certificate.bound
        for formula in ratio.formulas:
            self._narrow(formula)
        require_affordable([(exclusion, exclusion.multipliers), (exclusion, (*multipliers, (0, bound)))])
        worlds = PossibleWorlds(self.constraints, exclusion)
        if not worlds.no_model:
            worlds.check_bound(self._counters.ratio(ratio), multipliers, bound)

    def check_tree(
        self,
        root: Branch,
        assumed: Sequence[Claim],
        objective: Expression | None,
        end: tuple[bool, Fraction] | None,
        tick: Callable[[], None],
    ) -> None:
        """No model of the assumed claims gives the objective a value, or one beyond the end."""
        _require_plain(variable for claim in assumed for variable in mentioned(claim))
        background = Background(statement.claim for statement in self._sure)
        program, quantity = program_of(self.nonlinear, background, assumed, objective)
        for formula in program.formulas:
            self._narrow(formula)
        require_affordable(_sums(root))
        goal = ClaimedBound(quantity, *end) if end and quantity is not None else None
        check_branches(self.constraints, self._counters, program, root, goal, tick)


def _require_plain(variables: Iterable[object]) -> None:
    """A formula that mentioned a tally or an auxiliary atom could contradict its definition."""
    require(all(type(v) in (Atom, Variable) for v in variables), "a formula uses one of the checker's names")


def _require_narrow(formulas: Iterable[Formula]) -> None:
    narrow = all(len(f.variables) <= 64 and cell_count(f.variables) <= TABLE_CELLS for f in formulas)
    require(narrow, "a formula is too wide for a table")


def _sums(root: Branch) -> Iterator[tuple[Exclusion, Multipliers]]:
    pending = [root]
    while pending:
        branch = pending.pop()
        for step in branch.steps:
            if isinstance(step, Narrowing):
                yield step.exclusion, step.exclusion.multipliers
                yield from ((step.exclusion, (*x.multipliers, (0, x.bound))) for x in step.limits)
        if isinstance(branch.end, Split):
            pending += branch.end.below, branch.end.above
        elif branch.end:
            yield branch.end, branch.end.multipliers


def require_affordable(sums: Iterable[tuple[Exclusion, Multipliers]]) -> None:
    """A few bytes can name a large table, or numbers with a vast common denominator."""
    work = 0
    for exclusion, multipliers in sums:
        sizes = [cell_count(bag[:64]) for bag in exclusion.tree.bags]
        cells, common = sum(sizes), 1
        bits = max([value.numerator.bit_length() for _, value in multipliers], default=0)
        for denominator in {1, *(value.denominator for _, value in multipliers)}:
            common = lcm(common, denominator)
            words = 4 + (bits + common.bit_length()) // 64
            require(words <= 1 << 14 and cells * words <= SUM_WORDS, "its tables or numbers are too large")
        work += (8 * cells + len(multipliers) * max(sizes, default=0)) * words
        require(work <= WORK, "it would take too long to check")
