"""This module climbs to a peak of the entropy under non-linear statements.

Each statement is replaced by its tangent at the last model, again and again. Tangents to equations may repeat
or contradict each other, so they are held by springs, and each round starts from the last one's multipliers
(the proximal method of multipliers, Rockafellar 1976). The springs stiffen as the models come to rest.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import product
from typing import NamedTuple

import numpy as np

from plg.prover.budget import Budget
from plg.prover.core.cells import cells_read, tables
from plg.prover.core.cone import Cone
from plg.prover.core.matrix import Floats
from plg.prover.core.support import Unsettled
from plg.prover.core.tangents import tangent
from plg.prover.methods.entropy import tuning
from plg.prover.methods.entropy.maximum import MaximumEntropy, Spring
from plg.semantics.checker.claims import Measure
from plg.semantics.encoding.linear import Constraint, Feature, indicator
from plg.semantics.language.affine import ONE
from plg.semantics.language.expressions import Expression, Negation, Sum
from plg.semantics.language.formulas import TRUE, Formula
from plg.semantics.language.statements import Claim, Comparison, Relation

type Forces = dict[Formula, float]  # what a claim adds to the logarithm of each cell


class _Tangent(NamedTuple):
    claim: int
    key: object  # the same in each round
    feature: Feature
    is_equation: bool


def climb(
    cone: Cone, logs: Floats | None, claims: Sequence[Claim], start: Measure, budget: Budget
) -> tuple[MaximumEntropy, list[Forces]]:
    """Return a peak and each claim's forces there, or raise `Unsettled`.

    Tangents know nothing of curvature, so a step that overshoots makes the later ones shorter.
    """
    point = {formula: start(formula) for claim in claims for formula in cells_read(claim)}
    pulls, give = defaultdict[object, float](float), tuning.SOFTEST_SPRING
    pace, before = ONE, None
    for _ in range(tuning.TANGENT_ROUNDS):
        tangents = [each for n, claim in enumerate(claims) for each in _tangents(n, claim, point, start)]
        budget.check(300 * len(tangents))
        equations = [each for each in tangents if each.is_equation]
        limits = [each for each in tangents if not each.is_equation]
        within = cone.restricted([Constraint(each.feature, Relation.AT_LEAST) for each in limits], budget)
        if not within.consistent:
            raise Unsettled
        springs = [
            Spring(each.feature, pulls[each.key], give * _size(each.feature, point)) for each in equations
        ]
        model = MaximumEntropy(within, budget, logs, springs)
        pulls.update(zip((each.key for each in equations), model.pulls.tolist(), strict=True))
        step = {formula: model.probability(formula) - value for formula, value in point.items()}
        moved = max((abs(step[formula]) / value for formula, value in point.items() if value), default=0)
        if moved <= tuning.ENTROPY_ERROR and give == tuning.STIFFEST_SPRING:
            stated = dict(zip(within.system.stated, model.multipliers.tolist(), strict=False))
            places = enumerate(limits, len(cone.system.constraints))
            pulls.update({each.key: stated.get(place, 0.0) for place, each in places})
            return model, _forces(len(claims), tangents, pulls)
        if before and 2 * _inner(step, before) < -_inner(before, before):
            pace /= 2
        point, before = {f: Fraction(float(value + pace * step[f])) for f, value in point.items()}, step
        give = max(tuning.STIFFEST_SPRING, min(give, float(moved) / 10))
    raise Unsettled


def _forces(count: int, tangents: Sequence[_Tangent], pulls: Mapping[object, float]) -> list[Forces]:
    forces: list[Forces] = [{} for _ in range(count)]
    for claim, key, feature, _ in tangents:
        for formula, weight in feature.terms:
            forces[claim][formula] = forces[claim].get(formula, 0.0) + pulls[key] * float(weight)
    return forces


def _size(feature: Feature, point: Mapping[Formula, Fraction]) -> float:
    return sum(abs(float(weight)) * float(point.get(formula, 1)) for formula, weight in feature.terms)


def _inner(one: Mapping[Formula, Fraction], other: Mapping[Formula, Fraction]) -> float:
    return sum(float(value * other[formula]) for formula, value in one.items())


def _tangents(
    number: int, claim: Claim, point: Mapping[Formula, Fraction], start: Measure
) -> Iterator[_Tangent]:
    if isinstance(claim, Comparison):
        for place, (left, relation, right) in enumerate(claim.links):
            feature = _of_difference(Sum((left, Negation(right))), point)
            signed = -feature if relation in (Relation.AT_MOST, Relation.LESS) else feature
            yield _Tangent(number, (number, place), signed, relation is Relation.EQUAL)
    for table in tables(claim):
        for feature in _of_minors(table, point, start):
            yield _Tangent(number, (number, feature.terms[0][0]), feature, True)


def _of_difference(difference: Expression, point: Mapping[Formula, Fraction]) -> Feature:
    found = tangent(difference, point.__getitem__)
    # The slope of a ratio has expectation 0 at its own point, so the tangent is value + E[slope].
    feature = Feature.sum((ONE, found.slope), (found.value, indicator(TRUE)))
    return Feature(tuple((formula, Fraction(float(weight))) for formula, weight in feature.terms))


def _of_minors(
    table: list[list[Formula]], point: Mapping[Formula, Fraction], start: Measure
) -> Iterator[Feature]:
    """A table has rank 1 if the minors at one cell vanish. They are taken at the product of its margins."""
    masses = np.array([[float(point[cell]) for cell in row] for row in table])
    rows, columns = masses.sum(axis=1).tolist(), masses.sum(axis=0).tolist()
    top, pivot = max(
        product(range(len(rows)), range(len(columns))), key=lambda at: start(table[at[0]][at[1]])
    )
    for row, place in product(np.flatnonzero(rows).tolist(), np.flatnonzero(columns).tolist()):
        if row != top and place != pivot:
            down, across = rows[row] / rows[top], columns[place] / columns[pivot]
            cells = table[row][place], table[row][pivot], table[top][place], table[top][pivot]
            yield Feature(tuple(zip(cells, map(Fraction, (1, -across, -down, down * across)), strict=True)))
