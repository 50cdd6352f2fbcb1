import os
import subprocess
import sys
from pathlib import Path

import pytest

PLG = [sys.executable, "-m", "plg"]


def test_hard_bounds_are_shown_as_decimals_and_fractions(cli):
    assert cli("run", "igor.plg") == (0, "P(fights)\n  hard: [0.18, 0.88] = [9/50, 22/25]\n", "")


def test_json_has_the_documented_shape(cli):
    entry = {"query": "P(fights)", "under": "hard", "status": "tight", "lower": 0.18, "upper": 0.88}
    entry |= {"exact": ["9/50", "22/25"], "checked": True}
    assert cli("run", "igor.plg", "--json").json == {"results": [entry]}


def test_results_come_by_query_and_then_by_semantics(cli):
    ran = cli("run", "-q", "P(drunk)", "igor.plg", "-q", "P(not drunk)", "--under", "me,hard", "--json")
    found = [(r["query"], r["under"], round(r["lower"], 6)) for r in ran.json["results"]]
    assert found == [
        ("P(drunk)", "me", 0.3),
        ("P(drunk)", "hard", 0.3),
        ("P(not drunk)", "me", 0.7),
        ("P(not drunk)", "hard", 0.7),
    ]


def test_under_overrides_a_files_query_but_not_what_a_proof_claims(cli):
    Path("t.plg").write_text("P(a) >= 0.1\nquery P(a) under me\nprove P(a) >= 0.4 under me\n")
    ran = cli("run", "t.plg", "--under", "hard", "--json")
    assert (ran.status, [result["under"] for result in ran.json["results"]]) == (0, ["hard", "me"])


def test_each_extension_is_shown_with_its_defaults(cli):
    (result,) = cli("run", "nixon.plg", "--under", "mci", "--json").json["results"]
    assert [(e["lower"], e["upper"]) for e in result["extensions"]] == [(0.1, 0.1), (0.9, 0.9)]
    assert "inheritance of pacifist from republican" in result["extensions"][0]["adopted"]
    assert "inheritance of pacifist from quaker" in result["extensions"][0]["blocked"]
    text = cli("run", "nixon.plg", "--under", "mci").out
    assert "extension 1: 0.1, inherited from republican" in text
    assert "extension 2: 0.9, inherited from quaker; republican is overridden" in text


def test_an_impossible_condition_is_undefined(cli):
    (result,) = cli("run", "igor.plg", "-q", "P(fights | drunk, not drunk)", "--json").json["results"]
    assert (result["status"], result["lower"], result["upper"]) == ("undefined", None, None)


@pytest.mark.parametrize(("bound", "status", "holds"), [("0.18", 0, True), ("0.19", 1, False)])
def test_a_failed_proof_sets_the_exit_status(cli, bound, status, holds):
    Path("t.plg").write_text(f'import "igor.plg"\nprove P(fights) >= {bound}\n')
    ran = cli("run", "t.plg", "--json")
    assert (ran.status, ran.json["results"][0]["holds"]) == (status, holds)
    assert cli("compare", "t.plg").status == status
    assert cli("run", "igor.plg", "-q", f"P(fights) >= {bound}").status == 0


@pytest.mark.parametrize("command", ["run", "compare", "check"])
def test_an_inconsistent_theory_names_its_clash(cli, command):
    ran = cli(command, "clash.plg")
    assert ran.status == 3
    assert "clash.plg:3: both: P(a, b) = 0.4" in ran.out + ran.err
    assert "P(c)" not in ran.out + ran.err
    record = cli(command, "clash.plg", "--json").json
    clash = (record if command == "check" else record["errors"][0])["clash"]
    assert [(entry["line"], entry["label"]) for entry in clash] == [(2, None), (3, "both")]


def test_a_theory_without_queries_is_still_checked(cli):
    Path("t.plg").write_text("P(a) = 0.2\nP(a) = 0.3\n")
    assert cli("run", "t.plg").status == 3
    assert cli("check", "igor.plg") == (0, "consistent\n", "")


def test_an_unmentioned_atom_gets_a_note(cli):
    ran = cli("run", "igor.plg", "-q", "P(fihgts | rain)")
    assert "never mentions fihgts; did you mean fights?" in ran.out
    assert "never mentions rain\n" in ran.out
    assert "note" not in cli("run", "igor.plg").out


