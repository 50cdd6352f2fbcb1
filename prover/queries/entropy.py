"""Answers under `me`."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from decimal import MAX_EMAX, MIN_EMIN, Context
from fractions import Fraction
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from plg.prover.budget import Budget
from plg.prover.core.parts import Part
from plg.prover.core.support import Unsettled
from plg.prover.core.verdicts import Verdict
from plg.prover.methods.entropy.cells import cells_read
from plg.prover.methods.entropy.maximum import MaximumEntropy
from plg.prover.methods.entropy.nonconvex import best_models
from plg.prover.methods.entropy.reading import estimate, nearly_meets
from plg.prover.methods.entropy.separation import is_separated, pairs_in
from plg.prover.methods.entropy.tuning import CANCELLED, ENTROPY_NOISE, JOINT_CELLS, TOO_RARE
from plg.prover.methods.networks.graphs import graph_of
from plg.prover.queries.hard import Hard
from plg.semantics.checker.claims import Measure
from plg.semantics.encoding.separation import IndependenceClaim
from plg.semantics.errors import GaveUp
from plg.semantics.evidence.answers import Status
from plg.semantics.language.expressions import Expression, Probability
from plg.semantics.language.formulas import Formula, negate
from plg.semantics.language.statements import Comparison, SetIndependence, Target, expressions_in, mentioned
from plg.semantics.language.worlds import cell_count
from plg.semantics.limits import NUMERICAL_EQUALITY, tight_gap

if TYPE_CHECKING:
    from plg.prover.methods.entropy.factors import FactorModel

type Maxima = tuple[Sequence[MaximumEntropy | FactorModel], bool]  # and whether no other is as high

_NOT_PROVED = "the problem is not convex, and the best model found is not proved to be the maximum"
_TIED = "the entropy has several peaks of the same height, and they answer differently"
_DIGITS = 11  # that the model's convergence vouches for


def entropy_answer(hard: Hard, target: Target, budget: Budget) -> Verdict:
    verdict = _answer(hard, target, budget)
    if (
        isinstance(target, Probability)
        and verdict.status is Status.OPEN
        and (verdict.lower or 0) > 1 - CANCELLED
    ):
        # Hard bounds may pin the value, and they are sharper near 0 than near 1.
        other = _answer(hard, replace(target, event=negate(target.event)), budget)
        if other.status is Status.TIGHT and other.lower is not None:
            return Verdict(Status.TIGHT, 1 - other.lower, 1 - other.lower, numerical=True)
    return verdict


def _answer(hard: Hard, target: Target, budget: Budget) -> Verdict:
    part = hard.parts.touching(mentioned(target))
    if isinstance(target, IndependenceClaim) and is_separated(part, target):
        return Verdict.decided(True)
    if isinstance(target, SetIndependence) and (verdict := _by_pairs(hard, target, budget.share(0.3))):
        return verdict
    if not part.is_small and (verdict := _on_network(part, target, budget.share(0.6))):
        return verdict
    try:
        for models, is_global in _models(part, cells_read(target), budget.share(0.8)):
            with suppress(Unsettled):
                first, *others = (_read(model.probability, target) for model in models)
                verdict = replace(first, numerical=True, evidence=(models[0].evidence,))
                if is_global and all(_agree(first, other) for other in others):
                    return verdict
                return _open(hard, target, verdict, _TIED if is_global else _NOT_PROVED, budget)
        raise Unsettled
    except GaveUp as stop:
        return _open(hard, target, None, f"the maximum-entropy model was not found: {stop}", budget)


def _by_pairs(hard: Hard, claim: SetIndependence, budget: Budget) -> Verdict | None:
    """A claim about many variables mostly fails, if it does, for some two of them."""
    for pair in pairs_in(claim) if sum(map(len, claim.groups)) > 2 else ():
        if budget.exhausted:
            break
        if (verdict := entropy_answer(hard, pair, budget)).holds is False:
            return verdict
    return None


def _on_network(part: Part, target: Target, budget: Budget) -> Verdict | None:
    """None leaves the question to the general method."""
    graph = graph_of(part, budget)
    if graph is None:
        return None
    from plg.prover.methods.networks.engine import NetworkEngine

    if not isinstance(graph, NetworkEngine):
        return None
    if isinstance(target, Expression):
        found = graph.maximum_entropy(target, budget)
        if not found.attained:
            return None
        value = _rounded(found.attained[0])
        if _pins(found.lower, found.upper):
            return (
                Verdict.of(replace(found, lower=value, upper=value)) if found.numerical else Verdict.of(found)
            )
        return replace(Verdict.of(found), status=Status.OPEN, exact=False, notes=(_NOT_PROVED,))

    @cache
    def measure(formula: Formula) -> Fraction:
        found = graph.maximum_entropy(Probability(formula), budget)
        if not found.attained or not _pins(found.lower, found.upper, NUMERICAL_EQUALITY / 10):
            raise Unsettled
        return found.attained[0]

    try:
        return replace(_read(measure, target), numerical=True)
    except GaveUp:
        return None


def _models(part: Part, read: Sequence[Formula], budget: Budget) -> Iterator[Maxima]:
    """The maxima that each method finds, to try in turn.

    One serves every query, but for formulas so wide that the tree must be built around them.
    """
    wide = [
        f
        for f in read
        if len(f.variables) > JOINT_CELLS.bit_length() or cell_count(f.variables) > JOINT_CELLS
    ]

    def on_a_cone(time: Budget) -> Maxima:
        if part.nonlinear:
            return best_models(part, wide, time)
        return [MaximumEntropy(part.cone(wide, time)[0], time)], True

    def by_factors(time: Budget) -> Maxima:
        from plg.prover.methods.entropy.factors import FactorModel

        return [FactorModel(part.constraints, wide, time)], True

    known, stop = _known(part), None
    methods = [on_a_cone] if part.nonlinear else [on_a_cone, by_factors]
    if known.get(by_factors.__name__) or part.is_dense(wide, budget):
        methods.reverse()
    for method in methods:
        name = method.__name__
        try:
            if name not in known or ((found := known[name]) and not found[0][0].covers(wide)):
                known[name] = method(budget.share(1 if method is methods[-1] else 0.7))
        except GaveUp as failure:
            stop = stop or failure
            if isinstance(failure, Unsettled) and not wide:
                known[name] = None  # more time would not help
        else:
            if found := known[name]:
                yield found
    if stop:
        raise stop


@lru_cache(maxsize=8)
def _known(part: Part) -> dict[str, Maxima | None]:
    return {}


def _read(measure: Measure, target: Target) -> Verdict:
    if any(0 < measure(formula) < TOO_RARE for formula in cells_read(target)):
        raise Unsettled
    try:
        values = [estimate(side, measure) for side in expressions_in(target)]
    except ZeroDivisionError:
        return Verdict(Status.UNDEFINED)
    if not isinstance(target, Expression):
        return Verdict.decided(nearly_meets(target, measure))
    value = _rounded(*values[0])
    return Verdict(Status.TIGHT, value, value)


def _rounded(value: Fraction, scale: Fraction = Fraction(0)) -> Fraction:
    """To the same digits of its distance from 0 or 1 as its complement. The scale is that of its error."""
    end = int(2 * value > 1)
    rest = value - end if abs(value - end) > Fraction(ENTROPY_NOISE) * scale else Fraction(0)
    context = Context(_DIGITS, Emin=MIN_EMIN, Emax=MAX_EMAX)
    return end + Fraction(context.divide(rest.numerator, rest.denominator))


def _pins(lower: Fraction | None, upper: Fraction | None, share: Fraction | None = None) -> bool:
    """Whether the bounds are as good as one value, for their distance from 0 and from 1."""
    if lower is None or upper is None:
        return False
    room = min(abs(lower), abs(upper), abs(1 - lower), abs(1 - upper))
    return upper - lower <= (room * share if share else room and tight_gap(room))


def _agree(one: Verdict, other: Verdict) -> bool:
    if one.lower is None or other.lower is None:
        return one == other
    return _pins(min(one.lower, other.lower), max(one.lower, other.lower), NUMERICAL_EQUALITY)


def _open(hard: Hard, target: Target, guess: Verdict | None, reason: str, budget: Budget) -> Verdict:
    """The model of greatest entropy is a model, so whatever holds of all of them holds of it."""
    sure = hard.answer(target, budget)
    if sure.status is Status.UNDEFINED or (sure.exact and sure.lower == sure.upper):
        return sure
    if _pins(sure.lower, sure.upper):
        value = sure.attained[0] if sure.attained else sure.lower
        return Verdict(Status.TIGHT, value, value, numerical=True)
    if sure.holds and not (isinstance(target, Comparison) and {"<", ">"} & set(target.relations)):
        return sure
    reached = (guess.lower, guess.lower) if guess and guess.lower is not None else None
    evidence = guess.evidence if guess else ()
    return Verdict(
        Status.OPEN,
        sure.lower,
        sure.upper,
        attained=reached,
        numerical=bool(guess),
        notes=(reason,),
        evidence=evidence,
    )
