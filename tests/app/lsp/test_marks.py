from pathlib import Path

import pytest
from editing import applied, buffer
from lsprotocol.types import Position, Range, TextEdit

import plg
from plg.lsp.colours import LEGEND, colours
from plg.lsp.findings import Remark, Severity, faults, solved
from plg.lsp.marks import Marks

EVERYWHERE = Range(Position(0, 0), Position(999, 0))


def marked(text, **options):
    marks = Marks(page := buffer(text, **options))
    try:
        found = list(solved(plg.parse(page.text, file=page.file)))
    except plg.InputError as error:
        found = faults(error)
    for finding in found:
        marks.add(finding)
    return marks


def underlined(text):
    """The text, with each diagnostic's range in ⟦ ⟧."""
    ranges = [diagnostic.range for diagnostic in marked(text).diagnostics()]
    edits = [TextEdit(Range(r.start, r.start), "⟦") for r in ranges]
    return applied(text, edits + [TextEdit(Range(r.end, r.end), "⟧") for r in ranges])


@pytest.mark.parametrize(
    "shown",
    [
        "P(a | b ⟦|⟧ c) = 0.3\nP(a) = ⟦2⟧",
        "\ufeffP(`😀` | b ⟦|⟧ c) = 0.3",
        "# one\fP(a) = 0.1\u2028\r\nP(`😀`) = ⟦2⟧\rP(b) = ⟦3⟧\r\n",
        "P(c) = 0.5\n⟦P(a) = 0.2⟧  # why\n⟦both: P(a,\n  b) = 0.4⟧\nquery P(b)",
        "P(a) = 0.2\n⟦prove P(a) > 0.5⟧\nprove P(a) < 0.5",
        "P(a) = 0.2\n⟦query P(b)⟧",
        "fact not u\n⟦optional P(h | u) = 0.9⟧",
        'import "igor.plg"\n⟦import "clash.plg"⟧',
    ],
)
def test_marks_stand_on_their_own_text(shown):
    assert underlined(shown.replace("⟦", "").replace("⟧", "")) == shown


def test_a_fault_deep_in_an_import_is_marked_on_the_import():
    Path("inner.plg").write_text("\nP(a) = 2\n")
    Path("outer.plg").write_text('import "inner.plg"\n')
    (found,) = marked('import "igor.plg"\nimport "outer.plg"').diagnostics()
    assert found.range.start == Position(1, 7) and found.message.startswith("inner.plg:2: ")
    there = found.related_information[0].location
    assert there.uri.endswith("/inner.plg") and there.range.start == Position(1, 7)


@pytest.mark.parametrize(("encoding", "column"), [("utf-8", 14), ("utf-16", 11), ("utf-32", 10)])
def test_columns_are_in_the_editor_s_units(encoding, column):
    marks = marked("P(`é😀`) = 2", encoding=encoding)
    assert marks.diagnostics()[0].range.start == Position(0, column)
    assert marks.buffer.offset(Position(0, column)) == 10
    assert marks.buffer.offset(Position(0, 99)) == marks.buffer.offset(Position(9, 0)) == 11


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("P(l | n) = 0.1\nquery P(l | n,\n w)", "hard: [0, 1]  mci: 0.1  me: ~0.1"),
        ("P(l | n) = 0.1\nquery P(l | n, w) under mci", "mci: 0.1"),
        ("P(a) = 0.1\nprove P(a) < 1", "hard: proved"),
        ("b ~> f\nquery b and r ~> f", "epsilon: does not hold  z: holds  me: holds"),
        ("param p\nP(a) = p\nquery P(not a) under hard", "hard: 1 - p"),
        ("P(a) = 0.1; P(b) = 0.1\nforall x in {a, b}: query P(x) under hard", "hard: 0.1  (all 2)"),
        (
            "P(a) = 0.1; P(b) = 0.2\nforall x in {a, b}: query P(x) under hard",
            "P(a)  hard: 0.1  (first of 2)",
        ),
    ],
)
def test_answers_stand_at_the_end_of_their_query(text, label):
    (hint,) = marked(text).hints(EVERYWHERE)
    assert hint.label == label
    assert hint.position == Position(text.count("\n"), len(text.splitlines()[-1]))


def test_a_semantics_that_refuses_is_a_warning_only_if_it_was_asked_for():
    theory = "param p\nP(a) = p\nquery P(a)"
    assert marked(theory).diagnostics() == []
    assert [found.severity for found in marked(f"{theory} under me").diagnostics()] == [2]


def test_hover_gives_the_answers_as_run_does():
    text = Path("nixon.plg").read_text()
    assert marked(text).answers_at(len(text) - 3) == str(plg.parse(text).run(under="hard,mci,me"))
    assert marked(text).answers_at(3) == ""


@pytest.mark.parametrize(
    "text",
    [
        "P(a) = 0.2  # kept\nboth: P(a, b) = 0.4  # kept\n",
        "P(a | true\n) = 0.2.  # kept\r\nP(a,\r\n b) = 0.4 # kept",
        "P(`😀`) = 0.5; P(a) = 0.2; P(d) = 0.1 # kept\nP(e) = 0.3; P(a, b) = 0.4  # kept\n",
        "P(c,\n d) = 0.5; P(a) = 0.2; P(e,\n f) = 0.1 # kept\nfact a",
        "P(c) = 0.5; P(a |\n true) = 0.2; P(e) = 0.1 # kept\nfact a",
        "forall x in {a, b}: P(x) = 0.2  # kept\nP(a or b) = 0.9\n",
        "fact a  # kept\nfact not a  # kept\n",
        "fact a\nfact not a",
        "a ~> b\na ~> not b\n",
    ],
)
def test_the_quick_fix_mends_the_clash_and_keeps_the_rest(text):
    marks = marked(text)
    (action,) = marks.repairs(marks.diagnostics()[0].range)
    mended = applied(text, *action.edit.changes.values())
    assert plg.parse(mended).check().consistent and mended.count("# kept") == text.count("# kept")
    before = plg.parse(text)
    untouched = set(before.theory.statements) - {edit.statement for edit in before.check().repair.edits}
    assert {s.claim for s in untouched} <= {s.claim for s in plg.parse(mended).theory.statements}
    assert marks.repairs(Range(Position(9, 0), Position(9, 0))) == []


def test_a_flood_of_notes_hides_no_error():
    marks = Marks(buffer("fact a"))
    taken = [marks.add(Remark(Severity.NOTE, str(number), None)) for number in range(300)]
    assert sum(taken) == 200 and marks.add(Remark(Severity.ERROR, "wrong", None))
    assert len(marks.diagnostics()) == 200 and marks.diagnostics()[0].message == "wrong"


def test_no_quick_fix_edits_another_file():
    assert marked('import "clash.plg"').repairs(EVERYWHERE) == []


def test_colours_are_placed_relative_to_the_last():
    data = colours(buffer("# a\r\nfact `😀` or fact")).data
    tokens = [(*data[i : i + 3], LEGEND.token_types[data[i + 3]]) for i in range(0, len(data), 5)]
    assert tokens == [
        (0, 0, 3, "comment"),
        (1, 0, 4, "keyword"),
        (0, 5, 4, "variable"),
        (0, 5, 2, "keyword"),
        (0, 3, 4, "variable"),
    ]
