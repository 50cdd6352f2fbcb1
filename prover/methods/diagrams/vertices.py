"""The least expectation over a box of chances, by branch and bound over its vertices.

An expectation is linear in each chance, so it is least at a vertex. Letting each node of the diagram choose
its own end gives a bound in one pass, which is exact where all the nodes of a level agree, as they do on a
monotone formula. Where they disagree, the search branches. It fixes a chance outright where the other end
would lose more than the gap, by the performance difference lemma (Kakade and Langford 2002).

Rounding is monotone, so a pass in doubles is a sound bound once each leaf is lowered by the relative error
that one path can gather.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction
from heapq import heappop, heappush
from itertools import count
from typing import NamedTuple

import numpy as np

from plg.prover.budget import Budget
from plg.prover.core.matrix import Exacts, Floats, Mask
from plg.prover.methods.diagrams.passes import Passes, Point

_UNDERFLOW = 1e-290  # more than all that can be lost among numbers too small for a double


class Box(NamedTuple):
    lowers: tuple[Fraction, ...]
    uppers: tuple[Fraction, ...]

    def vertex(self, ends: Mask) -> tuple[Fraction, ...]:
        return tuple([pair[end] for *pair, end in zip(self.lowers, self.uppers, ends.tolist(), strict=True)])

    def clipped(self, point: Point) -> tuple[Fraction, ...]:
        return tuple([min(max(x, a), b) for x, a, b in zip(point, self.lowers, self.uppers, strict=True)])

    @property
    def middle(self) -> tuple[Fraction, ...]:
        return tuple([(a + b) / 2 for a, b in zip(self.lowers, self.uppers, strict=True)])


def in_floats(point: Point) -> Floats:
    """Return the weights of each chance's two branches. Both are rounded from exact numbers."""
    if any(0 < min(x, 1 - x) < _UNDERFLOW for x in point):
        raise OverflowError
    return np.array([[float(1 - x) for x in point], [float(x) for x in point]]).reshape(2, len(point))


def as_leaves(values: Exacts, scale: int) -> Floats:
    """Return the values as doubles. One that is too small for a double is rounded down."""
    leaves = (values / scale).astype(float)
    return np.where(abs(leaves) < _UNDERFLOW, -_UNDERFLOW * (values < 0), leaves)


@contextmanager
def underflows() -> Iterator[list[object]]:
    """Give a list that gains an entry whenever a result is too small for a double's full precision."""
    seen: list[object] = []
    with np.errstate(under="call", call=lambda *fault: seen.append(fault)):
        yield seen


def path_error(passes: Passes) -> float:
    """Return a bound on the relative error of a mass or of a path's product, in doubles."""
    return (4 * passes.cut + passes.size + 8) * 2.0**-52


@dataclass
class Case:
    """The vertices that have some ends fixed: 0 for the lower, 1 for the upper, and -1 for either."""

    ends: np.ndarray[tuple[int], np.dtype[np.int8]]
    parts: tuple[int, Case, Case] | None = None  # the chance that divides it, and the case for each end

    def divided(self, level: int) -> tuple[Case, Case]:
        lower, upper = Case(self.ends.copy()), Case(self.ends.copy())
        lower.ends[level], upper.ends[level] = 0, 1
        self.parts = level, lower, upper
        return lower, upper

    def walk(self) -> Iterator[Case]:
        """Yield the cases, each before its two parts."""
        pending = [self]
        while pending:
            yield (case := pending.pop())
            pending += case.parts[:0:-1] if case.parts else ()


class Target(NamedTuple):
    """A case is closed once its least expectation of these leaves is at least `-tolerance`."""

    leaves: Floats
    tolerance: float


