"""A tilt leaves out the branches of the tree that cannot bear on the query.

A bag is *barren* if each of its statements is conditional on one cell of its separator, and all the bags
below it are barren too. Its tables can then be scaled, cell by cell of the separator, to suit any model of
the rest. So the rest, the *trunk*, has the same bounds as the whole (Shachter 1986, for Bayesian networks).
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from plg.prover.budget import Budget
from plg.prover.core.cone import Cone
from plg.prover.core.matrix import Exacts, Floats, Indices, Mask, Matrix
from plg.prover.core.rounding import corrected, whole_numbers
from plg.prover.methods.tilting import tuning


@dataclass(frozen=True, eq=False)
class Trunk:
    """This is a part of a cone's live matrix, over some bags that include the root."""

    cone: Cone
    bags: Mask

    @staticmethod
    def whole(cone: Cone) -> Trunk:
        return Trunk(cone, np.ones(len(cone.system.tree.bags), bool))

    @staticmethod
    def holding(cone: Cone, columns: Indices) -> Trunk:
        """Return the least trunk with these live columns, or the whole if that is not much larger."""
        matrix, parents = cone.live_matrix, cone.system.tree.parents
        if matrix.width < tuning.LEAST_PRUNED:
            return Trunk.whole(cone)
        cells = np.flatnonzero((matrix.rows < _stated_rows(cone)) & ~matrix.is_slack[matrix.columns])
        rows, links = matrix.rows[cells], _links(cone)[matrix.columns[cells]]
        mixed = np.zeros(matrix.height, bool)
        mixed[rows[1:][(rows[1:] == rows[:-1]) & (links[1:] != links[:-1])]] = True
        bags = np.zeros(len(parents), bool)
        bags[matrix.depths[np.append(columns, matrix.columns[mixed[matrix.rows]])]] = bags[0] = True
        needed = bags.tolist()
        for bag in reversed(range(1, len(parents))):
            needed[parents[bag]] |= needed[bag]
        trunk = Trunk(cone, np.array(needed))
        return trunk if trunk.columns.mean() <= tuning.LARGEST_TRUNK else Trunk.whole(cone)

    @cached_property
    def columns(self) -> Mask:
        return self.bags[self.cone.live_matrix.depths]

    @cached_property
    def rows(self) -> Mask:
        return ~self.cone.live_matrix.rows_meeting(~self.columns)

    @cached_property
    def matrix(self) -> Matrix:
        """Its bags are numbered afresh."""
        part = self.cone.live_matrix.part(self.rows, self.columns)
        return part if self.bags.all() else replace(part, depths=(np.cumsum(self.bags) - 1)[part.depths])

    @cached_property
    def parents(self) -> list[int]:
        numbers = np.append(np.cumsum(self.bags) - 1, -1)
        return list(numbers[np.array(self.cone.system.tree.parents)[self.bags]].tolist())

    @cached_property
    def interior(self) -> Floats:
        return self.cone.support.interior[self.cone.support.alive][self.columns]

    @cached_property
    def weights(self) -> Exacts:
        return self.cone.support.weights[self.cone.support.alive][self.columns]

    def row(self, live_row: Matrix) -> Matrix:
        return live_row.part(columns=self.columns).widened(self.matrix.depths, self.matrix.is_slack)

    def extended(self, weights: Exacts, budget: Budget) -> Exacts | None:
        """Return a point of the live matrix that is a multiple of this one on the trunk, if doubles allow."""
        if self.bags.all():
            return weights
        budget.check(100 + len(self.cone.live_matrix.rows) / 10)
        scale, branches = 1 << max(weights).bit_length(), ~self.columns
        point, start = np.zeros(len(branches)), np.zeros(len(branches), object)
        point[self.columns] = weights / scale
        point[branches] = self._scaled(point)[branches]
        rounded, unit = whole_numbers(point[branches], scale.bit_length() - 1)
        start[self.columns], start[branches] = weights * (unit // scale), rounded
        return corrected(self._branches, point, start, branches & (point > 0), budget)

    @cached_property
    def _branches(self) -> Matrix:
        return self.cone.live_matrix.part(~self.rows)

    @cached_property
    def _scaled(self) -> Callable[[Floats], Floats]:
        """Given the trunk's tables, this scales each of the interior point's to agree with its parent."""
        matrix, links = self.cone.live_matrix, _links(self.cone)
        interior = self.cone.support.interior[self.cone.support.alive]
        above = ~self.rows[matrix.rows] & (matrix.rows >= _stated_rows(self.cone)) & (matrix.approximate < 0)
        rows, cells = matrix.rows[above], matrix.columns[above]
        masses, given = np.bincount(rows, interior[cells])[rows], self.columns[cells]
        shares = rows, links[cells], interior[cells] / masses
        steps = list(zip(*[each[~given].tolist() for each in shares], strict=True))

        def grown(point: Floats) -> Floats:
            factors = np.bincount(rows, point[cells] / masses, matrix.height).tolist()
            for row, source, share in steps:
                factors[row] += share * factors[source]
            return np.asarray(interior * np.array(factors)[links])

        return grown


def _stated_rows(cone: Cone) -> int:
    return int(cone.live_rows[: len(cone.system.stated)].sum())


def _links(cone: Cone) -> Indices:
    """Return the row that ties each live cell to its parent. A slack has that of its row's cells."""
    matrix = cone.live_matrix
    links, of_rows = np.zeros(matrix.width, np.intp), np.zeros(matrix.height, np.intp)
    below = (matrix.rows >= _stated_rows(cone)) & (matrix.approximate > 0)
    links[matrix.columns[below]] = matrix.rows[below]
    slacks = matrix.is_slack[matrix.columns]
    of_rows[matrix.rows[~slacks]] = links[matrix.columns[~slacks]]
    links[matrix.columns[slacks]] = of_rows[matrix.rows[slacks]]
    return links
