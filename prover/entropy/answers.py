"""Answers under `me`."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from plg.prover.budget import Deadline
from plg.prover.core.support import Unsettled
from plg.prover.core.tuning import JOINT_CELLS
from plg.prover.entropy.maximum import TOO_RARE, MaximumEntropy
from plg.prover.entropy.nonconvex import best_model
from plg.prover.entropy.reading import nearly_meets
from plg.prover.entropy.separation import is_separated, pairs_in
from plg.prover.graphs import graph_of
from plg.prover.hard import Hard
from plg.prover.parts import Part
from plg.prover.verdicts import GAVE_UP, Verdict, why
from plg.semantics.answers import Status
from plg.semantics.checker.claims import Measure, formulas_read, value_of
from plg.semantics.expressions import Expression, Probability
from plg.semantics.formulas import Formula
from plg.semantics.limits import tight_gap
from plg.semantics.separation import IndependenceClaim
from plg.semantics.statements import Comparison, SetIndependence, Target, expressions_in, mentioned
from plg.semantics.worlds import cell_count

if TYPE_CHECKING:
    from plg.prover.entropy.factors import FactorModel

type Model = MaximumEntropy | FactorModel

_NOT_PROVED = "the problem is not convex, and the best model found is not proved to be the maximum"
_DIGITS = 11  # that the model's convergence vouches for


def entropy_answer(hard: Hard, target: Target, deadline: Deadline) -> Verdict:
    part = hard.parts.touching(mentioned(target))
    if isinstance(target, IndependenceClaim) and is_separated(part, target):
        return Verdict.decided(True)
    if isinstance(target, SetIndependence) and (verdict := _by_pairs(hard, target, deadline.share(0.3))):
        return verdict
    if not part.is_small and (verdict := _on_network(part, target, deadline.share(0.6))):
        return verdict
    try:
        for model, is_global in _models(part, formulas_read(target), deadline.share(0.8)):
            with suppress(Unsettled):
                verdict = replace(
                    _read(model.probability, target), numerical=True, evidence=(model.evidence,)
                )
                return verdict if is_global else _open(hard, target, verdict, _NOT_PROVED, deadline)
        raise Unsettled
    except GAVE_UP as stop:
        return _open(hard, target, None, f"the maximum-entropy model was not found: {why(stop)}", deadline)


def _by_pairs(hard: Hard, claim: SetIndependence, deadline: Deadline) -> Verdict | None:
    """A claim about many variables mostly fails, if it does, for some two of them."""
    for pair in pairs_in(claim) if sum(map(len, claim.groups)) > 2 else ():
        if not deadline.remaining:
            break
        if (verdict := entropy_answer(hard, pair, deadline)).holds is False:
            return verdict
    return None


def _on_network(part: Part, target: Target, deadline: Deadline) -> Verdict | None:
    """None leaves the question to the general method."""
    graph = graph_of(part, deadline)
    if graph is None:
        return None
    from plg.prover.networks.engine import NetworkEngine

    if not isinstance(graph, NetworkEngine):
        return None
    if isinstance(target, Expression):
        found = graph.maximum_entropy(target, deadline)
        if found.tight and found.attained:
            return Verdict.of(replace(found, lower=found.attained[0], upper=found.attained[0]))
        return Verdict.of(found, _NOT_PROVED) if found.attained else None

    @cache
    def measure(formula: Formula) -> Fraction:
        found = graph.maximum_entropy(Probability(formula), deadline)
        if not found.tight or not found.attained:
            raise Unsettled
        return found.attained[0]

    try:
        return replace(_read(measure, target), numerical=True)
    except GAVE_UP:
        return None


def _models(part: Part, read: Sequence[Formula], deadline: Deadline) -> Iterator[tuple[Model, bool]]:
    """Models to try in turn, and whether each is the global maximum.

    One serves every query, but for formulas so wide that the tree must be built around them.
    """
    wide = [
        f
        for f in read
        if len(f.variables) > JOINT_CELLS.bit_length() or cell_count(f.variables) > JOINT_CELLS
    ]

    def on_a_cone(time: Deadline) -> tuple[Model, bool]:
        if part.nonlinear:
            return best_model(part, wide, time)
        return MaximumEntropy(part.cone(wide, time)[0], time), True

    def by_factors(time: Deadline) -> tuple[Model, bool]:
        from plg.prover.entropy.factors import FactorModel

        return FactorModel(part.constraints, wide, time), True

    known, stop = _known(part), None
    methods = [on_a_cone] if part.nonlinear else [on_a_cone, by_factors]
    if known.get(by_factors.__name__) or part.is_dense(wide, deadline):
        methods.reverse()
    for method in methods:
        name = method.__name__
        try:
            if name not in known or ((found := known[name]) and not found[0].covers(wide)):
                known[name] = method(deadline.share(1 if method is methods[-1] else 0.7))
        except GAVE_UP as failure:
            stop = stop or failure
            if isinstance(failure, Unsettled) and not wide:
                known[name] = None  # more time would not help
        else:
            if found := known[name]:
                yield found
    if stop:
        raise stop


@lru_cache(maxsize=8)
def _known(part: Part) -> dict[str, tuple[Model, bool] | None]:
    return {}


def _read(measure: Measure, target: Target) -> Verdict:
    # One probability that is too rare for a double is 0 to every digit shown. A ratio of two is unknown.
    is_plain = isinstance(target, Probability) and measure(target.condition) > TOO_RARE**0.5
    if not is_plain and any(0 < measure(formula) < TOO_RARE for formula in formulas_read(target)):
        raise Unsettled
    values = [value_of(side, measure) for side in expressions_in(target)]
    if None in values:
        return Verdict(Status.UNDEFINED)
    if not isinstance(target, Expression):
        return Verdict.decided(nearly_meets(target, measure))
    if values[0] is None or abs(values[0]) > 1e300:
        raise Unsettled
    rare = is_plain and measure(formulas_read(target)[0]) < TOO_RARE
    value = Fraction(0 if rare else f"{float(values[0]):.{_DIGITS}g}")
    return Verdict(Status.TIGHT, value, value)


def _open(hard: Hard, target: Target, guess: Verdict | None, reason: str, deadline: Deadline) -> Verdict:
    """The model of greatest entropy is a model, so whatever holds of all of them holds of it."""
    sure = hard.answer(target, deadline)
    if sure.status is Status.UNDEFINED or (sure.exact and sure.lower == sure.upper):
        return sure
    if sure.lower is not None and sure.upper is not None and sure.upper - sure.lower <= tight_gap(sure.lower):
        value = guess.lower if guess and guess.lower is not None else sure.lower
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
