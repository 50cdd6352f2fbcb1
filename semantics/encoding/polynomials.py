"""This module multiplies polynomials with whole coefficients. Their variables are numbered from 0."""

from collections.abc import Iterable
from functools import cached_property
from math import gcd

from plg.semantics.errors import GaveUp
from plg.semantics.limits import POLYNOMIAL_PRODUCTS, Tick

type Monomial = tuple[int, ...]  # its variables in order, each as often as its power
type Terms = tuple[tuple[Monomial, int], ...]


class TooManyTerms(GaveUp):
    reason = "a polynomial has too many terms"


class Polynomial:
    def __init__(self, terms: Iterable[tuple[Monomial, int]] = ()) -> None:
        """Like terms are added up."""
        total: dict[Monomial, int] = {}
        for monomial, weight in terms:
            total[monomial] = total.get(monomial, 0) + weight
        self.terms: Terms = tuple(sorted([term for term in total.items() if term[1]]))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Polynomial) and self.terms == other.terms

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return hash(self.terms)

    def __bool__(self) -> bool:
        return bool(self.terms)

    def __neg__(self) -> Polynomial:
        return self.scaled(-1)

    def scaled(self, times: int) -> Polynomial:
        return Polynomial([(monomial, times * weight) for monomial, weight in self.terms])

    @property
    def is_nonnegative(self) -> bool:
        """Say whether that is plain from the coefficients, given that no variable is negative."""
        return all(weight > 0 for _, weight in self.terms)

    def primitive(self) -> tuple[int, Polynomial]:
        """Take out the content, signed so that the first coefficient left is positive."""
        if not self.terms:
            return 0, self
        content = gcd(*[weight for _, weight in self.terms]) * (1 if self.terms[0][1] > 0 else -1)
        return content, Polynomial([(monomial, weight // content) for monomial, weight in self.terms])


def constant(value: int) -> Polynomial:
    return Polynomial([((), value)])


def total(parts: Iterable[Polynomial]) -> Polynomial:
    return Polynomial(term for part in parts for term in part.terms)


def multiplied(factors: Iterable[Polynomial], tick: Tick) -> Polynomial:
    product = constant(1)
    for factor in factors:
        if (count := len(product.terms) * len(factor.terms)) > POLYNOMIAL_PRODUCTS:
            raise TooManyTerms
        tick(10 + 2 * count)
        product = Polynomial((tuple(sorted(m + n)), v * w) for m, v in product.terms for n, w in factor.terms)
    return product
