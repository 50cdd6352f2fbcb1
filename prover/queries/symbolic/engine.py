"""Queries on params without values get bounds as formulas, and claims are decided for all values."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from plg.prover.budget import Budget
from plg.prover.queries.symbolic.answer import SymbolicBounds
from plg.prover.queries.symbolic.printing import TEXT
from plg.prover.queries.symbolic.problem import SymbolicProblem
from plg.semantics.errors import GaveUp, InputError
from plg.semantics.evidence.answers import Answer, Consistency, InconsistentTheory, Status
from plg.semantics.language.affine import ZERO
from plg.semantics.language.expressions import Expression, Negation, Number, Sum
from plg.semantics.language.hard import failures, has_value
from plg.semantics.language.notation import name_text, number_text
from plg.semantics.language.parameters import require_values
from plg.semantics.language.statements import Claim, Comparison, Fact, Query, Rule, Statement
from plg.semantics.language.theory import Theory


def symbolic_answer(theory: Theory, query: Query, under: str, budget: Budget) -> Answer:
    if not isinstance(query.target, Expression):
        if under != "hard":
            require_values(theory, f"a claim under {under}", query)
        return _verdict(theory, query, budget)
    found = symbolic_bounds(theory, query.target, budget, under)
    if found.lower_bound is None:
        return Answer(query, under, Status.UNDEFINED, notes=found.notes)
    return Answer(query, under, Status.TIGHT, notes=found.notes, symbolic=found)


def symbolic_bounds(
    theory: Theory, expression: Expression, budget: Budget, under: str = "hard"
) -> SymbolicBounds:
    """Raise `InputError` for a problem that is not linear, too large or not solved within the budget,
    and `InconsistentTheory` when no values of the parameters give the theory a model."""
    if under not in ("hard", "mci"):
        remedy = "give the parameters values with --set, or ask under hard or mci"
        raise InputError(f"there is no symbolic answer under {under}", None, remedy)
    with _posed(theory, expression, budget) as problem:
        if under == "hard":
            return problem.answer()
        from plg.prover.queries.symbolic.inheritance import inherited

        return inherited(theory, problem, budget)


@contextmanager
def _posed(theory: Theory, expression: Expression, budget: Budget) -> Iterator[SymbolicProblem]:
    """Giving up within this block is a refusal, as there is no partial answer."""
    rule = next((statement for statement in theory.statements if isinstance(statement.claim, Rule)), None)
    if rule and theory.epsilon is None:
        remedy = "write it as `P(b | a) >= 1 - e`, after `param e`"
        raise InputError("a symbolic answer cannot read a rule", rule.span, remedy)
    try:
        yield SymbolicProblem(theory, expression, budget)
    except GaveUp as stop:
        remedy = "give some params values with --set, or leave out statements that do not bear on the query"
        raise InputError(f"this problem is too large for a symbolic answer: {stop}", None, remedy) from None


class _Models(NamedTuple):
    conditions: str  # on the parameters, for there to be a model; empty if there are none
    example: dict[str, Fraction] | None  # values that meet them, if any were found


def _models(theory: Theory, assumed: Sequence[Claim], budget: Budget) -> _Models | None:
    """Return None when it is proved that no values give a model of the theory and the assumed claims."""
    extended = replace(theory, statements=(*theory.statements, *map(Statement, assumed)))
    try:
        with _posed(extended, Number(ZERO), budget) as problem:
            return _Models(TEXT.conditions(problem.answer().consistent_when), problem.example())
    except InconsistentTheory:
        return None


def symbolic_consistency(theory: Theory, budget: Budget) -> Consistency:
    """Consistent means that some values of the parameters give it a model."""
    try:
        found = _models(theory, (), budget)
    except InputError as refusal:
        place = f"{refusal.span}: " if refusal.span else ""
        return Consistency(None, notes=(f"{place}{refusal.message}", "give the parameters values with --set"))
    if found is None:
        return Consistency(False, notes=("no values of the parameters give it a model",))
    where = (
        f"just where {found.conditions}" if found.conditions else "at all values in the parameters' ranges"
    )
    if found.example is None:
        return Consistency(None, notes=("no values of the parameters were found that give it a model",))
    return Consistency(True, notes=(f"it has a model {where}",))


def _verdict(theory: Theory, query: Query, budget: Budget) -> Answer:
    """Under `hard`, the claim holds if it does in every model, whatever the values."""
    claim = query.target
    if not isinstance(claim, Comparison | Fact):
        remedy = "give the parameters values with --set"
        raise InputError("this claim is not decided while a param has no value", query.span, remedy)
    needs = has_value(claim)
    meaningful = _models(theory, needs, budget)
    if meaningful is None:
        if (checked := symbolic_consistency(theory, budget)).consistent is False:
            raise InconsistentTheory(checked)
        return Answer(query, "hard", Status.UNDEFINED)
    settled = meaningful.example is not None
    for way in failures(claim):
        ((left, relation, right),) = way.links
        # Set against a lone `P(...)`, a parameter would be taken to lie in [0, 1].
        failing = Comparison((Sum((left, Negation(right))), Number(ZERO)), (relation,))
        found = _models(theory, [*needs, failing], budget)
        if found and found.example is not None:
            values = [f"{name_text(name)} = {number_text(value)}" for name, value in found.example.items()]
            note = f"some model has {way}" + (f" where {found.conditions}" if found.conditions else "")
            return Answer(
                query, "hard", Status.TIGHT, holds=False, notes=(f"{note}, as at {', '.join(values)}",)
            )
        settled &= found is None
    if not settled:
        return Answer(query, "hard", Status.OPEN, notes=("give the parameters values with --set",))
    return Answer(
        query, "hard", Status.TIGHT, holds=True, notes=("it holds whatever the parameters' values",)
    )
