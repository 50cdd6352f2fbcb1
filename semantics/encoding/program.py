"""This module encodes non-linear claims as linear constraints and products of two quantities.

A *quantity* is a ratio of expectations. Once one side of each product is held to a point, all that is left
is linear; `regions` says what follows from holding it to an interval. An *auxiliary* atom carries the value
of a subexpression as its probability.
"""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from math import inf
from operator import call
from typing import NamedTuple, cast

from plg.semantics.encoding.background import Background, Conjuncts, conjunct_set
from plg.semantics.encoding.linear import Constraint, Feature, Ratio, indicator
from plg.semantics.evidence.proofs import Auxiliary
from plg.semantics.language.affine import ONE
from plg.semantics.language.expressions import Probability
from plg.semantics.language.formulas import Atom, Formula, conjoin, conjuncts, negate
from plg.semantics.language.independence import Mutual
from plg.semantics.limits import ODDS_RELATIONS

type Interval = tuple[Fraction, Fraction]
UNBOUNDED = cast(Fraction, inf)  # only an objective has such an end, and no arithmetic touches it


class Bilinear(NamedTuple):
    """It says `E[whole] = left right P(condition)`, where the two quantities have that condition."""

    whole: Feature
    left: int
    right: int


class Link(NamedTuple):
    """Where `other`'s condition is possible, `one` equals it, or with `opposite` equals 1 minus it."""

    one: int
    other: int
    opposite: bool = False


class Odds(NamedTuple):
    """Where `both`'s condition is possible, `odds(both) odds(prior) = odds(first) odds(second)`."""

    both: int
    prior: int
    first: int
    second: int


class Cancellation(NamedTuple):
    """Where these formulas are all possible, `one` equals `other`."""

    one: int
    other: int
    needs: tuple[Formula, ...]


@dataclass
class Quantity:
    ratio: Ratio
    interval: Interval  # what is known before any search
    implied: bool = False  # the rows of some product already hold it to its linked quantity


