"""A system writes linear constraints on a junction tree as the cone `{x >= 0 : A x = 0}`.

There is a column for each cell of each bag, then one for the slack of each inequality. There is a row for
each constraint, then one for each cell of each separator, which makes the two tables agree on it. Tables
that agree are the marginals of a distribution, so a point of the cone is a multiple of a model.
"""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np

from plg.prover.core.junction import smallest_holder
from plg.prover.core.matrix import Exacts, Indices, Mask, Matrix, runs
from plg.prover.core.tables import cells_in, truth_array
from plg.prover.core.tuning import LARGE_BAG_CELLS
from plg.semantics.checker.trees import Bags
from plg.semantics.encoding.linear import Constraint, Feature
from plg.semantics.errors import TooWide
from plg.semantics.evidence.proofs import Witness
from plg.semantics.language.formulas import Formula, Scope
from plg.semantics.language.statements import Relation
from plg.semantics.language.worlds import cell_count
from plg.semantics.limits import TABLE_ENTRIES

_ONE_CELL = np.zeros(1, np.intp)


class System:
    def __init__(self, constraints: Sequence[Constraint], bags: Bags, base: System | None = None) -> None:
        """`base` is a system on the same bags whose constraints are the first of these."""
        self.constraints, self.bags, self.tree = constraints, bags, bags.tree
        self._projections: dict[object, Indices] = base._projections if base else {}
        self._homes: dict[Scope, int] = base._homes if base else {}
        self.starts: Indices = (
            np.cumsum([0, *map(cell_count, self.tree.bags)]) if base is None else base.starts
        )
        self.cells, first = int(self.starts[-1]), len(base.constraints) if base else 0
        new = [index for index in range(first, len(constraints)) if _needs_row(constraints[index])]
        # The constraints that have a row, by position, and the rows that have a slack.
        self.stated: list[int] = (base.stated if base else []) + new
        self.slack_rows: list[int] = list(base.slack_rows) if base else []
        homes, rows = [], _Rows(self)
        for row, index in enumerate(new, len(self.stated) - len(new)):
            slack = None
            if constraints[index].relation is not Relation.EQUAL:
                slack = self.cells + len(self.slack_rows)
                self.slack_rows.append(row)
            home = rows.add(constraints[index].feature, slack)
            homes += [] if slack is None else [home]
        self.width = self.cells + len(self.slack_rows)
        known = base.columns[0] if base else np.repeat(np.arange(len(self.tree.bags)), np.diff(self.starts))
        # For each column, its bag, and whether it is a slack.
        self.columns: tuple[Indices, Mask] = (
            np.append(known, np.array(homes, np.intp)),
            np.arange(self.width) >= self.cells,
        )
        self._statements: Matrix = base._statements.above(rows.matrix()) if base else rows.matrix()
        self.agreement: Matrix = base.agreement.widened(*self.columns) if base else self._agreement()
        self.matrix = self._statements.widened(*self.columns).above(self.agreement)

    def extended(self, more: Sequence[Constraint]) -> System:
        return System([*self.constraints, *more], self.bags, self)

    def row(self, feature: Feature) -> Matrix:
        rows = _Rows(self)
        rows.add(feature, None)
        return rows.matrix()

    def home(self, scope: Scope) -> int:
        """Return a bag that holds the scope: the one nearest the root or, if that is large, the smallest."""
        bag = self.bags.holding(scope)
        if self.starts[bag + 1] - self.starts[bag] <= LARGE_BAG_CELLS:
            return bag
        if scope not in self._homes:
            bags, sizes = self.tree.bags, self.starts
            self._homes[scope] = smallest_holder(
                bag,
                self._children,
                lambda at: set(scope) <= set(bags[at]),
                lambda at: sizes[at + 1] - sizes[at],
            )
        return self._homes[scope]

    @cached_property
    def _children(self) -> list[list[int]]:
        children: list[list[int]] = [[] for _ in self.tree.bags]
        for child, parent in enumerate(self.tree.parents[1:], 1):
            children[parent].append(child)
        return children

    def cells_to(self, bag: int, part: Scope) -> Indices:
        """Return, for each cell of a bag, the cell of the part that it lies in."""
        scope = self.tree.bags[bag]
        shape = tuple([variable.size for variable in scope]), tuple(map(scope.index, part))
        if shape not in self._projections:
            self._projections[shape] = cells_in(scope, part)
        return self._projections[shape]

    def _agreement(self) -> Matrix:
        pieces: list[Indices] = []
        starts: list[int] = []
        heights = [0]
        for child, parent in enumerate(self.tree.parents[1:], 1):
            separator = self.bags.separators[child]
            pieces += self.cells_to(child, separator), self.cells_to(parent, separator)
            starts += self.starts[child], self.starts[parent]
            heights.append(heights[-1] + cell_count(separator))
        rows, columns, piece = _spread(pieces, np.repeat(heights[:-1], 2), starts)
        order = np.argsort(rows, kind="stable")
        signs = 1 - 2 * (piece[order] % 2)
        scales = np.ones(heights[-1], object)
        return Matrix(
            rows[order], columns[order], signs.astype(object), signs.astype(float), scales, *self.columns
        )

    def witness(self, weights: Exacts) -> Witness:
        cells = np.flatnonzero(weights[: self.cells] != 0)
        within = (cells - self.starts[self.columns[0][cells]]).tolist()
        pairs = list(zip(within, weights[cells].tolist(), strict=True))
        ends = np.searchsorted(cells, self.starts).tolist()
        return Witness(self.tree, tuple([tuple(pairs[a:b]) for a, b in pairwise(ends)]))

    def truth(self, formula: Formula) -> tuple[slice, Mask]:
        """Return the columns of a bag that holds the formula, and whether it is true in each."""
        bag = self.home(formula.variables)
        return slice(*self.starts[bag : bag + 2]), truth_array(formula)[self.cells_to(bag, formula.variables)]


