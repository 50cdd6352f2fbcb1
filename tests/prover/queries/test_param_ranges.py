from fractions import Fraction

import pytest

import plg

THEORY = "P(h | a) = 0.9; P(h | b) = 0.2; P(k | a) in [0.1, 0.3]; param u, v in [1, 3] as interval\n"


@pytest.mark.parametrize("under", ["hard", "mci", "me"])
def test_bounds_span_those_at_a_grid_of_values(under):
    asked = "u * P(h | a, b) - u * v * P(k | a) + v"
    found = plg.parse(THEORY).query(asked, under)
    grid = [
        plg.parse(THEORY, values={"u": u, "v": v}).query(asked, under) for u in (1, 2, 3) for v in (1, 2, 3)
    ]
    assert (found.lower, found.upper) == (min(r.lower for r in grid), max(r.upper for r in grid))
    assert len(found.extensions) == len(grid[0].extensions) and not found.checked


def test_an_extreme_inside_the_range_is_found():
    found = plg.parse("param u in [0, 1] as interval; P(a) = 0.5").query("u * (1 - u) * P(a)")
    assert found.lower == 0 and Fraction(1, 8) <= found.upper < 0.126


def test_a_param_keeps_one_value_in_all_statements():
    base = plg.parse("param p in [0.2, 0.4] as interval; P(a) = p; P(b) = 2 * p")
    found = base.query("P(b) - P(a)")
    assert (found.lower, found.upper) == (Fraction(1, 5), Fraction(2, 5))
    assert base.query("P(a) <= p").holds
    with pytest.raises(plg.InputError, match="only in the query"):
        base.query("P(a)", "me")


def test_a_claim_with_no_formula_is_decided_over_the_range():
    base = plg.parse(THEORY.replace(" as interval", "") + "P(k | b) in [0.2, 0.4]")
    assert base.query("u * P(k | a) <= P(k | b) + 0.7").holds
    failed = base.query("u * P(k | a) < P(k | b) + 0.7")
    assert failed.holds is False and "it fails at u = 3" in failed.notes


TREATMENTS = """param u in [0.6, 0.9]; param c in [0.05, 0.1]; variable days in 0..4
P(cured | a) in [0.7, 0.8]; P(cured | not a) in [0.5, 0.6]
E(days | a) in [1, 2]; E(days | not a) in [1.5, 2.5]
let gain = u * (P(cured | a) - P(cured | not a)) - c * (E(days | a) - E(days | not a))"""


def test_one_treatment_is_better_at_every_utility():
    found, verdict = plg.parse(TREATMENTS).run("gain", "gain > 0")
    assert found.status == "tight" and verdict.holds
    assert [found.lower, found.upper] == pytest.approx([0.6 * 0.1 - 0.1 * 0.5, 0.9 * 0.3 + 0.1 * 1.5])


def test_a_difference_of_expectations_has_a_proof():
    base = plg.parse(TREATMENTS, values={"u": 0.6, "c": 0.1})
    results = base.run("gain", "gain > 0")
    assert all(result.checked for result in results) and base.verify(text=base.proof(results))
