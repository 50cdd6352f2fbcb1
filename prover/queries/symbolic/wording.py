"""Polynomials and sign conditions are put as a person would write them."""

from collections.abc import Sequence
from fractions import Fraction
from math import gcd, lcm

from plg.prover.queries.symbolic.envelope import Piece
from plg.prover.queries.symbolic.piecewise import Case, Inequality
from plg.prover.queries.symbolic.regions import SignRegion
from plg.prover.queries.symbolic.signs import (
    NEGATIVE,
    NULL,
    POSITIVE,
    Literal,
    Polynomial,
    length,
    reading_order,
    times,
)
from plg.semantics.language.expressions import Expression, Negation, Number, Parameter, Product, Quotient, Sum

RELATIONS = {
    POSITIVE: ">",
    POSITIVE | NULL: ">=",
    NULL: "=",
    NEGATIVE | NULL: "<=",
    NEGATIVE: "<",
    POSITIVE | NEGATIVE: "!=",
}


class SignWording:
    """This uses the equations that hold throughout the region to shorten what it writes."""

    def __init__(self, region: SignRegion, parameters: Sequence[Parameter]) -> None:
        self._region, self._ring, self._parameters = region, region.ring, parameters
        self._equations = [
            self._ring.irreducibles[c[0][0]] for c in region.clauses if [s for _, s in c] == [NULL]
        ]

    def inequality(self, literal: Literal) -> Inequality:
        polynomial, signs = self._ring.irreducibles[literal[0]], literal[1]
        polynomial = self._shortest(
            polynomial, [e for e in self._equations if signs != NULL and e != polynomial]
        )
        if len(polynomial) <= 2 and polynomial.total_degree() == 1:
            polynomial /= abs(polynomial.leading_coefficient())
        left, right = self._halves(polynomial)
        if left.is_constant() or (len(right) > len(left) and not right.is_constant()):
            left, right, signs = right, left, times(signs, NEGATIVE)
        return Inequality(self._sum(left), RELATIONS[signs], self._sum(right))

    def case(self, piece: Piece) -> Case:
        top, bottom = (self._shortest(part, self._equations) for part in piece[:2])
        if bottom.is_constant():
            value = self._product(top / bottom)
        else:
            weights = [*top.coeffs(), *bottom.coeffs()]
            scale = self._ring.one * lcm(*[int(w.q) for w in weights]) / gcd(*[int(w.p) for w in weights])
            if all(sign == NEGATIVE for _, sign in self._region.cases(bottom, piece.guard)):
                scale = -scale
            value = Quotient(self._product(top * scale), self._product(bottom * scale))
        return Case(value, tuple(map(self.inequality, piece.guard)))

    def _shortest(self, polynomial: Polynomial, equations: Sequence[Polynomial]) -> Polynomial:
        while True:
            own = polynomial.to_dict()
            forms = [
                polynomial - e * (own[m] / weight) for e in equations for m, weight in e.terms() if m in own
            ]
            best = min([polynomial, *forms], key=length)
            if best is polynomial:
                return best
            polynomial = best

    def _halves(self, polynomial: Polynomial) -> tuple[Polynomial, Polynomial]:
        positive = self._ring.context.from_dict({m: w for m, w in polynomial.terms() if w > 0})
        return positive, positive - polynomial

    def _product(self, polynomial: Polynomial) -> Expression:
        """Write the polynomial in factors, where that is shorter."""
        constant, factors = polynomial.factor()
        parts = [factor for factor, power in factors for _ in range(power)]
        if len(parts) < 2 or len(polynomial) == 1 or sum(map(length, parts)) > length(polynomial) + 1:
            return self._sum(polynomial)
        for place, part in enumerate(parts):
            if all(sign != POSITIVE for _, sign in self._region.cases(part, ())):
                parts[place], constant = -part, -constant
        parts.sort(key=lambda part: (len(part), reading_order(part)))
        if constant < 0 and len(parts[-1]) > 1:
            parts[-1], constant = -parts[-1], -constant
        return Product(tuple(map(self._sum, [self._ring.one * constant] * (constant != 1) + parts)))

    def _sum(self, polynomial: Polynomial) -> Expression:
        """What is added comes first. The constant leads `1 - p`, and ends `p + q - 1`."""
        terms = sorted(polynomial.terms(), key=lambda t: (t[1] < 0, (t[1] < 0) != any(t[0]), sum(t[0])))
        parts: list[Expression] = []
        for powers, weight in terms:
            factors: list[Expression] = [
                p for p, n in zip(self._parameters, powers, strict=False) for _ in range(n)
            ]
            if abs(weight) != 1 or not factors:
                factors.insert(0, Number(abs(Fraction(int(weight.p), int(weight.q)))))
            part = Product(tuple(factors)) if len(factors) > 1 else factors[0]
            parts.append(part if weight > 0 else Negation(part))
        return Sum(tuple(parts)) if len(parts) > 1 else parts[0] if parts else Number(Fraction(0))
