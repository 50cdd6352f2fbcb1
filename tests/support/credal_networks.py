"""Random credal networks of many-valued nodes, each row given by its extreme points."""

from fractions import Fraction
from itertools import product
from math import prod

import numpy as np
from random_networks import holds, worlds_of

from plg.prover.methods.networks.credal import RowSets
from plg.semantics.encoding.dag import Dag
from plg.semantics.language.formulas import Variable


def random_row(random, size, zeros=0.0):
    weights = [0 if random.random() < zeros else random.randint(1, 99) for _ in range(size)]
    weights[random.randrange(size)] += 1
    return tuple(Fraction(weight, sum(weights)) for weight in weights)


def random_row_sets(random, parents, sizes, points, zeros=0.0):
    """`points` gives the number of extreme points of the next row."""
    nodes = [Variable(f"x{node}", tuple("abcdef"[:size])) for node, size in enumerate(sizes)]
    dag = Dag.of({node: [nodes[p] for p in above] for node, above in zip(nodes, parents, strict=True)})
    tables = [
        [tuple({random_row(random, size, zeros): 0 for _ in range(points())}) for _ in range(count)]
        for size, count in zip(sizes, dag.row_counts, strict=True)
    ]
    return RowSets.of(dag, tables)


def ratios_by_enumeration(network, term):
    """Return the term's value at every choice of extreme points that gives it one, in floats."""
    dag = network.dag
    places = [(node, row) for node, table in enumerate(network.vertices) for row in range(len(table))]
    choices = np.array(list(product(*[range(len(network.vertices[n][r])) for n, r in places])))
    entries = {
        (n, r): np.array(network.vertices[n][r], dtype=float)[choices[:, at]]
        for at, (n, r) in enumerate(places)
    }
    masses = np.zeros((2, len(choices)))
    for world in worlds_of(dag.nodes):
        if holds(term.condition, world):
            values = [world[node] for node in dag.nodes]
            rows = [
                list(dag.states(n)).index(tuple(values[p] for p in above))
                for n, above in enumerate(dag.parents)
            ]
            masses[int(holds(term.event, world))] += prod(
                entries[n, r][:, values[n]] for n, r in enumerate(rows)
            )
    total = masses.sum(axis=0)
    return masses[1, total > 0] / total[total > 0]
