"""Linear theories whose answers are known in closed form."""

from fractions import Fraction as F

import pytest
from random_theories import ask

import plg.grammar
from plg.prover.budget import Deadline
from plg.prover.engine import Prover
from plg.prover.queries.applicability import without_vacuous
from plg.semantics.errors import InputError
from plg.semantics.evidence.answers import InconsistentTheory, Status

IGOR = "P(drunk) = 0.3\nP(fights | drunk) = 0.6"
DIE = "variable die in {one, two, three}\nP(die = one) + 2 * P(die = two) + 3 * P(die = three) = 2.5"


def people(count, *lines):
    return "\n".join(["domain d = {" + ", ".join(f"p{i}" for i in range(count)) + "}", *lines])


@pytest.mark.parametrize(
    ("theory", "query", "lower", "upper"),
    [
        (IGOR, "P(fights)", F(9, 50), F(22, 25)),
        (IGOR, "P(drunk | fights)", F(9, 44), 1),
        (IGOR, "2 * P(fights) - P(drunk) + 1", F(53, 50), F(123, 50)),
        (IGOR, "P(new)", 0, 1),
        ("", "1/3", F(1, 3), F(1, 3)),
        ("P(b | a) = 0.9\nP(not b) = 0.8", "P(not a)", F(7, 9), 1),
        ("P(a) > 0.25\nP(a) < 0.5", "P(a)", F(1, 4), F(1, 2)),
        (DIE, "P(die = three)", F(1, 2), F(3, 4)),
        ("P(a) = 1e-30\nP(b | a) = 1e-30\nP(b | not a) = 0", "P(b)", F(1, 10**60), F(1, 10**60)),
        ("P(a) = 0.5 + 1e-20\nP(a, b) = 0.5\nP(c, a, not b) = 1e-21", "P(c | a, not b)", F(1, 10), F(1, 10)),
        ("epsilon = 0.01\na ~> b\na ~> c", "P(b, c | a)", F(98, 100), 1),
        (
            people(40, "forall x in d: P(f(x)) in [0.001, 0.01]"),
            "P(exists x in d: f(x))",
            F(1, 1000),
            F(2, 5),
        ),
        (people(20, "forall x in d: P(f(x)) = 0.1"), "P(atleast(4, x in d: f(x)))", 0, F(1, 2)),
        (people(20, "forall x in d: P(f(x)) = 0.9"), "P(atleast(17, x in d: f(x)))", F(1, 2), 1),
        (people(2, "fact not b(p0)", "forall x in d: P(f(x) | b(x)) = 0.9"), "P(b(p0))", 0, 0),
    ],
)
def test_hard_bounds(theory, query, lower, upper):
    answer = ask(theory, query)
    assert (answer.status, answer.lower, answer.upper, answer.exact) == (Status.TIGHT, lower, upper, True)


def test_a_long_chain_is_tight():
    lines, lower, upper = ["P(x0) in [0.2, 0.3]"], F(2, 10), F(3, 10)
    for i in range(300):
        lines += f"P(x{i + 1} | x{i}) in [0.8, 0.9]", f"P(x{i + 1} | not x{i}) in [0.05, 0.1]"
        lower, upper = F(5, 100) + F(75, 100) * lower, F(1, 10) + F(8, 10) * upper
    answer = ask("\n".join(lines), "P(x300)")
    assert answer.status is Status.TIGHT
    assert lower - 1e-7 <= answer.lower <= lower and upper <= answer.upper <= upper + 1e-7


@pytest.mark.parametrize(
    ("theory", "query", "value"),
    [
        (IGOR, "P(fights)", 0.53),
        ("P(b | a) = 0.75", "P(not a)", 2 / (2 + 4 / 3**0.75)),
        ("P(a) >= 0.5", "P(a)", 0.5),
        ("P(a) > 0.7", "P(a)", 0.7),
        ("P(a) = 0.6\nP(b) = 0.4\nP(a or b) = 1", "P(a, b)", 0),
        (IGOR, "P(fights | drunk) / P(fights)", 0.6 / 0.53),
        (people(30, "forall x in d: P(f(x)) = 0.1"), "P(exists x in d: f(x))", 1 - 0.9**30),
    ],
)
def test_maximum_entropy(theory, query, value):
    answer = ask(theory, query, "me")
    assert answer.status is Status.TIGHT and answer.numerical
    assert float(answer.lower) == float(answer.upper) == pytest.approx(value, abs=1e-9)


