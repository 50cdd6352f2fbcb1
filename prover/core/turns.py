"""Runs several searches in turn on one thread, each resuming where it last stopped.

A search is ordinary code that checks its budget. It runs in a greenlet, and the check that uses up its turn
suspends it. Turns are counted in work and double each round, so their order never depends on the clock.
"""

from collections.abc import Callable, Generator, Iterable, Sequence
from math import inf

from greenlet import getcurrent, greenlet

from plg.prover.budget import SECOND, STEP, Budget
from plg.semantics.errors import GaveUp

type Search[T] = Callable[[Budget], Iterable[T]]

FIRST_TURN = SECOND


class _Turn[T](Budget):
    """The budget of one search, which suspends the search until the work has been allowed."""

    def __init__(self, search: Search[T], parent: Budget) -> None:
        super().__init__(parent)
        self.allowed, self.found = 0.0, list[T | GaveUp]()
        self._search, self._main = search, greenlet(self._run)
        self._suspended = self._main
        self._caller: greenlet | None = None  # set only while it is this search's turn

    def check(self, work: float = STEP, finishing: bool = False) -> None:
        self.spent += work
        while self.spent > self.allowed and self._caller is not None:
            self._suspend()
        self._parent.check(work, finishing)

    def _run(self) -> None:
        try:
            for each in self._search(self):
                self.found.append(each)
                self._suspend()
        except GaveUp as stop:
            self.found.append(stop)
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


def equal_shares(place: int) -> float:
    return 1.0


def leader_first(place: int) -> float:
    """Give the first search that is still running at least two thirds of the work."""
    return 0.5 ** (place + 1) if place else 1.0


def take_turns[T](
    searches: Sequence[Search[T]],
    budget: Budget,
    share: Callable[[int], float] = leader_first,
    first: float = FIRST_TURN,
) -> Generator[T | GaveUp]:
    """Yield what each search finds as it finds it, and why it gave up if it does.

    Once the budget is spent, each search runs on to its end, so that it can report what it has.
    Closing the generator abandons the searches.
    """
    running, size = [_Turn(search, budget) for search in searches], first
    try:
        while running:
            place = 0
            while place < len(running):
                turn = running[place]
                turn.allowed = inf if budget.exhausted else turn.allowed + size * share(place)
                while not turn.ended and turn.spent <= turn.allowed:
                    turn.resume()
                    found, turn.found = turn.found, []
                    yield from found
                if turn.ended:
                    del running[place]
                else:
                    place += 1
            size *= 2
    finally:
        for turn in running:
            turn.abandon()
