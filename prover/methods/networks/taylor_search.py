"""Branch and reduce over boxes of rows, by Taylor models of the Lagrangian.

For any multipliers, at least 0 on inequalities, `f + Σ λ g` bounds the objective `f` in the models of a box.
Where it falls steadily along a coordinate, only the near end can hold a better model, so the box shrinks
(Ryoo and Sahinidis 1996). A smaller box has a closer bound, and so shrinks again. The multipliers come from
tilting the coordinates as independent coins; nothing rests on their being right.
"""

from contextlib import suppress
from fractions import Fraction
from math import inf
from typing import NamedTuple

import numpy as np

from plg.prover.budget import Budget, OutOfBudget
from plg.prover.methods.networks.climbing import climb
from plg.prover.methods.networks.diagram import Array
from plg.prover.methods.networks.problem import RowProblem
from plg.prover.methods.networks.row_boxes import GRID, Expanded, RowBoxes
from plg.prover.methods.networks.taylor_models import TaylorModel
from plg.prover.methods.networks.tuning import OPEN_CELLS
from plg.prover.methods.networks.witnesses import ModelSearch
from plg.semantics.limits import search_gap

_PINNING_ROUNDS, _NEWTON_STEPS, _TILTS = 4, 3, (2.0, 8.0, 32.0, 128.0)
_LENGTHS = 3.0 ** np.arange(1, -9, -1)  # of a Newton step
_FIRST_CLIMB = 8  # Many searches end sooner, and need not load scipy.
_MOST_STUCK, _MOST_UNBOUNDED = 20, 200
_SHRUNK = 0.7  # A box whose slack is likely to fall to this share is bounded again before it is split.
_ROUNDING = 1e-12  # of a bound, relative to the model's size


class _Overestimate(NamedTuple):
    """The model is at most `height - Σ |slope| distance`, each measured from the end it rises to."""

    height: Array  # [box]
    slopes: Array  # [box, coordinate]

    def reach(self, least: float) -> Array:
        """Return [box, end, coordinate], the ends of the part in which the model can be so great."""
        distance = (self.height[:, None] - least) / abs(self.slopes) * (1 + 1e-9) + 1e-9
        low, high = np.where(self.slopes > 0, 1 - distance, -1), np.where(self.slopes < 0, distance - 1, 1)
        return np.stack([np.fmax(low, -1), np.fmin(high, 1)], axis=1)


