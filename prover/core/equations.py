"""This module holds the linear algebra of one Newton step, dense or sparse.

A step finds the `δ` with `A (flow + W Aᵀδ) = totals`, where `W` is a diagonal of weights. The matrix
`A W Aᵀ` is often singular, so its diagonal is raised by about the rounding error. A step that
cannot be solved even so is not a number, and the search that took it gives up.
"""

from abc import ABC, abstractmethod
from contextlib import suppress
from math import inf
from typing import Any

import numpy as np

from plg.prover.core import tuning
from plg.prover.core.matrix import Floats, Indices, Matrix, runs
from plg.semantics.errors import TooWide


class Equations(ABC):
    """The equations hold the multipliers `y`, one for each row, in their own precision."""

    noise = 1e-15  # the relative error of a reduced cost
    _rows: Any  # `A`
    _columns: Any  # `Aᵀ`

    def __init__(self, matrix: Matrix, work: float) -> None:
        """`work` is the cost of one step, in the units of a budget."""
        self.matrix, self.work = matrix, work
        self.totals = np.zeros(matrix.height)
        self.reset(np.zeros(matrix.width))

    def reset(self, background: Floats) -> None:
        """Forget the multipliers. The `background` is added to all later weights, which damps the steps."""
        self.background = background
        self._multipliers: Any = np.zeros(self.matrix.height)

    @property
    def multipliers(self) -> Floats:
        return np.array(self._multipliers, float)

    def step(self, weights: Floats, flow: Floats, rate: float = 1.0) -> Floats:
        """Add `rate δ` to the multipliers and return `Aᵀδ`."""
        change = self._solve(weights, self.totals - self._times(flow))
        self._multipliers = self._multipliers + rate * change
        return self._combined(change)

    def restored(self, point: Floats) -> tuple[Floats, float]:
        """Move a point that nearly meets the equations onto them. Zeros stay, and so do the multipliers.

        Also return the last step's largest relative change, which is small if the point got there.
        """
        state, size, least = self.__dict__.copy(), inf, inf
        self.reset(np.zeros(len(point)))
        for _ in range(tuning.RESTORING_STEPS):
            change = np.where(point > 0, self.step(point, point), 0)
            if not (size := float(abs(change).max())) < 100 * least:
                break
            point, least = point * np.minimum(np.maximum(1 + change, 0.01), 100), min(least, size)
            if size < 1e-8:
                break
        self.__dict__.update(state)
        return point, size

    def reduced(self, costs: Floats) -> Floats:
        """Return the reduced costs, `costs - Aᵀy`."""
        return costs - self._combined(self._multipliers)

    def _times(self, values: Floats) -> Floats:
        return np.asarray(self._rows @ values)

    def _combined(self, multipliers: Floats) -> Floats:
        return np.asarray(self._columns @ multipliers)

    @abstractmethod
    def _solve(self, weights: Floats, residual: Floats) -> Floats: ...


