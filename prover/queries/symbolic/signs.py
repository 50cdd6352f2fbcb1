"""Conditions on the parameters are kept as the signs that irreducible polynomials may take.

A set of signs is a bit mask. A *guard* is a conjunction of such conditions and a *clause* a disjunction.
"""

from collections.abc import Iterable

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

Polynomial = fmpq_mpoly
NEGATIVE, NULL, POSITIVE = 1, 2, 4
ANY = NEGATIVE | NULL | POSITIVE
SIGNS = POSITIVE, NEGATIVE, NULL

type Literal = tuple[int, int]  # a polynomial's number, and its allowed signs
type Guard = tuple[Literal, ...]
type Clause = tuple[Literal, ...]


def sign_of(value: fmpq) -> int:
    return POSITIVE if value > 0 else NEGATIVE if value < 0 else NULL


def times(signs: int, sign: int) -> int:
    """Return the signs after multiplying by a number that is positive or negative."""
    return signs if sign == POSITIVE else signs & NULL | (signs & NEGATIVE) << 2 | signs >> 2


def together(*guards: Guard) -> Guard | None:
    """Return the conjunction, or None if it plainly fails."""
    allowed: dict[int, int] = {}
    for guard in guards:
        for number, signs in guard:
            allowed[number] = allowed.get(number, ANY) & signs
    return (
        tuple(sorted([item for item in allowed.items() if item[1] != ANY])) if all(allowed.values()) else None
    )


def denial(literals: Guard | Clause) -> tuple[Literal, ...]:
    """Return the clause that denies a guard, or the guard that denies a clause."""
    return tuple([(number, ANY ^ signs) for number, signs in literals])


def units(guard: Guard) -> list[Clause]:
    return [(literal,) for literal in guard]


class Ring:
    """This ring has polynomials in the parameters and, last of all, the query's value."""

    def __init__(self, parameters: int) -> None:
        self.context = fmpq_mpoly_ctx.get(("x", parameters + 1))
        self.variables = self.context.gens()
        self.zero, self.one = self.context.constant(0), self.context.constant(1)
        self.irreducibles: list[Polynomial] = []
        self._numbers: dict[str, int] = {}
        self._factors: dict[str, tuple[int, tuple[tuple[int, int], ...]]] = {}

    def factors(self, polynomial: Polynomial) -> tuple[int, tuple[tuple[int, int], ...]]:
        """Return the sign of the constant factor, and the number and power of each irreducible one."""
        key = str(polynomial)
        if key not in self._factors:
            constant, found = polynomial.factor()
            self._factors[key] = (
                sign_of(constant),
                tuple([(self._number(f), int(power)) for f, power in found]),
            )
        return self._factors[key]

    def _number(self, irreducible: Polynomial) -> int:
        number = self._numbers.setdefault(str(irreducible), len(self.irreducibles))
        if number == len(self.irreducibles):
            self.irreducibles.append(irreducible)
        return number

    def split(self, polynomial: Polynomial, variable: int) -> list[Polynomial]:
        """List the coefficients of each power of one variable, lowest first."""
        found: list[Polynomial] = []
        while not found or not polynomial.is_zero():
            found.append(polynomial.subs({variable: 0}))
            polynomial = (polynomial - found[-1]) / self.variables[variable]
        return found

    def order(self, literals: Iterable[Literal]) -> list[tuple[int, list[tuple[int, ...]], int]]:
        """Make a key for listing conditions: short ones first, in the order of the parameters."""
        return [(*reading_order(self.irreducibles[number]), -signs) for number, signs in literals]

    def length(self, literals: Iterable[Literal]) -> int:
        return sum([length(self.irreducibles[number]) for number, _ in literals])


def reading_order(polynomial: Polynomial) -> tuple[int, list[tuple[int, ...]]]:
    monomials = [tuple([-int(power) for power in powers]) for powers in polynomial.monoms() if any(powers)]
    return len(monomials), monomials


def length(polynomial: Polynomial) -> int:
    """Say about how long it is when written out."""
    return sum([1 + int(sum(powers)) + (abs(weight) != 1) for powers, weight in polynomial.terms()])
