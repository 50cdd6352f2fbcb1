"""Under `mci`, a query has a symbolic answer where it inherits its value from a reference class.

Call a class *decisive* when the hard statements fix the event's probability in it. Whatever order the
defaults are taken in, only classes with no decisive class above them come before the first decisive one,
which is among the most specific. If each such first one is consistent with all those classes, it is
adopted and settles the query. So the extensions give exactly the values of the most specific decisive
classes. That is claimed only where it is proved, with a model that gives every world that the certain
statements allow a positive probability. Such a model is open-minded, and it also shows that the
parameters' values imply nothing that would change the classes or their order.
"""

from dataclasses import replace

from plg.prover.budget import Budget
from plg.prover.core.parts import Part
from plg.prover.queries.mci.implication import inheritance_in
from plg.prover.queries.symbolic.answer import SymbolicBounds
from plg.prover.queries.symbolic.envelope import Piece
from plg.prover.queries.symbolic.forms import Requirement
from plg.prover.queries.symbolic.parameters import parameters_of
from plg.prover.queries.symbolic.piecewise import Bound
from plg.prover.queries.symbolic.problem import SymbolicProblem
from plg.prover.queries.symbolic.signs import NULL, Clause
from plg.prover.queries.symbolic.wording import SignWording
from plg.semantics.errors import InputError
from plg.semantics.language.affine import ZERO, certainty
from plg.semantics.language.expressions import Expression, Number, Probability, expression_text, probabilities
from plg.semantics.language.formulas import TRUE, Formula, conjoin, event_text, negate
from plg.semantics.language.statements import (
    Comparison,
    Default,
    Preference,
    Relation,
    Statement,
    expressions_in,
)
from plg.semantics.language.theory import Theory


def inherited(theory: Theory, problem: SymbolicProblem, budget: Budget) -> SymbolicBounds:
    hard, term = problem.answer(), problem.expression
    if hard.lower_bound is None or _point(problem, term):
        return hard  # every extension lies within the hard bounds
    if declared := next((s for s in theory.statements if isinstance(s.claim, Default)), None):
        raise _refusal("covers no declared defaults", declared)
    if ranked := next((s for s in theory.statements if isinstance(s.claim, Preference)), None):
        raise _refusal("covers no `prefer`", ranked)
    if not isinstance(term, Probability):
        raise _refusal("needs a query that is one `P(...)`")
    decisive, before = _classes(theory, problem, term, budget)
    if not decisive:
        raise _refusal("needs a reference class in which the statements fix the probability")
    clauses = [c for value in decisive.values() for c in _adoptable(problem, term, before, value)]
    valid = problem.assumed.simplest([*problem.region.clauses, *clauses])
    if valid == [()]:
        raise _refusal("needs the most specific classes to be consistent with every world possible")
    wording = SignWording(problem.region, problem.parameters)
    cases = {reference: wording.case(value) for reference, value in decisive.items()}
    notes = [
        f"{expression_text(case.value)} is inherited from "
        + ("the overall rate" if reference == TRUE else event_text(reference, theory.names))
        for reference, case in cases.items()
    ]
    values = tuple(dict.fromkeys(cases.values()))
    return replace(
        hard,
        lower_bound=Bound(False, values),
        upper_bound=Bound(True, values),
        valid_when=problem.worded(valid, problem.assumed.narrowed(valid)),
        notes=(*notes, *hard.notes),
    )


def _refusal(lack: str, statement: Statement | None = None) -> InputError:
    span = statement.span if statement else None
    return InputError(f"a symbolic answer under mci {lack}", span, "give the parameters values with --set")


def _classes(
    theory: Theory, problem: SymbolicProblem, term: Probability, budget: Budget
) -> tuple[dict[Formula, Piece], list[Formula]]:
    """Find the most specific decisive classes with their values, and the classes that can precede them."""
    part = Part(map(_without_numbers, problem.statements))
    inheritance = inheritance_in(term, theory, part, (), budget)
    decisive, before, later = {}, [term.condition], set()
    for default in inheritance.inherited:
        reference = default.shown.reference_class
        if reference is not None and default not in later:
            if value := _point(problem, Probability(term.event, reference)):
                decisive[reference] = value
                later.update(inheritance.more_general[default])
            else:
                before.append(reference)
    return decisive, before


def _without_numbers(statement: Statement) -> Statement:
    """A statement with parameters becomes one that names the same terms and rules out no world."""
    if not parameters_of([statement]):
        return statement
    terms = probabilities(*expressions_in(statement.claim))
    sides = [side for term in terms for side in (term, Number(ZERO))]
    relations = [Relation.AT_LEAST, Relation.AT_MOST] * len(terms)
    return replace(statement, claim=Comparison(tuple(sides), tuple(relations[:-1])))


def _point(problem: SymbolicProblem, expression: Expression) -> Piece | None:
    (_, lower), (above, upper) = problem.envelopes(expression)
    return lower[0] if len(lower) == 1 and not lower[0].guard and above.follows(lower[0], upper) else None


def _adoptable(
    problem: SymbolicProblem, term: Probability, classes: list[Formula], value: Piece
) -> list[Clause]:
    """Say where a model with every world possible gives the event this value in each of the classes."""
    requirements = list(problem.requirements)
    for fact in filter(None, [certainty(statement.claim) for statement in problem.statements]):
        requirements.append(Requirement({negate(fact): problem.ring.one}, NULL))
    for reference in classes:
        form = {conjoin(reference, term.event): value.denominator}
        form[reference] = form.get(reference, problem.ring.zero) - value.numerator
        requirements.append(Requirement(form, NULL))
    return problem.solvable(requirements, problem.region, full=True)
