"""How far uncertain evidence can move a probability, by branch and bound in exact arithmetic.

Let `w` be the probability before the uncertain pieces are read, and `L` the likelihood ratio of one way to
settle them. Jeffrey's rule averages the posteriors of those ways, which gives `w + w (1 - w) shift`, where
`shift = Σ t (L - 1) / (1 + w (L - 1))`. The weights `t` may be any joint distribution with the reported
margins. The shift is linear in them, so only their vertices count. It falls as `w` rises, and in a small box
it is monotone in nearly every likelihood.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from heapq import heappop, heappush
from itertools import count, product
from math import prod
from typing import NamedTuple

from plg.prover.budget import Budget
from plg.prover.core.polyhedra import PolyhedralCone, unit
from plg.semantics.encoding.program import Interval
from plg.semantics.language.affine import ONE, ZERO

_MOST_VERTICES = 20_000

type Weights = list[tuple[Fraction, tuple[bool, ...]]]  # of each way to settle the pieces


class EvidencePiece(NamedTuple):
    """A piece of evidence has two free numbers: its two likelihoods, or else its two likelihood ratios."""

    first: Interval
    second: Interval
    are_ratios: bool = False

    def ratio(self, seen: bool) -> Interval:
        """Return the range of the likelihood ratio of the piece, or of its negation."""
        if self.are_ratios:
            return self.first if seen else self.second
        (a, b), (c, d) = self.first, self.second
        return (a / d, b / c) if seen else ((1 - b) / (1 - c), (1 - a) / (1 - d))

    def elasticity(self, side: int, seen: bool) -> Interval:
        """Return the range of the slope of that ratio's logarithm in one of the two numbers."""
        low, high = self.second if side else self.first
        if self.are_ratios:
            return (1 / high, 1 / low) if seen != side else (ZERO, ZERO)
        least, most = (1 / high, 1 / low) if seen else (-1 / (1 - high), -1 / (1 - low))
        return (-most, -least) if side else (least, most)

    def within(self, side: int, ends: Interval) -> EvidencePiece:
        return self._replace(second=ends) if side else self._replace(first=ends)

    @property
    def middle(self) -> EvidencePiece:
        first, second = (sum(ends, ZERO) / 2 for ends in (self.first, self.second))
        return EvidencePiece((first, first), (second, second), self.are_ratios)

    @property
    def may_be_idle(self) -> bool:
        """Whether the piece may be independent of the hypothesis."""
        return all(low <= 1 <= high for low, high in map(self.ratio, (False, True)))


class JeffreyRule:
    def __init__(self, pieces: Sequence[EvidencePiece], margins: Sequence[Interval], budget: Budget) -> None:
        self.pieces = tuple(pieces)
        ways = list(product((False, True), repeat=len(pieces)))
        cone = PolyhedralCone([], [unit(len(ways), place) for place in range(len(ways))], _MOST_VERTICES)
        for place, ends in enumerate(margins):
            for sign, end in zip((1, -1), ends, strict=True):
                normal = [sign * (way[place] * end.denominator - end.numerator) for way in ways]
                cone.cut(tuple(normal), budget.check)
        self._vertices: list[Weights] = [
            [(Fraction(mass, sum(ray)), way) for mass, way in zip(ray, ways, strict=True) if mass]
            for ray in cone.rays
        ]

    def shifts(self, start: Fraction, sign: int, budget: Budget) -> Iterator[Interval]:
        """Yield ever closer bounds on the greatest signed shift. The lower one is always attained."""
        order, best = count(), None
        queue: list[tuple[Fraction, int, Weights, list[tuple[EvidencePiece, ...]]]] = []
        fresh = [(weights, self.pieces) for weights in self._vertices]
        while True:
            for weights, box in fresh:
                value, ceiling, halves = _bounded(weights, box, start, sign, best, budget)
                best = value if best is None else max(best, value)
                heappush(queue, (-ceiling, next(order), weights, halves))
            assert best is not None
            if not queue or -queue[0][0] <= best:
                yield best, best
                return
            yield best, -queue[0][0]
            _, _, weights, halves = heappop(queue)
            fresh = [(weights, half) for half in halves]


def _bounded(
    weights: Weights,
    box: tuple[EvidencePiece, ...],
    start: Fraction,
    sign: int,
    best: Fraction | None,
    budget: Budget,
) -> tuple[Fraction, Fraction, list[tuple[EvidencePiece, ...]]]:
    """Return an attained value, a bound for the box, and the halves that are left to search."""

    def ratios(pieces: Sequence[EvidencePiece]) -> list[list[Fraction]]:
        budget.check(30 * len(weights) * len(pieces))
        each = [(piece.ratio(False), piece.ratio(True)) for piece in pieces]
        ways = [[own[seen] for own, seen in zip(each, way, strict=True)] for _, way in weights]
        return [[prod(ends, start=ONE) for ends in zip(*way, strict=True)] for way in ways]

    def greatest(ranges: list[list[Fraction]]) -> Fraction:
        rises = [ends[sign > 0] - 1 for ends in ranges]
        return sign * sum([t * x / (1 + start * x) for (t, _), x in zip(weights, rises, strict=True)], ZERO)

    while True:
        ceiling = greatest(ranges := ratios(box))
        if best is not None and ceiling <= best:
            return best, ceiling, []
        rates = [(a / (1 + start * (b - 1)) ** 2, b / (1 + start * (a - 1)) ** 2) for a, b in ranges]
        before, errors = box, []
        for place, side in product(range(len(box)), (0, 1)):
            low, high = box[place].second if side else box[place].first
            if low < high:
                budget.check(40 * len(weights))
                corners = [
                    [sign * t * a * b for a, b in product(rate, box[place].elasticity(side, way[place]))]
                    for (t, way), rate in zip(weights, rates, strict=True)
                ]
                least, most = sum(map(min, corners), ZERO), sum(map(max, corners), ZERO)
                if least >= 0 or most <= 0:
                    box = _narrowed(box, place, side, (high, high) if least >= 0 else (low, low))
                else:
                    errors.append((max(most, -least) * (high - low) / 2, place, side, low, high))
        if box is before:
            break
    value = greatest(ratios([piece.middle for piece in box]))
    if not errors:
        return value, value, []
    _, place, side, low, high = max(errors)
    halves = [
        _narrowed(box, place, side, ends) for ends in ((low, (low + high) / 2), ((low + high) / 2, high))
    ]
    return value, min(ceiling, value + sum([error for error, *_ in errors])), halves


def _narrowed(
    box: tuple[EvidencePiece, ...], place: int, side: int, ends: Interval
) -> tuple[EvidencePiece, ...]:
    return (*box[:place], box[place].within(side, ends), *box[place + 1 :])
