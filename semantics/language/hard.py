"""This module defines the hard part of a theory, and the ways in which a claim can fail."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from plg.semantics.language.expressions import (
    Expression,
    Number,
    Probability,
    Product,
    Quotient,
    operands,
    probabilities,
)
from plg.semantics.language.formulas import TRUE, Formula, conjoin, negate
from plg.semantics.language.independence import mutuals
from plg.semantics.language.statements import (
    Claim,
    Comparison,
    Default,
    Fact,
    Preference,
    Relation,
    Rule,
    Statement,
    Target,
    expressions_in,
)
from plg.semantics.language.theory import Theory

_ZERO = Number(Fraction(0))
_OPPOSITES = {"=": ("<", ">"), "<=": (">",), ">=": ("<",), "<": (">=",), ">": ("<=",)}


def hard_forms(theory: Theory) -> dict[int, Statement]:
    """Return what a model must meet, by position. A rule counts only when `epsilon` gives it a number."""
    forms = {}
    for position, statement in enumerate(theory.statements):
        claim = statement.claim
        if isinstance(claim, Rule) and theory.epsilon is not None:
            sides = Probability(claim.consequent, claim.antecedent), Number(1 - theory.epsilon)
            forms[position] = replace(statement, claim=Comparison(sides, (Relation.AT_LEAST,)))
        elif not isinstance(claim, Default | Preference | Rule):
            forms[position] = statement
    return forms


def hard_statements(theory: Theory) -> list[Statement]:
    return list(hard_forms(theory).values())


def is_possible(formula: Formula) -> Comparison:
    return Comparison((Probability(formula), _ZERO), (Relation.GREATER,))


def has_value(target: Target) -> list[Claim]:
    """Return claims that a model meets just when it gives a value to every expression in the target."""
    sides = expressions_in(target)
    needs: list[Claim] = [
        is_possible(term.condition) for term in probabilities(*sides) if term.condition != TRUE
    ]
    for divisor in (divisor for side in sides for divisor in divisors(side)):
        # A comparison holds only where its sides have values, and this one then always does.
        needs.append(Comparison((Quotient(_ZERO, divisor), _ZERO), (Relation.EQUAL,)))
    return list(dict.fromkeys(needs))


def divisors(expression: Expression) -> Iterator[Expression]:
    if isinstance(expression, Quotient) and not (
        isinstance(expression.denominator, Number) and expression.denominator.value
    ):
        yield expression.denominator
    for operand in operands(expression):
        yield from divisors(operand)


def failures(claim: Claim) -> list[Comparison]:
    """A model that gives the claim's terms a value breaks the claim just when it meets one of these."""
    if isinstance(claim, Fact):
        return [is_possible(negate(claim.formula))]
    links = links_of(claim)
    return [
        Comparison((left, right), (Relation(other),))
        for left, relation, right in links
        for other in _OPPOSITES[relation]
    ]


def links_of(claim: Claim) -> list[tuple[Expression, Relation, Expression]]:
    """Return a comparison or an independence as relations that hold wherever their sides have values."""
    if isinstance(claim, Comparison):
        return list(claim.links)
    return [
        (Probability(conjoin(y, x), z), Relation.EQUAL, Product((Probability(x, z), Probability(y, z))))
        for mutual in mutuals(claim)
        for x, y, z, _, _ in mutual.triples()
    ]
