"""Small theories whose answers turn on a fine point of the semantics."""

from fractions import Fraction as F

import pytest

import plg

REPORTED = """
default evidential x or y from alarm, smoke
P(x or y) = 0.2
P(alarm | x or y) = 0.9
P(alarm | not (x or y)) = 0.1
P(alarm | call) = 0.5
"""


def ends(text, query, under="hard"):
    found = plg.parse(text).query(query, under)
    assert found.status == "tight"
    return found.lower, found.upper


@pytest.mark.parametrize("event", ["x or y", "y or x", "not x -> y"])
def test_a_respelt_hypothesis_still_weighs_its_report(event):
    jeffrey = (F(18, 26) + F(2, 74)) / 2
    assert ends(REPORTED, f"P({event} | call)", "mci") == pytest.approx((jeffrey, jeffrey), abs=1e-7)


def test_a_strict_claim_is_judged_on_open_minded_models():
    base = plg.parse("P(b) = 0.5")
    assert base.query("P(a) > 0", "mci").holds and not base.query("P(a) > 0").holds


def test_an_unstated_overall_rate_leaves_a_stated_one_alone():
    text = "P(h | c) in [0.1, 0.4]\nP(h | not c) = 0.15\n"
    assert ends(text, "P(h | c)", "mci") == (F("0.1"), F("0.4"))
    assert ends(text + "P(h) in [0, 1]", "P(h | c)", "mci") == (F("0.15"), F("0.15"))


def test_a_mutual_default_gives_way_only_between_the_linked_members():
    names = [f"u{number}" for number in range(30)]
    text = f"default indep({', '.join(names)})\nP(u0, u1) = 0.05\n"
    text += "".join(f"P({name}) = 0.1\n" for name in names)
    assert ends(text, "P(u0, u1, u2, u3)", "mci") == pytest.approx((0.0005, 0.0005), abs=1e-7)


def test_a_tiny_bound_is_not_a_tight_zero():
    text = "indep(a, b, c)\nP(a) >= 1e-5\nP(b) >= 1e-5\nP(c) >= 1e-5"
    assert ends(text, "P(a, b, c)")[0] == pytest.approx(1e-15, rel=1e-3, abs=0)


def test_a_certainty_that_follows_from_an_independence_is_exact():
    assert ends("indep(a, b)\nfact a -> b\nP(a) >= 0.3", "P(b)") == (1, 1)


def test_nearly_certain_is_not_certain():
    assert plg.parse("P(fail) = 5e-10").query("P(not fail) = 1", "me").holds is False


RULED_OUT = "P(a) = 0.4\nP(b) = 0.6\nP(a or b) = 1\noptional P(c | a, b) = 0.5\n"


def test_an_optional_statement_is_dropped_when_numbers_rule_its_condition_out():
    base = plg.parse(RULED_OUT + "query P(c)")
    assert [str(each.claim) for each in base.check().dropped] == ["P(c | a, b) = 0.5"]
    assert base.verify(text=base.proof())
    assert plg.parse(RULED_OUT.replace("optional ", "")).check(repair=False).consistent is False


def test_a_symbolic_answer_drops_it_too():
    text = "param p\n" + RULED_OUT.replace("0.5", "p") + "P(d) = p"
    assert plg.parse(text).query("P(d)").status == "tight"


@pytest.mark.parametrize(
    "text", ["P(b) >= 0\noptional P(f | b) = 0.9\noptional P(f | b) = 0.2", RULED_OUT + "P(a) = 0.5"]
)
def test_a_clash_beside_optional_statements_has_a_proof(text):
    base = plg.parse(text)
    assert base.check(repair=False).consistent is False and base.verify(text=base.proof())


def test_a_proof_cannot_use_the_condition_of_a_statement_that_may_be_dropped():
    strict = plg.parse(RULED_OUT.replace("optional ", ""))
    assert strict.verify(text=strict.proof())
    assert not plg.parse(RULED_OUT).verify(text=strict.proof())


@pytest.mark.parametrize(
    ("query", "cause"), [("P(b) / P(a)", "(it divides by zero)"), ("P(b | a)", "condition is impossible")]
)
def test_an_undefined_answer_names_its_cause(query, cause):
    assert cause in str(plg.parse("P(a) = 0").query(query))
