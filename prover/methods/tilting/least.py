"""This module turns the stages of a tilt into an exact witness and exact multipliers.

When the tilt has come to rest, both are solved for exactly and meet at the optimum. In a long chain it
never quite does, and need not: a trace of the interior point makes the tilted model safely feasible, and a
trace of the multipliers that exclude `P(condition) = 0` does the same for the tilted multipliers.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Literal

import numpy as np

from plg.prover.budget import Budget, OutOfBudget
from plg.prover.core.enclosure import closes
from plg.prover.core.equations import in_doubles
from plg.prover.core.matrix import Exacts, Floats, Matrix, scattered
from plg.prover.core.rounding import DualSolution, exact_dual, exact_point
from plg.prover.core.support import Support, Unsettled, find_support, in_long_floats
from plg.prover.methods.tilting import tuning
from plg.prover.methods.tilting.tilting import ScaledTilt, Stage
from plg.semantics.limits import search_gap


@dataclass
class Least:
    """This holds the best that is known so far about the least value."""

    bound: Fraction  # may be minus infinity
    dual: DualSolution | None = None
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
    """This is a cone with full support, and one more row that holds the mass of a condition at 1.

    A cone that stands in for another gives `only` multipliers if it is larger, and `only` points if it is
    smaller.
    """

    def __init__(
        self,
        cone: Matrix,
        condition: Matrix,
        interior: Floats,
        only: Literal["multipliers", "points", None] = None,
    ) -> None:
        self._cone, self._condition, self._only = cone, condition, only
        self._matrix = cone.above(condition)
        self._interior = interior / (condition.approximate @ interior[condition.columns])
        self._vanishing: Support | None = None

    def least(self, cost: Matrix, known: Least, budget: Budget) -> Least:
        """Improve on `known` until it is exact or tight, or the budget is spent."""
        try:
            with np.errstate(all="ignore"):
                for tilt, lightest in self._attempts():
                    self._improve(tilt, lightest, cost, known, budget)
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

    def _improve(self, tilt: ScaledTilt, lightest: float, cost: Matrix, best: Least, budget: Budget) -> None:
        costs = cost.flat()
        patient = self._matrix.height <= tuning.ALWAYS_EXACT_ROWS and not self._only
        tried: set[tuple[bool, bytes]] = set()
        near, allowance = None, 0.25
        for stage in tilt.stages(costs, self._interior, lightest, budget):
            if costs @ stage.point < -tuning.ENDLESS * abs(costs).sum():
                self._offer_point(tilt, stage.point, cost, best, budget)
                best.endless = True
                return
            # A bound that was known beforehand is often the least value, and then needs only a witness.
            reached = costs @ (stage.point * stage.standing) - float(best.bound) < 1e-9 * abs(costs).max()
            if (stage.at_rest or reached) and (
                guess := (stage.at_rest, stage.standing.tobytes())
            ) not in tried:
                tried.add(guess)
                self._finish_exactly(tilt, stage, cost, best, budget)
                if best.exact or (best.tight and not patient):
                    return
            value, error = float(costs @ stage.point), self._error(stage, costs)
            gap = float(search_gap(Fraction(value)))
            if error < allowance * gap:
                near = stage, gap
                if not patient:
                    self._finish_nearly(tilt, stage, gap, cost, best, budget)
                    near, allowance = None, allowance / 10
                    if best.tight or self._has_done_its_part(value, gap, best):
                        return
            elif best.bound == 0 and error < float(search_gap(best.bound)) / 4:
                near = stage, max(gap, float(search_gap(best.bound)))
        if near and not best.tight:
            self._finish_nearly(tilt, *near, cost, best, budget)

    def _has_done_its_part(self, value: float, gap: float, best: Least) -> bool:
        if self._only == "multipliers":
            return best.value is None or best.value - value > gap
        return self._only == "points" and best.value is not None

    def _error(self, stage: Stage, costs: Floats) -> float:
        """Return about how far apart the bound and the witness would be."""
        shortfall = np.maximum(-stage.reduced, 0) @ self._interior
        return float(abs(costs @ stage.point - stage.multipliers[-1]) + 8 * shortfall)

    def _finish_exactly(
        self, tilt: ScaledTilt, stage: Stage, cost: Matrix, best: Least, budget: Budget
    ) -> None:
        self._offer_point(tilt, stage.point * stage.standing, cost, best, budget)
        if stage.at_rest and not best.exact and self._only != "points":
            clear = np.where(abs(stage.multipliers) > stage.noise, stage.multipliers, 0)
            dual = exact_dual(self._matrix, _dense(cost), clear, stage.standing, budget, times=cost.scales[0])
            self._offer_dual(dual, cost, best)

    def _finish_nearly(
        self, tilt: ScaledTilt, stage: Stage, gap: float, cost: Matrix, best: Least, budget: Budget
    ) -> None:
        trace = gap / 8 / abs(cost.approximate).max(initial=1)
        if best.value is None or best.value - float(cost.approximate @ stage.point[cost.columns]) > gap / 4:
            self._offer_point(tilt, stage.point + trace * self._interior, cost, best, budget)
        if best.tight or self._only == "points":
            return
        matrix = self._matrix
        try:
            vanishing = self._vanishing = self._vanishing or find_support(matrix, budget, self._interior)
        except Unsettled:
            return
        multipliers = stage.multipliers.copy()
        multipliers[matrix.rows[(matrix.is_slack & (stage.reduced < 0))[matrix.columns]]] = 0
        if found := exact_dual(
            matrix, _dense(cost), multipliers, vanishing.alive, budget, False, cost.scales[0]
        ):
            self._offer_dual(self._mended(found, vanishing), cost, best)

    def _mended(self, dual: DualSolution, vanishing: Support) -> DualSolution | None:
        """Cover every world's shortfall by adding the multipliers that exclude a vanishing condition."""
        matrix, cells = self._matrix, ~self._matrix.is_slack
        margins = -matrix.combined(vanishing.multipliers)
        bags = np.flatnonzero(np.diff(matrix.depths[cells], prepend=-1))
        shortfall = -np.minimum.reduceat(dual.reduced[cells], bags).sum()
        margin = max(np.minimum.reduceat(margins[cells], bags).sum(), min(margins[cells & ~vanishing.alive]))
        short = matrix.is_slack & (dual.reduced < 0)
        if not all(margins[short]):
            return None
        ratios = map(Fraction, -dual.reduced[short], margins[short], strict=True)
        times = max([Fraction(max(shortfall, 0), margin), *ratios])
        finer = max(margins).bit_length() + 64
        whole = (times.numerator << finer) // times.denominator + 1
        multipliers = (dual.multipliers << finer) + whole * vanishing.multipliers
        return DualSolution(multipliers, (dual.reduced << finer) + whole * margins, dual.denominator << finer)

    def _offer_point(
        self, tilt: ScaledTilt, point: Floats, cost: Matrix, best: Least, budget: Budget
    ) -> None:
        if self._only == "multipliers":
            return
        weights = exact_point(self._cone, tilt.restored(point), budget)
        if weights is not None and (mass := self._condition.times(weights)[0]):
            value = Fraction(cost.times(weights)[0] * self._condition.scales[0], mass * cost.scales[0])
            if best.value is None or value < best.value:
                best.value, best.weights = value, weights

    def _offer_dual(self, dual: DualSolution | None, cost: Matrix, best: Least) -> None:
        if dual:
            dual = dual._replace(denominator=dual.denominator * cost.scales[0])
            bound = Fraction(dual.multipliers[-1] * self._condition.scales[0], dual.denominator)
            if bound > best.bound:
                best.bound, best.dual = bound, dual


def least_on_support(
    cone: Matrix, cost: Matrix, condition: Matrix, support: Support, known: Fraction, budget: Budget
) -> tuple[Least, Exacts | None]:
    """Return the least value on a cone's live columns, and multipliers of its rows that suit all columns.

    They are over the denominator of the least value's own.
    """
    alive, top, bottom = (each.part(columns=support.alive) for each in (cone, cost, condition))
    live = alive.rows_meeting(np.ones(alive.width, bool))
    best = Conditioned(alive.part(live), bottom, support.interior[support.alive]).least(
        top, Least(known), budget
    )
    if not best.dual:
        return best, None
    whole, dead = scattered(best.dual.multipliers, np.append(live, True)), ~support.alive
    if not dead.any():
        return best, whole[:-1]
    costs = cost.combined(np.array([best.dual.denominator // cost.scales[0]], object))
    shortfall = cone.above(condition).combined(whole) - costs
    times = max(0, *(shortfall[dead] // -cone.combined(support.multipliers)[dead] + 1))
    return best, np.asarray(whole[:-1] + times * support.multipliers)


def _dense(row: Matrix) -> Exacts:
    return row.combined(np.ones(1, object))
