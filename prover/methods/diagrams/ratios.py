"""The least ratio of two expectations over a box of chances and all policies (Dinkelbach 1967).

The ratio is at least `t` just when `E[numerator - t denominator]` is nowhere negative. A vertex and a policy
at which it is negative give a lower `t`, and the search goes on from there.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from math import floor, log10
from typing import NamedTuple

import numpy as np

from plg.prover.budget import SECOND, Budget
from plg.prover.core.matrix import Exacts, Mask
from plg.prover.methods.diagrams import tuning
from plg.prover.methods.diagrams.passes import Passes, Point, Policy
from plg.prover.methods.diagrams.vertices import (
    Box,
    Target,
    VertexSearch,
    as_leaves,
    in_floats,
    path_error,
    underflows,
)
from plg.semantics.encoding.bit_programs import Form
from plg.semantics.language.affine import ONE, ZERO
from plg.semantics.limits import search_gap, tight_gap

type Mixed = tuple[tuple[Fraction, Policy], ...]  # policies with their shares


class WholeRatio(NamedTuple):
    """Its two forms have whole weights on one scale."""

    numerator: Exacts
    denominator: Exacts

    @property
    def is_plain(self) -> bool:
        """Whether the denominator is a positive constant."""
        return bool(self.denominator[-1]) and not self.denominator[:-1].any()

    def excess(self, over: Fraction) -> Exacts:
        return np.asarray(self.numerator * over.denominator - self.denominator * over.numerator)


@dataclass(frozen=True)
class Reached:
    """A model, or a limit of models, gives the ratio a value within `error` of this one."""

    value: Fraction
    error: Fraction
    point: Point
    policies: Mixed
    inside: Mixed | None = None  # a true model at that point, where `policies` may break strict statements


@dataclass(frozen=True)
class RatioEnd:
    """This is what is known of a least value. With neither a bound nor a model, `is_empty` may be set."""

    bound: Fraction | None = None
    reached: Reached | None = None
    splits: tuple[int, ...] | None = None  # These prove the bound, with the multipliers.
    multipliers: tuple[tuple[int, Fraction], ...] = ()
    is_empty: bool = False  # No model gives the ratio a value.


def whole_ratio(passes: Passes, numerator: Form, denominator: Form) -> WholeRatio:
    (top, a), (bottom, b) = passes.weights(numerator), passes.weights(denominator)
    return WholeRatio(b * top, a * bottom)


def value_at(
    passes: Passes, ratio: WholeRatio, point: Point, policy: Policy, budget: Budget, exactly: bool = True
) -> Reached | None:
    """Return the ratio's value, which is exact if that is asked for and is cheap. None if it has none."""
    top, bottom = (passes.values(policy, form) for form in ratio)
    if exactly and passes.exact_work(point) <= tuning.EXACT_WORK:
        masses, _ = passes.masses(point, budget)
        total = masses @ bottom
        return Reached(Fraction(masses @ top, total), ZERO, point, ((ONE, policy),)) if total else None
    budget.check(3 * passes.work + 5 * len(top))
    lows, highs = in_floats(point)
    with underflows() as losses:
        rough = passes.reach(highs, lows)[passes.classes]
    masses = np.array([int(Fraction(mass) * (1 << 1074)) for mass in rough.tolist()], object)
    if not (total := masses @ bottom):
        return None
    value = Fraction(masses @ top, total)
    # Each mass is off by a small share of itself, and by what its paths lost below the least double.
    gaps, share = abs(top * value.denominator - bottom * value.numerator), Fraction(path_error(passes))
    lost = 4 * passes.size * bool(losses)
    if total <= 4 * lost * bottom.max():
        return None
    error = 2 * (share * (masses @ gaps) + lost * gaps.max()) / (total * value.denominator)
    return Reached(value, error, point, ((ONE, policy),))


