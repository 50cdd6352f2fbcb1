"""Changing a theory at the REPL: new numbers, the editor, the file, and many statements at once."""

import shlex
import sys
from random import Random

import pytest

import plg
from plg.output import Output
from plg.repl.commands import COMMANDS
from plg.repl.help import TOPICS
from plg.repl.loop import feed
from plg.repl.session import Session


@pytest.fixture
def session():
    return Session(plg.parse(file="<repl>"), Output())


@pytest.fixture
def repl(session, capsys):
    def enter(*lines):
        feed(session, lines)
        return "".join(capsys.readouterr())

    return enter


def test_a_new_number_takes_the_old_ones_place_label_and_comment(session, repl):
    session.confirm = lambda question: "Line 1 says" in question
    repl("rate: P(h | a, b) = 0.1  # from the survey", "P(c) = 0.5")
    assert repl("P(h | b, a) in [0.2, 0.3]") == "replaced line 1\n"
    assert session.base.text == "rate: P(h | b, a) in [0.2, 0.3]  # from the survey\nP(c) = 0.5\n"
    repl("undo")
    assert session.base.text.startswith("rate: P(h | a, b) = 0.1")


@pytest.mark.parametrize(
    ("old", "new", "offered"),
    [
        ("P(a) >= 0.2", "P(a) <= 0.6", False),
        ("P(a) in [0.2, 0.6]", "P(a) = 0.3", False),
        ("P(a) = 0.2", "P(a | b) = 0.3", False),
        ("P(a) >= 0.2", "P(a) >= 0.1", True),
        ("P(a) in [0.2, 0.6]", "P(a) in [0.5, 0.7]", True),
    ],
)
def test_a_replacement_is_offered_only_where_adding_would_not_do(session, repl, old, new, offered):
    asked = []
    session.confirm = asked.append
    repl(old, new)
    assert bool(asked) == offered and session.base.text == f"{old}\n{new}\n"


def test_a_replacement_that_clashes_is_refused(session, repl):
    session.confirm = lambda _: True
    assert "refused" in repl("P(a) = 0.5", "P(a, b) = 0.4", "P(a) = 0.1")
    assert session.base.text == "P(a) = 0.5\nP(a, b) = 0.4\n"


def test_a_refused_edit_is_kept_for_the_next(session, repl, monkeypatch):
    def editor(old, new):
        code = "import pathlib, sys; p = pathlib.Path(sys.argv[1])\n"
        code += f"p.write_text(p.read_text().replace{old, new})"
        monkeypatch.setenv("VISUAL", shlex.join([sys.executable, "-c", code]))

    repl("P(a) = 0.5")
    editor("0.5", "0.7\nP(b) = = 0.1")
    assert "your draft" in repl("edit") and session.base.text == "P(a) = 0.5\n"
    editor("= =", "=")
    repl("edit")
    assert session.base.text == "P(a) = 0.7\nP(b) = 0.1\n" and not session.drafts
    monkeypatch.setenv("VISUAL", "no-such-editor")
    assert "cannot be run" in repl("edit")


def test_reload_reads_the_file_again_and_keeps_the_values_set(repl, tmp_path):
    assert "has no file" in repl("reload")
    (file := tmp_path / "t.plg").write_text("param p\nP(a) = p\n")
    repl(f"load {file}", "set p = 0.25")
    file.write_text("param p\nP(a) = 2 * p\n")
    assert "hard: 0.5" in repl("reload", "P(a)")


def test_atoms_and_graph(repl):
    repl("variable v in {r, g}", "P(a | v = r) = 0.5", "network { a -> b }")
    assert repl("atoms") == "a            2 statements\nb            1 statement\nv in {r, g}  1 statement\n"
    assert repl("graph") == f"{plg.parse('network { a -> b }').graph()}\n"


@pytest.mark.parametrize("topic", [topic for topic in TOPICS if topic != "language"])
def test_the_examples_in_the_help_run(repl, topic):
    examples = [line for line in repl(f"help {topic}").splitlines() if line.startswith("  ")]
    assert "error" not in repl(*examples)


def test_help_on_a_command_and_on_a_slip(repl):
    assert COMMANDS["watch"].summary in repl("help watch")
    assert "did you mean mci?" in repl("help mcii")


@pytest.mark.parametrize("seed", range(3))
def test_statements_that_come_together_fare_as_they_do_one_by_one(seed, capsys):
    pick = Random(seed)
    others = ["undo", "P(a)", "P(a) = = 1", "query P(b)", "# a comment", "P(c) <= 0.5?", "list"]

    def statement():
        event = ", ".join(pick.sample("abc", pick.randint(1, 2)))
        return f"P({event}) {pick.choice(['<=', '>='])} 0.{pick.randint(1, 9)}"

    lines = [pick.choice(others) if pick.random() < 0.25 else statement() for _ in range(25)]
    outcomes = []
    for batches in ([lines], [[line] for line in lines]):
        session = Session(plg.parse(file="<repl>"), Output())
        for batch in batches:
            feed(session, batch)
        outcomes.append((session.base.text, session.output.status, capsys.readouterr()))
    assert outcomes[0] == outcomes[1] and "refused" in outcomes[0][2].err


def test_sweep_takes_a_param_a_range_and_a_query(repl):
    text = "param p = 0.5\nP(a) = p\nP(b | a) = 0.5"
    repl(*text.splitlines(), "watch P(a, b)")
    tenths = [f"{n}/10" for n in range(11)]
    assert repl("sweep") == repl("sweep p") == f"{plg.parse(text).sweep('p', tenths, 'P(a, b)')}\n"
    narrow = plg.parse(text).sweep("p", [f"{n}/100" for n in range(10, 21)], "2 * P(b)")
    assert repl("sweep p from 0.1 to 0.2 2 * P(b)") == repl("sweep from 0.1 to 0.2 2 * P(b)") == f"{narrow}\n"
    assert "error" in repl("sweep q P(a)")
