"""Tilting the maximum-entropy model finds the least value of a ratio over a cone.

Hold the mass of the condition at 1, multiply the model by `exp(-β cost)`, and restore the constraints with
the least change of entropy. Then make that the prior and do it again with a larger β. The model slides to
one that attains the least value, and the multipliers, divided by β, tend to multipliers `y` with
`cost - Aᵀy >= 0`, which prove it. This is the entropic proximal method (Eggermont 1990).
"""

from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass, replace

import numpy as np

from plg.prover.budget import Budget
from plg.prover.core.equations import Equations, in_doubles
from plg.prover.core.matrix import Floats, Mask, Matrix
from plg.prover.core.newton import flow, toward
from plg.prover.methods.tilting import tuning


@dataclass(frozen=True)
class Stage:
    point: Floats
    multipliers: Floats
    reduced: Floats  # the reduced costs
    standing: Mask  # the columns that are neither on their way to 0 nor too light to matter
    noise: Floats  # for each multiplier, the size below which it means nothing
    at_rest: bool  # every standing column has a reduced cost of 0, as far as can be told


def tilt(
    equations: Equations, costs: Floats, interior: Floats, lightest: float, budget: Budget
) -> Iterator[Stage]:
    """Yield stages of growing β. A column below `lightest` times its weight in `interior` is ignored."""
    logs = np.log(interior)
    floor, visible = logs + np.log(lightest) - 15, 1e3 * lightest * interior
    equations.reset(lightest * interior)
    beta, reduced, failures = 1 / (abs(costs).max() or 1), costs, 0
    limit = beta / equations.noise * 100
    while beta < limit and failures < 3:
        start, target = logs, logs - beta * reduced
        logs = toward(logs, np.maximum(target, floor))
        point = np.exp(logs)
        for _ in range(tuning.STEPS_A_STAGE):
            budget.check(equations.work)
            target = target + equations.step(point, flow(logs, np.maximum(target, floor)), 1 / beta)
            logs = toward(logs, np.maximum(target, floor))
            before, point = point, np.exp(logs)
            unmet = np.maximum(abs(point - before), point * (target - logs))
            error = (unmet / (np.minimum(point, before) + visible)).max()
            if not error > 3:
                break
        else:
            failures += 1
        if not np.isfinite(error):
            return
        reduced, multipliers = equations.reduced(costs), equations.multipliers
        noise = 30 * equations.noise * max(1, abs(multipliers).max())
        standing = (beta * reduced < 1) & (point > visible) | (reduced < noise) & (point > visible)
        at_rest = abs(reduced[standing]).max(initial=0) < max(noise, 1e-12 / beta)
        yield Stage(point, multipliers, reduced, standing, np.full(len(multipliers), noise), bool(at_rest))
        # Where nothing moves, the next thing to happen is on a much finer scale.
        moved = abs(logs - start)[standing].max(initial=0)
        beta *= max(tuning.GROWTH, min(100, 0.3 / (moved + 1e-9)))


class ScaledTilt:
    """This tilts a matrix whose last row has the total 1, measuring each column in a unit of its own.

    A tilt barely moves a column that outweighs the condition by many digits, unless its unit is as large.
    """

    def __init__(self, equations: Equations, units: Floats, row_units: Floats) -> None:
        self._equations, self._units, self._row_units = equations, units, row_units
        equations.totals[-1] = 1 / row_units[-1]

    @staticmethod
    def plain(equations: Equations) -> ScaledTilt:
        return ScaledTilt(equations, np.ones(equations.matrix.width), np.ones(equations.matrix.height))

    @staticmethod
    def in_units(matrix: Matrix, units: Floats) -> ScaledTilt:
        entries = matrix.approximate * units[matrix.columns]
        row_units = np.ones(matrix.height)
        np.maximum.at(row_units, matrix.rows, abs(entries))
        return ScaledTilt(
            in_doubles(replace(matrix, approximate=entries / row_units[matrix.rows])), units, row_units
        )

    def stages(self, costs: Floats, interior: Floats, lightest: float, budget: Budget) -> Iterator[Stage]:
        """Each tilt has its own multipliers, since the two ends of a range take turns."""
        units, rows = self._units, self._row_units
        for stage in tilt(copy(self._equations), costs * units, interior / units, lightest, budget):
            point, multipliers, reduced = stage.point * units, stage.multipliers / rows, stage.reduced / units
            yield Stage(point, multipliers, reduced, stage.standing, stage.noise / rows, stage.at_rest)

    def restored(self, point: Floats) -> Floats:
        return self._equations.restored(point / self._units) * self._units
