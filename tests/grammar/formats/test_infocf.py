import random

import pytest
import random_syntax
from rule_oracles import random_rule

from plg.grammar import parse
from plg.grammar.formats import infocf, infocf_writing
from plg.prover.budget import Deadline
from plg.prover.queries.rules.engine import RuleBase
from plg.semantics import limits
from plg.semantics.errors import InputError
from plg.semantics.language.formulas import Atom
from plg.semantics.language.statements import RULE_SEMANTICS, Statement
from plg.semantics.language.theory import Theory
from plg.semantics.language.worlds import TruthTables

BASE = """\
signature
  boat, wet, dry-dock

conditionals
harbour{
  (wet | boat),  // as a rule
  (!wet | boat, dry-dock), /* an
  exception */ (boat; !wet, top | Top)
}
"""
RULES = ["boat ~> wet", "boat and `dry-dock` ~> not wet", "true ~> boat or not wet and top"]


def queries(text, file):
    return infocf.read_queries(text, file).queries


def rules(text):
    return [str(statement.claim) for statement in infocf.read(text, "x.cl").statements]


@pytest.mark.parametrize(
    "text",
    [
        BASE,
        "\ufeff" + BASE.replace("\n", "\r\n"),
        BASE.replace("\n", "\r"),
        BASE.replace(" ", "\xa0").rstrip(),
        BASE.replace("signature", "SIGNATURE").replace("Top)", "Top),"),
        BASE.replace("boat),", "boat)"),
        BASE[BASE.index("conditionals") :],
    ],
)
def test_a_base_as_people_save_it(text):
    assert rules(text) == RULES


def test_statements_know_their_place():
    span = infocf.read(BASE, "x.cl").statements[2].span
    assert (span.file, span.line, span.column) == ("x.cl", 8, 16)


def test_queries_come_from_a_list_or_a_base():
    assert [str(query) for query in queries("(a|b),\n(Bottom|!c)", "q")] == [
        "b ~> a",
        "not c ~> false",
    ]
    assert [str(query) for query in queries(BASE, "q")] == RULES


def test_a_conditional_with_consequent_bottom_is_a_fact():
    assert rules("conditionals k{(Bottom|!a)}") == ["fact a"]


