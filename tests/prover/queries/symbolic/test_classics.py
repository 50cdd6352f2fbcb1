"""Published bounds, term for term, and the forms that an answer takes."""

import pickle
from fractions import Fraction

import pytest
import sympy

from plg.grammar import parse, parse_query
from plg.prover.budget import Deadline
from plg.prover.queries.symbolic.engine import symbolic_bounds
from plg.semantics.errors import InputError
from plg.semantics.evidence.answers import InconsistentTheory

p, q, r, s = sympy.symbols("p q r s")
NEPTUNE = "param p, q; P(lemon | neptune) = p; P(lemon | neptune, triton) = q"


def ask(text, query, under="hard", seconds=60):
    theory = parse(text.replace("; ", "\n"))
    return symbolic_bounds(theory, parse_query(query, theory).target, Deadline(seconds), under)


def same_terms(bound, expected, given=()):
    found = bound.args if isinstance(bound, sympy.Max | sympy.Min) else [bound]
    assert len(found) == len(expected)
    for term in expected:
        assert any(sympy.cancel((other - term).subs(given)) == 0 for other in found), term


@pytest.mark.parametrize(
    ("text", "query", "answer"),
    [
        ("P(a) = p; P(a -> b) = q", "P(b)", "[p + q - 1, q], given p + q >= 1"),
        ("P(a) = p; P(b) = q", "P(a, b)", "[max(0, p + q - 1), min(p, q)]"),
        ("P(a) = p; P(b) = q; P(c) = r", "P(a or b or c)", "[max(p, q, r), min(1, p + q + r)]"),
        ("P(b | a) = p; P(c | a) = q", "P(b, c | a)", "[max(0, p + q - 1), min(p, q)]"),
        ("P(b | a) = p; P(c | a, b) = q", "P(c | a)", "[p * q, 1 + p * q - p], given p > 0"),
        (
            "P(b | a) = p; P(c | a) = q",
            "P(c | a, b)",
            "[max(0, (p + q - 1) / p), min(1, q / p)], given p > 0",
        ),
        ("P(b | a) >= 1 - p; P(c | a, b) >= 1 - q", "P(c | a)", "[(1 - p) * (1 - q), 1]"),
        ("P(a) = p; P(b) = q; indep(a, b)", "P(a or b)", "p + q - p * q"),
        (
            "P(a) = p; P(b) = 0.3; P(c) = q; P(c, d) = r",
            "P(a, b)",
            "[max(0, p - 0.7), min(0.3, p)], given q >= r",
        ),
        ("P(a) = p; fact not b", "P(a | b)", "undefined"),
    ],
)
def test_text(text, query, answer):
    assert ask(f"param p, q, r; {text}", query).text == answer


def test_gilios_or_rule_with_its_corners():
    found = ask("param p, q, r, s; P(c | a) in [p, r]; P(c | b) in [q, s]", "P(c | a or b)")
    assert sympy.cancel(found.lower.args[0].expr - p * q / (p + q - p * q)) == 0
    assert sympy.cancel(found.upper.args[0].expr - (r + s - 2 * r * s) / (1 - r * s)) == 0
    assert found.evaluate({"p": 0, "q": 0, "r": 1, "s": 1}) == (True, 0, 1)
    assert (found.lower.subs({p: 0, q: 0}), found.upper.subs({r: 1, s: 1})) == (0, 1)


def test_booles_challenge_problem():
    found = ask("param p, q, r, s; P(a) = r; P(b) = s; P(e | a) = p; P(e | b) = q; fact e -> a or b", "P(e)")
    same_terms(found.lower, [r * p, s * q])
    same_terms(found.upper, [1 - r * (1 - p), 1 - s * (1 - q), r * p + s * q])
    assert len(found.consistent_when) == 4


def test_tian_and_pearl():
    text = (
        "param y1, y0, p, q, r; let y = (x and treated) or (not x and untreated); "
        "P(treated) = y1; P(untreated) = y0; P(x, y) = p; P(x, not y) = q; P(not x, y) = r"
    )
    (y1, y0), y, s = sympy.symbols("y1 y0"), p + r, 1 - p - q - r
    both = ask(text, "P(treated, not untreated)")
    same_terms(both.lower, [0, y1 - y0, y - y0, y1 - y])
    same_terms(both.upper, [y1, 1 - y0, p + s, y1 - y0 + q + r])
    necessity = ask(text, "P(not untreated | x, y)")
    same_terms(necessity.lower, [0, (y - y0) / p])
    same_terms(necessity.upper, [1, (1 - y0 - s) / p])


