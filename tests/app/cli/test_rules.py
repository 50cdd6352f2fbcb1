import json
import subprocess
import sys
from fractions import Fraction

import pytest
from rule_queries import PENGUINS, ask

import plg
from plg.cli import execute
from plg.reports.plain import answers_text
from plg.reports.records import answer_record


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "birds.plg").write_text(f"{PENGUINS}\nextra: b and g ~> f\nquery p ~> w\nquery p ~> f\n")
    return lambda *arguments: (execute(arguments), "".join(capsys.readouterr()))


def test_ranks_as_text_and_json(cli):
    status, text = cli("ranks", "birds.plg", "p, not g", "--worlds", "1")
    assert status == 0
    assert text.startswith("5 rules in 2 layers, not minimal-core\n")
    assert "  0  0  extra: b and g ~> f  (passive)\n" in text
    assert "  and more\n" in text
    assert text.endswith("in maximum entropy:\n  p, not g, not f, b, w (rank 1; breaks b ~> f)\n")
    record = json.loads(cli("ranks", "birds.plg", "--json")[1])
    assert record["partition"][1] == ["p ~> not f", "p ~> b"]
    assert [(rule["z"], rule["kappa"][0]) for rule in record["rules"]][1:3] == [(1, "2"), (0, "1")]


def test_ranks_refuses_bad_input_and_names_a_clash(cli, tmp_path):
    assert cli("ranks", "birds.plg", "p and")[0] == 2
    assert cli("ranks", "birds.plg", "--worlds", "0")[0] == 2
    (tmp_path / "clash.cl").write_text("conditionals k{\n(b|a),\n(c|b),\n(!b|a)}")
    status, text = cli("ranks", "clash.cl")
    assert status == 3
    assert ["clash.cl:2" in text, "clash.cl:3" in text, "clash.cl:4" in text] == [True, False, True]


def test_ranks_in_the_repl(cli):
    command = [sys.executable, "-m", "plg", "repl", "birds.plg"]
    done = subprocess.run(command, input="ranks p\n", capture_output=True, encoding="utf-8", check=True)
    assert "most normal worlds of p, in System Z" in done.stdout


def test_convert_both_ways(cli):
    for source, target in (("birds.plg", "b.cl"), ("birds.plg", "b.clq"), ("b.cl", "back.plg")):
        assert cli("convert", source, target)[0] == 0
    claims = [[s.claim for s in plg.load(file).theory.statements] for file in ("birds.plg", "back.plg")]
    assert claims[0] == claims[1]
    assert list(map(str, plg.load("b.cl").read_queries("b.clq"))) == ["p ~> w", "p ~> f"]


def test_a_faulty_query_file_is_refused(cli, tmp_path):
    for text, words in (("(w|p", "q.clq:1:5"), ("// none", "has no queries")):
        (tmp_path / "q.clq").write_text(text)
        status, message = cli("run", "birds.plg", "--queries", "q.clq")
        assert (status, words in message) == (2, True)


def test_an_answer_shows_its_worlds():
    answer = ask(PENGUINS, "p ~> w")
    assert "best verifying world: p, w, not f, b (rank 1; breaks b ~> f)" in answers_text([answer])
    assert answer_record(answer)["worlds"]["falsifying"]["rank"] == "2"
    assert "world in System Z: " in answers_text([ask(PENGUINS, "p ~> w", "epsilon")])
    assert "there is no falsifying world" in answers_text([ask(PENGUINS, "p ~> p")])


def test_a_long_world_is_shown_by_what_is_true():
    answer = ask("x ~> y and not (" + " or ".join(f"a{n}" for n in range(20)) + ")", "x ~> y")
    assert "best verifying world: x, y, the rest false (rank 0; breaks no rule)" in answers_text([answer])


def test_forall_asks_each_instance_on_the_command_line_and_in_the_repl(cli, tmp_path):
    (tmp_path / "two.plg").write_text("domain d = {ann, bob}\nb(ann) ~> f(ann)\n")
    asked = "forall x in d: b(x) ~> f(x)"
    results = json.loads(cli("run", "two.plg", "-q", asked, "--json")[1])["results"]
    assert [(r["query"], r["holds"]) for r in results] == [
        ("b(ann) ~> f(ann)", True),
        ("b(bob) ~> f(bob)", False),
    ]
    command, typed = [sys.executable, "-m", "plg", "repl", "two.plg"], f"watch {asked}\nb(bob) ~> f(bob)\n"
    done = subprocess.run(command, input=typed, capture_output=True, encoding="utf-8", check=True)
    assert "watch b(ann) ~> f(ann) under me: holds  (unchanged)" in done.stdout
    assert "watch b(bob) ~> f(bob) under me: holds  (was: does not hold" in done.stdout
    with pytest.raises(plg.InputError, match="several queries"):
        plg.load("two.plg").query(asked)
    assert cli("run", "two.plg", "-q", "forall x in d where x != x: b(x) ~> f(x)")[0] == 2


def test_epsilon_lets_the_numeric_engines_read_the_rules(cli):
    birds = plg.load("birds.plg")
    with pytest.raises(plg.InputError, match="epsilon"):
        birds.query("P(w | p)")
    birds.tell("epsilon = 0.0001")
    assert birds.query("P(f | b)").lower == Fraction(9999, 10000)
    assert birds.query("P(b | p, not w)", "me").lower == pytest.approx(2 / 3, abs=1e-3)
    assert birds.query("P(f | b, tall)", "mci").lower == pytest.approx(0.9999)
