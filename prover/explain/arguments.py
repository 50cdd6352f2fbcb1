"""The shortest argument that we can find for something already known to follow.

The interval rules give steps that a person can check. Where they fall short, the statements are cut down
to a minimal set that still gives the result, and the proof is found again from those alone.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from plg.prover.budget import SECOND, Budget
from plg.prover.core.conflicts import minimal_conflict
from plg.prover.engine import Prover
from plg.prover.intervals.engine import THOROUGH, IntervalEngine
from plg.semantics.checker.claims import RELATIONS
from plg.semantics.checker.extensions.networks import check_network_evidence
from plg.semantics.encoding.dag import Dag
from plg.semantics.encoding.linear import Constraint, linear_part
from plg.semantics.encoding.tables import Tables
from plg.semantics.errors import GaveUp, InvalidProof
from plg.semantics.evidence.answers import Answer, Evidence, Status
from plg.semantics.evidence.cases import CaseBound
from plg.semantics.evidence.derivations import Derivation
from plg.semantics.evidence.networks import NetworkCountermodel, NetworkModel, NetworkWitness
from plg.semantics.evidence.proofs import LinearBound
from plg.semantics.language.affine import ZERO
from plg.semantics.language.expressions import Expression
from plg.semantics.language.hard import failures
from plg.semantics.language.ranges import Range
from plg.semantics.language.statements import Claim, Query, Statement, Target
from plg.semantics.language.theory import Theory
from plg.semantics.limits import tight_gap

STEP_WORK = 3 * SECOND  # for one step that an explanation can do without: a derivation, a model or a bound
SHRINKING_WORK = 6 * SECOND  # for cutting down the statements behind one bound
SHRUNK_STATEMENTS = 60  # more are not cut down


@dataclass(frozen=True)
class Basis:
    """Statements that give a result, and the evidence for it."""

    statements: tuple[Statement, ...]
    evidence: tuple[Evidence, ...]
    minimal: bool


def hard_answer(statements: Sequence[Statement], target: Target, budget: Budget) -> Answer:
    return Prover(Theory(tuple(statements))).answer(Query(target), "hard", budget)


def derivation(
    statements: Sequence[Statement], expression: Expression, wanted: Range, budget: Budget
) -> Derivation | None:
    """Steps of the interval rules that keep the expression within the range, if they can."""
    (found,) = (
        IntervalEngine(statements).bounds(expression, budget.at_most(STEP_WORK), THOROUGH, wanted).evidence
    )
    assert isinstance(found, Derivation)
    return found if not found.undefined and Range(found.lower, found.upper).within(wanted) else None


def is_model(statements: Sequence[Statement], model: NetworkModel) -> bool:
    try:
        check_network_evidence(statements, model)
    except InvalidProof:
        return False
    return True


class Countermodel(NamedTuple):
    model: NetworkModel
    values: list[tuple[Expression, Fraction]]  # of two sides that are not related as claimed


def network_countermodel(
    statements: Sequence[Statement], claim: Claim, evidence: Sequence[Evidence], budget: Budget
) -> Countermodel | None:
    with suppress(GaveUp):
        for model in _network_models(evidence):
            tables = Tables(Dag(model.network), model.rows)
            for way in failures(claim):
                left, right = (tables.value(side, budget.check) for side in way.sides)
                if left is None or right is None or not RELATIONS[way.relations[0]](left, right):
                    continue
                if is_model(statements, model):
                    return Countermodel(model, list(zip(way.sides, (left, right), strict=True)))
    return None


def _network_models(evidence: Sequence[Evidence]) -> Iterator[NetworkModel]:
    """Each model given, and for a limit, itself and then points ever nearer to it."""
    for each in evidence:
        if isinstance(each, NetworkWitness) and each.limit:
            for share in (ZERO, *(Fraction(1, 10**digits) for digits in (2, 4, 8, 16, 32))):
                rows = [
                    tuple(
                        [
                            tuple([b + share * (a - b) for a, b in zip(*pair, strict=True)])
                            for pair in zip(*tables, strict=True)
                        ]
                    )
                    for tables in zip(each.model.rows, each.limit, strict=True)
                ]
                yield NetworkModel(each.model.network, tuple(rows))
        elif isinstance(each, NetworkWitness | NetworkCountermodel):
            yield each.model


def constraints_of(statements: Sequence[Statement]) -> list[Constraint]:
    """Those that a proof's positions refer to, but for the definitions of counters."""
    return [constraint for statement in statements for constraint in linear_part(statement)[0]]


