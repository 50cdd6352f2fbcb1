"""Decision diagrams against a linear program over the worlds, and against closed forms."""

from fractions import Fraction as F
from random import Random

import pytest
from random_trees import RandomTree

import plg
from plg.prover import schedule
from plg.prover.core.questions import FIRST
from plg.prover.methods.diagrams import ratios, tuning
from plg.prover.methods.diagrams.method import DecisionDiagrams
from plg.semantics.evidence.answers import InconsistentTheory


class Always(DecisionDiagrams):
    def applies(self, question):
        return question.target is None or question.expression is not None

    def prospect(self, question, budget):
        return FIRST


@pytest.fixture
def alone(monkeypatch):
    monkeypatch.setattr(tuning, "WIDE_FORMULA", 0)
    others = [m for m in schedule.METHODS if type(m).__name__ in ("Failures", "Crossing")]
    monkeypatch.setattr(schedule, "METHODS", (Always(), *others))


def trial(seed, kind, wide, seconds=60):
    """Return the result if the theory has a model and the query a value."""
    tree = RandomTree(Random(seed), kind, wide)
    truth = tree.range_at_vertices()
    try:
        result = plg.parse(tree.text, time_limit=seconds).query(tree.query)
    except InconsistentTheory:
        # The oracle lets a stated condition be impossible.
        assert truth is None or " | " in tree.text, tree.text
        return None
    if result.status == "undefined" or truth is None:
        assert truth is None and (wide or result.status != "tight"), (tree.text, tree.query)
        return None
    assert result.lower - 1e-6 <= truth[0] and truth[1] <= result.upper + 1e-6, (tree.text, tree.query)
    if result.status == "tight" and (kind == "independent" or not wide):
        assert (result.lower, result.upper) == pytest.approx(truth, abs=1e-6), (tree.text, tree.query)
    return result


@pytest.mark.parametrize(
    ("kind", "wide"), [("independent", True), ("dependent", False), ("mixed", False), ("network", False)]
)
def test_random_trees_are_tight_and_checked(alone, kind, wide):
    results = [result for seed in range(12) if (result := trial(seed, kind, wide)) is not None]
    assert len(results) > 6
    assert all(result.status == "tight" and result.checked for result in results)


def test_doubles_give_the_same_bounds(alone, monkeypatch):
    monkeypatch.setattr(tuning, "EXACT_WORK", 0)
    results = [result for seed in range(20) if (result := trial(seed, "independent", True)) is not None]
    assert all(result.status == "tight" for result in results)
    assert not all(result.exact for result in results)


def test_a_chance_may_be_best_inside_its_interval(alone):
    # P(a xor b) is greatest, at 1, only where P(a) = 0.7.
    result = plg.parse("indep(a, c); P(a) in [0.1, 0.9]; P(c) = 0.5; P(b) = 0.3").query("P(a xor b)")
    assert result.status == "tight" or result.attained[1] > 0.999
    assert (result.lower, result.upper) == (0, 1)


PAIRS = """domain u = {%s}
forall x in u: P(a(x)) in [0.001, 0.002]
forall x in u: P(b(x)) in [0.001, 0.002]
indep(x in u: a(x), x in u: b(x))
P(human) = 0.00001
let hardware = exists x in u: a(x) and b(x)
""" % ", ".join(f"u{n}" for n in range(30))  # noqa: UP031
LOW, HIGH = (1 - (1 - F(n, 1000) ** 2) ** 30 for n in (1, 2))
HUMAN = F(1, 100000)


@pytest.mark.parametrize(
    ("query", "under", "truth"),
    [
        ("P(hardware or human)", "hard", (LOW, HIGH + HUMAN)),
        ("P(hardware or human)", "mci", (LOW, HIGH + HUMAN)),
        ("P(hardware or human)", "me", (HIGH + HUMAN - HIGH * HUMAN,) * 2),
        ("P(human | hardware)", "hard", (0, HUMAN / LOW)),
        ("P(hardware | a(u0), b(u0)) / P(hardware)", "hard", (1 / HIGH, 1 / LOW)),
        ("P(hardware) * P(hardware)", "hard", (LOW**2, HIGH**2)),
    ],
)
def test_partly_independent_events(query, under, truth):
    result = plg.parse(PAIRS).query(query, under)
    assert result.status == "tight"
    assert (result.lower, result.upper) == pytest.approx(truth, rel=1e-6)


def test_claims_about_a_wide_formula():
    base = plg.parse(PAIRS)
    for claim, holds in [(f"P(hardware) <= {HIGH}", True), (f"P(hardware) < {HIGH * F(999, 1000)}", False)]:
        result = base.query(claim)
        assert result.holds is holds and result.checked
    assert base.query("P(human | hardware, not hardware)").status == "undefined"
    for other in ("hardware", "human"):
        assert base.query(f"P(hardware) + P({other} | a(u0), not a(u0))").status == "undefined"
        assert base.query(f"P(hardware or {other} | not true)").status == "undefined"


@pytest.mark.parametrize("form", ["let {} = {}", "fact {} <-> ({})"])
@pytest.mark.parametrize("independent", [True, False])
def test_a_graph_that_cannot_be_written_out(form, independent):
    """Each gate uses the last one twice, and comes to `last or (a and b)`."""
    gates = [form.format(f"g{n + 1}", f"(g{n} or a{n}) and (g{n} or b{n})") for n in range(40)]
    events = ["g0", *[f"{x}{n}" for n in range(40) for x in "ab"]]
    lines = [*gates, *[f"P({event}) = 0.01" for event in events], f"indep({', '.join(events)})" * independent]
    result = plg.parse("\n".join(lines)).query("P(g40)")
    truth = (1 - F(99, 100) * F(9999, 10000) ** 40,) * 2 if independent else (F(1, 100), F(41, 100))
    assert (result.lower, result.upper) == truth
    assert result.status == "tight" and result.checked


def test_the_cause_of_a_failure_among_many_intervals_is_found_without_a_long_search(alone):
    # At each level, `a` makes what lies within matter more, and `b` makes it matter less.
    events = ["e", *[f"{kind}{n}" for n in range(25) for kind in "abc"]]
    lines = [f"P({event}) in {'[0.8, 0.9]' if 'a' in event else '[0.01, 0.02]'}" for event in events]
    lines += ["let g0 = e", *[f"let g{n + 1} = (g{n} and a{n}) or (b{n} and c{n})" for n in range(25)]]
    result = plg.parse("\n".join([*lines, f"indep({', '.join(events)})"]), time_limit=20).query("P(e | g25)")

    def posterior(e, a, b):
        tops = [1, 0]
        for _ in range(25):
            tops = [1 - (1 - top * a) * (1 - b * b) for top in tops]
        return e * tops[0] / (e * tops[0] + (1 - e) * tops[1])

    assert result.status == "tight"
    ends = posterior(0.01, 0.8, 0.02), posterior(0.02, 0.9, 0.01)
    assert (result.lower, result.upper) == pytest.approx(ends, abs=1e-7)


def test_the_rough_bounds_on_the_way_are_sound(alone, monkeypatch):
    monkeypatch.setattr(ratios, "SECOND", 0)
    results = [result for seed in range(20) if (result := trial(seed, "independent", True)) is not None]
    assert all(result.status == "tight" for result in results)
