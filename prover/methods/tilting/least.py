"""This module turns the stages of a tilt into an exact witness and exact multipliers.

When the tilt has come to rest, both are solved for exactly and meet at the optimum. In a long chain it
never quite does, and need not: a trace of the interior point makes the tilted model safely feasible, and a
trace of the multipliers that exclude `P(condition) = 0` does the same for the tilted multipliers.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, partial
from typing import Literal

import numpy as np

from plg.prover.budget import Budget, OutOfBudget
from plg.prover.core.enclosure import closes
from plg.prover.core.equations import in_doubles
from plg.prover.core.matrix import Exacts, Floats, Matrix, scattered
from plg.prover.core.rounding import DualSolution, exact_dual, exact_point
from plg.prover.core.support import Support, Unsettled, in_long_floats
from plg.prover.core.tuning import LARGE_ROWS
from plg.prover.methods.tilting import tuning
from plg.prover.methods.tilting.mending import Mending
from plg.prover.methods.tilting.tilting import ScaledTilt, Stage, Tilt, careful_tilt, hasty_tilt
from plg.semantics.limits import TIGHT_GAP, search_gap

_WIDEST_GAP = float(TIGHT_GAP)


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
    smaller. One that is a part of a large theory says so, and is then treated as large itself.
    """

    def __init__(
        self,
        cone: Matrix,
        condition: Matrix,
        interior: Floats,
        only: Literal["multipliers", "points", None] = None,
        is_large: bool = False,
    ) -> None:
        self._cone, self._condition, self._only = cone, condition, only
        self._matrix = cone.above(condition)
        self._is_large = is_large or bool(only) or self._matrix.height > LARGE_ROWS
        self._interior = interior / (condition.approximate @ interior[condition.columns])
        self._mendings: list[Mending | None] = []  # It is sought once, when first needed.

    def least(self, cost: Matrix, known: Least, budget: Budget) -> Least:
        """Improve on `known` until it is exact or tight, or the budget is spent."""
        try:
            with np.errstate(all="ignore"):
                for tilt, pace in self._attempts():
                    is_done = self._improve(tilt, pace, cost, known, budget)
                    if is_done or known.tight or (self._only and pace is not hasty_tilt):
                        break
        except OutOfBudget:
            pass
        return known

    @cached_property
    def _doubles(self) -> ScaledTilt:
        return ScaledTilt(in_doubles(self._matrix, self._is_large))

    def _attempts(self) -> Iterator[tuple[ScaledTilt, Tilt]]:
        wary = partial(careful_tilt, retreats=tuning.RETREATS)
        if self._interior.max() > tuning.RARE_CONDITION:
            yield ScaledTilt.in_units(self._matrix, np.maximum(self._interior, 1)), careful_tilt
        elif self._is_large:
            yield self._doubles, hasty_tilt
        yield self._doubles, wary if self._is_large else careful_tilt
        yield self._doubles, partial(careful_tilt, lightest=1e-40)
        yield self._doubles, careful_tilt if self._is_large else wary
        if precise := in_long_floats(self._matrix):
            yield ScaledTilt(precise), partial(careful_tilt, lightest=1e-70)

    def _improve(self, tilt: ScaledTilt, pace: Tilt, cost: Matrix, best: Least, budget: Budget) -> bool:
        """Return whether there is no call for another attempt."""
        costs, patient = cost.flat(), not self._is_large
        largest, endless = abs(costs).max(), -tuning.ENDLESS * abs(costs).sum()
        tried: set[tuple[bool, bytes]] = set()
        near, allowance, due = None, 0.25, 0
        for number, stage in enumerate(tilt.stages(costs, self._interior, budget, pace)):
            if (value := float(costs @ stage.point)) < endless:
                self._offer_point(tilt, stage.point, cost, best, budget)
                best.endless = True
                return True
            face, bound, error = stage.face, float(best.bound), self._error(stage, value)
            # A bound that was known beforehand is often the least value, and then needs only a witness.
            is_due = patient or (number >= due and abs(value - bound) < tuning.NEAR_A_BOUND * largest)
            reached = is_due and costs @ (stage.point * face.standing) - bound < 1e-9 * largest
            at_rest = (pace is not hasty_tilt or error < _WIDEST_GAP) and face.at_rest
            if (at_rest or reached) and (guess := (at_rest, face.standing.tobytes())) not in tried:
                tried.add(guess)
                due = number + 2 * len(tried)
                self._finish_exactly(tilt, stage, cost, best, budget)
                if best.exact or (best.tight and not patient):
                    return True
            if error > _WIDEST_GAP:
                continue
            # A probability's bound of 1 must be reached, like one of 0, so coming near it is not enough.
            gap = float(search_gap(Fraction(value) + (best.bound == -1 and value < -0.5)))
            if error < allowance * gap:
                near = stage, gap
                if not patient and self._loss(stage, costs, budget) < gap / 2:
                    self._finish_nearly(tilt, stage, gap, cost, best, budget, sparing=True)
                    near, allowance = None, allowance / 10
                    if best.tight or self._has_done_its_part(value, gap, best):
                        return True
            elif best.bound in (0, -1) and error < float(search_gap(best.bound)) / 4:
                near = stage, max(gap, float(search_gap(best.bound)))
        if near and not best.tight:
            self._finish_nearly(tilt, *near, cost, best, budget)
        return False

    def _has_done_its_part(self, value: float, gap: float, best: Least) -> bool:
        if self._only == "multipliers":
            return best.value is None or best.value - value > gap
        return self._only == "points" and best.value is not None

    def _error(self, stage: Stage, value: float) -> float:
        """Return about how far apart the bound and the witness would be."""
        shortfall = np.maximum(-stage.reduced, 0) @ self._interior
        return float(abs(value - stage.multipliers[-1]) + 8 * shortfall)

    def _loss(self, stage: Stage, costs: Floats, budget: Budget) -> float:
        """Return about how much lower the bound would be, once the stage's multipliers were mended."""
        if self._only == "points" or not (mending := self._mending(budget)):
            return 0
        return mending.loss(costs, self._signed(stage, True))

    def _signed(self, stage: Stage, sparing: bool) -> Floats:
        """Return the multipliers, with 0 for an inequality's that is negative or, if `sparing`, has room."""
        matrix, multipliers = self._matrix, stage.multipliers.copy()
        rows = matrix.rows[slacks := matrix.is_slack[matrix.columns]]
        is_void = multipliers[rows] * matrix.approximate[slacks] > 0
        if sparing:
            is_void |= stage.face.standing[matrix.columns[slacks]]
        multipliers[rows[is_void]] = 0
        return multipliers

    def _mending(self, budget: Budget) -> Mending | None:
        if not self._mendings:
            try:
                self._mendings.append(Mending(self._matrix, self._interior, budget))
            except Unsettled:
                self._mendings.append(None)
        return self._mendings[0]

    def _finish_exactly(
        self, tilt: ScaledTilt, stage: Stage, cost: Matrix, best: Least, budget: Budget
    ) -> None:
        face = stage.face
        self._offer_point(tilt, stage.point * face.standing, cost, best, budget)
        if face.at_rest and not best.exact and self._only != "points":
            clear = np.where(face.binding, stage.multipliers, 0)
            dual = exact_dual(self._matrix, _dense(cost), clear, face.standing, budget, times=cost.scales[0])
            self._offer_dual(dual, cost, best)

    def _finish_nearly(
        self,
        tilt: ScaledTilt,
        stage: Stage,
        gap: float,
        cost: Matrix,
        best: Least,
        budget: Budget,
        sparing: bool = False,
    ) -> None:
        if best.value is None or best.value - float(cost.approximate @ stage.point[cost.columns]) > gap / 4:
            # One trace gives the steps room, and the other keeps every inequality loose after them.
            trace = gap / 16 / abs(cost.approximate).max(initial=1) * self._interior
            self._offer_point(tilt, stage.point + trace, cost, best, budget, trace)
        if best.tight or self._only == "points" or not (mending := self._mending(budget)):
            return
        signed = self._signed(stage, sparing and not mending.tied.any())
        if found := exact_dual(
            self._matrix, _dense(cost), signed, mending.tied, budget, False, cost.scales[0]
        ):
            self._offer_dual(mending.mended(found), cost, best)

    def _offer_point(
        self,
        tilt: ScaledTilt,
        point: Floats,
        cost: Matrix,
        best: Least,
        budget: Budget,
        trace: Floats | int = 0,
    ) -> None:
        if self._only == "multipliers":
            return
        point, change = tilt.restored(point)
        weights = exact_point(self._cone, point + trace, budget) if change < 1 or not self._is_large else None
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
