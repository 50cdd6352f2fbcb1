"""A clash is minimal, and pasting its repair mends the theory."""

import json
from fractions import Fraction

import pytest
from random_theories import Generator, exact, fraction, text_of

import plg
from plg.cli import execute


def pasted(text, diagnosis):
    lines = text.split("\n")
    for patch in diagnosis.patches:
        assert not patch.instance
        lines[patch.statement.span.line - 1] = "\n".join(patch.lines)
    return "\n".join(lines)


def clashing(seed):
    """Intervals on three atoms that have no model: each as its event, condition and ends."""
    generator = Generator(seed, 3)
    pick, stated = generator.random, []
    while generator.polytope([generator.interval(*each) for each in stated]).consistent():
        event, given = generator.pair()
        low = Fraction(pick.randint(1, 17), 20)
        if event.worlds & given.worlds and given.worlds - event.worlds:
            stated.append((event, given, low, low + Fraction(pick.randint(0, 2), 20)))
    pick.shuffle(stated)
    return generator, stated


@pytest.mark.parametrize("seed", range(25))
def test_the_clash_and_its_repair_against_the_oracle(seed):
    generator, stated = clashing(seed)
    said = [generator.interval(*each) for each in stated]
    diagnosis = plg.parse(text_of(said)).check()
    clash = [statement.span.line - 1 for statement in diagnosis.clash]

    def shortfall(place, among):
        """How far one statement lies from the range that the others leave to its term."""
        rest, (event, given, low, high) = (
            generator.polytope([said[i] for i in among if i != place]),
            stated[place],
        )
        bounds = rest.consistent() and rest.bounds(event.worlds, given.worlds)
        return fraction(max(bounds[0] - exact(high), exact(low) - bounds[1])) if bounds else None

    assert not generator.polytope([said[i] for i in clash]).consistent()
    assert all(generator.polytope([said[i] for i in clash if i != out]).consistent() for out in clash)
    assert diagnosis.repair.shortfalls[0].gap == min(shortfall(place, clash) for place in clash)
    assert plg.parse(pasted(text_of(said), diagnosis)).check().consistent
    alone = [gap for place in clash if (gap := shortfall(place, range(len(said)))) is not None]
    assert sum(patch.widening for patch in diagnosis.patches) <= min(alone) * Fraction(101, 100) + Fraction(
        1, 100
    ) * (not min(alone))


@pytest.mark.parametrize(
    ("text", "lines", "mended"),
    [
        ("P(c) = 0.5\nP(a) = 0.2\nboth: P(a, b) = 0.4", [2, 3], ["both: P(a, b) in [0.2, 0.4]"]),
        ("P(a) > 0.5\nP(a) <= 0.5", [1, 2], ["P(a) >= 0.5"]),
        ("fact a -> b\nfact a\nfact not b", [1, 2, 3], []),
        ("b ~> f\nx ~> y\nb ~> not f", [1, 3], []),
        ("b ~> f\nepsilon = 0.1\nP(f | b) = 0.5", [1, 3], ["P(f | b) in [0.5, 0.9]"]),
        ("x ~> y\nP(a) = 0.2\nP(a) = 0.3", [2, 3], ["P(a) in [0.2, 0.3]"]),
        ("P(a) = 0.2\nP(b) = 0.5\nindep(a, b)\nP(a, b) >= 0.15", [1, 2, 3, 4], ["P(a, b) >= 0.1"]),
        ("P(e | h) >= 8 * P(e | not h)\nP(e | not h) = 0.2", [1, 2], ["P(e | not h) in [0.125, 0.2]"]),
        ("let both = a and b\nP(both) = 0.3\nP(a) = 0.2\nP(b) = 0.2", None, ["P(both) in [0.2, 0.3]"]),
        (
            "P(a) = 0.1\nP(a) = 0.2\nP(b) = 0.5\nP(b) = 0.7",
            None,
            ["P(a) in [0.1, 0.2]", "P(b) in [0.5, 0.7]"],
        ),
        (
            "domain d = {x, y}\nP(f(y) | b(y)) = 0.8\nP(f(y) | b(y)) <= 0.85\n"
            "all: forall v in d: P(f(v) | b(v)) = 0.9\nfact not b(x)",
            None,
            ["all: optional P(f(x) | b(x)) = 0.9", "optional P(f(y) | b(y)) in [0.8, 0.9]"],
        ),
    ],
)
def test_each_kind_of_statement_is_mended(text, lines, mended):
    diagnosis = plg.parse(text).check()
    found = [statement.span.line for statement in diagnosis.clash]
    assert diagnosis.consistent is False and lines in (None, found)
    assert [line for patch in diagnosis.patches for line in patch.lines] == mended
    assert diagnosis.patches and plg.parse(pasted(text, diagnosis)).check().consistent


