"""This module works out the Wilson score interval for a rate, as `ci(k, n)` states it.

Its ends are the rates p at which (k - np)² = z² np(1 - p), for the normal quantile z (Wilson, 1927).
"""

from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal, localcontext
from fractions import Fraction

from plg.semantics.errors import InputError

CONFIDENCE = Fraction(95, 100)
_DIGITS = 6  # of an end, or of its distance from 1
_SLACK = 1 + 1e-12  # covers the error of a quantile in floating point
_LEAST_TAIL = 1e-300


def check_confidence(confidence: Fraction) -> None:
    if not (confidence > 0 and 1 - confidence > _LEAST_TAIL):
        raise InputError("a confidence lies strictly between 0 and 1", remedy="write 0.95 or 95%")


def wilson_interval(
    hits: Fraction, total: Fraction, confidence: Fraction = CONFIDENCE
) -> tuple[Fraction, Fraction]:
    """Return the interval, rounded outward."""
    from statistics import NormalDist

    check_confidence(confidence)
    if hits.denominator != 1 or total.denominator != 1 or not 0 <= hits <= total or not total:
        message = "`ci(k, n)` takes whole numbers, for k cases out of n, with n at least 1"
        raise InputError(message, remedy="write `ci(12, 340)`, or `ci(12, 340, 99%)` for another confidence")
    z = Decimal(-NormalDist().inv_cdf(float(1 - confidence) / 2) * _SLACK + 1e-15)
    k, n = int(hits), int(total)
    return _lower_end(k, n, z), 1 - _lower_end(n - k, n, z)


def _lower_end(k: int, n: int, z: Decimal) -> Fraction:
    with localcontext(Context(prec=40)):
        # Neither form subtracts, so each keeps its digits at its own end of the scale.
        root = z * (Decimal(k * (n - k)) / n + z * z / 4).sqrt()
        end = Decimal(k * k) / n / (k + z * z / 2 + root)
        rest = (n - k + z * z / 2 + root) / (n + z * z)
    if end < rest:
        return Fraction(Context(_DIGITS, ROUND_FLOOR).plus(end))
    return 1 - Fraction(Context(_DIGITS, ROUND_CEILING).plus(rest))
