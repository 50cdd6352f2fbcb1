"""This module proves that a peak of the entropy under independences is the global maximum.

At a peak `q`, `log q` is a sum of the linear statements' features and of one table of forces `Ψ` for each
independence. So any model `p` has `H(p) <= H(q) - KL(p, q) - Σ E[Ψ]`. Both make the table's rows and columns
independent, so `E[Ψ]` is bilinear in how far they differ on those margins, while `KL` is at least quadratic
in each (Pinsker's inequality, in the form of Ordentlich and Weinberger 2005). Each table so uses up a share
of `KL`, and if the shares add up to less than 1, no other model is as high.
"""

from collections.abc import Mapping
from fractions import Fraction
from math import expm1, inf, log, log1p, sqrt

import numpy as np

from plg.prover.core.cells import tables
from plg.prover.core.rounding import simplest_between
from plg.prover.methods.entropy.tuning import ENTROPY_ERROR
from plg.semantics.checker.claims import Measure
from plg.semantics.encoding.background import Background
from plg.semantics.language.formulas import Formula
from plg.semantics.language.independence import Mutual, mutuals
from plg.semantics.language.statements import Claim, SetIndependence


def share(claim: Claim, forces: Mapping[Formula, float], measure: Measure, stated: Background) -> float:
    """Return how much of the divergence it takes to pay for the forces that hold an independence."""
    if not (parts := mutuals(claim)):
        return inf if any(forces.values()) else 0.0
    shares = [
        sum(_of_table(each, table, forces, measure, stated) for table in tables(each)) for each in parts
    ]
    # The values of a condition in braces exclude each other, so each has its own part of the divergence.
    return max(shares) if isinstance(claim, SetIndependence) else sum(shares)


def _of_table(
    mutual: Mutual,
    table: list[list[Formula]],
    forces: Mapping[Formula, float],
    measure: Measure,
    stated: Background,
) -> float:
    masses = np.array([[float(measure(cell)) for cell in row] for row in table])
    psi = np.array([[forces.get(cell, 0.0) for cell in row] for row in table])
    psi = psi[np.ix_(masses.any(axis=1), masses.any(axis=0))]
    interaction = max((float(np.ptp(row - psi, axis=1).max()) for row in psi), default=0.0)
    if not interaction:
        return 0.0
    stiffness = [_pinsker(masses.sum(axis=axis) / masses.sum()) for axis in (1, 0)]
    if len(mutual.groups) == 2:
        for side, group in enumerate(mutual.groups):
            if len(group) == 1 and len(group[0]) == 2:
                low, high = stated.interval(group[0][1], mutual.condition)
                middle = min(max(0.5, float(low)), float(high))
                bound = inf if low == high else 1 / (2 * middle * (1 - middle) or 0.5)
                stiffness[side] = max(stiffness[side], bound)
    return interaction / (2 * sqrt(stiffness[0] * stiffness[1]))


def _pinsker(margin: np.ndarray) -> float:
    """Return a `k` such that the divergence from this margin is at least `k` times the squared variation."""
    top = float(margin.max())
    return log(top / (1 - top)) / (2 * top - 1) if 0.501 < top < 1 else 2.0


def reach(value: float, mass: float, divergence: float) -> tuple[Fraction | None, Fraction | None]:
    """Return how low and how high a probability can be within a divergence, given its condition's mass."""
    if (spent := -expm1(-divergence)) >= mass:
        return None, None
    # The condition may shrink, which leaves this much for the divergence given it.
    own = -log1p(-spent / mass)
    # That divergence is at least the squared move, over twice the greatest variance on the way.
    ends = []
    for start in (1 - value, value):
        move = sqrt(own / 2)
        for _ in range(4):
            nearest = min(max(0.5, start), start + move)
            move = sqrt(2 * own * nearest * (1 - nearest))
        ends.append(Fraction(move + 10 * ENTROPY_ERROR))
    exact, (down, up) = Fraction(value), ends
    return (
        simplest_between(exact - down * Fraction(21, 20), exact - down),
        simplest_between(exact + up, exact + up * Fraction(21, 20)),
    )
