"""Symbolic answers at random parameter values, many of them on a boundary."""

import random
from fractions import Fraction

import pytest
from drawn_models import random_formula
from parametric_oracle import Oracle

from plg.grammar import parse, parse_query
from plg.prover.budget import Deadline
from plg.prover.engine import Prover
from plg.prover.queries.symbolic.answer import Evaluation
from plg.prover.queries.symbolic.engine import symbolic_bounds
from plg.semantics.errors import InputError
from plg.semantics.evidence.answers import InconsistentTheory, Status
from plg.semantics.language.formulas import Atom, Variable

ATOMS = [Atom(name) for name in "abc"]
COLOUR = Variable("colour", ("red", "green", "blue"))
HEADER = "param p in [0, 1]\nparam q in [0, 1]\nparam r in [0, 1]\nvariable colour in {red, green, blue}\n"


def random_values(rng):
    pool = [0, 1, Fraction(1, 2), *(Fraction(rng.randint(1, 19), 20) for _ in range(4))]
    pool.append(1 - pool[-1])
    return {name: Fraction(rng.choice(pool)) for name in "pqr"}


def random_problem(rng):
    variables = rng.choice([ATOMS[:2], ATOMS, ATOMS, [*ATOMS[:1], COLOUR]])

    def formula():
        return random_formula(rng, variables, rng.choice([0, 0, 1]))

    def terms():
        given = f" | {formula()}" if rng.random() < 0.5 else ""
        return f"P({formula()}{given})", f"P({formula()}{given})"

    def statement():
        (first, second), x = terms(), rng.choice(["p", "q", "r", "p", "q", "1 - p", "0.3", "p * q"])
        return rng.choice(
            [
                *[f"{first} = {x}"] * 4,
                f"{first} {rng.choice(['<=', '>=', '<', '>'])} {x}",
                f"{first} in [{x}, {rng.choice('qr')}]",
                f"{first} >= ({x}) * {second}",
                f"{first} + {second} = ({x}) / (1 + r)",
                f"fact {formula()} or {formula()}",
            ]
        )

    first, second = terms()
    theory = parse(HEADER + "\n".join(statement() for _ in range(rng.randint(1, 3))))
    return theory, parse_query(rng.choice([first, first, first, f"{first} - {second}"]), theory).target


def agrees(rng, points):
    """Checks one random problem, and counts the values at which it had bounds worth the name."""
    theory, query = random_problem(rng)
    try:
        evaluate = symbolic_bounds(theory, query, Deadline()).evaluate
    except InconsistentTheory:
        evaluate = None
    useful = 0
    for _ in range(points):
        values = random_values(rng)
        found = evaluate(values) if evaluate else Evaluation(False)
        Oracle(theory, query, values).confirm(found)
        useful += any(end is not None and end.denominator > 1 for end in found[1:])
    return useful


@pytest.mark.parametrize("seed", range(3))
def test_hard_bounds(seed):
    rng = random.Random(seed)
    assert sum(agrees(rng, 5) for _ in range(35)) >= 5


def inherits(rng, points):
    """Checks one random inheritance problem against the numeric engine."""
    classes = rng.sample(["", " | a", " | b", " | a, b", " | a, c", " | a or b"], rng.randint(1, 3))
    lines = [f"P(h{given}) {rng.choice(['=', '=', '=', '>='])} {rng.choice('pqr')}" for given in classes]
    lines += rng.sample(["fact a -> b", "P(a) = r", "P(b | a) = 0.9", "P(c | h) = q"], rng.choice([0, 0, 1]))
    text, asked = HEADER + "\n".join(lines), rng.choice(["P(h | a, b, c)", "P(h | a, b)", "P(h | a, d)"])
    theory, checked = parse(text), 0
    try:
        answer = symbolic_bounds(theory, parse_query(asked, theory).target, Deadline(), "mci")
    except InputError, InconsistentTheory:
        return 0
    for _ in range(points):
        values = random_values(rng)
        try:
            found = answer.evaluate(values)
        except InputError:
            continue
        if found.lower is not None:
            bound = parse(text, values=values)
            numeric = Prover(bound).answer(parse_query(asked, bound), "mci", Deadline(5))
            if numeric.status is Status.TIGHT:
                assert (numeric.lower, numeric.upper) == pytest.approx(found[1:], abs=1e-6), (
                    text,
                    asked,
                    values,
                )
                checked += 1
    return checked


def test_mci_agrees_with_the_numeric_engine():
    rng = random.Random(0)
    assert sum(inherits(rng, 3) for _ in range(15)) >= 10


@pytest.mark.parametrize(
    ("text", "asked"),
    [
        ("P(a) = p\nP(b) in [q, 1]\nindep(a, b)", "P(a xor b)"),
        ("P(a | c) = p\nP(not b | c) = q\nP(d | c) >= r\nindep(d, a, b | c)", "P(a, b or d | c)"),
        ("P(x) = p\nP(y) = q", "P(y | x) - P(y | not x)"),
        ("P(h) = p\nP(e | h) = q\nP(e | h) >= (1 + r) * P(e | not h)", "P(h | e)"),
        ("P(a) = p\nP(b) = q\nP(a, b) >= r * P(a) * P(b)", "P(a or b) / P(a)"),
    ],
)
def test_what_stated_values_make_linear(text, asked):
    theory, rng = parse(HEADER + text), random.Random(0)
    answer = symbolic_bounds(theory, parse_query(asked, theory).target, Deadline())
    for _ in range(2):
        values = {name: Fraction(rng.randint(1, 9), 10) for name in "pqr"}
        bound = parse(HEADER + text, values=values)
        numeric = Prover(bound).answer(parse_query(asked, bound), "hard", Deadline(20))
        assert numeric.status is Status.TIGHT
        assert (numeric.lower, numeric.upper) == pytest.approx(answer.evaluate(values)[1:], abs=1e-6)
