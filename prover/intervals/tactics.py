"""This module holds the inferences that could bound one term, `P(event | condition)`.

They come in families that share premises. A *pivot* is an event to split on; a *context* is a wider
condition. Both are drawn from the term itself and from the statements near it.
"""

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import combinations

from plg.prover.intervals import laws, tuning
from plg.prover.intervals.counting import from_operands, to_operand
from plg.prover.intervals.goals import Goal, Goals, Inference
from plg.prover.intervals.independence import Independences, irrelevances, odds
from plg.prover.intervals.readings import Reading, pieces, solved
from plg.semantics.encoding.binary_diagrams import ALWAYS, NEVER
from plg.semantics.evidence.derivations import Law
from plg.semantics.language.expressions import Probability
from plg.semantics.language.formulas import And, Or, Variable
from plg.semantics.language.statements import Independence

type Family = Sequence[Inference]


class Tactics:
    def __init__(
        self,
        goals: Goals,
        goal: Goal,
        term: Probability,
        readings: Sequence[Reading],
        independences: Independences,
        most_terms: int,
    ) -> None:
        self._goals, self._events, self._at = goals, goals.events, goals.goal
        self._goal, self._term, self._readings, self._most_terms = goal, term, readings, most_terms
        self._independences = independences
        self._event, self._condition = self._events.of(term.event), goal.condition
        self._sides = (goal, self._event), (goal.opposite, -self._event)
        written = [item for reading in readings for item in reading.terms.items()]
        self._written = dict(written[: 2 * tuning.PIVOTS])
        self._others = [
            other
            for other in dict.fromkeys(self._written.values())
            if other not in (goal, goal.opposite) and not other.settled and self._fits(other.yes, other.no)
        ]

    def families(self) -> Iterator[Family]:
        yield from self._statements()
        yield from irrelevances(self._goals, self._term, self._independences, self._readings)
        yield from odds(self._goals, self._term, self._independences, self._readings)
        yield from self._comparisons()
        yield from_operands(self._goals, self._term, self._most_terms)
        yield from self._partitions()
        yield self._covers()
        contexts, pivots = self._contexts(), self._pivots()
        # The plainest arguments come first, as a small effort may not reach the rest.
        for context in contexts[:2]:
            yield from self._widened(context)
        for pivot in pivots:
            yield self._total(pivot)
        for pivot in pivots:
            yield from self._solved_on(pivot)
        for context in contexts[2:]:
            yield from self._widened(context)
        yield from self._detachments()
        yield from self._disjunctions()
        yield from self._chains()

    def _fits(self, *events: int) -> bool:
        return self._events.width(self._event, self._condition, *events) <= tuning.TERM_BITS

    def _statements(self) -> Iterator[Family]:
        for reading in self._readings:
            for term, goal in reading.terms.items():
                if goal is self._goal or goal is self._goal.opposite:
                    found = [
                        solved(reading.statement, weights, term, self._goals) for weights in reading.sums
                    ]
                    yield [inference for inference in found if inference]
        for term in self._written:
            yield to_operand(self._goals, self._term, term, self._most_terms)

    def _comparisons(self) -> Iterator[Family]:
        """A goal gains when `yes` grows and `no` shrinks: Goodman and Nguyen's order on conditionals."""
        implies = self._events.implies
        for written in self._others:
            yield [
                Inference(Law.MONOTONICITY, laws.same, goal, (other,))
                for other in (written, written.opposite)
                for goal, _ in self._sides
                if implies(other.yes, goal.yes) and implies(goal.no, other.no)
            ]

    def _covers(self) -> Family:
        """Apply Boole's inequality to likely events that cannot all hold without the goal's."""
        both = self._events.both
        sides = [side for other in self._others for side in (other, other.opposite)]
        likely = [side for side in sides if side.condition == self._condition and 2 * side.bound > 1]
        likely.sort(key=lambda side: side.bound)
        if len(likely) < 2 or not self._fits(*[side.event for side in likely]):
            return []
        family = []
        for goal, _ in self._sides:
            if reduce(both, [side.event for side in likely], goal.no) == NEVER:
                needed = likely
                for side in likely:
                    rest = [other for other in needed if other is not side]
                    if reduce(both, [other.event for other in rest], goal.no) == NEVER:
                        needed = rest
                family.append(Inference(Law.FRECHET, laws.frechet, goal, needed))
        return family

    def _pivots(self) -> list[int]:
        events = self._events
        formulas = [term.condition for term in self._written] + [term.event for term in self._written]
        formulas += [] if self._term.event in events.opaque else pieces(self._term.event)
        if self._independences and self._term.event not in events.opaque:
            formulas += self._term.event.children[:1]
        for statement, _ in self._independences:
            if isinstance(statement.claim, Independence):
                formulas += [statement.claim.condition, *statement.claim.events[: tuning.PIVOT_OPERANDS]]
        candidates = [events.of(formula) for formula in formulas]
        candidates += [goal.yes for goal in self._others]
        for formula in formulas:
            candidates += [] if formula in events.opaque else map(events.of, pieces(formula))
        seen, pivots = {NEVER, self._condition, self._goal.yes, self._goal.no}, []
        for pivot in dict.fromkeys(candidates):
            if self._fits(pivot) and (inside := events.both(pivot, self._condition)) not in seen:
                seen.update((inside, events.both(-pivot, self._condition)))
                pivots.append(pivot)
                if len(pivots) == tuning.PIVOTS:
                    break
        return pivots

    def _total(self, pivot: int) -> Family:
        both, weight = self._events.both, self._at(pivot, self._condition)
        inside = self._at(self._event, both(self._condition, pivot))
        outside = self._at(self._event, both(self._condition, -pivot))
        law = Law.PRODUCT if inside.settled or outside.settled else Law.TOTAL
        weights = weight, weight.opposite
        return [
            Inference(law, laws.total, self._goal, (inside, outside, *weights)),
            Inference(law, laws.total, self._goal.opposite, (inside.opposite, outside.opposite, *weights)),
        ]

    def _solved_on(self, pivot: int) -> Iterator[Family]:
        """Yield the four cells that the event and a pivot make, and the identities between them."""
        at, both, condition = self._at, self._events.both, self._condition
        weight = at(pivot, condition)
        halves = (weight, pivot), (weight.opposite, -pivot)
        cell = {(e, p): at(both(e, p), condition) for _, e in self._sides for _, p in halves}
        yield [
            Inference(Law.MONOTONICITY, laws.same, goal, (half,))
            for goal, event in self._sides
            for half, p in halves
            if cell[-event, p].settled
        ]
        for half, p in halves:
            gained, lost = cell[self._event, -p], cell[-self._event, p]
            law = Law.SUM if lost.settled else Law.DIFFERENCE
            yield [
                Inference(law, laws.exchanged, self._goal, (half, gained, lost.opposite)),
                Inference(law, laws.exchanged, self._goal.opposite, (half.opposite, lost, gained.opposite)),
            ]
        for goal, event in self._sides:
            parts = cell[event, pivot], cell[event, -pivot]
            if not any(part.settled for part in parts):
                yield [
                    Inference(Law.SUM, laws.added, goal, parts),
                    Inference(Law.SUM, laws.frechet, goal.opposite, [part.opposite for part in parts]),
                ]
        yield [
            Inference(Law.MODUS_TOLLENS, laws.modus_tollens, goal, (half, at(-p, goal.yes), at(-p, goal.no)))
            for goal, _ in self._sides
            for half, p in halves
        ]

    def _partitions(self) -> Iterator[Family]:
        """Split on all the values of a many-valued variable at once."""
        events, condition = self._events, self._condition
        formulas = [self._term.event, *(term.condition for term in self._written)]
        variables = dict.fromkeys([v for formula in formulas for v in formula.variables[: tuning.PIVOTS]])
        for variable in variables:
            if not isinstance(variable, Variable) or not 2 < variable.size <= tuning.PARTITION_CELLS:
                continue
            cells = [events.of(outcome) for outcome in variable.outcomes]
            cells = [cell for cell in cells if self._fits(cell) and not events.implies(condition, -cell)]
            if len(cells) > 2 and events.implies(condition, -reduce(events.both, [-cell for cell in cells])):
                weights = [self._at(cell, condition) for cell in cells]
                weights += [weight.opposite for weight in weights]
                family = []
                for goal, event in self._sides:
                    values = [self._at(event, events.both(condition, cell)) for cell in cells]
                    law = Law.SUM if all(value.settled for value in values) else Law.TOTAL
                    family.append(Inference(law, laws.total_over_cells, goal, values + weights))
                yield family

    def _contexts(self) -> list[int]:
        if self._condition == ALWAYS:
            return []
        events = self._events
        parts = [events.of(part) for part in events.operands(And, self._term.condition)]
        found = [other.condition for other in self._others] + [ALWAYS]
        found += [reduce(events.both, rest, ALWAYS) for rest in combinations(parts, len(parts) - 1)]
        wider = [
            c for c in dict.fromkeys(found) if c != self._condition and events.implies(self._condition, c)
        ]
        return wider[: tuning.PIVOTS]

    def _widened(self, context: int) -> Iterator[Family]:
        """Bound the term from probabilities given a wider condition."""
        at, both, condition = self._at, self._events.both, self._condition
        # Any event that agrees with ours within the condition can stand for it outside.
        events = [self._event]
        for other in self._others:
            events += [e for e in (other.event, -other.event) if both(e, condition) == self._goal.yes]
        weight, rest = at(condition, context), both(context, -condition)
        for event in dict.fromkeys([*events, self._goal.yes, -self._goal.no]):
            sides = (self._goal, event), (self._goal.opposite, -event)
            if both(event, rest) not in (NEVER, rest):
                yield [
                    Inference(
                        Law.BAYES,
                        laws.bayes,
                        goal,
                        (at(condition, both(context, e)), at(e, context), at(-condition, both(context, -e))),
                    )
                    for goal, e in sides
                ]
            law = Law.QUOTIENT if at(event, rest).settled else Law.TOTAL
            yield [
                Inference(law, laws.component, goal, (at(e, context), at(-e, rest), weight, weight.opposite))
                for goal, e in sides
            ]
        yield [
            Inference(Law.QUOTIENT, laws.conditioned, goal, (at(goal.yes, context), at(-goal.no, context)))
            for goal, _ in self._sides
        ]

    def _detachments(self) -> Iterator[Family]:
        """Apply modus ponens and its kin: a stated formula and one of its operands settle the event."""
        events, condition = self._events, self._condition
        for term, written in self._written.items():
            if term.event in events.opaque or not (written.settled or written in self._others):
                continue
            stated, parts = events.of(term.event), [events.of(part) for part in pieces(term.event)]
            for part in [sign * part for part in parts if self._fits(part) for sign in (1, -1)]:
                if written.settled:  # a background fact
                    implied = [goal for goal, _ in self._sides if events.implies(goal.no, -part)]
                    yield [Inference(Law.LOGIC, laws.same, g, (self._at(part, condition),)) for g in implied]
                    continue
                yield [
                    Inference(
                        Law.FRECHET,
                        laws.frechet,
                        goal,
                        (self._at(whole, condition), self._at(part, condition)),
                    )
                    for whole in (stated, -stated)
                    for goal, _ in self._sides
                    if events.implies(goal.no, -events.both(whole, part))
                    and not events.implies(goal.no, -whole)
                    and not events.implies(goal.no, -part)
                    and not events.implies(whole, -part)
                ]

    def _disjunctions(self) -> Iterator[Family]:
        events = self._events
        parts = [events.of(part) for part in events.operands(Or, self._term.condition)]
        if len(parts) > 1:
            cases = parts[0], -reduce(events.both, [-part for part in parts[1:]])
            yield [
                Inference(Law.OR, laws.disjoined, goal, [self._at(event, case) for case in cases])
                for goal, event in self._sides
            ]
        for goal, _ in self._sides:
            sides = [side for other in self._others for side in (other, other.opposite)]
            useful = [side for side in sides if side.bound and events.implies(side.yes, goal.yes)]
            for pair in combinations(useful, 2):
                if events.implies(events.both(goal.no, -pair[0].no), pair[1].no):
                    yield [Inference(Law.OR, laws.disjoined, goal, pair)]

    def _chains(self) -> Iterator[Family]:
        """Where a stated term weighs one of the goal's two events against a third, go by way of it."""
        both, goal = self._events.both, self._goal
        for written in self._others:
            for other in (written, written.opposite):
                middle = other.no
                if other.yes in (goal.yes, goal.no) and both(middle, self._condition) == NEVER:
                    first = self._at(goal.yes, -both(-goal.yes, -middle))
                    second = self._at(middle, -both(-goal.no, -middle))
                    yield [
                        Inference(Law.CHAINING, laws.chained, goal, (first, second)),
                        Inference(
                            Law.CHAINING, laws.chained, goal.opposite, (second.opposite, first.opposite)
                        ),
                    ]
