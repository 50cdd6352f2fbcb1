"""Whether a distribution meets a claim, read straight from the claim's meaning."""

import operator
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from plg.semantics.language.expressions import Expression, Leaf, Number, Probability, evaluate, probabilities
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
    """None where a condition or a divisor is 0."""

    def leaf_value(leaf: Leaf) -> Fraction:
        if isinstance(leaf, Probability):
            return measure(leaf.condition & leaf.event) / measure(leaf.condition)
        if isinstance(leaf, Number):
            return leaf.value
        raise TypeError(f"the parameter {leaf.name} has no value")

    try:
        return Fraction(evaluate(expression, leaf_value))
    except ZeroDivisionError:
        return None


def meets(claim: Claim | Mutual, measure: Measure) -> bool:
    match claim:
        case Fact(formula):
            return not any(measure(negate(part)) for part in conjuncts(formula))
        case Comparison(sides, relations):
            values = [value_of(side, measure) for side in sides]
            links = zip(relations, values, values[1:], strict=False)
            return None not in values and all(RELATIONS[r](left, right) for r, left, right in links)
        case Mutual():
            triples = claim.triples()
            return all(
                measure(yz & x) * measure(z) == measure(z & x) * measure(yz) for x, _, z, yz, _ in triples
            )
        case Independence() | SetIndependence() | Network():
            return all(meets(mutual, measure) for mutual in mutuals(claim))
    return False


def formulas_read(target: Target) -> list[Formula]:
    """Every formula whose probability `meets` or `value_of` asks for."""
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
