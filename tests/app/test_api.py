import inspect
import pydoc
import subprocess
import sys
import time
from fractions import Fraction as F
from itertools import combinations
from pathlib import Path

import pytest

import plg


def bounds(result):
    return result.lower, result.upper


def test_importing_plg_loads_nothing_else():
    script = "import sys, plg; print([name for name in sys.modules if name.startswith(('plg.', 'numpy'))])"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "[]\n"


def test_type_checkers_see_the_names_that_python_does():
    stub = Path(plg.__file__).with_suffix(".pyi").read_text().splitlines()
    homes = {line.split()[-1]: line.split()[1] for line in stub}
    assert homes == {name: getattr(plg, name).__module__ for name in plg.__all__}


def test_tell_retract_and_undo_change_the_answers():
    base = plg.parse("P(a) = 0.5")
    base.tell("link: P(b | a) = 0.4")
    assert bounds(base.query("P(b)")) == (F(1, 5), F(7, 10))
    base.retract("link")
    assert bounds(base.query("P(b)")) == (0, 1)
    assert base.undo() and bounds(base.query("P(b)")) == (F(1, 5), F(7, 10))
    assert base.undo() and not base.undo()
    assert base.text == "P(a) = 0.5\n"


@pytest.mark.parametrize(("second", "error"), [("P(a, b) = 0.6", "InconsistentTheory"), ("P(", "InputError")])
def test_a_refused_tell_changes_nothing(second, error):
    base = plg.parse("P(a) = 0.5")
    with pytest.raises(getattr(plg, error)):
        base.tell("P(c) = 0.1", second)
    assert base.text == "P(a) = 0.5\n"
    assert bounds(base.query("P(c)")) == (0, 1)


TEXT = "# top\r\nP(a) = 0.5  # half\r\nx: P(b |\r\n  a) = 0.4\r\nP(c) = 0.1; P(d) = 0.2\r\nlet e = a and b"


@pytest.mark.parametrize(
    ("which", "gone"),
    [
        (2, "P(a) = 0.5  # half\n"),
        ("P( a )=1/2", "P(a) = 0.5  # half\n"),
        (4, "x: P(b |\n  a) = 0.4\n"),
        ("x", "x: P(b |\n  a) = 0.4\n"),
        ("P(c) = 0.1", "P(c) = 0.1; "),
        ("P(d) = 0.2", "; P(d) = 0.2"),
        (5, "P(c) = 0.1; P(d) = 0.2\n"),
        ("let e=a and b", "let e = a and b\n"),
    ],
)
def test_retract_leaves_the_rest_as_it_was_written(which, gone):
    base = plg.parse(TEXT)
    before = base.text
    base.retract(which)
    assert gone in before and base.text == before.replace(gone, "")


@pytest.mark.parametrize(
    ("which", "said"),
    [
        (1, "the rest needs it"),
        (9, "no statement on line 9"),
        ("P(s(ann)) = 0.1", "one instance"),
        ("P(drunk) = 0.3", "imported"),
        ("eahc", "did you mean each"),
    ],
)
def test_retract_says_why_it_cannot(which, said):
    text = 'domain d = {ann, bob}\neach: forall x in d: P(s(x)) = 0.1\nimport "igor.plg"\n'
    base = plg.parse(text)
    with pytest.raises(plg.InputError, match=said):
        base.retract(which)
    assert base.text == text


def test_statements_and_queries_can_be_built_with_operators():
    drunk, fights = plg.atoms("drunk fights")
    base = plg.parse()
    base.tell(plg.P(drunk) == 0.3, plg.P(fights, given=drunk).between(F(3, 5), "70%"))
    assert base.text == "P(drunk) = 0.3\nP(fights | drunk) in [0.6, 0.7]\n"
    assert bounds(base.query(plg.P(fights & drunk))) == (F(18, 100), F(21, 100))
    assert bounds(base.query(1 - 2 * sum([plg.P(drunk), plg.P(drunk)]) / 3)) == (F(3, 5), F(3, 5))
    assert base.query(plg.P(fights | drunk) >= 0.3)
    assert not base.query(plg.fact(drunk >> fights))


def test_what_python_would_misread_is_refused():
    a, b = plg.atoms("a b")
    for misread in (lambda: plg.P(a and b), lambda: plg.P((a & b) or a), lambda: plg.P(not a)):
        with pytest.raises(TypeError, match="write `&`"):
            misread()
    with pytest.raises(TypeError, match="between"):
        plg.parse().tell(0.1 <= plg.P(a) <= 0.2)
    with pytest.raises(TypeError, match="no settled yes or no"):
        bool(plg.parse().query(plg.P(a)))


def test_save_keeps_comments_and_never_replaces_unasked(folder):
    base = plg.load("cars.plg")
    base.tell("P(wagon) = 0.2  # a guess")
    before = Path("igor.plg").read_text()
    with pytest.raises(plg.InputError, match="already exists"):
        base.save("igor.plg")
    assert Path("igor.plg").read_text() == before
    Path("igor.plg").chmod(0o600)
    Path("link.plg").symlink_to("igor.plg")
    base.save("link.plg", replace=True)
    assert Path("igor.plg").read_text() == Path("cars.plg").read_text() + "P(wagon) = 0.2  # a guess\n"
    assert Path("link.plg").is_symlink() and Path("igor.plg").stat().st_mode & 0o777 == 0o600


def test_imports_still_lead_to_their_files_from_another_folder():
    Path("sub").mkdir()
    plg.parse('import "igor.plg"  # not "cars.plg"').save("sub/t.plg")
    assert Path("sub/t.plg").read_text() == 'import "../igor.plg"  # not "cars.plg"\n'
    assert plg.load("sub/t.plg").query("P(drunk)").lower == F(3, 10)


def test_a_failed_save_leaves_the_old_file_and_no_draft(folder, monkeypatch):
    def disk_full(_):
        raise OSError(28, "No space left on device")

    files = {path: path.read_bytes() for path in folder.iterdir()}
    monkeypatch.setattr("os.fsync", disk_full)
    with pytest.raises(plg.InputError, match="No space"):
        plg.load("cars.plg").save("igor.plg", replace=True)
    assert {path: path.read_bytes() for path in folder.iterdir()} == files


def test_a_notebook_gets_escaped_html():
    base = plg.parse("P(`<b>`) = 0.25")
    for shown in base.query("P(`<b>`)"), base.run("P(`<b>`)"), base.compare("P(`<b>`)"):
        page = shown._repr_html_()
        assert "&lt;b&gt;" in page and "<b>" not in page and "0.25" in page


def test_every_public_signature_can_be_inspected():
    for public in (getattr(plg, name) for name in plg.__all__):
        members = (
            inspect.getmembers(public, inspect.isfunction) if inspect.isclass(public) else [("", public)]
        )
        for name, function in members:
            if name == "__init__" or not name.startswith("_"):
                assert list(inspect.signature(function).parameters) or public is plg.examples
        assert public.__name__ in pydoc.render_doc(public)


def test_a_hard_sat_problem_keeps_to_its_time_limit():
    seats = [[f"p{pigeon}_{hole}" for hole in range(14)] for pigeon in range(15)]
    lines = [f"fact {' or '.join(row)}" for row in seats]
    lines += [f"fact not ({a} and {b})" for x, y in combinations(seats, 2) for a, b in zip(x, y, strict=True)]
    base, start = plg.parse("\n".join([*lines, "a ~> b"]), time_limit=2), time.process_time()
    assert base.query("a ~> b", under="z").status == "open"
    assert time.process_time() - start < 3