@pytest.mark.parametrize(
    ("text", "column", "words"),
    [
        ("", 1, "expected `signature`"),
        ("(a|b)", 1, "list of queries"),
        ("conditionals k{(a)}", 18, "(B|Top)"),
        ("conditionals k{(a|b|c)}", 20, "expected `)`"),
        ("conditionals k{(a & b|c)}", 19, "`,` for and"),
        ("conditionals k{(a|)}", 19, "expected an atom"),
        ("conditionals k{(a|b)", 21, "the end of the file"),
        ("conditionals k{(a|b)[0.9]}", 21, "expected a conditional"),
        ("conditionals k{(a|b)} conditionals j{}", 23, "one base"),
        ("conditionals k{/* (a|b)} /*", 16, "never closed"),
        ("conditionals k{(" + "(" * 200_000, 217, "nested"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_errors_point_at_their_cause(text, column, words):
    with pytest.raises(InputError) as caught:
        infocf.read(text, "x.cl")
    assert words in str(caught.value)
    assert (caught.value.span.line, caught.value.span.column) == (1, column)


@pytest.mark.parametrize("limit", ["FILE_BYTES", "GROUND_STATEMENTS", "GROUND_FORMULA_NODES"])
def test_limits(monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 2)
    with pytest.raises(InputError, match=r"limit of 2 "):
        infocf.read(BASE, "x.cl")


def test_the_deepest_formula_allowed_can_be_asked_about():
    formula = "a"
    for level in range(limits.NESTING):
        formula = f"(x{level}{',;'[level % 2]}{formula})"
    text = f"conditionals k{{({formula}|b)}}"
    base, (query,) = RuleBase(infocf.read(text, "x.cl")), queries(text, "x.cl")
    assert base.answer(query, "me", Deadline()).holds


def test_rules_survive_a_round_trip():
    rng, atoms = random.Random(9), tuple(map(Atom, "abcd"))
    tables = TruthTables(atoms)
    theory = Theory(tuple(Statement(random_rule(rng, atoms, 7)) for _ in range(100)))
    for old, new in zip(
        theory.statements, infocf.read(infocf_writing.write(theory), "x.cl").statements, strict=True
    ):
        assert tables(old.claim.antecedent) == tables(new.claim.antecedent)
        assert tables(old.claim.consequent) == tables(new.claim.consequent)


@pytest.mark.parametrize(
    "formula",
    [
        "a -> b",
        "a <-> not b",
        "a xor b xor c xor d xor e",
        "atleast(2, a, b, c, d, e)",
        "exactly(3, a, a, b, c, d)",
        "atmost(0, a, b)",
        "atmost(9, a, b)",
        "not (true and a)",
    ],
)
def test_other_connectives_are_spelt_out(formula):
    theory, tables = parse(f"{formula} ~> a"), TruthTables(tuple(map(Atom, "abcde")))
    (new,) = infocf.read(infocf_writing.write(theory), "x.cl").statements
    assert tables(new.claim.antecedent) == tables(theory.statements[0].claim.antecedent)


def test_facts_variables_and_awkward_names_keep_every_answer():
    theory = parse("""
        variable size in {s, m, l}
        fact `é|x` -> Top
        Top ~> size != s;  `é|x` ~> size = s;  size_s ~> e_x(1);  e_x ~> not Top;  鳥 ~> 猫
        query Top ~> not `é|x`;  query Top ~> size = m;  query size = s ~> e_x(1)
        query `é|x` ~> not e_x;  query 猫 ~> 鳥
    """)
    text = infocf_writing.write(theory)
    assert text.isascii()
    old, new = RuleBase(theory), RuleBase(infocf.read(text, "x.cl"))
    for before, after in zip(theory.queries, queries(infocf_writing.write_queries(theory), "q"), strict=True):
        for under in RULE_SEMANTICS:
            one, other = old.answer(before, under, Deadline()), new.answer(after, under, Deadline())
            assert (one.holds, one.lower) == (other.holds, other.lower)


def test_what_the_format_cannot_hold_is_refused():
    with pytest.raises(InputError, match="only rules and facts"):
        infocf_writing.write(parse("a ~> b; P(a) = 0.5"))
    with pytest.raises(InputError, match="only rule queries"):
        infocf_writing.write_queries(parse("query P(a)"))


def test_a_formula_that_would_explode_is_refused(monkeypatch):
    theory = parse(" <-> ".join(f"(a{n}" for n in range(40)) + ")" * 40 + " ~> b")
    monkeypatch.setattr(limits, "GROUND_FORMULA_NODES", 10_000)
    with pytest.raises(InputError, match="formula parts"):
        infocf_writing.write(theory)


def test_every_faulty_conditional_is_reported():
    with pytest.raises(InputError) as caught:
        infocf.read("conditionals k{\n(a|b&c), (a),\n(a|b),\n(a|b\n  (a),\n}", "x.cl")
    assert [(error.span.line, error.span.column) for error in caught.value.errors] == [(2, 5), (5, 3), (5, 5)]


@pytest.mark.parametrize("sample", [BASE, "(a,!b|Top),\n((c;d)|a)\n"], ids=["base", "queries"])
def test_damaged_text_is_read_or_refused(sample):
    rng, accepted = random.Random(0), 0
    for _ in range(500):
        try:
            asked = Theory(queries=queries(random_syntax.mutated(sample, rng), "q"))
        except InputError as error:
            faults = getattr(error, "errors", [error])
        else:
            faults, accepted = [], accepted + 1
            assert len(queries(infocf_writing.write_queries(asked), "q")) == len(asked.queries)
        assert all(1 <= fault.span.column <= len(fault.span.source_line) + 1 for fault in faults)
    assert 50 < accepted < 450


@pytest.mark.parametrize("antecedent", ["a", "true"])
@pytest.mark.parametrize(
    "consequent", ["false", "not true", "false or false", "atleast(2, b)", "b and not b", "true -> false"]
)
def test_a_rule_that_cannot_be_verified_stays_one(antecedent, consequent):
    theory = parse(f"{antecedent} ~> {consequent}\nquery {antecedent} ~> {consequent}")
    again = infocf.read(infocf_writing.write(theory), "x.cl")
    (query,) = queries(infocf_writing.write_queries(theory), "q")
    tables = TruthTables(tuple(map(Atom, ["a", "b", "unused"])))
    for rule in (again.statements[0].claim, query.target):
        assert tables(rule.antecedent) == tables(theory.statements[0].claim.antecedent)
        assert not tables(rule.consequent)
    assert not again.notes


def test_an_atom_that_the_signature_lacks_gets_one_note():
    (note,) = infocf.read("signature bird, flies\nconditionals k{(flies|brid), (Top|brid)}", "x.cl").notes
    assert str(note) == "x.cl:2:23: note: `brid` is not in the signature; did you mean `bird`?"
    assert not infocf.read("conditionals k{(flies|bird)}", "x.cl").notes


def test_reading_does_not_go_on_inside_a_comment():
    with pytest.raises(InputError) as caught:
        infocf.read("conditionals k{\n(a|b&c),\n/*\n(old)\n*/\n(a|b),\n(a)\n}", "x.cl")
    assert [error.span.line for error in caught.value.errors] == [2, 7]


def test_an_atom_may_be_spelt_like_a_keyword():
    assert rules("conditionals k{(signature|Topic)}") == ["Topic ~> signature"]
