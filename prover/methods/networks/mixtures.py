"""Tilting finds the best mixture of a few distributions that meets linear constraints.

The mixture of greatest entropy is exponential in the constraints, and Newton's method finds its exponents.
Tilting it ever harder by the objective slides it to the optimum, and the increments of the exponents tend
to the multipliers. Each inequality's slack counts as one more weight. Nothing here needs to be right:
whatever multipliers come out, the bound that they give is proved elsewhere.
"""

from typing import NamedTuple

import numpy as np

from plg.prover.methods.networks import tuning
from plg.prover.methods.networks.diagram import Array


class BestMixture(NamedTuple):
    weights: Array | None  # None if the multipliers show that no mixture meets the constraints
    multipliers: Array
    ceiling: float = 0.0  # the greatest value of the objective plus the multiplied constraints


def best_mixture(objective: Array, constraints: Array, equations: Array) -> BestMixture:
    """Tilt until the ceiling is at most 0, or the mixture's value is near to it."""
    multipliers, ceiling = np.zeros(len(constraints)), float(objective.max())
    scales = abs(constraints).max(axis=1)
    live = np.flatnonzero((scales > 0) & (equations | (constraints.min(axis=1) < 0)))
    features, one_sided = constraints[live] / scales[live, None], ~equations[live]
    logs, slacks = np.zeros(len(objective)), np.where(one_sided, 0.0, -np.inf)
    spread = float(np.ptp(objective))
    rates, tilt = np.zeros(len(live)), 0.0
    for _ in range(tuning.MIXTURE_STAGES if spread else 1):
        logs = logs + tilt * objective
        exponents, weights = _project(logs, slacks, features, rates * tilt, not tilt)
        found = np.zeros(len(constraints))
        found[live] = np.where(one_sided, np.maximum(exponents, 0), exponents) / scales[live]
        found[~np.isfinite(found) | (abs(found) < 1e-60)] = 0
        if weights is None:
            return BestMixture(None, found)
        logs = logs + exponents @ features
        logs = np.maximum(logs - logs.max(), tuning.LOG_FLOOR)
        slacks = np.where(one_sided, np.maximum(slacks - exponents, tuning.LOG_FLOOR), -np.inf)
        if tilt:
            rates = found[live] * scales[live] / tilt
            height = float((objective + found @ constraints / tilt).max())
            if height < ceiling:
                multipliers, ceiling = found / tilt, height
            if ceiling <= 0 or ceiling - weights @ objective < 0.02 * ceiling:
                break
        tilt = tilt * tuning.MIXTURE_GROWTH or 3 / (spread or 1)
    return BestMixture(weights, multipliers, ceiling)


def _project(
    logs: Array, slacks: Array, features: Array, start: Array, first: bool
) -> tuple[Array, Array | None]:
    """Minimise `log Σ exp(logs + y · features) + Σ exp(slacks - y)` over `y`."""

    def state(exponents: Array) -> tuple[float, Array, Array]:
        shifted = logs + exponents @ features
        top = shifted.max()
        weights, spare = np.exp(shifted - top), np.exp(np.minimum(slacks - exponents, 50))
        total = weights.sum()
        return top + np.log(total) + spare.sum(), weights / total, spare

    exponents, (value, weights, spare) = start, state(start)
    for _ in range(tuning.MIXTURE_STEPS if len(features) else 0):
        mean = features @ weights
        gradient = mean - spare
        if abs(gradient).max() < 1e-11:
            break
        if (
            first
            and (np.where(slacks == -np.inf, exponents, np.maximum(exponents, 0)) @ features).max() < -1e-9
        ):
            return exponents, None
        centred = features - mean[:, None]
        step = -np.linalg.solve((centred * weights) @ centred.T + np.diag(spare + 1e-14), gradient)
        step /= max(1, abs(step @ centred).max() / tuning.LONGEST_STEP)
        for _ in range(20):
            trial = state(exponents + step)
            if trial[0] <= value + 1e-14 * (1 + abs(value)):
                break
            step /= 3
        else:
            break
        exponents, (value, weights, spare) = exponents + step, trial
    return exponents, weights
