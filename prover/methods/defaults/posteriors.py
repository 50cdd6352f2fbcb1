"""Whether an extension of a naive Bayes model has an open-minded model, and the range of its posterior.

The settled pieces multiply the prior odds by `S`, the product of their likelihood ratios. To inherit from one
piece alone is to say that `S` is that piece's ratio, so `n` such defaults give `S^(n-1) rest = 1`. To inherit
from the settled pieces in spite of uncertain ones is to say that these shift nothing, and since the shift
falls as the posterior rises, that too leaves one interval.
"""

from collections.abc import Callable
from fractions import Fraction
from math import prod
from typing import NamedTuple

from plg.prover.budget import Budget
from plg.prover.core.enclosure import Enclosure
from plg.prover.core.rounding import simplest_between
from plg.prover.methods.defaults.jeffrey import JeffreyRule
from plg.prover.methods.defaults.naive_bayes import NaiveBayes
from plg.semantics.errors import GaveUp
from plg.semantics.language.affine import ONE, ZERO
from plg.semantics.limits import search_gap

_ROOT_WIDTH = Fraction(1, 10**13)
_FAINTEST_SHIFT = Fraction(1, 10**18)


class _End(NamedTuple):
    """An end of an interval may be irrational, so it is known from outside and from inside."""

    outer: Fraction
    inner: Fraction


class _Touching(GaveUp):
    reason = "the defaults hold at most at the very edge of the stated intervals"


def posterior_range(model: NaiveBayes, budget: Budget, wanted: bool) -> Enclosure:
    """Return whether there is a model and, if it is `wanted`, the term's range."""
    if any(low > high for low, high in model.margins) or not (factor := _factor(model, budget)):
        return Enclosure(exists=False)
    low, high = (
        _End(*[prior * s / (1 - prior + prior * s) for s in end])
        for prior, end in zip(model.prior, factor, strict=True)
    )
    if not model.is_settled and not (wanted and model.uncertain and model.is_mixed):
        return Enclosure(exists=True)
    if model.uncertain and not (model.is_settled and all(piece.may_be_idle for piece in model.uncertain)):
        rule = JeffreyRule(model.uncertain, model.margins, budget)
        if not model.is_settled:
            low, high = _shifted(rule, low.outer, -1, budget), _shifted(rule, high.outer, 1, budget)
        elif not (_reaches(rule, low, 1, budget) and _reaches(rule, high, -1, budget)):
            return Enclosure(exists=False)
        elif wanted:
            low, high = _unshifted(rule, high, low, -1, budget), _unshifted(rule, low, high, 1, budget)
    if not wanted:
        return Enclosure(exists=True)
    attained = min(low.inner, high.inner), max(low.inner, high.inner)
    return Enclosure(low.outer, high.outer, attained, numerical=low.inner > high.inner, exists=True)


def _factor(model: NaiveBayes, budget: Budget) -> tuple[_End, _End] | None:
    """Return the range of `S`, or None if the defaults leave it no value."""
    others = [ends for value, ends in model.ratios.items() if value not in model.alone]
    least, most = (prod([ends[side] for ends in others], start=ONE) for side in (0, 1))
    ranges = [model.ratios[value] for value in model.alone] or [(least, most)]
    ranges += [(ONE, ONE)] * model.overall
    low, high = max(ends[0] for ends in ranges), min(ends[1] for ends in ranges)
    power = len(model.alone) - 1
    if low > high or (power >= 0 and not low**power * least <= 1 <= high**power * most):
        return None
    if power <= 0:
        return _End(low, low), _End(high, high)
    return (
        _last(lambda s: s**power * most - 1, high, low, budget),
        _last(lambda s: 1 - s**power * least, low, high, budget),
    )


def _last(room: Callable[[Fraction], Fraction], inner: Fraction, outer: Fraction, budget: Budget) -> _End:
    """Return where a monotone function falls below 0, on the way from `inner` to `outer`."""
    if room(outer) >= 0:
        return _End(outer, outer)
    if not room(inner):
        return _End(inner, inner)
    while abs(outer - inner) > _ROOT_WIDTH * min(outer, inner):
        budget.check(100)
        # The simplest fraction near the middle finds a rational root exactly.
        low, high = sorted((inner, outer))
        middle = simplest_between(low + (high - low) / 8, high - (high - low) / 8)
        if not (left := room(middle)):
            return _End(middle, middle)
        inner, outer = (middle, outer) if left > 0 else (inner, middle)
    return _End(outer, inner)


def _greatest_shift(rule: JeffreyRule, start: Fraction, sign: int, budget: Budget) -> Fraction:
    """Return a number with the sign of the greatest signed shift."""
    for least, most in rule.shifts(start, sign, budget):
        if least > 0 or most < 0 or least == most:
            return least
        if most - least < _FAINTEST_SHIFT:
            break
    raise _Touching


def _reaches(rule: JeffreyRule, end: _End, sign: int, budget: Budget) -> bool:
    """Whether the signed shift can be 0 or more, at the end where it is greatest."""
    if (shift := _greatest_shift(rule, end.inner, sign, budget)) > 0:
        return True
    if _greatest_shift(rule, end.outer, sign, budget) < 0:
        return False
    # With more pieces, the weights that just reach 0 may make some world impossible.
    if shift or len(rule.pieces) > 1 or end.inner in (ZERO, ONE):
        raise _Touching
    return True


def _unshifted(rule: JeffreyRule, start: _End, end: _End, sign: int, budget: Budget) -> _End:
    """Move an end in, until the signed shift there can be 0 or more."""
    if _greatest_shift(rule, end.outer, sign, budget) >= 0:
        return end
    found = _last(lambda w: _greatest_shift(rule, w, sign, budget), start.inner, end.outer, budget)
    return _End(found.outer, min(found.inner, end.inner) if sign > 0 else max(found.inner, end.inner))


def _shifted(rule: JeffreyRule, start: Fraction, sign: int, budget: Budget) -> _End:
    for shifts in rule.shifts(start, sign, budget):
        inner, outer = (start + sign * start * (1 - start) * shift for shift in shifts)
        if 0 <= outer <= 1 and abs(outer - inner) <= search_gap(outer) / 100:
            break
    return _End(outer, inner)
