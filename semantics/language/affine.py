"""This module reads expressions as weighted sums, and what a claim says outright about one term."""

from contextlib import suppress
from fractions import Fraction
from functools import reduce
from typing import NamedTuple

from plg.semantics.language.expressions import (
    Expression,
    Negation,
    Number,
    Probability,
    Product,
    Quotient,
    Sum,
)
from plg.semantics.language.formulas import Formula, conjoin, negate
from plg.semantics.language.statements import Claim, Comparison, Fact, Relation

type Weights = dict[Probability | None, Fraction]  # of the terms in a sum, with its constant under None

ZERO, ONE = Fraction(0), Fraction(1)


class NotLinear(Exception):
    """The claim or expression is not linear in probabilities that share one condition."""


def affine(expression: Expression, minus: Expression | None = None) -> Weights:
    """Return the weight of each term in an expression or a difference. This raises `NotLinear`."""
    match expression if minus is None else Sum((expression, Negation(minus))):
        case Number(value):
            return {None: value}
        case Probability() as term:
            return {term: ONE}
        case Negation(operand):
            return {term: -weight for term, weight in affine(operand).items()}
        case Sum(parts):
            total: Weights = {}
            for part in parts:
                for key, weight in affine(part).items():
                    total[key] = total[key] + weight if key in total else weight
            return total
        case Product(factors):
            return reduce(_times, map(affine, factors))
        case Quotient(top, bottom) if (divisor := affine(bottom)).keys() == {None} and divisor[None]:
            return _times(affine(top), {None: 1 / divisor[None]})
    raise NotLinear


def _times(left: Weights, right: Weights) -> Weights:
    for constant, other in ((left, right), (right, left)):
        if constant.keys() == {None}:
            return {term: weight * constant[None] for term, weight in other.items()}
    raise NotLinear


def by_condition(expression: Expression) -> list[Expression]:
    """Split a weighted sum into one sum for each condition. Return nothing unless that groups some terms."""
    groups: dict[Formula | None, list[Expression]] = {}
    with suppress(NotLinear):
        for term, weight in affine(expression).items():
            part = Product((Number(weight), term)) if term else Number(weight)
            groups.setdefault(term.condition if term else None, []).append(part)
    is_mixed = len(groups.keys() - {None}) > 1 and any(parts[1:] for parts in groups.values())
    return [Sum(tuple(parts)) if parts[1:] else parts[0] for parts in groups.values() if is_mixed]


class Stated(NamedTuple):
    term: Probability
    lower: Fraction
    upper: Fraction
    strict: bool = False  # an end is excluded


def stated_interval(claim: Claim) -> Stated | None:
    """Return the interval that a claim gives to one term, when that is all it says."""
    if isinstance(claim, Fact):
        return Stated(Probability(claim.formula), ONE, ONE)
    if not isinstance(claim, Comparison):
        return None
    term, lower, upper = None, ZERO, ONE
    for left, relation, right in claim.links:
        try:
            weights = affine(left, right)
        except NotLinear:
            return None
        constant = weights.pop(None, ZERO)
        if len(weights) != 1 or not all(weights.values()) or (term and term not in weights):
            return None
        ((term, weight),) = weights.items()
        end, from_below = -constant / weight, (relation in (">=", ">")) == (weight > 0)
        if relation is Relation.EQUAL or from_below:
            lower = max(lower, end)
        if relation is Relation.EQUAL or not from_below:
            upper = min(upper, end)
    strict = any(relation in ("<", ">") for relation in claim.relations)
    return Stated(term, lower, upper, strict) if term else None


def certainty(claim: Claim) -> Formula | None:
    """Return what a fact, or a probability of 0 or 1, makes true in every possible world."""
    if isinstance(claim, Fact):
        return claim.formula
    stated = stated_interval(claim)
    if stated is None or (stated.lower < 1 and stated.upper > 0):
        return None
    event = negate(stated.term.event) if stated.lower >= 1 else stated.term.event
    return negate(conjoin(stated.term.condition, event))
