"""This module divides the models into cases, by which zeros make something impossible.

Under an independence a probability is a product, and a product is 0 only where one of its factors is.
A search by slopes cannot reach such a model, since the entropy is infinitely steep there.
"""

from collections.abc import Callable, Iterator, Sequence

from plg.prover.core.cells import tables
from plg.prover.methods.networks.credal import RowSets
from plg.semantics.encoding.dag import ancestry
from plg.semantics.language.formulas import Formula
from plg.semantics.language.statements import Claim
from plg.semantics.limits import Tick

type Entry = tuple[int, int, int]  # a node, a row and a value


def emptied_cells(claims: Sequence[Claim], allows: Callable[[Formula], bool]) -> list[list[Formula]]:
    """Return two sets of cells, one of which every model empties, if an independence has a gap in its table.

    A row with a gap is empty, or else every column is empty in which it has one.
    """
    for table in (table for claim in claims for table in tables(claim)):
        live = [[cell for cell in column if allows(cell)] for column in zip(*table, strict=True)]
        for row in table:
            gaps = [
                cell for own, column in zip(row, live, strict=True) if own not in column for cell in column
            ]
            if gaps and (held := [cell for cell in row if allows(cell)]):
                return [held, gaps]
    return []


def emptied_rows(rows: RowSets, banned: Sequence[Formula], tick: Tick) -> Iterator[RowSets]:
    """Yield sets of rows in which the formulas are impossible. They hold every such model between them."""
    pending = [(rows, banned, frozenset[Entry]())]
    while pending:
        rows, banned, positive = pending.pop()
        if not (banned := [formula for formula in banned if rows.inside.probability(formula, tick)]):
            yield rows
            continue
        # Each case has the first entry on the path that is 0, so no two cases are the same.
        for node, row, value in _path_to(banned[0], rows, tick):
            left = tuple(point for point in rows.vertices[node][row] if not point[value])
            if left and (node, row, value) not in positive:
                tick(20 * sum(rows.dag.row_counts))
                vertices = [list(table) for table in rows.vertices]
                vertices[node][row] = left
                pending.append((RowSets.of(rows.dag, vertices), banned, positive))
                positive |= {(node, row, value)}


def _path_to(formula: Formula, rows: RowSets, tick: Tick) -> Iterator[Entry]:
    """Yield the entries that are read by some possible world in which the formula holds."""
    dag, values = rows.dag, dict[int, int]()
    for node in sorted(ancestry(dag.parents, dag.numbers(formula.variables))):
        ways = [formula & outcome for outcome in dag.nodes[node].outcomes]
        values[node] = next(v for v, way in enumerate(ways) if rows.inside.probability(way, tick))
        formula, row = ways[values[node]], 0
        for parent in dag.parents[node]:
            row = row * dag.sizes[parent] + values[parent]
        yield node, row, values[node]
