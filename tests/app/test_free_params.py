"""A param without a value makes symbolic only the answers that it can reach."""

from fractions import Fraction as F

import pytest

import plg

PONENS = "param p, q\nP(a) = p\nP(a -> b) = q\n"
CARS = "P(lemon | neptune) = 0.1\nP(lemon | neptune, triton) = 0.05\nindep(red, old)\nP(red) = P(old)\n"
MINE = "P(lemon | neptune, triton, wagon)"


def test_another_part_is_answered_as_if_it_stood_alone():
    both, alone = plg.parse(PONENS + CARS), plg.parse(CARS)
    assert both.compare(MINE).format("csv") == alone.compare(MINE).format("csv")
    assert str(both.graph(MINE)) == str(alone.graph(MINE))
    assert both.query(MINE, "mci").lower == F(1, 20)
    assert "all values of the params" in both.query(MINE).notes[-1]
    assert "line 5" in str(both.explain("P(lemon | neptune, triton)"))
    assert both.check().notes == ("it has a model just where p + q >= 1",)


@pytest.mark.parametrize("query", ["P(b)", "P(c)", "P(c, lemon)", "p * P(lemon)"])
def test_whatever_a_chain_of_statements_joins_to_a_param_stays_symbolic(query):
    assert plg.parse(PONENS + "fact b -> c\nP(lemon) = 0.5").query(query).symbolic


def test_a_part_that_no_values_can_mend_refuses_every_query():
    with pytest.raises(plg.InconsistentTheory):
        plg.parse("param p\nP(a) = p\nP(a, b) = p + 0.1\nP(c) = 0.5").query("P(c)")


def test_a_clash_among_the_numbers_is_named_while_a_param_waits():
    base = plg.parse(PONENS + "P(c) = 0.2")
    with pytest.raises(plg.InconsistentTheory) as refusal:
        base.tell("P(c, a) = 0.4")
    assert [statement.span.line for statement in refusal.value.consistency.clash] == [4, 5]


def test_a_rule_query_holds_whatever_the_params_are():
    (note,) = plg.parse(PONENS + "bird ~> fly").query("bird ~> fly").notes[-1:]
    assert "at all values of the params" in note
