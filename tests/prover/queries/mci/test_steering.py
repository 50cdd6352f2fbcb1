"""`prefer` among reference classes, and evidence with many values."""

from fractions import Fraction as F

import pytest
from random_theories import ask

from plg.grammar import parse
from plg.grammar.printing import theory_text
from plg.semantics.errors import InputError

RATES = "age: P(cvd | old) = 0.2\nsex: P(cvd | male) = 0.1\nhabit: P(cvd | smoker) = 0.15\n"
ROWS = "variable heat in {normal, raised, high}\nP(h) in [0.1, 0.2]\n" + "".join(
    f"P({event} | h) in {a}\nP({event} | not h) in {b}\n"
    for event, a, b in [
        ("heat = high", [0.5, 0.6], [0.05, 0.1]),
        ("heat = raised", [0.2, 0.3], [0.2, 0.25]),
        ("cough", [0.7, 0.8], [0.2, 0.3]),
        ("ache", [0.6, 0.6], [0.3, 0.3]),
    ]
)


def values(theory, query):
    answer = ask(theory, query, "mci")
    assert answer.status == "tight"
    return sorted((str(float(each.lower)), str(float(each.upper))) for each in answer.extensions)


@pytest.mark.parametrize(
    ("more", "given", "expected"),
    [
        ("", "old, male", ["0.1", "0.2"]),
        ("prefer age > sex", "old, male", ["0.2"]),
        ("prefer age > sex", "old, male, smoker", ["0.15", "0.2"]),
        ("prefer sex > age > habit", "male, smoker", ["0.1"]),
        ("both: P(cvd | old, male) = 0.3\nprefer sex > age", "old, male, tall", ["0.3"]),
        ("both: P(cvd | old, male) = 0.3\nprefer sex > both", "old, male, tall", ["0.1"]),
        ("again: P(cvd | old) <= 0.5\nprefer again > age > sex", "old, male", ["0.2"]),
        # A preferred class that fails does not take with it one that is no wider.
        ("P(cvd | old, male) <= 0.15\nprefer age > sex", "old, male", ["0.1"]),
    ],
)
def test_prefer_ranks_classes(more, given, expected):
    assert values(RATES + more, f"P(cvd | {given})") == [(each, each) for each in expected]


@pytest.mark.parametrize("wider", ["= 0.75", "in [0.5, 0.8]"])
def test_the_note_on_a_narrowed_interval_says_how_to_block_it(wider):
    theory = f"fact surgeon -> doctor\nP(rich | doctor) {wider}\nP(rich | surgeon) in [0.7, 0.95]\n"
    (note,) = ask(theory, "P(rich | surgeon)", "mci").notes
    assert (
        "narrows the stated P(rich | surgeon) in [0.7, 0.95] by presuming that it equals P(rich | doctor)"
        in note
    )
    after = ask(theory + note.split("`")[1], "P(rich | surgeon)", "mci")
    assert (after.status, after.notes, after.upper) == ("tight", (), pytest.approx(F(95, 100)))


def test_what_the_hard_statements_narrow_gets_no_note():
    assert not ask("P(a | b) in [0.1, 0.9]\nP(a, b) = 0.2\nP(b) = 0.5", "P(a | b, c)", "mci").notes


def test_a_rate_cannot_outrank_a_declared_default():
    with pytest.raises(InputError, match="cannot outrank"):
        parse(RATES + "d: default indep(a, b)\nprefer age > d")


@pytest.mark.parametrize(
    ("value", "least", "most"), [("high", 5, 12), ("normal", F(1, 10) / F(3, 4), F(3, 10) / F(13, 20))]
)
def test_a_variable_as_evidence(value, least, most):
    answer = ask(
        ROWS + "default evidential h from heat, cough, ache", f"P(h | heat = {value}, cough, ache)", "mci"
    )
    odds = F(1, 9) * least * F(7, 3) * 2, F(1, 4) * most * 4 * 2
    assert answer.status == "tight"
    if value == "high":
        assert (answer.lower, answer.upper) == tuple(each / (1 + each) for each in odds)
    else:  # The heat may cancel the cough or the ache, and each such case lies within the whole range.
        assert odds[0] / (1 + odds[0]) <= answer.lower < answer.upper <= odds[1] / (1 + odds[1])


def test_a_report_on_a_variable_follows_jeffreys_rule():
    theory = """variable c in {red, green, blue}
    default evidential h from c
    P(h | c = red) = 0.4; P(h | c = green) = 0.2; P(h | c = blue) = 0.8
    P(c = red) = 0.3; P(c = green) = 0.3
    P(c = red | glance) = 0.7; P(c = green | glance) = 0.25"""
    assert values(theory, "P(h | glance, tall)") == [("0.37", "0.37")]


def test_variables_print_as_they_were_written():
    theory = parse("variable v in {x, y, z}\nvariable w in {p, q}\ndefault evidential v from w, a or b")
    assert parse(theory_text(theory)) == theory
