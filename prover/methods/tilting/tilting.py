"""Tilting the maximum-entropy model finds the least value of a ratio over a cone.

Hold the mass of the condition at 1, multiply the model by `exp(-β cost)`, and restore the constraints with
the least change of entropy. Then make that the prior and do it again with a larger β. The model slides to
one that attains the least value, and the multipliers, divided by β, tend to multipliers `y` with
`cost - Aᵀy >= 0`, which prove it. This is the entropic proximal method (Eggermont 1990).

Any prior will do, so a stage need not be finished before the next begins. A *hasty* tilt takes one Newton
step for each β. It needs under half the steps of a careful one, but may lose its way.
"""

from collections.abc import Callable, Iterator
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from plg.prover.budget import Budget
from plg.prover.core.equations import Equations, in_doubles
from plg.prover.core.matrix import Floats, Mask, Matrix
from plg.prover.core.newton import flow, toward
from plg.prover.methods.tilting import tuning


@dataclass
class Face:
    """This is a stage's guess at the face of the cone where the least value lies. It is read in its units."""

    point: Floats
    multipliers: Floats
    reduced: Floats
    beta: float
    visible: Floats  # the weight below which a column is too light to matter
    precision: float

    @cached_property
    def _noise(self) -> float:
        return float(30 * self.precision * max(1, abs(self.multipliers).max()))

    @cached_property
    def standing(self) -> Mask:
        """Return the columns that are neither on their way to 0 nor too light to matter."""
        return (self.reduced < max(1 / self.beta, self._noise)) & (self.point > self.visible)

    @cached_property
    def at_rest(self) -> bool:
        """Return whether every standing column has a reduced cost of 0, as far as can be told."""
        return bool(abs(self.reduced[self.standing]).max(initial=0) < max(self._noise, 1e-12 / self.beta))

    @property
    def binding(self) -> Mask:
        """Return the rows whose multipliers are more than noise."""
        return abs(self.multipliers) > self._noise


class Stage(NamedTuple):
    point: Floats
    multipliers: Floats
    reduced: Floats  # the reduced costs
    face: Face


type Tilt = Callable[[Equations, Floats, Floats, Budget], Iterator[Stage]]


def careful_tilt(
    equations: Equations,
    costs: Floats,
    interior: Floats,
    budget: Budget,
    lightest: float = tuning.LIGHTEST,
    retreats: int = 0,
) -> Iterator[Stage]:
    """Yield stages of growing β. A column below `lightest` times its weight in `interior` is ignored.

    So many times, a stage that is slow to settle is begun again with a smaller β.
    """
    logs = np.log(interior)
    floor, visible = logs + np.log(lightest) - 15, 1e3 * lightest * interior
    equations.reset(lightest * interior)
    beta, reduced, failures = 1 / (abs(costs).max() or 1), costs, 0
    limit = beta / equations.noise * 100
    while beta < limit and failures < 3:
        start, saved, target = logs, copy(equations), logs - beta * reduced
        logs = toward(logs, np.maximum(target, floor))
        point = np.exp(logs)
        for _ in range(tuning.STEPS_TO_RETREAT if retreats else tuning.STEPS_A_STAGE):
            budget.check(equations.work)
            target = target + equations.step(point, flow(logs, np.maximum(target, floor)), 1 / beta)
            logs = toward(logs, np.maximum(target, floor))
            before, point = point, np.exp(logs)
            unmet = np.maximum(abs(point - before), point * (target - logs))
            error = (unmet / (np.minimum(point, before) + visible)).max()
            if not error > 3:
                break
        else:
            if retreats:
                equations, logs, beta, retreats = saved, start, beta / tuning.RETREAT, retreats - 1
                continue
            failures += 1
        if not np.isfinite(error):
            return
        reduced = equations.reduced(costs)
        yield (stage := _stage(equations, point, reduced, beta, visible))
        # Where nothing moves, the next thing to happen is on a much finer scale.
        moved = abs(logs - start)[stage.face.standing].max(initial=0)
        beta *= max(tuning.GROWTH, min(100, 0.3 / (moved + 1e-9)))


def hasty_tilt(equations: Equations, costs: Floats, interior: Floats, budget: Budget) -> Iterator[Stage]:
    """Yield a stage after each Newton step, whose model is the prior of the next."""
    point, reduced, beta = interior, costs, tuning.HASTY_START / (abs(costs).max() or 1)
    floor, visible = 1e-7 * tuning.LIGHTEST * interior, 1e3 * tuning.LIGHTEST * interior
    equations.reset(tuning.LIGHTEST * interior)
    for _ in range(tuning.HASTY_STEPS):
        budget.check(equations.work - 40)
        change = equations.step(point, point * np.maximum(1 - beta * reduced, -1), 1 / beta)
        reduced = reduced - change / beta  # Worked out afresh, its rounding errors would grow with β.
        gap = np.maximum(-beta * reduced, -tuning.HASTY_FALL)
        if not np.isfinite(gap.max()):
            return
        # As in `toward`, a rising column takes the weight that the linear model gave it.
        point = np.maximum(point * (np.exp(np.minimum(gap, 0)) + np.maximum(gap, 0)), floor)
        yield _stage(equations, point, reduced, beta, visible)
        beta *= tuning.HASTY_GROWTH


def _stage(equations: Equations, point: Floats, reduced: Floats, beta: float, visible: Floats) -> Stage:
    found = point, equations.multipliers, reduced
    return Stage(*found, Face(*found, beta, visible, equations.noise))


class ScaledTilt:
    """This tilts a matrix whose last row has the total 1, measuring each column in a unit of its own.

    A tilt barely moves a column that outweighs the condition by many digits, unless its unit is as large.
    """

    def __init__(self, equations: Equations, units: tuple[Floats, Floats] | None = None) -> None:
        """The `units` are those of the columns and of the rows."""
        self._equations, self._units = equations, units
        equations.totals[-1] = 1 / units[1][-1] if units else 1

    @staticmethod
    def in_units(matrix: Matrix, units: Floats) -> ScaledTilt:
        entries = matrix.approximate * units[matrix.columns]
        row_units = np.ones(matrix.height)
        np.maximum.at(row_units, matrix.rows, abs(entries))
        return ScaledTilt(
            in_doubles(replace(matrix, approximate=entries / row_units[matrix.rows])), (units, row_units)
        )

    def stages(
        self, costs: Floats, interior: Floats, budget: Budget, tilt: Tilt = careful_tilt
    ) -> Iterator[Stage]:
        """Each tilt has its own multipliers, since the two ends of a range take turns."""
        if not self._units:
            yield from tilt(copy(self._equations), costs, interior, budget)
            return
        units, rows = self._units
        for stage in tilt(copy(self._equations), costs * units, interior / units, budget):
            yield Stage(stage.point * units, stage.multipliers / rows, stage.reduced / units, stage.face)

    def restored(self, point: Floats) -> tuple[Floats, float]:
        units = self._units[0] if self._units else 1
        point, change = self._equations.restored(point / units)
        return point * units, change
