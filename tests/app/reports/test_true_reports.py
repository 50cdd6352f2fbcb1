"""What reports say of why a default failed, of what ME leans on, and of small or awkward numbers."""

import pickle

import pytest

import plg
from plg.prover.engine import Prover


def compared(theory, query):
    return plg.parse(theory).compare(query)


def test_a_blocked_default_names_only_what_blocks_it():
    theory = "P(h | a) = 0.9\nP(h | b, c) = 0.1\nP(d | a) = 0.5\nP(c | b) = 0.3"
    text = str(plg.parse(theory).explain("P(h | a, b, c)", under="mci"))
    assert "conflicts with (b, c), given P(h | a) = 0.9 and P(h | b, c) = 0.1\n" in text + "\n"


def test_records_and_results_give_the_same_minimal_reasons(monkeypatch):
    theory = plg.parse("P(h | a) = 0.9\nP(h | b, c) = 0.1\nP(d | a) = 0.5\nP(c | b) = 0.3")
    least = "conflicts with (b, c), given P(h | a) = 0.9 and P(h | b, c) = 0.1"
    with monkeypatch.context() as patch:
        patch.delattr(Prover, "with_least_reasons")  # A plain report has no use for it.
        result = theory.query("P(h | a, b, c)", "mci")
        assert "overridden" in str(result)
    from_a_worker = pickle.loads(pickle.dumps(result))
    for each in (result, from_a_worker):
        assert [d.reason for d in each.extensions[0].blocked] == [least]
        assert each.as_dict()["extensions"][0]["reasons"] == [least]
    assert least in str(theory.compare("P(h | a, b, c)").as_dict())


def test_a_member_of_a_mutual_independence_is_set_against_the_rest():
    theory = plg.parse("default indep(a, b, c, d | e)\nP(a | b, e) = 0.9\nP(a | e) = 0.1")
    (extension,) = theory.query("P(a | c, e)", "mci").extensions
    assert [d.name for d in extension.blocked] == ["indep({a}, the rest | e)", "indep({b}, the rest | e)"]


def test_the_overall_rates_of_two_terms_are_told_apart():
    (extension,) = plg.parse("P(a) = 0.2\nP(b) = 0.3").query("P(a | x) + P(b | y)", "mci").extensions
    assert (
        extension.summary == "inherited from the overall rate for P(a | x) and the overall rate for P(b | y)"
    )


def test_me_at_the_ends_of_rare_events():
    report = compared("default indep(a, b)\nP(a) in [0.001, 0.002]\nP(b) in [0.01, 0.02]", "P(a, b)")
    assert "ME sits at the ends of 2 stated intervals: P(a) = 0.002 and P(b) = 0.02." in str(report)
    assert "on a log scale" in str(report) and report.figure().axes[0].get_xscale() == "log"
    assert "ME sits" not in str(compared("P(a) in [0.4, 0.6]", "P(a)"))


def test_a_base_rate_is_named_only_if_the_answer_rests_on_it():
    theory = "P(positive | ill) = 0.9\nP(positive | not ill) = 0.1"
    (study,) = compared(theory, "P(ill | positive)").as_dict()["comparisons"]
    assert study["base_rates"] == [{"term": "P(ill)", "value": 0.5, "at_half": pytest.approx(0.75)}]
    assert study["empty"] and "nobody gave" not in str(compared(theory, "P(positive | ill)"))
    assert "empty" not in str(compared(theory, "P(positive | ill, tall)"))


def test_an_open_me_answer_shows_the_best_model_found():
    result = plg.parse("indep(a, b)\nP(a, b) = 0.001").query("P(a)", "me")
    assert "(best found) open; the true value lies in [0.001, 1]" in str(result)


@pytest.mark.parametrize(
    ("interval", "headline"),
    [
        ("[1/3, 2/3]", "[1/3, 2/3] = [~0.333333, ~0.666667]"),
        ("[0.18, 2/11]", "[0.18, ~0.181818] = [9/50, 2/11]"),
        ("[367/1731, 1]", "[~0.212016, 1] = [367/1731, 1]"),
    ],
)
def test_an_answer_has_one_notation(interval, headline):
    assert str(plg.parse(f"P(a) in {interval}").query("P(a)")).endswith(headline)
