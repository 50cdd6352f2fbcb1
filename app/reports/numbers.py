"""Numbers for people and for JSON. A rounded value is marked `~`, unless it was rounded outward."""

import sys
from collections.abc import Container
from decimal import MAX_EMAX, MIN_EMIN, ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Context, Decimal
from fractions import Fraction
from math import inf, nextafter

from plg.settings import EXACT_DIGITS, READABLE_DENOMINATOR, SIGNIFICANT_DIGITS


def _rounded(value: Fraction, digits: int, rounding: str = ROUND_HALF_EVEN) -> Decimal:
    context = Context(digits, rounding, MIN_EMIN, MAX_EMAX)
    return context.divide(value.numerator, value.denominator).normalize(context)


def _decimal_text(value: Decimal) -> str:
    return format(value, "f" if -7 < value.adjusted() < EXACT_DIGITS else "e")


def rounded_text(value: Fraction, rounding: str = ROUND_HALF_EVEN) -> str:
    return _decimal_text(_rounded(value, SIGNIFICANT_DIGITS, rounding))


def is_readable(value: Fraction) -> bool:
    return value.denominator <= READABLE_DENOMINATOR and abs(value.numerator) < 10**EXACT_DIGITS


def exact_text(value: Fraction) -> str:
    """An exact value: a short decimal, else a readable fraction, else `~` and a rounded decimal."""
    decimal = _rounded(value, EXACT_DIGITS)
    if Fraction(decimal) == value:
        return _decimal_text(decimal)
    if is_readable(value):
        return str(value)
    shown = rounded_text(value)
    # Nearly certain is not certain.
    return f"~{_decimal_text(decimal) if shown == '1' else shown}"


def pair_text(lower: str, upper: str) -> str:
    return lower if lower == upper else f"[{lower}, {upper}]"


def range_text(
    lower: Fraction | None, upper: Fraction | None, *, exact: Container[Fraction], nearest: bool
) -> str:
    """`exact` holds the ends that are the truth itself.

    `nearest` says that the others are close to it; otherwise they are rounded outward.
    """

    def end(value: Fraction, outward: str) -> str:
        if value in exact:
            return exact_text(value)
        return f"~{rounded_text(value)}" if nearest else rounded_text(value, outward)

    return pair_text(
        "-inf" if lower is None else end(lower, ROUND_FLOOR),
        "inf" if upper is None else end(upper, ROUND_CEILING),
    )


def fraction_text(value: Fraction) -> str:
    """`n/d` at any length. Python refuses to print a long `int`, but prints a `Decimal`."""
    numerator = f"{Decimal(value.numerator):f}"
    return numerator if value.denominator == 1 else f"{numerator}/{Decimal(value.denominator):f}"


def as_float(value: Fraction | None, towards: float = 0) -> float | None:
    """The nearest float, or with `towards` of -1 or 1 the nearest on that side. None if there is none."""
    if value is None:
        return None
    largest = Fraction(sys.float_info.max)
    number = float(max(-largest, min(value, largest)))
    if (towards < 0 and number > value) or (towards > 0 and number < value):
        number = nextafter(number, towards * inf)
    return None if abs(number) == inf else number
