"""Numbers are written for people and for JSON. A rounded one is marked `~`, unless it was rounded outward."""

import sys
from collections.abc import Container
from decimal import MAX_EMAX, MIN_EMIN, ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Context, Decimal
from fractions import Fraction
from math import inf, nextafter

from plg.settings import EXACT_DIGITS, READABLE_DENOMINATOR, SIGNIFICANT_DIGITS

_DISTANCE_DIGITS, _MOST_NINES = 3, 12


def _rounded(value: Fraction, digits: int, rounding: str = ROUND_HALF_EVEN) -> Decimal:
    context = Context(digits, rounding, MIN_EMIN, MAX_EMAX)
    return context.divide(value.numerator, value.denominator).normalize(context)


def _decimal_text(value: Decimal) -> str:
    return format(value, "f" if -7 < value.adjusted() < EXACT_DIGITS else "e")


def rounded_text(value: Fraction, rounding: str = ROUND_HALF_EVEN) -> str:
    """Nearly certain is not certain, so a value near 1 keeps some digits of its distance from 1."""
    zeros = -_rounded(1 - value, _DISTANCE_DIGITS).adjusted() - 1
    if zeros <= _MOST_NINES:
        return _decimal_text(
            _rounded(value, max(SIGNIFICANT_DIGITS, zeros + _DISTANCE_DIGITS + (value > 1)), rounding)
        )
    distance = _rounded(value - 1, _DISTANCE_DIGITS, rounding)
    return f"1 {'-' if value < 1 else '+'} {_decimal_text(distance.copy_abs())}"


def is_readable(value: Fraction) -> bool:
    return value.denominator <= READABLE_DENOMINATOR and abs(value.numerator) < 10**EXACT_DIGITS


def exact_text(value: Fraction) -> str:
    """Write a short decimal, else a readable fraction, else `~` and a rounded decimal."""
    decimal = _rounded(value, EXACT_DIGITS)
    if Fraction(decimal) == value:
        return _decimal_text(decimal)
    if is_readable(value):
        return str(value)
    return f"~{rounded_text(value)}"


def decimal_text(value: Fraction) -> str:
    text = exact_text(value)
    return f"~{rounded_text(value)}" if "/" in text else text


def pair_text(lower: str, upper: str) -> str:
    return lower if lower == upper else f"[{lower}, {upper}]"


def range_text(
    lower: Fraction | None,
    upper: Fraction | None,
    *,
    exact: Container[Fraction],
    nearest: bool,
    fractions: bool = True,
) -> str:
    """`exact` holds the ends that are the truth itself.

    `nearest` says that the others are close to it; otherwise they are rounded outward.
    """

    def end(value: Fraction, outward: str) -> str:
        if value in exact:
            return exact_text(value) if fractions else decimal_text(value)
        return f"~{rounded_text(value)}" if nearest else rounded_text(value, outward)

    return pair_text(
        "-inf" if lower is None else end(lower, ROUND_FLOOR),
        "inf" if upper is None else end(upper, ROUND_CEILING),
    )


def fraction_text(value: Fraction) -> str:
    """Write `n/d` at any length. Python refuses to print a long `int`, but prints a `Decimal`."""
    numerator = f"{Decimal(value.numerator):f}"
    return numerator if value.denominator == 1 else f"{numerator}/{Decimal(value.denominator):f}"


def as_float(value: Fraction | None, towards: float = 0) -> float | None:
    """Return the nearest float, or with `towards` of -1 or 1 the nearest on that side, if there is one."""
    if value is None:
        return None
    largest = Fraction(sys.float_info.max)
    number = float(max(-largest, min(value, largest)))
    if (towards < 0 and number > value) or (towards > 0 and number < value):
        number = nextafter(number, towards * inf)
    return None if abs(number) == inf else number
