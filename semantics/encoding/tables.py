"""This module computes the distribution that a network's conditional tables define, evaluated exactly.

Only the ancestors of what is asked are read: the other tables sum to 1.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import product
from math import lcm, prod
from typing import cast

from plg.semantics.encoding.dag import Dag, ancestry
from plg.semantics.encoding.gates import Circuit
from plg.semantics.encoding.sum_product import Table, sum_product
from plg.semantics.encoding.support import Literals, TableSupport
from plg.semantics.evidence.networks import Rows
from plg.semantics.language.expressions import Expression, Probability, value_from
from plg.semantics.language.formulas import Formula, conjuncts
from plg.semantics.limits import Tick, untimed


class Distribution(ABC):
    def __init__(self, dag: Dag) -> None:
        self.dag = dag
        self._whole: dict[int, tuple[Table, int]] = {}

    @abstractmethod
    def _table(self, node: int) -> tuple[Table, int]:
        """Return a node's table in whole numbers, and the sum of each row."""

    def probability(self, formula: Formula, tick: Tick = untimed) -> Fraction:
        (weight,), scale = self._weights((), formula, tick)
        return Fraction(weight, scale)

    def joint(self, events: Sequence[Formula], condition: Formula, tick: Tick = untimed) -> list[int]:
        """Return, up to scale, the probability of `condition` with each truth assignment to the events."""
        return self._weights(events, condition, tick)[0]

    def value(self, expression: Expression, tick: Tick = untimed) -> Fraction | None:
        """Return the value, or None where a condition has probability 0 or a divisor is 0."""

        def term_value(term: Probability) -> Fraction:
            no, yes = self.joint((term.event,), term.condition, tick)
            return Fraction(yes, no + yes)

        return value_from(expression, term_value)

    def _weights(self, events: Sequence[Formula], condition: Formula, tick: Tick) -> tuple[list[int], int]:
        circuit = Circuit(self.dag)
        allowed = circuit.allowed(conjuncts(condition))
        signals = [circuit.signal(event) for event in events]
        if not all(map(any, allowed.values())):
            return [0] * 2 ** len(events), 1
        values = {node: [v for v, flag in enumerate(flags) if flag] for node, flags in allowed.items()}
        sizes = [*circuit.sizes, *[2] * len(events)]
        for node, left in values.items():
            sizes[node] = len(left)

        tables: list[Table] = []
        scales = []
        for node in ancestry(circuit.parents, [*allowed, *[signal.node for signal in signals]]):
            if node in circuit.outputs:
                cells = [int(out == v) for out in circuit.outputs[node] for v in range(circuit.sizes[node])]
                table = (*circuit.parents[node], node), cells
            else:
                tick(5 + self.dag.row_counts[node] * self.dag.sizes[node] / 4)
                table, scale = self._whole.get(node) or self._whole.setdefault(node, self._table(node))
                scales.append(scale)
            tables.append(_restricted(table, circuit.sizes, values))
        keep = tuple(range(len(circuit.sizes), len(sizes)))
        for kept, (node, flags) in zip(keep, signals, strict=True):
            cells = [int(flag == side) for flag in flags for side in (False, True)]
            tables.append(_restricted(((node, kept), cells), {node: len(flags), kept: 2}, values))
        return sum_product(tables, sizes, keep, tick), 1 if events else prod(scales)


class Tables(Distribution):
    def __init__(self, dag: Dag, rows: Rows) -> None:
        super().__init__(dag)
        self.rows = rows

    def _table(self, node: int) -> tuple[Table, int]:
        ratios = [entry.as_integer_ratio() for row in self.rows[node] for entry in row]
        scale = lcm(*[below for _, below in ratios])
        return ((*self.dag.parents[node], node), [above * (scale // below) for above, below in ratios]), scale

    @cached_property
    def _support(self) -> TableSupport:
        pattern = tuple([tuple([tuple(map(bool, row)) for row in table]) for table in self.rows])
        if self.dag.support is None or self.dag.support[0] != pattern:
            self.dag.support = pattern, TableSupport(self.dag, pattern)
        return cast(TableSupport, self.dag.support[1])

    def reaches(self, literals: Literals, tick: Tick = untimed) -> bool:
        """Return whether the literals have positive probability."""
        return self._support.reaches(literals, tick)


def _restricted(
    table: Table, sizes: Sequence[int] | Mapping[int, int], values: dict[int, list[int]]
) -> Table:
    """Return the table over the values that are left. A variable with only one leaves the scope."""
    scope, cells = table
    if values.keys().isdisjoint(scope):
        return table
    axes, step = [], len(cells)
    for variable in scope:
        step //= sizes[variable]
        axes.append([value * step for value in values.get(variable, range(sizes[variable]))])
    left = tuple([variable for variable, axis in zip(scope, axes, strict=True) if len(axis) > 1])
    return left, [cells[sum(offsets)] for offsets in product(*axes)]
