"""This module finds orders of variable elimination, by least fill (Kjærulff 1990).

Eliminating a variable joins all its neighbours to each other. The fill is the number of edges that this adds.
"""

from collections.abc import Container, Iterable, Sequence
from heapq import heappop, heappush
from math import prod

from plg.semantics.errors import TooWide
from plg.semantics.limits import Tick

type Graph = dict[int, set[int]]  # the neighbours of each variable


def interaction_graph(scopes: Iterable[Sequence[int]]) -> Graph:
    """Return the graph in which variables are neighbours if they share a scope."""
    graph: Graph = {}
    for scope in scopes:
        for variable in scope:
            graph.setdefault(variable, set()).update(scope)
    for variable, near in graph.items():
        near.discard(variable)
    return graph


def eliminate(
    graph: Graph,
    sizes: Sequence[int],
    most_cells: int,
    tick: Tick,
    keep: Container[int] = (),
    by_fill: bool = True,
    weighted: bool = False,
) -> Graph:
    """Take all but `keep` out of the graph, and return them in order, each with its last neighbours.

    On a tie, or without `by_fill`, the highest number goes first. This raises `TooWide` if a variable and
    its neighbours have more than `most_cells` joint values. With `weighted`, an edge counts as its ends'
    joint values.
    """

    def score(variable: int) -> tuple[int, int, int]:
        near = graph[variable]
        if not by_fill:
            return 0, 0, -variable
        if len(near) >= most_cells.bit_length():
            return most_cells**2, len(near), -variable
        if weighted:
            fill = sum([sizes[a] * sizes[b] for a in near for b in near - graph[a] if a < b])
        else:
            fill = sum([len(near - graph[other]) - 1 for other in near])
        return fill, prod([sizes[other] for other in near]), -variable

    scores = {variable: score(variable) for variable in graph if variable not in keep}
    queue, eliminated = sorted(scores.values()), {}
    while queue:
        entry = heappop(queue)
        if scores.get(variable := -entry[-1]) != entry:
            continue
        del scores[variable]
        near = eliminated[variable] = graph.pop(variable)
        if sizes[variable] * prod([sizes[other] for other in near]) > most_cells:
            raise TooWide
        tick(10 + 2 * len(near) ** 2)
        for other in near:
            graph[other] |= near
            graph[other] -= {other, variable}
        for other in near & scores.keys():
            scores[other] = score(other)
            heappush(queue, scores[other])
    return eliminated
