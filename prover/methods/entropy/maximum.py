"""This module finds the model of greatest entropy in a cone.

On a junction tree the entropy is that of the bags less that of the separators. So each separator cell
gets a column whose entropy counts negatively, and Newton's method runs as it does for tilting. A slack has
no entropy of its own: it is held near its last value by a spring that is made ever weaker, which in the
limit leaves the multiplier of an inequality positive only where the inequality is met exactly.
"""

from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property, reduce
from math import inf
from typing import NamedTuple

import numpy as np

from plg.prover.budget import Budget
from plg.prover.core.cone import Cone
from plg.prover.core.equations import Equations, in_doubles
from plg.prover.core.matrix import Floats, Indices, Mask, Matrix, scattered
from plg.prover.core.newton import toward
from plg.prover.core.support import Unsettled, in_long_floats
from plg.prover.core.tuning import LARGEST_FALL
from plg.prover.methods.entropy import marginals, tuning
from plg.semantics.encoding.entropy import EntropyModel
from plg.semantics.encoding.linear import Constraint, Feature
from plg.semantics.language.formulas import TRUE, Formula
from plg.semantics.language.statements import Relation


class Spring(NamedTuple):
    """It draws `E[feature]` toward 0, which is missed by `2 give sinh(x)` as the multiplier moves by `x`."""

    feature: Feature
    pull: float  # the multiplier at which it is at rest
    give: float


