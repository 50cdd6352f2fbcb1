"""Bounds on a ratio over a cone. Nothing is returned that the checker has not accepted."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, partial, reduce

from plg.prover.budget import Budget
from plg.prover.core.cone import Cone
from plg.prover.core.enclosure import Enclosure
from plg.prover.core.matrix import Exacts, scattered
from plg.prover.core.parts import Part
from plg.prover.core.turns import side_by_side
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


def least(
    cone: Cone, ratio: Ratio, known: Fraction, budget: Budget, shared: Callable[[], Conditioned] | None = None
) -> End:
    """The cone is consistent and allows the ratio's condition. `known` is a bound that the caller has."""
    system, alive = cone.system, cone.support.alive
    condition, ratio = ratio.condition, cone.counters.ratio(ratio)
    cost, best = system.row(ratio.numerator).part(columns=alive), Least(known)
    least_nearby(cone, cost, condition, best, budget)
    if not best.tight and not budget.exhausted:
        (shared() if shared else _conditioned(cone, condition)).least(cost, best, budget)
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


def _conditioned(cone: Cone, condition: Formula) -> Conditioned:
    return Conditioned(cone.live_matrix, cone.live_row(condition), cone.support.interior[cone.support.alive])


def range_on_tables(part: Part, ratio: Ratio, budget: Budget) -> Enclosure | None:
    """Return the range under the part's linear statements, or None if no model gives the ratio a value."""
    cone, frame = part.cone(ratio.formulas, budget)
    if not cone.consistent or not cone.allows(ratio.condition):
        return None
    return linear_range(cone, frame, ratio, budget)


def linear_range(cone: Cone, frame: Frame, ratio: Ratio, budget: Budget) -> Enclosure:
    """Return the range of a ratio whose numerator is 0 wherever its condition fails."""
    shared, model = cache(lambda: _conditioned(cone, ratio.condition)), Model(frame, cone.model.witness)

    def search(upper: bool, turn: Budget) -> Iterator[Enclosure]:
        signed, sign = (-ratio, -1) if upper else (ratio, 1)
        # With no multipliers at all, each term is free to be 0 or 1.
        plain = sum([w for formula, w in signed.numerator.terms if w < 0 or formula == ratio.condition], ZERO)
        end = least(cone, signed, plain, turn, shared)
        if end.multipliers is None:
            cone.worlds.check_bound(cone.counters.ratio(signed), (), end.bound)
        certificate = Certificate(cone.exclusion, end.multipliers or (), end.bound)
        proof = LinearBound(frame, upper, certificate, end.distribution.witness)
        bound, value = sign * end.bound, sign * end.value
        yield Enclosure(None if upper else bound, bound if upper else None, (value, value), (proof, model))

    return reduce(Enclosure.meet, side_by_side([partial(search, upper) for upper in (False, True)], budget))
