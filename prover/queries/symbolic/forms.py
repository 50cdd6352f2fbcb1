"""Statements and queries become sums of probabilities, weighted by polynomials in the parameters."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations

from flint import fmpq

from plg.prover.queries.symbolic import tuning
from plg.prover.queries.symbolic.signs import NULL, POSITIVE, Polynomial, Ring
from plg.semantics.encoding.background import conjunct_set
from plg.semantics.encoding.linear import conditions
from plg.semantics.errors import InputError, TooWide
from plg.semantics.language.affine import NotLinear
from plg.semantics.language.expressions import (
    Expression,
    Leaf,
    Number,
    Parameter,
    Probability,
    evaluate,
    probabilities,
)
from plg.semantics.language.formulas import TRUE, Formula, conjoin, negate
from plg.semantics.language.statements import Claim, Comparison, Fact, Independence, Relation, Statement

type Form = dict[Formula, Polynomial]  # `Σ weight * P(formula)`


@dataclass(frozen=True)
class Requirement:
    form: Form
    signs: int


@dataclass(frozen=True)
class Combination:
    """This is a weighted sum of terms, with its constant under None, over one denominator."""

    weights: Mapping[Probability | None, Polynomial]
    denominator: Polynomial
    divisors: tuple[Polynomial, ...] = ()  # it has no value where one of them is 0

    def __neg__(self) -> Combination:
        return Combination(
            {key: -weight for key, weight in self.weights.items()}, self.denominator, self.divisors
        )

    def __add__(self, other: Combination) -> Combination:
        common = self.denominator.gcd(other.denominator)
        mine, theirs = other.denominator / common, self.denominator / common
        weights = {key: weight * mine for key, weight in self.weights.items()}
        for key, weight in other.weights.items():
            weights[key] = weights[key] + weight * theirs if key in weights else weight * theirs
        return Combination(weights, self.denominator * mine, self.divisors + other.divisors)

    def __mul__(self, other: Combination) -> Combination:
        factor, rest = (self, other) if self.weights.keys() == {None} else (other, self)
        if factor.weights.keys() != {None}:
            raise NotLinear
        weights = {key: weight * factor.weights[None] for key, weight in rest.weights.items()}
        return Combination(weights, self.denominator * other.denominator, self.divisors + other.divisors)

    def __truediv__(self, other: Combination) -> Combination:
        if other.weights.keys() != {None}:
            raise NotLinear
        divisor = other.weights[None]
        if divisor.is_zero():
            raise InputError("this divides by zero")
        return self * Combination({None: other.denominator}, divisor, (*other.divisors, divisor))


def rational(value: Fraction) -> fmpq:
    return fmpq(value.numerator, value.denominator)


def _key(term: Probability) -> tuple[frozenset[Formula], frozenset[Formula]]:
    return conjunct_set(term.event), conjunct_set(term.condition)


class Linearizer:
    """What is not linear as written becomes so, if it can, by putting in the values that are stated."""

    def __init__(self, ring: Ring, parameters: Sequence[Parameter], statements: Sequence[Statement]) -> None:
        self._ring = ring
        self._symbols = {p.name: symbol for p, symbol in zip(parameters, ring.variables, strict=False)}
        self._points: dict[object, Combination] = {}
        for statement in statements:
            for left, relation, right in (
                statement.claim.links if isinstance(statement.claim, Comparison) else ()
            ):
                term, value = (left, right) if isinstance(left, Probability) else (right, left)
                if relation is Relation.EQUAL and isinstance(term, Probability) and not probabilities(value):
                    point, rest = (
                        evaluate(value, self._plain),
                        Probability(negate(term.event), term.condition),
                    )
                    self._points.setdefault(_key(term), point)
                    self._points.setdefault(_key(rest), self._one + -point)

    @property
    def _one(self) -> Combination:
        return Combination({None: self._ring.one}, self._ring.one)

    def _plain(self, leaf: Leaf) -> Combination:
        one = self._ring.one
        if isinstance(leaf, Probability):
            return Combination({leaf: one}, one)
        value = one * rational(leaf.value) if isinstance(leaf, Number) else self._symbols[leaf.name]
        return Combination({None: value}, one)

    def ratio(self, *sides: Expression) -> tuple[Form, Formula, Combination]:
        """Write an expression, or the difference of two, as a form over the probability of one condition."""

        def stated(leaf: Leaf) -> Combination:
            point = self._points.get(_key(leaf)) if isinstance(leaf, Probability) else None
            return point or self._plain(leaf)

        def unconditional(leaf: Leaf) -> Combination:
            if not isinstance(leaf, Probability) or _key(leaf) in self._points or leaf.condition == TRUE:
                return stated(leaf)
            joint = self._plain(Probability(conjoin(leaf.event, leaf.condition)))
            return joint / stated(Probability(leaf.condition))

        for reading in (self._plain, stated, unconditional):
            try:
                total = evaluate(sides[0], reading)
                total = total + -evaluate(sides[1], reading) if sides[1:] else total
            except NotLinear:
                continue
            given = {_key(term)[1]: term.condition for term in total.weights if term}
            if len(given) <= 1:
                condition = next(iter(given.values()), TRUE)
                form: Form = {}
                for term, weight in total.weights.items():
                    event = conjoin(term.event, condition) if term else condition
                    form[event] = form.get(event, self._ring.zero) + weight
                return form, condition, total
        raise NotLinear

    def requirements(self, claim: Claim, divisors: list[Polynomial]) -> Iterator[Requirement]:
        """Yield all that a claim says. What it divides by is added to `divisors`."""
        if isinstance(claim, Fact):
            yield Requirement({negate(claim.formula): self._ring.one}, NULL)
        elif isinstance(claim, Independence):
            yield from self._independence(claim)
        elif isinstance(claim, Comparison):
            for left, relation, right in claim.links:
                form, _, total = self.ratio(*((right, left) if relation in ("<=", "<") else (left, right)))
                divisors += total.divisors
                if relation is Relation.EQUAL:
                    yield Requirement(form, NULL)
                else:
                    form = {event: weight * total.denominator for event, weight in form.items()}
                    yield Requirement(form, POSITIVE if relation in ("<", ">") else POSITIVE | NULL)
            for condition in conditions(claim):
                yield Requirement({condition: self._ring.one}, POSITIVE)
        else:
            raise NotLinear

    def _independence(self, claim: Independence) -> Iterator[Requirement]:
        """This is linear if all events but one have stated values: each then scales those before it."""
        points = [self._points.get(_key(Probability(event, claim.condition))) for event in claim.events]
        pairs = sorted(zip(claim.events, points, strict=True), key=lambda pair: pair[1] is not None)
        for place, (event, point) in enumerate(pairs[1:], 1):
            if point is None:
                raise NotLinear
            if len(pairs) > tuning.MUTUAL_EVENTS:
                raise TooWide(f"an `indep` lists more than {tuning.MUTUAL_EVENTS} events")
            for size in range(1, place + 1):
                for earlier in combinations([other for other, _ in pairs[:place]], size):
                    rest = conjoin(*earlier, claim.condition)
                    form = {conjoin(rest, event): point.denominator}
                    form[rest] = form.get(rest, self._ring.zero) - point.weights[None]
                    yield Requirement(form, NULL)
