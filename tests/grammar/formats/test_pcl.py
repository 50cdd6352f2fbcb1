from contextlib import suppress
from random import Random

import pytest
import random_syntax

from plg.grammar import parse, read, theory_text
from plg.grammar.formats import pcl
from plg.semantics.errors import InputError

BASE = "(flies|bird)[0.9]\n(bird||!penguin)[1.0]\n( !flies | bird && penguin ) [9.5E-1]\n"
SAME = """optional P(flies | bird) = 0.9
optional P(bird or not penguin) = 1
optional P(not flies | bird, penguin) = 0.95
"""


@pytest.mark.parametrize(
    "text", [BASE, "\ufeff" + BASE.replace("\n", "\r\n\r\n"), "# birds\n" + BASE.rstrip()]
)
def test_a_file_is_read_and_imported_by_its_suffix(tmp_path, text):
    path = tmp_path / "birds.PCL"
    path.write_bytes(text.encode())
    assert read(path) == parse(SAME) == parse('import "birds.PCL"\n' * 2, str(tmp_path / "main.plg"))


@pytest.mark.parametrize(
    ("body", "same"),
    [
        ("a||b&&!c|+", "a or (b and not c)"),
        ("a||b|c||-", "a or b | c or false"),
        ("a ^^ b || c", "a xor (b or c)"),
        ("a <=> b => c ^^ d", "a <-> (b -> (c xor d))"),
        ("!(a => (b => c))&&or&&x-1", "not (a -> b -> c), `or`, `x-1`"),
    ],
)
def test_connectives_bind_as_in_tweety(body, same):
    assert pcl.read(f"({body})[0.5]", "t") == parse(f"optional P({same}) = 0.5")


@pytest.mark.parametrize(
    ("line", "column", "message"),
    [
        ("(a|b)", 6, "expected a probability in square brackets"),
        ("a|b[1]", 1, "expected a conditional"),
        ("(a|b)[1.5]", 7, "lies in"),
        ("(a|b)[0,5]", 7, "comma"),
        ("(a|b|c)[1]", 5, "expected a connective"),
        ("(a,b)[1]", 3, "expected a connective"),
        ("(-a)[1]", 3, "expected a connective"),
        ("(a)||(b)[1]", 4, "expected a probability"),
        ("(a&&)[1]", 5, "expected an atom"),
        ("(a)[1] (b)[1]", 8, "one conditional a line"),
        ("(a=>b=>c)[1]", 1, "chain"),
        pytest.param("(" * 200_000 + "a" + ")" * 200_000 + "[1]", 202, "limit", id="deep"),
    ],
)
def test_faults(line, column, message):
    with pytest.raises(InputError, match=message) as caught:
        pcl.read(f"(a)[1]\n{line}", "t.pcl")
    assert str(caught.value.span) == f"t.pcl:2:{column}"


def test_damaged_text_is_read_or_refused():
    random, accepted = Random(0), 0
    for _ in range(500):
        theory = None
        with suppress(InputError):
            theory = pcl.read(random_syntax.mutated(BASE, random), "t")
        if theory:
            assert parse(theory_text(theory)) == theory
            accepted += 1
    assert accepted > 20


@pytest.mark.parametrize(
    ("text", "words"), [("# a failed export\n", "no conditionals"), ("(a&&b&&c&&d)[1]", "limit")]
)
def test_an_empty_or_oversized_file_is_refused(text, words, monkeypatch):
    monkeypatch.setattr("plg.semantics.limits.GROUND_FORMULA_NODES", 2)
    with pytest.raises(InputError, match=words):
        pcl.read(text, "t.pcl")