def test_a_query_may_open_with_a_minus(cli):
    assert "hard: -0.3" in cli("run", "igor.plg", "-q", "-P(drunk)").out


def test_set_binds_a_parameter(cli):
    assert cli("run", "ponens.plg", "--set", "p=70%", "--json").json["results"][0]["exact"] == ["1/2", "4/5"]


def test_at_the_time_limit_the_answer_is_open_and_sound(cli):
    ran = cli("run", "igor.plg", "--time-limit", "1e-9", "--json")
    (result,) = ran.json["results"]
    assert (ran.status, result["status"]) == (0, "open")
    assert result["lower"] <= 0.18 and result["upper"] >= 0.88 and "exact" not in result


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["run", "igro.plg"], "did you mean igor.plg?"),
        (["run", "cars"], "did you mean cars.plg?"),
        (["run", "igor.plg", "-q", "P(`\udcff`)"], "error"),
        (["run", "."], "is a directory"),
        (["run"], "required: FILE"),
        (["rnu"], "did you mean `plg run`?"),
        (["igor.plg"], "did you mean `plg run igor.plg`?"),
        (["run", "igor.plg", "--under", "mic"], "did you mean mci?"),
        (["run", "igor.plg", "--under", "z", "-q", "P(a)"], "cannot be asked under z"),
        (["run", "igor.plg", "--time-limit", "nan"], "positive number"),
        (["run", "igor.plg", "--set", "p"], "NAME=VALUE"),
        (["run", "ponens.plg", "--set", "q=0.1"], "no param `q`"),
        (["run", "igor.plg", "-q", "P(a | b | c)"], "<query>:1:9"),
        (["run", "a\0b"], "no file"),
    ],
)
def test_bad_input_is_explained_as_text_and_as_json(cli, arguments, said):
    ran = cli(*arguments)
    assert (ran.status, ran.out) == (2, "")
    assert said in ran.err
    ran = cli(*arguments, "--json")
    assert (ran.status, ran.json["errors"][0]["kind"], ran.err) == (2, "input", "")


def test_every_fault_in_a_file_has_its_place_in_json(cli):
    Path("t.plg").write_text("P(a) = 1.5\nP(b) = 0.1\nP(c) =\n")
    errors = cli("run", "t.plg", "--json").json["errors"]
    assert [(e["file"], e["line"], e["source"]) for e in errors] == [
        ("t.plg", 1, "P(a) = 1.5"),
        ("t.plg", 3, "P(c) ="),
    ]


@pytest.mark.parametrize("text", ["P(a) = 0.1\nP(a) = 0.2", "P(`a\x1b[2J`) = 0.1", None])
def test_control_characters_never_reach_the_terminal(cli, text):
    name = "t\x1b[2J\x9b\u202e.plg"
    if text:
        Path(name).write_text(text)
    said = cli("run", name).err
    assert r"t\x1b[2J\x9b\u202e.plg" in said
    assert said.replace("\n", "").isprintable()


def test_names_are_not_read_as_markup(cli):
    assert "P(`[red]b[/]` | `:smile:`) " in cli("compare", "igor.plg", "-q", "P(`[red]b[/]` | `:smile:`)").out


def test_a_terminal_that_cannot_encode_a_name_gets_an_escape():
    Path("t.plg").write_text("P(größe) = 0.5\nquery P(größe)\n", encoding="utf-8")
    done = subprocess.run(
        [*PLG, "compare", "t.plg"], capture_output=True, env=os.environ | {"PYTHONIOENCODING": "ascii"}
    )
    assert (done.returncode, done.stderr) == (0, b"")
    assert rb"P(gr\xf6\xdfe)" in done.stdout and rb"\u" not in done.stdout


def test_a_closed_pipe_ends_the_run_quietly():
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([*PLG, "run", "igor.plg"], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (done.returncode, done.stderr) == (141, b"")


def test_a_small_run_loads_no_heavy_library():
    script = "import sys; from plg.cli import main; main(); print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", script, "run", "igor.plg"], capture_output=True, text=True)
    assert "[0.18, 0.88]" in done.stdout
    assert not {"rich", "prompt_toolkit", "matplotlib", "scipy", "sympy", "networkx"} & set(
        done.stdout.split()
    )
