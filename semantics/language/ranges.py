"""This module does exact interval arithmetic over expressions. An end that is None is infinite."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction

from plg.semantics.language.affine import ONE, ZERO, NotLinear, affine
from plg.semantics.language.expressions import Expression, Leaf, Number, Parameter, Probability, evaluate

type End = Fraction | None


@dataclass(frozen=True)
class Range:
    lower: End = None
    upper: End = None

    def __neg__(self) -> Range:
        return Range(self.upper and -self.upper, self.lower and -self.lower)

    def __add__(self, other: Range) -> Range:
        pairs = (self.lower, other.lower), (self.upper, other.upper)
        return Range(*[None if a is None or b is None else a + b for a, b in pairs])

    def __sub__(self, other: Range) -> Range:
        return self + -other

    def __mul__(self, other: Range) -> Range:
        corners = [
            (0, a * b) if a_finite and b_finite else ((a * b > 0) - (a * b < 0), ZERO)
            for a_finite, a in self._ends()
            for b_finite, b in other._ends()
        ]
        return Range(*[None if infinite else value for infinite, value in (min(corners), max(corners))])

    def __truediv__(self, other: Range) -> Range:
        """Return the quotients by every divisor but 0."""
        if other.lower is not None and other.lower >= 0 and other.upper != 0:
            least = ZERO if other.upper is None else 1 / other.upper
            return self * Range(least, 1 / other.lower if other.lower else None)
        if other.upper is not None and other.upper <= 0 and other.lower != 0:
            return -(self / -other)
        return self * Range()

    def _ends(self) -> list[tuple[bool, Fraction]]:
        """Return whether each end is finite, and its value or else its sign."""
        ends = (self.lower, -ONE), (self.upper, ONE)
        return [(False, sign) if end is None else (True, end) for end, sign in ends]

    def within(self, other: Range) -> bool:
        above = other.lower is None or (self.lower is not None and self.lower >= other.lower)
        return above and (other.upper is None or (self.upper is not None and self.upper <= other.upper))


UNIT = Range(ZERO, ONE)


def range_of(expression: Expression, known: Mapping[Probability, Range]) -> Range:
    """Return the values that an expression can take when each term stays in its range, by default [0, 1]."""

    def leaf_range(leaf: Leaf) -> Range:
        if isinstance(leaf, Number):
            return Range(leaf.value, leaf.value)
        return Range(leaf.lower, leaf.upper) if isinstance(leaf, Parameter) else known.get(leaf, UNIT)

    if isinstance(expression, Leaf):
        return leaf_range(expression)
    try:
        weights = affine(expression)  # like terms cancel, which interval arithmetic would miss
    except NotLinear:
        result: Range = evaluate(expression, leaf_range)
        return result
    constant = weights.pop(None, ZERO)
    parts = [leaf_range(term) * Range(weight, weight) for term, weight in weights.items() if term]
    return sum(parts, Range(constant, constant))
