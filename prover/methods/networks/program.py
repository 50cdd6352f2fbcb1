"""A row program writes a query and side statements as functions that are linear in each row.

A linear statement is a weighted sum of probabilities already. For other arithmetic, each `P(a | b)` that
is multiplied gets a *coin*: a new root `z`, tied to it by `P(a, b) = P(z, b)`. Coins are independent of
all else, so a product of terms is the probability of a conjunction.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from itertools import product

from plg.prover.methods.networks import tuning
from plg.semantics.encoding.background import conjunct_set, term_key
from plg.semantics.encoding.components import connected_parts
from plg.semantics.encoding.linear import Feature, constraints, indicator, ratio
from plg.semantics.errors import GaveUp
from plg.semantics.language.affine import ONE, ZERO, NotLinear
from plg.semantics.language.expressions import Expression, Leaf, Number, Probability, evaluate
from plg.semantics.language.formulas import TRUE, Atom, Formula, conjoin, conjuncts, negate
from plg.semantics.language.statements import Comparison, Relation, Statement

type Polynomial = dict[tuple[int, ...], Fraction]  # a weight for each sorted tuple of terms, by their numbers
type Ends = tuple[Fraction, Fraction]


class Unsupported(GaveUp):
    reason = "the arithmetic cannot be searched on a network's tables"


def _collect(monomials: Iterable[tuple[tuple[int, ...], Fraction]]) -> Polynomial:
    total: Polynomial = {}
    for key, weight in monomials:
        total[key] = total.get(key, 0) + weight
    return {key: weight for key, weight in total.items() if weight}


def _times(first: Polynomial, second: Polynomial) -> Polynomial:
    if len(first) * len(second) > tuning.MONOMIALS:
        raise Unsupported
    return _collect(
        (tuple(sorted(a + b)), x * y) for (a, x), (b, y) in product(first.items(), second.items())
    )


class _Quotient:
    def __init__(self, above: Polynomial, below: Polynomial) -> None:
        self.above, self.below = above, below

    def __neg__(self) -> _Quotient:
        return _Quotient({key: -weight for key, weight in self.above.items()}, self.below)

    def __add__(self, other: _Quotient) -> _Quotient:
        if self.below == other.below:
            return _Quotient(_collect([*self.above.items(), *other.above.items()]), self.below)
        parts = _times(self.above, other.below), _times(other.above, self.below)
        return _Quotient(_collect([*parts[0].items(), *parts[1].items()]), _times(self.below, other.below))

    def __mul__(self, other: _Quotient) -> _Quotient:
        return _Quotient(_times(self.above, other.above), _times(self.below, other.below))

    def __truediv__(self, other: _Quotient) -> _Quotient:
        """The divisor must keep one sign, so that every denominator is positive where it is defined."""
        if not other.above:
            raise Unsupported
        # Each term is at most 1, so the constant may outweigh the rest, as in 1 - P(a).
        for sign in (1, -1):
            if sum(sign * weight for key, weight in other.above.items() if not key or sign * weight < 0) >= 0:
                unit: Polynomial = {(): Fraction(sign)}
                return self * _Quotient(_times(other.below, unit), _times(other.above, unit))
        raise Unsupported


def _equated(statement: Statement) -> tuple[Probability, Probability] | None:
    """Return two terms with different conditions, if the statement just says that they are equal."""
    match statement.claim:
        case Comparison((Probability() as one, Probability() as other), (Relation.EQUAL,)):
            return (one, other) if one.condition != other.condition else None
    return None


def _whole(one: Probability, other: Probability) -> list[Probability]:
    """Return the term whose condition the two divide between them, if there is one. It has their value."""
    first, second = conjunct_set(one.condition), conjunct_set(other.condition)
    own = conjoin(*(part for part in conjuncts(one.condition) if part not in second))
    if one.event != other.event or conjunct_set(negate(own)) != second - first:
        return []
    return [Probability(one.event, conjoin(*(part for part in conjuncts(one.condition) if part in second)))]


class RowProgram:
    """The constraints are `E[feature] >= 0` or `= 0`, and the objective `E[numerator] / E[denominator]`."""

    def __init__(self, sides: Sequence[Statement], objective: Expression | None = None) -> None:
        self.coins: dict[tuple[int, int], Atom] = {}  # by the term's number, and which of its copies
        self.terms: dict[Probability, int] = {}
        self.constraints: dict[Feature, bool] = {}  # whether each is an equation
        self._equal: dict[Probability, Probability] = {}  # Each term shares the coin of an earlier one.
        pairs = {side: pair for side in sides if (pair := _equated(side))}
        groups = [(*pair, *_whole(*pair)) for pair in pairs.values()]
        self._implied = {term_key(term) for group in groups for term in group[2:]}  # Their parts are tied.
        for places in connected_parts([list(map(term_key, group)) for group in groups]):
            first, *others = dict.fromkeys(term for place in places for term in groups[place][:2])
            self._equal |= dict.fromkeys(others, first)
            self._coin(self.terms.setdefault(first, len(self.terms)), 0)
        for statement in sides:
            if statement not in pairs:
                self._state(statement)
        self.numerator, self.denominator = Feature(()), indicator(TRUE)
        if objective is not None:
            try:
                self.numerator, condition = ratio(objective)
                self.denominator = indicator(condition)
            except NotLinear:
                quotient = self._quotient(objective)
                self.numerator, self.denominator = (
                    self._feature(quotient.above),
                    self._feature(quotient.below),
                )
        for (number, _), coin in self.coins.items():
            for term in (term for term in self.tied_to(number) if term_key(term) not in self._implied):
                parts = (conjoin(term.event, term.condition), ONE), (conjoin(coin, term.condition), -ONE)
                self._add(Feature.of(parts), True)
        self.has_equations = any(self.constraints.values())

    @property
    def constant(self) -> Fraction | None:
        """The objective's value, if all its terms cancel."""
        above, below = dict(self.numerator.terms), dict(self.denominator.terms)
        shares = {above.get(formula, ZERO) / weight for formula, weight in below.items()}
        return shares.pop() if len(shares) == 1 and above.keys() <= below.keys() else None

    def tied_to(self, number: int) -> list[Probability]:
        """Return a term, and those that are stated to equal it."""
        term = list(self.terms)[number]
        return [term, *(other for other, first in self._equal.items() if first == term)]

    def coin_ranges(self, range_of: Callable[[Probability], Ends]) -> dict[Atom, Ends]:
        ranges = []
        for number in range(len(self.terms)):
            lows, highs = zip(*map(range_of, self.tied_to(number)), strict=True)
            ranges.append((min(max(lows), min(highs)), min(highs)))
        return {coin: ranges[number] for (number, _), coin in self.coins.items()}

    def _coin(self, number: int, copy: int) -> Atom:
        return self.coins.setdefault((number, copy), Atom("", (str(number), str(copy))))

    def _state(self, statement: Statement) -> None:
        try:
            for constraint in constraints(statement):
                self._add(constraint.feature, constraint.relation is Relation.EQUAL)
        except NotLinear:
            assert isinstance(statement.claim, Comparison)
            for left, relation, right in statement.claim.links:
                feature = self._feature((self._quotient(left) + -self._quotient(right)).above)
                self._add(-feature if relation in ("<=", "<") else feature, relation is Relation.EQUAL)

    def _add(self, feature: Feature, equation: bool) -> None:
        if all(weight > 0 for _, weight in feature.terms) and not (equation and feature.terms):
            return
        opposite = next((f for f in self.constraints if set(f.terms) == set((-feature).terms)), None)
        if opposite is not None:
            self.constraints[opposite] = True
        else:
            never = all(weight < 0 for _, weight in feature.terms)
            self.constraints[feature] = equation or never or self.constraints.get(feature, False)

    def _quotient(self, expression: Expression) -> _Quotient:
        def of(leaf: Leaf) -> _Quotient:
            if isinstance(leaf, Probability):
                return _Quotient(
                    {(self.terms.setdefault(self._equal.get(leaf, leaf), len(self.terms)),): ONE}, {(): ONE}
                )
            if isinstance(leaf, Number):
                return _Quotient(_collect([((), leaf.value)]), {(): ONE})
            raise Unsupported

        quotient: _Quotient = evaluate(expression, of)
        return quotient

    def _feature(self, polynomial: Polynomial) -> Feature:
        return Feature.of([(self._event(monomial), weight) for monomial, weight in polynomial.items()])

    def _event(self, monomial: tuple[int, ...]) -> Formula:
        """Return an event whose probability is the product. One unconditional term can stand for itself."""
        terms, copies = list(self.terms), Counter(monomial)
        own = next((number for number in monomial if terms[number].condition == TRUE), None)
        parts: list[Formula] = [] if own is None else [terms[own].event]
        for number, count in copies.items():
            for copy in range(count - (number == own)):
                parts.append(self._coin(number, copy))
        return conjoin(*parts)
