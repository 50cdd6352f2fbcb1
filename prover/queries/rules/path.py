"""This module follows the maximum-entropy model itself to tiny ε, in multiprecision.

With δ = ε/(1 - ε), a rule says E[f] ≤ 0, where f is 1 if it is broken and -δ if it is verified. The
model is p ∝ exp(-θ·f) for the θ ≥ 0 that minimises the sum of those terms. Newton's method finds θ for
δ = 2^-k, starting from where the last two values of k point. Terms of every size can decide, so the
precision spans them all. What is read from the path is numerical: it has no exact check.

A rule's slack can be ε times (a number of worlds minus log(1/ε)), so a path may run straight for hundreds
of digits and then turn. The turn shows long before as a growing bend in that slack, or in a θ. So a
reading counts only when every rule's margin, and not just the query, has settled to ε^κ log(1/ε)^m.
"""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import cache
from itertools import pairwise
from math import ceil, inf, log
from typing import Any, NamedTuple

import flint

from plg.prover.budget import Budget
from plg.prover.core.precision import precision
from plg.prover.queries.rules import tuning
from plg.prover.queries.rules.kinds import Kind
from plg.semantics.errors import GaveUp

# Only the midpoints of flint's balls are used. Its stubs leave most of these operations out.
arb: Any = flint.arb
arb_mat: Any = flint.arb_mat
_GUARD_BITS = 192


class _Diverged(GaveUp):
    reason = "Newton's method did not converge"


class Trend(NamedTuple):
    direction: int  # 1 or -1 when the log-odds grow without bound that way, and 0 when they converge
    limit: Fraction | None  # of the probability, where it is known closely
    shape: str = ""  # what drives them, when they do not converge


class Margin(NamedTuple):
    """This is how far a rule is from turning active or passive, on a scale that goes to -∞ there."""

    active: bool
    size: Any


