import gzip
from fractions import Fraction as F

import pytest

from plg.grammar import parse, parse_query, read, theory_text
from plg.grammar.formats import bif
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
        ("(none)", '("none)', 6, "never closed"),
        ("0.1, 0.9;", "0.1, 0.9", 7, "expected `;`"),
        ("variable wet", "variablewet", 2, "expected `network`"),
        ("variable wet", "variable wet grass", 2, "one name"),
        ("type discrete [ 2 ] { yes, no };", "", 2, "no values"),
        ("network", "<?xml", 1, "expected `network`"),
    ],
)
def test_bad_bif_files_name_the_fault(old, new, line, message):
    with pytest.raises(InputError) as caught:
        bif.read((HEAD + ROWS).replace(old, new), "f")
    assert message in caught.value.message
    assert caught.value.span.line == line


def test_a_row_that_is_rescaled_by_more_than_a_float_rounds_gets_a_note():
    (note,) = bif.read(HEAD.replace("0.5, 0.5, 0.0", "0.33, 0.33, 0.33") + ROWS, "f").notes
    assert (note.span.line, "sums to 0.99," in note.message) == (4, True)
    assert not bif.read(HEAD.replace("0.5, 0.5, 0.0", "0.3333333 " * 3) + ROWS, "f").notes


def test_a_comment_or_a_keyword_may_stand_among_the_values():
    text = "variable table { type discrete [ 2 ] { default /* a, b */ , type }; }\n"
    theory = bif.read(text + "probability ( table ) { table 0.25, // c\n 0.75; }", "f")
    assert value(theory, "P(table = type)") == (F(3, 4), F(3, 4))


def test_a_star_stands_for_every_value_and_a_later_row_overrides_it():
    for rows in ("(*) 0.8, 0.2; (none) 0.1, 0.9;", "(5+) 0.5, 0.5; (*) 0.8 0.2; /**/ (none) 0.1, 0.9;"):
        theory = bif.read(HEAD + f"probability (wet | rain) {{ {rows} }}", "f")
        assert meaning(theory) == meaning(bif.read(HEAD + ROWS, "f"))


def test_each_entry_keeps_its_own_place():
    spans = [statement.span for statement in bif.read(HEAD + ROWS, "f").statements[4:]]
    assert [span.line for span in spans] == [6, 6, 7, 7, 8, 8]
    assert [span.source_line[span.column - 1 :][:3] for span in spans[:2]] == ["0.1", "0.9"]


def test_a_compressed_file_reads_alike_unless_it_is_damaged_or_too_large(tmp_path):
    packed, path = gzip.compress((HEAD + ROWS).encode()), tmp_path / "lawn.v2.BIF.gz"
    path.write_bytes(packed)
    assert meaning(read(path)) == meaning(bif.read(HEAD + ROWS, "f"))
    for name, content, message in [
        ("lawn.bif", packed, "is compressed"),
        ("cut.bif.gz", packed[:-20], "cut short or damaged"),
        ("wide.bif.gz", gzip.compress(b" " * 21_000_000, 1), "once unpacked, is larger than the limit"),
    ]:
        (tmp_path / name).write_bytes(content)
        with pytest.raises(InputError, match=message):
            read(tmp_path / name)


def test_tables_past_the_limit_are_refused_before_they_are_built():
    names = [f"x{n}" for n in range(30)]
    text = "".join(f"variable {name} {{ type discrete [2] {{ f, t }}; }}\n" for name in names)
    with pytest.raises(InputError, match="10,000,000 entries"):
        bif.read(text + f"probability ({' '.join(names)}) {{ default .5 .5; }}", "f")
