"""This module defines truth tables.

The cells of a scope are the joint values of its variables, numbered with the last variable changing
fastest. A truth table is an integer whose bit `i` says whether a formula holds in cell `i`.
"""

from abc import ABC, abstractmethod
from functools import lru_cache, reduce
from itertools import pairwise
from math import prod
from operator import and_, or_

from plg.semantics.language.formulas import (
    TRUE,
    And,
    Atom,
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
    """Return the index of each variable's outcome in this cell."""
    values = []
    for variable in reversed(scope):
        cell, value = divmod(cell, variable.size)
        values.append(value)
    return tuple(reversed(values))


def strides(scope: Scope) -> dict[RandomVariable, int]:
    """Return how far a cell's number moves when a variable takes its next value."""
    steps, step = {}, 1
    for variable in reversed(scope):
        steps[variable] = step
        step *= variable.size
    return steps


def projection(scope: Scope, part: Scope) -> list[int]:
    """Return, for each cell of `scope`, the cell of `part` that it lies in."""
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


class Algebra[T](ABC):
    """In this Boolean algebra, every connective is built from `and` and `not`."""

    everywhere: T

    @abstractmethod
    def both(self, a: T, b: T, /) -> T: ...

    @abstractmethod
    def opposite(self, a: T, /) -> T: ...

    def either(self, a: T, b: T, /) -> T:
        return self.opposite(self.both(self.opposite(a), self.opposite(b)))

    def connect(self, node: Formula, parts: list[T]) -> T:
        """Return the value of a connective or a constant, from those of its operands."""
        both, either, opposite, true = self.both, self.either, self.opposite, self.everywhere
        match node:
            case Not():
                return opposite(parts[0])
            case And():
                return reduce(both, parts, true)
            case Or():
                return reduce(either, parts, opposite(true))
            case Implies():
                return either(opposite(parts[0]), parts[1])
            case Xor() | Iff():
                odd = reduce(lambda a, b: both(either(a, b), opposite(both(a, b))), parts, opposite(true))
                return odd if isinstance(node, Xor) else opposite(odd)
            case Count():
                least, past = (min(max(end, 0), len(parts) + 1) for end in (node.least, node.most + 1))
                reached = [true, opposite(true)]  # where at least 0, 1, ... of the operands so far hold
                for part in parts:
                    reached[1:] = *(either(a, both(b, part)) for b, a in pairwise(reached)), reached[-1]
                return both(reached[least], opposite(reached[past]))
        return true if node == TRUE else opposite(true)


class TruthTables(Algebra[int]):
    """This class works out the truth tables of formulas over one scope."""

    both, either = staticmethod(and_), staticmethod(or_)

    def __init__(self, scope: Scope) -> None:
        self.cells = cell_count(scope)
        self.everywhere = (1 << self.cells) - 1
        self._strides = strides(scope)
        self._seen: dict[Formula, int] = {}

    def __call__(self, formula: Formula) -> int:
        return fold(formula, self.table, self._seen)

    def opposite(self, table: int) -> int:
        return self.everywhere ^ table

    def flags(self, formula: Formula) -> list[bool]:
        """Return whether the formula holds, cell by cell."""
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
        """Return the table of a formula, from those of its operands."""
        if isinstance(node, (Atom, Equals)):
            return self.outcome(node.variables[0], node.index)
        return self.connect(node, below)


@lru_cache(maxsize=2048)
def truth_values(formula: Formula, scope: Scope) -> bytes:
    """Return 1 for each cell in which the formula holds, and otherwise 0."""
    return bytes(TruthTables(scope).flags(formula))
