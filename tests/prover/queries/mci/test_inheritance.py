"""MCI with no declared defaults."""

from collections import Counter
from contextlib import suppress
from fractions import Fraction as F

import pytest
from circumscription import Unknown, inheritance_trial
from random_theories import ask

from plg.semantics.evidence.answers import Status

NEPTUNE = "P(lemon | neptune) = 0.1\nP(lemon | neptune, triton) = 0.05"
NIXON = "P(pacifist | quaker) = 0.9\nP(pacifist | republican) = 0.1"


def spans(answer):
    return sorted((extension.lower, extension.upper) for extension in answer.extensions)


def test_the_more_specific_class_overrides():
    (extension,) = ask(NEPTUNE + "\nP(lemon) <= 0.5", "P(lemon | neptune, triton, wagon)", "mci").extensions
    assert (extension.lower, extension.upper) == (F(1, 20), F(1, 20))
    assert extension.summary == "inherited from (neptune, triton); neptune is overridden"
    assert [default.name for default in extension.adopted] == ["(neptune, triton)"]
    assert [(default.name, default.reason) for default in extension.blocked] == [
        ("neptune", "conflicts with (neptune, triton)"),
        ("true", "passed over, since neptune is more specific and failed"),
    ]


@pytest.mark.parametrize(
    ("theory", "query", "expected"),
    [
        (NIXON, "P(pacifist | quaker, republican)", [("1/10", "1/10"), ("9/10", "9/10")]),
        ("fact a -> b\nP(h | b) in [0.5, 0.8]\nP(h | a) in [0.7, 0.9]", "P(h | a, x)", [("7/10", "4/5")]),
        # The wider class could agree only in the limit where everything is in the narrower one.
        ("P(h | a) in [0.1, 0.4]\nP(h | not a) = 0.6", "P(h | a, x)", [("1/10", "2/5")]),
        # A default may not be met by making it impossible to be a bird and no penguin.
        ("fact penguin -> bird\nP(penguin) = 0.01", "P(penguin | bird)", [("1/100", "1")]),
        # The open end of this range is reached only as a limit.
        ("P(h) in [0.8, 1]\nP(a, not b | h) = 0.3", "P(h | a, b)", [("4/5", "1")]),
        # Each term inherits from its own class.
        ("P(h | a) = 0.7\nP(h | b) = 0.2", "P(h | a, x) - P(h | b, x)", [("1/2", "1/2")]),
        ("variable v in {a, b, c}\nP(h | v != c) = 0.3", "P(h | v = a)", [("3/10", "3/10")]),
        ("P(h | a) = 1e-9", "P(h | a, x)", [("1e-9", "1e-9")]),
    ],
)
def test_extensions(theory, query, expected):
    answer = ask(theory, query, "mci")
    assert answer.status is Status.TIGHT
    assert spans(answer) == [(F(lower), F(upper)) for lower, upper in expected]


def test_random_theories_agree_with_the_definition():
    counts = Counter()
    for seed in range(45):
        with suppress(Unknown):
            counts.update(inheritance_trial(seed, 3))
    assert counts["tight"] >= 20
    assert counts["open"] == 0
