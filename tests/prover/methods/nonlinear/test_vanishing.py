"""A bound of 0 that models reach only along a curve, and least values that are merely tiny."""

from fractions import Fraction as F

import pytest
from random_theories import ask

from plg.semantics.evidence.answers import Status

EVIDENCE = (
    "P(h) in [0.05, 0.1]\nP(h | a) in [0.3, 0.4]\nP(h | b) in [0.2, 0.3]\ndefault evidential h from a, b"
)


def test_a_zero_that_is_reached_along_a_curve_is_marked_numerical():
    answer = ask(EVIDENCE, "P(h | a, not b)", "mci")
    assert (answer.status, answer.lower, answer.numerical, answer.exact) == (Status.TIGHT, 0, True, False)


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
