"""Maximum entropy by factors, made to answer theories small enough to check."""

from collections import Counter

import pytest
from linear_trials import entropy_trial

import plg
from plg.grammar import parse, parse_query
from plg.prover.budget import Deadline
from plg.prover.core import parts
from plg.prover.core.questions import Question
from plg.prover.methods.entropy.values import suits_factors
from plg.semantics.errors import TooWide


def too_wide(*_):
    raise TooWide


def test_the_fitted_model_is_the_maximum_or_else_the_answer_is_open(without):
    without("TableEntropy")
    counts = sum((entropy_trial(seed, 3, seed % 4 == 0) for seed in range(24)), Counter())
    assert counts["tight"] >= 4


def ladder(rungs):
    lines = ["P(x0) in [0.3, 0.35]", "fact x1 -> x0 or x2", "P(x4 | x0, x1) = 1"]
    for atom in range(2, rungs):
        lines += [f"P(x{atom} | x{atom - back}) in [0.6, 0.7]" for back in (1, 2)]
    return "\n".join(lines)


@pytest.mark.parametrize("query", ["P(x7)", "P(x1 | x9, not x4)", "P(x3 xor x8 xor unknown)"])
def test_factors_and_cones_give_one_model(without, query):
    on_a_cone = plg.parse(ladder(12)).query(query, "me")
    without("TableEntropy")
    by_factors = plg.parse(ladder(12)).query(query, "me")
    assert by_factors.status == "tight" and abs(by_factors.lower - on_a_cone.lower) < 1e-8


def test_a_condition_that_only_the_numbers_rule_out_gets_no_value(without):
    without("TableEntropy")
    answer = plg.parse("P(a) = 0.3\nP(a, b) = 0.3").query("P(c | a, not b)", "me")
    assert answer.status == "undefined"


@pytest.mark.parametrize(("more", "consistent"), [("", True), ("\nP(x5) >= 0.99", None)])
def test_a_rounded_fit_shows_consistency_and_nothing_else(monkeypatch, without, more, consistent):
    monkeypatch.setattr(parts.Part, "cone", too_wide)
    without("ColumnGeneration")
    theory = plg.parse(ladder(12) + more)
    assert theory.check().consistent is consistent
    assert not consistent or theory.verify(text=theory.proof())


def test_tables_go_first_where_the_facts_leave_few_cells():
    """Each class lies within all before it, so one table of 16,384 cells has 15 possible ones."""
    facts = [f"fact c{inner} -> c{outer}" for inner in range(14) for outer in range(inner)]
    rates = [f"P(c{inner} | c{outer}) <= 0.9" for inner in range(14) for outer in range(inner)]
    for lines, suits in ((facts, False), (rates, True)):
        theory = parse("\n".join(lines))
        question = Question(parts.Part(theory.statements), parse_query("P(c3)", theory).target)
        assert suits_factors(question, Deadline()) is suits
