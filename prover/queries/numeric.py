"""Queries about probabilities, under `hard`, `mci` and `me`. Consistency is checked first."""

from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from plg.prover.budget import Budget
from plg.prover.core.parts import Compiled
from plg.prover.core.verdicts import Verdict
from plg.prover.queries.applicability import in_force
from plg.prover.queries.hard import Hard
from plg.semantics.errors import GaveUp, InputError, Span
from plg.semantics.evidence.answers import Answer, Consistency, DefaultStatus, InconsistentTheory, Status
from plg.semantics.language.expressions import Parameter, leaves, probabilities
from plg.semantics.language.hard import hard_statements
from plg.semantics.language.statements import Query, Target, expressions_in
from plg.semantics.language.theory import Theory

if TYPE_CHECKING:
    from plg.prover.queries.mci.answers import Mci


class NumericProver:
    def __init__(self, theory: Theory, rules_only: bool, earlier: NumericProver | None) -> None:
        self._theory, self._rules_only = theory, rules_only
        self._statements = hard_statements(theory)
        for statement in self._statements if theory.parameters else ():
            _require_values(statement.claim, statement.span)
        self._compiled: Compiled = earlier._compiled.kept_for(self._statements) if earlier else Compiled()
        self._hard: Hard | None = None
        self._consistency: Consistency | None = None
        self._time_given = 0.0

    def consistency(self, budget: Budget, asked: Query | None = None) -> Consistency:
        """An attempt that settled nothing is repeated only with much more time."""
        known = self._consistency
        if known is None or (known.consistent is None and budget.remaining > 3 * self._time_given):
            given = budget.remaining
            known = self._consistency = self._check(budget, asked)
            self._time_given = given
        return known

    def _check(self, budget: Budget, asked: Query | None) -> Consistency:
        self.__dict__.pop("_mci", None)
        coming = self._theory.queries
        if asked and all(asked.target != query.target for query in coming):
            coming = (asked,)
        terms = probabilities(*(side for query in coming for side in expressions_in(query.target)))
        formulas = [term.condition & term.event for term in terms]
        parts, found = in_force(self._statements, self._compiled, budget, formulas)
        self._hard = Hard(parts, self._rules_only)
        return found

    @cached_property
    def _mci(self) -> Mci:
        from plg.prover.queries.mci.answers import Mci

        assert self._hard is not None
        return Mci(self._theory, self._hard)

    def _not_inconsistent(self, budget: Budget, asked: Query | None = None) -> Consistency:
        checked = self.consistency(budget.share(0.5), asked)
        if checked.consistent is False:
            raise InconsistentTheory(checked)
        return checked

    def priorities(self, query: Query, budget: Budget) -> list[tuple[DefaultStatus, DefaultStatus]]:
        self._not_inconsistent(budget)
        try:
            above = self._mci.inquiry(query.target, budget).above
        except GaveUp as stop:
            raise InputError(f"the priority order is not known: {stop}", query.span) from None
        return [(high.shown, low.shown) for low in above for high in above if high in above[low]]

    def answer(self, query: Query, under: str, budget: Budget) -> Answer:
        _require_values(query.target, query.span)
        checked = self._not_inconsistent(budget, query)
        assert self._hard is not None
        if under == "hard" or not checked.consistent:
            verdict = self._hard.answer(query.target, budget)
        elif under == "mci":
            verdict = self._mci.answer(query.target, budget)
        else:
            from plg.prover.queries.entropy import entropy_answer

            verdict = entropy_answer(self._hard, query.target, budget)
        if not checked.consistent:
            verdict = _in_doubt(verdict, checked)
        elif checked.numerical:
            verdict = replace(verdict, numerical=True)
        return Answer(query, under, **vars(verdict))


def _in_doubt(hard: Verdict, checked: Consistency) -> Verdict:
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
