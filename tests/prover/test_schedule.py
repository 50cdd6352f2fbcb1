"""The scheduler, and one suite that every method in its table must pass."""

import os
import subprocess
import sys
from fractions import Fraction as F

import pytest

import plg
from plg.prover import budget, schedule
from plg.prover.core.enclosure import Enclosure
from plg.prover.core.questions import FIRST, SURE, Method, Trait
from plg.semantics.errors import GaveUp, InvalidProof, RejectedProofWarning

CHAIN = "P(x0) = 0.5\n" + "".join(
    f"P(x{i + 1} | x{i}) = 0.8\nP(x{i + 1} | not x{i}) = 0.3\n" for i in range(5)
)
LINKS = "network { x0 -> x1 -> x2 -> x3 -> x4 -> x5 }\n"
FIVE = (
    "".join(f"P(h | {e}) = 0.75\n" for e in "abcde") + "P(h) = 0.5\ndefault evidential h from a, b, c, d, e"
)
REPORT = "P(h | a) = 0.8\nP(h | not a) = 0.2\nP(a) = 0.5\nP(a | r) = 0.75\ndefault evidential h from a"
PAIR = "indep(a, b)\nP(a) = 0.5\nP(b) in [0.2, 0.4]\n"

WIDE = " or ".join(f"e{n}" for n in range(13))
EVENTS = "".join(f"P(e{n}) = 0.5\n" for n in range(13))

# Each truth is worked out by hand. Along the chain, P(x_n) = 0.6 - 0.1 / 2^n.
PROBLEMS = [
    ("hard", "P(a) = 0.8\nP(b | a) = 0.5", "P(b)", ("0.4", "0.6")),
    ("hard", "P(a) = 0.8\nP(b) = 0.7", "P(a) - P(a, b)", ("0.1", "0.3")),
    ("hard", "P(a | c) + P(b | c) = 1.5", "P(a | c) + P(b | c) - P(a | not c)", ("0.5", "1.5")),
    ("hard", "P(a) = 0.8\nP(b) = 0.7", "P(a, b) >= 0.4", True),
    ("hard", "P(a) = 0.8\nP(b) = 0.7", "P(a, b) >= 0.6", False),
    ("hard", "P(a) = 0.3\nP(a, b) = 0.3", "P(c | a, not b)", "undefined"),
    ("hard", CHAIN, "P(x5)", ("0.596875", "0.596875")),
    (
        "hard",
        CHAIN.replace("= 0.8", ">= 0.8").replace("= 0.3", "<= 0.3").replace("= 0.5", ">= 0.5"),
        "P(x1)",
        ("0.4", "1"),
    ),
    ("hard", CHAIN + LINKS, "P(x2 | x0)", ("0.7", "0.7")),
    ("hard", CHAIN + LINKS, "indep(x0, x5 | x3)", True),
    ("hard", PAIR, "P(a, b) >= P(a) * P(a)", False),
    ("hard", PAIR, "P(a or b)", ("0.6", "0.7")),
    ("hard", PAIR + "P(c, d, e | a) = 0.5", "P(a, b)", ("0.1", "0.2")),
    ("hard", "P(a) = 0.9999\nP(b) >= 0.9999", "P(a, b)", ("0.9998", "0.9999")),
    ("hard", PAIR, "P(a, b) <= 0.2", True),
    ("hard", PAIR + "indep(c, d, e)\nP(c) = 0.5\nP(d) = 0.5", "P((a and b) or (c and d))", ("0.25", "0.45")),
    ("hard", "indep({a, b}, {c})\nP(a) = 0.5\nP(b) = 0.25\nP(c) = 0.5", "P(a or b or c)", ("0.75", "0.875")),
    ("mci", "P(h | a) in [0.2, 0.3]", "P(h | a, x)", ("0.2", "0.3")),
    ("mci", "P(h | a) = 0.9\nP(h | b) = 0.1", "P(h | a, b)", ("0.1", "0.9")),
    ("mci", "P(h | a) in [0.1, 0.4]\nP(h | not a) = 0.6", "P(h | a, x)", ("0.1", "0.4")),
    ("mci", CHAIN + "default " + LINKS, "P(x2 | x0, y)", ("0.7", "0.7")),
    ("mci", REPORT, "P(h | r)", ("0.65", "0.65")),
    ("mci", FIVE, "P(h | a, b, c, d, e)", ("243/244", "243/244")),
    ("mci", FIVE + "\nP(a) = 0.5", "P(h | a, b, c, d, e)", ("243/244", "243/244")),
    ("mci", CHAIN + "P(x2 | x1, x0) = 0.9\ndefault " + LINKS, "P(x1 | x0)", ("0.8", "0.8")),
    ("mci", CHAIN + "P(x0, x2) = 0.45\ndefault " + LINKS, "P(x1 | x0)", ("0.8", "0.8")),
    ("me", "P(a) = 0.8\nP(b | a) = 0.25", "P(b)", ("0.3", "0.3")),
    ("me", "prior igor\nfact drunk", "P(fights)", ("0.6", "0.6")),
    ("hard", EVENTS, f"P({WIDE})", ("0.5", "1")),
    ("me", EVENTS, f"P({WIDE})", ("8191/8192", "8191/8192")),
    ("me", "P(a) = 0.8", "P(not a)", ("0.2", "0.2")),
    ("me", CHAIN, "indep(x0, x2 | x1)", True),
    ("me", CHAIN, "indep({x0, x1}, {x3})", False),
    ("me", CHAIN + LINKS, "P(x2 | x0)", ("0.7", "0.7")),
]


