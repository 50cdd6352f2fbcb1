"""Declared defaults, their priorities and their conflicts."""

from collections import Counter
from contextlib import suppress
from fractions import Fraction as F

import pytest
from circumscription import Unknown
from nonlinear_trials import defaults_trial
from random_theories import ask

from plg.semantics.errors import InputError
from plg.semantics.evidence.answers import Status

RIVALS = """
P(flies | bird) = 0.9
P(flies | heavy) = 0.2
kind: default indep(flies, heavy | bird)
weight: default indep(flies, bird | heavy)
"""
BOTH = "P(flies | bird, heavy)"


def blocked(extension):
    return {default.name: default.reason for default in extension.blocked if default.source}


def test_a_default_narrows_the_hard_answer():
    theory = "P(a) = 0.5\nP(b) in [0.2, 0.4]\ndefault indep(a, b)"
    hard, presumed = (ask(theory, "P(a, b)", under) for under in ("hard", "mci"))
    assert (hard.lower, hard.upper) == (0, F(2, 5))
    assert (presumed.lower, presumed.upper) == (F(1, 10), F(1, 5))


def test_a_default_is_not_met_by_emptying_a_condition():
    (extension,) = ask("P(a | b) = 0.7\nP(a | not b) = 0.2\nd: default indep(a, b)", "P(b)", "mci").extensions
    assert blocked(extension) == {"d": "conflicts with the hard statements"}


def test_rivals_give_an_extension_each_and_name_each_other():
    found = {extension.lower: blocked(extension) for extension in ask(RIVALS, BOTH, "mci").extensions}
    assert found == {F(9, 10): {"weight": "conflicts with kind"}, F(1, 5): {"kind": "conflicts with weight"}}


def test_prefer_settles_a_conflict():
    answer = ask(RIVALS + "prefer weight > kind", BOTH, "mci")
    assert (answer.lower, answer.upper, len(answer.extensions)) == (F(1, 5), F(1, 5), 1)


def test_a_cycle_of_preferences_is_an_error():
    with pytest.raises(InputError, match="cycle"):
        ask(RIVALS + "prefer weight > kind\nprefer kind > weight", BOTH, "mci")


def test_the_more_specific_condition_outranks():
    theory = """
        fact penguin -> bird
        fact tweety -> penguin
        P(flies | bird) = 0.9
        P(flies | penguin) = 0.1
        general: default indep(flies, tweety | bird)
        specific: default indep(flies, tweety | penguin)
    """
    (extension,) = ask(theory, "P(flies | tweety)", "mci").extensions
    assert (extension.lower, extension.upper) == (F(1, 10), F(1, 10))
    assert blocked(extension) == {"general": "conflicts with specific"}


def test_an_independence_is_derived_from_the_adopted_defaults():
    answer = ask("default indep({a}, {b})\ndefault indep({a}, {c} | {b})", "indep(a, c)", "mci")
    assert answer.holds
    assert "contraction" in [step.rule for step in answer.evidence[0].steps]


def test_thirty_linked_defaults_with_three_conflicts():
    lines = [f"P(a{i}) = 0.5\ndefault indep(a{i}, a{i + 1})" for i in range(24)]
    for i in (2, 7, 12):
        lines += [f"P(a{i} | q{i}) = 0.6", f"P(a{i} | r{i}) = 0.4"]
        lines += [f"default indep(a{i}, r{i} | q{i})", f"default indep(a{i}, q{i} | r{i})"]
    answer = ask("\n".join(lines), "P(a0, a1)", "mci")
    assert (answer.status, answer.lower, answer.upper) == (Status.TIGHT, F(1, 4), F(1, 4))
    assert [len(blocked(extension)) for extension in answer.extensions] == [3] * 8


def test_random_defaults_agree_with_every_order_of_adoption():
    counts = Counter()
    for seed in range(16):
        with suppress(Unknown):
            counts.update(defaults_trial(seed))
    assert counts["tight"] >= 5
    assert counts["2 extensions"] >= 2