class TaylorSearch:
    """Maximises `sign` times the objective or, with a sign of 0, looks for any model. It can be resumed."""

    share = 3  # of the work, beside other searches

    def __init__(self, boxes: RowBoxes, problem: RowProblem, sign: int, models: ModelSearch) -> None:
        self._boxes, self.problem, self.sign, self.models = boxes, problem, sign, models
        # No model in a box has a greater value than its ceiling.
        self._open, self._ceilings = boxes.root[None], np.array([inf])
        self._stuck: list[float] = []  # the ceilings of boxes too small to split
        self._explored = self._unbounded = self._failures = self._next_trial = self._rounds = 0
        self._next_climb = _FIRST_CLIMB
        self._highest: Fraction | None = None

    @property
    def exhausted(self) -> bool:
        return not len(self._open) and not self._stuck

    @property
    def finished(self) -> bool:
        if self.models.best is not None and not self.sign:
            return True
        is_hopeless = len(self._stuck) > _MOST_STUCK or 2 * self._unbounded > _MOST_UNBOUNDED + self._explored
        return is_hopeless or self._open.size > OPEN_CELLS or not (self._ceilings > self._target).any()

    @property
    def bound(self) -> Fraction | None:
        """A box is dropped only if it has no model above the threshold, which never falls."""
        highest = max([self._ceilings.max(initial=-inf), *self._stuck])
        if self.models.best is not None and highest <= self._target:
            return self._threshold
        return Fraction(highest) if np.isfinite(highest) else None

    @property
    def _threshold(self) -> Fraction:
        assert self.models.best is not None
        threshold = self.problem.threshold(self.models.best, loose=True)
        self._highest = threshold if self._highest is None else max(self._highest, threshold)
        return self._highest

    @property
    def _target(self) -> float:
        return -inf if self.models.best is None else float(np.nextafter(float(self._threshold), -inf))

    def run(self, budget: Budget, pause: float = inf) -> None:
        """Search to the end, or pause after the batch in which so much more work has been done."""
        pause += budget.spent
        with suppress(OutOfBudget), np.errstate(all="ignore"):
            while not self.finished and budget.spent < pause:
                order = np.argsort(-self._ceilings, kind="stable")[: (self._ceilings > self._target).sum()]
                first, rest = order[: self._boxes.batch], order[self._boxes.batch :]
                budget.check(self._boxes.work(len(first)) + 2000 + 100 * len(first) + self._open.size / 300)
                boxes, ceilings = self._explore(self._open[first], self._ceilings[first], budget)
                self._open = np.concatenate([self._open[rest], boxes])
                self._ceilings = np.concatenate([self._ceilings[rest], ceilings])

    def _explore(self, boxes: Array, ceilings: Array, budget: Budget) -> tuple[Array, Array]:
        """Return the parts of the boxes that may hold a better model, with their ceilings."""
        expanded, size, widths = self._boxes.expanded(boxes), boxes.shape[2], boxes[:, 1] - boxes[:, 0]
        objective, constraints = (
            expanded.objective.scaled(np.full(len(boxes), self.sign)),
            expanded.constraints,
        )
        multipliers, points = _tilted(objective, expanded)
        lagrangian = sum(map(TaylorModel.scaled, constraints, multipliers.T, strict=True), objective)
        main = _overestimate(lagrangian)
        self._explored, self._rounds = self._explored + len(boxes), self._rounds + 1
        self._unbounded += int((main.height == inf).sum())
        if self.sign:
            ceilings = np.minimum(ceilings, main.height)
        opposites = [
            -g for g, is_equation in zip(constraints, expanded.equations, strict=True) if is_equation
        ]
        others = [_overestimate(g) for g in (*constraints, *opposites) if (g.constant < g.spread / 2).any()]
        is_open = np.all(
            [main.height >= (-inf if self.sign else 0), *(g.height >= 0 for g in others)], axis=0
        )
        self._propose(boxes, points, lagrangian, np.where(is_open, ceilings, -inf), budget)
        target = self._target
        reaches = np.array([main.reach(target if self.sign else 0), *(each.reach(0) for each in others)])
        low, high = reaches[:, :, 0, :size].max(axis=0), reaches[:, :, 1, :size].min(axis=0)
        ends = (boxes.mean(axis=1) + np.array([low, high]) * widths / 2) * GRID
        inner = np.stack([np.floor(ends[0]) - 1, np.ceil(ends[1]) + 1], axis=1) / GRID
        inner = np.clip(inner, boxes[:, :1], boxes[:, 1:])
        scores = _slack(lagrangian, expanded)
        if self.models.best is None:
            total = scores.sum(axis=1, keepdims=True) / 100 + 1e-100
            scores = scores + sum(_slack(g, expanded) / g.spread[:, None] * total for g in constraints)
        # Where a condition comes near 0, the entries that vary most for their size are split.
        scores = np.where(np.isfinite(scores), scores, widths**2 / (boxes[:, 1] * (1 - boxes[:, 0]) + 1e-300))
        left = scores * (high - low) / 2
        is_open &= (ceilings > target) & (low <= high).all(axis=1)
        is_shrunk = left.sum(axis=1) < _SHRUNK * scores.sum(axis=1)
        whole, split = is_open & is_shrunk, is_open & ~is_shrunk
        halves, tops = self._halves(inner[split], ceilings[split], left[split])
        return np.concatenate([inner[whole], halves]), np.concatenate([ceilings[whole], tops])

    def _propose(
        self, boxes: Array, points: Array, lagrangian: TaylorModel, ceilings: Array, budget: Budget
    ) -> None:
        """Try the best point if it promises a good part of the gap. After each failure, wait longer."""
        size, best = boxes.shape[2], self.models.best
        if best is None:  # The point that is least far out is the likeliest to lie near a model.
            values = -abs(points).sum(axis=1)
        else:
            points[:, size:] = 0
            rates = lagrangian.linear + _times(lagrangian.quadratic, points)
            values = np.minimum(lagrangian.constant + (rates * points).sum(axis=1), ceilings) - float(best)
        values = np.where(np.isfinite(values) & (ceilings > self._target), values, -inf)
        place = values.argmax()
        least = -inf if best is None else max((ceilings[place] - float(best)) / 8, search_gap(best) / 10)
        is_due = bool(self.sign) and self._rounds >= self._next_climb
        if values[place] > -inf and (is_due or (values[place] > least and self._rounds >= self._next_trial)):
            low, high = boxes[place]
            weights = self._boxes.weights(
                (low + high + points[place, :size] * (high - low)) / 2, self.problem
            )
            if is_due:
                weights, self._next_climb = (
                    climb(self.problem, weights, self.sign, budget.check),
                    2 * self._rounds,
                )
            self._failures = 0 if self.models.propose(weights, budget.check) else self._failures + 1
            self._next_trial = self._rounds + self._failures**2

    def _halves(self, boxes: Array, ceilings: Array, scores: Array) -> tuple[Array, Array]:
        widths = boxes[:, 1] - boxes[:, 0]
        scores = np.where(widths > 16 / GRID, scores + 1e-20 * widths, -1)
        can_split = scores.max(axis=1) >= 0
        self._stuck += ceilings[~can_split].tolist()
        below, above, places = boxes[can_split], boxes[can_split], scores[can_split].argmax(axis=1)
        each = np.arange(len(below))
        below[each, 1, places] = above[each, 0, places] = (
            np.round(below[each, :, places].mean(axis=1) * GRID) / GRID
        )
        return np.concatenate([below, above]), np.tile(ceilings[can_split], 2)


