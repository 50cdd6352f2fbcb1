"""This module decides whether a distribution meets a claim, straight from the claim's meaning."""

import operator
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from plg.semantics.language.expressions import Expression, probabilities, value_from
from plg.semantics.language.formulas import Formula, conjuncts, negate
from plg.semantics.language.independence import Mutual, mutuals
from plg.semantics.language.statements import (
    Claim,
    Comparison,
    Fact,
    Independence,
    Network,
    SetIndependence,
    Target,
    expressions_in,
)

type Measure = Callable[[Formula], Fraction]  # the probability of a formula

RELATIONS: dict[str, Callable[[Any, Any], bool]] = {
    "=": operator.eq,
    "<=": operator.le,
    ">=": operator.ge,
    "<": operator.lt,
    ">": operator.gt,
}


def value_of(expression: Expression, measure: Measure) -> Fraction | None:
    """Return the value in a distribution, or None where a condition or a divisor is 0."""
    return value_from(expression, lambda term: measure(term.condition & term.event) / measure(term.condition))


def compares(claim: Comparison, value: Callable[[Expression], Fraction | None]) -> bool:
    """Return whether the sides all have values, and those are related as claimed."""
    values = list(map(value, claim.sides))
    links = zip(claim.relations, values, values[1:], strict=False)
    return None not in values and all(RELATIONS[relation](left, right) for relation, left, right in links)


def meets(claim: Claim | Mutual, measure: Measure) -> bool:
    match claim:
        case Fact(formula):
            return not any(measure(negate(part)) for part in conjuncts(formula))
        case Comparison():
            return compares(claim, lambda side: value_of(side, measure))
        case Mutual():
            triples = claim.triples()
            return all(
                measure(yz & x) * measure(z) == measure(z & x) * measure(yz) for x, _, z, yz, _ in triples
            )
        case Independence() | SetIndependence() | Network():
            return all(meets(mutual, measure) for mutual in mutuals(claim))
    return False


def formulas_read(target: Target) -> list[Formula]:
    """Return every formula whose probability `meets` or `value_of` asks for."""
    if isinstance(target, Fact):
        return [negate(part) for part in conjuncts(target.formula)]
    if isinstance(target, Comparison | Expression):
        return [
            f
            for term in probabilities(*expressions_in(target))
            for f in (term.condition & term.event, term.condition)
        ]
    return [
        f for mutual in mutuals(target) for x, _, z, yz, _ in mutual.triples() for f in (yz & x, z, z & x, yz)
    ]
