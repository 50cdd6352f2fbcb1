"""A linear certificate is read as a Dutch book: stakes on the theory's own statements."""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from plg.semantics.encoding.linear import Constraint, linear_part
from plg.semantics.evidence.answers import Evidence
from plg.semantics.evidence.cases import CaseBound
from plg.semantics.evidence.proofs import LinearBound
from plg.semantics.language.affine import ZERO, stated_interval
from plg.semantics.language.expressions import Probability
from plg.semantics.language.statements import Statement


def constraints_of(statements: Sequence[Statement]) -> list[Constraint]:
    """List the constraints that a proof's positions refer to, but for the definitions of counters."""
    return [constraint for statement in statements for constraint in linear_part(statement)[0]]


class Bets(NamedTuple):
    """This is a linear certificate in the theory's own constraints. For an upper end, `bound` is that end."""

    upper: bool
    bound: Fraction
    stakes: list[tuple[Constraint, Fraction]]
    excluding: list[Constraint]  # these rule out worlds


def bets_for(evidence: Sequence[Evidence], upper: bool) -> Bets | None:
    found = []
    for each in evidence:
        if isinstance(each, LinearBound) and each.upper == upper:
            constraints, proof = constraints_of(each.frame.statements), each.certificate
            excluding = [constraints[n] for n, _ in proof.exclusion.multipliers if n < len(constraints)]
            found.append((proof.bound, proof.multipliers, constraints, excluding))
        elif isinstance(each, CaseBound) and each.upper == upper:
            constraints = constraints_of(each.statements)
            found.append((each.bound, each.multipliers, constraints, [c for c in constraints if c.banned]))
    if not found:
        return None
    bound, multipliers, constraints, excluding = max(found, key=lambda proof: proof[0])
    stakes = [(constraints[n], stake) for n, stake in sorted(multipliers) if stake and n < len(constraints)]
    return Bets(upper, -bound if upper else bound, stakes, excluding)


def ticket(constraint: Constraint) -> tuple[Probability, Fraction, Fraction] | None:
    """Return the term that a constraint bets on, how many tickets it buys, and their price."""
    stated = constraint.source and stated_interval(constraint.source.claim)
    if not stated:
        return None
    weights, condition = dict(constraint.feature.terms), stated.term.condition
    count = weights.pop(condition & stated.term.event, ZERO)
    cost = -weights.pop(condition, ZERO)
    return (stated.term, count, cost / count) if count and not weights else None
