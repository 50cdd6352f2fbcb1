"""Checks a bound that is proved by cases."""

from collections import deque
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import reduce
from itertools import compress, pairwise
from operator import and_, or_
from typing import NamedTuple

from plg.semantics.checker.evidence import Established
from plg.semantics.encoding.linear import Constraint, Feature, Ratio, indicator, linear_part, ratio
from plg.semantics.errors import InvalidProof
from plg.semantics.evidence.cases import UNSET, CaseBound
from plg.semantics.evidence.mixtures import WorldTables
from plg.semantics.evidence.proofs import Multipliers
from plg.semantics.language.formulas import And, Count, Formula, Implies, Not, Or, fold, variables_of
from plg.semantics.language.statements import Relation
from plg.semantics.language.worlds import TruthTables
from plg.semantics.limits import CASE_WORK


def establish(known: Established, proof: CaseBound) -> None:
    known.premises.require_in_force(proof.statements)
    linear = ratio(known.expression)
    check_cases(proof, -linear if proof.upper else linear)
    known.add_end(known.expression, proof.upper, -proof.bound if proof.upper else proof.bound)


def check_cases(proof: CaseBound, ratio: Ratio) -> None:
    """The ratio is at least the bound. The caller sees to it that the statements are the theory's."""
    constraints = [c for statement in proof.statements for c in linear_part(statement)[0]]
    for index, multiplier in proof.multipliers:
        if not 0 <= index < len(constraints):
            raise InvalidProof(f"there is no constraint {index}")
        if multiplier < 0 and constraints[index].relation is not Relation.EQUAL:
            raise InvalidProof("an inequality has a negative multiplier")
    gain = margin(constraints, ratio, proof.multipliers, proof.bound)
    banned = [formula for constraint in constraints if (formula := constraint.banned)]
    formulas = [*banned, *(formula for formula, _ in gain.terms)]
    if len(set(proof.scope)) != len(proof.scope) or not set(proof.scope) >= set(variables_of(formulas)):
        raise InvalidProof("the cases do not list each variable once")
    if (
        len(proof.splits) * (len(proof.scope) + len(formulas)) * (1 + gain.scale.bit_length() // 2048)
        > CASE_WORK
    ):
        raise InvalidProof("there are too many cases")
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
    waiting = deque([(UNSET,) * len(proof.scope)])
    for position in proof.splits:
        if not waiting or not UNSET <= position < len(proof.scope):
            raise InvalidProof("the cases are malformed")
        case = waiting.popleft()
        if position == UNSET:
            yield case
        elif len(waiting) + proof.scope[position].size > len(proof.splits):
            break
        else:
            waiting += [
                (*case[:position], v, *case[position + 1 :]) for v in range(proof.scope[position].size)
            ]
    else:
        if not waiting:
            return
    raise InvalidProof("some cases are missing")


def margin(
    constraints: Sequence[Constraint], ratio: Ratio, multipliers: Multipliers, bound: Fraction
) -> Feature:
    """The function that is nowhere negative when the multipliers prove the bound."""
    bets = [(-multiplier, constraints[index].feature) for index, multiplier in multipliers]
    return Feature.sum((Fraction(1), ratio.numerator), (-bound, indicator(ratio.condition)), *bets)


class Known(NamedTuple):
    """Truth tables over the cases. Each may say too little, but never too much."""

    true: int
    false: int


class CaseTables:
    """Three-valued truth (Kleene's), from two-valued tables whose cells are the cases."""

    def __init__(self, tables: TruthTables) -> None:
        self._tables, self._seen = tables, dict[Formula, Known]()

    def __call__(self, formula: Formula) -> Known:
        return fold(formula, self._known, self._seen)

    def _known(self, node: Formula, below: list[Known]) -> Known:
        tables, true, false = self._tables, [k.true for k in below], [k.false for k in below]
        everywhere = tables.everywhere
        match node:
            case Not():
                return Known(false[0], true[0])
            case And():
                return Known(reduce(and_, true, everywhere), reduce(or_, false, 0))
            case Or():
                return Known(reduce(or_, true, 0), reduce(and_, false, everywhere))
            case Implies():
                return Known(false[0] | true[1], true[0] & false[1])
            case Count():
                true, false, count = self._at_least(true), self._at_least(false), len(below)
                least, most = min(max(node.least, 0), count + 1), min(max(node.most, -1), count)
                return Known(true[least] & false[count - most], true[most + 1] | false[count + 1 - least])
        # Any other formula is settled just where all its parts are.
        settled = reduce(and_, map(or_, true, false, strict=True), everywhere)
        for variable in () if below else node.variables:
            settled &= ~tables.outcome(variable, UNSET)
        holds = tables.table(node, true)
        return Known(settled & holds, settled & ~holds)

    def _at_least(self, tables: list[int]) -> list[int]:
        """Where at least 0, 1, ... of the tables hold, up to one more than their number."""
        counts = [self._tables.everywhere, 0]
        for table in tables:
            counts = [counts[0], *[same | fewer & table for fewer, same in pairwise(counts)], 0]
        return counts
