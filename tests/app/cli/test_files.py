from pathlib import Path

import pytest

import plg
import plg.stdlib


@pytest.fixture
def library(folder, monkeypatch):
    shelf = folder / "shelf"
    shelf.mkdir()
    (shelf / "coin.plg").write_text(
        "# A fair [b]coin,\n# tossed once. More here.\nP(heads) = 0.5\nquery P(heads)\n"
    )
    monkeypatch.setattr(plg.stdlib, "__file__", str(shelf / "__init__.py"))
    return shelf


def test_library_theories_are_listed_printed_run_and_imported(cli, library):
    assert "coin   A fair [b]coin, tossed once.\n" in cli("examples").out
    assert cli("examples", "coin").out == (library / "coin.plg").read_text()
    assert cli("run", "coin").out == "P(heads)\n  hard: 0.5 = 1/2\n"
    assert plg.parse("import coin").query("P(not heads)").upper == 0.5
    assert "did you mean coin?" in cli("check", "coins").err


def test_a_file_comes_before_a_library_theory_of_its_name(cli, library):
    Path("coin").write_text("P(heads) = 0.25\nquery P(heads)\n")
    assert "0.25" in cli("run", "coin").out


def test_fmt_rewrites_only_when_asked(cli, library):
    messy, tidy = "P( a|b )=0.5 # why\r\n", "P(a | b) = 0.5  # why\n"
    Path("t.plg").write_bytes(messy.encode())
    assert cli("fmt", "t.plg").out == tidy
    assert cli("fmt", "--check", "t.plg").status == 1
    assert Path("t.plg").read_bytes() == messy.encode()
    assert cli("fmt", "--write", "t.plg").status == 0
    assert (Path("t.plg").read_text(), cli("fmt", "--check", "t.plg").status) == (tidy, 0)
    assert cli("fmt", "--write", "coin").status == 2


def test_fmt_leaves_a_faulty_file_alone(cli):
    Path("t.plg").write_text("P(a|b) = \n")
    assert (cli("fmt", "--write", "t.plg").status, Path("t.plg").read_text()) == (2, "P(a|b) = \n")


def test_convert_writes_another_tools_file_as_plg(cli):
    Path("t.pcl").write_text("(a)[0.5]\n(b|a)[0.4]\n")
    assert cli("convert", "t.pcl", "-o", "t.plg").status == 0
    assert Path("t.plg").read_text() == cli("convert", "t.pcl").out
    assert cli("run", "t.plg", "-q", "P(b)", "--json").json["results"][0]["exact"] == ["1/5", "7/10"]
    assert "already exists" in cli("convert", "t.pcl", "igor.plg").err
    assert "names no format" in cli("convert", "t.pcl", "t.doc").err


def test_another_tools_file_can_be_changed():
    Path("t.pcl").write_text("(a)[0.5]\n(b|a)[0.4]\n")
    base = plg.load("t.pcl")
    base.retract("P(b | a) = 0.4")
    base.tell("P(b | a) = 1")
    assert base.query("P(b)").lower == 0.5


@pytest.mark.parametrize("target", ["notes.txt", "./notes.txt", "link.json", "cars.plg"])
def test_a_proof_never_takes_the_place_of_a_theory(cli, target):
    Path("notes.txt").write_text("P(a) = 0.5\nquery P(a)\n")
    Path("link.json").symlink_to("notes.txt")
    before = Path(target).read_text()
    assert cli("run", "notes.txt", "--proof", target, "--force").status == 2
    assert Path(target).read_text() == before


def test_a_place_that_cannot_be_written_is_refused_before_the_work(cli):
    Path("proof.json").symlink_to("missing/proof.json")
    ran = cli("run", "igor.plg", "--proof", "proof.json")
    assert (ran.status, ran.out) == (2, "") and "cannot write in" in ran.err
