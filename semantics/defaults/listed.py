"""A query's defaults are worked out here from a list of the possible worlds, with no solver."""

from collections.abc import Collection, Sequence
from functools import reduce
from operator import and_, or_

from plg.semantics.defaults.candidates import Candidate, declared_defaults
from plg.semantics.defaults.classes import Inheritance, inheriting_terms
from plg.semantics.defaults.logic import Logic
from plg.semantics.defaults.priority import ranking
from plg.semantics.encoding.components import connected_parts
from plg.semantics.errors import TooWide
from plg.semantics.language.formulas import Formula, RandomVariable, Scope
from plg.semantics.language.independence import Mutual
from plg.semantics.language.statements import (
    Default,
    Evidential,
    Statement,
    Target,
    mentioned,
)
from plg.semantics.language.theory import Theory
from plg.semantics.language.worlds import TruthTables, cell_count, cell_values
from plg.semantics.limits import PROVED_WORLDS, Tick


class Surroundings:
    """These are the hard statements and declared defaults that shared atoms link to a query."""

    def __init__(self, theory: Theory, hard: Sequence[Statement], target: Target) -> None:
        self.theory, self.target, declared = theory, target, declared_defaults(theory, hard)
        evidential = [
            mentioned(each.claim)
            for each in theory.outline
            if isinstance(each.claim, Default) and isinstance(each.claim.claim, Evidential)
        ]
        scopes = [
            mentioned(target),
            *(mentioned(each.claim) for each in hard),
            *(d.variables for d in declared),
        ]
        scopes += evidential
        self.scope = tuple(dict.fromkeys(v for place in connected_parts(scopes)[0] for v in scopes[place]))
        if cell_count(self.scope[:64]) > PROVED_WORLDS:
            raise TooWide(f"its atoms have more than {PROVED_WORLDS:,} joint values")
        near = set(self.scope)
        self.statements = [each for each in hard if near.intersection(mentioned(each.claim))]
        self.declared = [default for default in declared if near.intersection(default.variables)]


class ListedWorlds(Logic):
    """The worlds are the bits of a truth table. They are those whose cell in each bag is among the given."""

    def __init__(
        self, scope: Scope, bags: Sequence[Scope], cells: Sequence[Collection[int]], tick: Tick
    ) -> None:
        self._tables, self._own, self._tick = TruthTables(scope), set(scope), tick
        self.worlds = self.within(bags, cells)

    def within(self, bags: Sequence[Scope], cells: Sequence[Collection[int]]) -> int:
        """Return a set that holds each world that the cells allow, for some values of any other variables."""
        found = self._tables.everywhere
        for bag, allowed in zip(bags, cells, strict=True):
            if len({*allowed}) < cell_count(bag):
                found &= reduce(or_, (self._cell(bag, cell) for cell in allowed), 0)
        return found

    def _cell(self, bag: Scope, cell: int) -> int:
        self._tick(len(bag) * (1 + self._tables.cells / 10_000))
        values = zip(bag, cell_values(bag, cell), strict=True)
        parts = (self._tables(v.outcomes[value]) for v, value in values if v in self._own)
        return reduce(and_, parts, self._tables.everywhere)

    def covers(self, formula: Formula) -> bool:
        return self._own.issuperset(formula.variables)

    def possible(self, formula: Formula) -> bool:
        return bool(self.worlds & self._tables(formula))

    def implies(self, premise: Formula, conclusion: Formula) -> bool:
        return not self.worlds & self._tables(premise) & ~self._tables(conclusion)

    def settles(self, premise: Formula, variable: RandomVariable) -> bool:
        return sum(self.possible(premise & value) for value in variable.outcomes) <= 1


class QueryDefaults:
    """The query's conditions must all be possible."""

    def __init__(self, near: Surroundings, worlds: ListedWorlds, tick: Tick) -> None:
        self._inheritances = [
            Inheritance(term, near.theory, near.statements, near.declared, lambda *_: worlds)
            for term in inheriting_terms(near.target)
        ]
        self.ranking = ranking(near.declared, self._inheritances, near.theory, lambda *_: worlds, tick)
        self.listed = list(self.ranking.above)

    def meaning(self, defaults: Collection[Candidate]) -> list[Mutual]:
        """Return what holds in each model of these defaults and of the narrower ones that they need."""
        needed = self.ranking.with_narrower(defaults)
        implied = [mutual for each in self._inheritances for mutual in each.differences(needed)]
        return [*(mutual for default in needed for mutual in default.mutuals), *implied]