@pytest.mark.parametrize("under", ["hard", "me", "mci"])
def test_a_condition_that_only_the_numbers_rule_out_is_undefined(under):
    assert ask("P(a) = 0.6\nP(b) = 0.4\nP(a or b) = 1", "P(c | a, b)", under).status is Status.UNDEFINED


@pytest.mark.parametrize(
    ("theory", "lines"),
    [
        ("P(x) = 0.5\nP(f | b) = 0.9\nP(x | b) = 0.3\nP(f | b) = 0.2", [2, 4]),
        ("P(a) > 0.5\nP(b) >= 0.5\nP(c) = 0.1\nfact not (a and b)", [1, 2, 4]),
        ("P(f | b) >= 0.5 + 1e-25\nP(f | b) <= 0.5", [1, 2]),
        ("fact not b\nP(f | b) = 0.9", [1, 2]),
        ("P(a) = 0.5\nfact false", [2]),
        ("P(a) - P(a) > 0", [1]),
    ],
)
def test_a_clash_names_just_its_statements(theory, lines):
    with pytest.raises(InconsistentTheory) as caught:
        ask(theory, "P(unrelated)")
    assert [statement.span.line for statement in caught.value.consistency.clash] == lines


@pytest.mark.parametrize(
    ("theory", "claim", "under", "holds"),
    [
        (IGOR, "P(fights) >= 0.18", "hard", True),
        (IGOR, "P(fights) > 0.18", "hard", False),
        (IGOR, "P(fights) in [0.1, 0.8]", "hard", False),
        ("P(a) > 0.5", "P(a) > 0.5", "hard", True),
        ("P(b | a) = 0.9", "P(a) > 0", "hard", True),
        ("P(a) = 0.6\nP(b) = 0.4\nP(a or b) = 1", "fact a xor b", "hard", True),
        (IGOR, "P(fights) = 0.53", "me", True),
        (IGOR, "P(fights) > 0.53", "me", False),
        (IGOR, "P(fights | drunk, tall) = 0.6", "mci", True),
        (IGOR, "P(fights | drunk, tall) = 0.6", "hard", False),
    ],
)
def test_claims(theory, claim, under, holds):
    assert ask(theory, claim, under).holds is holds


@pytest.mark.parametrize("under", ["hard", "me", "mci"])
def test_with_no_time_the_answer_is_open_and_sound(under):
    answer = ask(IGOR + "\nP(x or fights) = 0.9", "P(fights)", under, seconds=0)
    assert answer.status is Status.OPEN
    assert answer.lower <= F(9, 50) and answer.upper >= F(22, 25)


def test_the_rules_alone_claim_tightness_only_with_models():
    theory = plg.grammar.parse(IGOR + "\nP(fights | not drunk) in [0.1, 0.2]")
    prover = Prover(theory, "rules")
    wide, point = (
        prover.answer(plg.grammar.parse_query(q, theory), "hard", Deadline())
        for q in ("P(fights)", "P(fights, drunk)")
    )
    assert (wide.status, wide.lower, wide.upper) == (Status.OPEN, F(1, 4), F(8, 25))
    assert (point.status, point.lower) == (Status.TIGHT, F(9, 50))


def test_rules_need_epsilon_to_have_a_probability():
    with pytest.raises(InputError, match="epsilon"):
        ask("a ~> b", "P(b | a)")


def chain(length, rate="= 0.9", other="= 0.2"):
    links = (f"P(x{i} | x{i - 1}) {rate}\nP(x{i} | not x{i - 1}) {other}" for i in range(1, length))
    return "\n".join(["P(x0) = 0.5", *links])


def test_a_local_clash_in_a_long_chain_is_named_alone():
    checked = plg.parse(chain(300) + "\nP(x150) >= 0.95").check(repair=False)
    assert [statement.span.line for statement in checked.clash] == [300, 301, 600] and not checked.notes


def test_a_model_with_too_many_digits_leaves_the_answer_open_and_sound(monkeypatch):
    monkeypatch.setattr("plg.prover.core.elimination.EXACT_BITS", 20_000)
    monkeypatch.setattr("plg.prover.methods.column_generation.tuning.POOL_ROWS", 0)
    answer = plg.parse(chain(200)).query("P(x199)")
    assert answer.lower <= F(2, 3) - F(7, 10) ** 199 / 6 <= answer.upper
    assert answer.status == "open" and "too many digits" in " ".join(answer.notes)


