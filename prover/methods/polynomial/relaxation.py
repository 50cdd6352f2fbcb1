"""The Sherali-Adams relaxation of one degree treats each monomial as an unknown that is not negative.

Every product of inequalities and monomials is then a linear constraint, and so is each multiple of an
equation. The entropy core finds which monomials and products must be 0, and its multipliers are a
polynomial identity that says so. If one of those products is positive in every model, there is none.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain, combinations_with_replacement, product
from math import comb, inf, prod
from typing import NamedTuple

import numpy as np

from plg.prover.budget import Budget
from plg.prover.core.equations import Dense, Equations
from plg.prover.core.matrix import Floats, Indices, Matrix
from plg.prover.core.support import find_support
from plg.prover.methods.polynomial import tuning
from plg.prover.methods.polynomial.signs import Degree, Factor, Signs
from plg.semantics.encoding.polynomials import Monomial, Polynomial, multiplied
from plg.semantics.limits import POLYNOMIAL_CELLS

# A monomial's code is the sum of its variables' codes, so multiplying monomials adds their codes.
_CODES = np.random.default_rng(0).integers(1 << 54, size=POLYNOMIAL_CELLS).tolist()

type Factors = tuple[Factor, ...]


def code(monomial: Monomial) -> int:
    return sum([_CODES[variable] for variable in monomial])


def codes(monomials: Sequence[Monomial]) -> Indices:
    return np.array(list(map(code, monomials)), np.int64)


def lowered(degree: Degree, by: Degree) -> Degree | None:
    rest = tuple([a - b for a, b in zip(degree, by, strict=True)])
    return rest if min(rest) >= 0 else None


def monomials(blocks: Sequence[Sequence[int]], degree: Degree) -> list[Monomial]:
    choices = map(combinations_with_replacement, blocks, degree, strict=True)
    return [tuple(chain(*parts)) for parts in product(*choices)]


def products(factors: Sequence[Factor], degree: Degree) -> Iterator[tuple[Factors, Degree]]:
    """Yield each product that fits the degree, with what it leaves. One square is enough for a product."""
    yield (), degree
    for place, factor in enumerate(factors):
        if (rest := lowered(degree, factor.degree)) is not None:
            later = [other for other in factors[place:] if not (factor.root and other.root)]
            yield from (((factor, *more), left) for more, left in products(later, rest))


class Solution(NamedTuple):
    """The sum of each product times its multiplier is 0. Only a multiple of an equation can be negative."""

    multipliers: dict[Factors, Polynomial]
    codes: Indices  # of the monomials, in order
    point: Floats  # a value for each of them, which meets the relaxation

    def values(self, wanted: Indices) -> Floats:
        return self.point[np.searchsorted(self.codes, wanted)]


class Relaxation:
    def __init__(self, signs: Signs, degree: Degree, squares: Sequence[Factor] = ()) -> None:
        self._signs, self._degree, self._squares = signs, degree, squares

    def _count(self, degree: Degree) -> int:
        return prod(
            [comb(len(b) + d - 1, d) if d else 1 for b, d in zip(self._signs.blocks, degree, strict=True)]
        )

    def _rows(self) -> Iterator[tuple[Factors, Degree]]:
        for equation in self._signs.equations:
            if (rest := lowered(self._degree, equation.degree)) is not None:
                yield (equation,), rest
        yield from (
            row for row in products([*self._signs.inequalities, *self._squares], self._degree) if row[0]
        )

    @cached_property
    def step_work(self) -> float:
        """Return the cost of one Newton step, without building anything."""
        height, width = 0, self._count(self._degree)
        for _, rest in self._rows():
            height += self._count(rest)
            if _step_work(height, width) > tuning.MOST_STEP_WORK:
                return inf
        return _step_work(height, width) if width <= tuning.MOST_MONOMIALS else inf

    def solve(self, budget: Budget) -> Solution:
        blocks = self._signs.blocks
        budget.check(300 + 3 * self._count(self._degree))
        columns = sorted(monomials(blocks, self._degree), key=code)
        keys = codes(columns)
        labels: list[tuple[Factors, Monomial]] = []
        entries: list[tuple[Indices, Indices, np.ndarray]] = []
        scales, width = list[int](), len(columns)
        for factors, rest in self._rows():
            terms = multiplied([factor.polynomial for factor in factors], budget.check).terms
            shifts = monomials(blocks, rest)
            budget.check(60 + len(shifts) * (3 + len(terms) / 5) + 2 * len(terms))
            places = np.searchsorted(keys, codes(shifts)[:, None] + codes([m for m, _ in terms]))
            weights = [weight for _, weight in terms]
            scale = max(map(abs, weights))
            if not factors[0].is_equation:
                places = np.column_stack([places, width + np.arange(len(shifts))])
                weights.append(-scale)
                width += len(shifts)
            rows = np.repeat(len(labels) + np.arange(len(shifts)), len(weights))
            entries.append((rows, places.ravel(), np.tile(np.array(weights, object), len(shifts))))
            labels += [(factors, shift) for shift in shifts]
            scales += [scale] * len(shifts)
        if not labels or not columns:
            return Solution({}, keys, np.ones(len(columns)))
        rows, places, exact = map(np.concatenate, zip(*entries, strict=True))
        row_scales = np.array(scales, object)
        approximate = (exact / row_scales[rows]).astype(float)
        is_slack = np.arange(width) >= len(columns)
        matrix = Matrix(rows, places, exact, approximate, row_scales, np.zeros(width, np.intp), is_slack)
        with np.errstate(all="ignore"):
            support = find_support(matrix, budget, precisions=(_dense,))
        found: defaultdict[Factors, list[tuple[Monomial, int]]] = defaultdict(list)
        for (factors, shift), weight in zip(labels, support.multipliers.tolist(), strict=True):
            found[factors].append((shift, weight))
        found[()] = list(zip(columns, (-matrix.combined(support.multipliers)).tolist(), strict=False))
        multipliers = {factors: each for factors, terms in found.items() if (each := Polynomial(terms))}
        return Solution(multipliers, keys, support.interior[: len(columns)])


def _step_work(height: int, width: int) -> float:
    return 100 + width / 5 + height * (width + height) / 300 + height * height * (width + 2 * height) / 25_000


def _dense(matrix: Matrix) -> Equations:
    """Any two products share some monomials, so a sparse factorisation would fill in."""
    return Dense(matrix, _step_work(matrix.height, int((~matrix.is_slack).sum())))
