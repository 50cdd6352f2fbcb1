"""The value of a target in the model of greatest entropy, which each part finds once and keeps."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from decimal import MAX_EMAX, MIN_EMIN, Context
from fractions import Fraction
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from plg.prover.budget import Budget
from plg.prover.core.cells import cells_read
from plg.prover.core.enclosure import Enclosure
from plg.prover.core.estimates import estimate, nearly_meets
from plg.prover.core.narrowing import narrowings
from plg.prover.core.parts import Part
from plg.prover.core.questions import Question
from plg.prover.core.support import Unsettled, propagate
from plg.prover.core.system import System
from plg.prover.core.tuning import DENSE_CELLS, JOINT_CELLS
from plg.prover.methods.entropy.maximum import MaximumEntropy
from plg.prover.methods.entropy.nonconvex import best_models
from plg.prover.methods.entropy.priors import PriorModel
from plg.prover.methods.entropy.tuning import ENTROPY_NOISE, TOO_RARE
from plg.semantics.checker.claims import Measure
from plg.semantics.checker.trees import Bags
from plg.semantics.errors import GaveUp, TooWide
from plg.semantics.language.expressions import Expression, Probability
from plg.semantics.language.formulas import Formula, RandomVariable
from plg.semantics.language.statements import Target, expressions_in, mentioned
from plg.semantics.language.worlds import cell_count
from plg.semantics.limits import NUMERICAL_EQUALITY, tight_gap

if TYPE_CHECKING:
    from plg.prover.methods.entropy.factors import FactorModel
    from plg.prover.methods.networks.engine import NetworkEngine

type Maxima = tuple[Sequence[MaximumEntropy | FactorModel], bool]  # and whether no other is as high
type Maximise = Callable[[Part, Sequence[Formula], Budget], Maxima]

_NOT_PROVED = "the problem is not convex, and the best model found is not proved to be the maximum"
_TIED = "the entropy has several peaks of the same height, and they answer differently"
_DIGITS = 11  # that the model's convergence vouches for


def point(value: Fraction) -> Enclosure:
    return Enclosure(value, value, (value, value), numerical=True)


def on_network(engine: NetworkEngine, target: Target, budget: Budget) -> Iterator[Enclosure]:
    from plg.prover.methods.entropy.networks import entropy_value

    @cache
    def measure(formula: Formula) -> Fraction:
        found = entropy_value(engine, Probability(formula), budget)
        if not found.attained or not pins(found.lower, found.upper, NUMERICAL_EQUALITY / 10):
            raise Unsettled
        return found.attained[0]

    if not isinstance(target, Expression):
        yield read_off(measure, target)
    elif (found := entropy_value(engine, target, budget)).attained:
        if pins(found.lower, found.upper):
            yield point(_rounded(found.attained[0])) if found.numerical else found
        else:
            reasons = (_TIED if found.numerical and found.lower is not None else _NOT_PROVED,)
            yield Enclosure(attained=found.attained, numerical=True, provisional=True, reasons=reasons)


def on_tables(part: Part, wide: Sequence[Formula], budget: Budget) -> Maxima:
    if part.nonlinear:
        return best_models(part, wide, budget)
    return [MaximumEntropy(part.cone(wide, budget)[0], budget)], True


def by_factors(part: Part, wide: Sequence[Formula], budget: Budget) -> Maxima:
    from plg.prover.methods.entropy.factors import FactorModel

    return [FactorModel(part.constraints, wide, budget)], True


def suits_factors(question: Question, budget: Budget) -> bool:
    part = question.part
    if found := [maximise for maximise, maxima in part.kept(_maxima).items() if maxima]:
        return by_factors in found
    return part.is_dense(_wide(question), budget) and not part.kept(_is_thinned, budget)


def _is_thinned(part: Part, budget: Budget) -> bool:
    """Whether the facts leave few cells in each table. Newton's method on the tables reads only those."""
    if not any(row.banned for row in part.constraints):
        return False
    with suppress(TooWide):
        for _, rows, tree in narrowings(part.constraints, (), budget):
            system = System([row for row in rows if row.banned], Bags(tree))
            propagate(system.matrix, alive := np.ones(system.width, bool), budget)
            return bool(np.bincount(system.columns[0], alive).max() < DENSE_CELLS / 4)
    return False


