"""This module builds the program for a list of claims, factoring their arithmetic into products of two.

Each subexpression becomes a fraction of two features, read as expectations given a *unit*: the condition
that all the terms share, or else `true`.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import product

from plg.semantics.encoding.background import Background, conjunct_set
from plg.semantics.encoding.linear import Constraint, Feature, Ratio, indicator, linear_part, possible, ratio
from plg.semantics.encoding.program import UNBOUNDED, Interval, Link, Program
from plg.semantics.language.affine import ONE, ZERO, NotLinear
from plg.semantics.language.expressions import Expression, Leaf, Number, Probability, evaluate, probabilities
from plg.semantics.language.formulas import TRUE, Formula
from plg.semantics.language.hard import is_possible
from plg.semantics.language.independence import Mutual, check_size, mutuals
from plg.semantics.language.statements import Claim, Comparison, Relation, Statement, descending
from plg.semantics.limits import NARROW_VALUES


def program_of(
    nonlinear: Sequence[Statement],
    background: Background,
    assumed: Sequence[Claim | Mutual],
    objective: Expression | None = None,
    tick: Callable[[], None] = lambda: None,
) -> tuple[Program, int | None]:
    """Return the program for non-linear statements and some more claims, and the objective's quantity.

    `background` is that of the whole theory. The objective is assumed to have a value.
    """
    claims = [claim for claim in assumed if isinstance(claim, Claim)]
    terms = probabilities(objective) if objective else ()
    claims += [is_possible(term.condition) for term in terms if term.condition != TRUE]
    program = Program(Background(claims, background))
    hard = [statement.claim for statement in nonlinear]
    for claim in claims:
        found, whole = linear_part(Statement(claim))
        program.constraints += found
        hard += [] if whole else [claim]
    stated = [*(m for claim in hard for m in mutuals(claim)), *(m for m in assumed if isinstance(m, Mutual))]
    check_size(sum(mutual.size for mutual in stated if mutual.size > NARROW_VALUES))
    for mutual in stated:
        program.add_independence(mutual, tick)
    factoring = _Factoring(program)
    for claim in hard:
        for link in claim.links if isinstance(claim, Comparison) else ():
            factoring.add_comparison(*descending(*link))
    number = factoring.add_objective(objective) if objective else None
    program.add_odds(terms, tick)
    return program, number


class _Factoring:
    def __init__(self, program: Program) -> None:
        self.program, self.unit = program, TRUE
        self._carriers: dict[int, Feature] = {}

    def add_comparison(self, left: Expression, relation: Relation, right: Expression) -> None:
        self._choose_unit(left, right)
        difference = evaluate(left, self._leaf) + -evaluate(right, self._leaf)
        top = difference.top if relation is Relation.EQUAL else self._over_positive(difference).top
        self.program.constraints.append(Constraint(top, relation))

    def add_objective(self, expression: Expression) -> int:
        if isinstance(expression, Probability):
            return self.program.probability(expression.event, expression.condition)
        try:
            linear = ratio(expression)
            self.unit = linear.condition
            return self._quantity(linear.numerator)
        except NotLinear:
            self._choose_unit(expression)
        value = self._over_positive(evaluate(expression, self._leaf))
        if divisor := self.constant(value.bottom):
            return self._quantity(Feature.sum((1 / divisor, value.top)))
        # The divisor becomes the probability of a new condition.
        condition, scale = self.unit & self.program.auxiliary(), 1 / (self._range(value.bottom)[1] or ONE)
        tie = Feature.sum((scale, value.bottom), (-ONE, indicator(condition)))
        self.program.constraints += Constraint(tie, Relation.EQUAL), possible(condition)
        low, high = self._range(value.top)
        ends = -UNBOUNDED if low < 0 else ZERO, UNBOUNDED if high > 0 else ZERO
        return self.program.quantity(Ratio(Feature.sum((scale, value.top)), condition), ends)

    def _choose_unit(self, *expressions: Expression) -> None:
        given = {conjunct_set(c): c for _, c in map(self._plainest, probabilities(*expressions))}
        self.unit = next(iter(given.values())) if len(given) == 1 else TRUE

    def _plainest(self, term: Probability) -> tuple[Formula, Formula]:
        number = self.program.probability(term.event, term.condition, implied=True)
        return self.program.stand_ins.get(number, (term.event, term.condition))

    def _leaf(self, leaf: Leaf) -> _Fraction:
        one = indicator(self.unit)
        if isinstance(leaf, Number):
            return _Fraction(self, Feature.sum((leaf.value, one)), one)
        if not isinstance(leaf, Probability):
            raise NotLinear
        event, condition = self._plainest(leaf)
        whole = indicator(condition & event)
        if conjunct_set(condition) == conjunct_set(self.unit):
            self.program.probability(event, condition)
            return _Fraction(self, whole, one)
        term, mass = self.program.probability(event, condition), self.program.probability(condition, TRUE)
        (low, high), (least, most) = (self.program.quantities[number].interval for number in (term, mass))
        if low == high or least == most > 0:
            return _Fraction(self, Feature.sum((low, one) if low == high else (1 / least, whole)), one)
        if term not in self._carriers:
            self._carriers[term] = indicator(self.program.auxiliary())
            carrier = self.program.quantity(Ratio(self._carriers[term], TRUE), (low, high))
            self.program.multiply(whole, carrier, mass)
            self.program.links.append(Link(carrier, term))
        return _Fraction(self, self._carriers[term], one)

    def constant(self, feature: Feature) -> Fraction | None:
        low, high = self._range(feature)
        return low if low == high else None

    def _range(self, feature: Feature) -> Interval:
        low = high = ZERO
        for formula, weight in feature.terms:
            ends = self.program.interval(formula, self.unit)
            low, high = low + min(weight * end for end in ends), high + max(weight * end for end in ends)
        return low, high

    def _quantity(self, feature: Feature) -> int:
        return self.program.quantity(Ratio(feature, self.unit), self._range(feature))

    def times(self, left: Feature, right: Feature) -> Feature:
        for one, other in ((left, right), (right, left)):
            if (constant := self.constant(one)) is not None:
                return Feature.sum((constant, other))
        scales = [feature.terms[0][1] if len(feature.terms) == 1 else ONE for feature in (left, right)]
        left, right = Feature.sum((1 / scales[0], left)), Feature.sum((1 / scales[1], right))
        pair = self._quantity(left), self._quantity(right)
        if (whole := self.program.wholes.get(frozenset(pair))) is None:
            corners = [a * b for a, b in product(self._range(left), self._range(right))]
            low = max(min(corners), ZERO) if pair[0] == pair[1] else min(corners)
            carrier = indicator(self.unit & self.program.auxiliary())
            whole = Feature.sum((low, indicator(self.unit)), (max(corners) - low, carrier))
            self.program.multiply(whole, *pair)
        return Feature.sum((scales[0] * scales[1], whole))

    def require_nonzero(self, divisor: Feature) -> None:
        low, high = self._range(divisor)
        size = divisor if low >= 0 else -divisor if high <= 0 else self.times(divisor, divisor)
        self.program.constraints.append(Constraint(size, Relation.GREATER))

    def _over_positive(self, value: _Fraction) -> _Fraction:
        low, high = self._range(value.bottom)
        if low >= 0:
            return value
        if high <= 0:
            return _Fraction(self, -value.top, -value.bottom)
        return _Fraction(self, self.times(value.top, value.bottom), self.times(value.bottom, value.bottom))


@dataclass(frozen=True)
class _Fraction:
    """This is `top / bottom`, where the constraints keep `bottom` from 0."""

    factoring: _Factoring
    top: Feature
    bottom: Feature

    def __neg__(self) -> _Fraction:
        return _Fraction(self.factoring, -self.top, self.bottom)

    def __add__(self, other: _Fraction) -> _Fraction:
        times, (left, right), bottom = self.factoring.times, (self.top, other.top), self.bottom
        if bottom != other.bottom:
            left, right, bottom = times(left, other.bottom), times(right, bottom), times(bottom, other.bottom)
        return _Fraction(self.factoring, Feature.sum((ONE, left), (ONE, right)), bottom)

    def __mul__(self, other: _Fraction) -> _Fraction:
        times = self.factoring.times
        return _Fraction(self.factoring, times(self.top, other.top), times(self.bottom, other.bottom))

    def __truediv__(self, other: _Fraction) -> _Fraction:
        self.factoring.require_nonzero(other.top)
        return self * _Fraction(self.factoring, other.bottom, other.top)