class MaximumEntropy:
    """The search raises `Unsettled` when Newton's method does not converge."""

    def __init__(
        self, cone: Cone, budget: Budget, prior: Floats | None = None, springs: Sequence[Spring] = ()
    ) -> None:
        """The entropy is relative to a `prior`, if that gives a logarithm for each cell."""
        self.cone, self._prior = cone, np.zeros(0) if prior is None else prior[cone.possible_cells]
        self._probabilities: dict[Formula, Fraction] = {}
        matrix = cone.live_matrix.above(cone.live_row(TRUE))
        self._separators = _separator_sums(cone)
        interior = cone.support.interior[cone.support.alive]
        interior = interior / interior[(matrix.depths == 0) & ~matrix.is_slack].sum()
        whole, self._start = _with_springs(matrix, cone, springs)
        self._start[: len(self._prior)] += self._prior
        interior = np.append(interior, np.exp(self._start[matrix.width :]))
        whole = _with_separator_columns(whole, self._separators)
        found = []
        with np.errstate(all="ignore"):
            for make in (in_doubles, in_long_floats):
                if equations := make(whole):
                    equations.totals[matrix.height - 1] = 1
                    found.append((*self._maximise(equations, interior, budget), equations.multipliers))
                    if found[-1][0] < tuning.ENTROPY_ERROR:
                        break
        drift, point, multipliers = min(found, key=lambda each: each[0])
        if drift > tuning.ENTROPY_DRIFT:
            raise Unsettled
        self.point = scattered(point[: matrix.width], cone.support.alive)
        # The model is proportional to exp(Σ multiplier feature), with one multiplier for each row.
        self.multipliers = scattered(multipliers[: matrix.height - 1], cone.live_rows)
        self.pulls = multipliers[matrix.height :][: len(springs)] + [spring.pull for spring in springs]

    def _sums(self, point: Floats) -> Floats:
        rows = self._separators
        return np.bincount(rows.rows, point[rows.columns], rows.height).astype(float)

    def _maximise(self, equations: Equations, point: Floats, budget: Budget) -> tuple[float, Floats]:
        """Return the relative error that a cell may have, and the point."""
        matrix, width = equations.matrix, len(point)
        slacks, cells = np.flatnonzero(matrix.is_slack), np.flatnonzero(~matrix.is_slack[:width])
        of_cells = ~matrix.is_slack[matrix.columns]
        slack_rows = matrix.rows[matrix.entries_in_columns(slacks)]
        stiffness = np.where(np.arange(matrix.width) < width, 1.0, -1.0)
        logs, target = np.log(np.append(point, self._sums(point))), np.zeros(matrix.width)
        target[:width] = self._start
        floor = np.full(matrix.width, tuning.LOWEST_LOG)
        pressure, tolerance, least = np.zeros(len(slacks)), tuning.ROUGHLY, inf
        for stage in range(tuning.ENTROPY_STAGES):
            stiffness[slacks] = min(tuning.ENTROPY_GROWTH**stage, 1e-2 / equations.noise)
            target[slacks] = logs[slacks] - stiffness[slacks] * pressure
            logs[slacks] = toward(logs[slacks], np.maximum(target[slacks], floor[slacks]))
            for _ in range(tuning.ENTROPY_STEPS):
                budget.check(100 + equations.work)
                weights, gaps = np.exp(logs), np.maximum(target, floor) - logs
                gaps[slacks] = np.maximum(gaps[slacks], -LARGEST_FALL)
                target = target + stiffness * equations.step(stiffness * weights, weights * (1 + gaps))
                before, logs = logs, toward(logs, np.maximum(target, floor))
                logs[width:] = np.log(self._sums(np.exp(logs)))
                terms = matrix.approximate * np.exp(logs)[matrix.columns] * of_cells
                sizes = np.bincount(matrix.rows, abs(terms), matrix.height)[slack_rows] + np.exp(logs[slacks])
                floor[slacks] = np.log(sizes / stiffness[slacks] * equations.noise) - 5
                unmet = np.maximum(abs(logs - before), np.maximum(target, floor) - logs)
                # A slack that is falling matters only while it still gives its row some play.
                play = np.minimum(1, 1e3 * np.exp(logs[slacks]) / sizes * stiffness[slacks])
                urgency = np.where(target[slacks] > logs[slacks], 1, play)
                slack_error = (unmet[slacks] * urgency).max(initial=0)
                error = unmet[cells].max()
                if not (error > tolerance or slack_error > tuning.ROUGHLY):
                    break
            if not error <= tolerance:
                break
            # At the maximum each inequality has room to spare or else a positive multiplier, never both.
            pressure = equations.reduced(np.zeros(matrix.width))[slacks]
            room = np.bincount(matrix.rows, terms, matrix.height)[slack_rows] / sizes
            if abs(np.minimum(pressure, room)).max(initial=0) < tuning.ENTROPY_ERROR:
                if error < tuning.ENTROPY_ERROR:
                    drift = _drift(equations, np.exp(logs), width, slack_rows, pressure > room)
                    if not drift < least:
                        break
                    least, point = drift, np.exp(logs[:width])
                    if drift < tuning.ENTROPY_ERROR:
                        break
                tolerance = max(error / 10, tuning.ENTROPY_ERROR / 2)
        return least, point

    def covers(self, formulas: Sequence[Formula]) -> bool:
        return self.cone.covers(formulas)

    def probability(self, formula: Formula) -> Fraction:
        """Return 0 only for what is impossible. Anything below `TOO_RARE` stands for some lesser value."""
        if formula not in self._probabilities:
            mass = self._mass(self.point, formula)
            if not mass and self._mass(self.cone.support.alive.astype(float), formula):
                mass = tuning.TOO_RARE / 2
            self._probabilities[formula] = Fraction(mass)
        return self._probabilities[formula]

    def _mass(self, weights: Floats, formula: Formula) -> float:
        system = self.cone.system
        if self.cone.covers([formula]):
            return float(weights[: system.cells] @ self.cone.cells_of(formula))
        return marginals.probability(system.bags, np.split(weights, system.starts[1:]), formula)

    @cached_property
    def evidence(self) -> EntropyModel:
        system = self.cone.system
        tables = tuple([tuple(table.tolist()) for table in np.split(self.point, system.starts[1:])[:-1]])
        shaping = np.flatnonzero(abs(self.multipliers[: len(system.stated)]) > 100 * tuning.ENTROPY_ERROR)
        multipliers = tuple(
            [(system.constraints[system.stated[row]], float(self.multipliers[row])) for row in shaping]
        )
        return EntropyModel(system.tree, tables, multipliers, self.entropy)

    @cached_property
    def entropy(self) -> float:
        cells = self.point[: self.cone.system.cells][self.cone.possible_cells]
        sums = self._sums(self.point[self.cone.support.alive])
        return float(sums @ np.log(sums) - cells @ np.log(cells) + cells[: len(self._prior)] @ self._prior)


