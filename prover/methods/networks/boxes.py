"""Branch and bound over the rows of a network that side statements tie together.

For any multipliers, at least 0 on inequalities, `N - t D + Σ λ g <= 0` throughout a box of rows proves
that `N / D <= t` in the models of that box. A subclass finds the multipliers, from a mixture that
relaxes the box. That mixture, averaged row by row, proposes a witness, and shows where to split.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from heapq import heappop, heappush
from itertools import count
from math import inf
from typing import NamedTuple

import numpy as np

from plg.prover.budget import Budget, Deadline, OutOfBudget
from plg.prover.core.enclosure import closes
from plg.prover.methods.networks.climbing import climb
from plg.prover.methods.networks.diagram import Array, floating
from plg.prover.methods.networks.problem import RowProblem
from plg.prover.methods.networks.tuning import OPEN_BOXES
from plg.prover.methods.networks.vertex_search import maximise, padded
from plg.prover.methods.networks.witnesses import Accept, ModelSearch, uniform

_MOST_SPLITS, _MOST_STUCK, _LONG_SEARCH = 120, 20, 50
_FIRST_CLIMB = 8  # most searches end sooner, and need not load scipy


class Box[Shape](NamedTuple):
    shape: Shape
    depth: int
    ceiling: Fraction | None  # no model in it has a greater value


class RelaxedBox[Shape](NamedTuple):
    shape: Shape
    upper: float  # of `N - t D`, in the models of the box
    proposal: Array  # [row, point]
    halves: Callable[[], list[Shape]]  # There are none if the box is too small to split.


class BoxSearch[Shape](ABC):
    """Maximises `sign` times the objective or, with a sign of 0, looks for any model. It can be resumed."""

    share = 1  # of the work, beside other searches

    def __init__(
        self, problem: RowProblem, sign: int, accept: Accept, known: Fraction | None, whole: Shape
    ) -> None:
        self.problem, self.diagram, self.sign, self._known = problem, problem.diagram, sign, known
        self.models = ModelSearch(problem, sign, accept)
        self._queue, self._order = [(-inf, 0, Box(whole, 0, known))], count(1)
        self._stuck: list[Box[Shape]] = []  # too small to split
        self._explored = 0
        self._highest: Fraction | None = None

    @abstractmethod
    def _relax(self, shape: Shape, target: Fraction | None, budget: Budget) -> RelaxedBox[Shape] | None:
        """None if the box holds no model above the target."""

    @property
    def exhausted(self) -> bool:
        return not self._queue and not self._stuck

    @property
    def finished(self) -> bool:
        best, known = self.models.best, self._known
        if best is not None and (
            not self.sign or (known is not None and closes(-known, 9 * known - 10 * best))
        ):
            return True
        if best is not None and self._explored and (len(self._queue) < 32 or self._explored % 32 == 0):
            bound = self.bound
            if bound is not None and closes(-bound, -best):
                return True
        return not 0 < len(self._queue) < OPEN_BOXES or len(self._stuck) > _MOST_STUCK

    @property
    def bound(self) -> Fraction | None:
        ceilings = [self._target, *[box.ceiling for box in (*self._stuck, *[box for *_, box in self._queue])]]
        finite = [ceiling for ceiling in ceilings if ceiling is not None]
        if len(finite) < len(ceilings):
            return self._known
        return max(finite) if self._known is None else min(max(finite), self._known)

    @property
    def _target(self) -> Fraction | None:
        """It never falls. A long search settles for the loosest bound that is still tight."""
        if self.models.best is not None:
            target = self.problem.threshold(self.models.best, self._explored > _LONG_SEARCH)
            self._highest = target if self._highest is None else max(self._highest, target)
        return self._highest

    @cached_property
    def _least_denominator(self) -> Fraction:
        if not self.problem.is_ratio:
            return Fraction(1)
        weights = padded(self.diagram, np.array([-1.0]), self.problem.functions[1:2])
        return Fraction(
            max(0, -maximise(self.diagram, self.diagram.vertices, weights, Deadline(), work=0).upper)
        )

    def run(self, budget: Budget, pause: float = inf) -> None:
        """Search to the end, or pause after the box in which so much more work has been done."""
        pause += budget.spent
        with suppress(OutOfBudget), np.errstate(all="ignore"):
            if self.models.best is None:
                self.models.propose(uniform(self.problem), budget.check)
            while not self.finished and budget.spent < pause:
                priority, parts = self._explore(self._queue[0][2], budget)
                heappop(self._queue)
                for box in parts:
                    heappush(self._queue, (-priority, next(self._order), box))

    def _explore(self, box: Box[Shape], budget: Budget) -> tuple[float, list[Box[Shape]]]:
        """The box's parts that may still hold a better model, and how promising they are."""
        budget.check()
        target = self._target
        if target is not None and box.ceiling is not None and box.ceiling <= target:
            return 0, []
        if (relaxed := self._relax(box.shape, target, budget)) is None:
            return 0, []
        ceiling = box.ceiling
        if target is not None and self._least_denominator and relaxed.upper < inf:
            above = self.problem.threshold(target + Fraction(relaxed.upper) / self._least_denominator)
            ceiling = above if ceiling is None else min(ceiling, above)
        box, proposal = Box(relaxed.shape, box.depth, ceiling), relaxed.proposal
        self._explored += 1
        improved = self.models.propose(proposal, budget.check)
        due = self._explored.bit_count() == 1 or (improved and self._explored % 4 == 0)
        if due and self._explored >= _FIRST_CLIMB and not self.finished:
            self.models.propose(climb(self.problem, proposal, self.sign, budget.check), budget.check)
        best = self.models.best
        if best is not None and (target is None or best > target + Fraction(min(1, relaxed.upper)) / 4):
            return inf, [box]  # it may close against the new target

        if box.depth == _MOST_SPLITS or not (halves := relaxed.halves()):
            self._stuck.append(box)
            return 0, []
        priority = box.depth if target is None else float(target) + relaxed.upper
        return priority, [Box(half, box.depth + 1, ceiling) for half in halves]

    def _objective(self, target: Fraction | None) -> Array:
        return np.zeros(2) if target is None else np.array([self.sign, -floating(target)])
