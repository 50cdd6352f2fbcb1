"""Branch and bound over the rows of a network that side statements tie together.

For any multipliers, at least 0 on inequalities, `N - t D + Σ λ g <= 0` throughout a box of rows proves
that `N / D <= t` in the models of that box. The left side is linear in each row, so `maximise` bounds it
rigorously. The multipliers come from the best mixture of the box's corners found so far (column
generation), which makes the bound that of the box's convex hull; its error falls with the square of the
box's size. The mixture, averaged row by row, proposes a witness, and shows which row to split.
"""

from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from heapq import heappop, heappush
from itertools import count
from math import inf
from typing import NamedTuple

import numpy as np

from plg.prover.budget import Budget, Deadline, OutOfBudget
from plg.prover.core.enclosure import closes
from plg.prover.methods.networks.climbing import climb
from plg.prover.methods.networks.diagram import Array, floating
from plg.prover.methods.networks.mixtures import best_mixture
from plg.prover.methods.networks.problem import RowProblem
from plg.prover.methods.networks.tuning import BATCH_CELLS, BOX_CELLS, OPEN_BOXES
from plg.prover.methods.networks.vertex_search import entries_of, maximise, padded
from plg.prover.methods.networks.witnesses import Accept, ModelSearch, uniform

_ROUNDS, _INHERITED = 15, 24  # of column generation in a box, and columns passed on to its parts
_MOST_SPLITS, _MOST_STUCK, _LONG_SEARCH = 120, 20, 50
_FIRST_CLIMB = 8  # most searches end sooner, and need not load scipy


class Box(NamedTuple):
    splits: tuple[tuple[int, int, int, float], ...]  # a row, and a point moved this far towards another
    columns: Array  # [column, row]: corners that were of use nearby
    ceiling: Fraction | None  # no model in it has a greater value


class Relaxed(NamedTuple):
    upper: float
    columns: Array
    weights: Array
    multipliers: Array


