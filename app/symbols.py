"""Answers that are formulas, for a theory whose params have no values."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from plg.prover.budget import SECOND, Budget
from plg.semantics.errors import InputError
from plg.semantics.evidence.answers import Answer, Consistency, InconsistentTheory, Status
from plg.semantics.language.expressions import Expression, Parameter, leaves
from plg.semantics.language.statements import Query, Rule, Target, expressions_in, mentioned
from plg.semantics.language.theory import Theory

if TYPE_CHECKING:
    from plg.prover.queries.symbolic import answer

PROVISO_WORK = 5 * SECOND  # for showing that some values of the params give a model

type SymbolicBounds = answer.SymbolicBounds  # `inspect.signature` can show an alias without loading sympy


@dataclass(frozen=True)
class SymbolicAnswer(Answer):
    """With `symbolic`, that holds the bounds, and `lower` and `upper` are None."""

    symbolic: SymbolicBounds | None = None


def symbolic_of(answer: Answer) -> SymbolicBounds | None:
    return answer.symbolic if isinstance(answer, SymbolicAnswer) else None


def first_parameter(target: Target) -> Parameter | None:
    found = (leaf for side in expressions_in(target) for leaf in leaves(side))
    return next((leaf for leaf in found if isinstance(leaf, Parameter)), None)


@dataclass
class ParamSplit:
    """A theory, divided by how far its params without values reach."""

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
        from plg.prover.core.junction import connected_parts

        groups = connected_parts([mentioned(statement.claim) for statement in statements])
        tied = sorted(at for group in groups if free.intersection(group) for at in group)
        return ParamSplit(
            replace(theory, statements=tuple(s for at, s in enumerate(statements) if at not in free)),
            replace(theory, statements=tuple(statements[at] for at in tied)),
        )

    def is_symbolic(self, target: Target) -> bool:
        """Whether the answer may depend on a param. A rule reads no numbers."""
        return not isinstance(target, Rule) and (
            bool(first_parameter(target)) or not set(mentioned(target)).isdisjoint(self.tied.vocabulary)
        )

    def consistency(self, budget: Budget) -> Consistency:
        """Whether some values of the params give the tied statements a model."""
        from plg.prover.queries.symbolic.claims import symbolic_consistency

        self._checked = symbolic_consistency(self.tied, budget)
        return self._checked

    def provisos(self, budget: Budget) -> tuple[str, ...]:
        """Notes for an answer that no param bears on. Raises `InconsistentTheory` if no values will do."""
        if not self.tied.statements:
            return ()
        checked = self._checked or self.consistency(budget.grace.at_most(PROVISO_WORK))
        if checked.consistent is False:
            raise InconsistentTheory(checked)
        doubt = "" if checked.consistent else "; it is not settled that any do"
        return (f"this holds at all values of the params that give the theory a model{doubt}",)


def symbolic_answer(theory: Theory, query: Query, under: str, budget: Budget) -> Answer:
    from plg.prover.queries.symbolic.claims import symbolic_verdict
    from plg.prover.queries.symbolic.engine import symbolic_bounds

    if not isinstance(query.target, Expression):
        if under != "hard":
            require_values(theory, f"a claim under {under}", query)
        return symbolic_verdict(theory, query, budget)
    found = symbolic_bounds(theory, query.target, budget, under)
    if found.lower_bound is None:
        return Answer(query, under, Status.UNDEFINED, notes=found.notes)
    return SymbolicAnswer(query, under, Status.TIGHT, notes=found.notes, symbolic=found)


def require_values(theory: Theory, purpose: str, *queries: Query) -> None:
    claims = [(statement.claim, statement.span) for statement in theory.statements if theory.parameters]
    for target, span in (*claims, *((query.target, query.span) for query in queries)):
        if parameter := first_parameter(target):
            remedy = f"{purpose} needs numbers; give one with `--set {parameter.name}=0.5`"
            raise InputError(f"the param `{parameter.name}` has no value", span, remedy)
