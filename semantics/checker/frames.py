"""This module rebuilds the constraints that a proof cites by position, and checks evidence against them."""

from collections.abc import Container, Iterable, Sequence
from dataclasses import replace
from fractions import Fraction
from math import lcm

from plg.semantics.checker.claims import Measure, meets
from plg.semantics.checker.linear import Distribution, PossibleWorlds
from plg.semantics.checker.trees import Bags
from plg.semantics.encoding.linear import Constraint, Ratio, linear_part
from plg.semantics.encoding.sequential_counters import SequentialCounters
from plg.semantics.errors import InvalidProof, require
from plg.semantics.evidence.proofs import Certificate, Exclusion, Frame, JunctionTree, Multipliers, Witness
from plg.semantics.language.formulas import Atom, Formula, Variable, variables_of
from plg.semantics.language.statements import Relation, Statement
from plg.semantics.language.worlds import cell_count
from plg.semantics.limits import TABLE_CELLS

SUM_WORDS = 1 << 26  # of 64 bits, that the sums over one tree's cells may take
WORK = 1 << 31  # additions of such words, for one piece of evidence


class Framed:
    """These are a frame's constraints. Its statements are known to be in force, or are `doubtful`."""

    def __init__(self, frame: Frame, doubtful: Container[Statement]) -> None:
        require_plain(variables_of(frame.asked))
        self.frame = frame
        parts = list(map(linear_part, frame.statements))
        self.nonlinear = [s for s, (_, whole) in zip(frame.statements, parts, strict=True) if not whole]
        require(not any(s in doubtful for s in self.nonlinear), "it uses a statement that is not in force")
        self._stated = [
            replace(each, relation=Relation.AT_LEAST) if each.strict and each.source in doubtful else each
            for found, _ in parts
            for each in found
        ]
        self._define()
        _require_narrow(formula for c in self.constraints for formula, _ in c.feature.terms)
        self._last: Bags | None = None
        self._models: dict[int, Distribution] = {}  # by the identity of the witness, which each one holds

    def _define(self) -> None:
        self.counters = SequentialCounters(self.frame.widest)
        self.constraints = self.counters.rewritten(self._stated, self.frame.asked)
        self._defined = len(self.counters.definitions)

    def narrow(self, formula: Formula) -> Formula:
        """Rewrite a wide formula. A witness could give any value to a counter that is not defined here."""
        narrow = self.counters.formula(formula)
        if len(self.counters.definitions) != self._defined:
            self._define()  # other evidence shares this frame
            raise InvalidProof("a wide formula is not in the frame")
        _require_narrow([narrow])
        return narrow

    def _bags(self, tree: JunctionTree) -> Bags:
        if self._last is None or self._last.tree is not tree:
            self._last = Bags(tree)
        return self._last

    def model(self, witness: Witness, in_the_limit: bool = False) -> Measure:
        """Check that the witness meets the statements, and return its probabilities."""
        require(not (in_the_limit and self.nonlinear), "a limit of models needs linear statements")
        distribution = self._models.get(id(witness)) or Distribution(witness, self._bags(witness.tree))

        def measure(formula: Formula) -> Fraction:
            return distribution.probability(self.narrow(formula))

        if id(witness) not in self._models:
            distribution.check(self.constraints, in_the_limit)
            for statement in self.nonlinear:
                if not meets(statement.claim, measure):
                    raise InvalidProof(f"the witness breaks `{statement}`")
            if not in_the_limit:
                self._models[id(witness)] = distribution
        return measure

    def worlds(self, exclusion: Exclusion, more: Sequence[Constraint] = ()) -> PossibleWorlds:
        """Check an exclusion, whose positions run on from the frame's constraints into `more`."""
        for formula, _ in (term for constraint in more for term in constraint.feature.terms):
            self.narrow(formula)
        require_affordable([(exclusion, exclusion.multipliers)])
        constraints = [*self.constraints, *map(self.counters.constraint, more)]
        return PossibleWorlds(constraints, exclusion, self._bags(exclusion.tree))

    def check_bound(self, ratio: Ratio, certificate: Certificate) -> None:
        exclusion, multipliers, bound = certificate.exclusion, certificate.multipliers, certificate.bound
        for formula in ratio.formulas:
            self.narrow(formula)
        require_affordable([(exclusion, (*multipliers, (0, bound)))])
        if not (worlds := self.worlds(exclusion)).no_model:
            worlds.check_bound(self.counters.ratio(ratio), multipliers, bound)


def require_plain(variables: Iterable[object]) -> None:
    """Refuse a counter or an auxiliary atom: a formula that used one could contradict its definition."""
    require(all(type(v) in (Atom, Variable) for v in variables), "a formula uses one of the checker's names")


def _require_narrow(formulas: Iterable[Formula]) -> None:
    narrow = all(len(f.variables) <= 64 and cell_count(f.variables) <= TABLE_CELLS for f in formulas)
    require(narrow, "a formula is too wide for a table")


def require_affordable(sums: Iterable[tuple[Exclusion, Multipliers]]) -> None:
    """Refuse sums that are too large: a few bytes can name a vast table or common denominator."""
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
