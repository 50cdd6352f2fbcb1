"""This module computes sums of products of whole-number tables, by variable elimination in min-fill order."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from math import prod
from operator import add, mul

from plg.semantics.encoding.min_fill import Graph, eliminate, interaction_graph
from plg.semantics.errors import TooWide
from plg.semantics.language.worlds import projected_cells
from plg.semantics.limits import Tick

# A table has its variables, and a number for each cell. The last variable changes fastest.
type Table = tuple[tuple[int, ...], list[int]]

ELIMINATION_CELLS = 1 << 22
_CACHED_CELLS = 256
_cached_cells = lru_cache(4096)(projected_cells)


def sum_product(
    tables: Sequence[Table], sizes: Sequence[int], keep: tuple[int, ...], tick: Tick
) -> list[int]:
    """Return the product of the tables, summed over all variables but `keep`."""
    graph = interaction_graph([scope for scope, _ in tables])
    order = [*_leaves(graph, keep), *eliminate(graph, sizes, ELIMINATION_CELLS, tick, keep)]
    place = {variable: step for step, variable in enumerate(order)}
    last = len(order)
    place.update(dict.fromkeys(keep, last))
    buckets: list[list[Table]] = [[] for _ in range(last + 1)]
    for table in tables:
        buckets[min(map(place.__getitem__, table[0]), default=last)].append(table)
    for variable, bucket in zip(order, buckets, strict=False):
        rest = tuple({other: None for scope, _ in bucket for other in scope if other != variable})
        cells = _product(bucket, (variable, *rest), sizes, tick)
        bucket.clear()
        width = len(cells) // sizes[variable]
        total = cells[:width]
        for start in range(width, len(cells), width):
            total = list(map(add, total, cells[start : start + width], strict=True))
        buckets[min(map(place.__getitem__, rest), default=last)].append((rest, total))
    return _product(buckets[last], keep, sizes, tick)


def _product(tables: Sequence[Table], scope: tuple[int, ...], sizes: Sequence[int], tick: Tick) -> list[int]:
    shape = tuple([sizes[variable] for variable in scope])
    count = prod(shape)
    if count > ELIMINATION_CELLS:
        raise TooWide
    tick(10 + len(tables) * (3 + count / 4))
    cells = None
    for part, values in tables:
        if part != scope:
            find = _cached_cells if count <= _CACHED_CELLS else projected_cells
            values = [values[cell] for cell in find(shape, tuple(map(scope.index, part)))]
        cells = values if cells is None else list(map(mul, cells, values, strict=True))
    return cells or [1] * count


def _leaves(near: Graph, keep: tuple[int, ...]) -> Iterator[int]:
    """Take the tree-like parts out of the graph, which need no choosing."""
    pending = [variable for variable, others in near.items() if len(others) < 2]
    while pending:
        variable = pending.pop()
        if variable in near and variable not in keep:
            yield variable
            for other in near.pop(variable):
                near[other].discard(variable)
                if len(near[other]) < 2:
                    pending.append(other)
