"""This module checks a bound that is proved by cases."""

from collections import deque
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import compress
from typing import NamedTuple

from plg.semantics.checker.evidence import Established
from plg.semantics.checker.linear import require_signs
from plg.semantics.encoding.linear import Constraint, Feature, Ratio, indicator, linear_part, ratio
from plg.semantics.errors import InvalidProof, require
from plg.semantics.evidence.cases import UNSET, CaseBound
from plg.semantics.evidence.mixtures import WorldTables
from plg.semantics.evidence.proofs import Multipliers
from plg.semantics.language.formulas import Formula, fold, variables_of
from plg.semantics.language.worlds import Algebra, TruthTables
from plg.semantics.limits import CASE_WORK


def establish(known: Established, proof: CaseBound) -> None:
    known.premises.require_in_force(proof.statements)
    linear = ratio(known.expression)
    check_cases(proof, -linear if proof.upper else linear)
    known.add_end(known.expression, proof.upper, -proof.bound if proof.upper else proof.bound)


def check_cases(proof: CaseBound, ratio: Ratio) -> None:
    """Check that the ratio is at least the bound, given the proof's statements."""
    constraints = [c for statement in proof.statements for c in linear_part(statement)[0]]
    require_signs(constraints, proof.multipliers)
    gain = margin(constraints, ratio, proof.multipliers, proof.bound)
    banned = [formula for constraint in constraints if (formula := constraint.banned)]
    formulas = [*banned, *(formula for formula, _ in gain.terms)]
    if len(set(proof.scope)) != len(proof.scope) or not set(proof.scope) >= set(variables_of(formulas)):
        raise InvalidProof("the cases do not list each variable once")
    each_case = (len(proof.scope) + len(formulas)) * (1 + gain.scale.bit_length() // 2048)
    require(len(proof.splits) * each_case <= CASE_WORK, "there are too many cases")
    tables = WorldTables(proof.scope, list(_undivided(proof)))
    known, least, cases = CaseTables(tables), [0] * tables.cells, range(tables.cells)
    for formula, weight in gain.terms:
        # A gain counts where it is sure, and a loss wherever it is not ruled out.
        counted = known(formula).true if weight > 0 else tables.everywhere ^ known(formula).false
        whole = int(weight * gain.scale)
        for case in compress(cases, tables.bits(counted)):
            least[case] += whole
    possible = tables.everywhere
    for formula in banned:
        possible &= ~known(formula).true
    if min(compress(least, tables.bits(possible)), default=0) < 0:
        raise InvalidProof("the multipliers do not prove the bound in every case")


def _undivided(proof: CaseBound) -> Iterator[tuple[int, ...]]:
    """Yield the cases that are not split, which between them hold every world."""
    waiting = deque([(UNSET,) * len(proof.scope)])
    for position in proof.splits:
        require(waiting and UNSET <= position < len(proof.scope), "the cases are malformed")
        case = waiting.popleft()
        if position == UNSET:
            yield case
        else:
            size = proof.scope[position].size
            require(len(waiting) + size <= len(proof.splits), "some cases are missing")
            waiting += [(*case[:position], value, *case[position + 1 :]) for value in range(size)]
    require(not waiting, "some cases are missing")


def margin(
    constraints: Sequence[Constraint], ratio: Ratio, multipliers: Multipliers, bound: Fraction
) -> Feature:
    """Return the function that is nowhere negative when the multipliers prove the bound."""
    bets = [(-multiplier, constraints[index].feature) for index, multiplier in multipliers]
    return Feature.sum((Fraction(1), ratio.numerator), (-bound, indicator(ratio.condition)), *bets)


class Known(NamedTuple):
    """These are truth tables over the cases. Each may say too little, but never too much."""

    true: int
    false: int


class CaseTables(Algebra[Known]):
    """These tables hold Kleene's three-valued truth, over two-valued tables whose cells are the cases."""

    def __init__(self, tables: TruthTables) -> None:
        self._tables, self._seen, self.everywhere = (
            tables,
            dict[Formula, Known](),
            Known(tables.everywhere, 0),
        )

    def __call__(self, formula: Formula) -> Known:
        return fold(formula, self._known, self._seen)

    def both(self, a: Known, b: Known) -> Known:
        return Known(a.true & b.true, a.false | b.false)

    def opposite(self, a: Known) -> Known:
        return Known(a.false, a.true)

    def _known(self, node: Formula, below: list[Known]) -> Known:
        if below or not node.variables:
            return self.connect(node, below)
        holds, unset = self._tables(node), self._tables.outcome(node.variables[0], UNSET)
        return Known(holds, self._tables.opposite(holds | unset))
