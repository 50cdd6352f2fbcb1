"""Conflict-driven elimination decides whether some real values meet a set of clauses.

Variables get values in turn (after Jovanović and de Moura's model-constructing calculus). When the next
has none, the clauses in conflict are resolved: for polynomials of degree 1 in that variable, the signs
of their slopes and of the resultants of neighbouring roots fix the order of the roots, and so the
conflict. Those signs are then forbidden. Higher degrees are searched but not resolved, so the answer
may be "unknown". "No" is always a proof.
"""

from collections.abc import Sequence
from functools import lru_cache, reduce
from itertools import pairwise
from operator import and_

from flint import fmpq

from plg.prover.budget import Budget
from plg.prover.queries.symbolic import tuning
from plg.prover.queries.symbolic.cells import curved_cells, real_roots, straight_cells
from plg.prover.queries.symbolic.signs import ANY, NULL, SIGNS, Clause, Polynomial, Ring, sign_of
from plg.semantics.errors import GaveUp

ZERO = fmpq(0)


class _Unknown(Exception):
    pass


class Reals:
    def __init__(self, ring: Ring, budget: Budget) -> None:
        self.ring, self.budget = ring, budget
        self._coefficients: dict[tuple[int, int], list[Polynomial]] = {}
        self._degrees: dict[int, dict[int, int]] = {}
        self._failures = 0
        self.roots = lru_cache(maxsize=4096)(real_roots)

    @property
    def patience(self) -> int:
        """Where searches keep ending in "unknown", later ones give up sooner."""
        return max(tuning.CONFLICTS // (1 + self._failures // tuning.FAILURES), tuning.LEAST_CONFLICTS)

    def refutes(self, clauses: Sequence[Clause]) -> bool:
        """Return True only when it is proved that no values meet all the clauses."""
        return self.decided(clauses) is False

    def decided(self, clauses: Sequence[Clause]) -> list[fmpq] | bool:
        """Return values that meet all the clauses, False if there are none, or True if that is not known."""
        if not all(clauses):
            return False
        degrees: dict[int, int] = {}
        for number in {number for clause in clauses for number, _ in clause}:
            for variable, degree in self.degrees(number).items():
                degrees[variable] = max(degrees.get(variable, 0), degree)
        last = len(self.ring.variables) - 1
        order = sorted(degrees, key=lambda variable: (variable == last, -degrees[variable], variable))
        for _ in range(tuning.VARIABLE_ORDERS):
            try:
                search = _SignSearch(self, order, clauses)
                return search.run() and search.point
            except _Unknown as stuck:
                self._failures += 1
                # The lower a variable stands, the less is asked of its degree.
                order = [*stuck.args, *(variable for variable in order if variable not in stuck.args)]
        return True

    def degrees(self, number: int) -> dict[int, int]:
        if number not in self._degrees:
            degrees = self.ring.irreducibles[number].degrees()
            self._degrees[number] = {v: int(degree) for v, degree in enumerate(degrees) if degree > 0}
        return self._degrees[number]

    def coefficients(self, number: int, variable: int) -> list[Polynomial]:
        if (number, variable) not in self._coefficients:
            self._coefficients[number, variable] = self.ring.split(self.ring.irreducibles[number], variable)
        return self._coefficients[number, variable]


class _SignSearch:
    def __init__(self, reals: Reals, order: list[int], clauses: Sequence[Clause]) -> None:
        self._reals, self._ring, self._order = reals, reals.ring, order
        self._places = {variable: place for place, variable in enumerate(order)}
        self._levels: dict[int, int] = {}
        self._clauses: list[list[Clause]] = [[] for _ in order]
        self.point = [ZERO] * len(reals.ring.variables)
        for clause in clauses:
            self._learn(clause)

    def run(self) -> bool:
        level = conflicts = 0
        while level < len(self._order):
            self._reals.budget.check(40 + len(self._clauses[level]))
            lemma = self._assign(level)
            if lemma is None:
                level += 1
            elif not lemma:
                return False
            elif (conflicts := conflicts + 1) > self._reals.patience:
                raise _Unknown(self._order[level])
            else:
                level = self._learn(lemma)
        return True

    def _level(self, number: int) -> int:
        if number not in self._levels:
            self._levels[number] = max([self._places[variable] for variable in self._reals.degrees(number)])
        return self._levels[number]

    def _learn(self, clause: Clause) -> int:
        level = max([self._level(number) for number, _ in clause])
        self._clauses[level].append(clause)
        return level

    def _sign(self, number: int) -> int:
        return sign_of(self._ring.irreducibles[number](*self.point))

    def _assign(self, level: int) -> Clause | None:
        """Give the level's variable a value, or return a clause that the earlier values break."""
        variable, levels = self._order[level], self._levels
        pending = [
            clause
            for clause in self._clauses[level]
            if not any(levels[number] < level and self._sign(number) & signs for number, signs in clause)
        ]
        curves = {
            number: [part(*self.point) for part in self._reals.coefficients(number, variable)]
            for number in sorted(
                {number for clause in pending for number, _ in clause if levels[number] == level}
            )
        }
        if any(len(curve) > tuning.DEGREE + 1 for curve in curves.values()):
            raise _Unknown(variable)
        straight = all(len(curve) == 2 for curve in curves.values())
        try:
            samples, cells = straight_cells(curves) if straight else curved_cells(curves, self._reals.roots)
        except GaveUp:
            raise _Unknown(variable) from None
        masks = [0] * len(pending)
        for place, clause in enumerate(pending):
            for number, signs in clause:
                if number in cells:
                    masks[place] |= sum([cells[number][sign] for sign in SIGNS if sign & signs])
        everywhere = (1 << len(samples)) - 1
        free = reduce(and_, masks, everywhere)
        if not free:
            return self._resolve([pending[place] for place in _core(masks, everywhere)], curves, level)
        for cell in (*range(0, len(samples), 2), *range(1, len(samples), 2)):
            if free >> cell & 1 and (sample := samples[cell]) is not None:
                self.point[variable] = sample
                return None
        raise _Unknown(variable)

    def _resolve(self, core: list[Clause], curves: dict[int, list[fmpq]], level: int) -> Clause:
        if level == 0:
            return ()
        lemma: dict[int, int] = {}
        variable, roots, witnesses = self._order[level], [], []
        for number, signs in [literal for clause in core for literal in clause]:
            if number not in curves:
                lemma[number] = lemma.get(number, 0) | signs
        for number in sorted({number for clause in core for number, _ in clause if number in curves}):
            if len(curves[number]) > 2:
                raise _Unknown(variable)
            (offset, slope), parts = curves[number], self._reals.coefficients(number, variable)
            witnesses += [parts[1]] if slope else parts
            roots += [(-offset / slope, number)] if slope else []
        for (_, first), (_, second) in pairwise(sorted(roots)):
            (a, b), (c, d) = (self._reals.coefficients(number, variable) for number in (first, second))
            witnesses.append(a * d - b * c)
        for witness in witnesses:
            signs_now = {number: self._sign(number) for number, _ in self._ring.factors(witness)[1]}
            vanishing = [number for number, sign in signs_now.items() if sign == NULL]
            for number in vanishing[:1] or signs_now:
                lemma[number] = lemma.get(number, 0) | ANY ^ signs_now[number]
        return tuple(lemma.items())


def _core(masks: list[int], everywhere: int) -> list[int]:
    """Pick a few of the masks that have nothing in common."""
    core, free = [], everywhere
    while free:
        core.append(min(range(len(masks)), key=lambda place: (masks[place] & free).bit_count()))
        free &= masks[core[-1]]
    for place in core[::-1]:
        if not reduce(and_, [masks[other] for other in core if other != place], everywhere):
            core.remove(place)
    return core
