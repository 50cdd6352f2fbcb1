"""Rules and certain statements that hang together by shared atoms form a part, on one solver.

The rest of a consistent theory can always keep all its rules, whatever the atoms here do. So it changes
no layer, no exponent and no verdict, and a query needs only the parts that it mentions.
"""

from collections.abc import Sequence
from functools import cached_property
from itertools import batched, chain
from math import inf
from typing import NamedTuple

from plg.prover.budget import Budget, OutOfBudget
from plg.prover.core.conflicts import minimal_conflict
from plg.prover.core.sat import Sat
from plg.prover.queries.rules.entropy import Entropy
from plg.prover.queries.rules.tolerance import Partition, Rules
from plg.prover.queries.rules.tuning import CLASH_BLOCKS
from plg.semantics.language.affine import certainty, stated_interval
from plg.semantics.language.formulas import TRUE, Formula, Scope
from plg.semantics.language.statements import Rule, Statement, mentioned


class Entry(NamedTuple):
    """An entry is a statement that rule queries read."""

    place: int  # in the theory
    statement: Statement
    scope: Scope
    condition: Formula  # which must be possible
    fact: Formula | None  # None for a rule

    @staticmethod
    def of(place: int, statement: Statement) -> Entry | None:
        claim = statement.claim
        if isinstance(claim, Rule):
            return Entry(place, statement, mentioned(claim), claim.antecedent, None)
        fact, stated = certainty(claim), stated_interval(claim)
        if not fact or not stated:
            return None
        return Entry(place, statement, mentioned(claim), stated.term.condition, fact)


class RulePart:
    def __init__(self, entries: Sequence[Entry], budget: Budget) -> None:
        self.sat = sat = Sat(budget)
        self.scope = tuple(dict.fromkeys([variable for entry in entries for variable in entry.scope]))
        self._certain = [entry for entry in entries if entry.fact]
        self.facts = [entry.fact for entry in entries if entry.fact]
        for fact in self.facts:
            sat.add([sat.literal(fact)])
        self._arrange([entry for entry in entries if not entry.fact])
        self.dropped = [
            entry for entry in self._stuck() if entry.statement.generated and self._ruled_out(entry)
        ]
        if self.dropped:
            gone = {entry.place for entry in self.dropped}
            self._arrange([entry for entry in self.entries if entry.place not in gone])

    def _arrange(self, entries: list[Entry]) -> None:
        self.entries = entries  # of the rules, by their position
        claims = [entry.statement.claim for entry in entries]
        self.partition = Partition(Rules(self.sat, [claim for claim in claims if isinstance(claim, Rule)]))

    def _stuck(self) -> list[Entry]:
        return [self.entries[rule] for rule in self.partition.stuck]

    def _ruled_out(self, entry: Entry) -> bool:
        return not self.sat.satisfiable([self.sat.literal(entry.condition)])

    def clash(self) -> list[Entry]:
        """Return entries that are inconsistent together, or none if the part is consistent."""
        stated = [
            entry for entry in self._certain if entry.condition != TRUE and not entry.statement.generated
        ]
        if self.partition.stuck:
            return sorted(self._certain + self._stuck(), key=lambda entry: entry.place)
        if not self.sat.satisfiable() or any(map(self._ruled_out, stated)):
            return self._certain
        return []

    @cached_property
    def entropy(self) -> Entropy:
        return Entropy(self.partition, self.facts, self.scope)


def shrunk(clash: list[Entry], budget: Budget) -> tuple[list[Entry], bool]:
    """Return a smaller clash, and whether it is minimal."""

    def clashes(entries: list[Entry]) -> bool:
        """Look only inside the smallest clash so far, which each new one narrows."""
        nonlocal clash
        places = {entry.place for entry in entries}
        found = RulePart([entry for entry in clash if entry.place in places], budget).clash()
        clash = found or clash
        return bool(found)

    try:
        # Each test builds a solver, so whole blocks go first, which keeps the later tests small.
        before = inf
        while CLASH_BLOCKS < len(clash) < before:
            before, blocks = len(clash), list(batched(clash, len(clash) // CLASH_BLOCKS + 1, strict=False))
            minimal_conflict(blocks, lambda some: clashes([*chain(*some)]))
        minimal = clashes(minimal_conflict(clash, clashes))
    except OutOfBudget:
        minimal = False
    return clash, minimal
