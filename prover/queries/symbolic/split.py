"""Params without values reach only the statements that share atoms with theirs.

A query about the rest of a theory is answered with numbers, so this module loads no algebra until it must.
"""

from dataclasses import dataclass, replace

from plg.prover.budget import Budget
from plg.prover.queries.symbolic.tuning import PROVISO_WORK
from plg.semantics.encoding.components import connected_parts
from plg.semantics.evidence.answers import Consistency, InconsistentTheory
from plg.semantics.language.parameters import first_parameter
from plg.semantics.language.statements import Rule, Target, mentioned
from plg.semantics.language.theory import Theory


@dataclass
class ParamSplit:
    """This divides a theory by how far its params without values reach."""

    numbers: Theory  # the statements that hold no such param
    tied: Theory  # those that hold one, and all that chains of shared atoms join to them
    _checked: Consistency | None = None

    @staticmethod
    def of(theory: Theory) -> ParamSplit:
        statements = theory.statements
        free = {
            at for at, s in enumerate(statements if theory.parameters else ()) if first_parameter(s.claim)
        }
        if not free:
            return ParamSplit(theory, Theory())
        groups = connected_parts([mentioned(statement.claim) for statement in statements])
        tied = sorted(at for group in groups if free.intersection(group) for at in group)
        return ParamSplit(
            replace(theory, statements=tuple(s for at, s in enumerate(statements) if at not in free)),
            replace(theory, statements=tuple(statements[at] for at in tied)),
        )

    def is_symbolic(self, target: Target) -> bool:
        """Say whether the answer may depend on a param. A rule reads no numbers."""
        return not isinstance(target, Rule) and (bool(first_parameter(target)) or self.is_tied(target))

    def is_tied(self, target: Target) -> bool:
        return not set(mentioned(target)).isdisjoint(self.tied.vocabulary)

    def consistency(self, budget: Budget) -> Consistency:
        """Decide whether some values of the params give the tied statements a model."""
        from plg.prover.queries.symbolic.engine import symbolic_consistency

        self._checked = symbolic_consistency(self.tied, budget)
        return self._checked

    def provisos(self, budget: Budget) -> tuple[str, ...]:
        """Give the notes for an answer that no param bears on, or raise `InconsistentTheory`."""
        if not self.tied.statements:
            return ()
        checked = self._checked or self.consistency(budget.grace.at_most(PROVISO_WORK))
        if checked.consistent is False:
            raise InconsistentTheory(checked)
        doubt = "" if checked.consistent else "; it is not settled that any do"
        return (f"this holds at all values of the params that give the theory a model{doubt}",)
