"""Multipliers that fall a little short in some worlds are mended at a small loss to their bound.

The matrix's last row holds the mass of a condition. With that mass at 0 instead, some multipliers exclude
every world that they can. A multiple of them covers the shortfall in those worlds. In the rest, the
shortfall must be 0 already.
"""

from fractions import Fraction

import numpy as np

from plg.prover.budget import Budget
from plg.prover.core.matrix import Floats, Matrix
from plg.prover.core.rounding import DualSolution
from plg.prover.core.support import find_support


class Mending:
    def __init__(self, matrix: Matrix, interior: Floats, budget: Budget) -> None:
        """This raises `Unsettled` if it cannot tell which worlds a vanishing condition leaves."""
        vanishing = find_support(matrix, budget, interior)
        self.tied, self._multipliers = vanishing.alive, vanishing.multipliers
        self._matrix, self._margins = matrix, -matrix.combined(self._multipliers)
        self._cells = cells = ~matrix.is_slack
        self._bags = np.flatnonzero(np.diff(matrix.depths[cells], prepend=-1))
        in_sum = np.minimum.reduceat(self._margins[cells], self._bags).sum()
        self._margin = max(in_sum, min(self._margins[cells & ~self.tied]))  # the least in an excluded world

    def loss(self, costs: Floats, multipliers: Floats) -> float:
        """Return about what mending would take from these multipliers' bound, or 0 if that is unclear."""
        matrix = self._matrix
        if self.tied.any():
            return 0
        reduced = costs - np.bincount(
            matrix.columns, matrix.approximate * multipliers[matrix.rows], len(costs)
        )
        shortfall = Fraction(-np.minimum.reduceat(reduced[self._cells], self._bags).sum())
        return float(min(1, shortfall * -self._multipliers[-1] * matrix.scales[-1] / self._margin))

    def mended(self, dual: DualSolution) -> DualSolution | None:
        """The reduced costs must be 0 on the tied columns."""
        margins = self._margins
        shortfall = -np.minimum.reduceat(dual.reduced[self._cells], self._bags).sum()
        short = self._matrix.is_slack & (dual.reduced < 0)
        if not all(margins[short]):
            return None
        ratios = map(Fraction, -dual.reduced[short], margins[short], strict=True)
        times = max([Fraction(max(shortfall, 0), self._margin), *ratios])
        finer = max(margins).bit_length() + 64
        whole = (times.numerator << finer) // times.denominator + 1
        multipliers = (dual.multipliers << finer) + whole * self._multipliers
        return DualSolution(multipliers, (dual.reduced << finer) + whole * margins, dual.denominator << finer)
