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


@pytest.mark.parametrize("seed", range(4))
def test_a_long_network_with_a_statement_that_ties_two_nodes_is_settled(seed):
    text, query = network(Random(seed), 20, missing=0.2, width=(10, 50))
    rate = float(plg.parse(text).query("P(v8 | v12)", "me"))
    result = plg.parse(f"{text}\nP(v8 | v12) >= {rate + 0.02:.3f}").run(query, "P(v8 | v12)", under="me")
    assert [each.status for each in result] == ["tight", "tight"]
    assert float(result[1]) == pytest.approx(round(rate + 0.02, 3))


def test_peaks_of_one_height_are_not_called_the_maximum():
    """Either of `a` and `b` may be the rare one."""
    result = plg.parse("indep(a, b)\nP(a, b) = 0.001", time_limit=20).query("P(a)", "me")
    assert result.status == "open"


def _independent(count):
    return f"indep({', '.join(f'a{n}' for n in range(count))})\n"


@pytest.mark.parametrize("count", [3, 6, 30])
@pytest.mark.parametrize(
    ("statements", "query", "value"),
    [
        ("P(a0) = 0.2; fact a1 or not a0", "P(a1, a2)", 0.5),
        ("P(a0) = 0.0001; fact a1 or not a0", "P(not a1)", 0),
        # To empty `a0` costs less entropy than to fill `a1`.
        ("P(a0) <= 0.2; fact a1 or not a0", "P(a0 or a1)", 0.5),
        ("P(a0) <= 0.3; P(a1) >= 0.9; P(a0, not a1) = 0", "P(a0, a1)", 0.3),
        ("P(a0) <= 0.2; P(a1 | a0) = 1", "P(a0, a1)", 0.2),
        ("P(a0) <= 0.2; P(a2) >= 0.7; fact a1 or not a0; fact not (a1 and a2)", "P(a2)", 0.7),
        ("P(a0) <= 0.4; fact not (a0 and a1); P(a1 or a2) >= 0.84", "P(a1)", 0.6),
        # The two maxima agree on this.
        ("P(a2) <= 0.3; fact a0 or a1", "P(a0, a1, a2)", 0.15),
    ],
)
def test_a_fact_makes_some_independent_event_certain(count, statements, query, value):
    result = plg.parse(_independent(count) + statements).query(query, "me")
    assert result.status == "tight"
    assert float(result.lower) == pytest.approx(value, abs=1e-9)


@pytest.mark.parametrize("count", [2, 30])
def test_either_independent_event_may_be_the_certain_one(count):
    assert plg.parse(_independent(count) + "fact a0 or a1").query("P(a0)", "me").status == "open"


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("indep(a, b); indep(c, a | {b}); P(c) in [0.34, 0.45]; P(c | not a or b) >= 0.76", "P(b or c)"),
        ("indep(a, b); P(a, b) = 0.01; P(a) >= 0.1; P(b) <= 0.4", "P(a)"),
    ],
)
def test_forces_too_strong_for_one_proof_are_met_by_branching(text, query):
    result = plg.parse(text).query(query, "me")
    assert result.status == "tight"
    assert float(result.lower) == pytest.approx(best_of_many_starts(text, query), abs=1e-4)
