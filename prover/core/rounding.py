"""Doubles become exact points and multipliers by rounding, and then by an exact correction."""

from fractions import Fraction
from math import floor
from typing import NamedTuple

import numpy as np

from plg.prover.budget import Budget
from plg.prover.core import tuning
from plg.prover.core.elimination import solve
from plg.prover.core.matrix import Exacts, Floats, Indices, Mask, Matrix


def whole_numbers(values: Floats, least_shift: int = 0) -> tuple[Exacts, int]:
    """Return exact values, as numerators over a power of two."""
    mantissas, exponents = np.frexp(values)
    shift = max(least_shift, 53 - int(exponents.min(where=values != 0, initial=53)))
    shifts = np.where(values != 0, exponents + (shift - 53), 0)
    return np.ldexp(mantissas, 53).astype(np.int64).astype(object) << shifts.astype(object), 1 << shift


def exact_point(matrix: Matrix, point: Floats, budget: Budget) -> Exacts | None:
    """Return whole numbers `x >= 0` with `A x = 0`, near a multiple of `point`, and 0 where it is.

    A slack that is in no danger of turning negative comes back as 1, whatever its value.
    """
    return corrected(matrix, point, whole_numbers(point)[0], point > 0, budget)


def corrected(matrix: Matrix, point: Floats, rounded: Exacts, free: Mask, budget: Budget) -> Exacts | None:
    """Do as `exact_point`, from whole numbers near a multiple of `point`. Only the `free` columns move."""
    budget.check(200 + len(matrix.rows) / 10)
    terms = abs(matrix.approximate) * point[matrix.columns]
    row_sizes = np.bincount(matrix.rows, terms, matrix.height)
    slacks = np.flatnonzero(matrix.is_slack[matrix.columns])
    tried = len(slacks) + 1
    for share in tuning.ROOMY_SHARES:
        roomy = slacks[terms[slacks] > share * row_sizes[matrix.rows[slacks]]]
        if (
            len(roomy) < tried
            and (exact := _corrected(matrix, point, rounded, free, roomy, budget)) is not None
        ):
            return exact
        tried = len(roomy)
    return None


def _corrected(
    matrix: Matrix, point: Floats, rounded: Exacts, free: Mask, roomy: Indices, budget: Budget
) -> Exacts | None:
    """The `roomy` entries are those of the slacks whose rows are left to look after themselves."""
    loose_rows, loose_slacks = matrix.rows[roomy], matrix.columns[roomy]
    binding = matrix.rows_meeting(rounded != 0)
    binding[loose_rows] = False
    rounded, free = rounded.copy(), free.copy()
    rounded[loose_slacks], free[loose_slacks] = 0, False
    equations = matrix.part(binding).from_the_root()
    residual = equations.times(rounded)
    freedom = np.log2(point, where=free, out=np.zeros(len(point)))
    for samples in (tuning.SAMPLED_COLUMNS, 10 * tuning.SAMPLED_COLUMNS, matrix.width):
        movable = _sample(equations, free, point, samples)
        kept = movable[equations.columns]
        entries = equations.rows[kept], equations.columns[kept], equations.exact[kept]
        found = solve(*entries, -residual, freedom, budget.check)
        if found:
            budget.check(200 + matrix.width + len(matrix.rows) / 5)  # This also pays for checking it.
            exact = rounded * found[1] + found[0]
            exact[loose_slacks] = np.sign(matrix.times(exact)[loose_rows])
            return exact if (exact >= 0).all() else None
        if (movable == free).all():
            break
    return None


class DualSolution(NamedTuple):
    """These multipliers of the exact rows, and the reduced costs that they leave, share one denominator."""

    multipliers: Exacts
    reduced: Exacts
    denominator: int


def exact_dual(
    matrix: Matrix,
    costs: Exacts,
    multipliers: Floats,
    tied: Mask,
    budget: Budget,
    feasible: bool = True,
    times: int = 1,
) -> DualSolution | None:
    """Return exact multipliers near `times` the given ones, whose reduced costs are 0 on the tied columns.

    With `feasible`, no reduced cost is negative. Rows whose multiplier is 0 keep it where they can.
    """
    budget.check(300 + matrix.width + len(matrix.rows) / 8)
    finest = matrix.scales.max(initial=1).bit_length() + 53
    rounded, denominator = whole_numbers(multipliers)
    rounded, denominator = (rounded * times << finest) // matrix.scales, denominator << finest
    start = costs * denominator - matrix.combined(rounded)
    if not feasible and not tied.any():
        return DualSolution(rounded, start, denominator)
    freedom = -np.array([scale.bit_length() for scale in matrix.scales], float)
    enforced = _sample(matrix, tied, np.ones(matrix.width), tuning.SAMPLED_COLUMNS)
    movable = multipliers != 0
    for _ in range(tuning.REPAIRS):
        kept = enforced[matrix.columns] & movable[matrix.rows]
        touched = enforced & (start != 0)
        touched[matrix.columns[kept]] = True
        order = np.flatnonzero(touched)
        order = order[np.argsort(matrix.depths[order], kind="stable")]
        place = np.zeros(matrix.width, np.intp)
        place[order] = np.arange(len(order))
        entries = place[matrix.columns[kept]], matrix.rows[kept], matrix.exact[kept]
        found = solve(*entries, start[order], freedom, budget.check)
        if found is None:
            if movable.all() or matrix.height > 20 * movable.sum() + 100:
                return None
            movable[:] = True
            continue
        reduced = start * found[1] - matrix.combined(found[0])
        broken = np.flatnonzero((tied & (reduced != 0)) | (feasible & (reduced < 0)))
        if not len(broken):
            return DualSolution(rounded * found[1] + found[0], reduced, denominator * found[1])
        enforced[np.random.default_rng(0).permutation(broken)[: 2 * matrix.height]] = True
    return None


def _sample(matrix: Matrix, columns: Mask, weights: Floats, samples: int) -> Mask:
    """Return a few of the columns for each row, the heavy ones more likely; or all, when they are few."""
    if columns.sum() <= 2 * samples * matrix.height + 64:
        return columns.copy()
    chosen = np.zeros(matrix.width, bool)
    usable = np.flatnonzero(columns[matrix.columns])
    if len(usable):
        candidates = matrix.columns[usable]
        starts = np.flatnonzero(np.diff(matrix.rows[usable], prepend=-1))
        ends = np.append(starts[1:], len(usable))
        random = np.random.default_rng(0)
        draws = random.random((len(starts), 8 * samples)) * (ends - starts)[:, None]
        drawn = candidates[starts[:, None] + draws.astype(int)].reshape(-1, 8)
        chosen[drawn[np.arange(len(drawn)), weights[drawn].argmax(axis=1)]] = True
    return chosen


def simplest_between(low: Fraction, high: Fraction) -> Fraction:
    """Return the fraction of least denominator in a closed interval, by continued fractions."""
    if low == high:
        return low
    above, below, last_above, last_below = 1, 0, 0, 1
    while (whole := floor(low)) != low and whole + 1 > high:
        above, last_above = whole * above + last_above, above
        below, last_below = whole * below + last_below, below
        low, high = 1 / (high - whole), 1 / (low - whole)
    whole += whole != low
    return Fraction(whole * above + last_above, whole * below + last_below)
