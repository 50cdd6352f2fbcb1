"""Junction trees, by eliminating variables in order of least fill (Kjærulff 1990).

Where that gives large bags, the reverse of the order of first mention is tried too, which suits a grid.
Every given scope lies inside one bag, and the bags that hold a variable are connected.
"""

import heapq
from collections.abc import Hashable, Iterable, Sequence
from contextlib import suppress
from math import inf, prod
from operator import itemgetter

from plg.prover.budget import Budget
from plg.prover.core import tuning
from plg.semantics.errors import TooWide
from plg.semantics.evidence.proofs import JunctionTree
from plg.semantics.language.formulas import Scope
from plg.semantics.language.worlds import cell_count
from plg.semantics.limits import TABLE_CELLS

WIDEST = TABLE_CELLS.bit_length()


def junction_tree(
    scopes: Iterable[Scope], budget: Budget, most_cells: int = TABLE_CELLS, merged: bool = True
) -> JunctionTree:
    """With `merged`, bags are joined wherever that makes a Newton step cheaper."""
    scopes = dict.fromkeys(scopes)
    variables = tuple(dict.fromkeys([variable for scope in scopes for variable in scope]))
    if len(variables) < WIDEST and cell_count(variables) <= tuning.ONE_TABLE_CELLS:
        return JunctionTree((variables,), (-1,))
    if any(len(scope) > WIDEST for scope in scopes):
        raise TooWide
    budget.check(2 * len(scopes) + 4 * len(variables))
    number = {variable: index for index, variable in enumerate(variables)}
    neighbours: list[set[int]] = [set() for _ in variables]
    for scope in scopes:
        members = [number[variable] for variable in scope]
        for member in members:
            neighbours[member].update(members)
    for index, near in enumerate(neighbours):
        near.discard(index)
    sizes = [variable.size for variable in variables]
    best: tuple[float, list[set[int]], tuple[int, ...]] = inf, [], ()
    for by_fill in (True, False):
        with suppress(TooWide):
            left = [set(near) for near in neighbours]
            bags, parents = _assemble(_eliminate(left, sizes, by_fill, budget), left, sizes, merged)
            best = min(
                best, (sum(prod(sizes[i] for i in bag) for bag in bags), bags, parents), key=itemgetter(0)
            )
        if best[0] <= tuning.ONE_TABLE_CELLS * len(variables):
            break
    cells, bags, parents = best
    if cells > most_cells:
        raise TooWide
    return JunctionTree(tuple(tuple(variables[index] for index in sorted(bag)) for bag in bags), parents)


def _eliminate(neighbours: list[set[int]], sizes: list[int], by_fill: bool, budget: Budget) -> list[int]:
    """The order of elimination. Leaves each variable with the neighbours that it had when it went."""

    def score(index: int) -> tuple[int, int, int]:
        # On a tie the last one goes first. Causes tend to be stated first, and at the root they keep exact
        # numbers short.
        near = neighbours[index]
        if not by_fill:
            return 0, 0, -index
        if len(near) >= WIDEST:
            return WIDEST**2, len(near), -index
        fill = sum([len(near - neighbours[other]) - 1 for other in near])
        return fill, prod([sizes[other] for other in near]), -index

    scores = {index: score(index) for index in range(len(sizes))}
    queue = sorted(scores.values())
    order = []
    while queue:
        entry = heapq.heappop(queue)
        index = -entry[-1]
        if scores.get(index) != entry:
            continue
        near = neighbours[index]
        budget.check(10 + 2 * len(near) ** 2)
        if len(near) >= WIDEST:
            raise TooWide
        del scores[index]
        order.append(index)
        for other in near:
            neighbours[other] |= near
            neighbours[other] -= {other, index}
        for other in near:
            scores[other] = score(other)
            heapq.heappush(queue, scores[other])
    return order


def _assemble(
    order: list[int], neighbours: list[set[int]], sizes: list[int], merged: bool
) -> tuple[list[set[int]], tuple[int, ...]]:
    def cells(members: Iterable[int]) -> int:
        return prod([sizes[member] for member in members])

    position = {index: place for place, index in enumerate(order)}
    bags, parents, home = [{order[-1]}], [-1], {order[-1]: 0}
    # Bags with one separator hang in a line, since a parent of thousands makes Newton's matrix dense.
    last_with: dict[frozenset[int], int] = {}
    for index in reversed(order[:-1]):
        separator = frozenset(neighbours[index])
        parent = home[min(separator, key=position.__getitem__)] if separator else 0
        parent = last_with.get(separator, parent)
        if separator == bags[parent] or (
            merged and _worth_merging(cells(bags[parent]), cells(separator), sizes[index])
        ):
            bags[parent].add(index)
        else:
            bags.append({index, *separator})
            parents.append(parent)
            parent = len(bags) - 1
        home[index] = last_with[separator] = parent
    return bags, tuple(parents)


def _worth_merging(parent_cells: int, separator_cells: int, values: int) -> bool:
    """A cell costs about as much as 600 steps of elimination, and a separator the cube of its cells."""
    added = parent_cells * (values - 1) - separator_cells * values
    return 600 * added <= separator_cells**3 and parent_cells * values <= TABLE_CELLS // 8


def connected_parts(scopes: Sequence[Sequence[Hashable]]) -> list[list[int]]:
    """The positions of the scopes, grouped so that no two groups share a variable."""
    holders: dict[object, list[int]] = {}
    for position, scope in enumerate(scopes):
        for variable in scope:
            holders.setdefault(variable, []).append(position)
    parts, seen = [], set()
    for start in range(len(scopes)):
        if start not in seen:
            seen.add(start)
            part = [start]
            for position in part:
                for variable in scopes[position]:
                    fresh = [other for other in holders.pop(variable, ()) if other not in seen]
                    seen.update(fresh)
                    part += fresh
            parts.append(sorted(part))
    return parts
