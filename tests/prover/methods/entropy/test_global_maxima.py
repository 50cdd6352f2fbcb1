"""A peak that is called the highest is the best that a search from many starts finds."""

from itertools import product
from random import Random

import pytest
from many_starts import ManyStarts
from ordinary_theories import network, scattered

import plg
from plg.grammar import parse, parse_query


def best_of_many_starts(text, query):
    theory = parse(text)
    claims = [statement.claim for statement in theory.statements]
    return ManyStarts(claims, parse_query(query, theory).target, 3).at_greatest_entropy()


@pytest.mark.parametrize("seed", [0, 1, 2, 4])
def test_independences_that_the_statements_pull_against(seed):
    text, query = scattered(Random(seed), 4, 0)
    text += "\nindep(v0, v3 | v1)\nP(v0 | v3, v1, v2) in [0.6, 0.7]"
    result = plg.parse(text).query(query, "me")
    assert result.status == "tight"
    assert float(result.lower) == pytest.approx(best_of_many_starts(text, query), abs=1e-4)


@pytest.mark.parametrize(("seed", "count"), list(product(range(4), (12, 20))))
def test_a_network_with_loops_and_wide_rows_is_settled(seed, count):
    text, query = network(Random(seed), count, missing=0.2, width=(10, 50))
    assert plg.parse(text).query(query, "me").status == "tight"


def test_peaks_of_one_height_are_not_called_the_maximum():
    """Either of `a` and `b` may be the rare one."""
    result = plg.parse("indep(a, b)\nP(a, b) = 0.001", time_limit=20).query("P(a)", "me")
    assert result.status == "open"
