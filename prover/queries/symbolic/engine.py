"""Exact bounds as formulas in a theory's parameters."""

from collections.abc import Iterator
from contextlib import contextmanager

from plg.prover.budget import Budget, OutOfBudget
from plg.prover.queries.symbolic import tuning
from plg.prover.queries.symbolic.answer import SymbolicBounds
from plg.prover.queries.symbolic.problem import SymbolicProblem
from plg.semantics.errors import InputError
from plg.semantics.language.expressions import Expression
from plg.semantics.language.statements import Rule
from plg.semantics.language.theory import Theory


def symbolic_bounds(
    theory: Theory, expression: Expression, budget: Budget, under: str = "hard"
) -> SymbolicBounds:
    """Raises `InputError` for a problem that is not linear, too large or not solved by the budget,
    and `InconsistentTheory` when no values of the parameters give the theory a model."""
    if under not in ("hard", "mci"):
        remedy = "give the parameters values with --set, or ask under hard or mci"
        raise InputError(f"there is no symbolic answer under {under}", None, remedy)
    with posed(theory, expression, budget) as problem:
        if under == "hard":
            return problem.answer()
        from plg.prover.queries.symbolic.inheritance import inherited

        return inherited(theory, problem, budget)


@contextmanager
def posed(theory: Theory, expression: Expression, budget: Budget) -> Iterator[SymbolicProblem]:
    """Running out of time within it is a refusal, as there is no partial answer."""
    rule = next((statement for statement in theory.statements if isinstance(statement.claim, Rule)), None)
    if rule and theory.epsilon is None:
        remedy = "write it as `P(b | a) >= 1 - e`, after `param e`"
        raise InputError("a symbolic answer cannot read a rule", rule.span, remedy)
    try:
        yield SymbolicProblem(theory, expression, budget)
    except OutOfBudget:
        raise tuning.TooComplex("it was not solved within the time limit") from None
