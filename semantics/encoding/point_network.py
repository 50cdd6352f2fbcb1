"""A theory that is just a network, with a number for every entry of its tables, has exactly one model."""

from collections.abc import Sequence
from fractions import Fraction
from math import lcm

from plg.semantics.encoding.dag import Dag
from plg.semantics.encoding.rows import RowReading
from plg.semantics.encoding.separation import IndependenceClaim, shows
from plg.semantics.encoding.sum_product import Table
from plg.semantics.encoding.tables import Distribution
from plg.semantics.language.statements import (
    Claim,
    Comparison,
    Fact,
    Network,
    Statement,
    Target,
    mentioned,
    simple_claims,
)
from plg.semantics.language.tables import ConditionalTable, Weights
from plg.semantics.language.theory import Theory


class PointNetwork(Distribution):
    def __init__(self, dag: Dag, tables: Sequence[ConditionalTable]) -> None:
        super().__init__(dag)
        self.tables = sorted(tables, key=lambda table: dag.index[table.child])

    @staticmethod
    def of(theory: Theory) -> PointNetwork | None:
        """Return the theory's one model, whether it holds whole tables or states them entry by entry."""
        graphs = [statement.claim for statement in theory.outline if isinstance(statement.claim, Network)]
        if len(graphs) != 1:
            return None
        dag = Dag(graphs[0])
        entries = [statement for statement in theory.outline if statement.claim is not dag.network]
        tables = [block for block in theory.blocks if isinstance(block, ConditionalTable)]
        if tables and entries:
            return None
        tables = tables or _gathered(dag, entries)
        return PointNetwork(dag, tables) if len(tables) == len(dag.nodes) else None

    def covers(self, target: Target) -> bool:
        """Return whether the model gives the target its value or its verdict."""
        parts = simple_claims(target) if isinstance(target, Claim) else []
        if not all(isinstance(part, Comparison | Fact | Network | IndependenceClaim) for part in parts):
            return False
        return all(variable in self.dag.index for variable in mentioned(target))

    def separates(self, target: Target) -> bool:
        """Return whether the target is an independence that the graph alone shows."""
        return isinstance(target, Network | IndependenceClaim) and shows(self.dag, target)

    def _table(self, node: int) -> tuple[Table, int]:
        table = self.tables[node]
        totals = list(map(sum, table.rows))
        scale = lcm(*set(totals))
        factors = [scale // total for total in totals]
        cells = [weight * factor for row, factor in zip(table.rows, factors, strict=True) for weight in row]
        return ((*self.dag.numbers(table.parents), node), cells), scale


def _gathered(dag: Dag, entries: Sequence[Statement]) -> list[ConditionalTable]:
    """Return the tables, if each statement gives one entry and together they give all."""
    if len(entries) < sum(
        [count * (size - 1) for count, size in zip(dag.row_counts, dag.sizes, strict=True)]
    ):
        return []
    reading, firm = RowReading(dag, ()), False
    stated: dict[tuple[int, int], dict[int, Fraction]] = {}
    sources: dict[int, Statement] = {}
    for statement in entries:
        within = all(variable in dag.index for variable in mentioned(statement.claim))
        found = reading.row_claims(statement) if within else None
        if found is None:
            return []
        place, (said, *more) = found
        value, is_row = said.lower, len(said.condition) == len(dag.parents[place[0]])
        if said.entry is None or value is None or value != said.upper or more or not is_row:
            return []
        if stated.setdefault(place, {}).setdefault(said.entry, value) != value:
            return []
        sources.setdefault(place[0], statement)
        firm |= bool(said.condition) and not statement.generated
    tables = []
    for node, size in enumerate(dag.sizes):
        rows = tuple([_weights(stated.get((node, row), {}), size) for row in range(dag.row_counts[node])])
        # A statement that is not optional also says that its condition is possible, which a zero may deny.
        if node not in sources or not all(rows) or (firm and not all(map(all, rows))):
            return []
        tables.append(
            ConditionalTable(dag.nodes[node], dag.scope(dag.parents[node]), rows, sources[node].span)
        )
    return tables


def _weights(stated: dict[int, Fraction], size: int) -> Weights:
    """Return a row of which one entry may be left out, or nothing if it is no distribution."""
    rest = 1 - sum(stated.values(), Fraction(0))
    row = [stated.get(value, rest) for value in range(size)]
    if len(stated) < size - 1 or sum(row) != 1 or min(row) < 0:
        return ()
    scale = lcm(*[entry.denominator for entry in row])
    return tuple([int(entry * scale) for entry in row])
