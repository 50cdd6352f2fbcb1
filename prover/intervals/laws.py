"""These laws follow Frisch and Haddawy's anytime deduction and Gilio's bounds.

Every quantity is a lower bound: an upper bound on `P(a | c)` is a lower bound on `P(not a | c)`. A law
takes its premises' bounds and gives the conclusion's, with the multiplier of each premise that proves
it (see the checker), or None when it has nothing to say. No law divides by a probability, only by a
bound on one, so each holds even where a premise's condition is impossible.
"""

from collections.abc import Callable, Sequence
from fractions import Fraction
from math import floor

from plg.prover.intervals import tuning
from plg.semantics.language.affine import ONE, ZERO

type Conclusion = tuple[Fraction, Sequence[Fraction]] | None
type Arithmetic = Callable[..., Conclusion]


def shortened(bound: Fraction) -> Fraction:
    """Round a long bound down, keeping the leading digits of its distance from 0 or from 1."""
    if bound.denominator.bit_length() <= tuning.LONG_BITS:
        return bound
    zeros = (bound.denominator.bit_length() - min(bound, 1 - bound).numerator.bit_length()) * 3 // 10
    scale = 10 ** min(tuning.KEPT_DIGITS + zeros, tuning.MOST_PLACES)
    return Fraction(floor(bound * scale), scale)


def same(x: Fraction) -> Conclusion:
    return x, (ONE,)


def where_possible(bound: Fraction, *weights: Fraction) -> Conclusion:
    """Return the same bound, once the premise's condition is known to be possible."""
    return (bound, (ONE,) * (1 + len(weights))) if all(weights) else None


def odds_times(ratio: Fraction) -> Arithmetic:
    return lambda prior: _by_odds(ratio * prior, 1 - prior, ONE)


def added(*bounds: Fraction) -> Conclusion:
    """Add up disjoint parts of the event."""
    return sum(bounds, ZERO), (ONE,) * len(bounds)


def frechet(*bounds: Fraction) -> Conclusion:
    """Apply Fréchet's bound: the events cannot all hold without this one, or count it `n - 1` times over."""
    return sum(bounds, ONE) - len(bounds), (ONE,) * len(bounds)


def exchanged(pivot: Fraction, gained: Fraction, not_lost: Fraction) -> Conclusion:
    """Apply `P(a) = P(b) + P(a, not b) - P(not a, b)`."""
    return pivot + gained + not_lost - 1, (ONE, ONE, ONE)


def weighted(constant: Fraction, weights: Sequence[Fraction]) -> Arithmetic:
    def conclude(*bounds: Fraction) -> Conclusion:
        return sum([weight * bound for weight, bound in zip(weights, bounds, strict=True)], constant), weights

    return conclude


def at_least(count: int) -> Arithmetic:
    """Bound "at least `count` hold" by Markov's inequality on the likeliest few (Rüger's bound)."""

    def conclude(*bounds: Fraction) -> Conclusion:
        order = sorted(range(len(bounds)), key=bounds.__getitem__, reverse=True)
        best, taken, total = ZERO, 0, ZERO
        for size, position in enumerate(order, 1):
            total += bounds[position]
            if size >= count and (value := (total - count + 1) / (size - count + 1)) > best:
                best, taken = value, size
        if not taken:
            return None
        share, used = ONE / (taken - count + 1), set(order[:taken])
        return best, [share if position in used else ZERO for position in range(len(bounds))]

    return conclude


def total(inside: Fraction, outside: Fraction, weight: Fraction, rest: Fraction) -> Conclusion:
    """Bound `P(a)` from `P(a | b)`, `P(a | not b)`, `P(b)` and `P(not b)`. It gives System P's Cut."""
    gap = inside - outside
    if gap >= 0:
        return outside + gap * weight, (ONE, ONE, gap, ZERO)
    return inside - gap * rest, (ONE, ONE, ZERO, -gap)


def total_over_cells(*bounds: Fraction) -> Conclusion:
    """Bound `P(a)` from each `P(a | cell)`, then each `P(cell)`, then each `P(not cell)`."""
    count = len(bounds) // 3
    values, weights, rests = bounds[:count], bounds[count : 2 * count], bounds[2 * count :]
    # The worst model gives all spare weight to the lowest values; `level` is where it runs out.
    spare, level = 1 - sum(weights, ZERO), ZERO
    for level, weight, rest in sorted(zip(values, weights, rests, strict=True)):  # noqa: B007
        spare -= 1 - rest - weight
        if spare <= 0:
            break
    above = [max(value - level, ZERO) for value in values]
    below = [max(level - value, ZERO) for value in values]
    for up, down, weight, rest in zip(above, below, weights, rests, strict=True):
        level += up * weight - down * (1 - rest)
    return level, [ONE] * count + above + below


def component(overall: Fraction, not_outside: Fraction, weight: Fraction, rest: Fraction) -> Conclusion:
    """Solve total probability for `P(a | b)`, from `P(a)`, `P(not a | not b)`, `P(b)` and `P(not b)`."""
    gap = overall + not_outside - 1
    if gap < 0:
        return (overall + gap * (1 - weight) / weight, (ONE, ONE, -gap / weight, ZERO)) if weight else None
    if rest == 1:
        return None
    return overall + gap * rest / (1 - rest), (ONE, ONE, ZERO, gap / (1 - rest))


def modus_tollens(overall: Fraction, not_inside: Fraction, not_outside: Fraction) -> Conclusion:
    """Solve total probability for `P(b)`, from `P(a)`, `P(not a | b)` and `P(not a | not b)`."""
    excess = overall + not_outside - 1
    if excess <= 0:
        return None
    share = 1 / max(not_outside - not_inside, excess)
    return excess * share, (share, share, share)


def _by_odds(in_favour: Fraction, against: Fraction, *multipliers: Fraction) -> Conclusion:
    scale = in_favour + against
    return (in_favour / scale, [multiplier / scale for multiplier in multipliers]) if in_favour else None


def conditioned(joint: Fraction, not_rival: Fraction) -> Conclusion:
    """Bound `P(a | b)` from `P(a, b)` and `P(a or not b)`."""
    if not_rival == 1:
        return ONE, (ZERO, ONE)
    return _by_odds(joint, 1 - not_rival, 1 - not_rival, joint)


def bayes(likelihood: Fraction, prior: Fraction, not_rival: Fraction) -> Conclusion:
    """Bound `P(h | e)` from `P(e | h)`, `P(h)` and `P(not e | not h)`, by odds and likelihood ratio."""
    rival = 1 - not_rival
    against, in_favour = rival * (1 - prior), likelihood * prior
    return _by_odds(in_favour, against, against, rival * likelihood, in_favour)


def chained(first: Fraction, second: Fraction) -> Conclusion:
    """Bound the odds of `a` against `c`, from those of `a` against `b` and of `b` against `c`."""
    return _by_odds(first * second, (1 - first) * (1 - second), 1 - second, first)


def disjoined(first: Fraction, second: Fraction) -> Conclusion:
    """Bound `P(c | a or b)` from `P(c | a)` and `P(c | b)`: System P's Or."""
    return _by_odds(first * second, first + second - 2 * first * second, second, first)
