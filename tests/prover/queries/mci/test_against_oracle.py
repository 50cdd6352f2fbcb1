"""Each extension's bounds are those that the definitions give, by local search and SCIP."""

from dataclasses import replace
from fractions import Fraction

import pytest
from mci_trials import mci_trial, problem

import plg

SAMPLE = {
    "evidence": (1, 2, 3),
    "reports": (0, 2, 4),
    "default_networks": (0, 2, 4),
    "networks": (0, 1, 3),
    "scattered": (0, 3, 4),
    "arithmetic": (0, 3),
}


@pytest.mark.parametrize(("kind", "seed"), [(kind, seed) for kind in SAMPLE for seed in SAMPLE[kind]])
def test_a_tight_answer_is_the_oracle_s(kind, seed):
    assert mci_trial(*problem(kind, seed), seconds=60) in ("proved", "reached")


@pytest.mark.parametrize("shift", [Fraction(-1, 1000), Fraction(1, 20)])
def test_the_oracle_refuses_a_bound_that_is_too_narrow_or_too_wide(monkeypatch, shift):
    query = plg.KnowledgeBase.query

    def shifted(*arguments):
        result = query(*arguments)
        return replace(result, extensions=[replace(e, upper=e.upper + shift) for e in result.extensions])

    monkeypatch.setattr(plg.KnowledgeBase, "query", shifted)
    with pytest.raises(AssertionError):
        mci_trial(*problem("evidence", 1))
