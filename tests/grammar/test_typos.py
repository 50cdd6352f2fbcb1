import pytest

from plg.grammar import parse, read
from plg.library import library, resolve


def messages(text, **options):
    return [note.message for note in parse(text, **options).notes]


@pytest.mark.parametrize(
    ("name", "slip"),
    [
        ("pump_b", "pumpb"),
        ("rain", "Rain"),
        ("smokes", "smoks"),
        ("smokes", "smoeks"),
        ("valve_2_fails", "valve_2_failes"),
        ("lungCancer", "lungCanser"),
        ("seen(alice)", "seen(alcie)"),
    ],
)
def test_a_lone_name_close_to_another_gets_a_note(name, slip):
    (note,) = parse(f"P({name}) = 0.1\nindep(other, {slip})").notes
    assert note.span.line == 2
    assert note.span.source_line[note.span.column - 1 :].startswith(note.message.split("`")[1])
    assert not messages(f"P({name}) = 0.1\nindep(other, {slip})\nquery P({slip} | {name})")


@pytest.mark.parametrize(
    "names",
    [
        "x1, x2, x12, x1_2",
        "pump_a, pump_b, pump, pump_ab",
        "pumpA, pumpB, valvea, valveb",
        "pump_a_fails, pump_b_fails, pump_fails",
        "typical, atypical",
        "a, A, cat, cot",
        "sensor10, sensor11, sensor1",
    ],
)
def test_a_family_of_names_gets_none(names):
    assert not messages(f"indep({names})")


def test_a_slip_is_found_under_a_quantifier_and_against_a_declaration():
    assert messages("let soaked = a or b\nforall x in {c, d}: P(soakd | x) = 0.1") == [
        "`soakd` is used only once; did you mean `soaked`?"
    ]


def test_a_slip_is_found_among_many_names():
    text = "".join(f"fact part_{n}_fails\n" for n in range(5000))
    assert messages(text + "fact part_77_fials") == [
        "`part_77_fials` is used only once; did you mean `part_77_fails`?"
    ]


def test_notes_survive_imports_and_additions(tmp_path):
    (tmp_path / "part.plg").write_text("P(pump_b) = 0.1; indep(pump_a, pumpb)")
    (tmp_path / "base.cl").write_text("signature a conditionals k{(b|a)}")
    theory = parse('import "part.plg"; import "base.cl"', str(tmp_path / "main.plg"))
    assert sorted(note.span.file for note in theory.notes) == [
        str(tmp_path / "base.cl"),
        str(tmp_path / "part.plg"),
    ]
    longer = parse("fact pumpa", base=theory)
    assert longer.notes[:-1] == theory.notes
    assert "did you mean `pump_a`" in longer.notes[-1].message


def test_a_library_import_says_when_a_file_of_that_name_lies_beside(tmp_path):
    options = {"file": str(tmp_path / "main.plg"), "resolve": resolve}
    assert not messages("import igor", **options)
    (tmp_path / "igor.plg").write_text("fact a")
    assert '`import "igor.plg"`' in messages("import igor", **options)[0]
    assert not messages('import "igor.plg"', **options)


@pytest.mark.parametrize("name", library())
def test_the_library_gets_no_note(name):
    assert not read(library()[name], resolve=resolve).notes