def test_balke_and_pearl():
    """`p{y}{x}{z}` is P(y, x | z). Swapping the outcome's values turns the lower bounds into the upper."""
    cells = [(y, x, z) for z in (0, 1) for x in (0, 1) for y in (0, 1)]
    lines = ["param " + ", ".join(f"p{y}{x}{z}" for y, x, z in cells)]
    lines += [f"P({'not ' * (1 - x)}x{z}, {'not ' * (1 - y)}y{x}) = p{y}{x}{z}" for y, x, z in cells]
    found = ask("; ".join(lines), "P(y1) - P(y0)")

    def lower_terms(flip):
        terms = []
        for z in (0, 1):
            (a, b, c, d), (e, f, g, _) = (
                [sympy.Symbol(f"p{y ^ flip}{x}{arm}") for y in (0, 1) for x in (0, 1)] for arm in (z, 1 - z)
            )
            h = 1 - e - f - g
            terms += [d + e - 1, -b - c, d - h - g - b - c, a - b - c - f - e]
        return terms

    totals = [(sympy.Symbol(f"p11{z}"), 1 - sum(sympy.symbols(f"p00{z} p01{z} p10{z}"))) for z in (0, 1)]
    same_terms(found.lower, lower_terms(0), totals)
    same_terms(found.upper, [-term for term in lower_terms(1)], totals)
    assert len(found.consistent_when) == 6  # two totals, and the instrumental inequality


def test_conditions_that_differ_need_stated_probabilities():
    found = ask("param p, q; P(x) = p; P(y) = q", "P(y | x) - P(y | not x)")
    assert found.evaluate({"p": Fraction(1, 2), "q": Fraction(1, 10)})[1:] == (
        Fraction(-1, 5),
        Fraction(1, 5),
    )
    with pytest.raises(InputError, match="linear query"):
        ask("param q; P(y) = q", "P(y | x) - P(y | not x)")


def test_neptune_inherits_the_symbol():
    found = ask(NEPTUNE, "P(lemon | neptune, triton, wagon)", "mci")
    assert (found.lower, found.upper) == (q, q)
    assert found.notes == ("q is inherited from neptune, triton",)
    assert found.evaluate({"p": Fraction(1, 10), "q": Fraction(1, 20)})[1:] == (Fraction(1, 20),) * 2
    with pytest.raises(InputError, match="holds only for"):
        found.evaluate({"p": 0, "q": 0})


def test_the_nixon_diamond_spans_its_extensions():
    found = ask(
        "param p, q; P(dove | quaker) = p; P(dove | hawkish) = q", "P(dove | quaker, hawkish, tall)", "mci"
    )
    assert found.text == "[min(p, q), max(p, q)], at least where p > 0 and p < 1 and q > 0 and q < 1"


def test_names_stay_text():
    name = r"__import__('os') \end{x} 50%"
    found = ask(f"param `{name}`, p1; P(a) = `{name}`; P(b) = p1", "P(a, b)")
    assert found.upper.free_symbols == {sympy.Symbol(name), sympy.Symbol("p1")}
    assert f"min(`{name}`, p1)" in found.text
    assert (
        r"\min\left(\textit{\_\_import\_\_('os') \textbackslash{}end\{x\} 50\%}, p_{1}\right)" in found.latex
    )
    assert pickle.loads(pickle.dumps(found)) == found


@pytest.mark.parametrize(
    ("text", "query", "under", "message"),
    [
        ("param p; P(a) * P(b) = p", "P(a)", "hard", "linear statements"),
        ("param p; P(a, b) = p; indep(a, b)", "P(a)", "hard", "linear statements"),
        ("param p; P(a) = p; a ~> b", "P(b)", "hard", "rule"),
        ("param p; P(a) = p", "P(a)", "me", "under me"),
        ("param p; P(a | b) >= p", "P(a | b, c)", "mci", "reference class"),
        (NEPTUNE + "; default indep(lemon, wagon)", "P(lemon | wagon)", "mci", "declared"),
        (
            "param p; " + "; ".join(f"P(x{n + 1} | x{n}) = p" for n in range(30)),
            "P(x30)",
            "hard",
            "too large",
        ),
    ],
)
def test_refusals(text, query, under, message):
    with pytest.raises(InputError, match=message):
        ask(text, query, under)


def test_the_deadline_is_a_refusal():
    with pytest.raises(InputError, match="time limit"):
        ask(NEPTUNE, "P(lemon)", seconds=0)


def test_a_theory_with_no_model_at_any_value():
    with pytest.raises(InconsistentTheory):
        ask("param p; P(a) = p; P(a, b) > p", "P(b)")


def test_evaluation_says_what_is_wrong():
    found = ask("param p, q; P(a) = p; P(a -> b) = q", "P(b)")
    assert not found.evaluate({"p": 0, "q": 0}).consistent
    assert found.conditions == (p + q >= 1)
    with pytest.raises(InputError, match="no value for q"):
        found.evaluate({"p": 0})
    with pytest.raises(InputError, match="p <= 1"):
        found.evaluate({"p": 2, "q": 0})