def value_in(maximise: Maximise, question: Question, budget: Budget) -> Iterator[Enclosure]:
    """One model serves every query, but for formulas so wide that the tree must be built around them."""
    assert question.target is not None
    known, wide = question.part.kept(_maxima), _wide(question)
    if maximise not in known or ((kept := known[maximise]) and not kept[0][0].covers(wide)):
        try:
            known[maximise] = maximise(question.part, wide, budget)
        except Unsettled:
            if wide:
                raise
            known[maximise] = None  # More time would not help.
    if not (maxima := known[maximise]):
        raise GaveUp("the search for the maximum-entropy model did not converge")
    if budget.exhausted and not maxima[1]:
        del known[maximise]  # More time may prove it.
    yield from _values_at(maxima, question.target)


def nearest_to(prior: PriorModel, question: Question, budget: Budget) -> Iterator[Enclosure]:
    """A model is kept for each set of variables, since the tree holds only those that are in question."""
    assert question.target is not None
    scope, known = mentioned(question.target), question.part.kept(_updates)
    maxima = next((found for held, found in known if held.issuperset(scope)), None)
    if maxima is None:
        maxima = best_models(question.part, [variable.outcomes[0] for variable in scope], budget, prior)
        if maxima[1] or not budget.exhausted:
            known.append(({v for bag in maxima[0][0].cone.system.tree.bags for v in bag}, maxima))
    yield from _values_at(maxima, question.target)


def _updates(part: Part) -> list[tuple[set[RandomVariable], tuple[list[MaximumEntropy], bool]]]:
    return []


def _values_at(maxima: Maxima, target: Target) -> Iterator[Enclosure]:
    models, is_global = maxima
    first, *others = (read_off(model.probability, target) for model in models)
    evidence = (models[0].evidence,)
    if is_global and all(_agree(first, other) for other in others):
        yield replace(first, evidence=evidence)
    else:
        reasons = (_TIED if is_global else _NOT_PROVED,)
        yield Enclosure(None, None, first.attained, evidence, True, provisional=True, reasons=reasons)


def _wide(question: Question) -> list[Formula]:
    try:
        read = cells_read(question.target) if question.target else ()
    except GaveUp:
        return []  # It is raised again, as a method's reason, when the value is read.
    most = JOINT_CELLS.bit_length()
    return [f for f in read if len(f.variables) > most or cell_count(f.variables) > JOINT_CELLS]


def _maxima(part: Part) -> dict[Maximise, Maxima | None]:
    return {}


def read_off(measure: Measure, target: Target) -> Enclosure:
    if any(0 < measure(formula) < TOO_RARE for formula in cells_read(target)):
        raise Unsettled
    try:
        values = [estimate(side, measure) for side in expressions_in(target)]
    except ZeroDivisionError:
        return Enclosure(exists=False, numerical=True)
    if not isinstance(target, Expression):
        return Enclosure(holds=nearly_meets(target, measure), numerical=True)
    return point(_rounded(*values[0]))


def _rounded(value: Fraction, scale: Fraction = Fraction(0)) -> Fraction:
    """To the same digits of its distance from 0 or 1 as its complement. The scale is that of its error."""
    end = int(2 * value > 1)
    rest = value - end if abs(value - end) > Fraction(ENTROPY_NOISE) * scale else Fraction(0)
    context = Context(_DIGITS, Emin=MIN_EMIN, Emax=MAX_EMAX)
    return end + Fraction(context.divide(rest.numerator, rest.denominator))


def pins(lower: Fraction | None, upper: Fraction | None, share: Fraction | None = None) -> bool:
    """Whether the bounds are as good as one value, for their distance from 0 and from 1."""
    if lower is None or upper is None:
        return False
    room = min(abs(lower), abs(upper), abs(1 - lower), abs(1 - upper))
    return upper - lower <= (room * share if share else room and tight_gap(room))


def _agree(one: Enclosure, other: Enclosure) -> bool:
    if one.lower is None or other.lower is None:
        return one == other
    return pins(min(one.lower, other.lower), max(one.lower, other.lower), NUMERICAL_EQUALITY)
