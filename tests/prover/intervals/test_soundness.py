"""Every step must be true in the model that the theory was drawn from."""

import random
from fractions import Fraction

import pytest
from drawn_models import around, random_formula, random_term, sparse_model, true_statement

from plg.prover.budget import Deadline
from plg.prover.intervals.engine import IntervalEngine
from plg.semantics.language import formulas as f
from plg.semantics.language.expressions import Negation, Number, Probability, Product, Quotient, Sum
from plg.semantics.language.statements import Statement

ATOMS = [f.Atom(f"x{n}") for n in range(40)]
COLOUR = f.Variable("colour", ("red", "green", "blue"))


def narrowed(statements, model, expression, effort):
    """Asserts that the answer is sound, and says whether it took any steps."""
    found = IntervalEngine(statements).bounds(expression, Deadline(), effort)
    (derivation,) = found.evidence
    assert all(map(model.meets, derivation.steps))
    if model.defines(expression):
        assert not derivation.undefined
        assert found.lower is None or found.lower <= model.value(expression)
        assert found.upper is None or model.value(expression) <= found.upper
    return bool(derivation.steps)


@pytest.mark.parametrize("seed", range(4))
def test_small_theories(seed):
    rng, useful = random.Random(seed), 0
    for _ in range(20):
        variables = ATOMS[: rng.randint(2, 4)] + [COLOUR] * (rng.random() < 0.4)
        model = sparse_model(rng, variables, rng.randint(2, 12))
        statements = [true_statement(rng, model, variables) for _ in range(rng.randint(2, 7))]
        useful += narrowed(statements, model, random_term(rng, variables), 200)
    assert useful >= 10


def test_wide_formulas():
    rng, useful = random.Random(5), 0
    for _ in range(15):
        model = sparse_model(rng, ATOMS, rng.randint(1, 4))
        groups = [ATOMS[start : start + 2] for start in range(0, rng.randint(18, 40), 2)]
        parts = tuple(random_formula(rng, group, rng.choice([0, 0, 1])) for group in groups)
        least = rng.randint(0, len(parts))
        wide = rng.choice([f.And(parts), f.Or(parts), f.Count(parts, least, rng.choice([least, len(parts)]))])
        terms = [Probability(x) for x in (*parts, wide, f.Implies(wide, ATOMS[0]), ATOMS[0])]
        for query in (terms[0], terms[-3], Probability(ATOMS[0], wide)):
            statements = [Statement(around(rng, t, model.value(t))) for t in terms if t != query]
            useful += narrowed(statements, model, query, 200)
    assert useful >= 20


def test_expressions():
    rng, useful = random.Random(6), 0
    for _ in range(40):
        model = sparse_model(rng, ATOMS[:3], 8)
        statements = [true_statement(rng, model, ATOMS[:3]) for _ in range(6)]
        a, b, c = (random_term(rng, ATOMS[:3], 1) for _ in range(3))
        divisor = Sum((b, Number(Fraction(-rng.randint(0, 2), 2))))
        if model.defines(divisor) and model.value(divisor):
            expression = Product((Quotient(a, divisor), Sum((c, Negation(a)))))
            useful += narrowed(statements, model, expression, 80)
    assert useful >= 15
