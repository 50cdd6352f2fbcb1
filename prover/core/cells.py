"""This module writes questions and statements in terms of disjoint events, here called cells.

A double holds a small probability to 16 digits, and loses it in a difference of large ones. So a numerical
model is asked only for cells, and all that is built from them is added up exactly.
"""

from collections.abc import Iterator
from itertools import product

from plg.semantics.checker.claims import formulas_read
from plg.semantics.encoding.linear import Feature
from plg.semantics.language.expressions import Probability, probabilities
from plg.semantics.language.formulas import Formula, conjoin, conjuncts, negate
from plg.semantics.language.independence import Mutual, check_size, mutuals
from plg.semantics.language.statements import Claim, Compound, Fact, Target, expressions_in


def halves(term: Probability) -> tuple[Formula, Formula]:
    """Return the condition with the event, and without it."""
    return term.condition & term.event, term.condition & negate(term.event)


def tables(claim: Claim | Mutual) -> Iterator[list[list[Formula]]]:
    """Yield contingency tables that all have rank 1 exactly when the independence holds."""
    for mutual in [claim] if isinstance(claim, Mutual) else mutuals(claim):
        check_size(mutual.size)
        for place, group in enumerate(mutual.groups[:-1], 1):
            later = list(product(*(partition for other in mutual.groups[place:] for partition in other)))
            yield [[conjoin(mutual.condition, *y, *x) for y in later] for x in product(*group)]


def cells_read(target: Target) -> list[Formula]:
    if isinstance(target, Compound):
        return [cell for claim in target.claims for cell in cells_read(claim)]
    if isinstance(target, Fact):
        return formulas_read(target)
    if sides := expressions_in(target):
        return [cell for term in probabilities(*sides) for cell in halves(term)]
    assert isinstance(target, Claim)
    return [cell for table in tables(target) for row in table for cell in row]


def uncancelled(feature: Feature) -> Feature:
    """Return the same function. Where an event nearly cancels a part of it, the rest replaces the event."""
    match sorted(feature.terms, key=lambda term: len(conjuncts(term[0]))):
        case [(whole, weight), (part, other)] if 100 * abs(weight + other) < abs(weight):
            if {*conjuncts(whole)} <= {*conjuncts(part)}:
                return Feature.of([(part, weight + other), (whole & negate(part), weight)])
    return feature
