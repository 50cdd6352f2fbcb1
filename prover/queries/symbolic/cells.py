"""This module finds the signs of polynomials in one variable, along the real line.

Their roots cut the line into cells: open intervals at even places, and the roots between them. Each cell
has a rational sample, unless it is an irrational root, and each polynomial a mask of cells for each sign.
A polynomial is given by its coefficients, lowest first.
"""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

from flint import fmpq, fmpq_poly

from plg.prover.queries.symbolic.signs import NEGATIVE, NULL, POSITIVE, SIGNS, sign_of
from plg.semantics.errors import GaveUp

type Roots = list[tuple[fmpq, fmpq]]
type Cells = tuple[list[fmpq | None], dict[int, dict[int, int]]]


def _between(points: Sequence[fmpq]) -> list[fmpq]:
    return (
        [points[0] - 1, *((2 * a + 3 * b) / 5 for a, b in pairwise(points)), points[-1] + 1]
        if points
        else [fmpq(0)]
    )


def straight_cells(curves: dict[int, list[fmpq]]) -> Cells:
    crossings = {number: -offset / slope for number, (offset, slope) in curves.items() if slope}
    roots = sorted(set(crossings.values()))
    samples: list[fmpq | None] = [None] * (2 * len(roots) + 1)
    samples[::2], samples[1::2] = _between(roots), roots
    everywhere, cells = (1 << len(samples)) - 1, {}
    for number, (offset, slope) in curves.items():
        if slope:
            root = 2 << 2 * roots.index(crossings[number])
            before, after = root - 1, everywhere & -2 * root
            cells[number] = {NULL: root, POSITIVE: after if slope > 0 else before}
            cells[number][NEGATIVE] = before if slope > 0 else after
        else:
            cells[number] = {sign: everywhere * (sign == sign_of(offset)) for sign in SIGNS}
    return samples, cells


def curved_cells(curves: dict[int, list[fmpq]], roots_of: Callable[[tuple[fmpq, ...]], Roots]) -> Cells:
    polynomials = {number: fmpq_poly(curve) for number, curve in curves.items()}
    factors = {str(f): f for p in polynomials.values() if p.degree() > 0 for f, _ in p.factor()[1]}
    roots = [(*ends, f) for f in factors.values() for ends in roots_of(tuple(f.coeffs()))]
    roots.sort(key=lambda root: root[:2])
    gaps = [fmpq(roots[0][0].floor() - 1)] if roots else [fmpq(0)]
    gaps += [_inside(left[1], right[0]) for left, right in pairwise(roots)]
    gaps += [fmpq(roots[-1][1].ceil() + 1)] if roots else []
    samples: list[fmpq | None] = [gaps[0]]
    signs = {number: [sign_of(p(gaps[0]))] for number, p in polynomials.items()}
    for (low, _, factor), gap in zip(roots, gaps[1:], strict=True):
        samples += [low if factor.degree() == 1 else None, gap]
        for number, polynomial in polynomials.items():
            after = sign_of(polynomial(gap))
            signs[number] += [NULL if (polynomial % factor).is_zero() else after, after]
    return samples, {
        number: {sign: sum([1 << cell for cell, found in enumerate(row) if found == sign]) for sign in SIGNS}
        for number, row in signs.items()
    }


def _inside(low: fmpq, high: fmpq) -> fmpq:
    """Pick a short rational strictly between the two."""
    if low >= high:
        raise GaveUp("two roots lie too close together to be put in order")
    scale = int((2 / (high - low)).ceil())
    return fmpq((low * scale).floor() + 1, scale)


def real_roots(coefficients: tuple[fmpq, ...]) -> Roots:
    """Find an interval around each real root of an irreducible polynomial. Flint certifies them."""
    if len(coefficients) == 2:
        return [(root := -coefficients[0] / coefficients[1], root)]
    roots: list[Any] = fmpq_poly(list(coefficients)).complex_roots()
    balls = [(ball.real.mid().fmpq(), ball.real.rad().fmpq()) for ball, _ in roots if ball.imag.is_zero()]
    return [(middle - radius, middle + radius) for middle, radius in balls]
