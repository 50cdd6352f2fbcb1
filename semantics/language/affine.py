"""Expressions as weighted sums of `P(...)` terms, and what a claim says outright about one term."""

from fractions import Fraction
from typing import NamedTuple

from plg.semantics.language.expressions import Expression, Leaf, Number, Probability, evaluate
from plg.semantics.language.formulas import Formula, conjoin, negate
from plg.semantics.language.statements import Claim, Comparison, Fact, Relation

ZERO, ONE = Fraction(0), Fraction(1)


class NotLinear(Exception):
    """The claim or expression is not linear in probabilities that share one condition."""


class _Affine:
    """A weighted sum of `P(...)` terms, with its constant under the key None."""

    def __init__(self, weights: dict[Probability | None, Fraction]) -> None:
        self.weights = weights

    @staticmethod
    def of(leaf: Leaf) -> _Affine:
        if isinstance(leaf, Number):
            return _Affine({None: leaf.value})
        if isinstance(leaf, Probability):
            return _Affine({leaf: ONE})
        raise NotLinear

    def constant(self) -> Fraction | None:
        return self.weights[None] if self.weights.keys() == {None} else None

    def times(self, factor: Fraction | None) -> _Affine:
        if factor is None:
            raise NotLinear
        return _Affine({term: weight * factor for term, weight in self.weights.items()})

    def __add__(self, other: _Affine) -> _Affine:
        # In place: each value is used once, and copying would make a long sum quadratic.
        for term, weight in other.weights.items():
            self.weights[term] = self.weights[term] + weight if term in self.weights else weight
        return self

    def __neg__(self) -> _Affine:
        return _Affine({term: -weight for term, weight in self.weights.items()})

    def __mul__(self, other: _Affine) -> _Affine:
        return self.times(other.constant()) if self.constant() is None else other.times(self.constant())

    def __truediv__(self, other: _Affine) -> _Affine:
        divisor = other.constant()
        return self.times(1 / divisor if divisor else None)


def affine(expression: Expression, minus: Expression | None = None) -> dict[Probability | None, Fraction]:
    """The weight of each term in an expression or a difference, with the constant under the key None."""
    total = evaluate(expression, _Affine.of)
    if minus is not None:
        total += -evaluate(minus, _Affine.of)
    return dict(total.weights)


class Stated(NamedTuple):
    term: Probability
    lower: Fraction
    upper: Fraction
    strict: bool = False  # an end is excluded


def stated_interval(claim: Claim) -> Stated | None:
    """The interval that a claim gives to one term, when that is all it says."""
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
    """What a fact, or a probability of 0 or 1, makes true in every possible world."""
    if isinstance(claim, Fact):
        return claim.formula
    stated = stated_interval(claim)
    if stated is None or (stated.lower < 1 and stated.upper > 0):
        return None
    event = negate(stated.term.event) if stated.lower >= 1 else stated.term.event
    return negate(conjoin(stated.term.condition, event))
