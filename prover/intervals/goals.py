"""This module holds the graph of goals and inferences, and propagates bounds through it.

Invariant: a goal's bound only rises, and its proof is a finished tree of earlier proofs. So the search
may stop at any moment, and a cycle of inferences cannot make a circular argument.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import inf
from typing import NamedTuple

from plg.prover.budget import Budget
from plg.prover.intervals import laws, tuning
from plg.prover.intervals.events import Events
from plg.semantics.encoding.binary_diagrams import NEVER
from plg.semantics.evidence.derivations import Law
from plg.semantics.language.affine import ONE, ZERO
from plg.semantics.language.expressions import Probability
from plg.semantics.language.formulas import Formula
from plg.semantics.language.statements import Statement


class Wording(NamedTuple):
    """A wording gives a goal as a bound on a term: `P(a) <= u` is the goal `P(not a) >= 1 - u`."""

    term: Probability
    from_below: bool

    @property
    def opposite(self) -> Wording:
        return Wording(self.term, not self.from_below)


class Goal:
    """A goal is a lower bound on the share of `yes` in two disjoint events, `yes` and `no`."""

    __slots__ = (
        "bound", "condition", "event", "expanded", "no", "opposite", "proof", "rank", "stated", "users",
        "wording", "yes",
    )  # fmt: skip
    opposite: Goal

    def __init__(self, event: int, condition: int, yes: int, no: int) -> None:
        self.event, self.condition, self.yes, self.no = event, condition, yes, no
        self.bound = ONE if no == NEVER else ZERO
        self.proof: Proof | None = None  # None while logic alone gives the bound
        self.users: list[Inference] = []
        self.wording: Wording | None = None
        self.stated = self.expanded = False
        self.rank = inf

    @property
    def settled(self) -> bool:
        return self.yes == NEVER or self.no == NEVER


@dataclass(slots=True, eq=False)
class Inference:
    law: Law
    arithmetic: laws.Arithmetic
    goal: Goal
    premises: Sequence[Goal]
    wordings: Sequence[Wording] = ()  # of the goal and then each premise, where the check reads them
    source: Statement | None = None
    support: tuple[Statement, ...] = ()
    whole: Formula | None = None
    pending: bool = True


class Proof(NamedTuple):
    inference: Inference
    bound: Fraction
    # Each with its place among the inference's premises and its multiplier. None stands for logic alone.
    premises: tuple[tuple[int, Proof | None, Fraction], ...]
    size: int


class Goals:
    def __init__(self, events: Events) -> None:
        self.events = events
        self._goals: dict[tuple[int, int], Goal] = {}
        self._inferences: list[Inference] = []
        self._premises = 0

    @property
    def effort(self) -> int:
        return len(self._goals) // 2 + self._premises // tuning.PREMISES_PER_TERM

    def goal(self, event: int, condition: int) -> Goal:
        yes, no = self.events.both(event, condition), self.events.both(-event, condition)
        found = self._goals.get((yes, no))
        if found is None:
            found, opposite = Goal(event, condition, yes, no), Goal(-event, condition, no, yes)
            found.opposite, opposite.opposite = opposite, found
            self._goals[no, yes], self._goals[yes, no] = opposite, found
        return found

    def written(self, wording: Wording) -> Goal:
        """Return the goal for a term that the user wrote. The first such wording is the one shown."""
        goal = self.goal(self.events.of(wording.term.event), self.events.of(wording.term.condition))
        goal = goal if wording.from_below else goal.opposite
        if goal.wording is None:
            goal.wording, goal.opposite.wording = wording, wording.opposite
        return goal

    def wording(self, goal: Goal) -> Wording:
        if goal.wording is None:
            events = self.events
            event = events.simplified(events.formula(goal.event), goal.condition)
            rival = events.simplified(events.formula(-goal.event), goal.condition)
            plain = _awkwardness(event) <= _awkwardness(rival)
            goal.wording = Wording(
                Probability(event if plain else rival, events.formula(goal.condition)), plain
            )
            goal.opposite.wording = goal.wording.opposite
        return goal.wording

    def add(self, inference: Inference) -> None:
        if not inference.goal.settled:
            self._inferences.append(inference)
            self._premises += len(inference.premises)
            for premise in inference.premises:
                premise.users.append(inference)

    def propagate(self, budget: Budget) -> None:
        """The newest inferences lie farthest from the query, so they go first."""
        for _ in range(tuning.SWEEPS):
            idle = True
            for inference in reversed(self._inferences):
                if inference.pending:
                    budget.check()
                    idle = inference.pending = False
                    apply(inference)
            if idle:
                return


def _awkwardness(formula: Formula) -> int:
    """Of a formula and its negation, a reader prefers a conjunction, and then the one without `not`."""
    return {"And": 0, "Or": 2, "Not": 3}.get(type(formula).__name__, 1)


def apply(inference: Inference) -> None:
    """Keep the conclusion if it is better than the goal's bound, or as good with a shorter proof."""
    goal = inference.goal
    conclusion = inference.arithmetic(*[premise.bound for premise in inference.premises])
    if conclusion is None or conclusion[0] < goal.bound or not conclusion[0]:
        return
    bound = min(conclusion[0], ONE)
    used = [
        (place, premise.proof, multiplier)
        for place, (premise, multiplier) in enumerate(zip(inference.premises, conclusion[1], strict=True))
        if multiplier and premise.bound
    ]
    size = 1 + sum([proof.size for _, proof, _ in used if proof])
    bound = laws.shortened(bound) if used else bound
    gain = bound - goal.bound
    if goal.proof and size < goal.proof.size:
        if gain < 0:
            return
    elif gain <= 0 or (size > tuning.SHORT_PROOF and gain * tuning.LEAST_GAIN < min(bound, 1 - bound)):
        return
    goal.bound, goal.proof = bound, Proof(inference, bound, tuple(used), size)
    for user in goal.users:
        user.pending = True
