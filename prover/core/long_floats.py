"""This module takes a Newton step in floats of several hundred bits."""

import numpy as np
from flint import arb, arb_mat

from plg.prover.core import tuning
from plg.prover.core.equations import Equations
from plg.prover.core.matrix import Floats, Matrix
from plg.prover.core.precision import precision


class LongFloats(Equations):
    """These equations suit rows that agree in most of a double's digits. Only the weights stay doubles."""

    noise = 2.0 ** (30 - tuning.LONG_FLOAT_BITS)

    def __init__(self, matrix: Matrix) -> None:
        self._rows = arb_mat(matrix.height, matrix.width)
        with precision(tuning.LONG_FLOAT_BITS):
            values = [
                (arb(value) / matrix.scales[row]).mid()
                for value, row in zip(matrix.exact, matrix.rows, strict=True)
            ]
        self._entries = list(zip(matrix.rows.tolist(), matrix.columns.tolist(), values, strict=True))
        for row, column, value in self._entries:
            self._rows[row, column] = value
        self._columns = self._rows.transpose()
        super().__init__(matrix, 100 + len(values) + matrix.width * (10 + matrix.height**2 / 50))

    def step(self, weights: Floats, flow: Floats, rate: float = 1.0) -> Floats:
        with precision(tuning.LONG_FLOAT_BITS):
            return super().step(weights, flow, rate).astype(float)

    def reduced(self, costs: Floats) -> Floats:
        with precision(tuning.LONG_FLOAT_BITS):
            return super().reduced(costs).astype(float)

    def _times(self, values: Floats) -> Floats:
        return _entries(self._rows * _column(values))

    def _combined(self, multipliers: Floats) -> Floats:
        return _entries(self._columns * _column(multipliers))

    def _solve(self, weights: Floats, residual: Floats) -> Floats:
        height, factors = self.matrix.height, [arb(weight) for weight in (weights + self.background).tolist()]
        weighted = arb_mat(height, self.matrix.width)
        for row, column, value in self._entries:
            weighted[row, column] = value * factors[column]
        gram = weighted * self._columns
        sizes = np.bincount(
            self.matrix.rows, self.matrix.approximate**2 * abs(weights)[self.matrix.columns], height
        )
        for row, size in enumerate(sizes.tolist()):
            gram[row, row] += arb(self.noise) * (size + tuning.SMALLEST)
        return _entries(gram.solve(_column(residual), nonstop=True, algorithm="approx"))  # type: ignore[call-arg,unused-ignore]


def _column(values: Floats) -> arb_mat:
    return arb_mat(len(values), 1, values.tolist())


def _entries(column: arb_mat) -> Floats:
    return np.array([value.mid() for value in column.entries()], object)
