"""Turns the stages of a tilt into an exact witness and exact prices.

When the tilt has come to rest, both are solved for exactly and meet at the optimum. In a long chain it
never quite does, and need not: a trace of the interior point makes the tilted model safely feasible, and a
trace of the prices that exclude `P(condition) = 0` does the same for the tilted prices.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Literal

import numpy as np

from plg.prover.budget import Budget, OutOfBudget
from plg.prover.core import tuning
from plg.prover.core.enclosure import closes
from plg.prover.core.equations import in_doubles, in_long_floats
from plg.prover.core.matrix import Exacts, Floats, Matrix
from plg.prover.core.rounding import Prices, exact_point, exact_prices
from plg.prover.core.support import Support, Unsettled, find_support
from plg.prover.methods.tilting.tilting import ScaledTilt, Stage
from plg.semantics.limits import search_gap


@dataclass
class Least:
    """The best that is known so far about the least value."""

    bound: Fraction  # may be minus infinity
    prices: Prices | None = None
    value: Fraction | None = None
    weights: Exacts | None = None
    endless: bool = False  # the value seems to fall without limit

    @property
    def exact(self) -> bool:
        return self.bound == self.value

    @property
    def tight(self) -> bool:
        return self.value is not None and closes(self.bound, self.value)


class Conditioned:
    """A cone with full support, and a condition whose mass is held at 1 by one more row.

    One that stands in for another gives `only` prices, if it is larger, or only points, if it is smaller.
    """

    def __init__(
        self,
        cone: Matrix,
        condition: Matrix,
        interior: Floats,
        only: Literal["prices", "points", None] = None,
    ) -> None:
        self._cone, self._condition, self._only = cone, condition, only
        self._matrix = cone.above(condition)
        self._interior = interior / (condition.approximate @ interior[condition.columns])
        self._vanishing: Support | None = None

    def least(self, cost: Matrix, known: Least, budget: Budget) -> Least:
        """Improve on `known` until it is exact or tight, or time is up."""
        try:
            with np.errstate(all="ignore"):
                for slide, lightest in self._attempts():
                    self._improve(slide, lightest, cost, known, budget)
                    if known.tight or known.endless or self._only:
                        break
        except OutOfBudget:
            pass
        return known

    @cached_property
    def _doubles(self) -> ScaledTilt:
        return ScaledTilt.plain(in_doubles(self._matrix))

    def _attempts(self) -> Iterator[tuple[ScaledTilt, float]]:
        if self._interior.max() > tuning.RARE_CONDITION:
            yield ScaledTilt.in_units(self._matrix, np.maximum(self._interior, 1)), 1e-13
        yield self._doubles, 1e-13
        yield self._doubles, 1e-40
        if precise := in_long_floats(self._matrix):
            yield ScaledTilt.plain(precise), 1e-70

    def _improve(self, slide: ScaledTilt, lightest: float, cost: Matrix, best: Least, budget: Budget) -> None:
        costs = cost.flat()
        patient = self._matrix.height <= tuning.ALWAYS_EXACT_ROWS and not self._only
        tried: set[tuple[bool, bytes]] = set()
        near, allowance = None, 0.25
        for stage in slide.stages(costs, self._interior, lightest, budget):
            if costs @ stage.point < -tuning.ENDLESS * abs(costs).sum():
                self._offer_point(slide, stage.point, cost, best, budget)
                best.endless = True
                return
            # A bound that was known beforehand is often the least value, and then needs only a witness.
            reached = costs @ (stage.point * stage.standing) - float(best.bound) < 1e-9 * abs(costs).max()
            if (stage.at_rest or reached) and (
                guess := (stage.at_rest, stage.standing.tobytes())
            ) not in tried:
                tried.add(guess)
                self._finish_exactly(slide, stage, cost, best, budget)
                if best.exact or (best.tight and not patient):
                    return
            value, error = float(costs @ stage.point), self._error(stage, costs)
            gap = float(search_gap(Fraction(value)))
            if error < allowance * gap:
                near = stage, gap
                if not patient:
                    self._finish_nearly(slide, stage, gap, cost, best, budget)
                    near, allowance = None, allowance / 10
                    if best.tight or self._has_done_its_part(value, gap, best):
                        return
            elif best.bound == 0 and error < float(search_gap(best.bound)) / 4:
                near = stage, max(gap, float(search_gap(best.bound)))
        if near and not best.tight:
            self._finish_nearly(slide, *near, cost, best, budget)

    def _has_done_its_part(self, value: float, gap: float, best: Least) -> bool:
        if self._only == "prices":
            return best.value is None or best.value - value > gap
        return self._only == "points" and best.value is not None

    def _error(self, stage: Stage, costs: Floats) -> float:
        """About how far apart the bound and the witness would be."""
        shortfall = np.maximum(-stage.reduced, 0) @ self._interior
        return float(abs(costs @ stage.point - stage.prices[-1]) + 8 * shortfall)

    def _finish_exactly(
        self, slide: ScaledTilt, stage: Stage, cost: Matrix, best: Least, budget: Budget
    ) -> None:
        self._offer_point(slide, stage.point * stage.standing, cost, best, budget)
        if stage.at_rest and not best.exact and self._only != "points":
            prices = np.where(abs(stage.prices) > stage.noise, stage.prices, 0) * float(cost.scales[0])
            self._offer_prices(
                exact_prices(self._matrix, _dense(cost), prices, stage.standing, budget), cost, best
            )

    def _finish_nearly(
        self, slide: ScaledTilt, stage: Stage, gap: float, cost: Matrix, best: Least, budget: Budget
    ) -> None:
        trace = gap / 8 / abs(cost.approximate).max(initial=1)
        if best.value is None or best.value - float(cost.approximate @ stage.point[cost.columns]) > gap / 4:
            self._offer_point(slide, stage.point + trace * self._interior, cost, best, budget)
        if best.tight or self._only == "points":
            return
        try:
            vanishing = self._vanishing = self._vanishing or find_support(
                self._matrix, budget, self._interior
            )
        except Unsettled:
            return
        prices = stage.prices * float(cost.scales[0])
        prices[self._matrix.rows[(self._matrix.is_slack & (stage.reduced < 0))[self._matrix.columns]]] = 0
        if found := exact_prices(self._matrix, _dense(cost), prices, vanishing.alive, budget, feasible=False):
            self._offer_prices(self._mended(found, vanishing), cost, best)

    def _mended(self, prices: Prices, vanishing: Support) -> Prices | None:
        """Add enough of the prices that exclude a vanishing condition to cover every world's shortfall."""
        matrix, cells = self._matrix, ~self._matrix.is_slack
        margins = -matrix.combined(vanishing.multipliers)
        bags = np.flatnonzero(np.diff(matrix.depths[cells], prepend=-1))
        shortfall = -np.minimum.reduceat(prices.reduced[cells], bags).sum()
        margin = max(np.minimum.reduceat(margins[cells], bags).sum(), min(margins[cells & ~vanishing.alive]))
        short = matrix.is_slack & (prices.reduced < 0)
        if not all(margins[short]):
            return None
        times = max(
            [
                Fraction(max(shortfall, 0), margin),
                *map(Fraction, -prices.reduced[short], margins[short], strict=True),
            ]
        )
        finer = max(margins).bit_length() + 64
        whole = (times.numerator << finer) // times.denominator + 1
        multipliers = (prices.multipliers << finer) + whole * vanishing.multipliers
        return Prices(multipliers, (prices.reduced << finer) + whole * margins, prices.denominator << finer)

    def _offer_point(
        self, slide: ScaledTilt, point: Floats, cost: Matrix, best: Least, budget: Budget
    ) -> None:
        if self._only == "prices":
            return
        weights = exact_point(self._cone, slide.restored(point), budget)
        if weights is not None and (mass := self._condition.times(weights)[0]):
            value = Fraction(cost.times(weights)[0], mass * cost.scales[0])
            if best.value is None or value < best.value:
                best.value, best.weights = value, weights

    def _offer_prices(self, prices: Prices | None, cost: Matrix, best: Least) -> None:
        if prices:
            prices = prices._replace(denominator=prices.denominator * cost.scales[0])
            bound = Fraction(prices.multipliers[-1], prices.denominator)
            if bound > best.bound:
                best.bound, best.prices = bound, prices


def _dense(row: Matrix) -> Exacts:
    return row.combined(np.ones(1, object))
