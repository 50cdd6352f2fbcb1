"""This module reads a numerical model. Sides that agree to within its accuracy count as equal.

Each cell has a small relative error. So a probability is as accurate as the lesser of `p` and `1 - p`.
"""

from fractions import Fraction
from itertools import compress, product

from plg.prover.core.cells import tables
from plg.prover.core.tangents import tangent
from plg.prover.core.tuning import CANCELLED, JOINT_CELLS
from plg.semantics.checker.claims import RELATIONS, Measure, meets
from plg.semantics.language.affine import ZERO
from plg.semantics.language.expressions import Expression, Negation, Sum, probabilities
from plg.semantics.language.formulas import Formula, conjoin
from plg.semantics.language.independence import Mutual
from plg.semantics.language.statements import (
    Claim,
    Comparison,
    Compound,
    Connective,
    Fact,
    Relation,
    mentioned,
    unequal_sides,
)
from plg.semantics.language.worlds import cell_count, truth_values
from plg.semantics.limits import NUMERICAL_EQUALITY


def estimate(expression: Expression, measure: Measure) -> tuple[Fraction, Fraction]:
    """Return the value and the scale of its error, or raise `ZeroDivisionError` if there is no value."""
    found, scope = tangent(expression, measure), mentioned(expression)
    scale = sum([abs(weight) * measure(formula) for formula, weight in found.slope.terms], ZERO)
    cancels = min(abs(found.value), abs(1 - found.value)) < CANCELLED * scale
    if not cancels or len(probabilities(expression)) < 2 or cell_count(scope[:64]) > JOINT_CELLS:
        return found.value, scale
    # What the terms share cancels exactly once they are all sums of the same joint values.
    masses = [measure(conjoin(*values)) for values in product(*(variable.outcomes for variable in scope))]

    def summed(formula: Formula) -> Fraction:
        return sum(compress(masses, truth_values(formula, scope)), ZERO)

    found, slopes = tangent(expression, summed), [ZERO] * len(masses)
    for formula, weight in found.slope.terms:
        for cell in compress(range(len(masses)), truth_values(formula, scope)):
            slopes[cell] += weight
    return found.value, sum([abs(slope) * mass for slope, mass in zip(slopes, masses, strict=True)], ZERO)


def nearly_meets(claim: Claim | Mutual, measure: Measure, strictly: bool = True) -> bool:
    """Without `strictly`, a strict inequality counts as a weak one."""
    if isinstance(claim, Fact):
        return meets(claim, measure)
    if isinstance(claim, Compound):
        met = [nearly_meets(part, measure, strictly) for part in claim.claims]
        return {Connective.AND: all(met), Connective.OR: any(met), Connective.NOT: not met[0]}[
            claim.connective
        ]
    if strictly and isinstance(claim, Comparison) and (sides := unequal_sides(claim)):
        return any(nearly_meets(Comparison(sides, (r,)), measure) for r in (Relation.LESS, Relation.GREATER))
    if not isinstance(claim, Comparison):
        return all(_has_rank_one([list(map(measure, row)) for row in table]) for table in tables(claim))
    for left, relation, right in claim.links:
        try:
            difference, scale = estimate(Sum((left, Negation(right))), measure)
        except ZeroDivisionError:
            return False
        level = abs(difference) <= NUMERICAL_EQUALITY * scale
        if not (level and not strictly) and not RELATIONS[relation](0 if level else difference, 0):
            return False
    return True


def _has_rank_one(table: list[list[Fraction]]) -> bool:
    rows, columns = [sum(row) for row in table], [sum(column) for column in zip(*table, strict=True)]
    total = sum(rows)
    return all(
        abs(cell * total - row * column) <= NUMERICAL_EQUALITY * row * column
        for row, cells in zip(rows, table, strict=True)
        for column, cell in zip(columns, cells, strict=True)
    )
