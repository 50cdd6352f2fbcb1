"""In a long theory, the bags near the query are enough to find the least value of a ratio.

Distant statements barely move a bound. Leaving them out gives multipliers that suit the whole. Holding all
the distant tables at a multiple of a known model gives a point of the whole. As the window grows the two
meet.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from plg.prover.budget import Budget
from plg.prover.core.matrix import Exacts, Indices, Mask, Matrix, scattered
from plg.prover.methods.tilting import tuning
from plg.prover.methods.tilting.least import Conditioned, Least
from plg.prover.methods.tilting.trunks import Trunk


def least_nearby(trunk: Trunk, cost: Matrix, condition: Matrix, best: Least, budget: Budget) -> None:
    """Improve on `best`, whose multipliers and weights are those of the trunk."""
    if trunk.matrix.width >= tuning.LEAST_WINDOW * tuning.WINDOW_SAVING:
        row, at_root = condition, (condition.depths == 0) & ~condition.is_slack
        if np.array_equal(row.columns, np.flatnonzero(at_root)) and len(cost.columns):
            # Any bag gives the total mass, and the root may be far away.
            cells = np.flatnonzero((row.depths == row.depths[cost.columns[0]]) & ~row.is_slack)
            ones = np.ones(len(cells), object)
            row = replace(row, rows=0 * cells, columns=cells, exact=ones, approximate=ones.astype(float))
        for near in _windows(trunk, cost, row):
            for improve in (_point_within, _dual_within):
                improve(near, trunk, cost, row, best, budget)
                if best.tight or budget.exhausted:
                    return


def _windows(trunk: Trunk, cost: Matrix, condition: Matrix) -> Iterator[Mask]:
    """Yield ever more of the columns, while they are few enough to be worth trying."""
    matrix = trunk.matrix
    size = min(max(matrix.width // 12, tuning.LEAST_WINDOW), tuning.FIRST_WINDOW)
    centre = np.unique(matrix.depths[np.append(cost.columns, condition.columns)]).tolist()
    distances = _distances(trunk.parents, centre)[matrix.depths]
    in_order = np.sort(distances)
    while size * tuning.WINDOW_SAVING <= matrix.width:
        near = distances <= in_order[size]
        if near.sum() * tuning.WINDOW_SAVING > 1.2 * matrix.width:
            return
        yield near
        size = 3 * int(near.sum())


def _distances(parents: list[int], centre: list[int]) -> Indices:
    """Return the distance of each bag from the least subtree that holds the centre."""
    below = [0] * len(parents)
    for bag in centre:
        below[bag] = 1
    for bag in reversed(range(1, len(parents))):
        below[parents[bag]] += below[bag]
    top = max(bag for bag, count in enumerate(below) if count == len(centre))
    distances = [0 if count else -1 for count in below]
    while top:
        distances[parents[top]], top = distances[top] + 1, parents[top]
    for bag, parent in enumerate(parents):
        if distances[bag] < 0:
            distances[bag] = distances[parent] + 1
    return np.array(distances)


def _point_within(
    near: Mask, trunk: Trunk, cost: Matrix, condition: Matrix, best: Least, budget: Budget
) -> None:
    matrix, interior, weights = trunk.matrix, trunk.interior, trunk.weights
    met = matrix.rows_meeting(near & ~matrix.is_slack)
    near = _with_slacks(matrix, near, met)
    root = ~matrix.is_slack & (matrix.depths == 0)
    mass, rows = weights[root].sum(), matrix.part(met)
    held = _with_column(rows.part(columns=near), rows.part(columns=~near).times(weights[~near]), mass)
    cost, condition = (
        row.part(columns=near).widened(held.depths, held.is_slack) for row in (cost, condition)
    )
    start = np.append(interior[near], interior[root].sum())
    found = Conditioned(held, condition, start, "points").least(cost, Least(best.bound), budget)
    if (
        found.weights is not None
        and found.value is not None
        and (best.value is None or found.value < best.value)
    ):
        best.value, best.weights = found.value, weights * found.weights[-1]
        best.weights[near] = found.weights[:-1] * mass


def _dual_within(
    near: Mask, trunk: Trunk, cost: Matrix, condition: Matrix, best: Least, budget: Budget
) -> None:
    matrix = trunk.matrix
    inside = ~matrix.rows_meeting(~near & ~matrix.is_slack)
    near = _with_slacks(matrix, near, inside)
    depths = np.unique(matrix.depths[near], return_inverse=True)[1]
    free, cost, condition = (
        each.part(columns=near).widened(depths, matrix.is_slack[near])
        for each in (matrix.part(inside), cost, condition)
    )
    conditioned = Conditioned(free, condition, trunk.interior[near], "multipliers")
    found = conditioned.least(cost, Least(best.bound, None, best.value), budget)
    if found.dual:
        multipliers = scattered(found.dual.multipliers, np.append(inside, True))
        best.bound, best.dual = found.bound, found.dual._replace(multipliers=multipliers)


def _with_slacks(matrix: Matrix, cells: Mask, rows: Mask) -> Mask:
    columns, entries = cells.copy(), matrix.is_slack[matrix.columns]
    columns[matrix.columns[entries]] = rows[matrix.rows[entries]]
    return columns


def _with_column(matrix: Matrix, column: Exacts, unit: int) -> Matrix:
    """Return the matrix with one more column, whose exact entries are `column / unit`."""
    rows = np.flatnonzero(column != 0)
    times = np.ones(matrix.height, object)
    times[rows] = unit
    scales, places = matrix.scales * times, np.searchsorted(matrix.rows, rows, side="right")
    return replace(
        matrix,
        rows=np.insert(matrix.rows, places, rows),
        columns=np.insert(matrix.columns, places, matrix.width),
        exact=np.insert(matrix.exact * times[matrix.rows], places, column[rows]),
        approximate=np.insert(matrix.approximate, places, (column[rows] / scales[rows]).astype(float)),
        scales=scales,
        depths=np.append(matrix.depths, matrix.depths.min()),
        is_slack=np.append(matrix.is_slack, False),
    )
