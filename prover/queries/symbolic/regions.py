"""A region is a set of parameter values, within which sign conditions can be proved."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from plg.prover.queries.symbolic.reals import Reals
from plg.prover.queries.symbolic.signs import (
    NULL,
    POSITIVE,
    SIGNS,
    Clause,
    Guard,
    Polynomial,
    denial,
    times,
    together,
    units,
)


def irredundant[T](items: Iterable[T], follows: Callable[[T, list[T]], bool]) -> list[T]:
    """Leave out each item that follows from the others. The earlier ones are preferred."""
    kept: list[T] = []
    for item in items:
        if not follows(item, kept):
            kept.append(item)
    for place in reversed(range(len(kept) - 1)):
        if follows(kept[place], kept[:place] + kept[place + 1 :]):
            del kept[place]
    return kept


class SignRegion:
    def __init__(self, reals: Reals, clauses: Sequence[Clause] = ()) -> None:
        self.reals, self.ring, self.clauses = reals, reals.ring, tuple(clauses)
        self._allowed: dict[Guard, bool] = {}

    def narrowed(self, clauses: Iterable[Clause]) -> SignRegion:
        return SignRegion(self.reals, (*self.clauses, *clauses))

    def allows(self, guard: Guard) -> bool:
        """Return False only when it is proved that the guard fails throughout."""
        if guard not in self._allowed:
            alone = len(guard) < 2 or all(self.allows((literal,)) for literal in guard)
            self._allowed[guard] = alone and not self.reals.refutes([*self.clauses, *units(guard)])
        return self._allowed[guard]

    def implies(self, clause: Clause, others: Iterable[Clause] = ()) -> bool:
        return self.reals.refutes([*self.clauses, *others, *units(denial(clause))])

    def cases(self, polynomial: Polynomial, guard: Guard) -> list[tuple[Guard, int]]:
        """Split the guard into cases, in each of which the polynomial has one known sign."""
        sign, factors = self.ring.factors(polynomial)
        cases = [(guard, sign)]
        for number, power in factors:
            cases = [case for within, sign in cases for case in self._split(within, sign, number, power)]
        return cases

    def _split(self, guard: Guard, sign: int, number: int, power: int) -> Iterator[tuple[Guard, int]]:
        if sign == NULL:
            yield guard, sign
            return
        options = [(together(guard, ((number, own),)), own) for own in SIGNS]
        possible = [(case, own) for case, own in options if case is not None and self.allows(case)]
        for case, own in possible:
            product = NULL if own == NULL else times(sign, own if power % 2 else POSITIVE)
            yield guard if len(possible) == 1 else case, product

    def requiring(self, polynomial: Polynomial, signs: int, guard: Guard = ()) -> list[Clause]:
        """Return clauses that say that where the guard holds, the polynomial has one of these signs."""
        sign, factors = self.ring.factors(polynomial)
        if len(factors) == 1 and factors[0][1] == 1:
            broken = together(guard, denial(((factors[0][0], times(signs, sign)),)))
            return [] if broken is None else [denial(broken)]
        return [denial(case) for case, found in self.cases(polynomial, guard) if not found & signs]

    def simplest(self, clauses: Iterable[Clause]) -> list[Clause]:
        """Return clauses that mean the same within the region, with none and no literal to spare."""
        kept = irredundant(sorted(set(clauses), key=lambda c: (self.ring.length(c), c)), self.implies)
        if self.implies((), kept):
            return [()]
        return irredundant([self._strongest(clause, kept) for clause in kept], self.implies)

    def _strongest(self, clause: Clause, clauses: list[Clause]) -> Clause:
        allowed = {n: sum([s for s in SIGNS if s & signs and self.allows(((n, s),))]) for n, signs in clause}
        for number in sorted(allowed, key=lambda number: -self.ring.length([(number, 0)])):
            for sign in SIGNS:
                trial = {**allowed, number: allowed[number] & ~sign}
                if trial != allowed and self.implies(tuple(trial.items()), clauses):
                    allowed = trial
        return tuple([(number, signs) for number, signs in allowed.items() if signs])
