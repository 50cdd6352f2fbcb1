"""Groups and several independences on a diagram, against closed forms and the network methods."""

import os
from fractions import Fraction as F
from random import Random

import pytest

from plg.grammar import parse, parse_query
from plg.prover.budget import Deadline
from plg.prover.core.parts import Part
from plg.prover.core.questions import Question
from plg.prover.methods.diagrams.method import RewrittenDiagrams
from plg.prover.methods.networks.method import MergedGroups
from plg.prover.schedule import steps


def by(method, text, query):
    theory = parse(text)
    question = Question(Part(theory.statements), query and parse_query(query, theory).target)
    for _ in steps(question, Deadline(20), [method]):
        pass
    return question.known


def test_two_independences_leave_the_dependence_between_them_open():
    parts, errors = [f"e{n}" for n in range(30)], ["h0", "h1", "h2"]
    lines = [f"P({part}) in [0.001, 0.002]" for part in parts] + [f"P({x}) in [0.3, 0.4]" for x in errors]
    text = "\n".join([*lines, f"indep({', '.join(parts)})", f"indep({', '.join(errors)})"])
    found = by(RewrittenDiagrams(), text, f"P({' or '.join(parts)} or (h0 and h1 and not h2))")
    least = max(1 - F("0.999") ** 30, F("0.3") ** 2 * F("0.6"))
    greatest = 1 - F("0.998") ** 30 + F("0.4") ** 2 * F("0.7")
    assert found.tight
    assert (found.lower, found.upper) == pytest.approx((least, greatest), abs=1e-7)
    assert by(RewrittenDiagrams(), text, None).exists


def test_an_event_that_is_independent_of_itself_is_not_put_at_an_end_of_its_interval():
    found = by(RewrittenDiagrams(), "indep(a, a); P(a) in [0.5, 1]; indep(b, c, d, e)", None)
    assert found.exists is not False


@pytest.mark.parametrize("seed", range(int(os.environ.get("PLG_SEEDS", 12))))
def test_groups_and_many_valued_intervals_agree_with_the_rows_of_a_network(seed):
    random, events = Random(seed), [*"abcde", "v = x", "v = y"]

    def formula(size):
        if size == 1:
            return random.choice(["", "", "not "]) + f"({random.choice(events)})"
        left = random.randint(1, size - 1)
        return f"({formula(left)} {random.choice(['and', 'or'])} {formula(size - left)})"

    lines = ["variable v in {x, y, z}", "indep({a, b}, {c, d}, {v}, e)", "P(b | a) in [0.1, 0.7]"]
    for event in events:
        lines.append(f"P({event}) in [{(low := random.randint(10, 30))}%, {low + random.choice([0, 15])}%]")
    text, query = "\n".join(lines), f"P({formula(7)} | {random.choice(['true', 'a or c or e'])})"
    found, expected = by(RewrittenDiagrams(), text, query), by(MergedGroups(), text, query)
    assert found.tight and expected.tight
    assert (found.lower, found.upper) == pytest.approx((expected.lower, expected.upper), abs=2e-7)
