"""Maximum entropy under independence and other non-linear statements.

The maximum over a linear relaxation is the global one if it happens to meet the statements, as it often
does, since entropy favours independence. Otherwise each statement is replaced by its tangent at the last
model, again and again. That ends at a local maximum, and nothing shows that it is the only one.
"""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction

from plg.prover.budget import Deadline
from plg.prover.core import tuning
from plg.prover.core.cone import Cone
from plg.prover.core.support import Unsettled
from plg.prover.entropy.maximum import MaximumEntropy
from plg.prover.entropy.reading import nearly_meets
from plg.prover.entropy.tangents import tangent
from plg.prover.independence.nodes import Node
from plg.prover.independence.problem import Problem
from plg.prover.independence.space import Space
from plg.prover.parts import Part
from plg.semantics.affine import ONE
from plg.semantics.checker.claims import Measure, formulas_read
from plg.semantics.expressions import Expression, Negation, Sum
from plg.semantics.factoring import program_of
from plg.semantics.formulas import TRUE, Formula
from plg.semantics.hard import links_of
from plg.semantics.linear import Constraint, Feature, indicator
from plg.semantics.program import Auxiliary
from plg.semantics.regions import Region
from plg.semantics.statements import Relation

# Tangents of statements that repeat each other differ by rounding, so an equation is given a little room.
_GIVE = Fraction(1, 2**40)


def best_model(part: Part, asked: Sequence[Formula], deadline: Deadline) -> tuple[MaximumEntropy, bool]:
    """A model, and whether it is the global maximum."""
    claims = [statement.claim for statement in part.nonlinear]
    program, _ = program_of(part.nonlinear, part.background, (), None, deadline.check)
    formulas = [*asked, *(formula for claim in claims for formula in formulas_read(claim)), *program.formulas]
    # An auxiliary atom has no entropy of its own, so it must stay out of the tables.
    real = [formula for formula in formulas if not any(isinstance(v, Auxiliary) for v in formula.variables)]
    base = Cone.of(part.constraints, real, deadline)
    node = Node(Space(program, base), Region(program))
    if len(real) == len(formulas):
        node.settled(deadline)
    rows = [
        row for row in node.region.rows() if not any(isinstance(v, Auxiliary) for v in row.feature.variables)
    ]
    relaxed = base.restricted(rows, deadline)
    if not relaxed.consistent:
        raise Unsettled
    model = MaximumEntropy(relaxed, deadline)
    if all(nearly_meets(claim, model.probability, strictly=False) for claim in claims):
        return model, True
    links = [
        (Sum((left, Negation(right))), relation)
        for claim in claims
        for left, relation, right in links_of(claim)
    ]
    for start in _starts(part, model, deadline):
        try:
            found = _climb(relaxed, links, start, deadline)
        except Unsettled, ZeroDivisionError:
            continue
        if all(nearly_meets(claim, found.probability, strictly=False) for claim in claims):
            return found, False
    raise Unsettled


def _starts(part: Part, relaxed: MaximumEntropy, deadline: Deadline) -> Iterator[Measure]:
    """The relaxation's maximum, and then a true model, since symmetry can stall the first at a saddle."""
    yield relaxed.probability
    problem = Problem(part, (), None, deadline)
    if problem.outcome(deadline).found:
        yield problem.measure


def _climb(
    cone: Cone, links: Sequence[tuple[Expression, Relation]], measure: Measure, deadline: Deadline
) -> MaximumEntropy:
    """Tangents know nothing of curvature, so a step that overshoots makes the later ones shorter."""
    read = dict.fromkeys(formula for difference, _ in links for formula in formulas_read(difference))
    point, pace, before = {formula: measure(formula) for formula in read}, ONE, None
    for _ in range(tuning.TANGENT_ROUNDS):
        rows = [row for link in links for row in _tangent_rows(*link, point.__getitem__)]
        if not (tangents := cone.restricted(rows, deadline)).consistent:
            raise Unsettled
        model = MaximumEntropy(tangents, deadline)
        step = {formula: model.probability(formula) - value for formula, value in point.items()}
        if all(abs(step[formula]) <= tuning.ENTROPY_ERROR * value for formula, value in point.items()):
            break
        if before and 2 * _inner(step, before) < -_inner(before, before):
            pace /= 2
        point, before = {f: Fraction(float(value + pace * step[f])) for f, value in point.items()}, step
    return model


def _inner(one: Mapping[Formula, Fraction], other: Mapping[Formula, Fraction]) -> float:
    return sum(float(value * other[formula]) for formula, value in one.items())


def _tangent_rows(difference: Expression, relation: Relation, measure: Measure) -> list[Constraint]:
    try:
        found = tangent(difference, measure)
    except ZeroDivisionError:
        return []  # an independence given something impossible
    # The slope of a ratio has expectation 0 at its own point, so the tangent is value + E[slope].
    feature = Feature.sum((ONE, found.slope), (found.value, indicator(TRUE)))
    feature = Feature(tuple((formula, Fraction(float(weight))) for formula, weight in feature.terms))
    if relation is Relation.EQUAL:
        return [
            Constraint(Feature.sum((sign, feature), (_GIVE, indicator(TRUE))), Relation.AT_LEAST)
            for sign in (ONE, -ONE)
        ]
    signed = feature if relation in (Relation.AT_LEAST, Relation.GREATER) else -feature
    return [Constraint(signed, Relation.AT_LEAST)]
