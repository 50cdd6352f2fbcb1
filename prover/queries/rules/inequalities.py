"""Exact elimination of variables decides whether linear inequalities have a common solution.

This is conflict resolution (Korovin, Tsiskaridze and Voronkov 2009): Fourier–Motzkin elimination that
combines two inequalities only when they leave a variable no room, given the values of those before it.
Each inequality carries the set of reasons that it rests on, as the bits of an integer.
"""

from collections.abc import Mapping
from fractions import Fraction
from math import floor, gcd
from typing import NamedTuple

from plg.prover.budget import Budget

type Rational = Fraction | int


class _BoundRow(NamedTuple):
    """`lead * x + rest + constant >= 0`, where x comes after every variable of the rest."""

    lead: int
    rest: dict[int, int]
    constant: int
    strict: bool
    reasons: int


class Inequalities:
    def __init__(self) -> None:
        self._place: dict[int, int] = {}
        self._rows: list[list[_BoundRow]] = []  # by the place of their last variable
        self._values: list[Rational] = []
        self._sound = 0  # the rows of the places before this one are met
        self._absurd: list[int] = []  # the reasons of rows with no variable that are false

    def __getitem__(self, variable: int) -> Rational:
        return self._values[self._place[variable]]

    def __contains__(self, variable: int) -> bool:
        return variable in self._place

    def add(
        self, terms: Mapping[int, int], constant: Rational, strict: bool = False, reasons: int = 0
    ) -> None:
        """Require the terms plus the constant to be at least 0, or above it."""
        for variable in terms:
            if variable not in self._place:
                self._place[variable] = len(self._rows)
                self._rows.append([])
                self._values.append(0)
        scaled = {self._place[variable]: weight * constant.denominator for variable, weight in terms.items()}
        self._file(scaled, constant.numerator, strict, reasons)

    def retract(self, reasons: int) -> None:
        """Forget what rests on any of these reasons."""
        self._rows = [[row for row in rows if not row.reasons & reasons] for rows in self._rows]
        self._absurd = [absurd for absurd in self._absurd if not absurd & reasons]

    def conflict(self, budget: Budget) -> int | None:
        """Return the reasons why there is no solution, or None when the variables hold one."""
        while not self._absurd and self._sound < len(self._rows):
            if self._met(self._sound):
                self._sound += 1
            else:
                budget.check()
                self._assign(self._sound)
        return min(self._absurd, default=None)

    def _file(self, terms: dict[int, int], constant: int, strict: bool, reasons: int) -> None:
        common = gcd(constant, *terms.values()) or 1
        rest = {place: weight // common for place, weight in terms.items() if weight}
        if rest:
            last = max(rest)
            self._rows[last].append(_BoundRow(rest.pop(last), rest, constant // common, strict, reasons))
            self._sound = min(self._sound, last)
        elif constant < 0 or (strict and constant == 0):
            self._absurd.append(reasons)

    def _met(self, place: int) -> bool:
        values = self._values
        for lead, rest, constant, strict, _ in self._rows[place]:
            total = constant + lead * values[place]
            for x, weight in rest.items():
                total += weight * values[x]
            if total < 0 or (strict and not total):
                return False
        return True

    def _assign(self, place: int) -> None:
        values = self._values
        ends: dict[bool, tuple[Rational, _BoundRow]] = {}  # the tightest from below, and from above (negated)
        for row in self._rows[place]:
            need: Rational = -row.constant - sum([weight * values[x] for x, weight in row.rest.items()])
            if abs(row.lead) != 1:
                need = Fraction(need, abs(row.lead))
            known = ends.get(row.lead > 0)
            if known is None or (need, row.strict) > (known[0], known[1].strict):
                ends[row.lead > 0] = need, row

        def fits(value: Rational) -> bool:
            room = [((value if below else -value) - need, row.strict) for below, (need, row) in ends.items()]
            return all(gap > 0 or (gap == 0 and not strict) for gap, strict in room)

        tries: list[Rational] = []
        for below, (need, _) in sorted(ends.items(), reverse=True):
            tries += [value if below else -value for value in (-floor(-need), floor(need) + 1)]
        if len(ends) == 2:
            tries.append(Fraction(ends[True][0] - ends[False][0], 2))
        for value in tries:
            if fits(value):
                values[place], self._sound = value.numerator if value.denominator == 1 else value, place + 1
                return
        low, high = ends[True][1], ends[False][1]
        terms = {x: weight * -high.lead for x, weight in low.rest.items()}
        for x, weight in high.rest.items():
            terms[x] = terms.get(x, 0) + weight * low.lead
        constant = low.constant * -high.lead + high.constant * low.lead
        self._file(terms, constant, low.strict or high.strict, low.reasons | high.reasons)
