"""Queries about probabilities, under `hard`, `mci` and `me`. Consistency is checked first."""

from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import replace
from functools import cached_property
from math import inf
from typing import TYPE_CHECKING

from plg.prover.budget import Budget
from plg.prover.core.enclosure import Enclosure
from plg.prover.core.parts import Part, Parts
from plg.prover.core.questions import POSSIBLE, SURE, Question, Trait
from plg.prover.core.turns import take_turns
from plg.prover.methods.entropy.method import EntropyQuestion, UpdateQuestion
from plg.prover.queries.answers import answer_of
from plg.prover.queries.applicability import in_force
from plg.prover.schedule import solve, steps
from plg.semantics.checker.premises import needed_conditions
from plg.semantics.errors import GaveUp, InputError, Span
from plg.semantics.evidence.answers import Answer, Consistency, DefaultStatus, InconsistentTheory, Status
from plg.semantics.language.expressions import Parameter, leaves, probabilities
from plg.semantics.language.hard import hard_statements
from plg.semantics.language.statements import Query, Target, expressions_in, mentioned
from plg.semantics.language.theory import Theory

if TYPE_CHECKING:
    from plg.prover.methods.entropy.priors import PriorModel
    from plg.prover.queries.mci.answers import Mci


class NumericProver:
    def __init__(self, theory: Theory, rules_only: bool, prior: PriorModel | None = None) -> None:
        self._prior = prior
        self._theory, self._requires = theory, Trait.ELEMENTARY if rules_only else Trait.NONE
        self._statements = hard_statements(theory)
        for statement in self._statements if theory.parameters else ():
            _require_values(statement.claim, statement.span)
        self._parts = Parts(())
        self._consistency: Consistency | None = None
        self._retry_above = 0.0  # An attempt that ran out of time is repeated only with many more seconds.

    def consistency(self, budget: Budget, asked: Query | None = None) -> Consistency:
        if self._is_due(budget):
            self.__dict__.pop("_mci", None)
            coming = self._theory.queries
            if asked and all(asked.target != query.target for query in coming):
                coming = (asked,)
            terms = probabilities(*(side for query in coming for side in expressions_in(query.target)))
            formulas = [term.condition & term.event for term in terms]
            self._parts, self._consistency = in_force(self._statements, budget, formulas)
            seconds = 1.5 * budget.deadline.seconds if budget.deadline.exhausted else 0
            self._retry_above = seconds if budget.exhausted else inf
        assert self._consistency is not None
        return self._consistency

    def _is_due(self, budget: Budget) -> bool:
        known = self._consistency
        return known is None or (known.consistent is None and budget.deadline.seconds > self._retry_above)

    @cached_property
    def _mci(self) -> Mci:
        from plg.prover.queries.mci.answers import Mci

        return Mci(self._theory, self._parts, self._requires)

    def _not_inconsistent(self, budget: Budget, asked: Query | None = None) -> Consistency:
        checked = self.consistency(budget, asked)
        if checked.consistent is False:
            raise InconsistentTheory(checked)
        return checked

    def part_for(self, target: Target, budget: Budget) -> Part:
        self._not_inconsistent(budget)
        return self._parts.touching(mentioned(target))

    def priorities(self, query: Query, budget: Budget) -> list[tuple[DefaultStatus, DefaultStatus]]:
        self._not_inconsistent(budget)
        try:
            above = self._mci.search(query.target, budget).ranking.above
        except GaveUp as stop:
            raise InputError(f"the priority order is not known: {stop}", query.span) from None
        return [(high.shown, low.shown) for low in above for high in above if high in above[low]]

    def conflicts(self, query: Query, budget: Budget) -> list[list[DefaultStatus]]:
        self._not_inconsistent(budget)
        search = self._mci.search(query.target, budget)
        search.extensions(budget)
        return [[default.shown for default in conflict] for conflict in search.conflicts]

    def with_least_reasons(self, answer: Answer, budget: Budget, work: float) -> Answer:
        with suppress(GaveUp):
            return self._mci.with_least_reasons(answer, budget, work)
        return answer

    def answer(self, query: Query, under: str, budget: Budget) -> Answer:
        _require_values(query.target, query.span)
        meanwhile = self._while_checking(query, budget) if self._is_due(budget) else Enclosure()
        checked, part = self._not_inconsistent(budget), self._parts.touching(mentioned(query.target))
        question = Question(part, query.target, requires=self._requires)
        if not checked.consistent:
            question.learn(meanwhile)
            return _in_doubt(answer_of(solve(question, budget), query, under, budget), checked)
        if under == "mci":
            found = self._mci.answer(query, budget)
        elif under == "me" and self._prior:
            # The prior may link what the statements do not, and any of them may be impossible.
            whole = self._parts.touching(v for each in self._parts.statements for v in mentioned(each.claim))
            update = UpdateQuestion(whole, query.target, prior=self._prior)
            found = answer_of(solve(update, budget), query, under, budget)
        else:
            question = EntropyQuestion(part, query.target) if under == "me" else question
            found = answer_of(solve(question, budget), query, under, budget)
        if under == "hard" and self._requires and found.status is Status.OPEN and not budget.exhausted:
            found = replace(
                found, notes=("the interval rules alone were used; another engine may settle it",)
            )
        return replace(found, numerical=found.numerical or checked.numerical)

    def _while_checking(self, query: Query, budget: Budget) -> Enclosure:
        """Check consistency. In case that takes all the time, seek bounds that need no model beside it."""

        def check(turn: Budget) -> Iterator[Enclosure | None]:
            self.consistency(turn, query)
            yield None

        def bound(turn: Budget) -> Iterator[Enclosure | None]:
            firm = Parts([s for s in self._statements if not needed_conditions(s)])
            part = firm.touching(mentioned(query.target))
            return steps(Question(part, query.target, requires=self._requires | Trait.OUTER), turn)

        found = Enclosure()
        with closing(take_turns([check, bound], budget, (SURE, POSSIBLE))) as findings:
            for each in findings:
                if each is None and not budget.exhausted:
                    break
                found = each if isinstance(each, Enclosure) else found
        return found


def _in_doubt(hard: Answer, checked: Consistency) -> Answer:
    """Without a known model nothing is attained, but the hard bounds hold under every semantics."""
    notes = checked.notes
    if hard.holds or hard.status is Status.UNDEFINED:
        notes += (f"if the theory is consistent, this {'holds' if hard.holds else 'is undefined'}",)
    return replace(hard, status=Status.OPEN, exact=False, attained=None, holds=None, notes=notes)


def _require_values(target: Target, span: Span | None) -> None:
    for leaf in (leaf for expression in expressions_in(target) for leaf in leaves(expression)):
        if isinstance(leaf, Parameter):
            remedy = f"give it one with `--set {leaf.name}=0.5` or `param {leaf.name} = 0.5`"
            raise InputError(f"the param `{leaf.name}` has no value", span, remedy)
