"""This module defines the hard part of a theory, and the ways in which a claim can fail."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import chain, product
from math import prod

from plg.semantics.errors import GaveUp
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
    Compound,
    Connective,
    Default,
    Fact,
    Preference,
    Relation,
    Rule,
    Statement,
    Target,
    expressions_in,
    unequal_sides,
)
from plg.semantics.language.theory import Theory
from plg.semantics.limits import CLAIM_CASES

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
    if sides := unequal_sides(claim):
        return [Comparison(sides, (Relation.EQUAL,))]
    links = links_of(claim)
    return [
        Comparison((left, right), (Relation(other),))
        for left, relation, right in links
        for other in _OPPOSITES[relation]
    ]


def cases(claim: Claim, holds: bool) -> list[list[Claim]]:
    """Return when a claim holds, or fails, as a disjunction of conjunctions of simple claims.

    This is for models that give all its terms values.
    """
    if not isinstance(claim, Compound):
        return [[claim]] if holds else [[way] for way in failures(claim)]
    if claim.connective is Connective.NOT:
        return cases(claim.claims[0], not holds)
    if claim.connective is Connective.ASSUMING:
        return _conjoined([cases(claim.claims[1], True), cases(claim.claims[0], holds)])
    parts = [cases(part, holds) for part in claim.claims]
    return _conjoined(parts) if (claim.connective is Connective.AND) == holds else list(chain(*parts))


def _conjoined(parts: list[list[list[Claim]]]) -> list[list[Claim]]:
    if prod(map(len, parts)) > CLAIM_CASES:
        raise GaveUp("the joined claims make too many cases")
    return [list(dict.fromkeys(chain(*choice))) for choice in product(*parts)]


def assumption_of(target: Target) -> Claim | None:
    is_assuming = isinstance(target, Compound) and target.connective is Connective.ASSUMING
    return target.claims[1] if isinstance(target, Compound) and is_assuming else None


def settings(target: Target) -> list[list[Claim]]:
    """A model bears on the target just when it meets all of one list: it gives values, and is as assumed."""
    needs, assumption = has_value(target), assumption_of(target)
    return [[*needs, *case] for case in cases(assumption, True)] if assumption else [needs]


def is_closed(target: Target | None) -> bool:
    """Say whether a claim that holds in some models surely holds in their limit, if it has a value there."""
    if isinstance(target, Compound):
        return target.connective in (Connective.AND, Connective.OR) and all(map(is_closed, target.claims))
    return not isinstance(target, Comparison) or {"<", ">"}.isdisjoint(target.relations)


def links_of(claim: Claim) -> list[tuple[Expression, Relation, Expression]]:
    """Return a comparison or an independence as relations that hold wherever their sides have values."""
    if isinstance(claim, Comparison):
        return list(claim.links)
    return [
        (Probability(conjoin(y, x), z), Relation.EQUAL, Product((Probability(x, z), Probability(y, z))))
        for mutual in mutuals(claim)
        for x, y, z, _, _ in mutual.triples()
    ]
