"""This module maximises entropy under independence and other non-linear statements.

The maximum over a linear relaxation is the global one if it happens to meet the statements, as it often
does, since entropy favours independence. If not, each statement is replaced by its tangent at the last
model, again and again. That ends at a peak, which `curvature` may prove to be the highest. Failing that, the
relaxation is split into boxes, and the one of greatest entropy is split until its maximum meets them all.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import chain, count, product

import numpy as np

from plg.prover.budget import Budget
from plg.prover.core.cells import cells_read, tables
from plg.prover.core.cone import Cone
from plg.prover.core.estimates import nearly_meets
from plg.prover.core.matrix import Floats
from plg.prover.core.parts import Part
from plg.prover.core.support import Unsettled
from plg.prover.core.tangents import tangent
from plg.prover.methods.entropy import tuning
from plg.prover.methods.entropy.curvature import share
from plg.prover.methods.entropy.maximum import MaximumEntropy
from plg.prover.methods.entropy.priors import PriorModel
from plg.prover.methods.nonlinear.nodes import Node, undecided
from plg.prover.methods.nonlinear.problem import Problem
from plg.prover.methods.nonlinear.space import Space
from plg.semantics.checker.claims import Measure
from plg.semantics.encoding.factoring import program_of
from plg.semantics.encoding.linear import Constraint, Feature, indicator
from plg.semantics.encoding.regions import Region
from plg.semantics.evidence.proofs import Auxiliary
from plg.semantics.language.affine import ONE, ZERO
from plg.semantics.language.expressions import Expression, Negation, Probability, Product, Sum
from plg.semantics.language.formulas import TRUE, Formula
from plg.semantics.language.statements import Claim, Comparison, Relation


def best_models(
    part: Part, asked: Sequence[Formula], budget: Budget, prior: PriorModel | None = None
) -> tuple[list[MaximumEntropy], bool]:
    """Return models, and whether every global maximum is among them."""
    claims = [statement.claim for statement in part.nonlinear]
    program, _ = program_of(part.nonlinear, part.background, (), None, budget.check)
    formulas = [*asked, *(formula for claim in claims for formula in cells_read(claim)), *program.formulas]
    # An auxiliary atom has no entropy of its own, so it must stay out of the tables.
    real = [formula for formula in formulas if not any(isinstance(v, Auxiliary) for v in formula.variables)]
    base, logs = prior.based(part, real, budget) if prior else (Cone.of(part.constraints, real, budget), None)
    node = Node(Space(program, base), Region(program))
    if len(real) == len(formulas):
        node.settled(budget)
    model = _relaxed_maximum(node, logs, budget)
    if model is None:
        raise Unsettled

    def is_model(found: MaximumEntropy) -> bool:
        return all(nearly_meets(claim, found.probability, strictly=False) for claim in claims)

    if is_model(model):
        return [model], True
    local = []
    for start, room in _starts(part, model, budget):
        with suppress(Unsettled, ZeroDivisionError):
            found, forces = _climb(
                model.cone, logs, [list(_links(c, start)) for c in claims], start, room, budget
            )
            if is_model(found):
                shares = [
                    share(claim, each, found.probability, part.background)
                    for claim, each in zip(claims, forces, strict=True)
                ]
                # The multipliers say nothing of a world that only the tangents rule out.
                whole = np.array_equal(found.cone.possible_cells, model.cone.possible_cells)
                if whole and sum(shares) < tuning.MOST_SHARES:
                    return [found], True
                local = [found]
                if room:
                    break
    if len(real) == len(formulas):
        with suppress(Unsettled):
            return _peaks(node, logs, is_model, budget), True
    if not local:
        raise Unsettled
    return local, False


def _relaxed_maximum(node: Node, logs: Floats | None, budget: Budget) -> MaximumEntropy | None:
    """Return the maximum over the node's relaxation, or None if that has no model."""
    rows = [
        row for row in node.region.rows() if not any(isinstance(v, Auxiliary) for v in row.feature.variables)
    ]
    cone = node.space.base.restricted(rows, budget)
    return MaximumEntropy(cone, budget, logs) if cone.consistent else None


def _peaks(
    root: Node, logs: Floats | None, is_model: Callable[[MaximumEntropy], bool], budget: Budget
) -> list[MaximumEntropy]:
    """Branch and bound, best first. A box's relaxed maximum bounds the entropy of all its models."""
    fresh, boxes, peaks = [root], [], list[MaximumEntropy]()
    left = tuning.ENTROPY_BOXES
    while True:
        for node in fresh:
            loose = undecided(node.space, node.region)
            if (left := left - 1) < 0 or len(loose) > tuning.ENTROPY_QUANTITIES:
                raise Unsettled
            if node.relaxed(budget):
                node.narrow([(number, upper) for number in loose for upper in (False, True)], budget)
                if node.relaxed(budget) and (model := _relaxed_maximum(node, logs, budget)):
                    boxes.append((model.entropy, node, model))
        boxes.sort(key=lambda box: box[0])
        if not boxes or (peaks and boxes[-1][0] < peaks[0].entropy - tuning.ENTROPY_TIE):
            break
        _, node, model = boxes.pop()
        if is_model(model):
            fresh, peaks = [], [*peaks, model]
        else:
            fresh = _halves(node)
    if not peaks:
        raise Unsettled
    return peaks


