from fractions import Fraction as F

import pytest

from plg.grammar import parse, parse_query, read, theory_text
from plg.grammar.formats import bif, lcn
from plg.prover.budget import Deadline
from plg.prover.methods.networks.engine import NetworkEngine
from plg.semantics.errors import InputError

HEAD = """network lawn { }
variable wet { type discrete [ 2 ] { yes, no }; }
variable rain { type discrete [ 3 ] { none, <5mm, 5+ }; }
probability ( rain ) { table 0.5, 0.5, 0.0; }
"""
ROWS = "probability ( wet | rain ) {\n (none) 0.1, 0.9;\n (<5mm) 0.8, 0.2;\n (5+) 0.8, 0.2;\n}\n"


def value(theory, query):
    found = NetworkEngine.of(theory.statements).bounds(parse_query(query, theory).target, Deadline(20))
    assert found.tight
    return found.lower, found.upper


def meaning(theory):
    return [(str(statement), statement.generated) for statement in theory.statements[1:]]


def test_a_bif_file_is_a_network_and_survives_printing(tmp_path):
    (tmp_path / "lawn.BIF").write_text(HEAD + ROWS)
    theory = read(tmp_path / "lawn.BIF")
    assert theory.statements[1].span.line == 4
    for version in (theory, parse(theory_text(theory))):
        assert value(version, "P(rain = `<5mm` | wet = yes)") == (F(8, 9), F(8, 9))


@pytest.mark.parametrize(
    "text",
    [
        HEAD + "probability ( wet | rain ) { table 0.1, 0.8, 0.8, 0.9, 0.2, 0.2; }",
        HEAD + 'probability ( "wet" "rain" ) { // older\n table .1 .8 .8 9e-1 0.2 0.2 ; }',
        HEAD + "probability(wet|rain){default 0.8 0.2;/* a\n} */(none)0.1,0.9;}",
        HEAD.replace("{ }", '{ property "a; b" ; }').replace("}; }", "}; property at = (1, 2) ; }") + ROWS,
        "\ufeff" + (HEAD + ROWS).replace("\n", "\r\n").replace("variable", "VARIABLE"),
    ],
)
def test_bif_dialects_read_alike(text):
    assert meaning(bif.read(text, "f")) == meaning(bif.read(HEAD + ROWS, "f"))


def test_a_bif_table_runs_through_its_last_parent_fastest():
    text = "".join(f"variable {name} {{ type discrete [ 2 ] {{ f, t }}; }}\n" for name in "abc")
    text += "probability (a) { table .5 .5; } probability (b) { table .5 .5; }\n"
    theory = bif.read(text + "probability (c | a, b) { table .1 .2 .3 .4 .9 .8 .7 .6; }", "f")
    assert value(theory, "P(c = f | a = f, b = t)")[0] == F("0.2")


@pytest.mark.parametrize("third", ["0.33", "0.3333333", "0.3333333432674408"])
def test_rounded_rows_are_normalised(third):
    theory = bif.read(HEAD.replace("0.5, 0.5, 0.0", ", ".join([third] * 3)) + ROWS, "f")
    assert value(theory, "P(rain = none)") == (F(1, 3), F(1, 3))


@pytest.mark.parametrize(
    ("old", "new", "line", "message"),
    [
        ("0.1, 0.9", "0.1, 0.8", 6, "sums to 0.9"),
        ("0.1, 0.9", "0.101, 0.901", 6, "sums to 1.002"),
        ("0.1, 0.9", "0,1, 0,9", 6, "expected 2 numbers"),
        ("0.1, 0.9", "-0.1, 1.1", 6, "not a probability"),
        ("0.1, 0.9", "1e-999999999, 1", 6, "limit"),
        ("(none)", "(nil)", 6, "not a value of `rain`"),
        ("(5+)", "(none)", 8, "given twice"),
        (" (5+) 0.8, 0.2;\n", "", 5, "no row for `5+`"),
        ("wet | rain", "wet | rainn", 5, "not declared"),
        ("[ 3 ]", "[ 4 ]", 3, "does not match"),
        (ROWS, "", 2, "no `probability` block"),
        ("( rain ) { table", "( rain | wet ) { default", 3, "cycle"),
        ("0.2;\n}", "0.2;", 8, "the end of the file"),
        ("network", "/* network", 1, "never closed"),
        ("network", "<?xml", 1, "expected `network`"),
    ],
)
def test_bad_bif_files_name_the_fault(old, new, line, message):
    with pytest.raises(InputError) as caught:
        bif.read((HEAD + ROWS).replace(old, new), "f")
    assert message in caught.value.message
    assert caught.value.span.line == line