def _needs_row(constraint: Constraint) -> bool:
    if constraint.relation is Relation.EQUAL:
        return True
    if len(constraint.feature.terms) == 1 and constraint.feature.terms[0][1].numerator > 0:
        return False
    return constraint.strict or min([min(table) for _, table in constraint.feature.factors], default=0) < 0


class _Rows:
    """This collects features as rows. A piece of a row is a table, and the table's cell for each column."""

    def __init__(self, system: System) -> None:
        self._system = system
        self._places: dict[Scope, tuple[int, Indices]] = {}
        self._scales: list[int] = []
        self._values: list[int] = []
        self._value_rows: list[int] = []
        self._pieces: list[Indices] = []
        self._value_starts: list[int] = []
        self._column_starts: list[int] = []

    def add(self, feature: Feature, slack: int | None) -> int:
        """Add the feature's row, and return the bag of its widest term."""
        system = self._system
        tables: dict[int, tuple[list[int], Indices]] = {}
        for scope, table in feature.factors:
            if (place := self._places.get(scope)) is None:
                bag = system.home(scope)
                place = self._places[scope] = bag, system.cells_to(bag, scope)
            bag, cells = place
            if bag in tables:
                other, other_cells = tables[bag]
                table = (np.array(table, object)[cells] + np.array(other, object)[other_cells]).tolist()
                cells = np.arange(len(table))
            tables[bag] = table, cells
        for bag, (table, cells) in tables.items():
            self._piece(table, cells, system.starts[bag])
        if slack is not None:
            self._piece([-feature.scale], _ONE_CELL, slack)
        self._scales.append(feature.scale)
        return next(iter(tables), 0)

    def _piece(self, table: list[int], cells: Indices, first_column: int) -> None:
        self._pieces.append(cells)
        self._value_starts.append(len(self._values))
        self._column_starts.append(first_column)
        self._values += table
        self._value_rows += [len(self._scales)] * len(table)

    def matrix(self) -> Matrix:
        values, rows = np.array(self._values, object), np.array(self._value_rows, np.intp)
        scales = np.array(self._scales, object)
        entries, columns, _ = _spread(self._pieces, self._value_starts, self._column_starts)
        kept = (values != 0)[entries]
        entries, approximate = entries[kept], (values / scales[rows]).astype(float)
        return Matrix(
            rows[entries], columns[kept], values[entries], approximate[entries], scales, *self._system.columns
        )


def _spread(
    pieces: list[Indices], shifts: Sequence[int] | Indices, first_columns: Sequence[int]
) -> tuple[Indices, Indices, Indices]:
    """Return the pieces end to end, each shifted; each item's column; and the piece that it came from."""
    lengths = np.array([len(piece) for piece in pieces], np.intp)
    if lengths.sum() > TABLE_ENTRIES:
        raise TooWide
    piece = np.repeat(np.arange(len(pieces)), lengths)
    columns = runs(lengths, np.array(first_columns, np.intp))
    return np.concatenate([np.zeros(0, np.intp), *pieces]) + np.array(shifts, np.intp)[piece], columns, piece
