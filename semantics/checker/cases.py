"""Checks a bound that is proved by cases."""

from collections import deque
from collections.abc import Iterator
from itertools import compress

from plg.semantics.encoding.linear import Ratio, linear_part
from plg.semantics.errors import InvalidProof
from plg.semantics.evidence.cases import UNSET, CaseBound, CaseTables, margin
from plg.semantics.evidence.mixtures import WorldTables
from plg.semantics.language.formulas import variables_of
from plg.semantics.language.statements import Relation
from plg.semantics.limits import CASE_WORK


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
