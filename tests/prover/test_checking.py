"""`checked` says whether the exact checker accepts an answer."""

import pickle
from dataclasses import replace
from fractions import Fraction

import pytest
from proof_samples import SAMPLES

import plg


@pytest.mark.parametrize("name", [name for name in SAMPLES if "clash" not in name])
def test_each_sample_is_checked_also_after_a_worker_sends_it(name):
    answers = plg.parse(SAMPLES[name]).run()
    assert all(answer.checked for answer in answers)
    assert all(replace(answer).checked for answer in pickle.loads(pickle.dumps(answers)))


def test_an_answer_that_its_evidence_does_not_give_is_not_checked():
    bounds, holds, fails, _ = plg.parse(SAMPLES["igor"]).run()
    assert bounds.checked and not replace(bounds, lower=Fraction(1, 5)).checked
    assert not replace(holds, evidence=()).checked and not replace(fails, holds=True).checked


@pytest.mark.parametrize(
    ("theory", "query", "under"),
    [
        ("P(a | b) = 0.3", "P(a | b, c)", "mci"),
        ("P(a | b) = 0.3", "P(a | b, c)", "me"),
        ("a ~> b", "a ~> b", "z"),
        ("param p\nP(a) = p", "P(not a)", "hard"),
        ("indep(a, b)\nP(a) = P(b)\nP(a, b) = 0.5", "P(a) >= 0.7", "hard"),
    ],
)
def test_an_answer_with_no_exact_proof_is_not_checked(theory, query, under):
    answer = plg.parse(theory).query(query, under=under)
    assert answer.status == "tight" and not answer.checked


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("P(a) / (P(b) - 1)", (-1, Fraction(-2, 5))),
        ("P(a) / P(b) >= 0.3", True),
        ("0.3 <= P(a)", False),
        ("P(a or not b) > 0", True),
    ],
)
def test_divisors_and_claims_written_either_way_are_checked(query, expected):
    answer = plg.parse("P(a) in [0.2, 0.4]\nP(b) in [0.5, 0.6]").query(query)
    found = answer.holds if isinstance(expected, bool) else (answer.lower, answer.upper)
    assert answer.checked and found == pytest.approx(expected, abs=1e-7)
