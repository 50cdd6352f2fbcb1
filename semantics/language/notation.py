"""This module writes names and numbers as .plg text, which parses back to the same meaning."""

from decimal import Decimal
from fractions import Fraction

RESERVED = frozenset({"not", "and", "or", "xor", "true", "false"})


def name_text(name: str) -> str:
    return name if name.isidentifier() and name.lower() not in RESERVED else f"`{name}`"


def value_text(value: str) -> str:
    """Write a variable's value or a domain's member, where any word or whole number will do."""
    return value if value.isidentifier() or (value.isascii() and value.isdigit()) else f"`{value}`"


def number_text(value: Fraction) -> str:
    """Return the exact value: a decimal where one ends, and otherwise a fraction."""
    places = value.denominator.bit_length()
    digits, rest = divmod(abs(value.numerator) * 10**places, value.denominator)
    if rest or value.denominator == 1:
        return str(value)
    while digits % 10 == 0:
        digits, places = digits // 10, places - 1
    return str(Decimal((value < 0, Decimal(digits).as_tuple().digits, -places))).lower()