class Path:
    def __init__(self, kinds: Sequence[Kind]) -> None:
        self.kinds, self._size = kinds, len(kinds[0].fates)
        self._points: dict[int, list[Any]] = {0: [arb(0)] * self._size}  # θ for each k so far
        self._margins: dict[int, list[Margin | None]] = {}  # None for a rule that is just met at no cost

    def trend(self, good: Sequence[Kind], bad: Sequence[Kind], last: int, budget: Budget) -> Trend | None:
        """Say where the odds of the first kinds against the second go, if that is clear by k = `last`."""
        for stops in self._readings(last, budget):
            with precision(_GUARD_BITS):
                odds = [self._mass(good, k, budget) / self._mass(bad, k, budget) for k in stops]
                drifts = [float((later / earlier).log()) for earlier, later in pairwise(odds)]
                mantissa, exponent = (odds[-1] / (1 + odds[-1])).mid().man_exp()
            if abs(drifts[-1]) < tuning.SETTLED:
                value = int(mantissa) * Fraction(2) ** int(exponent)
                near = value.limit_denominator(tuning.LIMIT_DENOMINATOR)
                return Trend(
                    0, near if abs(near - value) < tuning.SETTLED * value else Fraction(float(value))
                )
            if all(drifts) and (found := _slow_trend(drifts, stops[-1])):
                return found
        return None

    def exponents(self, last: int, budget: Budget) -> list[Fraction | None]:
        """Give each κ for which two three-point fits of ε^κ log(1/ε)^m give the same simple fraction."""
        found: list[Fraction | None] = [None] * self._size
        for stops in self._readings(last, budget):
            for rule in range(self._size):
                with precision(_GUARD_BITS):
                    rises = [float(self._points[b][rule] - self._points[a][rule]) for a, b in pairwise(stops)]
                fits = [(rises[n + 1] - rises[n]) / (stops[n] * log(2)) for n in (0, 1)]
                near = Fraction(fits[1]).limit_denominator(tuning.EXPONENT_DENOMINATOR)
                found[rule] = near if all(abs(fit - near) < tuning.EXPONENT_ERROR for fit in fits) else None
            if None not in found:
                break
        return found

    def _readings(self, last: int, budget: Budget) -> Iterator[list[int]]:
        """Yield runs of four values of k, each twice the one before, over which the whole path is steady."""
        k = tuning.FIRST_READING
        while k <= last:
            try:
                self._reach(k, budget)
            except _Diverged:
                return
            stops = [k // 8, k // 4, k // 2, k]
            if all(
                _steady(margins, k) for margins in zip(*map(self._margins.__getitem__, stops), strict=True)
            ):
                yield stops
            k *= 2

    def _mass(self, kinds: Sequence[Kind], k: int, budget: Budget) -> Any:
        budget.check()
        return sum(map(_weigher(self._points[k], k), kinds))

    def _reach(self, target: int, budget: Budget) -> None:
        while (last := max(self._points)) < target:
            k = next((stop for stop in tuning.EARLY_STOPS if stop > last), 2 * last)
            before = max([earlier for earlier in self._points if earlier < last], default=-1)
            theta, old = self._points[last], self._points.get(before, self._points[last])
            spread = sum(map(float, theta)) * k / max(last, 1) / log(2)
            bits = ceil(spread) + 4 * k + _GUARD_BITS
            with precision(bits + _GUARD_BITS):
                ahead = [
                    (t + (t - o) * (k - last) / (last - before)).mid()
                    for t, o in zip(theta, old, strict=True)
                ]
                self._points[k] = self._solve([t if t > 0 else arb(0) for t in ahead], k, bits, budget)

    def _solve(self, theta: list[Any], k: int, bits: int, budget: Budget) -> list[Any]:
        batches, ridge = _batches(self.kinds, k, budget), arb(2) ** -bits
        is_read = k >= tuning.FIRST_READING // 8
        # A step leaves an error of about its square, which must be well below the least margin that counts.
        enough = arb(2) ** -(2 * k + 64) if is_read else arb(tuning.ROUGH_STEP)
        for _ in range(tuning.NEWTON_STEPS):
            pull, hessian = arb_mat(self._size, 1), arb_mat(self._size, self._size)
            mass = _weigher(theta, k)
            for batch in batches:
                budget.check(2 * len(batch.kinds) * self._size)
                masses = list(map(mass, batch.kinds))
                pull += batch.across * _column(masses)
                hessian += batch.curvature(masses)
            for rule in range(self._size):  # rules may be linearly dependent
                hessian[rule, rule] *= 1 + ridge
            step = _bounded_step(hessian.mid(), pull.entries(), theta, ridge / 2**64, budget)
            falls = [fall for batch in batches for fall in (batch.features * _column(step)).mid().entries()]
            length = min(1.0, tuning.NEWTON_RISE / max(-float(min(falls)), 1e-9))
            theta = [(t + s * length).mid() for t, s in zip(theta, step, strict=True)]
            if max(map(abs, falls)) < enough:
                room = (hessian * _column(step) - pull).entries()
                self._margins[k] = [_margin(t, room[r] / hessian[r, r], k) for r, t in enumerate(theta)]
                return theta
        raise _Diverged


class _Batch:
    """A batch has so few kinds that one matrix product neither fills memory nor outlasts a budget."""

    def __init__(self, kinds: Sequence[Kind], k: int) -> None:
        self.kinds, self._verified = kinds, -(arb(2) ** -k)
        self.features = self._scaled([arb(1)] * len(kinds))
        self.across = self.features.transpose()

    def _scaled(self, factors: Sequence[Any]) -> Any:
        zero = arb(0)
        values = [(zero, factor * self._verified, factor) for factor in factors]  # by fate
        entries = [value[fate] for kind, value in zip(self.kinds, values, strict=True) for fate in kind.fates]
        return arb_mat(len(self.kinds), len(self.kinds[0].fates), entries)

    def curvature(self, masses: Sequence[Any]) -> Any:
        return self.across * self._scaled(masses)


def _weigher(theta: Sequence[Any], k: int) -> Callable[[Kind], Any]:
    """A kind's mass is a product over its rules. Kinds share runs of fates, and exp is slow."""
    factors = [(arb(1), (t * arb(2) ** -k).exp(), (-t).exp()) for t in theta]  # by fate

    def product(start: int, fates: tuple[int, ...]) -> Any:
        half = len(fates) // 2
        return (
            run(start, fates[:half]) * run(start + half, fates[half:]) if half else factors[start][fates[0]]
        )

    run = cache(product)
    return lambda kind: (kind.worlds * product(0, kind.fates)).mid()


def _batches(kinds: Sequence[Kind], k: int, budget: Budget) -> list[_Batch]:
    batches = []
    for start in range(0, len(kinds), tuning.BATCH_KINDS):
        budget.check()
        batches.append(_Batch(kinds[start : start + tuning.BATCH_KINDS], k))
    return batches


def _margin(theta: Any, slack: Any, k: int) -> Margin | None:
    least = arb(2) ** -(4 * k + 32)
    if theta > least:
        return Margin(True, theta.expm1().log().mid())
    return Margin(False, slack.mid().log().mid()) if slack.mid() > least else None


def _steady(margins: Sequence[Margin | None], k: int) -> bool:
    """Say whether a margin is linear in k but for a term in log k, or one that dies away."""
    known = [margin for margin in margins if margin]
    if len(known) < len(margins) or len({margin.active for margin in known}) > 1:
        return not known
    with precision(_GUARD_BITS):
        rises = [later.size - earlier.size for earlier, later in pairwise(known)]
        before, bend = (float(2 * earlier - later) for earlier, later in pairwise(rises))
    if abs(bend) < tuning.SETTLED:
        return True
    ratio = bend / before if before and k >= tuning.LATE_READING else inf
    return 0.1 < ratio < 0.8 or (abs(bend) > 0.1 and 0.8 <= ratio < 1.1)


def _slow_trend(drifts: Sequence[float], k: int) -> Trend | None:
    """As k doubles, the drift doubles under a power of ε, stays under a log, and halves under 1/log."""
    ratios, last = [later / earlier for earlier, later in pairwise(drifts)], drifts[-1]
    direction, late = 1 if last > 0 else -1, k >= tuning.LATE_READING
    if abs(last) > 2 and all(1.9 < ratio < 2.1 or (late and ratio > 1.5) for ratio in ratios):
        return Trend(direction, Fraction(direction > 0), "a power of ε")
    if late and abs(last) > 0.15 and all(0.93 < ratio < 1.1 for ratio in ratios):
        return Trend(direction, Fraction(direction > 0), "a factor of log(1/ε)")
    if late and abs(last) < 0.05 and all(0.1 < ratio < 0.75 for ratio in ratios):
        return Trend(0, None)
    return None


def _column(entries: Sequence[Any]) -> Any:
    return arb_mat(len(entries), 1, entries)


def _bounded_step(hessian: Any, pull: list[Any], theta: list[Any], noise: Any, budget: Budget) -> list[Any]:
    """Find the Newton step that keeps θ ≥ 0, by Lawson and Hanson's active sets. `pull` is -gradient."""
    rules = range(len(theta))
    step, free = [arb(0) for _ in rules], [rule for rule in rules if theta[rule] > 0]
    for _ in range(20 * len(theta)):
        budget.check(4 * len(theta) ** 2)
        if free:
            bent = (hessian * _column(step)).entries()
            block = arb_mat([[hessian[row, column] for column in free] for row in free])
            try:
                moves = block.solve(
                    _column([pull[r] - bent[r] for r in free]).mid(), algorithm="approx"
                ).entries()
            except ZeroDivisionError:
                raise _Diverged from None
            walls = [
                ((-(theta[r] + step[r]) / move).mid(), r)
                for r, move in zip(free, moves, strict=True)
                if move < 0
            ]
            length, wall = min([*walls, (arb(1), -1)], key=lambda pair: pair[0])
            for rule, move in zip(free, moves, strict=True):
                step[rule] = (step[rule] + length * move).mid()
            if wall >= 0:
                step[wall] = (-theta[wall]).mid()
                free.remove(wall)
                continue
        bent = (hessian * _column(step)).entries()
        gains = [(((pull[r] - bent[r]) / hessian[r, r]).mid(), r) for r in rules if r not in free]
        _, rule = max([*gains, (noise.mid(), -1)], key=lambda pair: pair[0])
        if rule < 0:
            return step
        free.append(rule)
    raise _Diverged
