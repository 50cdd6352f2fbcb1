"""A reasoner puts one query to a prover, and adds the notes and the order that every report relies on."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING

from plg.prover.budget import SECOND, Deadline
from plg.semantics.errors import PlgError
from plg.semantics.evidence.answers import Answer
from plg.semantics.language.statements import Query
from plg.semantics.language.theory import Theory
from plg.settings import COLLECTION_THRESHOLD
from plg.spelling import unmentioned_notes

if TYPE_CHECKING:
    from plg.prover.engine import Prover


class WorkerLost(PlgError):
    """Every worker that took up one piece of work was killed."""


class Reasoner:
    """A reasoner keeps one prover, and hands its work on when the theory changes."""

    def __init__(self, engine: str) -> None:
        self.engine = engine
        self.latest_answers: tuple[Answer, ...] = ()  # to the query that was answered last
        self._latest: Prover | None = None

    def answer(self, theory: Theory, query: Query, under: str, seconds: float) -> Answer:
        with self.prover(theory) as prover:
            found = prover.answer(query, under, budget := Deadline(seconds))
        if budget.spent > SECOND / 4:
            gc.collect(
                1
            )  # A long search leaves large arrays in a few cycles, which no count of objects shows.
        extensions = sorted(found.extensions, key=lambda e: (e.lower is not None, e.lower or 0, e.upper or 0))
        notes = unmentioned_notes(query, theory) + found.notes
        found = replace(found, query=query, extensions=tuple(extensions), notes=notes)
        self.latest_answers = (*[each for each in self.latest_answers if each.query is query], found)
        return found

    @contextmanager
    def prover(self, theory: Theory) -> Iterator[Prover]:
        from plg.prover.engine import Prover

        # A compiled theory is many lasting objects with few cycles, so frequent collections only cost time.
        thresholds = gc.get_threshold()
        if is_raised := 0 < thresholds[0] < COLLECTION_THRESHOLD:
            gc.set_threshold(COLLECTION_THRESHOLD)
        try:
            if self._latest is None or self._latest.theory is not theory:
                self._latest = Prover(theory, self.engine)
            yield self._latest
        except KeyboardInterrupt:
            self._latest = None  # it may have been stopped halfway through changing what it remembers
            raise
        finally:
            if is_raised:
                gc.set_threshold(*thresholds)


type Work[T] = Callable[[Reasoner, Theory], T]  # it must pickle, to be sent to a worker
