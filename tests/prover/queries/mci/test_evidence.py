"""`default evidential`, against Bayes' rule and against its defaults written out."""

from fractions import Fraction as F
from math import prod
from random import Random

import pytest
from random_theories import ask

from plg.semantics.evidence.answers import Status

TOLERANCE = 2e-7


def evidence(count, start=0):
    return ", ".join(f"e{i}" for i in range(start, count))


def chances(count):
    """P(e | h) and P(e | not h) for each piece. No product of their ratios is 1."""
    return [(F(53 + 2 * i, 100), F(20 + i, 100)) for i in range(count)]


def likelihoods(count, prior="= 0.1"):
    rows = [f"P(e{i} | h) = {a}\nP(e{i} | not h) = {b}" for i, (a, b) in enumerate(chances(count))]
    return "\n".join([f"P(h) {prior}", *rows, f"naive: default evidential h from {evidence(count)}", ""])


def updated(prior, ratios):
    odds = F(prior) / (1 - F(prior)) * prod(ratios)
    return odds / (1 + odds)


def ends(theory, query):
    answer = ask(theory, query, "mci")
    assert answer.status is Status.TIGHT
    assert answer.extensions
    return answer.lower, answer.upper


@pytest.mark.parametrize("count", [2, 5, 20])
@pytest.mark.parametrize("detail", ["", ", tall"])
def test_naive_bayes(count, detail):
    (a, b), *others = chances(count)
    expected = updated("0.1", [(1 - a) / (1 - b), *(a / b for a, b in others)])
    assert ends(likelihoods(count), f"P(h | not e0, {evidence(count, 1)}{detail})") == (expected, expected)


def test_an_interval_for_the_prior():
    ratios = [a / b for a, b in chances(7)]
    found = ends(likelihoods(7, "in [0.01, 0.02]"), f"P(h | {evidence(7)})")
    assert found == (updated("0.01", ratios), updated("0.02", ratios))


@pytest.mark.parametrize("count", [2, 12])
def test_posteriors_combine_by_their_odds(count):
    rows = [f"P(h | e{i}) in [0.2, 0.25]" for i in range(count)]
    theory = "\n".join(["P(h) = 0.1", *rows, f"default evidential h from {evidence(count)}"])
    expected = updated("0.1", [F(9, 4)] * count), updated("0.1", [3] * count)
    assert ends(theory, f"P(h | {evidence(count)})") == pytest.approx(expected, abs=TOLERANCE)


def test_a_hard_conjunction_blocks_only_its_own_defaults():
    (_, b0), (_, b1), *others = chances(12)
    expected = updated("0.1", [F(1, 2) / (b0 * b1), *(a / b for a, b in others)])
    (extension,) = ask(likelihoods(12) + "P(e0, e1 | h) = 0.5", f"P(h | {evidence(12)})", "mci").extensions
    assert (extension.lower, extension.upper) == (expected, expected)
    blocked = [(d.name[:17], d.name[-4:], d.reason) for d in extension.blocked if d.source]
    assert blocked == [
        (f"naive: indep({{e{i}}}", "| h)", "conflicts with the hard statements") for i in (0, 1)
    ]


@pytest.mark.parametrize("count", [3, 12])
def test_uncertain_evidence_interpolates(count):
    (a, b), *others = chances(3)
    ratios = [a / b for a, b in others]
    with_it, without = updated("0.1", [a / b, *ratios]), updated("0.1", [(1 - a) / (1 - b), *ratios])
    expected = F(7, 10) * with_it + F(3, 10) * without
    found = ends(likelihoods(count) + "P(e0 | report) = 0.7", "P(h | report, e1, e2)")
    assert found == (expected, expected)


def test_past_the_limit_the_answer_is_open_and_says_why():
    answer = ask(
        likelihoods(12) + "".join(f"P(e{i} | report) = 0.7\n" for i in range(9)), "P(h | report)", "mci"
    )
    assert (answer.status, answer.lower, answer.upper, answer.extensions) == (Status.OPEN, 0, 1, ())
    assert "too many joint values" in answer.notes[0]


