"""A region is a box for a program's quantities, with the linear rows that every model in it meets.

A model lies in a region when each quantity is within its interval or has a condition of probability 0.
For a product, `(left - a) (right - b)` has a known sign at each corner `(a, b)` of the box, and multiplying
that out gives a linear row (McCormick 1976). The rows close in on the product as the box shrinks.
"""

from collections.abc import Iterable
from fractions import Fraction
from math import ceil, floor

from plg.semantics.encoding.linear import Constraint, Feature, Ratio, indicator
from plg.semantics.encoding.program import Bilinear, Interval, Program
from plg.semantics.evidence.proofs import Limit
from plg.semantics.language.affine import ONE, ZERO
from plg.semantics.language.statements import Relation

_PASSES = 20
_SHORT_BITS = 96


class Region:
    def __init__(self, program: Program, box: list[Interval] | None = None) -> None:
        self.program = program
        self.box = box or [quantity.interval for quantity in program.quantities]
        self.empty = False  # no model lies in it
        for _ in range(_PASSES):
            before = list(self.box)
            self._propagate()
            if self.empty or self.box == before:
                break

    def narrowed(self, changes: Iterable[tuple[int, Fraction | None, Fraction | None]]) -> Region:
        """Return the part in which each of these quantities is at least, and at most, the given values."""
        box = list(self.box)
        for number, lower, upper in changes:
            low, high = box[number]
            box[number] = (
                low if lower is None else max(low, lower),
                high if upper is None else min(high, upper),
            )
        return Region(self.program, box)

    def cut(self, number: int, value: Fraction, keep_above: bool) -> Region:
        return self.narrowed([(number, value, None) if keep_above else (number, None, value)])

    def limited(self, limits: Iterable[Limit]) -> Region:
        return self.narrowed(
            [(x.quantity, None, -x.bound) if x.upper else (x.quantity, x.bound, None) for x in limits]
        )

    def _has_value(self, number: int) -> bool:
        return self.program.possible(self.program.quantities[number].ratio.condition)

    def _meet(self, number: int, lower: Fraction, upper: Fraction) -> None:
        low, high = self.box[number]
        if lower > low or upper < high:
            self.box[number] = max(low, lower), min(high, upper)

    def _propagate(self) -> None:
        box = self.box
        for one, other, opposite in self.program.links:
            if (opposite or box[one] != box[other]) and self._has_value(other):
                for source, target in ((one, other), (other, one)):
                    low, high = box[source]
                    self._meet(target, *((1 - high, 1 - low) if opposite else (low, high)))
        for one, other, needs in self.program.cancellations:
            if all(map(self.program.possible, needs)):
                self._meet(one, *box[other])
                self._meet(other, *box[one])
        self.empty = any(low > high and self._has_value(number) for number, (low, high) in enumerate(box))
        for w, p, u, v in () if self.empty else self.program.odds:
            for target, partner, first, second in ((w, p, u, v), (p, w, u, v), (u, v, w, p), (v, u, w, p)):
                if self._has_value(w) and all(
                    low <= high for low, high in (box[partner], box[first], box[second])
                ):
                    self._meet(target, *_by_odds(box[partner], box[first], box[second]))

    def is_point(self, number: int) -> bool:
        low, high = self.box[number]
        return low >= high

    @property
    def loose(self) -> list[Bilinear]:
        """Return the products that the rows do not yet hold exactly."""
        return [p for p in self.program.products if not self.is_point(p.left) and not self.is_point(p.right)]

    def rows(self) -> list[Constraint]:
        program, rows = self.program, list(self.program.constraints)
        for quantity, interval in zip(program.quantities, self.box, strict=True):
            if not quantity.implied and interval != quantity.interval:
                rows += program.recall(_held, quantity.ratio, interval, quantity.interval)
        for whole, left, right in program.products:
            sides = program.quantities[left].ratio, program.quantities[right].ratio
            rows += program.recall(_corners, whole, *sides, self.box[left], self.box[right])
        return rows


def _held(ratio: Ratio, interval: Interval, known: Interval) -> tuple[Constraint, ...]:
    def row(sign: Fraction, end: Fraction, relation: Relation) -> Constraint:
        return Constraint(
            Feature.sum((sign, ratio.numerator), (-sign * end, indicator(ratio.condition))), relation
        )

    low, high = interval
    if low == high:
        return (row(ONE, low, Relation.EQUAL),)
    moved = (ONE, low, low > known[0]), (-ONE, high, high < known[1])
    return tuple(row(sign, end, Relation.AT_LEAST) for sign, end, is_new in moved if is_new)


def _corners(
    whole: Feature, left: Ratio, right: Ratio, lefts: Interval, rights: Interval
) -> tuple[Constraint, ...]:
    def corner(sign: Fraction, a: Fraction, b: Fraction) -> Feature:
        parts = (
            (-b * sign, left.numerator),
            (-a * sign, right.numerator),
            (a * b * sign, indicator(left.condition)),
        )
        return Feature.sum((sign, whole), *parts)

    if lefts[0] == lefts[1]:
        return (Constraint(corner(ONE, lefts[0], ZERO), Relation.EQUAL),)
    if rights[0] == rights[1]:
        return (Constraint(corner(ONE, ZERO, rights[0]), Relation.EQUAL),)
    features = [corner(ONE if i == j else -ONE, lefts[i], rights[j]) for i in (0, 1) for j in (0, 1)]
    return tuple(Constraint(feature, Relation.AT_LEAST) for feature in features)


def _by_odds(partner: Interval, first: Interval, second: Interval) -> Interval:
    """Return the `t` with `t partner (1 - first) (1 - second) = (1 - t) (1 - partner) first second`."""
    ends = []
    for end in (0, 1):
        a, b, c = partner[1 - end], first[end], second[end]
        top, rest = (1 - a) * b * c, a * (1 - b) * (1 - c)
        ends.append(shortened(top / (top + rest), bool(end)) if top + rest else Fraction(end))
    return ends[0], ends[1]


def shortened(value: Fraction, upward: bool, bits: int = _SHORT_BITS) -> Fraction:
    """Return the value itself if it is short to write, and otherwise a short one just above or below it."""
    if value.denominator.bit_length() <= 2 * bits:
        return value
    scale = 1 << (bits + max(0, value.denominator.bit_length() - abs(value.numerator).bit_length()))
    return Fraction((ceil if upward else floor)(value * scale), scale)
