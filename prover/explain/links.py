"""A fact or comparison is read as links, each of which relates one expression to another."""

from fractions import Fraction

from plg.semantics.language.affine import ONE, ZERO
from plg.semantics.language.expressions import Expression, Negation, Number, Probability, Sum
from plg.semantics.language.statements import (
    Claim,
    Comparison,
    Fact,
    Relation,
    mirrored,
)

type Link = tuple[Expression, Relation, Expression]


def links_in(claim: Claim) -> list[Link]:
    """Any plain number stands on the right. Other kinds of claim have no links."""
    if isinstance(claim, Fact):
        return [(Probability(claim.formula), Relation.AT_LEAST, Number(ONE))]
    return [
        (right, mirrored(relation), left) if isinstance(left, Number) else (left, relation, right)
        for left, relation, right in (claim.links if isinstance(claim, Comparison) else ())
    ]


def against_number(link: Link) -> tuple[Expression, Relation, Fraction]:
    left, relation, right = link
    return (
        (left, relation, right.value)
        if isinstance(right, Number)
        else (Sum((left, Negation(right))), relation, ZERO)
    )
