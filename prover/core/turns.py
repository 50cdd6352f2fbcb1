"""Runs several searches in turn on one thread, each resuming where it last stopped.

A search is ordinary code that checks its budget. It runs in a greenlet, and the check that uses up its turn
suspends it. Turns are counted in work and double each round, so their order never depends on the clock.
"""

from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import closing
from contextvars import copy_context
from math import inf
from warnings import warn

from greenlet import getcurrent, greenlet

from plg.prover.budget import SECOND, STEP, Budget, OutOfBudget
from plg.semantics.errors import GaveUp, InvalidProof, RejectedProofWarning

type Search[T] = Callable[[Budget], Iterable[T]]

FIRST_TURN = SECOND / 2
_PADDING = 6  # Each of these calls adds at least two frames.


def rejected(fault: InvalidProof) -> GaveUp:
    """Report a proof that should have been valid. In tests, the warning is an error."""
    reason = f"the checker refused a proof, which is a bug in plg: {fault}"
    warn(reason, RejectedProofWarning, stacklevel=2)
    return GaveUp(reason)


class _Turn[T](Budget):
    """The budget of one search, which suspends the search until the work has been allowed."""

    def __init__(self, search: Search[T], weight: float, parent: Budget) -> None:
        super().__init__(parent)
        self.weight, self.allowed, self.found = weight, 0.0, list[T | GaveUp]()
        self._search, self._main = search, greenlet(self._padded)
        self._suspended, self._main.gr_context = self._main, copy_context()
        self._caller: greenlet | None = None  # set only while it is this search's turn

    def check(self, work: float = STEP, finishing: bool = False) -> None:
        self.spent += work
        while self.spent > self.allowed and self._caller is not None:
            self._suspend()
        self._parent.check(work, finishing)

    def _padded(self, depth: int = _PADDING) -> None:
        """Run the search on top of some calls through C.

        Numpy reads ten frames of the C stack before it reuses a temporary, and would crash if they reached
        below the greenlet's own, where another search has since written.
        """
        next(map(self._padded, [depth - 1])) if depth else self._run()

    def _run(self) -> None:
        try:
            for each in self._search(self):
                self.found.append(each)
                self._suspend()
        except GaveUp as stop:
            self.found.append(stop)
        except InvalidProof as fault:
            self.found.append(rejected(fault))
        except OverflowError:
            self.found.append(GaveUp("a number is too large or too small for the numerical search"))

    def _suspend(self) -> None:
        # A search may run turns of its own, so the greenlet to resume is not always its main one.
        assert self._caller is not None
        self._suspended = getcurrent()
        self._caller.switch()

    @property
    def ended(self) -> bool:
        return self._main.dead

    def resume(self) -> None:
        self._caller = self._main.parent = getcurrent()
        try:
            self._suspended.switch()
        finally:
            self._caller = None

    def abandon(self) -> None:
        self._main.parent = getcurrent()
        self._main.throw()


def take_turns[T](
    searches: Sequence[Search[T]], budget: Budget, weights: Sequence[float] = ()
) -> Generator[T | GaveUp]:
    """Run searches that are all known at the start. They share the work by their weights, or equally."""
    waiting = zip(searches, weights or [1] * len(searches), strict=True)
    return rounds(lambda: waiting, budget)


def rounds[T](
    arrivals: Callable[[], Iterable[tuple[Search[T], float]]], budget: Budget, size: float = FIRST_TURN
) -> Generator[T | GaveUp]:
    """Yield what each search finds as it finds it, and why it gave up if it does.

    Before each round, `arrivals` gives the new searches with their weights. Once the budget is spent, each
    search that has begun runs on to its end, so that it can report what it has. Closing the generator
    abandons the searches.
    """
    running: list[_Turn[T]] = []
    try:
        while running := running + [_Turn(search, weight, budget) for search, weight in arrivals()]:
            running.sort(key=lambda turn: -turn.weight)
            for turn in list(running):
                if budget.exhausted and not turn.allowed:
                    yield OutOfBudget()
                    running.remove(turn)
                    continue
                turn.allowed += inf if budget.exhausted else size * turn.weight / running[0].weight
                while not turn.ended and turn.spent < turn.allowed:
                    turn.resume()
                    found, turn.found = turn.found, []
                    yield from found
                if turn.ended:
                    running.remove(turn)
            size *= 2
    finally:
        for turn in running:
            turn.abandon()


def side_by_side[T](
    searches: Sequence[Search[T]], budget: Budget, weights: Sequence[float] = ()
) -> Generator[T]:
    """Yield what the searches find, in turns. If none finds anything, raise the first reason to give up."""
    stops, is_empty = [], True
    with closing(take_turns(searches, budget, weights)) as findings:
        for found in findings:
            if isinstance(found, GaveUp):
                stops.append(found)
            else:
                is_empty = False
                yield found
    if is_empty and stops:
        raise stops[0]
