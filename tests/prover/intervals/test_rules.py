"""Each rule on a textbook problem, with bounds worked out from the closed form."""

from fractions import Fraction

import pytest

from plg.grammar import parse, parse_query
from plg.prover.budget import Deadline
from plg.prover.intervals.engine import QUICK, IntervalEngine
from plg.prover.intervals.text import derivation_lines
from plg.semantics.language.ranges import Range

IGOR = "habit: P(fights | drunk) = 0.6; P(drunk) = 0.3"


def ask(text, query, effort=600, deadline=None, **options):
    theory = parse(text.replace("; ", "\n"))
    target = parse_query(query, theory).target
    found = IntervalEngine(theory.statements).bounds(target, deadline or Deadline(), effort, **options)
    return found, derivation_lines(found.evidence[0], theory.names)


def ends(found):
    return tuple(None if end is None else str(end) for end in (found.lower, found.upper))


@pytest.mark.parametrize(
    ("text", "query", "lower", "upper"),
    [
        ("P(a) in [0.2, 0.3]", "P(not a)", "7/10", "4/5"),
        ("P(a -> b) = 0.8", "P(b or not a)", "4/5", "4/5"),
        ("P(a) = 0.7; P(b) = 0.6", "P(a, b)", "3/10", "3/5"),
        ("P(a) = 0.1; P(b) = 0.2; P(c) = 0.3", "P(a or b or c)", "3/10", "3/5"),
        ("P(a) = 0.5; P(b) = 0.4; P(a, b) = 0.3", "P(a or b)", "3/5", "3/5"),
        ("P(a) = 0.5; P(a, b) = 0.3", "P(a, not b)", "1/5", "1/5"),
        ("P(a) = 0.6; P(a -> b) = 0.7", "P(b)", "3/10", "7/10"),
        ("P(b | a) = 0.8; P(b) = 0.4", "P(a)", "0", "1/2"),
        ("P(h) = 0.1; P(e | h) in [0.8, 0.9]; P(e | not h) in [0.1, 0.2]", "P(h | e)", "4/13", "1/2"),
        ("P(b | a) = 0.9; P(c | a, b) = 0.5", "P(c | a)", "9/20", "11/20"),
        ("P(b | a) = 0.9; P(c | a) = 0.6", "P(c | a, b)", "5/9", "2/3"),
        ("P(c | a) = 0.9; P(c | b) = 0.8", "P(c | a or b)", "36/49", "13/14"),
        ("P(b | a) = 1; P(a | b) = 0.5; P(c | b) = 0.9", "P(c | a)", "4/5", "1"),
        ("P(a) + 2 * P(b) <= 0.5; P(a) >= 0.1", "P(b)", "0", "1/5"),
        ("P(e | h) >= 8 * P(e | not h); P(e | h) <= 0.4", "P(e | not h)", "0", "1/20"),
        ("fact a -> b; fact b -> c; P(c) = 0.2; P(d | c) = 0.5", "P(a, d)", "0", "1/10"),
        ("variable v in {x, y, z}; P(v = x) = 0.2; P(v = y) in [0.3, 0.4]", "P(v = z)", "2/5", "1/2"),
        (
            "variable v in {x, y, z}; P(v = x) <= 0.5; P(v = y) <= 0.3; P(v = z) <= 0.6; "
            "P(a | v = x) = 0.1; P(a | v = y) = 0.5; P(a | v = z) = 0.9",
            "P(a)",
            "19/50",
            "7/10",
        ),
        ("P(a) = 0.9; P(b) = 0.8; P(c) = 0.1", "P(atleast(2, a, b, c))", "7/10", "9/10"),
        ("P(a) = 0.2; P(b) in [0, 0.5]", "P(a) / P(b)", "2/5", None),
        ("P(a) in [0.2, 0.4]", "P(a) - P(a) + P(b)", "0", "1"),
        ("P(a) in [0.1, 0.2]; P(b) = 0.5; indep(a, b)", "P(a, b)", "1/20", "1/10"),
        ("P(a) = 0.1; P(b) = 0.2; P(c) = 0.5; indep(a, b, c)", "P(a or b or c)", "16/25", "16/25"),
        ("P(a, b) = 0.2; P(c) = 0.5; indep(a and b, c)", "P(c | a, b)", "1/2", "1/2"),
        ("P(a, b) = 0.2; P(c) = 0.5; indep(a and b, c)", "P(c | a)", "1/6", "5/6"),
        ("P(a | b) = 0.3; indep(a, b)", "P(a)", "3/10", "3/10"),
        ("P(a, b) = 0; indep(a, b)", "P(a)", "0", "1"),
        ("P(a | c) = 0.3; P(a | not c) = 0.4; indep(a, b | c)", "P(a | b, not c)", "0", "1"),
        ("P(a | not c) = 0.4; indep({a}, {b} | {c})", "P(a | b, not c)", "2/5", "2/5"),
        ("network { a -> c, b -> c }; P(a) = 0.3", "P(a | b)", "3/10", "3/10"),
        ("network { a -> c, b -> c }; P(a | c) = 0.3", "P(a | b, c)", "0", "1"),
        ("P(h) = 0.2; P(e | h) >= 8 * P(e | not h)", "P(h | e)", "2/3", "1"),
        (
            "P(h) = 0.2; 2 <= P(e | h) / P(e | not h) <= 4; P(f | h) = 3 * P(f | not h); "
            "indep({e}, {f} | {h})",
            "P(h | e, f)",
            "3/5",
            "3/4",
        ),
        (
            "network { h -> e, h -> f }; P(h) = 0.5; P(e | h) = 0.8; P(e | not h) = 0.2; "
            "P(f | h) in [0.6, 0.9]; P(f | not h) = 0.3",
            "P(h | e, f)",
            "8/9",
            "12/13",
        ),
        # The condition b may be impossible, and then the statement says nothing about a.
        ("domain d = {k}; forall x in d: P(a | b(x)) >= P(c) + 0.5; fact not b(k)", "P(c)", "0", "1"),
    ],
)
def test_bounds(text, query, lower, upper):
    assert ends(ask(text, query)[0]) == (lower, upper)


