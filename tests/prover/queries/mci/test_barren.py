"""Leaving out barren atoms changes no extension."""

from random import Random

import pytest
from ordinary_theories import scattered
from random_theories import ask

from plg.prover.methods.defaults import method


@pytest.mark.parametrize("seed", [0, 1, 2, 5])
def test_against_the_whole_theory(monkeypatch, seed):
    text, query = scattered(Random(seed), 5, 1, "default ")
    pruned = ask(text, query, "mci")
    monkeypatch.setattr(method, "without_barren", lambda part, assumed, asked: (part, assumed))
    whole = ask(text, query, "mci")
    assert [each.summary for each in pruned.extensions] == [each.summary for each in whole.extensions]
    assert (pruned.lower, pruned.upper) == pytest.approx((whole.lower, whole.upper), abs=2e-7)


def test_a_default_that_its_atoms_rows_contradict_is_still_blocked():
    (extension,) = ask("P(x | a) = 0.9\nP(x | not a) = 0.1\ndefault indep(x, a)", "P(a)", "mci").extensions
    assert [default.name for default in extension.blocked] == ["indep(x, a)"]
