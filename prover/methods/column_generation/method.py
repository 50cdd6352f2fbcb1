"""Theories too entangled for one junction tree: bounds from some of the statements, models from a pool.

Whatever follows from some of the statements follows from all, so ever larger neighbourhoods of the query give
sound bounds that narrow. The pool's multipliers tell which statements are worth taking next.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache

import numpy as np

from plg.prover.budget import Budget
from plg.prover.core.enclosure import Enclosure, closes
from plg.prover.core.matrix import Floats
from plg.prover.core.neighbourhoods import neighbourhood
from plg.prover.core.parts import Part
from plg.prover.core.support import Unsettled
from plg.prover.core.verdicts import Outcome
from plg.prover.methods.column_generation import tuning
from plg.prover.methods.column_generation.descent import Descent
from plg.prover.methods.column_generation.master import RestrictedMaster
from plg.prover.methods.column_generation.pool import Pool
from plg.prover.methods.nonlinear.problem import Problem
from plg.prover.methods.tilting.ranges import range_on_tables
from plg.semantics.checker.claims import value_of
from plg.semantics.checker.extensions.mixtures import check_mixture
from plg.semantics.encoding.linear import Feature, Ratio, indicator, linear_part
from plg.semantics.errors import GaveUp, TooWide
from plg.semantics.evidence.answers import Evidence
from plg.semantics.evidence.cases import CaseBound
from plg.semantics.evidence.mixtures import Mixture
from plg.semantics.evidence.proofs import BranchedBound, LinearBound
from plg.semantics.language.expressions import Expression
from plg.semantics.language.hard import has_value
from plg.semantics.language.statements import Claim, Statement, mentioned


@lru_cache(maxsize=4)
def _known_models(part: Part) -> list[Mixture]:
    return []


def _mixer(
    part: Part, assumed: Sequence[Claim], asked: Sequence[Feature], budget: Budget
) -> RestrictedMaster:
    extra = [linear_part(Statement(claim)) for claim in assumed]
    if part.nonlinear or not all(whole for _, whole in extra):
        raise TooWide
    constraints = [*part.constraints, *(constraint for found, _ in extra for constraint in found)]
    features = [*(constraint.feature for constraint in constraints), *asked]
    stated = [variable for statement in part.statements for variable in mentioned(statement.claim)]
    scope = tuple(
        dict.fromkeys(
            stated
            + [v for claim in assumed for v in mentioned(claim)]
            + [v for f in features for v in f.variables]
        )
    )
    pool = Pool(constraints, scope, asked, budget)
    for model in _known_models(part):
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


def entangled_outcome(part: Part, assumed: Sequence[Claim], budget: Budget) -> Outcome:
    """Raises `GaveUp` when neither a model nor a refutation is found."""
    centre = tuple(dict.fromkeys(variable for claim in assumed for variable in mentioned(claim)))

    def refuted(cells: int, worth: Mapping[int, float] | None) -> Outcome | None:
        with suppress(GaveUp):
            time = budget.share(0.2)
            found = Problem(neighbourhood(part, centre, cells, time, worth), assumed, None, time).outcome(
                time
            )
            return found if found.found is False else None
        return None

    for cells in tuning.NEIGHBOURHOOD_CELLS[: 3 if centre else 1]:
        if found := refuted(cells, None):
            return found
    mixer = _mixer(part, assumed, (), budget)
    if mixer.pool.banned and (core := mixer.pool.solver.clashing(budget)) is not None:
        sources = [mixer.pool.facts[position].source for position in core]
        return Outcome(
            False, clash=tuple(s for s in part.statements if any(s is source for source in sources))
        )
    worth: dict[int, float] = {}
    try:
        for rounds, step in enumerate(mixer.first_model(budget)):
            if isinstance(step, Mixture):
                check_mixture(step)
                if not assumed:
                    _known_models(part)[:] = [step]
                return Outcome(True, (step,))
            worth = _worth(mixer.pool, step)
            is_due = rounds % 3 == 0 and (rounds > 3 or not mixer.pool.has_tree)
            if is_due and (found := refuted(tuning.NEIGHBOURHOOD_CELLS[1], worth)):
                return found
    except Unsettled:
        if found := refuted(tuning.NEIGHBOURHOOD_CELLS[2], worth):
            return found
    raise Unsettled


def entangled_range(
    part: Part, expression: Expression, linear: Ratio | None, found: Enclosure, budget: Budget
) -> Iterator[Enclosure]:
    """Ever better enclosures than the one found. `linear` is the expression as a ratio, if it is one."""
    centre = mentioned(expression)
    if linear is None or part.nonlinear:
        for cells in tuning.NEIGHBOURHOOD_CELLS[:3]:
            with suppress(GaveUp):
                near, time = neighbourhood(part, centre, cells, budget), budget.share(0.2)
                inner = (
                    range_on_tables(near, linear, time)
                    if linear
                    else Problem(near, (), expression, time).enclosure(time)
                )
                yield (found := found.meet(_outer(inner)))
        return
    with suppress(GaveUp):
        near = neighbourhood(part, centre, tuning.NEIGHBOURHOOD_CELLS[0], budget)
        if not near.is_dense(linear.formulas, budget):
            yield (found := found.meet(_outer(range_on_tables(near, linear, budget.share(0.2)))))
    try:
        yield from _by_pool(part, expression, linear, found, budget)
    except TooWide:
        for cells in tuning.NEIGHBOURHOOD_CELLS[1:]:
            yield (found := found.meet(_from_some(part, expression, linear, found, cells, budget.share(0.5))))
        raise


def _from_some(
    part: Part,
    expression: Expression,
    linear: Ratio,
    known: Enclosure,
    cells: int,
    budget: Budget,
    worth: Mapping[int, float] | None = None,
    sides: Sequence[bool] = (False, True),
) -> Enclosure:
    """Bounds from as many statements as fit in so many cells."""
    found = Enclosure(known.lower, known.upper)
    with suppress(GaveUp):
        near = neighbourhood(part, mentioned(expression), cells, budget, worth)
        if not near.is_dense(linear.formulas, budget):
            return _outer(range_on_tables(near, linear, budget))
        if len(near.statements) < len(part.statements):
            for closer in _by_pool(near, expression, linear, found, budget, sides, whole=False):
                found = closer
    return _outer(found)


def _outer(inner: Enclosure | None) -> Enclosure:
    """The bounds from some of the statements hold for all, but the models do not."""
    if inner is None:
        return Enclosure()
    proofs: list[Evidence] = [e for e in inner.evidence if isinstance(e, BranchedBound | CaseBound)]
    proofs += [replace(e, witness=None) for e in inner.evidence if isinstance(e, LinearBound)]
    return Enclosure(inner.lower, inner.upper, None, tuple(proofs))


def _by_pool(
    part: Part,
    expression: Expression,
    linear: Ratio,
    found: Enclosure,
    budget: Budget,
    sides: Sequence[bool] = (False, True),
    whole: bool = True,
) -> Iterator[Enclosure]:
    if found.lower is None or found.upper is None:
        return
    mixer = _mixer(part, has_value(expression), (linear.numerator, indicator(linear.condition)), budget)
    pool = mixer.pool

    def reached(model: Mixture) -> Enclosure:
        value = value_of(expression, check_mixture(model))
        assert value is not None
        return Enclosure(attained=(value, value), evidence=(model,))

    def from_the_worthiest(cells: int, blame: Floats, upper: bool, time: Budget) -> Enclosure:
        return _from_some(part, expression, linear, found, cells, time, _worth(pool, blame), [upper])

    for step in mixer.first_model(budget.share(0.5)):
        if isinstance(step, Mixture):
            yield (found := found.meet(reached(step)))
    for upper in sides:
        time, sign = budget.share(0.95 if upper == sides[-1] else 0.48), -1 if upper else 1
        outdone: Mixture | None = None
        sizes = iter(() if pool.has_tree or not whole else tuning.NEIGHBOURHOOD_CELLS[1:])
        with suppress(GaveUp):
            bias = None if pool.has_tree else _bias(pool, part, found, upper)
            rounds = Descent(mixer, linear, upper).rounds(sign * _end(found, upper), bias, time)
            for count, (blame, model, proof, bound) in enumerate(rounds):
                better = found.meet(reached(model)) if model else found
                if better.attained and found.attained and better.attained[upper] != found.attained[upper]:
                    evidence = tuple(each for each in better.evidence if each is not outdone)
                    outdone = model
                    yield (found := replace(better, evidence=evidence))
                if proof:
                    end = Enclosure(upper=-bound) if upper else Enclosure(bound)
                    yield (found := found.meet(replace(end, evidence=(proof,))))
                if not _is_closed(found, upper) and count in (0, 4) and (cells := next(sizes, 0)):
                    yield (found := found.meet(from_the_worthiest(cells, blame, upper, time.share(0.3))))
                if _is_closed(found, upper):
                    break
            for cells in sizes:
                if not _is_closed(found, upper):
                    yield (found := found.meet(from_the_worthiest(cells, blame, upper, time.share(0.7))))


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
    constraints = part.only(best.frame.statements).constraints
    given = {id(constraints[i]): float(m) for i, m in best.certificate.multipliers if i < len(constraints)}
    ends = [0, 1 if upper else -1, float(best.certificate.bound)]
    return np.array([*(given.get(id(row), 0.0) for row in pool.rows), *ends])