class CoupledSearch:
    """Maximises `sign` times the objective or, with a sign of 0, looks for any model. It can be resumed."""

    def __init__(self, problem: RowProblem, sign: int, accept: Accept, known: Fraction | None = None) -> None:
        self.problem, self.diagram, self.sign, self._known = problem, problem.diagram, sign, known
        self.models = ModelSearch(problem, sign, accept)
        root = Box((), np.zeros((1, len(self.diagram.places)), dtype=int), known)
        self._queue, self._order = [(-inf, 0, root)], count(1)
        self._stuck: list[Box] = []  # too small to split
        self._explored = 0
        self._highest: Fraction | None = None
        self._batch = max(4, BATCH_CELLS // self.diagram.cells)

    @property
    def exhausted(self) -> bool:
        return not self._queue and not self._stuck

    @property
    def finished(self) -> bool:
        best, known = self.models.best, self._known
        if best is not None and (
            not self.sign or (known is not None and closes(-known, 9 * known - 10 * best))
        ):
            return True
        if best is not None and self._explored and (len(self._queue) < 32 or self._explored % 32 == 0):
            bound = self.bound
            if bound is not None and closes(-bound, -best):
                return True
        return not 0 < len(self._queue) < OPEN_BOXES or len(self._stuck) > _MOST_STUCK

    @property
    def bound(self) -> Fraction | None:
        ceilings = [self._target, *[box.ceiling for box in (*self._stuck, *[box for *_, box in self._queue])]]
        finite = [ceiling for ceiling in ceilings if ceiling is not None]
        if len(finite) < len(ceilings):
            return self._known
        return max(finite) if self._known is None else min(max(finite), self._known)

    @property
    def _target(self) -> Fraction | None:
        """It never falls. A long search settles for the loosest bound that is still tight."""
        if self.models.best is not None:
            target = self.problem.threshold(self.models.best, self._explored > _LONG_SEARCH)
            self._highest = target if self._highest is None else max(self._highest, target)
        return self._highest

    @cached_property
    def _least_denominator(self) -> Fraction:
        if not self.problem.is_ratio:
            return Fraction(1)
        weights = padded(self.diagram, np.array([-1.0]), self.problem.functions[1:2])
        return Fraction(
            max(0, -maximise(self.diagram, self.diagram.vertices, weights, Deadline(), work=0).upper)
        )

    def run(self, budget: Budget, pause: float = inf) -> None:
        """Search to the end, or pause after the box in which so much more work has been done."""
        pause += budget.spent
        with suppress(OutOfBudget), np.errstate(all="ignore"):
            if self.models.best is None:
                self.models.propose(uniform(self.problem), budget.check)
            while not self.finished and budget.spent < pause:
                budget.check(500 + 6 * self.diagram.work(_INHERITED))
                priority, parts = self._explore(self._queue[0][2], budget)
                heappop(self._queue)
                for box in parts:
                    heappush(self._queue, (-priority, next(self._order), box))

    def _explore(self, box: Box, budget: Budget) -> tuple[float, list[Box]]:
        """The box's parts that may still hold a better model, and how promising they are."""
        target = self._target
        if target is not None and box.ceiling is not None and box.ceiling <= target:
            return 0, []
        corners, vertices = self._corners(box), self.diagram.vertices.copy()
        for row, shares in corners.items():
            vertices[row] = (shares[:, :, None] * self.diagram.vertices[row]).sum(axis=1)
        relaxed = self._relax(box, vertices, target, budget)
        if relaxed is None:
            return 0, []
        ceiling = box.ceiling
        if target is not None and self._least_denominator and relaxed.upper < inf:
            above = self.problem.threshold(target + Fraction(relaxed.upper) / self._least_denominator)
            ceiling = above if ceiling is None else min(ceiling, above)
        box = Box(box.splits, relaxed.columns, ceiling)

        entries = entries_of(vertices, box.columns)
        flows = self.diagram.measure(entries)[1]
        mean = self._mean(box.columns, relaxed.weights[:, None] * (self.diagram.row_flows(flows) + 1e-30))
        proposal = mean.copy()
        for row, shares in corners.items():
            proposal[row] = mean[row] @ shares
        self._explored += 1
        improved = self.models.propose(proposal, budget.check)
        due = self._explored.bit_count() == 1 or (improved and self._explored % 4 == 0)
        if due and self._explored >= _FIRST_CLIMB and not self.finished:
            self.models.propose(climb(self.problem, proposal, self.sign, budget.check), budget.check)
        best = self.models.best
        if best is not None and (target is None or best > target + Fraction(min(1, relaxed.upper)) / 4):
            return inf, [box]  # it may close against the new target

        splits = self._splits(vertices, entries, flows, mean, relaxed, target)
        if splits is None or len(box.splits) == _MOST_SPLITS:
            self._stuck.append(box)
            return 0, []
        priority = len(box.splits) if target is None else float(target) + relaxed.upper
        return priority, [Box((*box.splits, split), box.columns, ceiling) for split in splits]

    def _corners(self, box: Box) -> dict[int, Array]:
        """For each row that was split, its corners as weights on its extreme points."""
        corners: dict[int, Array] = {}
        for row, moved, towards, share in box.splits:
            shares = corners.setdefault(row, np.eye(self.diagram.vertices.shape[1]))
            shares[moved] = (1 - share) * shares[moved] + share * shares[towards]
            shares[self.diagram.counts[row] :] = shares[0]
        return corners

    def _objective(self, target: Fraction | None) -> Array:
        return np.zeros(2) if target is None else np.array([self.sign, -floating(target)])

    def _relax(self, box: Box, vertices: Array, target: Fraction | None, budget: Budget) -> Relaxed | None:
        """None if the box holds no model above the target."""
        diagram, problem, head = self.diagram, self.problem, self._objective(target)
        columns, upper = box.columns, inf
        terms = diagram.measure(entries_of(vertices, columns))[0]
        weights, multipliers = np.ones(len(columns)), np.zeros(len(problem.constraints))
        for _ in range(_ROUNDS):
            budget.check(1000 + 2 * diagram.work(len(columns)))
            values = problem.functions @ terms.T
            mixture = best_mixture(head @ values[:2], values[2:], problem.equations)
            multipliers, feasible = mixture.multipliers, mixture.weights is not None
            if mixture.weights is not None:
                weights = mixture.weights
                if target is None:
                    break
            combination = np.concatenate(
                [head * feasible, multipliers / (feasible or abs(multipliers).max())]
            )
            lagrangian = padded(diagram, combination, problem.functions, len(box.splits) + vertices.shape[1])
            enough = 1.1 * max(mixture.ceiling, 0)
            outcome = maximise(diagram, vertices, lagrangian, budget, enough, BOX_CELLS)
            if outcome.upper < 0 or (feasible and outcome.upper <= 0):
                return None
            upper = min(upper, outcome.upper) if feasible else upper
            fresh = self._fresh(columns, outcome.choices)
            if (feasible and upper <= enough) or not len(fresh):
                break
            columns = np.concatenate([columns, fresh])
            terms = np.concatenate([terms, diagram.measure(entries_of(vertices, fresh))[0]])
        used = np.argsort(-weights, kind="stable")[: min(_INHERITED, self._batch)]
        return Relaxed(upper, columns[used], weights[used], multipliers)

    def _fresh(self, columns: Array, choices: Array) -> Array:
        """The choices, and the neighbours of the best, that are not yet columns."""
        rows = np.flatnonzero(self.diagram.counts > 1)[: min(32, self._batch)]
        neighbours = np.repeat(choices[:1], len(rows), axis=0)
        neighbours[np.arange(len(rows)), rows] = (choices[0, rows] + 1) % self.diagram.counts[rows]
        known = {column.tobytes() for column in columns}
        found = {c.tobytes(): c for c in (*choices, *neighbours) if c.tobytes() not in known}
        return np.array(list(found.values()), dtype=int).reshape(-1, columns.shape[1])

    def _mean(self, columns: Array, masses: Array) -> Array:
        """[row, corner]: the share of each row's probability that the columns give to each corner."""
        mean = np.zeros(self.diagram.vertices.shape[:2])
        np.add.at(mean, (np.broadcast_to(np.arange(len(mean)), columns.shape), columns), masses)
        shares: Array = mean / mean.sum(axis=1, keepdims=True)
        return shares

    def _splits(
        self,
        vertices: Array,
        entries: Array,
        flows: list[Array],
        mean: Array,
        relaxed: Relaxed,
        target: Fraction | None,
    ) -> list[tuple[int, int, int, float]] | None:
        """Split the row whose varying with the others does most for the mixture, near its mean."""
        diagram, problem, weights, multipliers = (
            self.diagram,
            self.problem,
            relaxed.weights,
            relaxed.multipliers,
        )
        middle = (mean[:, :, None] * vertices).sum(axis=1)
        values = problem.constraints @ diagram.measure(middle[None])[0][0]
        broken = np.where(problem.equations | (values < 0), -values, 0)
        functions = [self._objective(target) @ problem.functions[:2] + multipliers @ problem.constraints]
        if broken.any():
            pull = max(abs(multipliers).max(), 1) / 100
            functions.append(pull * broken / abs(broken).max() @ problem.constraints)
        widths = np.ptp(vertices, axis=1).max(axis=1)
        scores = 1e-13 * widths * (weights @ diagram.row_flows(flows) + 1e-3)
        for function in functions:
            shifts = (diagram.slopes(entries, flows, function[None]) * (middle - entries)).sum(axis=2)
            scores += abs(weights @ shifts) * np.sqrt(widths)
        row = int(scores.argmax())
        if widths[row] < 1e-13:
            return None
        points, shares = vertices[row, : diagram.counts[row]], mean[row, : diagram.counts[row]]
        lengths = abs(points[:, None] - points).sum(axis=2) * np.sqrt(np.outer(shares, shares) + 1e-2)
        first, second = divmod(int(lengths.argmax()), len(points))
        share = (shares[second] + 1e-12) / (shares[first] + shares[second] + 2e-12)
        share = round(min(max(share, 0.1), 0.9) * 2**30) / 2**30  # so that 1 - share is exact
        return [(row, first, second, share), (row, second, first, 1 - share)]
