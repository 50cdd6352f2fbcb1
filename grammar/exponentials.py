"""This module encloses constants that use `exp`, which are irrational, between short decimals."""

from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from fractions import Fraction

from plg.semantics import limits
from plg.semantics.language.ranges import Range

TOO_STEEP = f"`exp` takes a number from -{limits.EXPONENT:,} to {limits.EXPONENT:,}"
_GUARD_DIGITS = 60


def exp_range(power: Range) -> Range | None:
    """Return an interval that holds `exp(x)` for each `x` in another, or None if that is past the limit."""
    if not power.within(Range(Fraction(-limits.EXPONENT), Fraction(limits.EXPONENT))):
        return None
    assert power.lower is not None and power.upper is not None
    return Range(_exp(power.lower, ROUND_FLOOR), _exp(power.upper, ROUND_CEILING))


def _exp(power: Fraction, rounding: str) -> Fraction:
    if not power:
        return Fraction(1)
    # `1 - exp(x)` loses as many digits as a small `x` has zeros.
    zeros = max(0, power.denominator.bit_length() - power.numerator.bit_length()) // 3
    context = Context(_GUARD_DIGITS + zeros, rounding)
    nearest = context.exp(_decimal(power, context))  # `exp` ignores the direction of rounding
    return Fraction(context.next_minus(nearest) if rounding == ROUND_FLOOR else context.next_plus(nearest))


def _decimal(value: Fraction, context: Context) -> Decimal:
    return context.divide(value.numerator, value.denominator)


def outward(value: Range) -> tuple[Fraction, Fraction]:
    """Return the ends of a finite interval, rounded outward unless they are equal."""
    assert value.lower is not None and value.upper is not None
    if value.lower == value.upper:
        return value.lower, value.upper
    return _rounded(value.lower, ROUND_FLOOR), _rounded(value.upper, ROUND_CEILING)


def _rounded(value: Fraction, rounding: str) -> Fraction:
    """A probability near 1 keeps the digits of its complement."""
    if Fraction(1, 2) < value < 1:
        return 1 - _rounded(1 - value, ROUND_CEILING if rounding == ROUND_FLOOR else ROUND_FLOOR)
    return Fraction(_decimal(value, Context(limits.ROUNDED_DIGITS, rounding)))