class Bets(NamedTuple):
    """A linear certificate, in the theory's own constraints. For an upper end, `bound` is that end."""

    upper: bool
    bound: Fraction
    stakes: list[tuple[Constraint, Fraction]]
    excluding: list[Constraint]  # these rule out worlds


def bets_for(evidence: Sequence[Evidence], upper: bool) -> Bets | None:
    found = []
    for each in evidence:
        if isinstance(each, LinearBound) and each.upper == upper:
            constraints, proof = constraints_of(each.frame.statements), each.certificate
            excluding = [constraints[n] for n, _ in proof.exclusion.multipliers if n < len(constraints)]
            found.append((proof.bound, proof.multipliers, constraints, excluding))
        elif isinstance(each, CaseBound) and each.upper == upper:
            constraints = constraints_of(each.statements)
            found.append((each.bound, each.multipliers, constraints, [c for c in constraints if c.banned]))
    if not found:
        return None
    bound, multipliers, constraints, excluding = max(found, key=lambda proof: proof[0])
    stakes = [(constraints[n], stake) for n, stake in sorted(multipliers) if stake and n < len(constraints)]
    return Bets(upper, -bound if upper else bound, stakes, excluding)


def basis_of_bound(statements: Sequence[Statement], answer: Answer, wanted: Range, budget: Budget) -> Basis:
    """`wanted` has one end, which the answer reaches."""
    slack = 0 if answer.exact else tight_gap(wanted.lower or wanted.upper or ZERO)
    loose = Range(
        None if wanted.lower is None else wanted.lower - slack,
        None if wanted.upper is None else wanted.upper + slack,
    )
    if bets := bets_for(answer.evidence, wanted.lower is None):
        bound = Range(upper=bets.bound) if bets.upper else Range(lower=bets.bound)
        used = {constraint.source for constraint in (*bets.excluding, *(bet for bet, _ in bets.stakes))}
        statements = [s for s in statements if s in used] if bound.within(loose) else statements
    return _shrunk(statements, answer, lambda found: Range(found.lower, found.upper).within(loose), budget)


def basis_of_verdict(statements: Sequence[Statement], answer: Answer, budget: Budget) -> Basis:
    """For a claim that holds, or a query that has no value."""
    verdict = answer.status, answer.holds
    return _shrunk(statements, answer, lambda found: (found.status, found.holds) == verdict, budget)


def _shrunk(
    statements: Sequence[Statement], answer: Answer, gives: Callable[[Answer], bool], budget: Budget
) -> Basis:
    if len(statements) > SHRUNK_STATEMENTS:
        return Basis(tuple(statements), answer.evidence, minimal=False)
    budget, minimal = budget.at_most(SHRINKING_WORK), True
    target = answer.query.target
    proofs: dict[tuple[Statement, ...], tuple[Evidence, ...]] = {}

    def suffices(some: Sequence[Statement]) -> bool:
        nonlocal minimal
        found = None if budget.exhausted else hard_answer(some, target, budget.at_most(STEP_WORK))
        if found and gives(found):
            proofs[tuple(some)] = found.evidence
            return True
        minimal &= found is not None and (found.status is not Status.OPEN or bool(found.attained))
        return False

    kept = () if suffices(()) else tuple(minimal_conflict(statements, suffices))
    if kept in proofs or suffices(kept):
        return Basis(kept, proofs[kept], minimal)
    return Basis(tuple(statements), answer.evidence, minimal=False)
