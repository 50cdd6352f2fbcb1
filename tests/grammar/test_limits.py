import pytest

from plg.grammar import parse, read, theory_text
from plg.semantics import limits
from plg.semantics.errors import InputError

CONSTANTS = "domain d = {" + ", ".join(f"c{i}" for i in range(500)) + "}\n"
PAST_A_LIMIT = {
    "brackets": "fact " + "(" * 200_000 + "a" + ")" * 200_000,
    "negations": "fact " + "not " * 5000 + "a",
    "implications": "fact " + "a -> " * 5000 + "a",
    "equivalences": "fact " + "a <-> " * 5000 + "a",
    "quantifiers": "fact " + "exists x in {u}: " * 2000 + "a",
    "statement quantifiers": "forall x in {u}: " * 2000 + "fact a",
    "signs": "P(a) = " + "-" * 5000 + "1",
    "quotients": "P(a)" + " / P(b)" * 2000 + " = 1",
    "exponent": "P(a) = 1e-999999999",
    "digits": "P(a) = 0." + "3" * 10_000,
    "growing product": "P(a) = " + "1e-900 * " * 100 + "1",
    "growing params": "param p0 = 1e-9\n" + "".join(f"param p{i + 1} = p{i} * p{i}\n" for i in range(50)),
    "statements": CONSTANTS + "forall w, x in d: forall y, z in d: P(f(w, x, y, z)) = 0.5",
    "queries": CONSTANTS + "query forall w, x, y, z in d: P(f(w, x, y, z))",
    "formula": CONSTANTS + "fact forall w, x in d: exists y, z in d: f(w, x, y, z)",
    "both": CONSTANTS + "forall x in d: fact exists y, z in d: f(x, y, z)",
    "deep lets": "".join(f"let a{i + 1} = a{i} and b\n" for i in range(300)),
    "lines": "fact a\n" * 260_000,
}


@pytest.mark.parametrize("case", PAST_A_LIMIT)
def test_input_past_a_limit_is_refused(case):
    with pytest.raises(InputError, match="limit of") as caught:
        parse(PAST_A_LIMIT[case])
    assert caught.value.span


def test_lets_are_never_written_out():
    text = "".join(f"let a{i + 1} = a{i} and (a{i} or b)\n" for i in range(90)) + "fact a90"
    theory = parse(text)
    assert theory == parse(theory_text(theory))
    assert str(theory.statements[0]) == "fact <a formula of 2 atoms>"


def test_a_file_past_the_size_limit(tmp_path):
    path = tmp_path / "big.plg"
    with path.open("wb") as stream:
        stream.truncate(limits.FILE_BYTES + 1)
    with pytest.raises(InputError, match="limit of"):
        read(path)


def test_nesting_just_within_the_limit():
    depth = limits.NESTING - 1
    for text in (
        "not " * depth + "a",
        "a and (" * depth + "a" + ")" * depth,
        "exists x in {u}: " * depth + "x",
    ):
        (statement,) = parse(f"fact {text}").statements
        assert statement.claim.formula.depth == (0 if "exists" in text else depth)


def test_long_flat_input_is_within_the_limits():
    atoms = [f"a{i}" for i in range(3000)]
    chain = "\n".join(f"n{i} -> n{i + 1}" for i in range(9999))
    theory = parse(f"fact {' and '.join(atoms)}\nP({') + P('.join(atoms)}) <= 1\nnetwork {{\n{chain}\n}}")
    fact, total, network = (statement.claim for statement in theory.statements)
    assert (len(fact.formula.operands), len(total.sides[0].terms), len(network.nodes)) == (3000, 3000, 10_000)
    assert parse(theory_text(theory)) == theory


def test_reading_stops_after_many_faults():
    with pytest.raises(InputError) as caught:
        parse("P(a = 1\n" * 5000)
    assert "stopped after 100" in caught.value.errors[-1].message