class Dense(Equations):
    def __init__(self, matrix: Matrix, work: float) -> None:
        self._columns = np.zeros((matrix.width, matrix.height))
        self._rows = self._columns.T
        self._rows[matrix.rows, matrix.columns] = matrix.approximate
        super().__init__(matrix, work)

    def reset(self, background: Floats) -> None:
        super().reset(background)
        self._base = self._gram(background, background > 0)

    def _gram(self, weights: Floats, used: Any) -> Floats:
        height, columns = self.matrix.height, np.flatnonzero(used)
        gram, count = np.zeros((height, height)), max(tuning.CACHED_ENTRIES // (height + 1), height)
        for start in range(0, len(columns), count):
            block = columns[start : start + count]
            scaled = self._columns[block]
            scaled *= np.sqrt(weights[block])[:, None]
            gram += scaled.T @ scaled
        return gram

    def _solve(self, weights: Floats, residual: Floats) -> Floats:
        # Most worlds soon weigh less than the background, and cost nothing from then on.
        gram = self._base + self._gram(weights, weights > 0.01 * self.background)
        sizes = gram.diagonal()
        if weights.min() < 0:
            taken = self._gram(-weights, weights < 0)
            gram, sizes = gram - taken, sizes + taken.diagonal()
        scale = 1 / np.sqrt(sizes + tuning.SMALLEST)
        gram = gram * scale * scale[:, None]
        gram.flat[:: len(scale) + 1] += tuning.RIDGE
        try:
            return np.asarray(scale * np.linalg.solve(gram, scale * residual))
        except np.linalg.LinAlgError:
            return np.full(len(residual), np.nan)


class Sparse(Equations):
    """The pattern of `A W Aᵀ` follows the junction tree, so its factors stay sparse."""

    def __init__(self, matrix: Matrix, work: float) -> None:
        from scipy import sparse

        height = matrix.height
        row_starts = np.searchsorted(matrix.rows, np.arange(height + 1))
        self._rows = sparse.csr_array(
            (matrix.approximate, matrix.columns, row_starts), (height, matrix.width)
        )
        self._columns = columns = self._rows.T.tocsr()
        places = _places(self._rows, columns)
        self._diagonal = np.searchsorted(places, np.arange(height) * (height + 1))
        upper = np.ones(len(places)), places % height, np.append(0, self._diagonal + 1)
        self._upper = sparse.csc_matrix(upper, (height, height))
        # Each pair of entries in one column adds its product, times the column's weight, to one place.
        tops = np.repeat(columns.indptr[:-1], np.diff(columns.indptr))
        partners = np.arange(columns.nnz) - tops + 1
        first = runs(partners, tops)
        keys = np.repeat(columns.indices.astype(np.int64) * height, partners) + columns.indices[first]
        keys = np.searchsorted(places, keys).astype(np.int32)
        products = np.repeat(columns.data, partners) * columns.data[first]
        starts = np.append(0, np.cumsum(partners))[columns.indptr].astype(np.int32)
        self._pairs = sparse.csc_array((products, keys, starts), (len(places), matrix.width))
        self._factors: list[Any] = []  # Copies share the one solver, and so its ordering.
        super().__init__(matrix, work)

    def _solve(self, weights: Floats, residual: Floats) -> Floats:
        self._upper.data = entries = self._pairs @ (weights + self.background)
        diagonal = entries[self._diagonal]
        ridge = tuning.RIDGE * diagonal + tuning.SMALLEST
        if saddle := bool(weights.min() < 0):
            # A row with a negative weight has a diagonal of 0. Below 0, it lets any order of pivots work.
            taken = self._rows @ np.minimum(weights, 0)
            ridge = np.where(taken != 0, -tuning.SADDLE_RIDGE * abs(taken), ridge)
        # Rows that repeat each other can cancel the ridge too, which leaves a pivot of 0.
        for times in tuning.RIDGE_RETRIES:
            entries[self._diagonal] = diagonal + times * ridge
            if self._factorise(saddle):
                return np.asarray(self._factors[0].solve(residual))
        return np.full(len(residual), np.nan)

    def _factorise(self, saddle: bool) -> bool:
        """At a pivot of 0, qdldl raises the first time. On an update it stops there and says nothing.

        Reading the pivots is slow, so it is kept for the saddle systems of maximum entropy. With positive
        weights a pivot of 0 is rare, and the search that it misleads only fails to converge.
        """
        import qdldl

        if self._factors:
            self._factors[0].update(self._upper, upper=True)
            return not saddle or bool(self._factors[0].factors()[1].all())
        with suppress(RuntimeError):
            self._factors.append(qdldl.Solver(self._upper, upper=True))
        return bool(self._factors)


def _places(rows: Any, columns: Any) -> Indices:
    """Return the upper triangle of the product's pattern, with all its diagonal, numbered by column."""
    height = rows.shape[0]
    left, right = (type(m)((np.ones(m.nnz, bool), m.indices, m.indptr), m.shape) for m in (rows, columns))
    product = left @ right
    column = np.repeat(np.arange(height), np.diff(product.indptr))
    above = (column * height + product.indices)[product.indices < column]
    return np.sort(np.append(above, np.arange(height) * (height + 1)))


def in_doubles(matrix: Matrix, is_large: bool = False) -> Equations:
    """Return dense or sparse equations, whichever should take less time.

    With `is_large` the matrix is a part of one so large that importing scipy is of no account.
    """
    height, width = matrix.height, matrix.width
    pairs = int((np.bincount(matrix.columns) ** 2).sum()) // 2
    dense = height * height * (width + 2 * height) / 20 if height * width <= tuning.DENSE_ENTRIES else inf
    sparse = 10 * pairs if pairs <= tuning.SPARSE_PAIRS else inf
    least_sparse = 0 if is_large else tuning.DENSE_NANOSECONDS
    if dense > least_sparse:
        # The rows that meet one bag end up as a full block of the factors.
        bags = matrix.depths[matrix.columns]
        starts = (np.diff(matrix.rows, prepend=-1) != 0) | (np.diff(bags, prepend=-1) != 0)
        sparse += (np.bincount(bags[starts]).astype(float) ** 3).sum() / 12
    if min(dense, sparse) > tuning.STEP_NANOSECONDS:
        raise TooWide
    work = 100 + width / 20
    if dense < max(least_sparse, sparse):
        return Dense(matrix, work + dense / 1000)
    return Sparse(matrix, work + height / 3 + sparse / 2000)
