"""Folded networks against an enumeration of the extreme points, and against the search without folding."""

import os
from fractions import Fraction
from itertools import product
from random import Random

import numpy as np
import pytest
from credal_networks import random_row, random_row_sets, ratios_by_enumeration
from random_networks import random_parents

import plg
from plg.prover.budget import Deadline
from plg.prover.methods.networks import hulls, separate
from plg.prover.methods.networks.credal import changed
from plg.semantics.encoding.tables import Tables
from plg.semantics.language.expressions import Negation, Number, Probability, Product, Sum
from plg.semantics.language.formulas import conjoin

SEEDS = range(int(os.environ.get("PLG_SEEDS", 30)))
UNIT = Fraction(0), Fraction(1)


def random_term(random, nodes):
    """The condition mostly observes nodes, but may exclude a value or join two nodes."""
    asked, *seen = (random.choice(node.outcomes) for node in random.sample(nodes, random.randint(2, 4)))
    parts = [random.choices([each, ~each, each | asked], [6, 2, 1])[0] for each in seen]
    return Probability(asked, conjoin(*parts))


def folded_range(network, expression, widest=UNIT):
    """Return the bounds and the values of the rows behind them, or None if nothing can be folded."""
    start = network.inside.value(expression)
    found = start is not None and next(
        separate._folded(network, expression, start, widest, True, Deadline(20)), None
    )
    if not found:
        return None
    tables = [Tables(network.dag, changed(network.inside.rows, changes)) for changes in found[1]]
    return found[0], [each.value(expression) for each in tables]


@pytest.mark.parametrize("seed", SEEDS)
def test_folding_keeps_the_range_over_all_extreme_points(seed, monkeypatch):
    monkeypatch.setattr(hulls, "HULL_BATCH", 1 << 17 if seed % 2 else 40)
    random, compared = Random(seed), 0
    while compared < 2:
        parents, left = random_parents(random, 6, polytree=seed % 3 > 0), iter(range(9))
        sizes = random.choices([2, 3, 4], [3, 3, 1], k=6)

        def points(left=left):
            return random.choice([2, 2, 3]) if random.random() < 0.4 and next(left, None) is not None else 1

        network = random_row_sets(random, parents, sizes, points, zeros=random.choice([0, 0.3]))
        term = random_term(random, network.dag.nodes)
        if found := folded_range(network, term):
            (lower, upper), values = found
            ratios, compared = ratios_by_enumeration(network, term), compared + 1
            assert lower <= values[0] <= values[1] <= upper
            assert [lower, *values, upper] == pytest.approx([ratios.min()] * 2 + [ratios.max()] * 2, abs=2e-8)


@pytest.mark.parametrize("seed", range(3))
def test_a_weighted_sum_has_the_range_that_the_whole_network_gives(seed):
    network = random_row_sets(Random(seed), [[], [0], [1], [2]], [3, 4, 3, 3], lambda: 3)
    first, *_, last = network.dag.nodes
    one, other = (Probability(outcome, last.outcomes[0]) for outcome in first.outcomes[:2])
    expression, widest = (
        Sum((Product((Number(Fraction(3)), one)), Negation(other))),
        (Fraction(-1), Fraction(3)),
    )
    whole, _ = next(
        separate._searched(network, expression, network.inside.value(expression), widest, True, Deadline(20))
    )
    ends, values = folded_range(network, expression, widest)
    assert [*ends, *values] == pytest.approx([*whole, *whole], abs=2e-8)


def test_a_point_is_kept_if_its_proposed_combination_is_wrong(monkeypatch):
    points = np.array(
        [[1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 1], [1, 1, 0], [2, 0, 0], [0, 0, 0]], dtype=float
    )
    kept, miss = hulls.extreme_rays(points, Deadline())
    assert sorted(map(tuple, points[kept] > 0)) == sorted(map(tuple, np.eye(3) > 0)) and miss < 1e-12
    wrong = np.tile([0, 1], (6, 1)), np.full((6, 2), 0.5)
    monkeypatch.setattr(hulls, "_combinations", lambda *_: wrong)
    assert sorted(hulls.extreme_rays(points, Deadline())[0]) == [0, 1, 2, 3, 4]


def test_evidence_at_the_end_of_a_many_valued_chain_gives_a_tight_answer():
    random, names = Random(0), [f"x{node}" for node in range(12)]
    lines = [f"variable {name} in {{a, b, c}}" for name in names] + ["network { " + " -> ".join(names) + " }"]
    for node, state in [(0, None), *product(range(1, 12), "abc")]:
        given = f" | x{node - 1} = {state}" if state else ""
        for value, centre in zip("abc", random_row(random, 3), strict=True):
            low, high = centre * Fraction(4, 5), centre * Fraction(9, 10) + Fraction(1, 10)
            lines.append(f"P(x{node} = {value}{given}) in [{low}, {high}]")
    found = plg.parse("\n".join(lines)).query("P(x0 = a | x11 = a)")
    assert found.status == "tight" and 0 < found.lower < found.upper < 1
