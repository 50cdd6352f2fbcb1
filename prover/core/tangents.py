"""The tangent of an expression at a model is its value there, and its slope in each cell."""

from dataclasses import dataclass
from fractions import Fraction

from plg.prover.core.cells import halves
from plg.semantics.checker.claims import Measure
from plg.semantics.encoding.linear import Feature, indicator
from plg.semantics.language.affine import ZERO
from plg.semantics.language.expressions import Expression, Leaf, Number, Probability, evaluate
from plg.semantics.language.formulas import Formula


@dataclass(frozen=True)
class Tangent:
    value: Fraction
    slope: Feature

    def __neg__(self) -> Tangent:
        return Tangent(-self.value, -self.slope)

    def __add__(self, other: Tangent) -> Tangent:
        return Tangent(self.value + other.value, Feature(self.slope.terms + other.slope.terms))

    def __mul__(self, other: Tangent) -> Tangent:
        return Tangent(
            self.value * other.value, Feature.sum((other.value, self.slope), (self.value, other.slope))
        )

    def __truediv__(self, other: Tangent) -> Tangent:
        return self * Tangent(1 / other.value, Feature.sum((-1 / other.value**2, other.slope)))


def tangent(expression: Expression, measure: Measure) -> Tangent:
    """Return the tangent, or raise `ZeroDivisionError` where the expression has no value."""

    def mass(formula: Formula) -> Tangent:
        return Tangent(measure(formula), indicator(formula))

    def of_leaf(leaf: Leaf) -> Tangent:
        if isinstance(leaf, Probability):
            yes, no = map(mass, halves(leaf))
            return yes / (yes + no)
        return Tangent(leaf.value if isinstance(leaf, Number) else ZERO, Feature(()))

    found: Tangent = evaluate(expression, of_leaf)
    return Tangent(found.value, Feature.of(found.slope.terms))
