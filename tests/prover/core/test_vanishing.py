"""A bound of 0 that models reach only along a curve, and least values that are merely tiny."""

from fractions import Fraction as F

import pytest
from random_theories import ask

from plg.grammar import parse, parse_query
from plg.prover.core.enclosure import Enclosure
from plg.prover.core.parts import Part
from plg.prover.core.questions import Question
from plg.semantics.evidence.answers import Status


@pytest.mark.parametrize(
    ("theory", "value", "settled"),
    [
        ("indep(a, b)\nP(a) = P(b)", F(1, 10**13), True),
        ("indep(a, b)\nP(a) = P(b)", F(1, 10**11), False),
        ("indep(a, b)\nP(a) >= 1e-7", F(1, 10**13), False),
        ("P(a) = P(b)", F(1, 10**50), False),
    ],
)
def test_zero_counts_as_reached_only_far_below_what_the_numbers_could_give(theory, value, settled):
    parsed = parse(theory)
    question = Question(Part(parsed.statements), parse_query("P(a, b)", parsed).target)
    question.learn(Enclosure(attained=(value, F(1))))
    assert (question.is_settled, question.known.numerical, question.known.exact) == (settled, settled, False)


@pytest.mark.parametrize(
    ("theory", "query", "least"),
    [
        ("indep(a, b, c)\nP(a) >= 1e-9\nP(b) = P(a)\nP(c) = P(b)", "P(a, b, c)", F(1, 10**27)),
        ("P(a) >= 0.001\nP(b) = P(a) * P(a)\nP(c) = P(b) * P(b)", "P(c) * P(c)", F(1, 10**24)),
        ("indep(a, b)\nP(a) >= 1e-15\nP(b) >= 1e-15", "P(a, b)", F(1, 10**30)),
    ],
)
def test_a_tiny_least_value_is_never_a_tight_zero(theory, query, least):
    answer = ask(theory, query, seconds=2)
    assert answer.lower <= least
    assert answer.status is Status.OPEN or answer.lower > least * F(99, 100)