class RatioSearch:
    def __init__(self, passes: Passes, ratio: WholeRatio, box: Box, budget: Budget) -> None:
        self._passes, self._ratio, self._box, self._budget = passes, ratio, box, budget
        self._search, self._aims = VertexSearch(passes, box), 0
        self._scale = max(abs(ratio.denominator).max(), 1)
        self._floor = self._least_denominator()

    def _least_denominator(self) -> Fraction:
        if self._ratio.is_plain:
            return ONE
        leaves = as_leaves(self._passes.cheapest(self._ratio.denominator, self._budget)[0], self._scale)
        return Fraction(max(self._search.bound(leaves, self._search.root, self._budget)[0], 0))

    def steps(self) -> Iterator[RatioEnd]:
        """Yield what is known now and then. The last is the best that this search can do."""
        passes, budget = self._passes, self._budget
        if self._floor:
            policy = passes.cheapest(self._ratio.numerator, budget)[1]
        else:
            most, policy = passes.cheapest(-self._ratio.denominator, budget)
            if not most.any():
                yield RatioEnd(is_empty=True, splits=(-1,))
                return
        if not (first := value_at(passes, self._ratio, self._box.middle, policy, budget, exactly=False)):
            return
        self._improve(first)
        slack, start, due = -np.inf, budget.spent, SECOND / 4
        for slack in self._search.steps(self._aim, self._target, budget):
            if budget.spent - start > due:
                due = 1.5 * (budget.spent - start)
                bounds = self._bound(slack), self._relaxed_bound
                yield RatioEnd(max([each for each in bounds if each is not None], default=None), self._best)
        yield self._finished(self._bound(slack))

    @cached_property
    def _relaxed_bound(self) -> Fraction | None:
        """A rough bound from the first case alone, which needs no floor under the denominator."""
        passes, budget, search = self._passes, self._budget, self._search
        found, near, far = None, 0.0, -tuning.HALVINGS if self._mark > 0 else tuning.HALVINGS
        for _ in range(0 if self._ratio.is_plain else tuning.BISECTIONS):
            middle = (near + far) / 2
            trial = Fraction(f"{float(self._mark) * 2**middle:.2e}")
            least = passes.cheapest(self._ratio.excess(trial), budget)[0]
            if search.bound(as_leaves(least, self._scale * trial.denominator), search.root, budget)[0] >= 0:
                found, far = trial, middle
            else:
                near = middle
        return found

    def _improve(self, found: Reached) -> None:
        """Aim a little below the best value, by more than rounding can hide."""
        self._best, share = found, Fraction(path_error(self._passes))
        self._mark = _shortened(found.value - found.error * max(2 * ONE, tuning.MARGIN / share), found.error)
        leaves, self._policy = self._passes.cheapest(self._ratio.excess(self._mark), self._budget)
        self._target = Target(as_leaves(leaves, self._scale * self._mark.denominator), self._tolerance())

    def _tolerance(self) -> float:
        """A short search is taken to its end, so that its bound may be exact."""
        gap = min(search_gap(self._mark), tight_gap(self._mark) or ONE)
        return float(gap * self._floor / 2) * (self._aims >= tuning.EXACT_CASES)

    def _aim(self, ends: Mask) -> Target:
        self._aims += 1
        point, best = self._box.vertex(ends), self._best
        found = value_at(self._passes, self._ratio, point, self._policy, self._budget, exactly=False)
        if found and found.value + found.error < best.value:
            self._improve(found)
        elif self._aims == tuning.EXACT_CASES:
            self._target = self._target._replace(tolerance=self._tolerance())
        return self._target

    def _bound(self, slack: float) -> Fraction | None:
        if slack >= 0:
            return self._mark
        return self._mark + Fraction(slack) / self._floor if self._floor and slack > -np.inf else None

    def _finished(self, bound: Fraction | None) -> RatioEnd:
        passes, budget, splits = self._passes, self._budget, self._search.splits
        best = (
            value_at(passes, self._ratio, self._best.point, self._best.policies[0][1], budget) or self._best
        )
        end = RatioEnd(bound, best, splits)
        if best.error or passes.exact_work(best.point) * len(splits) > 20 * tuning.EXACT_WORK:
            return end
        leaves, _ = passes.cheapest(self._ratio.excess(best.value), budget)
        return replace(end, bound=best.value) if self._search.exactly(leaves, budget) >= 0 else end


def _shortened(value: Fraction, error: Fraction) -> Fraction:
    """Round down to about as many digits as are known."""
    if not error:
        return value
    unit = Fraction(10) ** (floor(log10(error.numerator) - log10(error.denominator)) - 1)
    return value // unit * unit
