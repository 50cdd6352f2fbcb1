"""This module finds which columns of `{x >= 0 : A x = 0}` can be positive, with exact evidence both ways.

Newton's method maximises the entropy of `x`. A step multiplies `x` by `1 + Aᵀδ`. When that is positive,
it is a point with full support. Columns whose step stays negative while the others come to rest are
impossible, and `δ` shows it: `Aᵀδ <= 0` makes `δ·A x = 0` fail for any `x` that gives them weight. No
threshold on small weights could tell those from the merely rare, so each guess is checked exactly.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from plg.prover.budget import Budget
from plg.prover.core import tuning
from plg.prover.core.equations import Equations, in_doubles
from plg.prover.core.matrix import Exacts, Floats, Indices, Mask, Matrix, scattered
from plg.prover.core.rounding import exact_dual, exact_point
from plg.semantics.errors import GaveUp


class Unsettled(GaveUp):
    reason = "the numerical search did not converge"


@dataclass(frozen=True)
class Support:
    alive: Mask
    interior: Floats  # a point that is positive on every live column
    weights: Exacts  # a multiple of that point, exactly
    matrix: Matrix
    rounds: Sequence[dict[int, int]]  # Each excludes some of the columns that the earlier ones left.

    @cached_property
    def multipliers(self) -> Exacts:
        """These are whole numbers `z`, where `Aᵀz` is 0 on the live columns and negative on the rest.

        When none lives, it may be negative only on the cells of one bag, and 0 elsewhere.
        """
        return _as_one(self.matrix, self.rounds)


type Precisions = Sequence[Callable[[Matrix], Equations | None]]


def find_support(
    matrix: Matrix,
    budget: Budget,
    start: Floats | None = None,
    precisions: Precisions = (),
    centred: bool = False,
) -> Support:
    """Each of the `precisions` is tried in turn: by default doubles, and then long floats.

    With `centred`, a few more steps take the interior point well away from the cone's faces.
    """
    alive = np.ones(matrix.width, bool)
    point = np.ones(matrix.width) if start is None else np.where(start > 0, start, start.max(initial=0) or 1)
    return _narrowed(matrix, alive, point, [], budget, precisions, centred)


def support_within(wider: Support, matrix: Matrix, at: int, budget: Budget) -> Support:
    """Return the support of a matrix that adds rows to the wider one, from row `at`, and their slacks."""
    added, slacks = matrix.height - wider.matrix.height, matrix.width - wider.matrix.width
    rounds = [{row + added * (row >= at): z for row, z in each.items()} for each in wider.rounds]
    point = np.append(wider.interior, np.full(slacks, wider.interior.max(initial=0) or 1))
    return _narrowed(matrix, np.append(wider.alive, np.ones(slacks, bool)), point, rounds, budget)


def _narrowed(
    matrix: Matrix,
    alive: Mask,
    point: Floats,
    rounds: list[dict[int, int]],
    budget: Budget,
    precisions: Precisions = (),
    centred: bool = False,
) -> Support:
    precisions = precisions or (in_doubles, in_long_floats)
    weights = np.zeros(0, object)
    while True:
        rounds += propagate(matrix, alive, budget)
        if not alive.any():
            break
        rows = matrix.rows_meeting(alive)
        live = matrix.part(rows, alive)
        point[alive], weights, multipliers, dead = _search(live, point[alive], precisions, centred, budget)
        if not dead.any():
            break
        rounds.append(
            {row: z for row, z in zip(np.flatnonzero(rows).tolist(), multipliers, strict=True) if z}
        )
        alive[np.flatnonzero(alive)[dead]] = False
    exact = scattered(weights, alive) if alive.any() else np.zeros(matrix.width, object)
    return Support(alive, point * alive, exact, matrix, rounds)


def propagate(matrix: Matrix, alive: Mask, budget: Budget) -> list[dict[int, int]]:
    """Strike out of `alive` the columns of each row whose live entries all have one sign, until none is left.

    Returns those rows with their multipliers, round by round.
    """
    budget.check(100 + len(matrix.rows) / 10)
    live = alive[matrix.columns]
    positive = matrix.positive
    counts = np.bincount(2 * matrix.rows[live] + positive[live], minlength=2 * matrix.height).reshape(-1, 2)
    cells = ~matrix.is_slack
    cells_left = np.bincount(matrix.depths[cells], alive[cells])
    rows, rounds = np.arange(matrix.height), []
    while cells_left.all() and len(rows := rows[(counts[rows, 0] == 0) != (counts[rows, 1] == 0)]):
        budget.check(300 + 2 * len(rows))
        rounds.append(dict(zip(rows.tolist(), np.where(counts[rows, 1] == 0, 1, -1).tolist(), strict=True)))
        columns = _distinct(matrix.columns[matrix.entries_in_rows(rows)], matrix.width)
        columns = columns[alive[columns]]
        entries = matrix.entries_in_columns(columns)
        alive[columns] = False
        np.subtract.at(cells_left, matrix.depths[columns[cells[columns]]], 1)
        np.subtract.at(counts, (matrix.rows[entries], positive[entries].astype(np.intp)), 1)
        rows = _distinct(matrix.rows[entries], matrix.height)
    alive &= cells_left.all()
    return rounds


def _distinct(numbers: Indices, size: int) -> Indices:
    """Counting is many times quicker than sorting, unless the numbers are few for their range."""
    return np.flatnonzero(np.bincount(numbers)) if 64 * len(numbers) > size else np.unique(numbers)


def _as_one(matrix: Matrix, rounds: Sequence[dict[int, int]]) -> Exacts:
    """Add up the rounds, each times enough to outweigh the later ones on the columns that it excludes."""
    effects, alive = [], np.ones(matrix.width, bool)
    for multipliers in rounds:
        entries = matrix.entries_in_rows(np.array(list(multipliers)))
        factors = np.array([multipliers[row] for row in matrix.rows[entries].tolist()], object)
        columns, place = np.unique(matrix.columns[entries], return_inverse=True)
        values = np.zeros(len(columns), object)
        np.add.at(values, place, matrix.exact[entries] * factors)
        excluded = alive[columns] & (values < 0)
        alive[columns[excluded]] = False
        effects.append((columns, values, excluded))
    # Rounds of one size keep every margin wide, which matters where they mend other multipliers.
    largest = max([max(-values[excluded]) for _, values, excluded in effects], default=1)
    total, sums = np.zeros(matrix.height, object), np.zeros(matrix.width, object)
    for multipliers, (columns, values, excluded) in zip(reversed(rounds), reversed(effects), strict=True):
        losses = -values[excluded]
        times = max(0, *(sums[columns[excluded]] // losses + 1)) + largest // max(losses)
        sums[columns] += values * times
        total[list(multipliers)] += np.array(list(multipliers.values()), object) * times
    return total


def _search(
    matrix: Matrix, start: Floats, precisions: Precisions, centred: bool, budget: Budget
) -> tuple[Floats, Exacts, Exacts, Mask]:
    """Return a positive point with its exact weights, or multipliers and the columns that they exclude."""
    nothing, costs = np.zeros(0, object), np.zeros(matrix.width, object)
    if not matrix.height:
        return np.ones(matrix.width), costs + 1, nothing, np.zeros(matrix.width, bool)
    for make in precisions:
        budget.check(50 + len(matrix.rows) / 2)
        if not (equations := make(matrix)):
            continue
        for point, multipliers, falling in _guesses(equations, start, budget):
            if not falling.any():
                central = _central(equations, point, budget) if centred else None
                for each in (point,) if central is None else (central, point):
                    weights = exact_point(matrix, each, budget)
                    if weights is not None and (weights > 0).all():
                        return each, weights, nothing, falling
                centred = False
            elif (dual := exact_dual(matrix, costs, multipliers, ~falling, budget)) and any(dual.reduced > 0):
                return point, nothing, dual.multipliers, dual.reduced > 0
    raise Unsettled


def _guesses(equations: Equations, point: Floats, budget: Budget) -> Iterator[tuple[Floats, Floats, Mask]]:
    """Take Newton steps, and yield the point, multipliers and falling columns whenever they look settled."""
    rest, failures, next_guess = np.inf, 0, 0
    for step in range(tuning.SUPPORT_STEPS):
        budget.check(equations.work)
        point = np.maximum(point / point.max(), 1e-280)
        equations.reset(np.zeros(len(point)))
        change = equations.step(point, point)
        if not np.isfinite(change).all():
            return
        point = point * np.clip(1 + change, np.exp(-tuning.LARGEST_FALL), 1e3)
        falling = change < -1e-2
        # Waiting until the others have stopped slowing down spares exact work on events that are only rare.
        previous, rest = rest, abs(change[~falling]).max(initial=0)
        at_rest = rest < 1e-11 or previous / 2 < rest < 1e-4
        if step >= next_guess and (at_rest or step > tuning.SUPPORT_STEPS // 5):
            multipliers = equations.multipliers
            if not at_rest or failures % 2:
                # Beside columns that plunge, the others are as good as still, and can wait for a later round.
                falling = change < min(-1e-2, 1e-7 * change.min())
            if not failures:
                multipliers = np.where(abs(multipliers) > 1e3 * rest, multipliers, 0)
            yield point, multipliers, falling
            failures += 1
            next_guess = step + failures


def _central(equations: Equations, point: Floats, budget: Budget) -> Floats | None:
    """Return a point near that of greatest entropy. The first that is found may lie very near a face."""
    point = point / point.max()
    for _ in range(tuning.CENTRING_STEPS):
        budget.check(equations.work)
        gap = np.minimum(-np.log(point), 20)
        gap = np.maximum(gap + equations.step(point, point * (1 + gap)), -1)
        point = point * (np.exp(np.minimum(gap, 0)) + np.maximum(gap, 0))
    point, change = equations.restored(point)
    return point if change < 1e-8 else None


def in_long_floats(matrix: Matrix) -> Equations | None:
    """Return equations in long floats, or None when a step would take too long."""
    if matrix.height**2 * matrix.width > tuning.LONG_FLOAT_PRODUCTS:
        return None
    from plg.prover.core.long_floats import LongFloats

    return LongFloats(matrix)