def _times(matrices: Array, vectors: Array) -> Array:
    products: Array = (matrices @ vectors[..., None])[..., 0]
    return products


def _slack(model: TaylorModel, expanded: Expanded) -> Array:
    """Return [box, coordinate], a guess at how much each coordinate's width loosens the model's bounds."""
    size = expanded.blame.shape[2]
    remainders = _times(expanded.blame.swapaxes(1, 2), abs(model.linear[:, size:]))
    slack: Array = model.bends[:, :size] + remainders / 2
    return slack


def _overestimate(model: TaylorModel) -> _Overestimate:
    """Pin each coordinate along which the quadratic is monotone, and bound the rest term by term."""
    magnitudes, point = abs(model.quadratic), np.zeros(model.linear.shape)
    slopes, free, rates, bends = np.zeros(point.shape), np.ones(point.shape), model.linear, model.bends
    for _ in range(_PINNING_ROUNDS):
        least = free * np.maximum(abs(rates) - 2 * bends, 0)
        slopes += np.sign(rates) * least
        point, free = np.sign(slopes), free * (least == 0)
        rates, bends = model.linear + 2 * _times(model.quadratic, point), _times(magnitudes, free)
    loose = abs(rates) + bends + np.minimum(model.quadratic.diagonal(axis1=1, axis2=2), 0)
    height = model.constant + ((model.linear + rates) * point / 2 + free * loose).sum(axis=1)
    height += model.remainder + _ROUNDING * model.size
    return _Overestimate(np.where(np.isfinite(height), height, inf), slopes + free * rates)


def _tilted(objective: TaylorModel, expanded: Expanded) -> tuple[Array, Array]:
    """Return multipliers, and a point that nearly meets the constraints and makes the objective great.

    Each coordinate is a coin with the faces -1 and 1, and so is each inequality's slack. Newton's method
    finds the odds of greatest entropy, about the last point, as the objective tilts them ever harder.
    """
    (boxes, size), count = objective.linear.shape, len(expanded.constraints)
    models, one_sided = [objective, *expanded.constraints], ~np.array(expanded.equations, dtype=bool)
    scales = np.stack([np.where(each.spread > 0, each.spread, 1) for each in models], axis=1)
    constants = np.nan_to_num(np.stack([each.constant for each in models], axis=1) / scales)
    linears = np.nan_to_num(np.stack([each.linear for each in models], axis=1) / scales[:, :, None])
    rooms = one_sided * np.maximum(constants[:, 1:] + 1, 0) / 2
    slacks = -np.eye(len(models))[:, 1:] * rooms[:, None]
    rates, point = np.zeros((boxes, 1, count)), np.zeros((boxes, size))
    for tilt in np.array(_TILTS if objective.linear.any() else _TILTS[:2]) * size:
        bends = np.nan_to_num(
            np.stack([_times(m.quadratic, point) for m in models], axis=1) / scales[:, :, None]
        )
        features = np.concatenate([linears + 2 * bends, slacks], axis=2)
        offsets, gains, features = (
            (constants - _times(bends, point))[:, 1:] - rooms,
            features[:, :1],
            features[:, 1:],
        )
        for _ in range(_NEWTON_STEPS if count else 0):
            means = np.tanh(tilt * (gains + rates @ features))
            curvature = tilt * (features * (1 + 1e-6 - means**2)) @ features.swapaxes(1, 2)
            curvature += (1e-9 * curvature.max(axis=(1, 2), keepdims=True) + 1e-12) * np.eye(count)
            step = np.linalg.solve(curvature, offsets[:, :, None] + features @ means.swapaxes(1, 2))
            trials = rates - _LENGTHS[:, None] * step.swapaxes(1, 2)
            pulls = abs(gains + trials @ features)
            duals = _times(trials, offsets) + (pulls + np.log1p(np.exp(-2 * tilt * pulls)) / tilt).sum(axis=2)
            rates = np.clip(trials[np.arange(boxes), duals.argmin(axis=1), None], -1e9, 1e9)
        point = np.tanh(tilt * (gains + rates @ features))[:, 0, :size]
    multipliers = np.where(one_sided, np.maximum(rates[:, 0], 0), rates[:, 0]) * scales[:, :1] / scales[:, 1:]
    return np.nan_to_num(multipliers), np.nan_to_num(point)
