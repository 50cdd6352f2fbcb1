"""A sparse matrix is held twice over: exactly, to decide, and in doubles, to search."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.float64]
type Indices = NDArray[np.intp]
type Mask = NDArray[np.bool_]
type Exacts = NDArray[Any]  # Python objects: whole numbers, rationals or long floats


@dataclass(frozen=True)
class Matrix:
    """Entries are in order of row. `approximate` is `exact` divided by its row's scale."""

    rows: Indices
    columns: Indices
    exact: Exacts
    approximate: Floats
    scales: Exacts
    depths: Indices  # for each column, its bag; bags nearer the root have lower numbers
    is_slack: Mask

    @property
    def width(self) -> int:
        return len(self.depths)

    @property
    def height(self) -> int:
        return len(self.scales)

    def part(self, rows: Mask | None = None, columns: Mask | None = None) -> Matrix:
        rows = np.ones(self.height, bool) if rows is None else rows
        columns = np.ones(self.width, bool) if columns is None else columns
        if rows.all() and columns.all():
            return self
        kept = np.flatnonzero(rows[self.rows] & columns[self.columns])
        return Matrix(
            (np.cumsum(rows) - 1)[self.rows[kept]],
            (np.cumsum(columns) - 1)[self.columns[kept]],
            self.exact[kept],
            self.approximate[kept],
            self.scales[rows],
            self.depths[columns],
            self.is_slack[columns],
        )

    def __neg__(self) -> Matrix:
        return replace(self, exact=-self.exact, approximate=-self.approximate)

    def widened(self, depths: Indices, is_slack: Mask) -> Matrix:
        return replace(self, depths=depths, is_slack=is_slack)

    def above(self, other: Matrix) -> Matrix:
        return Matrix(
            np.concatenate([self.rows, other.rows + self.height]),
            np.concatenate([self.columns, other.columns]),
            np.concatenate([self.exact, other.exact]),
            np.concatenate([self.approximate, other.approximate]),
            np.concatenate([self.scales, other.scales]),
            self.depths,
            self.is_slack,
        )

    def from_the_root(self) -> Matrix:
        """Return the rows reordered so that eliminating the last first goes from the leaves up."""
        top = np.full(self.height, self.width)
        np.minimum.at(top, self.rows, self.depths[self.columns])
        order = np.argsort(top, kind="stable")
        rows = np.argsort(order)[self.rows]
        entries = np.argsort(rows, kind="stable")
        parts = self.columns[entries], self.exact[entries], self.approximate[entries]
        return Matrix(rows[entries], *parts, self.scales[order], self.depths, self.is_slack)

    def rows_meeting(self, columns: Mask) -> Mask:
        return np.bincount(self.rows[columns[self.columns]], minlength=self.height) > 0

    @cached_property
    def positive(self) -> Mask:
        signs = self.approximate > 0
        lost = self.approximate == 0  # too small for a double
        signs[lost] = self.exact[lost] > 0
        return signs

    def entries_in_rows(self, rows: Indices) -> Indices:
        return _places_of(self.rows, rows)

    def entries_in_columns(self, columns: Indices) -> Indices:
        order, in_order = self._by_column
        return order[_places_of(in_order, columns)]

    @cached_property
    def _by_column(self) -> tuple[Indices, Indices]:
        order = np.argsort(self.columns, kind="stable")
        return order, self.columns[order]

    def flat(self) -> Floats:
        """Return a matrix of one row, as a double for each column."""
        return np.bincount(self.columns, self.approximate, self.width).astype(float)

    def times(self, values: Exacts) -> Exacts:
        """Return the exact matrix times a column."""
        return _gathered(self.exact, values, self.columns, self.rows, self.height)

    def combined(self, multipliers: Exacts) -> Exacts:
        """Return a combination of the exact rows."""
        return _gathered(self.exact, multipliers, self.rows, self.columns, self.width)


def _gathered(entries: Exacts, values: Exacts, sources: Indices, targets: Indices, size: int) -> Exacts:
    total = np.zeros(size, object)
    used = np.flatnonzero((values != 0)[sources])
    np.add.at(total, targets[used], entries[used] * values[sources[used]])
    return total


def _places_of(in_order: Indices, wanted: Indices) -> Indices:
    """Return every position in a sorted array that holds one of the wanted values."""
    starts = np.searchsorted(in_order, wanted)
    return runs(np.searchsorted(in_order, wanted, side="right") - starts, starts)


def runs(lengths: Indices, starts: Indices | int = 0) -> Indices:
    """Return runs of consecutive numbers, of these lengths and from these starts, end to end."""
    return np.asarray(np.arange(lengths.sum()) + np.repeat(starts + lengths - np.cumsum(lengths), lengths))


def scattered(values: Exacts, places: Mask) -> Exacts:
    """Return the values in the given places, and 0 elsewhere."""
    spread = np.zeros(len(places), values.dtype)
    spread[places] = values
    return spread