def test_igor_takes_three_lines():
    _, lines = ask(IGOR, "P(fights)", QUICK, enough=Range(lower=Fraction("0.18")))
    assert lines == [
        "1. P(fights | drunk) = 0.6   stated (habit, line 1)",
        "2. P(drunk) = 0.3            stated (line 2)",
        "3. P(fights) >= 0.18         total probability, from 1, 2",
    ]


def test_lines_use_the_users_names_and_cite_only_what_is_needed():
    text = "let both = a and b; fact a -> c; fact d -> c; P(c) <= 0.2; P(d) = 0.1"
    assert ask(text, "P(both)")[1] == [
        "1. P(c) <= 0.2      stated (line 4)",
        "2. P(both) <= 0.2   monotonicity, from 1, given fact a -> c (line 2)",
    ]


@pytest.mark.parametrize("text", ["fact not b", "P(b) + P(c) <= 0", "P(a | b) = 0.2; P(a | b) = 0.3"])
def test_an_impossible_condition_is_reported(text):
    found, lines = ask(text, "P(a | b)")
    assert found.evidence[0].undefined
    assert ends(found) == ("0", "1")
    assert "has no value" in lines[-1]


def test_a_past_deadline_gives_the_trivial_bounds():
    assert ends(ask(IGOR, "2 * P(fights)", deadline=Deadline(0))[0]) == ("0", "2")


def test_defaults_rules_and_parameters_are_ignored():
    text = "param p; P(a) = p; a ~> b; default indep(a, b); P(b | a) = 0.5; P(b) <= 0.9"
    assert ends(ask(text, "P(b)")[0]) == ("0", "9/10")


def test_a_formula_too_wide_for_tables():
    parts = [f"x{n}" for n in range(200)]
    text = "; ".join(f"P({part}) = 0.999" for part in parts)
    assert ends(ask(text, f"P({', '.join(parts)})", 1500)[0]) == ("4/5", "999/1000")
    assert ends(ask(text, f"P(atleast(191, {', '.join(parts)}))", 1500)[0]) == ("49/50", "1")


def test_a_chain_of_facts_longer_than_the_background():
    text = "P(x0) = 0.3; " + "; ".join(f"fact x{n} -> x{n + 1}" for n in range(60))
    assert ends(ask(text, "P(x60)", 5000, enough=Range(lower=Fraction(3, 10)))[0]) == ("3/10", "1")


def test_shared_subformulas_are_not_written_out():
    lets = "; ".join(f"let f{n + 1} = (f{n} or b) and (f{n} or not b)" for n in range(15))
    assert ends(ask(f"P(f0) = 0.3; {lets}", "P(f15)")[0]) == ("3/10", "3/10")


def test_a_long_chain_is_rounded_outward():
    text, value = "P(x0) = 1/3", Fraction(1, 3)
    for n in range(40):
        text += f"; P(x{n + 1} | x{n}) = 96/97; P(x{n + 1} | not x{n}) = 1/89"
        value = value * Fraction(96, 97) + (1 - value) / 89
    found, _ = ask(text, "P(x40)", 4000, enough=Range(value - Fraction(1, 10**9), value + Fraction(1, 10**9)))
    assert value - Fraction(1, 10**12) < found.lower < value < found.upper < value + Fraction(1, 10**12)
    assert found.lower.denominator < 10**40