def test_a_condition_that_must_be_rare_is_still_tight():
    """Each class is at most a ninth of the last, so the innermost has less than 1e-37 of the mass."""
    links = (f"fact c{i + 1} -> c{i}\nP(h | c{i}) = {0.1 if i % 2 else 0.9}" for i in range(40))
    others = (f"P(z{i} | h) in [0.2, 0.4]" for i in range(150))
    answer = plg.parse("\n".join([*links, *others])).query("P(h | c39, red)")
    assert (answer.status, answer.lower, answer.upper) == ("tight", 0, 1)


def test_entropy_of_a_long_conjunction():
    theory = "\n".join(f"P(a{i}) = 0.999" for i in range(1500))
    answer = ask(theory, "P(" + ", ".join(f"a{i}" for i in range(1500)) + ")", "me")
    assert answer.status is Status.TIGHT and abs(answer.lower - F(999, 1000) ** 1500) < 1e-8


@pytest.mark.parametrize(
    "query", ["P(x150)", "P(x120 | not x122)", "P(x40) - 2 * P(x43, x44)", "P(x299 | x298, x297)"]
)
def test_a_window_gives_the_bounds_of_the_whole(monkeypatch, query):
    theory = chain(400, "in [0.5, 0.55]", "in [0.35, 0.4]") + "\nP(x45) + P(x170) <= 0.9"
    whole = ask(theory, query)
    monkeypatch.setattr("plg.prover.methods.tilting.tuning.LEAST_WINDOW", 30)
    monkeypatch.setattr("plg.prover.methods.tilting.tuning.LARGEST_TRUNK", 0)
    monkeypatch.setattr("plg.prover.methods.tilting.ranges.Conditioned", None)
    near = ask(theory, query)
    assert near.status is whole.status is Status.TIGHT
    assert abs(near.lower - whole.lower) <= 1e-7 and abs(near.upper - whole.upper) <= 1e-7


@pytest.mark.parametrize(
    ("theory", "query"), [("P(a) <= 1e400 * P(b)", "P(a)"), ("P(a) = 0.5", "1e-400 * P(a)")]
)
def test_numbers_beyond_a_double_leave_a_sound_answer(theory, query):
    answer = ask(theory, query, seconds=2)
    assert (answer.lower, answer.upper) in [(0, 1), (F(1, 2 * 10**400),) * 2]


def test_conditions_too_entangled_for_a_tree_are_still_sorted_out():
    rate = "forall x in d: forall y in d: P(meets(x, y) | ill(x), ill(y)) >= 0.2"
    theory = plg.grammar.parse(people(22, rate, "fact not (ill(p0) and ill(p1))"))
    dropped = set(theory.statements) - set(without_vacuous(theory.statements, Deadline(20)))
    assert sorted(str(s.claim).split(" |")[0] for s in dropped) == ["P(meets(p0, p1)", "P(meets(p1, p0)"]


def test_a_tiny_bound_in_a_long_theory_is_not_taken_for_zero():
    rare = ["P(r0) >= 1e-3", *(f"P(r{i + 1} | r{i}) >= 0.1" for i in range(10)), "P(x0 | r0) <= 0.9"]
    answer = ask("\n".join([chain(200, "in [0.8, 0.9]", "in [0.1, 0.2]"), *rare]), "P(r10)")
    assert answer.status is Status.TIGHT and F(999, 10**16) <= answer.lower <= F(1, 10**13)


def test_a_tilt_gets_past_a_sudden_change_in_the_model():
    """The bound falls only once every earlier link has moved to make the condition as rare as it can be."""
    answer = ask(chain(90, "in [0.88, 0.91]", "in [0.0005, 0.0009]"), "P(x89 | x87)")
    rarest = F(1, 2)
    for _ in range(87):
        rarest = F(88, 100) * rarest + F(5, 10_000) * (1 - rarest)
    others = F(9, 10_000) * (1 - rarest) / rarest  # those with x88 but not x87, for each with x87
    lower = F(88, 100) ** 2 - F(12, 100) * others
    assert answer.status is Status.TIGHT and abs(answer.lower - lower) <= 1e-7


def test_a_large_tilt_reaches_a_bound_of_one(without):
    without("Complement", "DecisionDiagrams", "ColumnGeneration")
    names = [f"w{n}" for n in range(120)]
    text = "".join(f"P({name}) <= 1/121\n" for name in names[1:]) + f"fact {' or '.join(names)}"
    answer = ask(text, "P(w0)")
    assert (answer.status, answer.attained[1]) == ("tight", 1)
    assert float(answer.lower) == pytest.approx(2 / 121, abs=1e-7)
