"""Random rational models, and theories drawn from what is true in them. Shares no logic with the product."""

from fractions import Fraction
from itertools import product

from plg.semantics.language import formulas as f
from plg.semantics.language.expressions import (
    Negation,
    Number,
    Probability,
    Product,
    Sum,
    evaluate,
    probabilities,
)
from plg.semantics.language.statements import Comparison, Fact, Relation, Statement


def holds(formula, world):
    parts = [holds(child, world) for child in formula.children]
    match formula:
        case f.Atom():
            return bool(world[formula])
        case f.Equals():
            return formula.variable.values[world[formula.variable]] == formula.value
        case f.Constant():
            return formula.value
        case f.Count():
            return formula.least <= sum(parts) <= formula.most
    return {
        f.Not: lambda: not parts[0],
        f.And: lambda: all(parts),
        f.Or: lambda: any(parts),
        f.Xor: lambda: sum(parts) % 2 == 1,
        f.Implies: lambda: parts[0] <= parts[1],
        f.Iff: lambda: parts[0] == parts[1],
    }[type(formula)]()


def all_worlds(variables):
    return [dict(zip(variables, row, strict=True)) for row in product(*[range(v.size) for v in variables])]


class Model:
    def __init__(self, weighted_worlds):
        self.worlds = [(world, weight) for world, weight in weighted_worlds if weight]

    def mass(self, *formulas):
        return sum(weight for world, weight in self.worlds if all(holds(x, world) for x in formulas))

    def defines(self, expression):
        return all(self.mass(term.condition) for term in probabilities(expression))

    def value(self, expression):
        def leaf(x):
            if isinstance(x, Number):
                return x.value
            return Fraction(self.mass(x.event, x.condition)) / self.mass(x.condition)

        return evaluate(expression, leaf)

    def meets(self, step):
        if not self.defines(step.term):
            return True
        return self.value(step.term) >= step.bound if step.from_below else self.value(step.term) <= step.bound


def sparse_model(rng, variables, worlds):
    """Few worlds, of very different weights, so that many conditions are impossible or rare."""
    drawn = [{v: rng.randrange(v.size) for v in variables} for _ in range(worlds)]
    return Model([(world, rng.choice([1, 1, 2, 3, 7, 20, 10**9])) for world in drawn])


def random_formula(rng, variables, depth=2):
    if depth == 0 or rng.random() < 0.35:
        literal = rng.choice(rng.choice(variables).outcomes)
        return f.negate(literal) if rng.random() < 0.2 else literal
    parts = tuple(random_formula(rng, variables, depth - 1) for _ in range(rng.choice([2, 2, 2, 3])))
    kind = rng.choice([f.And, f.And, f.And, f.Or, f.Or, f.Xor, f.Implies, f.Iff, f.Count, f.Not])
    if kind is f.Count:
        return f.Count(parts, *sorted([rng.randint(0, 3), rng.randint(0, 3)]))
    if kind is f.Not:
        return f.Not(f.And(parts))
    return kind(*parts[:2]) if kind in (f.Implies, f.Iff) else kind(parts)


def random_term(rng, variables, depth=2):
    condition = random_formula(rng, variables, 1) if rng.random() < 0.55 else f.TRUE
    return Probability(random_formula(rng, variables, depth), condition)


def around(rng, expression, value):
    """A true comparison of the expression with numbers at or near its value."""
    low, high = (Number(value + sign * Fraction(rng.choice([0, 0, 1, 5]), 50)) for sign in (-1, 1))
    return rng.choice(
        [
            Comparison((expression, Number(value)), (Relation.EQUAL,)),
            Comparison((low, expression, high), (Relation.AT_MOST, Relation.AT_MOST)),
            Comparison((expression, low), (Relation.AT_LEAST,)),
            Comparison((Number(high.value + Fraction(1, 100)), expression), (Relation.GREATER,)),
        ]
    )


def true_statement(rng, model, variables):
    while True:
        expression = term = random_term(rng, variables, rng.choice([0, 1, 1, 2]))
        if rng.random() < 0.15:
            other = random_term(rng, variables, 1)
            other = Probability(other.event, term.condition) if rng.random() < 0.5 else other
            expression = Sum((term, Negation(Product((Number(Fraction(rng.randint(-3, 3))), other)))))
        if not model.defines(expression):
            continue
        if not model.mass(f.Not(term.event)):
            return Statement(Fact(term.event))
        return Statement(around(rng, expression, model.value(expression)), generated=rng.random() < 0.2)
