"""This module builds junction trees by eliminating variables in order of least fill.

Where that gives large bags, the reverse of the order of first mention is tried too, which suits a grid.
Every given scope lies inside one bag, and the bags that hold a variable are connected.
"""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from math import prod

from plg.prover.budget import Budget
from plg.prover.core import tuning
from plg.semantics.encoding.min_fill import Graph, eliminate, interaction_graph
from plg.semantics.errors import TooWide
from plg.semantics.evidence.proofs import JunctionTree
from plg.semantics.language.formulas import Scope
from plg.semantics.language.worlds import cell_count
from plg.semantics.limits import TABLE_CELLS

_WIDEST = TABLE_CELLS.bit_length()


def junction_tree(
    scopes: Iterable[Scope], budget: Budget, most_cells: int = TABLE_CELLS, merged: bool = True
) -> JunctionTree:
    """Return a tree of at most so many cells. With `merged`, bags join where that speeds a Newton step."""
    scopes = dict.fromkeys(scopes)
    variables = tuple(dict.fromkeys([variable for scope in scopes for variable in scope]))
    if len(variables) < _WIDEST and cell_count(variables) <= tuning.ONE_TABLE_CELLS:
        return JunctionTree((variables,), (-1,))
    if any(len(scope) > _WIDEST for scope in scopes):
        raise TooWide
    budget.check(2 * len(scopes) + 4 * len(variables))
    # On a tie the first variable goes last. Causes tend to be stated first, and at the root they keep exact
    # numbers short.
    number = {variable: index for index, variable in enumerate(variables)}
    numbered = [[number[variable] for variable in scope] for scope in scopes]
    sizes = [variable.size for variable in variables]
    tree = None
    for by_fill in (True, False):
        with suppress(TooWide):
            order = eliminate(interaction_graph(numbered), sizes, TABLE_CELLS, budget.check, by_fill=by_fill)
            bags, parents = _assemble(order, sizes, merged)
            if (cells := sum([prod([sizes[index] for index in bag]) for bag in bags])) <= most_cells:
                tree = JunctionTree(tuple([tuple([variables[i] for i in sorted(b)]) for b in bags]), parents)
                most_cells = cells - 1
            if cells <= tuning.ONE_TABLE_CELLS * len(variables):
                break
    if tree is None:
        raise TooWide
    return tree


def _assemble(neighbours: Graph, sizes: list[int], merged: bool) -> tuple[list[set[int]], tuple[int, ...]]:
    def cells(members: Iterable[int]) -> int:
        return prod([sizes[member] for member in members])

    def holds(members: frozenset[int], bag: int) -> bool:
        return members <= bags[bag]

    order = list(neighbours)
    position = {index: place for place, index in enumerate(order)}
    bags, parents, home = [{order[-1]}], [-1], {order[-1]: 0}
    # Bags with one separator hang in a line, since a parent of thousands makes Newton's matrix dense.
    last_with: dict[frozenset[int], int] = {}
    children: list[list[int]] = [[]]
    for index in reversed(order[:-1]):
        separator = frozenset(neighbours[index])
        parent = home[min(separator, key=position.__getitem__)] if separator else 0
        if separator not in last_with and cells(bags[parent]) > tuning.LARGE_BAG_CELLS:
            # Each child adds an entry to the matrix for every cell of its parent.
            parent = smallest_holder(parent, children, partial(holds, separator), lambda at: cells(bags[at]))
        parent = last_with.get(separator, parent)
        if separator == bags[parent] or (
            merged and _worth_merging(cells(bags[parent]), cells(separator), sizes[index])
        ):
            bags[parent].add(index)
        else:
            bags.append({index, *separator})
            parents.append(parent)
            children[parent].append(len(children))
            children.append([])
            parent = len(bags) - 1
        home[index] = last_with[separator] = parent
    return bags, tuple(parents)


def smallest_holder(
    top: int, children: Sequence[Sequence[int]], holds: Callable[[int], bool], size: Callable[[int], int]
) -> int:
    """Return the smallest of the bags that hold some variables. They are connected, below the `top` one."""
    holders = [top]
    for bag in holders:
        holders += filter(holds, children[bag])
    return min(holders, key=size)


def _worth_merging(parent_cells: int, separator_cells: int, values: int) -> bool:
    """A cell costs about as much as 600 steps of elimination, and a separator the cube of its cells."""
    if separator_cells == 2:
        return False  # Merging would save next to nothing, and would hide a branch that is barren.
    added = parent_cells * (values - 1) - separator_cells * values
    return 600 * added <= separator_cells**3 and parent_cells * values <= TABLE_CELLS // 8
