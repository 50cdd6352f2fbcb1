"""One query put to a prover, with the notes and the order that every report relies on."""

import gc
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING

from plg.prover.budget import Budget, Deadline
from plg.semantics.evidence.answers import Answer, Consistency, DefaultStatus
from plg.semantics.language.formulas import Formula
from plg.semantics.language.statements import Query, Statement
from plg.semantics.language.theory import Theory
from plg.settings import COLLECTION_THRESHOLD
from plg.spelling import unmentioned_notes
from plg.symbols import ParamSplit, symbolic_answer

if TYPE_CHECKING:
    from plg.prover.engine import Prover
    from plg.semantics.evidence.rankings import Ranks


class Reasoner:
    """Keeps one prover, and hands its work on when the theory changes."""

    def __init__(self, engine: str) -> None:
        self.engine = engine
        self.latest_answers: tuple[Answer, ...] = ()  # to the query that was answered last
        self._latest: tuple[Theory, Prover] | None = None
        self._split: tuple[Theory, ParamSplit] | None = None

    def split(self, theory: Theory) -> ParamSplit:
        if self._split is None or self._split[0] is not theory:
            self._split = theory, ParamSplit.of(theory)
        return self._split[1]

    def consistency(self, theory: Theory, budget: Budget) -> Consistency:
        split = self.split(theory)
        with self._prover(split.numbers) as prover:
            found = prover.consistency(budget)
        if found.consistent and split.tied.statements:
            return replace(split.consistency(budget), dropped=found.dropped)
        return found

    def dropped(self, theory: Theory, budget: Budget) -> tuple[Statement, ...]:
        with self._prover(self.split(theory).numbers) as prover:
            return prover.dropped(budget)

    def ask(self, theory: Theory, query: Query, under: str, budget: Budget) -> Answer:
        """The answer just as the prover gives it."""
        split = self.split(theory)
        if split.is_symbolic(query.target):
            return symbolic_answer(theory, query, under, budget)
        with self._prover(split.numbers) as prover:
            found = prover.answer(query, under, budget)
        return replace(found, notes=found.notes + split.provisos(budget))

    def priorities(
        self, theory: Theory, query: Query, budget: Budget
    ) -> list[tuple[DefaultStatus, DefaultStatus]]:
        with self._prover(self.split(theory).numbers) as prover:
            return prover.priorities(query, budget)

    def ranks(self, theory: Theory, formulas: Sequence[Formula], most: int, budget: Budget) -> Ranks:
        split = self.split(theory)
        with self._prover(split.numbers) as prover:
            found = prover.ranks(budget, formulas, most)
        return replace(found, notes=found.notes + split.provisos(budget))

    def answer(self, theory: Theory, query: Query, under: str, seconds: float) -> Answer:
        found = self.ask(theory, query, under, Deadline(seconds))
        extensions = sorted(found.extensions, key=lambda e: (e.lower is not None, e.lower or 0, e.upper or 0))
        notes = unmentioned_notes(query, theory) + found.notes
        found = replace(found, query=query, extensions=tuple(extensions), notes=notes)
        self.latest_answers = (*[each for each in self.latest_answers if each.query is query], found)
        return found

    @contextmanager
    def _prover(self, theory: Theory) -> Iterator[Prover]:
        from plg.prover.engine import Prover

        # A compiled theory is many lasting objects with few cycles, so frequent collections only cost time.
        thresholds = gc.get_threshold()
        if is_raised := 0 < thresholds[0] < COLLECTION_THRESHOLD:
            gc.set_threshold(COLLECTION_THRESHOLD)
        try:
            if self._latest is None:
                self._latest = theory, Prover(theory, self.engine)
            elif self._latest[0] is not theory:
                self._latest = theory, self._latest[1].revised(theory)
            yield self._latest[1]
        except KeyboardInterrupt:
            self._latest = None  # it may have been stopped halfway through changing what it remembers
            raise
        finally:
            if is_raised:
                gc.set_threshold(*thresholds)


type Work[T] = Callable[[Reasoner, Theory], T]  # it must pickle, to be sent to a worker
