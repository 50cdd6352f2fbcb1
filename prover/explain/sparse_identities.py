"""The search's identities use every product that they can. A reader wants few, with small coefficients.

Non-negative least squares takes in products one at a time, so it ends with few. Each kind that is left is
then tried without, and the coefficients are solved for exactly.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from math import lcm

import numpy as np

from plg.prover.budget import Budget
from plg.prover.core.elimination import solve
from plg.prover.core.matrix import Floats
from plg.semantics.checker.extensions.positivstellensatz import check_argument
from plg.semantics.encoding.polynomials import Monomial, Polynomial, multiplied
from plg.semantics.encoding.semialgebraic import Premise
from plg.semantics.errors import GaveUp, InvalidProof
from plg.semantics.evidence.positivstellensatz import Identity, Summand
from plg.semantics.language.statements import Relation


def sparse_identities(premises: Sequence[Premise], identity: Identity, budget: Budget) -> list[Identity]:
    """Return checked identities with the same strict product, or the given one if none is found."""
    found = []
    with suppress(GaveUp, RuntimeError, OverflowError):
        for each in _Products(premises, identity, budget).fewest() if identity.summands else ():
            with suppress(InvalidProof):
                check_argument(premises, each, budget.check)
                found.append(each)
    return found or [identity]


class _Products:
    """Each column is one summand's premises times one monomial of its multiplier."""

    def __init__(self, premises: Sequence[Premise], identity: Identity, budget: Budget) -> None:
        self._identity, self._budget = identity, budget
        self._labels: list[tuple[int, Monomial, int]] = []  # the summand's place, the monomial and its sign
        self._columns: list[Polynomial] = []
        self._equations: set[int] = set()  # the places of the summands whose multipliers may be negative
        for place, summand in enumerate(identity.summands):
            factors = [premises[at] for at in summand.premises]
            root = Polynomial(summand.root)
            product = multiplied([root, root, *(factor.polynomial for factor in factors)], budget.check)
            signs = (1, -1) if any(factor.relation is Relation.EQUAL for factor in factors) else (1,)
            self._equations.update([place] * (len(signs) - 1))
            for monomial, sign in ((monomial, sign) for monomial, _ in summand.multiplier for sign in signs):
                self._labels.append((place, monomial, sign))
                self._columns.append(multiplied([product, Polynomial([(monomial, sign)])], budget.check))
        self._columns.append(-multiplied([premises[at].polynomial for at in identity.strict], budget.check))
        monomials = dict.fromkeys(monomial for column in self._columns for monomial, _ in column.terms)
        self._rows = {monomial: row for row, monomial in enumerate(monomials)}
        budget.check(len(self._rows) * len(self._columns) / 20)
        table = np.zeros((len(self._rows), len(self._columns)))
        for at, column in enumerate(self._columns):
            table[[self._rows[monomial] for monomial, _ in column.terms], at] = [c for _, c in column.terms]
        self._norms = np.linalg.norm(table, axis=0) + 1e-300
        self._table = table / self._norms
        self._places = np.array([place for place, _, _ in self._labels])

    def _fitted(self, places: set[int]) -> Floats | None:
        from scipy.optimize import nnls

        chosen = np.flatnonzero(np.isin(self._places, list(places)))
        if not len(chosen):
            return None
        table = self._table[:, [*chosen, -1]]
        table = table[table.any(axis=1)]
        self._budget.check(300 + table.size * min(table.shape) / 1500)
        weights = np.zeros(len(self._labels))
        weights[chosen], error = nnls(table[:, :-1], table[:, -1], maxiter=20 * len(chosen))
        return weights * (weights > 1e-9) if error < 1e-9 else None

    def fewest(self) -> Iterator[Identity]:
        kept = set(range(len(self._identity.summands)))
        if (best := self._fitted(kept)) is None:
            return
        untried = set(kept)
        while used := untried.intersection(self._places[best > 0].tolist()):
            untried.remove(place := min(used))
            weights = self._fitted(kept - {place})
            if weights is not None and self._length(weights) <= self._length(best):
                kept, best = kept - {place}, weights
        yield from self._exact(np.flatnonzero(best).tolist())
        yield from self._evened(best)

    def _evened(self, weights: Floats) -> Iterator[Identity]:
        """The multiples of two equations can trade terms. Those of least norm are the likeliest to factor."""
        places = set(self._places[weights > 0].tolist()) & self._equations
        is_free = np.isin(self._places, list(places))
        free = [at for at in np.flatnonzero(is_free).tolist() if self._labels[at][2] > 0]
        if len(places) < 2:
            return
        table = self._table * self._norms
        self._budget.check(len(table) * len(free) ** 2 / 300)
        values = weights * ~is_free * self._norms[-1] / self._norms[:-1]
        values[free] = np.linalg.lstsq(table[:, free], table[:, -1] - table[:, :-1] @ values)[0]
        fractions = [Fraction(value).limit_denominator(1000) for value in values.tolist()]
        unit = lcm(*[each.denominator for each in fractions])
        yield self._identity_of(enumerate([int(each * unit) for each in fractions]), unit)

    def _length(self, weights: Floats) -> tuple[int, int]:
        places = self._places[weights > 0].tolist()
        return len(set(places)), len(places)

    def _exact(self, used: list[int]) -> Iterator[Identity]:
        entries = [(self._rows[m], n, c) for n, at in enumerate(used) for m, c in self._columns[at].terms]
        rows, columns, values = zip(*entries, strict=True)
        target = dict(self._columns[-1].terms)
        totals = np.array([target.get(monomial, 0) for monomial in self._rows], object)
        matrix = np.array(rows), np.array(columns), np.array(values, object)
        if found := solve(*matrix, totals, np.zeros(len(used)), self._budget.check):
            yield self._identity_of(zip(used, found[0], strict=True), found[1])

    def _identity_of(self, coefficients: Iterable[tuple[int, int]], weight: int) -> Identity:
        terms: dict[int, list[tuple[Monomial, int]]] = {}
        for at, coefficient in coefficients:
            place, monomial, sign = self._labels[at]
            terms.setdefault(place, []).append((monomial, sign * coefficient))
        old = self._identity.summands
        summands = [
            Summand(old[at].premises, Polynomial(each).terms, old[at].root) for at, each in terms.items()
        ]
        return Identity(self._identity.strict, weight, tuple([s for s in summands if s.multiplier]))
