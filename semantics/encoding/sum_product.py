"""Sums of products of whole-number tables, by variable elimination in min-fill order."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from heapq import heapify, heappop, heappush
from math import prod
from operator import add, mul

from plg.semantics.errors import TooWide
from plg.semantics.limits import Tick

# A table has its variables, and a number for each cell. The last variable changes fastest.
type Table = tuple[tuple[int, ...], list[int]]

ELIMINATION_CELLS = 1 << 22
_CACHED_CELLS = 256
_HUB_DEGREE = 24


def sum_product(
    tables: Sequence[Table], sizes: Sequence[int], keep: tuple[int, ...], tick: Tick
) -> list[int]:
    """The product of the tables, summed over all variables but `keep`."""
    order = _order([scope for scope, _ in tables], sizes, keep, tick)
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
            find = _cached_cells if count <= _CACHED_CELLS else _cells
            values = [values[cell] for cell in find(shape, tuple(map(scope.index, part)))]
        cells = values if cells is None else list(map(mul, cells, values, strict=True))
    return cells or [1] * count


def _cells(shape: tuple[int, ...], axes: tuple[int, ...]) -> list[int]:
    """For each cell of the shape, the cell of a table over some of its axes."""
    steps, step = [0] * len(shape), 1
    for axis in reversed(axes):
        steps[axis], step = step, step * shape[axis]
    cells = [0]
    for size, step in zip(reversed(shape), reversed(steps), strict=True):
        cells = [cell + value * step for value in range(size) for cell in cells] if step else cells * size
    return cells


_cached_cells = lru_cache(4096)(_cells)


def _order(
    scopes: list[tuple[int, ...]], sizes: Sequence[int], keep: tuple[int, ...], tick: Tick
) -> list[int]:
    near: dict[int, set[int]] = {}
    for scope in scopes:
        for variable in scope:
            near.setdefault(variable, set()).update(scope)
    for variable, others in near.items():
        others.discard(variable)
    order = list(_leaves(near, keep))

    def cost(variable: int) -> tuple[int, int]:
        others = near[variable]
        if len(others) > _HUB_DEGREE:
            return len(others) ** 2, ELIMINATION_CELLS + 1
        missing = sum([len(others - near[other]) - 1 for other in others])
        return missing, sizes[variable] * prod([sizes[other] for other in others])

    costs = {variable: cost(variable) for variable in near if variable not in keep}
    queue = [(value, variable) for variable, value in costs.items()]
    heapify(queue)
    while queue:
        value, variable = heappop(queue)
        if costs.get(variable) != value:
            continue
        tick(5 + 2 * len(near[variable]) ** 2)
        if value[1] > ELIMINATION_CELLS:
            raise TooWide
        del costs[variable]
        order.append(variable)
        others = near.pop(variable)
        for other in others:
            near[other] |= others
            near[other] -= {other, variable}
        for other in others & costs.keys():
            costs[other] = cost(other)
            heappush(queue, (costs[other], other))
    return order


def _leaves(near: dict[int, set[int]], keep: tuple[int, ...]) -> Iterator[int]:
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
