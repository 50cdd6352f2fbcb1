"""This module puts a finished answer to the exact checker, as `plg verify` would."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from plg.prover.budget import Budget, Deadline
from plg.semantics.checker.premises import firm_statements, needed_conditions
from plg.semantics.checker.proof_file import Checker, CheckStatus
from plg.semantics.encoding.linear import linear_part
from plg.semantics.errors import GaveUp, InvalidProof
from plg.semantics.evidence.answers import Answer, Consistency
from plg.semantics.evidence.proof_file import Applicability, as_fact
from plg.semantics.language.formulas import variables_of
from plg.semantics.language.hard import hard_statements, settings
from plg.semantics.language.theory import Theory


@dataclass(frozen=True)
class AnswerCheck:
    """The `check` of one theory's answers. Each use may take `seconds`."""

    theory: Theory
    consistency: Consistency
    seconds: float

    @cached_property
    def _checker(self) -> Checker:
        dropped = self.consistency.dropped or not self.consistency.consistent
        shown = applicability_of(self.theory, self.consistency, Deadline(self.seconds)) if dropped else None
        return Checker(self.theory, shown, self.consistency, self.seconds)

    def __call__(self, answer: Answer) -> bool:
        if answer.holds and any(
            settings(answer.query.target)
        ):  # the theory's model may give its terms values
            answer = replace(answer, evidence=answer.evidence + self.consistency.evidence)
        with suppress(InvalidProof):
            return self._checker.check(answer).standing is CheckStatus.VERIFIED
        return False

    def __reduce__(self) -> tuple[Any, ...]:
        return AnswerCheck, (self.theory, self.consistency, self.seconds)  # the checker's tables stay behind


def applicability_of(theory: Theory, consistency: Consistency, budget: Budget) -> Applicability | None:
    """A model of the theory shows the rest, so the facts will do where nothing is dropped."""
    from plg.prover.core.parts import Parts

    hard = hard_statements(theory)
    asked = list(dict.fromkeys(c for statement in hard for c in needed_conditions(statement)))
    facts = [fact for fact in map(as_fact, hard) if fact]
    linear = [premise for premise in firm_statements(hard) if linear_part(premise)[1]]
    choices = [facts] if consistency.consistent and not consistency.dropped else [linear, facts]
    for premises in choices if asked else ():
        with suppress(GaveUp):
            cone, frame = Parts(premises).touching(variables_of(asked)).cone(asked, budget)
            return Applicability(frame, cone.exclusion, cone.model.witness if cone.consistent else None)
    return None
