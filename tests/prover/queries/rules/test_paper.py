"""The examples of Goldszmidt, Morris and Pearl (1990), with its misprints mended."""

from fractions import Fraction

import pytest
from rule_queries import PENGUINS, ask, exponents, ranks

import plg

SWEDES = "s ~> c; s ~> b; s ~> c and b"


def test_penguin_rules_are_minimal_core_with_the_published_weights():
    found = ranks(PENGUINS)
    assert found.minimal_core
    assert [list(map(str, layer)) for layer in found.partition] == [
        ["b ~> f", "b ~> w"],
        ["p ~> not f", "p ~> b"],
    ]
    assert exponents(PENGUINS) == "2 2 1 1"


@pytest.mark.parametrize(
    ("theory", "query", "epsilon", "z", "me"),
    [
        (PENGUINS, "b and g ~> f", False, True, True),
        (PENGUINS, "p ~> w", False, False, True),
        (PENGUINS, "not w ~> not b", False, True, True),
        (PENGUINS, "p and not w ~> b", False, True, False),
        (PENGUINS, "p and not w ~> not b", False, False, False),
        (PENGUINS, "p and b ~> not f", True, True, True),
        ("true ~> not p; true ~> not q", "p or q ~> not p or not q", False, False, True),
        ("true ~> not (p or q)", "p or q ~> not p or not q", False, False, False),
        ("s ~> c; s ~> b", "s ~> c and b", True, True, True),
        ("s ~> c and b", "s ~> c", True, True, True),
        ("s ~> c; s ~> b", "s and not b ~> c", False, False, True),
        (SWEDES, "s and not b ~> c", False, False, False),
    ],
)
def test_conclusions(theory, query, epsilon, z, me):
    answers = [ask(theory, query, under) for under in ("epsilon", "z", "me")]
    assert [answer.holds for answer in answers] == [epsilon, z, me]
    assert not any(answer.numerical for answer in answers)


def test_winged_penguins_rank_1_against_2():
    (worlds,) = ask(PENGUINS, "p ~> w").evidence
    assert (worlds.verifying.rank, worlds.falsifying.rank) == (1, 2)
    assert sorted(map(str, worlds.verifying.outcomes)) == ["b", "not f", "p", "w"]
    assert list(map(str, worlds.verifying.broken)) == ["b ~> f"]


def test_wingless_penguins_are_birds_with_limit_two_thirds():
    answer = ask(PENGUINS, "p and not w ~> b")
    assert (answer.lower, answer.upper, answer.exact) == (Fraction(2, 3), Fraction(2, 3), True)


def test_the_joint_rule_for_swedes_makes_the_other_two_passive():
    assert ranks(SWEDES).minimal_core is False
    assert exponents(SWEDES) == "0 0 1"
    assert "passive (κ = 0): s ~> c; s ~> b" in ask(SWEDES, "s ~> c").notes


def test_a_rule_that_maximum_entropy_already_concludes_is_passive():
    assert exponents(PENGUINS + "; b and g ~> f") == "2 2 1 1 0"


def test_the_joint_rule_for_swedes_alone_fixes_the_model_at_a_finite_epsilon():
    three, one = (plg.parse(f"{rules}; epsilon = 0.1") for rules in (SWEDES, "s ~> c and b"))
    for theory in (three, one):
        assert theory.query("P(b, c | s)", "me").lower == pytest.approx(0.9)
        assert theory.query("P(b | s)", "me").lower == pytest.approx(0.9 + 0.1 / 3)


def test_maximum_entropy_ignores_the_order_of_causes_in_the_yale_shooting():
    shooting = "loaded0 ~> loaded1; alive1 ~> alive2; fact loaded1 -> not alive2"
    answer = ask(shooting, "loaded0 and alive1 ~> not alive2")
    assert answer.holds is False
    assert 0 < answer.lower < 1
