"""This is Fourier–Motzkin elimination with coefficients that are polynomials in the parameters.

A row holds wherever its guard does. Where a coefficient's sign depends on the parameters, the row splits
into one for each sign. Invariant: at any one value of the parameters, the rows whose guards hold are an
ordinary Fourier–Motzkin system for that value, boundary values included.
"""

from collections.abc import Iterator, Sequence
from functools import reduce
from typing import NamedTuple

from plg.prover.queries.symbolic import tuning
from plg.prover.queries.symbolic.regions import SignRegion
from plg.prover.queries.symbolic.signs import NEGATIVE, NULL, POSITIVE, Guard, Polynomial, length, together
from plg.semantics.errors import TooWide


class Row(NamedTuple):
    """`Σ entries[i] * unknown[i] + entries[-1]` has one of the signs: `= 0`, `>= 0` or `> 0`."""

    entries: tuple[Polynomial, ...]
    signs: int
    guard: Guard = ()
    origins: int = 0  # a bit for each inequality that it was made from


def eliminate(rows: Sequence[Row], region: SignRegion, guard: Guard = ()) -> Iterator[Row]:
    """Yield rows with no unknowns that hold, in the region and guard, just where these have a solution."""
    rows = list(rows)
    while True:
        region.reals.budget.check()
        pivots = [
            (length(entry), sum([not e.is_zero() for e in row.entries]), place, unknown)
            for place, row in enumerate(rows)
            if row.signs == NULL
            for unknown, entry in enumerate(row.entries[:-1])
            if not entry.is_zero()
        ]
        if not pivots:
            yield from _inequalities(rows, region, guard)
            return
        *_, place, unknown = min(pivots)
        equation = rows.pop(place)
        cases = region.cases(equation.entries[unknown], guard)
        if len(cases) != 1:
            for case, sign in cases:
                yield from eliminate(_solved(rows, equation, unknown, sign), region, case)
            return
        rows = _solved(rows, equation, unknown, cases[0][1])


def _solved(rows: list[Row], equation: Row, unknown: int, sign: int) -> list[Row]:
    """Solve the equation for an unknown, whose coefficient has this sign, and put that into the rows."""
    pivot = equation.entries[unknown]
    if sign == NULL:
        entries = [entry - pivot if at == unknown else entry for at, entry in enumerate(equation.entries)]
        return [*rows, equation._replace(entries=tuple(entries))]
    source = equation.entries if sign == POSITIVE else tuple([-entry for entry in equation.entries])
    return [
        row if row.entries[unknown].is_zero() else row._replace(entries=_cancel(source, row.entries, unknown))
        for row in rows
    ]


def _cancel(
    source: Sequence[Polynomial], target: Sequence[Polynomial], unknown: int
) -> tuple[Polynomial, ...]:
    """Take a multiple of the source, whose coefficient is positive, from a positive one of the target."""
    a, b = source[unknown], target[unknown]
    return tuple([a * mine - b * theirs for theirs, mine in zip(source, target, strict=True)])


def _inequalities(rows: Sequence[Row], region: SignRegion, guard: Guard) -> Iterator[Row]:
    pending = [row._replace(guard=guard, origins=1 << n) for n, row in enumerate(rows)]
    eliminated = 0
    while True:
        rows = []
        for row in _tidied(pending, region):
            if all(entry.is_zero() for entry in row.entries[:-1]):
                yield row
            else:
                rows.append(row)
        if not rows:
            return
        eliminated += 1
        unknown = _cheapest(rows)
        sides: dict[int, list[Row]] = {POSITIVE: [], NEGATIVE: [], NULL: []}
        for row in rows:
            for case, sign in region.cases(row.entries[unknown], row.guard):
                entries = list(row.entries)
                entries[unknown] = region.ring.zero if sign == NULL else entries[unknown]
                sides[sign].append(row._replace(entries=tuple(entries), guard=case))
        pending = sides[NULL]
        for low in sides[POSITIVE]:
            region.reals.budget.check()
            for high in sides[NEGATIVE]:
                origins = low.origins | high.origins
                # Chernikov's rule: a sum of more rows than this is implied by smaller sums.
                if origins.bit_count() <= eliminated + 1:
                    both = together(low.guard, high.guard)
                    if both is not None and region.allows(both):
                        entries = list(_cancel(low.entries, high.entries, unknown))
                        pending.append(Row(tuple(entries), low.signs & high.signs, both, origins))
            if len(pending) > tuning.ROWS:
                raise TooWide(f"elimination needs more than {tuning.ROWS:,} inequalities")


def _cheapest(rows: Sequence[Row]) -> int:
    def cost(unknown: int) -> tuple[bool, int]:
        entries = [row.entries[unknown] for row in rows if not row.entries[unknown].is_zero()]
        numbers = [entry.leading_coefficient() for entry in entries if entry.is_constant()]
        varying, positive = len(entries) - len(numbers), sum([number > 0 for number in numbers])
        return not entries, (positive + varying) * (len(entries) - positive) - len(numbers)

    return min(range(len(rows[0].entries) - 1), key=cost)


def _tidied(rows: Sequence[Row], region: SignRegion) -> list[Row]:
    """Divide out common factors, and drop each row that a copy with less behind it makes needless."""
    groups: dict[tuple[str, int], list[Row]] = {}
    for row in sorted(rows, key=lambda row: (row.origins.bit_count(), len(row.guard))):
        region.reals.budget.check()
        for plain in _divided(row, region):
            copies = groups.setdefault((str(plain.entries), plain.signs), [])
            if not any(
                copy.origins | plain.origins == plain.origins
                and together(copy.guard, plain.guard) == plain.guard
                for copy in copies
            ):
                copies.append(plain)
    return [row for copies in groups.values() for row in copies]


def _divided(row: Row, region: SignRegion) -> Iterator[Row]:
    ring = region.ring
    if all(entry.is_zero() for entry in row.entries[:-1]):
        yield row
        return
    common = reduce(Polynomial.gcd, row.entries, ring.zero)
    entries = [entry / common for entry in row.entries]
    scale = abs(next(entry for entry in entries if not entry.is_zero()).leading_coefficient())
    for case, sign in region.cases(common, row.guard):
        factor = 0 if sign == NULL else 1 / scale if sign == POSITIVE else -1 / scale
        yield row._replace(entries=tuple([entry * factor for entry in entries]), guard=case)
