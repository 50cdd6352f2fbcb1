"""This module holds refutations by polynomial identities."""

from dataclasses import dataclass

from plg.semantics.evidence.answers import Evidence
from plg.semantics.language.formulas import Scope
from plg.semantics.language.statements import Claim, Statement

# Pairs of a monomial, as its cells in order, and a coefficient.
type Coefficients = tuple[tuple[tuple[int, ...], int], ...]


@dataclass(frozen=True)
class Summand:
    """This is the product of the premises at these positions, the multiplier, and the square of `root`.

    No model makes it negative: one of the premises is an equation, or the multiplier has no negative
    coefficient.
    """

    premises: tuple[int, ...]
    multiplier: Coefficients
    root: Coefficients = (((), 1),)


@dataclass(frozen=True)
class Identity:
    """The product of some strict premises, times a positive weight, and the summands add up to 0."""

    strict: tuple[int, ...]
    weight: int
    summands: tuple[Summand, ...]


@dataclass(frozen=True)
class SignSplit:
    """Each case has one more premise: `-polynomial > 0`, `polynomial = 0`, or `polynomial > 0`."""

    polynomial: Coefficients
    negative: Identity | SignSplit
    zero: Identity | SignSplit
    positive: Identity | SignSplit


@dataclass(frozen=True)
class PolynomialRefutation(Evidence):
    """No model meets both the statements and the assumed claims.

    Cells and premises are those of their `PolynomialSystem`. With an `order`, the claims are first
    written by the chain rule.
    """

    extension = "positivstellensatz"
    statements: tuple[Statement, ...]
    assumed: tuple[Claim, ...]
    argument: Identity | SignSplit
    order: Scope = ()

    @property
    def claims(self) -> list[Claim]:
        return [*(statement.claim for statement in self.statements), *self.assumed]
