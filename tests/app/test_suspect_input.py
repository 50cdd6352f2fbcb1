"""Input that clashes out of sight, is ambiguous or was changed is named by every command."""

from dataclasses import replace
from pathlib import Path

import pytest

import plg
from plg import grammar
from plg.library import library
from plg.prover.queries.numeric import NumericProver

CLASHES = [
    "P(a) = 0.1\nP(a) = 0.2",
    "epsilon = 0.01\nP(fly | bird) = 0.5",
    "param p\nP(c) = p\nP(a) = 0.1\nP(a) = 0.2",
    "param p\nP(a) = p\nP(a) = p + 0.1",
]
FLOCK = (
    f"domain animal = {{{', '.join(f'a{number}' for number in range(40))}}}\n"
    "forall x in animal: fact not bird(x)\n"
)


@pytest.mark.parametrize("clash", CLASHES)
def test_rule_queries_see_a_clash_among_the_other_statements(cli, clash):
    Path("t.plg").write_text(f"{clash}\nbird ~> fly\nprove bird ~> fly")
    for command in ("run", "compare", "explain", "ranks", "check"):
        assert cli(command, "t.plg").status == 3
    with pytest.raises(plg.InconsistentTheory):
        plg.load("t.plg").query("bird ~> fly", under="z")


def test_a_rule_is_proved_only_once_the_other_statements_have_a_model(monkeypatch):
    text = "P(a) = 0.1\nbird ~> fly"
    assert plg.parse(text).query("bird ~> fly").holds
    monkeypatch.setattr(NumericProver, "consistency", lambda *_: plg.Consistency(None))
    assert plg.parse(text).query("bird ~> fly").status == "open"


@pytest.mark.parametrize("command", ["run", "check", "compare", "explain", "ranks"])
@pytest.mark.parametrize(
    ("claim", "query"), [("P(fly(x) | bird(x)) = 0.9", "P(b)"), ("bird(x) ~> fly(x)", "b ~> c")]
)
def test_dropped_statements_are_named_briefly(cli, command, claim, query):
    Path("t.plg").write_text(f"{FLOCK}forall x in animal: {claim}\nquery {query}")
    ran = cli(command, "t.plg")
    assert ran.status == 0 and ran.err.startswith("t.plg:3:1: note: dropped")
    assert ran.err.endswith("; and 37 more\n") and ran.err.count("\n") == 1
    assert [note["line"] for note in cli(command, "t.plg", "--json").json["input_notes"]] == [3]
    assert (
        len(cli("check", "t.plg", "--json").json["dropped"]) == len(plg.load("t.plg").check().dropped) == 40
    )
    assert [str(note) for note in plg.load("t.plg").notes()] == ran.err.splitlines()


@pytest.mark.parametrize("command", ["run", "check", "compare", "explain", "ranks", "convert", "graph"])
def test_the_reader_s_notes_are_shown_once_and_cut_short(cli, monkeypatch, command):
    parse, notes = grammar.parse, tuple(plg.Note(f"remark {number}") for number in range(12))
    monkeypatch.setattr(
        grammar, "parse", lambda *given, **named: replace(parse(*given, **named), notes=notes)
    )
    ran = cli(command, "igor.plg")
    assert ran.status == 0 and ran.err.count("note: remark") == 10 and "and 2 more" in ran.err
    assert len(cli("run", "igor.plg", "--json").json["input_notes"]) == 12


@pytest.mark.parametrize("command", ["run", "check", "compare", "convert", "fmt", "repl"])
def test_a_library_name_is_ambiguous_beside_a_file_of_that_name(cli, command):
    ran = cli(command, "igor")
    assert ran.status == 2 and "ambiguous" in ran.err


def test_a_library_name_is_clear_in_the_library_s_own_folder(monkeypatch):
    with pytest.raises(plg.InputError, match="ambiguous"):
        plg.load("igor")
    monkeypatch.chdir(library()["igor"].parent)
    assert plg.load("igor").theory.statements
