"""Polynomial claims are set against textbook results, and against z3."""

from collections import Counter
from fractions import Fraction

import pytest
from random_claims import Claims

import plg
from plg.grammar import parse
from plg.prover.budget import Deadline
from plg.prover.core.parts import Part
from plg.prover.methods.polynomial.refuting import refutation
from plg.semantics.evidence.answers import InconsistentTheory
from plg.semantics.evidence.mixtures import Mixture

SCREENED = "indep(a, b | c) and indep(a, b | not c)"
THEOREMS = {
    "an identity": "P(h | e) = P(e | h) * P(h) / (P(e | h) * P(h) + P(e | not h) * P(not h))",
    "modulo an independence": "P(a | b, c) = P(a | c) assuming indep(a, b | c)",
    "degree four": f"P(a | b) > P(a) assuming {SCREENED} and P(a | c) > P(a) and P(b | c) > P(b)",
    "a square": "P(a, b) - P(a) * P(b) <= 1/4",
    "a square beside a cell": "P(a) * P(not a)^2 <= 4/27",
    "two blocks": "2 * P(a) * P(b) <= P(a)^2 + P(b)^2",
    "factors": "P(b | a) != P(b) assuming P(a | b) != P(a)",
    "a divisor of either sign": "(P(a)^2 - P(b)^2) / (P(a) - P(b)) = P(a) + P(b)",
    "a disjunction": f"indep(a, c) or indep(b, c) assuming {SCREENED} and indep(a, b)",
    "mutual independence": "P(a or b or c or d) = 1 - P(not a) * P(not b) * P(not c) * P(not d) "
    "assuming indep(a, b, c, d)",
    "a network": "P(d | a) > P(d) assuming network { a -> b -> c -> d } "
    "and P(b | a) > P(b) and P(c | b) > P(c) and P(d | c) > P(d)",
    "an empty cell": "P(a) = 0 or P(a) = 1 assuming indep(a, a)",
}


@pytest.mark.parametrize("claim", THEOREMS.values(), ids=THEOREMS)
def test_a_theorem_is_proved_and_its_proof_verifies(claim):
    base = plg.parse(f"prove {claim}")
    (result,) = results = base.run()
    assert result.holds
    assert base.verify(text=base.proof(results))


def test_a_value_that_products_force_is_exact():
    base = plg.parse("P(p | p <-> q) = P(p | p xor q)\nP(q | p <-> q) = P(q | p xor q)")
    result = base.query("P(p)")
    assert (result.lower, result.upper, result.exact, result.checked) == (0.5, 0.5, True, True)


def test_a_clash_that_is_tight_along_a_surface_is_found():
    found = plg.parse("P(a | b) > P(a)\nP(c | a) = 0.3\nP(b | a) <= P(b)").check(repair=False)
    assert found.consistent is False
    assert [statement.span.line for statement in found.clash] == [1, 3]


@pytest.mark.parametrize("statement", ["P(a) / P(a) <= 1/2", "P(a) / P(a) = 2", "P(a) / P(a) = 0"])
def test_a_statement_that_cancels_to_a_false_one_is_refuted(statement):
    assert refutation(Part(parse(statement).statements), (), Deadline())


def test_an_equation_that_is_linear_in_no_cell_has_an_exact_model():
    result = plg.parse("P(b) / P(not a, c) = 1.37 * P(c) * P(a)").query("P(b | c) <= 0.123")
    assert result.holds is False and result.checked


@pytest.mark.parametrize(
    ("claim", "holds"),
    [
        ("P(a or b) = p + q - p * q assuming indep(a, b) and P(a) = p and P(b) = q", True),
        ("k^2 * P(a) + P(b)^2 >= 2 * k * P(a) * P(b)", True),
        ("P(a) * P(b) >= p * P(a) * P(b)", True),
        ("P(a) * P(b) >= k * P(a) * P(b)", False),
        ("k * P(a) * P(b) >= -1000", False),
    ],
)
def test_a_param_with_no_value_takes_every_value_in_its_range(claim, holds):
    assert plg.parse("param p, q in [0, 1]\nparam k").query(claim).holds is holds


def test_a_theorem_is_found_within_a_long_theory():
    chain = "".join(f"P(x{i + 1} | x{i}) > P(x{i + 1})\n" for i in range(6))
    assert plg.parse(chain).query("P(not x3 | not x4) > P(not x3)").holds


def test_a_countermodel_has_small_fractions():
    result = plg.parse("P(b | a) > P(b)\nP(c | b) > P(c)").query("P(c | a) > P(c)")
    (model,) = [each for each in result.evidence if isinstance(each, Mixture)]
    assert result.holds is False and sum(model.weights) <= 12


def test_a_claim_that_fails_by_very_little_is_not_proved():
    assert plg.parse("").query(f"P(a) * P(not a)^2 <= {Fraction(4, 27) - Fraction(1, 10**12)}").holds is False


@pytest.mark.parametrize("atoms", [2, 3, 4])
def test_random_claims_agree_with_z3(atoms):
    counts = Counter()
    for seed in range(30):
        problem = Claims(seed, atoms).problem()
        if (truth := problem.verdict(steps=100_000)) is None:
            continue
        try:
            result = plg.parse(problem.theory).query(problem.claim)
            found = "empty" if result.status == "undefined" else result.holds
            assert result.checked or result.numerical, problem[:2]
        except InconsistentTheory:
            found = "empty"
        assert found == truth, problem[:2]
        counts[found] += 1
    assert counts[False] >= 5 and counts.total() > counts[False]
