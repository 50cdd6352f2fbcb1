from contextlib import suppress
from fractions import Fraction
from random import Random

import pytest
import random_syntax

from plg.grammar import parse, parse_formula, parse_number, parse_query, read, theory_text
from plg.semantics.errors import InputError, InputErrors
from plg.semantics.language.theory import Theory


def faults(function, *arguments, **options):
    with pytest.raises(InputError) as caught:
        function(*arguments, **options)
    return caught.value.errors if isinstance(caught.value, InputErrors) else (caught.value,)


def marked(error):
    return error.span.source_line[error.span.column - 1 :][: error.span.length]


@pytest.mark.parametrize(
    ("text", "place", "message", "remedy"),
    [
        ("P(a | b | c) = 0.3", "|", "a second `|`", "`or`"),
        ("fact a | b", "|", '"given"', "`or`"),
        ("P(a given b) = 0.3", "given", "not part of the language", "`|`"),
        ("P(a || b) = 0.3", "||", "not part of the language", "`or`"),
        ("P(a) = 0,3", "0,3", "comma", "`0.3`"),
        ("P(a) in [0,1, 0,3]", "0,1", "comma", "`0.1`"),
        ("param p = 0,3", "0,3", "comma", "`0.3`"),
        ("P(a) = 1 000", "1 000", "not one number", "separator"),
        ("P(a) = 30", "30", "[0, 1]", "`30%`"),
        ("-0.1 <= P(a)", "-0.1", "[0, 1]", "from 0 to 1"),
        ("P(a) in [0, 3/2]", "3/2", "[0, 1]", "from 0 to 1"),
        ("P(a) in [0.3, 0.2]", "0.3", "empty", "lower end first"),
        ("P(a) = 1/(2 - 2)", "2 - 2", "division by zero", "other than 0"),
        ("P(a) / 0 = 1", "0", "division by zero", "other than 0"),
        ("P(a) = [0.1, 0.2]", "[", "interval", "in ["),
        ("P(a) => 0.3", "=>", "not part of the language", "`>=`"),
        ("P(a | b)", "P(a | b)", "not a statement", "`query`"),
        ("a -> b", "->", "formula alone", "`fact"),
        ("P(a = 0.3", "(", "never closed", "`)`"),
        ("P(a)) = 0.3", ")", "closes nothing", "remove"),
        ("P(lung-cancer) = 0.3", "-", "name cannot hold", "backticks"),
        ("P(a b) = 0.3", "b", "nothing joins", "`and`"),
        ("P(a) = 0.3 // note", "//", "not part of the language", "`#`"),
        ("P（a） = 0.3", "（", "FULLWIDTH", "type `(`"),
        ("variable v in {dark red}", "red", "nothing joins", "backticks"),
        ("fact `a\x1b[2J`", "`", "cannot stand here", "control character"),
        ("P(a) =", "", "expected a number", "finish"),
        ("qeury P(a)", "qeury", "no statement starts", "`query`"),
        ("default P(a) = 0.3", "P", "expected `indep`", "default indep("),
        ("P(a) = 0.3\nP(b) = a", "a", "not a param", "`P(a)`"),
        ("param rate\nP(b) = rat", "rat", "not a param", "`rate`"),
        ("param p = 2 in [0, 1]", "p", "outside its range", "range"),
        ("query P(a) under hrad", "hrad", "no semantics", "`hard`?"),
        ("query P(a) under z", "z", "only rules", "`mci`"),
        ("query a ~> b under hard", "hard", "does not answer rules", "`epsilon`"),
        ("prove P(a)", "P(a)", "needs a claim", "`query`"),
        ("indep(a | b)", "indep(a | b)", "at least two", "indep(a, b)"),
        ("network {\n a -> b -> c\n c -> a\n}", "c -> a", "cycle", "reverse"),
        ("network { a -> a }", "a -> a", "cycle", "reverse"),
        ("let w = a or b\nnetwork { w -> c }", "w", "is a formula", "fact"),
        ("one: default indep(a, b)\nprefer one > onee", "prefer one > onee", "labels nothing", "`one`"),
        (
            "x: default indep(a, b)\ny: fact a\nprefer x > y",
            "prefer x > y",
            "not the label of a default",
            "label",
        ),
        ("x: default indep(a, b)\nprefer x > x", "prefer x > x", "cycle", "remove"),
        ("variable v in {red, blue}\nfact v = Red", "Red", "not a value", "`red`?"),
        ("variable v in {red, blue}\nfact v", "v", "is a variable", "`v = red`"),
        ("variable v in {red, red}", "red", "twice", "remove"),
        ("variable colour in {red}\nfact color = red", "color", "not a declared variable", "`colour`"),
        ("fact v\nvariable v in {x, y}", "v", "in use as an atom", "before its first use"),
        ("let w = w or a", "w", "in use as an atom", "itself"),
        ("let w = a\nlet w = b", "w", "already declared", "another name"),
        ("let w = a\nvariable w in {x}", "w", "already declared", "another name"),
        ("let and = a", "and", "reserved", "backticks"),
        ("domain person = {u}\nforall x in persons: fact f(x)", "persons", "no domain", "`person`"),
        ("forall x in {ann} where x != anne: fact f(x)", "anne", "neither bound", "`ann`"),
        ("fact atleast(a, b)", "a", "takes a number", "atleast(2"),
        ("fact atleast(1.5, a, b)", "1.5", "whole number", "atleast(2"),
        ("epsilon = 1", "1", "between 0 and 1", "0.01"),
        ("epsilon = 0.1\nepsilon = 0.2", "epsilon = 0.2", "another value", "remove"),
    ],
)
def test_a_fault_has_a_place_a_cause_and_a_remedy(text, place, message, remedy):
    (error,) = faults(parse, text)
    assert marked(error) == place
    assert message in error.message
    assert remedy in error.remedy


