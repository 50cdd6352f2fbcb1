"""Explanations say what a reader needs, and each model that they show is one."""

import re
from fractions import Fraction

import pytest
from proof_samples import SAMPLES
from random_theories import Generator, exact, term, text_of

import plg


def test_igor_reads_like_a_textbook(cli):
    assert cli("explain", "igor.plg", "-q", "P(fights) >= 0.18").out.splitlines()[2:] == [
        "Why P(fights) >= 0.18:",
        "  1. P(drunk) = 0.3            stated (line 1)",
        "  2. P(fights | drunk) = 0.6   stated (line 2)",
        "  3. P(fights) >= 0.18         total probability, from 1, 2",
    ]


def test_a_failed_prove_gets_a_countermodel_and_the_status(cli, folder):
    (folder / "more.plg").write_text('import "igor.plg"\nprove P(fights) >= 0.2')
    ran = cli("explain", "more.plg", "--json")
    (section,) = ran.json["results"][-1]["explanation"]
    fights = sum(Fraction(row["probability"]) for row in section["model"] if "fights" in row["world"])
    assert ran.status == 1 and Fraction(9, 50) <= fights < Fraction(1, 5)


@pytest.mark.parametrize("seed", range(6))
def test_each_model_meets_the_statements_and_attains_its_bound(seed):
    generator = Generator(seed, 3)
    stated = [generator.pair() for _ in range(4)]
    near = [(e, g, *(generator.rounded(generator.chance(e, g), n) for n in (-9, 9))) for e, g in stated]
    statements = [generator.interval(*each) for each in near if each[1].worlds]
    linking = generator.both(*map(generator.atom, range(3)))
    statements.append(generator.interval(linking, generator.true, Fraction(0), Fraction(9, 10)))
    polytope, event, given = generator.polytope(statements), generator.event(), generator.literal()
    explanation = plg.parse(text_of(statements)).explain(term(event, given))
    models = [section.model for section in explanation.sections if section.model]
    assert models
    for model in models:
        weights = [0] * 8
        for world, weight in zip(model.worlds, model.weights, strict=True):
            weights[sum(v << int(atom.name[1]) for atom, v in zip(model.scope, world, strict=True))] += weight
        for values, relation in polytope.rows:
            total = sum(value * weight for value, weight in zip(values, weights, strict=True))
            assert total > 0 if relation == ">" else total >= 0
        mass = [sum(weights[w] for w in worlds) for worlds in (event.worlds & given.worlds, given.worlds)]
        assert exact(Fraction(*mass)) in polytope.bounds(event.worlds, given.worlds)


def test_where_the_rules_fall_short_the_bets_are_shown():
    pairs = [f"P({a}, {b}) = 0.12" for a in "abcd" for b in "abcd" if a < b]
    base = plg.parse("\n".join([*(f"P({a}) = 0.3" for a in "abcd"), *pairs, "P(e) = 0.5"]))
    text = str(base.explain("P(a or b or c or d) >= 0.56"))
    assert len(re.findall(r"buy  2   P\(\w\) at 0.3 ", text)) == 4 and text.count("sell 1") == 6
    assert "P(e)" not in text


@pytest.mark.parametrize("claim", ["P(e) <= 0.3", "P(e) >= 0.25", "P(e) <= 0.3253", "indep(a, e)"])
def test_a_network_countermodel_breaks_the_claim(claim):
    base = plg.parse(SAMPLES["network"])
    (section,) = base.explain(claim).sections
    base.tell(*section.lines)
    assert "by its tables" in section.title and base.query(claim).holds is False
    if "indep" not in claim:
        value = base.query("P(e)")
        assert value.lower == value.upper


def test_an_independence_is_derived():
    assert "d-separation" in str(plg.parse(SAMPLES["network"]).explain("indep({a}, {e} | {c})"))


def test_mci_gives_the_classes_in_order_and_their_fates(cli):
    text = " ".join(cli("explain", "cars.plg", "--under", "mci").out.split())
    assert "1. (neptune, triton) P(lemon | neptune, triton) = 0.05 model (line 3) 2. neptune " in text
    assert "blocked neptune conflicts with (neptune, triton)" in text


def test_a_claim_under_mci_or_me_shows_its_value():
    base = plg.load("cars.plg")
    assert "is 0.05." in str(base.explain("P(lemon | neptune, triton, wagon) >= 0.1", "mci"))
    assert "is ~0.05." in str(base.explain("P(lemon | neptune, triton, wagon) >= 0.1", "me"))


def test_me_gives_the_factors_and_the_model():
    text = " ".join(str(plg.parse("P(b | a) = 0.75\nP(a) <= 0.9").explain("P(a)", "me")).split())
    assert "× 3 P(b | a) = 0.75 line 1" in text and "These need no factor: P(a) <= 0.9" in text
    assert "0.350508 a b" in text


def test_a_long_part_is_shown_once_unless_all_is_asked_for(cli):
    arguments = "explain", "nixon.plg", "--under", "me", "-q", "P(quaker)", "-q", "P(republican)"
    assert cli(*arguments).out.count("The model, rounded: as above.") == 1
    assert "as above" not in cli(*arguments, "--full").out


@pytest.mark.parametrize("under", ["epsilon", "z", "me", "lex", "w", "c"])
def test_a_rule_is_explained_by_its_worlds(under):
    base = plg.parse("bird ~> fly\npenguin ~> bird\nodd: penguin ~> not fly")
    text = str(base.explain("penguin and bird ~> not fly", under))
    assert f"under {under}: holds" in text and "A rule holds if" in text


def test_an_undefined_query_names_its_condition():
    text = str(plg.parse(SAMPLES["undefined"]).explain("P(c | a, b)"))
    assert "The condition `a, b` has probability 0 in every model." in text


def test_verify_says_which_file_comes_first(cli):
    cli("run", "igor.plg", "--proof", "igor.json")
    assert "plg verify igor.plg igor.json" in cli("verify", "igor.json", "igor.plg").err


def test_a_claim_weaker_than_the_bound_is_shown_as_it_was_made():
    assert "Why P(fights) >= 0.1:" in str(plg.load("igor.plg").explain("P(fights) >= 0.1"))


def test_an_imported_statement_is_cited_by_its_files_name_alone():
    base = plg.parse("import diagnostic_test with sensitivity = 0.8\nP(disease) = 0.1")
    assert "   diagnostic_test.plg, line " in str(base.explain("P(disease | positive)", "me"))