class Program:
    def __init__(self, background: Background) -> None:
        self.background = background
        self.possible: Callable[[Formula], bool] = background.possible
        self.constraints: list[Constraint] = []
        self.quantities: list[Quantity] = []
        self.products: list[Bilinear] = []
        self.links: list[Link] = []
        self.odds: list[Odds] = []
        self.cancellations: list[Cancellation] = []
        self.wholes: dict[frozenset[int], Feature] = {}  # the product of each pair that has one
        self.stand_ins: dict[int, tuple[Formula, Formula]] = {}  # a plainer term with the same value
        self._numbers: dict[tuple[frozenset[tuple[Conjuncts, Fraction]], Conjuncts], int] = {}
        self._mutuals: dict[Conjuncts, list[Mutual]] = {}
        self._classes: list[tuple[Formula, Formula]] = []  # terms that an independence ties together
        self._auxiliaries = 0
        self.recall = lru_cache(1 << 13)(call)  # neighbouring regions share most of their rows

    @property
    def formulas(self) -> list[Formula]:
        """Return every formula that a row can mention."""
        features = [constraint.feature for constraint in self.constraints] + [p.whole for p in self.products]
        found = [formula for feature in features for formula, _ in feature.terms]
        found += [formula for cancellation in self.cancellations for formula in cancellation.needs]
        return list(
            dict.fromkeys(found + [f for quantity in self.quantities for f in quantity.ratio.formulas])
        )

    def auxiliary(self) -> Atom:
        self._auxiliaries += 1
        return Auxiliary(f"value {self._auxiliaries}")

    def quantity(self, ratio: Ratio, interval: Interval) -> int:
        number = self._numbers.setdefault(_key(ratio), len(self.quantities))
        if number == len(self.quantities):
            self.quantities.append(Quantity(ratio, interval))
        self.quantities[number].implied = False
        return number

    def probability(self, event: Formula, condition: Formula, implied: bool = False) -> int:
        ratio = Ratio(indicator(condition & event), condition)
        if implied and _key(ratio) in self._numbers:
            return self._numbers[_key(ratio)]
        count = len(self.quantities)
        number = self.quantity(ratio, self.background.interval(event, condition))
        self.quantities[number].implied = implied
        opposite = self._numbers.get(_key(Ratio(indicator(condition & negate(event)), condition)))
        if number == count and opposite is not None:
            self.links.append(Link(number, opposite, opposite=True))
        return number

    def interval(self, formula: Formula, condition: Formula) -> Interval:
        """Return what is known at the outset of the probability of a formula that implies the condition."""
        if conjunct_set(formula) == conjunct_set(condition):
            return ONE, ONE
        number = self._numbers.get(_key(Ratio(indicator(formula), condition)))
        return (
            self.background.interval(formula, condition)
            if number is None
            else self.quantities[number].interval
        )

    def multiply(self, whole: Feature, left: int, right: int) -> None:
        self.products.append(Bilinear(whole, left, right))
        self.wholes.setdefault(frozenset((left, right)), whole)

    def add_independence(self, mutual: Mutual, tick: Callable[[], None]) -> None:
        self._mutuals.setdefault(conjunct_set(mutual.condition), []).append(mutual)
        for x, y, z, within, without in mutual.triples():
            tick()
            self._classes += [(x, z), (x, within)] if mutual.nested else [(x, z)]
            left = self.probability(x, z)
            share = Ratio(indicator(within), z)
            right = (
                self.quantity(share, self.background.interval(y, z))
                if mutual.nested
                else self.probability(y, z)
            )
            self.multiply(indicator(within & x), left, right)
            sides = [(left, x, within), (left, x, without)]
            if without is not None and not mutual.nested:
                sides += [(right, y, z & x), (right, y, z & negate(x))]
            for side, event, condition in sides:
                if condition is not None:
                    other = self.probability(event, condition, implied=True)
                    self.links.append(Link(side, other))
                    self.stand_ins.setdefault(other, (event, z))

    def add_odds(self, asked: Iterable[Probability], tick: Callable[[], None]) -> None:
        """Split each known `P(h | e)` where two parts of `e` are independent given `h` and given `not h`."""
        if len(self._mutuals) < 2:
            return
        terms = [*asked, *self.background.terms]
        pending = [(term.event, term.condition) for term in terms] + self._classes
        seen, equal = set(), {(link.one, link.other) for link in self.links if not link.opposite}
        for h, evidence in pending:
            tick()
            if len(self.odds) > ODDS_RELATIONS:
                break
            for first, second, context in self._splits(h, evidence):
                given = evidence, context, context & first, context & second
                both, prior, one, other = (self.probability(h, condition) for condition in given)
                if (key := (both, frozenset((one, other)))) not in seen:
                    seen.add(key)
                    self.odds.append(Odds(both, prior, one, other))
                    # Evidence that leaves the posterior as it was would leave the prior so too.
                    for kept, idle, piece in ((one, other, second), (other, one, first)):
                        if (kept, both) in equal:
                            needs = evidence & h, evidence & negate(h)
                            self.cancellations.append(Cancellation(idle, prior, needs))
                            # And so would its absence.
                            absent = self.probability(h, context & negate(piece))
                            self.cancellations.append(
                                Cancellation(absent, prior, (*needs, context & negate(piece)))
                            )
                    pending += (h, given[2]), (h, given[3])

    def _splits(self, h: Formula, evidence: Formula) -> Iterable[tuple[Formula, Formula, Formula]]:
        parts, own, opposite = conjuncts(evidence), conjunct_set(h), conjunct_set(negate(h))
        for given, mutuals in self._mutuals.items() if len(parts) > 1 else ():
            if not own <= given or not (context := given - own) <= conjunct_set(evidence):
                continue
            if against := self._mutuals.get(context | opposite, ()):
                rest = [part for part in parts if part not in context]
                opposed = [split for mutual in against for split in _independent_parts(mutual, rest)]
                for first in [split for mutual in mutuals for split in _independent_parts(mutual, rest)]:
                    second = [part for part in rest if part not in first]
                    if first in opposed or second in opposed:
                        yield conjoin(*first), conjoin(*second), conjoin(*(p for p in parts if p in context))


def _independent_parts(mutual: Mutual, parts: list[Formula]) -> list[list[Formula]]:
    """Return each way in which the independence sets some conjuncts apart from all the others."""
    wanted, splits = set(parts), []
    for group in mutual.groups:
        outcomes = (conjunct_set(outcome) for partition in group for outcome in partition)
        covered = set().union(*[outcome for outcome in outcomes if outcome <= wanted])
        splits.append([part for part in parts if part in covered])
    if Counter(part for split in splits for part in split) != Counter(parts):
        return []
    return [split for split in splits if 0 < len(split) < len(parts)]


def _key(ratio: Ratio) -> tuple[frozenset[tuple[Conjuncts, Fraction]], Conjuncts]:
    weights: dict[Conjuncts, Fraction] = {}
    for formula, weight in ratio.numerator.terms:
        key = conjunct_set(formula)
        weights[key] = weights[key] + weight if key in weights else weight
    return frozenset(weights.items()), conjunct_set(ratio.condition)