class VertexSearch:
    def __init__(self, passes: Passes, box: Box) -> None:
        self._passes, self._box = passes, box
        self._lows, self._highs = in_floats(box.lowers), in_floats(box.uppers)
        self.root = Case(np.full(passes.cut, -1, np.int8))

    def bound(self, leaves: Floats, case: Case, budget: Budget) -> tuple[float, Floats]:
        """Return a sound lower bound on the case, and each node's."""
        passes = self._passes
        budget.check(2 * passes.work)
        with underflows() as lost:
            lowered = leaves - abs(leaves) * ((4 * passes.cut + 8) * 2.0**-52)
            value = passes.least(lowered, *self._weights(case))
        return float(value[passes.diagram.root]) - _UNDERFLOW * bool(lost), value

    def _weights(self, case: Case) -> tuple[Floats, Floats]:
        lows, highs = self._lows, self._highs
        return np.where(case.ends == 1, highs, lows), np.where(case.ends == 0, lows, highs)

    def steps(self, aim: Callable[[Mask], Target], target: Target, budget: Budget) -> Iterator[float]:
        """Yield ever better bounds on the least expectation of the latest target's leaves.

        `aim` is shown each promising vertex. The leaves that it returns may only rise from call to call.
        """
        ties, closed = count(), np.inf
        pending = [(-np.inf, next(ties), self.root)]
        while pending:
            _, _, case = heappop(pending)
            bound, value = self.bound(target.leaves, case, budget)
            if bound < -target.tolerance:
                regrets, sure = self._regrets(case, value, budget)
                vertex = np.where(case.ends < 0, regrets[1] < regrets[0], case.ends == 1)
                if (aimed := aim(vertex)) is not target:
                    target = aimed
                    heappush(pending, (bound, next(ties), case))
                    continue
            if bound >= -target.tolerance or not regrets.min(axis=0).any():
                closed = min(closed, bound)
            else:
                for part in self._parts(case, regrets, sure, -bound):
                    heappush(pending, (bound, next(ties), part))
            yield min(closed, pending[0][0] if pending else np.inf)

    def _parts(self, case: Case, regrets: Floats, sure: Floats, gap: float) -> list[Case]:
        """Divide a case. Each part is bounded again in its turn, so only speed rests on the regrets."""
        disputed = regrets.min(axis=0)
        hopeless = np.flatnonzero((sure.max(axis=0) > gap) & (disputed > disputed.sum() * 1e-3))
        best = np.argmax(np.sqrt(disputed) * np.sqrt(regrets.max(axis=0)))
        parts = []
        for level in hopeless.tolist() or [int(best)]:
            end = int(regrets[1, level] < regrets[0, level])
            halves = case.divided(level)
            case = halves[end]
            parts.append(halves[1 - end])
        return [case, *parts]

    def _regrets(self, case: Case, value: Floats, budget: Budget) -> tuple[Floats, Floats]:
        """Return what each end of each chance would lose, as [end, chance]: roughly, and at the least."""
        passes, (lows, highs) = self._passes, self._weights(case)
        budget.check(6 * passes.work)
        regrets = np.zeros((2, 2, passes.cut))
        middle = (lows + highs) / 2
        reach = np.array([passes.reach(middle[1], middle[0]), passes.reach(lows[1], highs[0])])
        for level, at in passes.upper:
            rise = (value[passes.high[at]] - value[passes.low[at]]) * (highs[1, level] - lows[1, level])
            regrets[:, 0, level] = reach[:, at] @ np.maximum(-rise, 0)
            regrets[:, 1, level] = reach[:, at] @ np.maximum(rise, 0)
        return regrets[0], regrets[1]

    def exactly(self, leaves: Exacts, budget: Budget) -> Fraction:
        """Return the least bound on any of the final cases, for whole leaves."""
        box, passes = self._box, self._passes
        cases = [case.ends for case in self.root.walk() if not case.parts]
        if box.lowers == box.uppers:
            masses, total = passes.masses(box.lowers, budget)
            return Fraction(masses @ leaves, total)
        return min(
            [passes.least_exactly(leaves, box.vertex(e == 1), box.vertex(e != 0), budget) for e in cases]
        )

    @property
    def splits(self) -> tuple[int, ...]:
        """The chance that divides each case, or -1, in the order of `Case.walk`."""
        return tuple([case.parts[0] if case.parts else -1 for case in self.root.walk()])