# The complement is asked only after a long search. This value is 1 - p / (2 - p), for any p > 0.
CURVE = "hard", "indep(a, b)\nP(a) = P(b)", "P(not a or not b | a or b)", ("0", "1")


class Leading:
    """A method that goes before all the others, and whose findings are noted."""

    def __init__(self, method):
        self.method, self.under, self.traits, self.applies = (
            method,
            method.under,
            method.traits,
            method.applies,
        )
        self.findings = []

    def prospect(self, question, allowance):
        return 100 * FIRST

    def steps(self, question, allowance, ask):
        # A search for a proof that does not exist would keep the others waiting for ever.
        allowance = allowance.at_most(budget.SECOND / 3) if question.target is None else allowance
        for found in self.method.steps(question, allowance, ask):
            self.findings.append(found)
            yield found


@pytest.mark.parametrize("method", schedule.METHODS, ids=lambda method: type(method).__name__)
def test_each_method_contributes_and_changes_no_answer_by_going_first(monkeypatch, method):
    leading = Leading(method)
    monkeypatch.setattr(schedule, "METHODS", (leading, *(m for m in schedule.METHODS if m is not method)))
    for under, theory, query, truth in [CURVE] if type(method).__name__ == "Complement" else PROBLEMS:
        if under != method.under[0]:
            continue
        result = plg.parse(theory).query(query, under)
        if isinstance(truth, tuple):
            assert result.status == "tight", (theory, query)
            assert (result.lower, result.upper) == pytest.approx(tuple(map(F, truth)), abs=1e-7), (
                theory,
                query,
            )
        else:
            assert (result.status if truth == "undefined" else result.holds) == truth, (theory, query)
    assert any(found != Enclosure(reasons=found.reasons) for found in leading.findings)


class Stub(Method):
    traits = Trait.NONE

    def __init__(self, steps):
        self.steps = steps

    def applies(self, question):
        return question.expression is not None

    def prospect(self, question, allowance):
        return SURE


def endless(question, allowance, ask):
    while True:
        allowance.check(100)
    yield


def only(monkeypatch, *methods):
    """Keep what consistency needs, and the given methods."""
    kept = [method for method in schedule.METHODS if type(method).__name__ == "BranchAndPrune"]
    monkeypatch.setattr(schedule, "METHODS", (*kept, *methods))


