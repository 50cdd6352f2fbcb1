"""Bounds on a ratio over a cone. Nothing is returned that the checker has not accepted."""

from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

from plg.prover.budget import Budget
from plg.prover.core.cone import Cone
from plg.prover.core.enclosure import Enclosure
from plg.prover.core.matrix import Exacts, scattered
from plg.prover.core.parts import Part
from plg.prover.methods.tilting.least import Conditioned, Least
from plg.prover.methods.tilting.windows import least_nearby
from plg.semantics.checker.linear import Distribution
from plg.semantics.encoding.linear import Ratio
from plg.semantics.evidence.proofs import Certificate, Frame, LinearBound, Model, Multipliers
from plg.semantics.language.affine import ZERO
from plg.semantics.language.formulas import Formula


@dataclass(frozen=True)
class End:
    """The least value of a ratio lies between `bound` and `value`."""

    bound: Fraction
    multipliers: Multipliers | None  # None if nothing better than the given bound was found
    value: Fraction
    weights: Exacts  # the point of the cone that has the value
    distribution: Distribution  # the same, checked


def least(cone: Cone, ratio: Ratio, known: Fraction, budget: Budget) -> End:
    """The cone is consistent and allows the ratio's condition. `known` is a bound that the caller has."""
    system, alive = cone.system, cone.support.alive
    condition, ratio = ratio.condition, cone.counters.ratio(ratio)
    cost, best = system.row(ratio.numerator).part(columns=alive), Least(known)
    least_nearby(cone, cost, condition, best, budget)
    if not best.tight and budget.remaining:
        _conditioned(cone, condition).least(cost, best, budget)
    multipliers = None
    if best.dual:
        multipliers = cone.multipliers(
            scattered(best.dual.multipliers[:-1], cone.live_rows), best.dual.denominator
        )
        cone.worlds.check_bound(ratio, multipliers, best.bound)
    weights = cone.support.weights if best.weights is None else scattered(best.weights, alive)
    distribution = Distribution(system.witness(weights), system.bags)
    distribution.check(system.constraints, in_the_limit=True)
    return End(best.bound, multipliers, distribution.value(ratio), weights, distribution)


@lru_cache(maxsize=1)  # the two ends of a range come one after the other
def _conditioned(cone: Cone, condition: Formula) -> Conditioned:
    return Conditioned(cone.live_matrix, cone.live_row(condition), cone.support.interior[cone.support.alive])


def range_on_tables(part: Part, ratio: Ratio, budget: Budget) -> Enclosure | None:
    """Under the part's linear statements. None where no model of them gives the ratio a value."""
    cone, frame = part.cone(ratio.formulas, budget)
    is_defined = cone.consistent and cone.allows(ratio.condition)
    return linear_range(cone, frame, ratio, budget) if is_defined else None


def linear_range(cone: Cone, frame: Frame, ratio: Ratio, budget: Budget) -> Enclosure:
    """The range of a ratio whose numerator is 0 wherever its condition fails."""
    ends, evidence = [], []
    for upper, signed in ((False, ratio), (True, -ratio)):
        # With no multipliers at all, each term is free to be 0 or 1.
        plain = sum([w for formula, w in signed.numerator.terms if w < 0 or formula == ratio.condition], ZERO)
        end = least(cone, signed, plain, budget if upper else budget.share(0.6))
        certificate = Certificate(cone.exclusion, end.multipliers or (), end.bound)
        if end.multipliers is None:
            cone.worlds.check_bound(cone.counters.ratio(signed), (), end.bound)
        ends.append(end)
        evidence.append(LinearBound(frame, upper, certificate, end.distribution.witness))
    values = ends[0].value, -ends[1].value
    return Enclosure(
        ends[0].bound,
        -ends[1].bound,
        (min(values), max(values)),
        (*evidence, Model(frame, cone.model.witness)),
    )
