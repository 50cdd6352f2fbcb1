"""A reasoner puts one query to a prover, and adds the notes and the order that every report relies on."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property, partial
from threading import get_ident
from typing import TYPE_CHECKING
from weakref import WeakValueDictionary

from plg.prover.budget import SECOND, Deadline
from plg.semantics.errors import PlgError
from plg.semantics.evidence.answers import Answer
from plg.semantics.language.statements import Query
from plg.semantics.language.theory import Theory
from plg.settings import COLLECTION_THRESHOLD, REASONS_SECONDS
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
        if any(extension.blocked for extension in extensions) and not found.symbolic:
            found = _Reasons(self, theory, found, seconds, budget.spent).deferred()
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


class _Reasons:
    """Conflicts are cut down to minimal ones only when a reason is read, since most reports show none."""

    def __init__(
        self, reasoner: Reasoner, theory: Theory, answer: Answer, seconds: float, spent: float
    ) -> None:
        self._theory, self._answer, self._seconds = theory, answer, seconds
        self._engine, self._work = reasoner.engine, REASONS_SECONDS * SECOND + spent
        # A prover serves one thread, and does not travel.
        self._reasoners = WeakValueDictionary({get_ident(): reasoner})

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_reasoners": {}}

    def deferred(self) -> Answer:
        extensions = []
        for number, each in enumerate(self._answer.extensions):
            blocked = [replace(d, why=partial(self.reason, number, at)) for at, d in enumerate(each.blocked)]
            extensions.append(replace(each, blocked=tuple(blocked)))
        return replace(self._answer, extensions=tuple(extensions))

    def reason(self, extension: int, place: int) -> str:
        return self._least.extensions[extension].blocked[place].reason

    @cached_property
    def _least(self) -> Answer:
        with (self._reasoners.get(get_ident()) or Reasoner(self._engine)).prover(self._theory) as prover:
            return prover.with_least_reasons(self._answer, Deadline(self._seconds), self._work)


type Work[T] = Callable[[Reasoner, Theory], T]  # it must pickle, to be sent to a worker
