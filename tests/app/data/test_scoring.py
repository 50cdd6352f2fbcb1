"""`rates` and `score` are set against direct counts and sums over the single cases."""

from fractions import Fraction
from pathlib import Path
from random import Random
from statistics import mean

import pytest

import plg

RANDOM = Random(1)
CASES = [
    {"id": n, "band": RANDOM.choice(["low", "mid band", "3"]), "flag": RANDOM.random() < 0.4}
    | {"won": RANDOM.choice(["yes", "no", "no"])}
    for n in range(90)
]


def test_rates_are_the_shares_of_the_cases():
    base = plg.rates(CASES, "won=yes", ["band", "flag"])
    for band in ("low", "mid band", "3"):
        group = [case["won"] == "yes" for case in CASES if case["band"] == band]
        assert base.query(f"P(band = `{band}`)").lower == Fraction(len(group), len(CASES))
        assert base.query("P(won = yes)", given={"band": band}).upper == Fraction(sum(group), len(group))


def test_with_every_cell_revealed_all_three_are_exact():
    found = plg.rates(CASES, "won", "band,flag").score(CASES)
    assert list(found.scores) == ["hard", "mci", "me"] and found.by == ("band", "flag")
    for score in found.scores.values():
        assert (score.covers, score.width, score.worst_error) == (1, 0, 0)
        assert score.worst_brier == pytest.approx(found.least_brier)


def test_the_brier_score_is_the_mean_over_single_cases():
    base = plg.rates(CASES, "won", "band")
    found = base.score(CASES, under="hard,me")
    answers = [float(results[0]) for results in base.run_for(CASES, under="me", ignore="won").results]
    brier = mean((p - (case["won"] == "yes")) ** 2 for p, case in zip(answers, CASES, strict=True))
    assert found.scores["me"].brier == pytest.approx(brier)
    assert found.by == ("band", "flag") and found.scores["hard"][:3] == (1, 1, 1)


def test_several_extensions_allow_only_their_own_values():
    data = {"quaker": [1, 1], "republican": [1, 1], "pacifist": [1, 0], "n": [60, 40]}
    score = plg.load("nixon.plg").score(data, "P(pacifist)", count="n").scores["mci"]
    assert score[:6] == pytest.approx((0, 0, 0.8, 0.4, 0.3, 0.5))


def test_a_kind_that_the_theory_rules_out_is_a_miss():
    found = plg.parse("fact a; P(b) = 0.5").score({"a": [0, 0], "b": [0, 1]}, "P(b)")
    assert found.scores["me"].covers == 0 and "undefined for 1 kind" in str(found)


def test_confidence_intervals_hold_the_rates():
    loose, exact = (plg.rates(CASES, "won", "flag", confidence=level) for level in ("99%", None))
    found = loose.query("P(won | flag)")
    assert found.lower < exact.query("P(won | flag)").lower < found.upper and "0.99)" in loose.text


def test_saved_counts_with_gaps_and_a_total(cli):
    Path("t.csv").write_text("Trial\n\nArm;Won;N\nA;TRUE;1.200\na;false;800\n;true;5\nB;1;0\nTotal;;2005\n")
    ran = cli("rates", "t.csv", "--target", "won", "--by", "arm", "--count", "n")
    assert "P(won | arm = A) = 1200/2000" in ran.out and "P(arm = B) = 0/2000" in ran.out
    assert "left out: 5 of 2005" in ran.err
    assert "--count N" in cli("rates", "t.csv", "--target", "won").err


def test_cells_cannot_add_statements():
    data = {"g": ["x`}\nfact false #", "not", "-1"], "y": [1, 0, 1]}
    base = plg.rates(data, "y", "g")
    assert base.check().consistent and len(base.theory.variables[0].values) == 3
    assert base.score(data).scores["hard"].worst_error == 0


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: plg.rates(CASES, "won=maybe"), "neither yes nor no"),
        (lambda: plg.rates(CASES, "won", "won"), "is the target"),
        (lambda: plg.rates(CASES, "won", "bnad"), "did you mean `band`"),
        (lambda: plg.rates(CASES, "won", count="band"), "column `band`"),
        (lambda: plg.rates(CASES, "won", confidence=95), "a confidence lies"),
        (lambda: plg.rates(CASES, "won").score(CASES, "P(lost)"), "no column for `lost`"),
        (lambda: plg.rates(CASES, "won").score(CASES, "P(won) + 1"), "only a probability"),
        (lambda: plg.rates(CASES, "won").score(CASES, by="won"), "cannot define the kinds"),
    ],
)
def test_a_fault_names_its_cause(call, cause):
    with pytest.raises(plg.InputError, match=cause):
        call()
