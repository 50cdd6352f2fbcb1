"""The search works back from the query's terms, and takes the cheapest detour first.

Expanding a goal adds the inferences that could bound it. Their premises join the agenda, at no cost when
stated terms supply all but one of them, so that a chain of statements is followed far while speculative
terms stay near the query. Effort counts terms, and each expansion is bounded, so the search is polynomial.
"""

from collections.abc import Iterable, Iterator, Sequence
from heapq import heappop, heappush
from itertools import count
from math import log2

from plg.prover.budget import Budget
from plg.prover.intervals import tuning
from plg.prover.intervals.events import Events
from plg.prover.intervals.goals import Goal, Goals, Inference, Wording
from plg.prover.intervals.index import Index
from plg.prover.intervals.readings import Reading, read
from plg.prover.intervals.tactics import Tactics
from plg.semantics.evidence.derivations import Law
from plg.semantics.language.expressions import Probability
from plg.semantics.language.formulas import Scope, variables_of
from plg.semantics.language.statements import Statement


class Search:
    def __init__(self, index: Index, terms: Sequence[Probability], effort: int) -> None:
        self._index, self._effort = index, effort
        scope = variables_of([formula for term in terms for formula in (term.event, term.condition)])
        background = index.background(scope, max(1, effort // tuning.EFFORT_PER_STATEMENT))
        self.facts = [index.statements[position] for position in background]
        self.goals = Goals(Events(list(background.values())))
        self._readings: dict[int, Reading] = {}
        self._independences: dict[int, Statement] = {}
        self._agenda: list[tuple[float, int, int, int, Goal]] = []
        self._arrivals = count()
        self._expansions = 0
        self.roots = {term: self.goals.written(Wording(term, True)) for term in terms}
        for goal in self.roots.values():
            self._schedule(goal, 0, 0)

    def rounds(self, budget: Budget) -> Iterator[None]:
        """Yield each time that the bounds have been propagated."""
        allowance = tuning.FIRST_ROUND
        while self._agenda and self._spent < self._effort:
            while self._agenda and self._spent < min(allowance, self._effort):
                budget.check()
                _, _, detour, depth, goal = heappop(self._agenda)
                if not goal.expanded:
                    self._expand(goal, detour, depth, budget)
            self.goals.propagate(budget)
            yield
            allowance = self._spent * tuning.ROUND_GROWTH

    @property
    def statements(self) -> list[Statement]:
        """Return the part of the theory that has been read."""
        return [*self.facts, *self._independences.values(), *(r.statement for r in self._readings.values())]

    @property
    def _spent(self) -> int:
        return self.goals.effort + self._expansions

    def _expand(self, goal: Goal, detour: int, depth: int, budget: Budget) -> None:
        goal.expanded = goal.opposite.expanded = True
        self._expansions += 1
        term, from_below = self.goals.wording(goal)
        goal = goal if from_below else goal.opposite
        width = self.goals.events.width(goal.event, goal.condition)
        scope = variables_of((term.event, term.condition))
        most = min(tuning.NEAR_STATEMENTS, 1 + self._effort // tuning.EFFORT_PER_STATEMENT)
        readings, independences = self._near(scope, most), self._index.independences(scope, most)
        self._independences.update({id(statement): statement for statement, _ in independences})
        for family in Tactics(self.goals, goal, term, readings, independences, self._effort).families():
            budget.check()
            for inference in family:
                self.goals.add(inference)
            self._follow(family, detour, depth + 1, width)
            if self._spent > 2 * self._effort:
                return

    def _near(self, scope: Scope, most: int) -> list[Reading]:
        positions = self._index.near(scope, most, self._effort)
        for position in positions:
            if position not in self._readings:
                self._readings[position] = read(self._index.statements[position], self.goals, self._effort)
        return [self._readings[position] for position in positions]

    def _follow(self, family: Iterable[Inference], detour: int, depth: int, width: int) -> None:
        premises: dict[Goal, None] = {}
        written = False
        for inference in family:
            written = written or bool(inference.wordings) or inference.law is Law.LOGIC
            for premise in inference.premises:
                if not premise.settled and premise.opposite not in premises:
                    premises[premise] = None
        unknown = sum([not premise.stated for premise in premises])
        if not written:
            detour += max(unknown - 1, 0) + (unknown == len(premises))
        for premise in premises:
            if not premise.expanded:
                growth = 0 if written else self.goals.events.width(premise.event, premise.condition) - width
                self._schedule(premise, detour + (1 if premise.stated else max(growth, 0)), depth)

    def _schedule(self, goal: Goal, detour: int, depth: int) -> None:
        rank = detour + tuning.DEPTH_COST * log2(1 + depth)
        if rank < goal.rank and not goal.settled:
            goal.rank = goal.opposite.rank = rank
            heappush(self._agenda, (rank, next(self._arrivals), detour, depth, goal))
