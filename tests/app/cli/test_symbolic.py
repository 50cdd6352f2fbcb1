"""Symbolic answers as users reach them."""

import json
from fractions import Fraction
from itertools import product

import pytest
import sympy

import plg
from plg.cli import execute

PONENS = "param p, q\nP(a) = p\nP(a -> b) = q\n"


@pytest.fixture
def run(tmp_path, capsys):
    def run(command, text, *arguments):
        (tmp_path / "theory.plg").write_text(text)
        return execute([command, str(tmp_path / "theory.plg"), *arguments]), "".join(capsys.readouterr())

    return run


def test_text_latex_and_json(run):
    asked = PONENS + "query P(b)"
    assert run("run", asked) == (0, "P(b)\n  hard: [p + q - 1, q], given p + q >= 1\n")
    assert r"$\left[p + q - 1, q\right]" in run("compare", asked, "--format", "latex")[1]
    (result,) = json.loads(run("run", asked, "--json")[1])["results"]
    assert (result["symbolic"]["lower"], result["symbolic"]["consistent_when"]) == ("p + q - 1", "p + q >= 1")


def test_set_binds_some_parameters_or_all(run):
    asked = PONENS + "query P(b)"
    assert "[q - 0.3, q], given q >= 0.3" in run("run", asked, "--set", "p=0.7")[1]
    assert "[0.6, 0.9]" in run("run", asked, "--set", "p=0.7", "--set", "q=90%")[1]


def test_sympy_objects():
    (p, q), found = sympy.symbols("p q"), plg.parse(PONENS).query("P(b)").symbolic
    assert (found.lower, found.upper, found.conditions) == (p + q - 1, q, p + q >= 1)


def test_neptune_under_mci_is_the_symbol():
    cars = plg.parse("param p, q\nP(lemon | neptune) = p\nP(lemon | neptune, triton) = q")
    found = cars.query("P(lemon | neptune, triton, wagon)", "mci").symbolic
    assert found.lower == found.upper == sympy.Symbol("q")


@pytest.mark.parametrize(
    ("claim", "holds"),
    [
        ("P(b) <= q", True),
        ("p + q - 1 <= P(b) <= q", True),
        ("P(b | a) * p = p + q - 1", True),
        ("P(b) < q", False),
        ("P(b) >= p * q", False),
        ("P(b) >= 0.5", False),
        ("fact a or not a", True),
        ("fact a -> b", False),
    ],
)
def test_a_claim_holds_when_it_does_at_every_value(claim, holds):
    assert plg.parse(PONENS).query(claim).holds is holds
    steps, verdicts = [Fraction(n, 2) for n in range(3)], set()
    for p, q in product(steps, steps):
        if p + q >= 1:
            verdicts.add(plg.parse(PONENS, values={"p": p, "q": q}).query(claim).holds)
    assert (False not in verdicts) is holds


def test_a_failed_claim_names_values_at_which_it_fails():
    (note,) = plg.parse(PONENS).query("P(b) >= p * q").notes
    values = dict(pair.split(" = ") for pair in note.partition("as at ")[2].split(", "))
    assert plg.parse(PONENS, values=values).query("P(b) >= p * q").holds is False


def test_a_claim_does_not_narrow_a_parameter():
    assert plg.parse("param k\nP(a) >= k * P(b)\nP(c) = 1").query("P(c) >= k").holds is False


def test_check_gives_the_conditions_for_a_model(run):
    assert run("check", PONENS) == (0, "consistent\n  note: it has a model just where p + q >= 1\n")
    status, said = run("check", "param p\nP(a) = p\nP(a, b) > p")
    assert status == 3 and "no values of the parameters" in said
    assert run("check", "param p\nP(a) >= p\nindep(a, b)")[0] == 0
    assert run("check", "param p\nP(a | b) > p * P(a)\nindep(a, b)\np >= 1")[0] == 3


def test_only_a_hard_answer_in_numbers_is_checked():
    base = plg.parse("param p\nP(a) = p\nP(z) = 0.3")
    assert not base.query("P(a)").checked
    base.bind({"p": 0.5})
    assert [result.as_dict()["checked"] for result in base.run("P(a, z)", under="hard, me")] == [True, False]