def _drift(equations: Equations, point: Floats, width: int, slack_rows: Indices, binding: Mask) -> float:
    """Return how far the point is from meeting every row, or rounding could move a cell if that is more.

    A cell that the statements give only as a difference of large numbers can be far out when Newton's steps
    have stopped. One more step, with no play in the binding rows and noise in all of them, shows that.
    """
    matrix, slacks = equations.matrix, equations.matrix.is_slack
    terms = matrix.approximate * np.where(slacks, 0, point)[matrix.columns]
    sizes = np.bincount(matrix.rows, abs(terms), matrix.height)
    excess = np.bincount(matrix.rows, terms, matrix.height) - equations.totals
    weights, totals = np.append(point[:width], -point[width:]), equations.totals
    point[slacks] = np.where(binding, 0, np.maximum(excess[slack_rows], 0))
    weights[slacks] = np.where(binding, 0, 1e3 * sizes[slack_rows])
    excess[slack_rows] -= point[slacks]
    equations.totals = totals + equations.noise / 5 * sizes * np.sin(np.arange(1, matrix.height + 1) ** 2)
    moves = equations.step(weights, point, rate=0)[~slacks & (point > tuning.TOO_RARE)]
    equations.totals = totals
    return float(np.max(abs(np.append(moves, (excess / sizes)[sizes > tuning.TOO_RARE]))))


def _separator_sums(cone: Cone) -> Matrix:
    """Return a row for each possible cell of each separator, which adds up the cells of the bag below."""
    rows = cone.system.agreement.part(columns=cone.support.alive)
    rows = rows.part(rows.rows_meeting(np.ones(rows.width, bool)))
    below = rows.positive
    entries = rows.rows[below], rows.columns[below], rows.exact[below], rows.approximate[below]
    return Matrix(*entries, rows.scales, rows.depths, rows.is_slack)


def _with_springs(matrix: Matrix, cone: Cone, springs: Sequence[Spring]) -> tuple[Matrix, Floats]:
    """Add a row and two columns for each spring. Return each column's prior logarithm too."""
    if not springs:
        return matrix, np.zeros(matrix.width)
    features = [
        cone.counters.constraint(Constraint(each.feature, Relation.EQUAL)).feature for each in springs
    ]
    rows = reduce(Matrix.above, map(cone.system.row, features)).part(columns=cone.support.alive)
    pulls, gives = np.array([(each.pull, each.give) for each in springs]).T
    logs = np.bincount(rows.columns, rows.approximate * pulls[rows.rows], matrix.width)
    owners, signs = np.repeat(np.arange(rows.height), 2), np.tile([1, -1], rows.height)
    depths = np.zeros(rows.height, np.intp)
    depths[rows.rows] = matrix.depths[rows.columns]
    return _with_own_columns(matrix, rows, owners, signs, depths), np.append(logs, np.log(gives)[owners])


def _with_separator_columns(matrix: Matrix, sums: Matrix) -> Matrix:
    owners = np.arange(sums.height)
    depths = matrix.depths[sums.columns[np.searchsorted(sums.rows, owners)]]
    return _with_own_columns(matrix, sums, owners, -np.ones(sums.height, int), depths)


def _with_own_columns(
    matrix: Matrix, more: Matrix, owners: Indices, signs: Indices, depths: Indices
) -> Matrix:
    """Add more rows, and new columns that each have one sign in the one row that owns it."""
    shape = np.append(matrix.depths, depths[owners]), np.append(matrix.is_slack, np.zeros(len(owners), bool))
    entries = (
        np.append(more.rows, owners),
        np.append(more.columns, matrix.width + np.arange(len(owners))),
        np.append(more.exact, signs.astype(object) * more.scales[owners]),
        np.append(more.approximate, signs),
    )
    order = np.argsort(entries[0], kind="stable")
    rows, columns, exact, approximate = (each[order] for each in entries)
    return matrix.widened(*shape).above(
        Matrix(rows, columns, exact, approximate.astype(float), more.scales, *shape)
    )
