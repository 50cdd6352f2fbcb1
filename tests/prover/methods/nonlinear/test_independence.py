"""Independence and general arithmetic as hard statements, in queries and in claims."""

from collections import Counter
from contextlib import suppress
from fractions import Fraction as F

import pytest
from circumscription import Unknown
from nonlinear_trials import arithmetic, claim_trial, hard_trial, independence
from random_theories import ask

from plg.semantics.evidence.answers import InconsistentTheory, Status
from plg.semantics.evidence.graphoid import IndependenceProof
from plg.semantics.evidence.mixtures import Mixture
from plg.semantics.evidence.proofs import Model

RATIO = "P(h) = 0.1\nP(e | h) >= 8 * P(e | not h)"
CHAIN = "network { a -> b -> c }"


@pytest.mark.parametrize(
    ("theory", "query", "lower", "upper"),
    [
        (RATIO, "P(h | e)", "8/17", "1"),
        ("P(h) in [0.1, 0.2]\nP(e | h) / P(e | not h) = 4", "P(h | e)", "4/13", "1/2"),
        ("P(a) = 0.5\nP(b) = 0.4\nP(a, b) >= P(a) * P(b)", "P(a | b)", "1/2", "1"),
        ("P(a) in [0.2, 0.9]", "P(a) * P(not a)", "9/100", "1/4"),
        ("indep(a, b)\nP(a) + P(b) = 1", "P(a, b)", "0", "1/4"),
        ("indep(a, b, c)\nP(a) = 0.1\nP(b) = 0.2\nP(c) in [0.3, 0.5]", "P(a or b or c)", "62/125", "16/25"),
        # Independence given an event says nothing given its negation.
        ("indep(a, b | c)\nP(a | c) = 0.3\nP(a | not c) = 0.3", "P(a | b, not c)", "0", "1"),
        ("indep({a}, {b} | {c})\nP(a | not c) = 0.3", "P(a | b, not c)", "3/10", "3/10"),
    ],
)
def test_bounds(theory, query, lower, upper):
    answer = ask(theory, query)
    assert answer.status is Status.TIGHT
    assert F(lower) - F(1, 10**7) <= answer.lower <= F(lower)
    assert F(upper) <= answer.upper <= F(upper) + F(1, 10**7)


def test_an_irrational_optimum_is_enclosed():
    answer = ask("indep(a, b)\nP(a) = P(b)\nP(a, b) <= 0.5", "P(a)")
    assert answer.status is Status.TIGHT
    assert not answer.exact
    assert (answer.upper - F(1, 10**7)) ** 2 < F(1, 2) < answer.upper**2


@pytest.mark.parametrize("under", ["hard", "mci", "me"])
def test_the_only_model_may_be_irrational(under):
    answer = ask("indep(a, b)\nP(a) = P(b)\nP(a, b) = 0.5", "P(a)", under)
    assert (answer.status, answer.numerical) == (Status.TIGHT, True)
    assert (answer.lower, answer.upper) == pytest.approx((0.5**0.5,) * 2, abs=1e-7)


@pytest.mark.parametrize(
    ("theory", "query", "under", "ends"),
    [
        ("", "P(a | b)", "mci", (0, 1)),
        ("indep(a, b | c)\nP(a | c) = 0.3\nP(b | not c) in [0.2, 0.4]", "P(c)", "hard", (0, 1)),
    ],
)
def test_a_bound_that_models_tend_to_is_exact(theory, query, under, ends):
    answer = ask(theory, query, under)
    assert (answer.lower, answer.upper, answer.exact) == (*ends, True)


def test_entropy_finds_one_of_two_symmetric_maxima():
    answer = ask("indep(a, b)\nP(a xor b) = 0.4", "P(a)", "me")
    assert answer.status is Status.OPEN
    assert float((1 - 2 * answer.attained[0]) ** 2) == pytest.approx(0.2, abs=1e-6)


def test_an_independence_can_clash_with_numbers():
    with pytest.raises(InconsistentTheory):
        ask("indep(a, b)\nP(a) = 0.5\nP(b) = 0.5\nP(a, b) = 0.3", "P(a)")