def test_one_outlier_is_widened_once_for_all_its_clashes():
    steps = [f"P(x{n + 1} | x{n}) in [0.8, 0.9]\nP(x{n + 1} | not x{n}) in [0.1, 0.2]" for n in range(30)]
    base = plg.parse("\n".join(["P(x0) = 0.3", *steps]))
    most = base.query("P(x30)").upper
    base.tell("P(x30) >= 0.99", check=False)
    diagnosis = base.check()
    assert sum(patch.widening for patch in diagnosis.patches) <= (Fraction(99, 100) - most) * Fraction(
        101, 100
    )
    assert plg.parse(pasted(base.text, diagnosis)).check().consistent


def test_the_json_says_what_the_text_does_and_the_file_is_left_alone(tmp_path, capsys):
    path, text = tmp_path / "clash.plg", "P(c) = 0.5\nP(a) = 0.2\nboth: P(a, b) = 0.4\n"
    path.write_text(text)
    assert execute(["check", str(path)]) == execute(["check", str(path), "--json"]) == 3
    *said, record = capsys.readouterr().out.splitlines()
    record = json.loads(record)
    assert "they clash by 0.2:" in said and said[-2:] == [
        "  replace both (line 3) with",
        "    both: P(a, b) in [0.2, 0.4]",
    ]
    assert [(each["label"], each["line"]) for each in record["clash"]] == [(None, 2), ("both", 3)]
    assert record["gap"] == 0.2 and path.read_text() == text
    assert [(each["line"], each["lines"]) for each in record["repair"]] == [(3, [said[-1].strip()])]


@pytest.mark.parametrize(
    "line",
    [
        "P(c) = 0.5; P(a) = 0.2",
        "low: P(a) = 0.2; P(c) = 0.5;  # a remark",
        "P(d) = 0.5; P(a) = 0.2; query P(c); P(c) = 0.5",
        "P(c) = 0.5; P(a) = 0.2; P(c) = 0.6",
        "domain d = {x, y}; forall v in d: P(f(v)) = 0.5; P(a) = 0.2",
    ],
)
def test_a_repair_keeps_the_rest_of_its_line(line):
    base = plg.parse(f"P(a, b) >= 0.4\n{line}")
    (patch,) = base.check().patches
    mended = plg.parse("\n".join(["P(a, b) >= 0.4", *patch.lines]))
    assert "replace line 2 with" in str(base.check()) and mended.check().consistent
    assert len(mended.theory.statements) == len(base.theory.statements)
    assert mended.theory.queries == base.theory.queries


def test_one_instance_of_a_forall_is_measured_in_a_long_clash():
    people = ", ".join(f"p{n}" for n in range(20))
    text = f"domain d = {{{people}}}\nforall x in d: P(wins(x)) <= 1/25\nfact exists x in d: wins(x)"
    diagnosis = plg.parse(text).check()
    gaps = [(each.statement.span.line, each.gap) for each in diagnosis.repair.shortfalls]
    assert sorted(gaps) == [(2, Fraction(1, 5)), (3, Fraction(1, 5))]
    assert plg.parse(pasted(text, diagnosis)).check().consistent
