import pytest

from plg.grammar import parse, parse_query, theory_text
from plg.grammar.formats import lcn
from plg.prover.budget import Deadline
from plg.prover.methods.networks.engine import NetworkEngine
from plg.semantics.errors import InputError


def value(theory, query):
    found = NetworkEngine.of(theory.statements).bounds(parse_query(query, theory).target, Deadline(20))
    assert found.tight
    return found.lower, found.upper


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
        ("p or order and tau or 12", "p or order and tau or `12`"),
        ("!!a", "not not a"),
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
        ("t: 0.1 <= P(a order) <= 0.2", "found `order`"),
        ("t: 0.1 <= P(a and or) <= 0.2", "expected an atom"),
        ("t: 0.1 <= P('a`b') <= 0.2", "backtick"),
        ("t: 0.1 <= P(a) <= 0.2\u200b", "invisible"),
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