def _halves(node: Node) -> list[Node]:
    """Split the quantity whose range is widest for its distance from 0 and 1."""
    ranges = []
    for number in undecided(node.space, node.region):
        low, high = node.region.box[number]
        if isinstance(low, Fraction) and isinstance(high, Fraction):
            width = (high - low) / min(abs(low) + abs(high), abs(1 - low) + abs(1 - high))
            ranges.append((width, -number, (low + high) / 2))
    if not ranges:
        raise Unsettled
    _, place, middle = max(ranges)
    return list(node.split(-place, middle))


def _links(claim: Claim, measure: Measure) -> Iterator[tuple[Expression, Relation]]:
    """Yield differences to compare with 0. A table has rank 1 if the minors at its largest cell vanish."""
    if isinstance(claim, Comparison):
        yield from ((Sum((left, Negation(right))), relation) for left, relation, right in claim.links)
    for table in tables(claim):
        top = max(table, key=lambda row: max(map(measure, row)))
        pivot = top.index(max(top, key=measure))
        for row, place in product(table, range(len(top))):
            if row is not top and place != pivot:
                a, b, c, d = map(Probability, (row[place], top[pivot], row[pivot], top[place]))
                yield Sum((Product((a, b)), Negation(Product((c, d))))), Relation.EQUAL


def _starts(part: Part, relaxed: MaximumEntropy, budget: Budget) -> Iterator[tuple[Measure, Fraction]]:
    """Yield the relaxed maximum, and then a true model, since symmetry can stall the first at a saddle.

    Each comes with the room that its equations get. Exact ones are quicker, unless they repeat each other.
    """
    yield relaxed.probability, ZERO
    yield relaxed.probability, Fraction(tuning.TANGENT_ROOM)
    problem = Problem(part, (), None, budget)
    if problem.outcome(budget).exists:
        yield problem.measure, Fraction(tuning.TANGENT_ROOM)


def _climb(
    cone: Cone,
    logs: Floats | None,
    links: Sequence[Sequence[tuple[Expression, Relation]]],
    measure: Measure,
    room: Fraction,
    budget: Budget,
) -> tuple[MaximumEntropy, list[dict[Formula, float]]]:
    """Return a peak, and what each claim's links add to the logarithm of each cell there.

    Tangents know nothing of curvature, so a step that overshoots makes the later ones shorter.
    """
    read = dict.fromkeys(f for own in links for difference, _ in own for f in cells_read(difference))
    point, pace, before = {formula: measure(formula) for formula in read}, ONE, None
    for _ in range(tuning.TANGENT_ROUNDS):
        rows = [
            [row for link in own for row in _tangent_rows(*link, point.__getitem__, room)] for own in links
        ]
        if not (tangents := cone.restricted(chain(*rows), budget)).consistent:
            raise Unsettled
        model = MaximumEntropy(tangents, budget, logs)
        step = {formula: model.probability(formula) - value for formula, value in point.items()}
        if all(abs(step[formula]) <= tuning.ENTROPY_ERROR * value for formula, value in point.items()):
            break
        if before and 2 * _inner(step, before) < -_inner(before, before):
            pace /= 2
        point, before = {f: Fraction(float(value + pace * step[f])) for f, value in point.items()}, step
    else:
        raise Unsettled
    multipliers = dict(zip(tangents.system.stated, model.multipliers.tolist(), strict=False))
    places, forces = count(len(cone.system.constraints)), [defaultdict[Formula, float](float) for _ in rows]
    for own, force in zip(rows, forces, strict=True):
        for row, place in zip(own, places, strict=False):
            for formula, weight in row.feature.terms:
                force[formula] += multipliers.get(place, 0.0) * float(weight)
    return model, [dict(force) for force in forces]


def _inner(one: Mapping[Formula, Fraction], other: Mapping[Formula, Fraction]) -> float:
    return sum(float(value * other[formula]) for formula, value in one.items())


def _tangent_rows(
    difference: Expression, relation: Relation, measure: Measure, room: Fraction
) -> list[Constraint]:
    try:
        found = tangent(difference, measure)
    except ZeroDivisionError:
        return []  # an independence given something impossible
    # The slope of a ratio has expectation 0 at its own point, so the tangent is value + E[slope].
    feature = Feature.sum((ONE, found.slope), (found.value, indicator(TRUE)))
    feature = Feature(tuple((formula, Fraction(float(weight))) for formula, weight in feature.terms))
    if relation is Relation.EQUAL and not room:
        return [Constraint(feature, relation)]
    if relation is Relation.EQUAL:
        size = Feature(tuple((formula, abs(weight)) for formula, weight in feature.terms))
        return [
            Constraint(Feature.sum((sign, feature), (room, size)), Relation.AT_LEAST) for sign in (ONE, -ONE)
        ]
    signed = feature if relation in (Relation.AT_LEAST, Relation.GREATER) else -feature
    return [Constraint(signed, Relation.AT_LEAST)]