def test_all_faults_come_at_once():
    text = "P(a | b = 0.3\nP(b) = 2\nfact a\nnetwork {\n a -> b\nP(c) = 0,1\nP(a,\n b c) = 1\nP(d) = x"
    found = faults(parse, text, "t.plg")
    assert [str(error.span) for error in found] == [
        f"t.plg:{at}" for at in ["1:2", "2:8", "4:9", "6:8", "8:4", "9:8"]
    ]


def test_a_failed_declaration_is_reported_once():
    text = "variable v in {x y}\nP(v = x) = 1\nd: default indep(a)\ne: default indep(a, b)\nprefer d > e"
    assert [error.span.line for error in faults(parse, text)] == [1, 3]


def test_earlier_lines_count_at_a_repl():
    base = parse("x: default indep(a, b)\ny: default indep(a, c)\nprefer x > y")
    assert "cycle" in faults(parse, "prefer y > x", base=base)[0].message
    assert "in use as an atom" in faults(parse, "let a = d", base=base)[0].message


def test_values_are_checked():
    text = "param rate = 0.1 in [0, 0.5]"
    assert "`rate`" in faults(parse, text, values={"rat": Fraction(0)})[0].remedy
    assert "outside its range" in faults(parse, text, values={"rate": Fraction(1)})[0].message
    assert "declared earlier" in faults(parse, "", base=parse(text), values={"rate": Fraction(0)})[0].message


@pytest.mark.parametrize("text", ["", "P(a)\nP(b)", "P(a); P(b)", "a", "forall x in {u, v}: P(f(x))"])
def test_parse_query_takes_one_query(text):
    assert faults(parse_query, text, Theory())[0].span.file == "<query>"


@pytest.mark.parametrize("text", ["", "nan", "inf", "P(a)", "1/0", "0,5", "1e99999", "0x10"])
def test_parse_number_takes_only_numbers(text):
    assert faults(parse_number, text)[0].span


@pytest.mark.parametrize(("encoding", "line"), [("latin-1", 2), ("utf-16", 1), ("utf-16-le", 2)])
def test_a_file_that_is_not_utf8(tmp_path, encoding, line):
    path = tmp_path / "t.plg"
    path.write_text("fact a\nfact café", encoding=encoding)
    (error,) = faults(read, path)
    assert "UTF-8" in error.message
    assert error.span.line == line


def test_unreadable_files(tmp_path):
    (tmp_path / "birds.plg").touch()
    assert "`birds.plg`" in faults(read, tmp_path / "bird.plg")[0].remedy
    assert "cannot read" in faults(read, tmp_path)[0].message


EXTRAS = """domain d = {u, v}
forall x, y in d where x != y: P(f(x) | exists z in d: g(z, y)) in [10%, 1/2]
query forall x in d: atleast(1, y in d: f(y), x) ~> a under z
import part as one with k = 2, parts = {a, b}
""".splitlines()


@pytest.mark.parametrize("seed", range(5))
def test_damaged_text_is_read_or_refused_clearly(seed):
    random, refused = Random(seed), 0
    for _ in range(20):
        lines = theory_text(random_syntax.theory(random)).splitlines() + EXTRAS
        for line in lines:
            damaged = random_syntax.mutated(line, random)
            try:
                theory = parse("\n".join([lines[0], EXTRAS[0], damaged]))
            except InputError as error:
                refused += 1
                assert 1 <= error.span.column <= len(error.span.source_line) + 1
                assert not any(jargon in error.message for jargon in ("$END", "NAME", "token", "expected ,"))
            else:
                assert len(parse(theory_text(theory)).statements) == len(theory.statements)
            for function in (parse_query, parse_formula):
                with suppress(InputError):
                    function(damaged, Theory())
    assert refused > 100


@pytest.mark.parametrize("name", ["t.plg", "t.cl", "t.pcl"])
def test_utf_16_without_a_byte_order_mark_is_named(name, tmp_path):
    (tmp_path / name).write_text("(a|b)", encoding="utf-16-le")
    with pytest.raises(InputError, match="not UTF-8"):
        read(tmp_path / name)


@pytest.mark.parametrize("formula", ["not flu", "flu or cold"])
def test_a_formula_given_to_an_import_is_sent_to_let(formula):
    (error,) = faults(parse, f"import test with disease = {formula}")
    assert "`let " in error.remedy


def test_a_control_character_is_not_sent_to_backticks():
    (error,) = faults(parse, "\x1b fact a")
    assert ("U+001B" in error.message, error.remedy) == (True, "remove it")


def test_a_nul_character_is_named(tmp_path):
    (tmp_path / "t.plg").write_bytes(b"fact a\nfact b\0")
    (error,) = faults(read, tmp_path / "t.plg")
    assert ("NUL" in error.message, error.span.line, error.span.column) == (True, 2, 7)
