"""This module finds the statements near a term, in time that does not grow with the theory."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain, islice

from plg.prover.intervals import tuning
from plg.prover.intervals.events import bits
from plg.semantics.encoding.irrelevance import Irrelevance
from plg.semantics.language.affine import certainty
from plg.semantics.language.formulas import Formula, RandomVariable, Scope
from plg.semantics.language.statements import (
    Comparison,
    Fact,
    Independence,
    Network,
    SetIndependence,
    Statement,
)


class Index:
    """Statements go by their position in the theory."""

    def __init__(self, statements: Sequence[Statement]) -> None:
        self.statements = statements
        self._scopes: dict[int, Scope] = {}
        self._mentions: dict[RandomVariable, list[int]] = {}
        self._over: dict[frozenset[RandomVariable], list[int]] = {}
        self._certainties: dict[int, Formula | None] = {}
        self._independences: dict[RandomVariable, list[int]] = {}
        self._irrelevances: dict[int, Irrelevance] = {}
        for position, statement in enumerate(statements):
            if isinstance(statement.claim, Independence | SetIndependence | Network):
                for variable in statement.variables:
                    self._independences.setdefault(variable, []).append(position)
            elif isinstance(statement.claim, Comparison | Fact):
                scope = self._scopes[position] = statement.variables
                self._over.setdefault(frozenset(scope), []).append(position)
                for variable in scope:
                    self._mentions.setdefault(variable, []).append(position)

    def near(self, scope: Scope, most: int, widest: int) -> list[int]:
        """Return statements that share variables with the scope, first those that add the fewest others."""
        own = frozenset(scope)
        found = dict.fromkeys(self._over.get(own, ())[: 4 * most])
        most = max(most, len(found))
        for variable in scope[:most]:
            found.update(dict.fromkeys(self._over.get(frozenset((variable,)), ())[:most]))
            found.update(dict.fromkeys(self._mentions.get(variable, ())[: 2 * most]))

        def distance(position: int) -> tuple[int, int]:
            shared = len(own.intersection(self._scopes[position]))
            return len(self._scopes[position]) - 2 * shared, -shared

        return sorted([p for p in found if len(self._scopes[p]) <= widest], key=distance)[:most]

    def independences(self, scope: Scope, most: int) -> list[tuple[Statement, Irrelevance]]:
        """Return the statements of independence that mention most of the scope."""
        lists = [self._independences.get(variable, [])[: 4 * most] for variable in scope[: tuning.TERM_BITS]]
        found = [position for position, _ in Counter(chain.from_iterable(lists)).most_common(most)]
        for position in found:
            if position not in self._irrelevances:
                self._irrelevances[position] = Irrelevance(self.statements[position].claim)
        return [(self.statements[position], self._irrelevances[position]) for position in found]

    def certainty(self, position: int) -> Formula | None:
        if position not in self._certainties:
            self._certainties[position] = certainty(self.statements[position].claim)
        return self._certainties[position]

    def background(self, scope: Scope, most: int) -> dict[int, Formula]:
        """Return the certain statements nearest to the scope, as many as fit in one small truth table."""
        facts: dict[int, Formula] = {}
        covered: set[RandomVariable] = set()
        queue, queued, met = list(scope[:most]), set(scope), set()
        for variable in islice(queue, most):
            for position in self._mentions.get(variable, ())[:most]:
                variables = self._scopes[position]
                if position in met or len(variables) > tuning.FORMULA_BITS:
                    continue
                met.add(position)
                fact = self.certainty(position)
                if fact and bits(variables) <= tuning.FORMULA_BITS:
                    if bits(covered.union(variables)) <= tuning.BACKGROUND_BITS:
                        facts[position] = fact
                        covered.update(variables)
                    if len(facts) >= most:
                        return facts
                queue += [other for other in variables if other not in queued]
                queued.update(variables)
        return facts