def test_an_open_answer_says_that_the_methods_ran_out(monkeypatch):
    def stuck(question, allowance, ask):
        raise GaveUp("it is stuck")

    only(monkeypatch, Stub(stuck))
    result = plg.parse("P(a) = 0.3").query("P(a, b)")
    assert (result.status, result.lower, result.upper) == ("open", 0, 1)
    assert "no method is left (it is stuck); more time would not help" in result.notes[-1]


def test_an_open_answer_blames_the_clock_only_once_it_has_run_out(monkeypatch):
    ticks = iter(range(10**9))
    monkeypatch.setattr(budget, "monotonic", lambda: next(ticks) / 1000)
    only(monkeypatch, Stub(endless))
    result = plg.parse("P(a) = 0.3", time_limit=10).query("P(a, b)")
    assert result.status == "open" and "the time limit was reached" in result.notes[-1]
    assert next(ticks) >= 9500


def test_a_method_that_never_ends_does_not_hold_up_the_others(monkeypatch):
    monkeypatch.setattr(schedule, "METHODS", (Stub(endless), *schedule.METHODS))
    result = plg.parse("P(a) = 0.3\nP(b) = 0.9").query("P(a, b)")
    assert (result.status, result.lower, result.upper) == ("tight", F(1, 5), F(3, 10))


def test_the_time_may_run_out_at_any_check(monkeypatch):
    theory = "indep(a, b, c, d, e)\nP(a) = 0.5\nP(b) in [0.2, 0.4]\nP(f | a or c) >= 0.3\nfact not d or e"
    for checks in [2**power for power in range(12)]:
        for under in ("hard", "mci", "me"):
            ticks = iter(range(10**9))
            monkeypatch.setattr(budget, "monotonic", ticks.__next__)
            result = plg.parse(theory, time_limit=checks).query("P(a, b)", under)
            assert result.lower <= F(1, 5) and result.upper >= F(1, 10)


def test_a_difference_is_never_wider_than_its_terms_allow(without):
    without("BranchAndPrune", "QuickRules", "ThoroughRules")
    result = plg.parse("P(a | b) in [0.6, 0.7]\nP(a | c) = 0.2").query("P(a | b) - P(a | c)")
    assert (result.lower, result.upper) == (F(2, 5), F(1, 2))


def test_a_refused_proof_is_reported_and_leaves_the_answer_sound(monkeypatch):
    def faulty(question, allowance, ask):
        raise InvalidProof("the sum is wrong")

    only(monkeypatch, Stub(faulty))
    with pytest.raises(RejectedProofWarning):  # It does so in every test.
        plg.parse("P(a) = 0.3").query("P(a, b)")
    with pytest.warns(RejectedProofWarning, match="the sum is wrong"):
        assert plg.parse("P(a) = 0.3").query("P(a, b)").status == "open"


DIGITS = """
import itertools, sys, plg
from plg.prover import budget

ticks = itertools.count()
budget.monotonic = lambda: next(ticks) * float(sys.argv[1])
for theory, query, under in [
    ("", "P(a | b)", "mci"),
    ("indep(a, b)\\nP(a or b) = 0.5", "P(a, b)", "hard"),
    ("P(h | a) in [0.1, 0.4]\\nP(h | b) in [0.3, 0.7]\\nP(a, b) >= 0.1", "P(h | a, b)", "mci"),
    ("indep(a, b)\\nP(a | c) = 0.7", "P(c)", "me"),
]:
    result = plg.parse(theory).query(query, under)
    assert result.status == "tight"
    print(result.lower, result.upper, result.exact)
"""


def test_a_tight_answer_depends_on_neither_the_clock_nor_the_hash_seed():
    def digits(seed, tick):
        environment = os.environ | {"PYTHONHASHSEED": seed}
        return subprocess.check_output([sys.executable, "-c", DIGITS, tick], env=environment)

    assert digits("1", "0") == digits("2", "0.0001")