def independences(text):
    return [str(statement) for statement in lcn.read(text, "f").statements if not statement.generated]


def test_lcn_sentences_give_the_graph():
    assert independences("s: 0 <= P(b or c | a) <= 0.5 ; True") == ["network { a -> b, a -> c }"]
    assert independences("s: 0 <= P(a and b) <= 0.5") == ["network { a, b }"]
    for flag in ("", "; False", " ; tau=false"):
        text = f"s: 0 <= P(b or c | a) <= 0.5{flag}\nt: 0.1 <= P(d | c) <= 0.2"
        assert independences(text) == ["indep({b}, {d} | {a, c})", "indep({d}, {a, b} | {c})"]


def test_a_cyclic_lcn_may_still_amount_to_a_network():
    text = "# a cycle\ns: 0.5 <= P(b | a) <= 0.5\nt: 1 <= P(a | b) <= 1\n"
    text += "u: .2 <= P(c | b) <= .4\nv: 0 <= P(c | !b) <= 0"
    theory = lcn.read(text, "f")
    for version in (theory, parse(theory_text(theory))):
        assert value(version, "P(c | a)") == pytest.approx((0.1, 0.2), abs=1e-7)


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("!a & b ^ c OR d", "not a and b xor c or d"),
        ("a or b nand c = d nor e", "not ((not ((a or b) and c) <-> d) or e)"),
        ("a / b / c", "not (not (a and b) and c)"),
        ("'two words' ∧ ¬x-1 and 1", "`two words` and not `x-1` and true"),
    ],
)
def test_lcn_connectives(written, meant):
    claim = lcn.read(f"s: 0.1<=P({written})<=2e-1", "f").statements[-1].claim
    assert claim == parse(f"P({meant}) in [0.1, 0.2]").statements[0].claim


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("t: 0,1 <= P(a) <= 0.2", "decimals with a point"),
        ("t: 0.1 <= P(a | b | c) <= 0.2", "only means given"),
        ("t: 0.1 <= P(a) <= 2", "at most 1"),
        ("t: 0.3 <= P(a) <= 0.2", "interval is empty"),
        ("t: 0.1 <= P(a and) <= 0.2", "expected an atom"),
        ("t: 0.1 <= P(a) <= 0.2 ; maybe", "`True` or `False`"),
        ("t: 0.1 <= P(a)", "expected `<=`"),
        ("s: 0.1 <= P(a) <= 0.2", "used twice"),
        pytest.param("t: 0.1 <= P(" + "(" * 100_000, "nested deeper", id="brackets"),
        pytest.param("t: 0.1 <= P(a" + " nor a" * 500, "nested deeper", id="chain"),
    ],
)
def test_bad_lcn_lines_name_the_fault(line, message):
    with pytest.raises(InputError) as caught:
        lcn.read(f"s: 0 <= P(z) <= 1\n\n{line}\n", "f")
    assert message in str(caught.value)
    assert caught.value.span.line == 3


def test_a_row_that_is_rescaled_by_more_than_a_float_rounds_gets_a_note():
    (note,) = bif.read(HEAD.replace("0.5, 0.5, 0.0", "0.33, 0.33, 0.33") + ROWS, "f").notes
    assert (note.span.line, "sums to 0.99," in note.message) == (4, True)
    assert not bif.read(HEAD.replace("0.5, 0.5, 0.0", "0.3333333 " * 3) + ROWS, "f").notes


@pytest.mark.parametrize(
    ("sentence", "older", "newer"),
    [
        ("P(b or c | a) <= 1 ; True", ["network { a -> b, a -> c }"], []),
        ("P(b or c | a) <= 1", [], ["network { a -> b, a -> c }"]),
        ("P(b or c) <= 1 ; True", ["network { b, c }"], []),
        ("P(b or c) <= 1", ["network { b, c }"], ["network { b, c }"]),
        ("P(b | a) <= 1", ["network { a -> b }"], ["network { a -> b }"]),
    ],
)
def test_a_comment_chooses_the_meaning_of_the_lcn_flag(sentence, older, newer):
    text = f"s: 0 <= {sentence}\n"
    assert independences(text) == older
    assert ["reversed" in note.message for note in lcn.read(text, "f").notes] == [True] * (older != newer)
    for word, meant in (("independent", older), ("dependent", newer)):
        chosen = f"# plg: True means {word}\n{text}"
        assert independences(chosen) == meant
        assert not lcn.read(chosen, "f").notes
