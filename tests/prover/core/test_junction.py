"""Junction trees and connected parts are compared with networkx."""

from itertools import combinations
from random import Random

import networkx as nx
import pytest

from plg.prover.budget import Deadline
from plg.prover.core.junction import junction_tree
from plg.semantics.encoding.components import connected_parts
from plg.semantics.errors import TooWide
from plg.semantics.language.formulas import Atom

ATOMS = [Atom(f"x{number}") for number in range(40)]


def random_scopes(seed):
    random = Random(seed)
    return [tuple(random.sample(ATOMS, random.randint(1, 3))) for _ in range(30)]


@pytest.mark.parametrize("merged", [False, True])
@pytest.mark.parametrize("seed", range(10))
def test_each_scope_has_a_bag_and_each_variable_a_subtree(seed, merged):
    scopes = random_scopes(seed)
    tree = junction_tree(scopes, Deadline(), merged=merged)
    graph = nx.Graph(list(enumerate(tree.parents))[1:])
    assert nx.is_tree(graph)
    assert all(any(set(scope) <= set(bag) for bag in tree.bags) for scope in scopes)
    for atom in {atom for scope in scopes for atom in scope}:
        assert nx.is_connected(graph.subgraph(n for n, bag in enumerate(tree.bags) if atom in bag))


def test_a_cycle_needs_bags_of_three():
    cycle = zip(ATOMS, [*ATOMS[1:], ATOMS[0]], strict=True)
    assert max(map(len, junction_tree(cycle, Deadline(), merged=False).bags)) == 3


def test_a_clique_fits_just_when_its_table_does():
    pairs = list(combinations(ATOMS[:10], 2))
    assert len(junction_tree(pairs, Deadline(), most_cells=1024).bags) == 1
    with pytest.raises(TooWide):
        junction_tree(pairs, Deadline(), most_cells=1023)


@pytest.mark.parametrize("seed", range(10))
def test_parts_are_the_components(seed):
    scopes = random_scopes(seed)
    graph = nx.empty_graph(len(scopes))
    graph.add_edges_from((a, b) for a, b in combinations(graph, 2) if set(scopes[a]) & set(scopes[b]))
    assert connected_parts(scopes) == sorted(map(sorted, nx.connected_components(graph)))
