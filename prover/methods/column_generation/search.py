"""Column generation: models from a pool of worlds, and bounds from its multipliers or from some statements.

Whatever follows from some of the statements follows from all, so neighbourhoods of the query give sound
bounds. The pool's multipliers tell which statements are worth taking next.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial

import numpy as np

from plg.prover.budget import Budget
from plg.prover.core.enclosure import Enclosure, closes
from plg.prover.core.matrix import Floats
from plg.prover.core.neighbourhoods import neighbourhood
from plg.prover.core.parts import Part
from plg.prover.core.questions import Question
from plg.prover.core.support import Unsettled
from plg.prover.core.turns import side_by_side
from plg.prover.methods.column_generation import tuning
from plg.prover.methods.column_generation.descent import Descent
from plg.prover.methods.column_generation.master import RestrictedMaster
from plg.prover.methods.column_generation.pool import Pool
from plg.prover.methods.nonlinear.problem import Problem
from plg.prover.methods.tilting.ranges import range_on_tables
from plg.semantics.checker.claims import value_of
from plg.semantics.checker.extensions.mixtures import check_mixture
from plg.semantics.encoding.linear import Feature, indicator, linear_part
from plg.semantics.errors import GaveUp, TooWide
from plg.semantics.evidence.answers import Evidence
from plg.semantics.evidence.cases import CaseBound
from plg.semantics.evidence.mixtures import Mixture
from plg.semantics.evidence.proofs import BranchedBound, LinearBound
from plg.semantics.language.hard import has_value
from plg.semantics.language.statements import Claim, Statement, mentioned


def _known_models(part: Part) -> list[Mixture]:
    return []


def _master(
    part: Part, assumed: Sequence[Claim], asked: Sequence[Feature], budget: Budget
) -> RestrictedMaster:
    extra = [linear_part(Statement(claim)) for claim in assumed]
    if part.nonlinear or not all(whole for _, whole in extra):
        raise TooWide
    constraints = [*part.constraints, *(constraint for found, _ in extra for constraint in found)]
    features = [*(constraint.feature for constraint in constraints), *asked]
    stated = [variable for statement in part.statements for variable in statement.variables]
    scope = tuple(
        dict.fromkeys(
            stated
            + [v for claim in assumed for v in mentioned(claim)]
            + [v for f in features for v in f.variables]
        )
    )
    pool = Pool(constraints, scope, asked, budget)
    for model in part.kept(_known_models):
        fresh = [variable.size for variable in scope[len(model.scope) :]]
        pool.add(
            np.hstack(
                [
                    model.worlds,
                    np.random.default_rng(0).integers(fresh or 1, size=(len(model.worlds), len(fresh))),
                ]
            )
        )
    return RestrictedMaster(pool, part, assumed)


def _worth(pool: Pool, sizes: Floats) -> dict[int, float]:
    worth: dict[int, float] = {}
    for row, size in zip(pool.rows, sizes.tolist(), strict=True):
        worth[id(row.source)] = worth.get(id(row.source), 0) + size
    return worth


def pool_outcome(question: Question, budget: Budget) -> Enclosure:
    """Return whether there is a model. Raises `GaveUp` when neither one nor a refutation is found."""
    part, assumed = question.part, question.assumed

    def refuted(cells: int, worth: Mapping[int, float] | None) -> Enclosure | None:
        with suppress(GaveUp):
            found = from_some(question, cells, budget.optional(), worth)
            return found if found.exists is False else None
        return None

    for cells in tuning.NEIGHBOURHOOD_CELLS[: 3 if assumed else 1]:
        if found := refuted(cells, None):
            return found
    master = _master(part, assumed, (), budget)
    if master.pool.banned and (core := master.pool.solver.clashing(budget)) is not None:
        sources = {id(master.pool.facts[position].source) for position in core}
        return Enclosure(exists=False, clash=tuple(s for s in part.statements if id(s) in sources))
    worth: dict[int, float] = {}
    with suppress(Unsettled):
        for rounds, step in enumerate(master.first_model(budget)):
            if isinstance(step, Mixture):
                check_mixture(step)
                if not assumed:
                    part.kept(_known_models)[:] = [step]
                return Enclosure(evidence=(step,), exists=True)
            worth = _worth(master.pool, step)
            is_due = rounds % 3 == 0 and (rounds > 3 or not master.pool.has_tree)
            if is_due and (found := refuted(tuning.NEIGHBOURHOOD_CELLS[1], worth)):
                return found
    if found := refuted(tuning.NEIGHBOURHOOD_CELLS[2], worth):
        return found
    raise Unsettled


def from_some(
    question: Question,
    cells: int,
    budget: Budget,
    worth: Mapping[int, float] | None = None,
    sides: Sequence[bool] = (False, True),
) -> Enclosure:
    """Return the bounds, or the refutation, that follow from as many statements as fit in so many cells."""
    targets = [question.target] if question.target else question.assumed
    centre = tuple(dict.fromkeys(variable for target in targets for variable in mentioned(target)))
    near = replace(question, part=neighbourhood(question.part, centre, cells, budget, worth))
    if not near.ratio:
        problem = Problem(near.part, near.assumed, near.expression, budget)
        found = next(problem.steps(budget))
        return found if found.exists is False else _outer(found)
    if not near.is_dense(budget):
        return _outer(range_on_tables(near.part, near.ratio, budget))
    if len(near.part.statements) < len(question.part.statements):
        near.learn(question.known.bounds)
        for found in _by_pool(near, budget, sides, whole=False):
            near.learn(found)
    return _outer(near.known)


def pool_range(question: Question, budget: Budget) -> Iterator[Enclosure]:
    """Yield findings about a ratio. The caller adds each to what the question knows."""
    assert question.expression and question.ratio
    with suppress(GaveUp):
        centre = mentioned(question.expression)
        near = neighbourhood(question.part, centre, tuning.NEIGHBOURHOOD_CELLS[0], budget)
        if not near.is_dense(question.ratio.formulas, budget):
            yield _outer(range_on_tables(near, question.ratio, budget.optional()))
    yield from _by_pool(question, budget, (False, True), whole=True)
    raise GaveUp("column generation stalled before the gap closed")


def _outer(inner: Enclosure | None) -> Enclosure:
    """The bounds from some of the statements hold for all, but the models do not."""
    if inner is None:
        return Enclosure()
    proofs: list[Evidence] = [e for e in inner.evidence if isinstance(e, BranchedBound | CaseBound)]
    proofs += [replace(e, witness=None) for e in inner.evidence if isinstance(e, LinearBound)]
    return Enclosure(inner.lower, inner.upper, None, tuple(proofs))


def _by_pool(question: Question, budget: Budget, sides: Sequence[bool], whole: bool) -> Iterator[Enclosure]:
    expression, linear = question.expression, question.ratio
    assert expression and linear
    asked = linear.numerator, indicator(linear.condition)
    first = _master(question.part, has_value(expression), asked, budget)

    def reached(model: Mixture) -> Enclosure:
        value = value_of(expression, check_mixture(model))
        assert value is not None
        return Enclosure(attained=(value, value), evidence=(model,))

    def search(master: RestrictedMaster, upper: bool, turn: Budget) -> Iterator[Enclosure]:
        pool, sign, best = master.pool, -1 if upper else 1, start
        sizes = iter(() if pool.has_tree or not whole else tuning.NEIGHBOURHOOD_CELLS[1:])

        def is_closed() -> bool:
            return _is_closed(question.known.meet(best), upper)

        def from_the_worthiest(cells: int) -> Enclosure:
            with suppress(GaveUp):
                return from_some(question, cells, turn.optional(), _worth(pool, blame), [upper])
            return Enclosure()

        with suppress(GaveUp):
            bias = None if pool.has_tree else _bias(pool, question.part, question.known, upper)
            rounds = Descent(master, linear, upper).rounds(sign * _end(question.known, upper), bias, turn)
            for count, (blame, model, proof, bound) in enumerate(rounds):  # noqa: B007
                if model and best.meet(found := reached(model)).attained != best.attained:
                    best = max(best, found, key=lambda each: -sign * (each.attained or (0,))[0])
                if proof:
                    yield replace(Enclosure(upper=-bound) if upper else Enclosure(bound), evidence=(proof,))
                if not is_closed() and count in (0, 4) and (cells := next(sizes, 0)):
                    yield from_the_worthiest(cells)
                if is_closed():
                    break
            yield from (from_the_worthiest(cells) for cells in sizes if not is_closed())
        yield best  # Only the best model is reported, so that the evidence stays small.

    models = [step for step in first.first_model(budget) if isinstance(step, Mixture)]
    yield (start := reached(models[-1]))
    # A descent rewrites its pool, so each has a copy.
    masters = [first, *(first.copy() for _ in sides[1:])]
    yield from side_by_side([partial(search, *pair) for pair in zip(masters, sides, strict=True)], budget)


def _end(found: Enclosure, upper: bool) -> Fraction:
    end = found.upper if upper else found.lower
    assert end is not None
    return end


def _is_closed(found: Enclosure, upper: bool) -> bool:
    sign = -1 if upper else 1
    return found.attained is not None and closes(sign * _end(found, upper), sign * found.attained[upper])


def _bias(pool: Pool, part: Part, found: Enclosure, upper: bool) -> Floats | None:
    """The best certificate for one end, as the pool's multipliers. It peaks in the worlds that matter."""
    proofs = [proof for proof in found.evidence if isinstance(proof, LinearBound) and proof.upper == upper]
    if not proofs:
        return None
    best = max(proofs, key=lambda proof: proof.certificate.bound)
    constraints = Part(best.frame.statements).constraints
    given = {id(constraints[i]): float(m) for i, m in best.certificate.multipliers if i < len(constraints)}
    ends = [0, 1 if upper else -1, float(best.certificate.bound)]
    return np.array([*(given.get(id(row), 0.0) for row in pool.rows), *ends])
