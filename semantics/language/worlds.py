"""Truth tables.

The cells of a scope are the joint values of its variables, numbered with the last variable changing
fastest. A truth table is an integer whose bit `i` says whether a formula holds in cell `i`.
"""

from functools import lru_cache, reduce
from math import prod
from operator import and_, or_, xor

from plg.semantics.language.formulas import (
    And,
    Atom,
    Constant,
    Count,
    Equals,
    Formula,
    Iff,
    Implies,
    Not,
    Or,
    RandomVariable,
    Scope,
    Xor,
    fold,
)


def cell_count(scope: Scope) -> int:
    return prod([variable.size for variable in scope])


def cell_values(scope: Scope, cell: int) -> tuple[int, ...]:
    """For each variable, the index of its outcome in this cell."""
    values = []
    for variable in reversed(scope):
        cell, value = divmod(cell, variable.size)
        values.append(value)
    return tuple(reversed(values))


def strides(scope: Scope) -> dict[RandomVariable, int]:
    """How far a cell's number moves when a variable takes its next value."""
    steps, step = {}, 1
    for variable in reversed(scope):
        steps[variable] = step
        step *= variable.size
    return steps


def projection(scope: Scope, part: Scope) -> list[int]:
    """For each cell of `scope`, the cell of `part` that it lies in."""
    return projected_cells(tuple([variable.size for variable in scope]), tuple(map(scope.index, part)))


def projected_cells(shape: tuple[int, ...], axes: tuple[int, ...]) -> list[int]:
    """Return, for each cell of a table of this shape, the cell of a table over some of its axes."""
    steps, step = [0] * len(shape), 1
    for axis in reversed(axes):
        steps[axis], step = step, step * shape[axis]
    cells = [0]
    for size, step in zip(reversed(shape), reversed(steps), strict=True):
        cells = [cell + value * step for value in range(size) for cell in cells] if step else cells * size
    return cells


class TruthTables:
    """The truth tables of formulas over one scope."""

    def __init__(self, scope: Scope) -> None:
        self.cells = cell_count(scope)
        self.everywhere = (1 << self.cells) - 1
        self._strides = strides(scope)
        self._seen: dict[Formula, int] = {}

    def __call__(self, formula: Formula) -> int:
        return fold(formula, self.table, self._seen)

    def flags(self, formula: Formula) -> list[bool]:
        """Whether the formula holds, cell by cell."""
        return self.bits(self(formula))

    def bits(self, table: int) -> list[bool]:
        return [bit == "1" for bit in format(table, f"0{self.cells}b")[::-1]]

    def outcome(self, variable: RandomVariable, value: int) -> int:
        step = self._strides[variable]
        table, period = ((1 << step) - 1) << (step * value), step * variable.size
        while period < self.cells:
            table |= table << period
            period *= 2
        return table & self.everywhere

    def table(self, node: Formula, below: list[int]) -> int:
        """The table of a formula, from those of its operands."""
        match node:
            case Atom():
                return self.outcome(node, 1)
            case Not():
                return self.everywhere ^ below[0]
            case And():
                return reduce(and_, below, self.everywhere)
            case Or():
                return reduce(or_, below, 0)
            case Constant():
                return self.everywhere if node.value else 0
            case Equals():
                return self.outcome(node.variable, node.variable.values.index(node.value))
            case Xor():
                return reduce(xor, below, 0)
            case Implies():
                return (self.everywhere ^ below[0]) | below[1]
            case Iff():
                return self.everywhere ^ below[0] ^ below[1]
            case Count():
                exactly = [self.everywhere]  # where exactly 0, 1, ... of the operands so far hold
                for table in below:
                    pairs = zip([*exactly, 0], [0, *exactly], strict=True)
                    exactly = [(same & ~table) | (fewer & table) for same, fewer in pairs]
                return reduce(or_, exactly[max(node.least, 0) : max(node.most + 1, 0)], 0)
        raise TypeError(f"not a formula: {node!r}")


@lru_cache(maxsize=2048)
def truth_values(formula: Formula, scope: Scope) -> bytes:
    """1 for each cell in which the formula holds, and otherwise 0."""
    return bytes(TruthTables(scope).flags(formula))
