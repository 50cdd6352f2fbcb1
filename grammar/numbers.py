"""This module reads numbers as exact rationals, within the limit on their size."""

import re
from fractions import Fraction

from plg.semantics import limits

TOO_LONG = f"this number needs more than the limit of {limits.NUMBER_DIGITS:,} digits"
MARGINS = "write `P(a) = 0.3 ± 0.1` for an interval, or `-` to subtract"
_LARGEST: int = 10**limits.NUMBER_DIGITS
# As a decimal, a fraction within the limit can take log2(10) times as many digits.
_LONGEST_SPELLING = 4 * limits.NUMBER_DIGITS


def fits(value: Fraction) -> bool:
    return abs(value.numerator) <= _LARGEST and value.denominator <= _LARGEST


def numeric_value(word: str) -> Fraction | None:
    """Return the number that a variable's value or a domain's member spells, if it spells one."""
    if not (found := re.fullmatch(r"(-?)((?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?%?)", word)):
        return None
    value = number_value(found[2])
    return -value if value and found[1] else value


def number_value(spelling: str) -> Fraction | None:
    """Return the value of a number token, or None if it is past the limit."""
    if len(spelling) > _LONGEST_SPELLING:
        return None
    shift = 0
    if spelling.endswith("%"):
        spelling, shift = spelling[: max(map(spelling.rfind, "0123456789")) + 1], -2
    mantissa, _, exponent = spelling.lower().partition("e")
    whole, _, decimals = mantissa.replace("·", ".").replace("⋅", ".").partition(".")
    if exponent:
        shift += int(exponent.replace("−", "-").replace("–", "-"))
    if abs(shift) > _LONGEST_SPELLING:
        return None
    digits, shift = int(whole + decimals), shift - len(decimals)
    value = Fraction(digits, 10**-shift) if shift < 0 else Fraction(digits * 10**shift)
    return value if fits(value) else None
