"""Squares come into a certificate as cutting planes (Ahmadi and Hall 2017).

A solution of the relaxation gives each monomial a value. If those were true moments, no square would be
negative. So an eigenvector of the moment matrix with a negative eigenvalue is a square that cuts the
solution off. It is rounded to small whole numbers, since a claim that is tight needs a square that is
exactly 0 there.
"""

from collections.abc import Iterator

import numpy as np

from plg.prover.budget import Budget
from plg.prover.methods.polynomial import tuning
from plg.prover.methods.polynomial.relaxation import Solution, codes, lowered, monomials
from plg.prover.methods.polynomial.signs import Degree, Factor, Signs
from plg.semantics.encoding.polynomials import Polynomial, multiplied


def violated_squares(signs: Signs, degree: Degree, solution: Solution, budget: Budget) -> list[Factor]:
    found: dict[Polynomial, float] = {}
    units = [tuple([int(at == block) for at in range(len(degree))]) for block in range(len(degree))]
    for half in dict.fromkeys([*units, tuple([d // 2 for d in degree])]):
        rest = lowered(degree, tuple([2 * d for d in half]))
        if rest is not None and any(half):
            for root, depth in _cuts(signs, half, rest, solution, budget):
                found[root] = max(depth, found.get(root, 0))
    roots = sorted(found, key=lambda root: -found[root])[: tuning.SQUARES_PER_ROUND]
    squares = [multiplied([root, root], budget.check) for root in roots]
    return [Factor(square, signs.degree_of(square), root=r) for square, r in zip(squares, roots, strict=True)]


def _cuts(
    signs: Signs, half: Degree, rest: Degree, solution: Solution, budget: Budget
) -> Iterator[tuple[Polynomial, float]]:
    """Yield roots whose squares are negative beside some monomial, each with its merit.

    Plain roots have more.
    """
    basis, shifts = monomials(signs.blocks, half), codes(monomials(signs.blocks, rest))
    budget.check(500 + len(shifts) * len(basis) ** 2)
    if not basis or not len(shifts):
        return
    moments = solution.values(shifts[:, None, None] + codes(basis)[:, None] + codes(basis))
    moments = moments / (abs(moments).max(axis=(1, 2), keepdims=True) + 1e-300)
    values, vectors = np.linalg.eigh(moments)
    for shift, column in zip(*np.unravel_index(np.argsort(values, axis=None)[:4], values.shape), strict=True):
        vector = vectors[shift, :, column]
        for size in tuning.ROOT_SIZES:
            whole = np.rint(vector * size / abs(vector).max())
            if (depth := -(whole @ moments[shift] @ whole) / (whole @ whole)) > 1e-9:
                _, root = Polynomial(zip(basis, map(int, whole), strict=True)).primitive()
                yield root, depth / size
