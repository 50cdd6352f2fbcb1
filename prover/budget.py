"""Budgets of counted work, and the one clock that ends a query.

Every loop that can run long calls `check` with the cost of what it is about to do. Choices between methods
rest on these counts alone, so they are the same on every machine and under any load.
"""

from math import inf
from time import monotonic

from plg.semantics.errors import GaveUp

SECOND = 1_000_000  # units of work, each of which takes about a microsecond
STEP = 20  # one pass of a small loop in Python
_SEARCH_SHARE = 0.95  # of a time limit; the rest turns what was found into a checked answer


class OutOfBudget(GaveUp):
    reason = "a step took more work than it is allowed"


class OutOfTime(OutOfBudget):
    reason = "the time limit was reached"


class Budget:
    """An allowance of work, which is also charged to the budget that it was drawn from."""

    def __init__(self, parent: Budget, most: float = inf) -> None:
        self._parent, self._most = parent, most
        self.deadline: Deadline = parent.deadline
        self.spent = 0.0

    def check(self, work: float = STEP, finishing: bool = False) -> None:
        """Count the work, and raise `OutOfBudget` if it may not be done."""
        self.spent += work
        if self.spent > self._most and not finishing:
            self._parent.check(0)
            raise OutOfBudget
        self._parent.check(work, finishing)

    @property
    def exhausted(self) -> bool:
        return self.spent > self._most or self._parent.exhausted

    def at_most(self, work: float) -> Budget:
        """Return a budget for a step that is worth only so much work."""
        return Budget(self, work)

    def optional(self) -> Budget:
        """Return a budget for a step that can be done without. It may double the query's work so far."""
        return Budget(self, max(3 * SECOND, self.deadline.spent))

    @property
    def grace(self) -> Budget:
        """A budget that outlasts this one, for turning a search that was cut short into an answer."""
        return _Grace(self)


class _Grace(Budget):
    def check(self, work: float = STEP, finishing: bool = False) -> None:
        self.spent += work
        self._parent.check(work, True)

    @property
    def exhausted(self) -> bool:
        return self.deadline.is_past


class Deadline(Budget):
    """The budget of a whole query: any amount of work, for so many seconds."""

    def __init__(self, seconds: float = inf) -> None:
        self.seconds, self.spent, self.deadline = seconds, 0.0, self
        start = monotonic()
        self._search_end, self._end = start + seconds * _SEARCH_SHARE, start + seconds

    def check(self, work: float = STEP, finishing: bool = False) -> None:
        self.spent += work
        if monotonic() >= (self._end if finishing else self._search_end):
            raise OutOfTime

    @property
    def exhausted(self) -> bool:
        return monotonic() >= self._search_end

    @property
    def is_past(self) -> bool:
        return monotonic() >= self._end
