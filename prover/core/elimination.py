"""Gaussian elimination solves linear equations in whole numbers exactly.

Callers want a small correction to a rounded point, so an unknown that the equations leave free gets 0,
and the unknowns that can best afford to move are the ones that do.
"""

from collections.abc import Callable
from fractions import Fraction
from functools import partial
from math import lcm
from typing import Any

import numpy as np

from plg.prover.core import tuning
from plg.prover.core.matrix import Exacts, Floats, Indices
from plg.semantics.errors import GaveUp
from plg.semantics.limits import EXACT_BITS, Tick

_PRIME = 1_152_921_504_606_846_883


class TooLong(GaveUp):
    reason = "an exact model would have too many digits"


class _CarriedTooFew(Exception):
    """No solution was found, but some unknowns had been set aside."""


def solve(
    equations: Indices, unknowns: Indices, coefficients: Exacts, totals: Exacts, freedom: Floats, tick: Tick
) -> tuple[Exacts, int] | None:
    """Return numerators and a positive denominator, or None when there is no solution.

    The first three arguments list the entries. Equations are eliminated from the last to the first.
    `freedom` is the base-2 logarithm of how far each unknown may move.
    """
    numerators = np.zeros(len(freedom), object)
    if not (totals != 0).any():
        return numerators, 1
    if (found := _substituted(equations, unknowns, coefficients, totals, freedom, tick)) is not None:
        return found, 1
    used = np.flatnonzero(np.bincount(unknowns, minlength=len(freedom)))
    tiny = len(coefficients) <= tuning.TINY_ENTRIES
    if not tiny and len(totals) * len(used) <= max(5000, 12 * len(coefficients)):
        tick(80 + len(totals) * len(used) / 3 + min(len(totals), len(used)) ** 3 / 100)
        used = used[np.argsort(-freedom[used], kind="stable")]
        place = np.zeros(len(freedom), np.intp)
        place[used] = np.arange(len(used))
        table = np.zeros((len(totals), len(used) + 1), object)
        table[equations, place[unknowns]], table[:, -1] = coefficients, totals
        values = _dense(table, used.tolist())
    else:
        entries = list(zip(equations.tolist(), unknowns.tolist(), coefficients, strict=True))
        rational = Fraction if tiny else _flint().fmpq
        sparse = partial(_sparse, entries, totals.tolist(), freedom.tolist(), rational, tick)
        try:
            values = sparse(tuning.CARRIED_UNKNOWNS)
        except _CarriedTooFew:
            values = sparse(len(freedom))
    if values is None:
        return None
    denominator: Any = 1
    for value in values.values():
        _require_affordable(denominator, len(freedom), tick)
        if denominator % value.denominator:
            denominator = (lcm if tiny else _flint().fmpz.lcm)(value.denominator, denominator)
    for unknown, value in values.items():
        numerators[unknown] = int(value.numerator * (denominator // value.denominator))
    return numerators, int(denominator)


def _substituted(
    equations: Indices, unknowns: Indices, coefficients: Exacts, totals: Exacts, freedom: Floats, tick: Tick
) -> Exacts | None:
    """Return a solution in whole numbers, if each equation brings in a new unknown with a coefficient of ±1.

    Then there is nothing to eliminate. So it is where tables need only agree with their parents.
    """
    count, room = len(totals), freedom[unknowns]
    first, most = np.full(len(freedom), count), np.full(count, -np.inf)
    np.minimum.at(first, unknowns, equations)
    np.maximum.at(most, equations, room)
    fit = np.flatnonzero((first[unknowns] == equations) & (room >= most[equations] - tuning.UNIT_PIVOT_BITS))
    fit = fit[abs(coefficients[fit]) == 1]
    fit = fit[np.lexsort((-room[fit], equations[fit]))]
    pivots = fit[np.diff(equations[fit], prepend=-1) != 0]
    if len(pivots) < count:
        return None
    tick(30 + len(equations) / 10 + count / 2)
    settles = np.full(len(freedom), count)  # the equation that settles each unknown
    settles[unknowns[pivots]] = np.arange(count)
    later = np.flatnonzero(settles[unknowns] < equations)
    later = later[np.argsort(equations[later], kind="stable")]
    signs, sources = coefficients[pivots], settles[unknowns[later]]
    rest, factors = totals.tolist(), coefficients[later] * signs[sources]
    for equation, source, factor in zip(equations[later].tolist(), sources.tolist(), factors, strict=True):
        rest[equation] -= factor * rest[source]
    values = np.zeros(len(freedom), object)
    values[unknowns[pivots]] = signs * np.array(rest, object)
    return values


def _require_affordable(number: Any, count: int, tick: Tick) -> None:
    """Over a common denominator, every unknown is as long as the longest."""
    tick(5 + number.numerator.bit_length() / 200)
    if number.numerator.bit_length() * count > EXACT_BITS:
        raise TooLong


def _flint() -> Any:
    import flint

    return flint


def _dense(table: Exacts, unknowns: list[int]) -> dict[int, Any] | None:
    """Pivots are chosen modulo a prime, which is far quicker, and only their square is solved exactly."""
    flint = _flint()
    columns = _independent(table)
    if not columns or columns[-1] == len(unknowns):
        return None
    rows = _independent(table[:, columns].T) if len(columns) < len(table) else list(range(len(table)))
    chosen, totals = table[:, columns], table[:, -1:]
    found = flint.fmpz_mat(chosen[rows].tolist()).solve(flint.fmpz_mat(totals[rows].tolist()))
    if len(rows) < len(table) and flint.fmpz_mat(chosen.tolist()) * found != flint.fmpq_mat(totals.tolist()):
        return None
    return {unknowns[column]: value for column, value in zip(columns, found.entries(), strict=True)}


def _independent(table: Exacts) -> list[int]:
    """Return the first columns that span them all."""
    flint = _flint()
    reduced, rank = flint.nmod_mat(flint.fmpz_mat(table.tolist()), _PRIME).rref()
    columns, column = [], 0
    for row in range(rank):
        while not reduced[row, column]:
            column += 1
        columns.append(column)
    return columns


def _sparse(
    entries: list[tuple[int, int, Any]],
    totals: list[Any],
    freedom: list[float],
    rational: Callable[[Any], Any],
    tick: Tick,
    carried: int,
) -> dict[int, Any] | None:
    """An unknown is spare once all its own equations are gone. Carrying every one up a chain is quadratic."""
    totals, rows = totals.copy(), [dict[int, Any]() for _ in totals]
    holders: list[set[int]] = [set() for _ in freedom]
    for index, unknown, value in entries:
        rows[index][unknown] = value
        holders[unknown].add(index)
    first_row = [min(held, default=0) for held in holders]
    pivots, complete = [], True
    for index in reversed(range(len(rows))):
        row = rows[index]
        if not row:
            if not totals[index]:
                continue
            if complete:
                return None
            raise _CarriedTooFew
        sizes = {
            u: v.numerator.bit_length() - v.denominator.bit_length() + freedom[u] for u, v in row.items()
        }
        enough = max(sizes.values()) - tuning.PIVOT_SLACK_BITS
        fewest, _, pivot = min([(len(holders[u]), -size, u) for u, size in sizes.items() if size >= enough])
        if fewest > 1 and len(row) > carried * fewest:
            spare = sorted([u for u in row if first_row[u] > index and u != pivot], key=sizes.__getitem__)
            for unknown in spare[: -carried * fewest]:
                complete = False
                for other in holders[unknown]:
                    del rows[other][unknown]
        for unknown in row:
            holders[unknown].remove(index)
        lead = rational(row.pop(pivot))
        pivots.append((pivot, lead, index))
        _require_affordable(totals[index], len(freedom), tick)
        for other in holders[pivot]:
            tick(5 + 2 * len(row))
            target = rows[other]
            factor = target.pop(pivot) / lead
            totals[other] -= factor * totals[index]
            for unknown, value in row.items():
                if value := target.get(unknown, 0) - factor * value:
                    target[unknown] = value
                    holders[unknown].add(other)
                else:
                    del target[unknown]
                    holders[unknown].remove(other)
    values: dict[int, Any] = {}
    for pivot, lead, index in reversed(pivots):
        known = sum([value * values[unknown] for unknown, value in rows[index].items() if unknown in values])
        values[pivot] = (totals[index] - known) / lead
        _require_affordable(values[pivot], len(freedom), tick)
    return values
