"""A box of rows is relaxed to the mixtures of its corners.

The Lagrangian is linear in each row, so `maximise` bounds it rigorously. The multipliers come from the best
mixture of the corners found so far (column generation), which makes the bound that of the box's convex hull.
Its error falls with the square of the box's size, so every row may have to be split.
"""

from fractions import Fraction
from math import inf
from typing import NamedTuple

import numpy as np

from plg.prover.budget import Budget
from plg.prover.methods.networks.boxes import BoxSearch, RelaxedBox
from plg.prover.methods.networks.diagram import Array
from plg.prover.methods.networks.mixtures import best_mixture
from plg.prover.methods.networks.problem import RowProblem
from plg.prover.methods.networks.tuning import BATCH_CELLS, BOX_CELLS
from plg.prover.methods.networks.vertex_search import entries_of, maximise, padded
from plg.prover.methods.networks.witnesses import Accept

_ROUNDS, _INHERITED = 15, 24  # of column generation in a box, and columns passed on to its parts


class Corners(NamedTuple):
    splits: tuple[tuple[int, int, int, float], ...]  # a row, and a point moved this far towards another
    columns: Array  # [column, row]: corners that were of use nearby


class Relaxed(NamedTuple):
    upper: float
    columns: Array
    weights: Array
    multipliers: Array


class CornerSearch(BoxSearch[Corners]):
    def __init__(self, problem: RowProblem, sign: int, accept: Accept, known: Fraction | None) -> None:
        whole = Corners((), np.zeros((1, len(problem.diagram.places)), dtype=int))
        super().__init__(problem, sign, accept, known, whole)
        self._batch = max(4, BATCH_CELLS // self.diagram.cells)

    def _relax(self, box: Corners, target: Fraction | None, budget: Budget) -> RelaxedBox[Corners] | None:
        budget.check(500 + 6 * self.diagram.work(_INHERITED))
        corners, vertices = self._corners(box), self.diagram.vertices.copy()
        for row, shares in corners.items():
            vertices[row] = (shares[:, :, None] * self.diagram.vertices[row]).sum(axis=1)
        if (relaxed := self._generate(box, vertices, target, budget)) is None:
            return None
        entries = entries_of(vertices, relaxed.columns)
        flows = self.diagram.measure(entries)[1]
        mean = self._mean(relaxed.columns, relaxed.weights[:, None] * (self.diagram.row_flows(flows) + 1e-30))
        proposal = mean.copy()
        for row, shares in corners.items():
            proposal[row] = mean[row] @ shares

        def halves() -> list[Corners]:
            splits = self._splits(vertices, entries, flows, mean, relaxed, target)
            return [Corners((*box.splits, split), relaxed.columns) for split in splits]

        return RelaxedBox(Corners(box.splits, relaxed.columns), relaxed.upper, proposal, halves)

    def _corners(self, box: Corners) -> dict[int, Array]:
        """For each row that was split, its corners as weights on its extreme points."""
        corners: dict[int, Array] = {}
        for row, moved, towards, share in box.splits:
            shares = corners.setdefault(row, np.eye(self.diagram.vertices.shape[1]))
            shares[moved] = (1 - share) * shares[moved] + share * shares[towards]
            shares[self.diagram.counts[row] :] = shares[0]
        return corners

    def _generate(
        self, box: Corners, vertices: Array, target: Fraction | None, budget: Budget
    ) -> Relaxed | None:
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
    ) -> list[tuple[int, int, int, float]]:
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
            return []
        points, shares = vertices[row, : diagram.counts[row]], mean[row, : diagram.counts[row]]
        lengths = abs(points[:, None] - points).sum(axis=2) * np.sqrt(np.outer(shares, shares) + 1e-2)
        first, second = divmod(int(lengths.argmax()), len(points))
        share = (shares[second] + 1e-12) / (shares[first] + shares[second] + 2e-12)
        share = round(min(max(share, 0.1), 0.9) * 2**30) / 2**30  # so that 1 - share is exact
        return [(row, first, second, share), (row, second, first, 1 - share)]
