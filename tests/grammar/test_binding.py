"""Tables, ranges and named numbers mean the same as the text that writes them out."""

from pathlib import Path

import pytest

from plg.grammar import format_text, parse, theory_text
from plg.semantics.errors import InputError

EVENTS = "Event,Low,High,Group,Old\npump,0.1,0.2,HW,yes\nvalve(a),1%,1/4,hw.,0\nhuman,0.3,0.4,staff,\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("e.csv").write_text(EVENTS)
    Path("part.plg").write_text("domain d = {x}\nforall r in d: P(r.event) >= r.low")


def claims(text):
    return [str(statement.claim) for statement in parse(text).statements]


SAME = {
    'forall r in "e.csv": P(r.event) in [r.low, r.high]': (
        "P(pump) in [0.1, 0.2]; P(valve(a)) in [0.01, 0.25]; P(human) in [0.3, 0.4]"
    ),
    'indep(r in "e.csv" where r.group = hw: r.event)': "indep(pump, valve(a))",
    'domain t = "e.csv"; fact exists r in t where r.low >= 0.1 and r.group != "staff": r.event': "fact pump",
    'forall r in "e.csv" where r.old != "": fact old(r.group) = r.old': "fact old(HW); fact not old(`hw.`)",
    'forall r in "e.csv" where r.old = true: fact r.`Event`': "fact pump",
    'variable g in {hw, staff}; forall r in "e.csv" where r.low < 0.2: fact g = r.group': (
        "variable g in {hw, staff}; fact g = hw; fact g = hw"
    ),
    'domain d = {r in "e.csv" where r.low > 0.05: r.event}; indep(x in d: x)': "indep(pump, human)",
    'forall a, b in "e.csv" where a.group = b.group, a.low < b.low: fact a.event -> b.event': (
        "fact valve(a) -> pump"
    ),
    'import "part.plg" with d = "e.csv"': "P(pump) >= 0.1; P(valve(a)) >= 0.01; P(human) >= 0.3",
    "param n = 2; forall t in 0..n - 1: P(up(t + 1) | up(t-1)) = t / 10": (
        "P(up(1) | up(`-1`)) = 0; P(up(2) | up(0)) = 0.1"
    ),
    "forall s, t in -1..1 where s + 1 < t: fact a(s, t)": "fact a(-1, 1)",
    "variable v in {a, b, c}; fact v in {a, c}": "variable v in {a, b, c}; fact v = a or v = c",
    "variable v in {a, b}; domain d = {b}; v in d ~> x": "variable v in {a, b}; v = b ~> x",
    "variable n in {1, 2.5, 7}; indep(n in 2..7, x in {a, b}: x)": (
        "variable n in {1, 2.5, 7}; indep(n = 2.5 or n = 7, a, b)"
    ),
    "variable n in {-1, 0, 2}; E(n | a, b) = 1": (
        "variable n in {-1, 0, 2}; -1 * P(n = -1 | a, b) + 2 * P(n = 2 | a, b) = 1"
    ),
    "variable n in 1..2; let mean = E(n); mean > 1": "variable n in 1..2; 1 * P(n = 1) + 2 * P(n = 2) > 1",
    "let r = P(a); let s = r; let t = (s - P(b | a)) / 2; t > 0": "(P(a) - P(b | a)) / 2 > 0",
    "let r = P(a, b); let half = 1/2; r = half": "P(a, b) = 0.5",
    "fact a; fact a = yes or a = 0": "fact a; fact a or not a",
    # Each of these was a formula in version 1.
    "let x = p(a) and E(a, b); fact x": "fact p(a) and E(a, b)",
    "let x = P(a); fact x": "fact P(a)",
    "let x = e(a); fact x": "fact e(a)",
    "param p = 0.1; let x = p; P(x) = p": "P(p) = 0.1",
    "param e = 0.1; P(ci | interval) = e; E(a) ~> ci(1, 2)": "P(ci | interval) = 0.1; `E`(a) ~> `ci`(1, 2)",
    "param x = 0.5; forall x in {1}: P(a(x)) = x": "P(a(1)) = 0.5",
}


@pytest.mark.parametrize(("text", "written_out"), SAME.items())
def test_it_means_what_it_stands_for(text, written_out):
    assert (
        claims(text) == claims(written_out) == claims(format_text(text)) == claims(theory_text(parse(text)))
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('forall r in "e.csv": P(r.event) = r.group', "e.csv, row 2, column `Group`: `HW` is not a number"),
        ('forall r in "e.csv": fact a(r.old)', "e.csv, row 4, column `Old`: the cell is empty"),
        (
            'forall r in "e.csv": P(a) in [r.high, r.low]',
            "row 2, columns `High`, `Low`: the interval is empty",
        ),
        ('forall r in "e.csv": P(a) = r.low * 5', "row 4, column `Low`: a probability lies in"),
        ('forall r in "e.csv": P(r.event) = r.lo', "has no column `lo`"),
        ('forall r in "e.csv": P(r) = 1', "is a row, not an atom"),
        ('forall r in "none.csv": P(r.a) = 1', "there is no file none.csv"),
        ("forall x in {a}: P(x.b) = 1", "is not a row of a table"),
        ('variable v in "e.csv"', "a table has rows"),
        ("forall t in 3..1: fact a(t)", "the range is empty"),
        ("forall t in 0..1e9: fact a(t)", "passes the limit"),
        ("forall t in {a}: fact a(t + 1)", "which is not a number"),
        ("fact a(x-ray)", "is not a number, a bound name"),
        ("variable v in {a, b}; E(v) = 1", "which is not a number"),
        ("variable v in {a, b}; fact v in {c}", "is not a value of"),
        ("let r = P(a | b); fact r", "names a number"),
        ("P(a) in ci(5, 3)", "k cases out of n"),
        ("P(a) in ci(1, 3, 95)", "a confidence lies"),
        (
            "let a0 = P(x | y)\n" + "".join(f"let a{n + 1} = a{n} + a{n}\n" for n in range(40)),
            "pass the limit",
        ),
    ],
)
def test_a_fault_names_its_cause(text, message):
    with pytest.raises(InputError) as caught:
        parse(text)
    assert message in caught.value.message and caught.value.span


def test_a_value_that_no_row_has_gets_a_note():
    (note,) = parse('forall r in "e.csv" where r.group = staf: fact r.event').notes
    assert "did you mean `staff`?" in note.message


def test_layout():
    text = 'forall t in 0 .. 3,r in "e.csv" where t<r.low:E (n|a(t+1,-1)) in CI (1,2)'
    assert (
        format_text(text)
        == 'forall t in 0..3, r in "e.csv" where t < r.low: E(n | a(t + 1, -1)) in ci(1, 2)\n'
    )
