"""Whether a numerical model meets a claim. Sides that agree to within its accuracy count as equal."""

from fractions import Fraction

from plg.prover.entropy.tangents import tangent
from plg.semantics.affine import ZERO
from plg.semantics.checker.claims import RELATIONS, Measure, meets, value_of
from plg.semantics.expressions import Expression
from plg.semantics.independence import Mutual, mutuals
from plg.semantics.limits import NUMERICAL_EQUALITY
from plg.semantics.statements import Claim, Comparison, Fact


def nearly_meets(claim: Claim | Mutual, measure: Measure, strictly: bool = True) -> bool:
    """Without `strictly`, a strict inequality counts as a weak one."""
    if isinstance(claim, Fact):
        return meets(claim, measure)
    if isinstance(claim, Comparison):
        for left, relation, right in claim.links:
            one, other = value_of(left, measure), value_of(right, measure)
            if one is None or other is None:
                return False
            level = abs(one - other) <= NUMERICAL_EQUALITY * max(_size(left, measure), _size(right, measure))
            if not (level and not strictly) and not RELATIONS[relation](0 if level else one - other, 0):
                return False
        return True
    for mutual in [claim] if isinstance(claim, Mutual) else mutuals(claim):
        for x, _, z, yz, _ in mutual.triples():
            one, other = measure(yz & x) * measure(z), measure(z & x) * measure(yz)
            if abs(one - other) > NUMERICAL_EQUALITY * max(one, other):
                return False
    return True


def _size(expression: Expression, measure: Measure) -> Fraction:
    """The scale of an expression's rounding error: a difference of two terms is as uncertain as they are."""
    return sum(
        [abs(weight) * measure(formula) for formula, weight in tangent(expression, measure).slope.terms], ZERO
    )
