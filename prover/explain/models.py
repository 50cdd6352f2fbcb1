"""Models show that a bound is the best one, or that a claim fails. Each is checked before it is shown."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import repeat
from typing import Literal, NamedTuple

from plg.prover.budget import Budget
from plg.prover.core.enclosure import Enclosure
from plg.prover.core.parts import Part
from plg.prover.core.questions import Question
from plg.prover.explain.small_models import MOST_VARIABLES, small_model
from plg.prover.explain.tuning import SIMPLE_DENOMINATOR, STEP_WORK
from plg.prover.schedule import solve
from plg.semantics.checker.claims import RELATIONS, value_of
from plg.semantics.checker.extensions.mixtures import check_mixture
from plg.semantics.checker.extensions.networks import check_network_evidence
from plg.semantics.encoding.dag import Dag
from plg.semantics.encoding.tables import Tables
from plg.semantics.errors import GaveUp, InvalidProof
from plg.semantics.evidence.answers import Answer, Evidence
from plg.semantics.evidence.mixtures import Mixture
from plg.semantics.evidence.networks import NetworkCountermodel, NetworkModel, NetworkWitness
from plg.semantics.evidence.proofs import Model, Subquery
from plg.semantics.language.affine import ZERO
from plg.semantics.language.expressions import Expression, Number, Probability
from plg.semantics.language.hard import assumption_of, cases, failures, has_value
from plg.semantics.language.statements import (
    Claim,
    Comparison,
    Compound,
    Fact,
    Relation,
    expressions_in,
    mentioned,
)
from plg.semantics.limits import tight_gap


class Attainment(NamedTuple):
    """A model gives the subject this value. Where none can be shown, `model` says why."""

    subject: Expression
    value: Fraction
    model: Mixture | NetworkModel | Literal["unreached", "numerical", "too large"]
    in_the_limit: bool = False


class Countermodel(NamedTuple):
    claim: Claim
    model: Mixture | NetworkModel | None  # None if it is too large to list, or known only numerically
    values: Sequence[tuple[Expression, Fraction | None]] = ()  # of the sides that are not related as claimed


class ModelFinder:
    def __init__(self, part: Part, budget: Budget) -> None:
        self._part, self._statements, self._budget = part, part.statements, budget

    def attaining(self, answer: Answer, subject: Expression, upper: bool) -> Attainment | None:
        if not answer.attained:
            return None
        value, point = answer.attained[upper], answer.lower == answer.upper
        for each in answer.evidence:
            if isinstance(each, NetworkWitness) and each.value == value:
                end = NetworkModel(each.model.network, each.limit or each.model.rows)
                return None if point else Attainment(subject, value, end, not self._is_model(end))
        simple = value.limit_denominator(SIMPLE_DENOMINATOR)
        if not answer.exact and 0 < abs(simple - value) <= tight_gap(value):
            claim = Comparison((subject, Number(simple)), (Relation.EQUAL,))
            if model := self._small([claim], self._sought(claim).evidence):
                return Attainment(subject, simple, model)
        claim = Comparison((subject, Number(value)), (Relation.EQUAL,))
        if model := self._small([claim], answer.evidence):
            return Attainment(subject, value, model)
        if answer.numerical:
            return Attainment(subject, value, "numerical")
        found = self._sought(claim)
        if found.exists is False:
            return Attainment(subject, value, "unreached")
        model = self._small([claim], found.evidence)
        return Attainment(subject, value, model or "too large") if model or upper or point else None

    def countermodel(self, claim: Claim, evidence: Sequence[Evidence]) -> Countermodel:
        evidence = [e for each in evidence for e in (each.evidence if isinstance(each, Subquery) else [each])]
        with suppress(GaveUp):
            tick = self._step().check
            for network in _network_models(evidence):
                tables = Tables(Dag(network.network), network.rows)
                for way in () if isinstance(claim, Compound) else failures(claim):
                    left, right = (tables.value(side, tick) for side in way.sides)
                    fails = (
                        left is not None and right is not None and RELATIONS[way.relations[0]](left, right)
                    )
                    if fails and self._is_model(network):
                        return Countermodel(claim, network, list(zip(way.sides, (left, right), strict=True)))
        model = next(filter(None, self._small_countermodels(claim, evidence)), None)
        if model is None:
            return Countermodel(claim, None)
        measure = check_mixture(model)
        asked = claim.claims[0] if isinstance(claim, Compound) and assumption_of(claim) else claim
        sides = tuple(dict.fromkeys(expressions_in(asked) or expressions_in(model.assumed[-1])))
        sides = (Probability(claim.formula),) if isinstance(claim, Fact) else sides
        return Countermodel(claim, model, [(side, value_of(side, measure)) for side in sides])

    def _small_countermodels(self, claim: Claim, evidence: Sequence[Evidence]) -> Iterator[Mixture | None]:
        yield from (
            self._small(each.assumed, [each]) for each in evidence if isinstance(each, Model | Mixture)
        )
        for way in cases(claim, holds=False) if self._is_small(claim) else ():
            yield self._small(has_value(claim) + way, evidence)

    def _is_model(self, model: NetworkModel) -> bool:
        try:
            check_network_evidence(self._statements, model)
        except InvalidProof:
            return False
        return True

    def _sought(self, claim: Claim) -> Enclosure:
        return (
            solve(Question(self._part, None, [claim]), self._step()) if self._is_small(claim) else Enclosure()
        )

    def _step(self) -> Budget:
        return self._budget.at_most(STEP_WORK)

    def _is_small(self, claim: Claim) -> bool:
        said = [claim, *(statement.claim for statement in self._statements)]
        return len({variable for claim in said for variable in mentioned(claim)}) <= MOST_VARIABLES

    def _small(self, claims: Sequence[Claim], evidence: Sequence[Evidence]) -> Mixture | None:
        return small_model(self._statements, claims, evidence, self._step())


def _network_models(evidence: Sequence[Evidence]) -> Iterator[NetworkModel]:
    """Yield each model given, and for a limit, itself and then points ever nearer to it."""

    def between(row: Sequence[Fraction], limit: Sequence[Fraction], share: Fraction) -> tuple[Fraction, ...]:
        return tuple([b + share * (a - b) for a, b in zip(row, limit, strict=True)])

    for each in evidence:
        if isinstance(each, NetworkWitness) and each.limit:
            for share in (ZERO, *(Fraction(1, 10**digits) for digits in (2, 4, 8, 16, 32))):
                tables = zip(each.model.rows, each.limit, strict=True)
                rows = [tuple(map(between, table, limit, repeat(share))) for table, limit in tables]
                yield NetworkModel(each.model.network, tuple(rows))
        elif isinstance(each, NetworkWitness | NetworkCountermodel):
            yield each.model