@pytest.mark.parametrize(
    ("theory", "holds"),
    [
        ("0 < P(guilty) < 1\nP(e | guilty) > P(e | not guilty)", True),
        ("0 < P(guilty) < 1\nP(e | guilty) >= P(e | not guilty)", False),
        ("P(guilty) = 0.1\nP(e | guilty) >= 8 * P(e | not guilty)", True),
        ("P(guilty) = 0.1\nP(e | guilty) = 0.99", False),
    ],
)
def test_evidence_raises_a_probability_just_when_it_is_likelier_under_it(theory, holds):
    assert ask(theory, "P(guilty | e) > P(guilty)").holds is holds


@pytest.mark.parametrize(
    ("theory", "claim"),
    [(CHAIN, "indep(a, c | b)"), ("indep({a}, {b})\nindep({a}, {c} | {b})", "indep(a, c)")],
)
def test_an_independence_that_follows_has_a_derivation(theory, claim):
    answer = ask(theory, claim)
    assert answer.holds
    assert any(isinstance(piece, IndependenceProof) for piece in answer.evidence)


def test_an_independence_can_follow_from_the_numbers():
    assert ask("P(a | b) = 0.3\nP(a | not b) = 0.3", "indep(a, b)").holds


@pytest.mark.parametrize(
    ("theory", "claim"),
    [
        (CHAIN, "indep(a, c)"),
        ("indep(a, b | c)", "indep(a, b | not c)"),
        ("indep(a, b)\nindep(a, c)\nindep(b, c)", "indep(a, b, c)"),
    ],
)
def test_an_independence_that_fails_has_a_countermodel(theory, claim):
    answer = ask(theory, claim)
    assert answer.holds is False
    assert any(isinstance(piece, Model | Mixture) for piece in answer.evidence)


@pytest.mark.parametrize(
    ("theory", "claim", "verdicts"),
    [
        ("P(a) = 0.3\nP(b) = 0.6", "indep(a, b)", (False, False, True)),
        ("P(a) = 0.3\nP(b) = 0.6\ndefault indep(a, b)", "indep(a, b)", (False, True, True)),
        ("P(a | b) = 0.3\nP(a | not b) = 0.6\ndefault indep(a, b)", "indep(a, b)", (False, False, False)),
        ("default network { a -> b -> c -> d -> e -> f }", "indep(a, f | c)", (False, True, True)),
        ("default network { a -> b -> c -> d -> e -> f }", "indep(a, f)", (False, False, True)),
    ],
)
def test_independence_under_each_semantics(theory, claim, verdicts):
    assert tuple(ask(theory, claim, under).holds for under in ("hard", "mci", "me")) == verdicts


@pytest.mark.parametrize(
    ("given", "holds"), [("| h", True), ("| {h}", True), ("", False), ("| h or e1", False)]
)
def test_entropy_settles_an_independence_among_many_atoms(given, holds):
    theory = "\n".join(f"P(e{i} | h) = 0.8\nP(e{i} | not h) = 0.3" for i in range(30))
    others = ", ".join(f"e{i}" for i in range(1, 30))
    assert ask(theory, f"indep({{e0}}, {{{others}}} {given})", "me").holds is holds


def outcomes(trial, seeds, kind):
    counts = Counter()
    for seed in range(seeds):
        with suppress(Unknown):
            counts.update(trial(seed, kind))
    return counts


@pytest.mark.parametrize("kind", [independence, arithmetic])
def test_random_bounds_agree_with_z3(kind):
    assert outcomes(hard_trial, 12, kind)["tight"] >= 3


def test_random_claims_agree_with_z3():
    counts = outcomes(claim_trial, 20, independence)
    assert counts["holds: True"] >= 2
    assert counts["holds: False"] >= 5


@pytest.mark.parametrize("under", ["hard", "mci"])
@pytest.mark.parametrize(
    ("query", "least"),
    [("P(a, b)", F("1e-11")), ("P(a, b, c)", F("1e-15")), ("P(atleast(2, a, b, c))", F("1.109998e-9"))],
)
def test_a_product_of_rare_events_is_not_rounded_to_zero(query, least, under):
    theory = "indep(a, b, c)\nP(a) in [1e-5, 2e-5]\nP(b) in [1e-6, 3e-6]\nP(c) in [1e-4, 2e-4]"
    answer = ask(theory, query, under)
    assert answer.status is Status.TIGHT
    assert least * F(999, 1000) <= answer.lower <= least
