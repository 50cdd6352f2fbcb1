"""Bounds on a ratio over a cone. Nothing is returned that the checker has not accepted."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, partial, reduce

import numpy as np

from plg.prover.budget import Budget
from plg.prover.core.cone import Cone
from plg.prover.core.enclosure import Enclosure
from plg.prover.core.matrix import Exacts, scattered
from plg.prover.core.parts import Part
from plg.prover.core.tuning import LARGE_ROWS
from plg.prover.core.turns import side_by_side
from plg.prover.methods.tilting.least import Conditioned, Least
from plg.prover.methods.tilting.trunks import Trunk
from plg.prover.methods.tilting.windows import least_nearby
from plg.semantics.checker.linear import Distribution
from plg.semantics.encoding.linear import Ratio
from plg.semantics.evidence.proofs import Certificate, Frame, LinearBound, Model, Multipliers
from plg.semantics.language.affine import ZERO


@dataclass(frozen=True)
class End:
    """The least value of a ratio lies between `bound` and `value`."""

    bound: Fraction
    multipliers: Multipliers | None  # None if nothing better than the given bound was found
    value: Fraction
    weights: Exacts  # the point of the cone that has the value
    distribution: Distribution  # the same, checked


class _Tilts:
    """The two ends of a range share its rows, its trunk, and the matrices of Newton's steps."""

    def __init__(self, cone: Cone, ratio: Ratio) -> None:
        self._cone, self._condition = cone, cone.live_row(ratio.condition)
        self._cost = cone.system.row(cone.counters.ratio(ratio).numerator).part(columns=cone.support.alive)
        self._trunk = Trunk.holding(cone, np.append(self._cost.columns, self._condition.columns))
        self._conditioned = cache(self._on)

    def _on(self, trunk: Trunk) -> Conditioned:
        is_large = self._cone.live_matrix.height >= LARGE_ROWS
        return Conditioned(trunk.matrix, trunk.row(self._condition), trunk.interior, is_large=is_large)

    def least(self, negated: bool, known: Fraction, budget: Budget) -> tuple[Least, Multipliers | None]:
        """Return the least value, with weights for the live columns, and the constraints' multipliers."""
        cone, trunk, best = self._cone, self._trunk, Least(known)
        cost = trunk.row(-self._cost if negated else self._cost)
        least_nearby(trunk, cost, trunk.row(self._condition), best, budget)
        if not best.tight and not budget.exhausted:
            self._conditioned(trunk).least(cost, best, budget)
        if best.weights is not None:
            best.weights = trunk.extended(best.weights, budget.grace)
            if best.weights is None and not budget.exhausted:
                self._trunk = Trunk.whole(cone)
                return self.least(negated, known, budget)
        if not best.dual:
            return best, None
        of_rows = scattered(scattered(best.dual.multipliers[:-1], trunk.rows), cone.live_rows)
        return best, cone.multipliers(of_rows, best.dual.denominator)


def least(cone: Cone, ratio: Ratio, known: Fraction, budget: Budget) -> End:
    """The cone is consistent and allows the ratio's condition. `known` is a bound that the caller has."""
    return _checked(cone, ratio, *_Tilts(cone, ratio).least(False, known, budget))


def _checked(cone: Cone, ratio: Ratio, best: Least, multipliers: Multipliers | None) -> End:
    system, ratio = cone.system, cone.counters.ratio(ratio)
    if multipliers is not None:
        cone.worlds.check_bound(ratio, multipliers, best.bound)
    if best.weights is None:
        return End(best.bound, multipliers, cone.model.value(ratio), cone.support.weights, cone.model)
    weights = scattered(best.weights, cone.support.alive)
    distribution = Distribution(system.witness(weights), system.bags)
    distribution.check(system.constraints, in_the_limit=True)
    return End(best.bound, multipliers, distribution.value(ratio), weights, distribution)


def range_on_tables(part: Part, ratio: Ratio, budget: Budget) -> Enclosure | None:
    """Return the range under the part's linear statements, or None if no model gives the ratio a value."""
    cone, frame = part.cone(ratio.formulas, budget)
    if not cone.consistent or not cone.allows(ratio.condition):
        return None
    return linear_range(cone, frame, ratio, budget)


def linear_range(cone: Cone, frame: Frame, ratio: Ratio, budget: Budget) -> Enclosure:
    """Return the range of a ratio whose numerator is 0 wherever its condition fails."""
    tilts, model = _Tilts(cone, ratio), Model(frame, cone.model.witness)

    def search(upper: bool, turn: Budget) -> Iterator[Enclosure]:
        signed, sign = (-ratio, -1) if upper else (ratio, 1)
        # With no multipliers at all, each term is free to be 0 or 1.
        plain = sum([w for formula, w in signed.numerator.terms if w < 0 or formula == ratio.condition], ZERO)
        end = _checked(cone, signed, *tilts.least(upper, plain, turn))
        if end.multipliers is None:
            cone.worlds.check_bound(cone.counters.ratio(signed), (), end.bound)
        certificate = Certificate(cone.exclusion, end.multipliers or (), end.bound)
        proof = LinearBound(frame, upper, certificate, end.distribution.witness)
        bound, value = sign * end.bound, sign * end.value
        yield Enclosure(None if upper else bound, bound if upper else None, (value, value), (proof, model))

    return reduce(Enclosure.meet, side_by_side([partial(search, upper) for upper in (False, True)], budget))