def test_compound_evidence_for_a_value_of_a_variable():
    pieces = ["(a or b)", "(c and d)", "(colour = red)", "e", "f"]
    rows = [f"P({p} | cause = flu) = 0.6\nP({p} | not cause = flu) = 0.3" for p in pieces]
    theory = (
        "variable cause in {flu, cold, none}\nvariable colour in {red, green, blue}\nP(cause = flu) = 0.1\n"
    )
    theory += "\n".join([*rows, f"default evidential cause = flu from {', '.join(pieces)}"])
    (extension,) = ask(theory, f"P(cause = flu | {', '.join(pieces)})", "mci").extensions
    assert (extension.lower, extension.upper) == (F(32, 41), F(32, 41))
    assert extension.adopted[0].name == "indep({a or b}, the rest | cause = flu)"


@pytest.mark.parametrize(("claim", "holds"), [("> 0.5", True), ("> 0.99", False), ("= 0.5", False)])
def test_a_claim_about_the_posterior(claim, holds):
    assert ask(likelihoods(5), f"P(h | {evidence(5)}, tall) {claim}", "mci").holds is holds


@pytest.mark.parametrize("count", [2, 3])
def test_bounds_on_likelihood_ratios_multiply(count):
    rows = [f"P(e{i} | h) >= 3 * P(e{i} | not h)" for i in range(count)]
    theory = "\n".join(["P(h) = 0.1", *rows, f"default evidential h from {evidence(count)}"])
    expected = updated("0.1", [3] * count), 1
    assert ends(theory, f"P(h | {evidence(count)})") == pytest.approx(expected, abs=TOLERANCE)


def test_a_claim_about_posteriors_that_combine():
    theory = "P(h) = 0.1\nP(h | a) = 0.4\nP(h | b) = 0.25\ndefault evidential h from a, b"
    answer = ask(theory, "P(h | a, b) = 2/3", "mci")
    assert answer.holds
    assert [len([d for d in extension.adopted if d.source]) for extension in answer.extensions] == [2]


def random_evidence(seed):
    """Three pieces: their statements, the defaults one by one, and a query."""
    pick, lines = Random(seed), []

    def value():
        low = pick.randint(1, 8)
        return f"= 0.{low}" if pick.random() < 0.85 else f"in [0.{low}, 0.{low}5]"

    lines.append(f"P(h) {value()}")
    for i in range(3):
        forms = pick.choice([(f"e{i} | h", f"e{i} | not h")] * 3 + [(f"h | e{i}",)])
        lines += [f"P({form}) {value()}" for form in forms]
    lines += pick.choice([[], [], [f"P(e0 | e1, h) {value()}"], [f"P(h | e0, e1) {value()}"]])
    written = [
        f"default indep({{e{i}}}, {{{', '.join(f'e{j}' for j in range(3) if j != i)}}} | {side})"
        for i in range(3)
        for side in ("h", "not h")
    ]
    given = [pick.choice(["", "", "not "]) + f"e{i}" for i in pick.sample(range(3), pick.randint(2, 3))]
    return "\n".join([*lines, ""]), "\n".join(written), f"P(h | {', '.join(given)})"


@pytest.mark.parametrize("seed", range(4))
def test_folded_evidence_agrees_with_the_defaults_written_out(seed):
    hard, written, query = random_evidence(seed)
    expected = ends(hard + written, query)
    assert ends(hard + "default evidential h from e0, e1, e2", query) == pytest.approx(
        expected, abs=TOLERANCE
    )


def test_absent_evidence_stays_relevant_under_an_interval_prior():
    theory = (
        "P(h) in [0.05, 0.1]\nP(h | a) in [0.3, 0.4]\nP(h | b) in [0.2, 0.3]\ndefault evidential h from a, b"
    )
    answer = ask(theory, "P(h | a, not b)", "mci")
    assert answer.status is Status.TIGHT
    assert (answer.lower, answer.upper) == pytest.approx((0, 0.4), abs=TOLERANCE)
    assert "a" in [default.name for default in answer.extensions[0].blocked]


def test_a_report_beside_certain_evidence_overrides_it():
    theory = (
        "P(h) = 0.15\nP(h | a) = 0.37\nP(h | b) = 0.43\nP(a | report) = 0.7\ndefault evidential h from a, b"
    )
    answer = ask(theory, "P(h | b, report)", "mci")
    both = F(7, 10) * updated(F(43, 100), [F(37, 63) / F(15, 85)])
    assert answer.status is Status.TIGHT
    # Without `a`, the chance of `h` is anywhere below what `b` alone gives.
    assert (answer.lower, answer.upper) == pytest.approx((both, both + F(3, 10) * F(43, 100)), abs=TOLERANCE)
