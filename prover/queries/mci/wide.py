"""Declared defaults, or hard independences, with too many joint values for branch and prune to go first.

Such a set is confirmed by a network's tables, or by the search once its evidence is folded. It is refuted
most cheaply by what it says of variables that share a hard statement.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from plg.prover.budget import Budget
from plg.prover.core.conflicts import minimal_conflict
from plg.prover.core.enclosure import Enclosure
from plg.prover.core.parts import Part
from plg.prover.core.verdicts import Outcome
from plg.prover.methods.networks.solver import enclose
from plg.prover.methods.nonlinear.problem import Problem
from plg.prover.queries.mci.defaults import Candidate, Undecided, is_narrow_part
from plg.prover.queries.mci.evidence import meaning_of, plain_conjuncts
from plg.prover.queries.mci.graphical import Graphical
from plg.prover.queries.mci.odds import posterior
from plg.semantics.encoding.factoring import program_of
from plg.semantics.encoding.regions import Region
from plg.semantics.errors import GaveUp
from plg.semantics.language.expressions import Expression, Probability, probabilities
from plg.semantics.language.formulas import RandomVariable
from plg.semantics.language.independence import Mutual, TooManyProducts, mutuals
from plg.semantics.language.statements import Comparison, Fact, SetIndependence, mentioned
from plg.semantics.limits import NARROW_VALUES


class Wide:
    """A part of the hard theory with some declared defaults, apart from any query."""

    def __init__(self, part: Part, defaults: Sequence[Candidate]) -> None:
        self._part, self.defaults = part, list(defaults)
        self.graph: Graphical | None = None  # set once it has given an open-minded model
        self._hard_is_narrow = is_narrow_part(part)
        self._conflict: list[Candidate] | None = None
        self._ranges: dict[Expression, tuple[Enclosure, float]] = {}  # with the seconds allowed
        self._neighbours: dict[RandomVariable, set[RandomVariable]] = {}
        for statement in part.statements:
            if isinstance(statement.claim, Comparison | Fact):
                scope = mentioned(statement.claim)
                for variable in scope:
                    self._neighbours.setdefault(variable, set()).update(scope)

    def conflict(self, budget: Budget) -> list[Candidate]:
        """Some of the defaults that cannot hold together; none if all can. Raises `Undecided`."""
        if self._conflict is None:
            self._conflict = self._find_conflict(budget)
        return self._conflict

    def _find_conflict(self, budget: Budget) -> list[Candidate]:
        local = {default: near for default in self.defaults if (near := self._nearby(default))}

        def plainly(defaults: list[Candidate]) -> bool:
            assumed = [mutual for default in defaults for mutual in local[default]]
            with suppress(TooManyProducts):
                return Region(program_of((), self._part.background, assumed, None, budget.check)[0]).empty
            return False

        def locally(defaults: list[Candidate]) -> bool:
            assumed = [mutual for default in defaults for mutual in local[default]]
            return self._search(assumed, budget.share(0.2)).found is False

        if plainly(list(local)):
            return minimal_conflict(list(local), plainly)
        graph, found, folds = (
            Graphical.of(self._part, self.defaults, budget.share(0.5)),
            None,
            self._folds(),
        )
        if graph and (not folds or graph.has_rows_only(budget)):
            found = graph.outcome(budget.share(0.4))
        if found:
            self.graph = graph
            return []
        if local and self._hard_is_narrow and not folds and locally(list(local)):
            return minimal_conflict(list(local), locally)
        if found is None:
            outcome = self._in_full(self.defaults, budget.share(0.5))
            if outcome.found is None:
                raise Undecided.whether(self.defaults, outcome.reason)
            if outcome.found:
                return []
        if not self.defaults:
            raise Undecided.without_largest_support()
        return minimal_conflict(self.defaults, partial(self._refuted, budget=budget))

    def _folds(self) -> bool:
        """Whether the search can take the whole of it."""
        with suppress(TooManyProducts):
            return self._hard_is_narrow and all(
                m.size <= NARROW_VALUES for m in meaning_of(self.defaults, self._part, ())
            )
        return False

    def _refuted(self, defaults: list[Candidate], budget: Budget) -> bool:
        graph = Graphical.of(self._part, defaults, budget.share(0.05))
        found = graph.outcome(budget.share(0.05)) if graph and not self._folds() else None
        return (self._in_full(defaults, budget.share(0.1)).found if found is None else found) is False

    def _nearby(self, default: Candidate) -> list[Mutual]:
        """A weaker default, which of its second set keeps those that a statement relates to the first."""
        claim = default.shown.claim
        with suppress(TooManyProducts):
            if not isinstance(claim, SetIndependence) or len(claim.groups) != 2:
                return list(default.mutuals) if default.narrow else []
            near = set().union(*[self._neighbours.get(variable, ()) for variable in claim.groups[0]])
            if kept := tuple(variable for variable in claim.groups[1] if variable in near):
                return mutuals(replace(claim, groups=(claim.groups[0], kept)))
        return []

    def _in_full(self, defaults: Sequence[Candidate], budget: Budget) -> Outcome:
        try:
            return self._search(meaning_of(defaults, self._part, ()), budget)
        except TooManyProducts as stop:
            return Outcome(None, reason=str(stop))

    def _search(self, assumed: list[Mutual], budget: Budget) -> Outcome:
        try:
            return Problem(self._part, assumed, None, budget, open_minded=True).outcome(budget)
        except GaveUp as stop:
            return Outcome(None, reason=str(stop))

    def range(self, expression: Expression, budget: Budget) -> Enclosure:
        """Over the open-minded models. The defaults must be consistent, and the conditions possible."""
        found, before = self._ranges.get(expression) or (enclose(expression), 0.0)
        if (allowed := budget.remaining) <= 2 * before:
            return found
        if self.graph and not found.tight:
            found = found.meet(self.graph.bounds(expression, budget.share(0.7)))
        if (
            not found.tight
            and isinstance(expression, Probability)
            and (split := plain_conjuncts(expression, self.defaults, self._part))
        ):
            found = found.meet(posterior(*split, lambda term: self.range(term, budget.share(0.3))))
        if not found.tight:
            read = [formula for term in probabilities(expression) for formula in (term.event, term.condition)]
            with suppress(GaveUp):
                assumed = meaning_of(self.defaults, self._part, read)
                problem = Problem(self._part, assumed, expression, budget, open_minded=True)
                problem.outcome(budget.share(0.5))
                found = found.meet(replace(problem.enclosure(budget), evidence=()))
        self._ranges[expression] = found, allowed
        return found
