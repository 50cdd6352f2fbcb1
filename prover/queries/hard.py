"""What follows from the hard statements: the range of an expression, and whether a claim holds."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cached_property, partial

from plg.prover.budget import Budget, Deadline, OutOfTime
from plg.prover.core.enclosure import Enclosure
from plg.prover.core.parts import Part, Parts
from plg.prover.core.verdicts import Outcome, Verdict
from plg.prover.intervals.engine import QUICK, THOROUGH, IntervalEngine
from plg.prover.methods.networks.graphs import graph_of, graph_outcome
from plg.prover.methods.nonlinear.tuning import GLANCES
from plg.prover.methods.tilting.ranges import range_on_tables
from plg.prover.methods.tilting.tuning import ENDLESS
from plg.prover.queries.existence import existence
from plg.semantics.checker.claims import RELATIONS
from plg.semantics.encoding.linear import Ratio, ratio
from plg.semantics.errors import GaveUp
from plg.semantics.evidence.answers import Evidence, Status
from plg.semantics.evidence.derivations import Derivation
from plg.semantics.language.affine import ZERO, NotLinear
from plg.semantics.language.expressions import Expression, Negation, Number, Sum
from plg.semantics.language.hard import failures, has_value
from plg.semantics.language.markov import markov_statements
from plg.semantics.language.statements import (
    Claim,
    Comparison,
    Fact,
    Independence,
    Network,
    Relation,
    SetIndependence,
    Target,
    mentioned,
    mirrored,
)

# Yields what it learns of an expression's range, or the proof that it has no value.
type Method = Callable[[Part, Expression, Budget], Iterator[Enclosure | Outcome]]


class Hard:
    """The statements are taken to be consistent. With `rules_only`, bounds come from the interval rules."""

    def __init__(self, parts: Parts, rules_only: bool) -> None:
        self.parts, self._rules_only = parts, rules_only

    @cached_property
    def _rules(self) -> IntervalEngine:
        return IntervalEngine(self.parts.statements)

    def answer(self, target: Target, budget: Budget) -> Verdict:
        part = self.parts.touching(mentioned(target))
        if isinstance(target, Claim):
            return self._decide(part, target, budget)
        found, reason = self._rules.bounds(target, budget.share(0.2), QUICK), ""
        if ruled_out := _undefined(found):
            return Verdict(Status.UNDEFINED, evidence=ruled_out)
        for method in self._methods(part, target, Enclosure(found.lower, found.upper), budget):
            try:
                for closer in method(part, target, budget):
                    if isinstance(closer, Outcome):
                        return Verdict(Status.UNDEFINED, evidence=closer.evidence)
                    if ruled_out := _undefined(closer):
                        return Verdict(Status.UNDEFINED, evidence=ruled_out)
                    found = found.meet(closer)
                    if found.tight:
                        return Verdict.of(found)
                    if found.attained and max(map(abs, found.attained)) > ENDLESS:
                        return Verdict.of(found, "it seems to have no finite bound")
            except GaveUp as stop:
                reason = reason or str(stop)
        if self._rules_only:
            reason = "the interval rules alone were used"
        return Verdict.of(found, reason or "the gap was not closed in the time allowed")

    def _methods(self, part: Part, expression: Expression, known: Enclosure, budget: Budget) -> list[Method]:
        if self._rules_only:
            return [_any_model, self._by_rules]
        if (linear := _as_ratio(expression)) and part.is_dense(linear.formulas, budget):
            return [partial(_by_parts, known=known), partial(_by_tables, share=0.9), self._by_rules]
        if part.is_small:
            return [partial(_by_tables, share=0.8), _by_graph, self._by_rules]
        # The network methods stop within the tolerance, where tables would give a fraction.
        first = [partial(_by_tables, share=0.2, branching=False)] if part.has_few_independences else []
        return [
            *first,
            _by_graph,
            partial(_by_tables, share=0.6),
            partial(_by_parts, known=known),
            self._by_rules,
        ]

    def _by_rules(self, _: Part, expression: Expression, budget: Budget) -> Iterator[Enclosure]:
        yield self._rules.bounds(expression, budget, THOROUGH)

    def _decide(self, part: Part, claim: Claim, budget: Budget) -> Verdict:
        needs = has_value(claim)
        meaningful = existence(part, needs, budget.share(0.3)) if needs else Outcome(True)
        if meaningful.found is False:
            return Verdict(Status.UNDEFINED, evidence=meaningful.evidence)
        if not isinstance(claim, Comparison | Fact) and (
            known := _independence(part, claim, budget.share(0.4))
        ):
            return known
        try:
            ways = failures(claim)
        except GaveUp as stop:
            return Verdict(Status.OPEN, notes=(str(stop),))
        evidence: list[Evidence] = []
        reasons = [] if meaningful.found else [meaningful.reason]
        for place, way in enumerate(ways):
            if place and budget.exhausted:
                reasons.append(str(OutOfTime()))
                break
            outcome = self._happens(part, way, needs, budget.share(max(0.2, 0.9 / (len(ways) - place))))
            if outcome.found:
                return replace(Verdict.decided(False, outcome.evidence), numerical=outcome.numerical)
            evidence += outcome.evidence
            reasons += [outcome.reason] if outcome.found is None else []
        if reasons:
            return Verdict(Status.OPEN, notes=(reasons[0] or "the interval rules do not settle it",))
        return Verdict.decided(True, tuple(evidence))

    def _happens(self, part: Part, way: Comparison, needs: list[Claim], budget: Budget) -> Outcome:
        """Whether some model meets a comparison with one link."""
        ((left, relation, right),) = way.links
        difference, downward = Sum((left, Negation(right))), relation in (Relation.LESS, Relation.AT_MOST)

        def ruled_out(found: Enclosure, offset: Fraction = ZERO) -> Outcome:
            best = found.lower if downward else found.upper
            impossible = best is not None and not RELATIONS[relation](best, offset)
            return Outcome(False, found.evidence) if impossible else Outcome(None)

        outcome = ruled_out(self._rules.bounds(difference, budget, QUICK))
        if (
            outcome.found is None
            and not self._rules_only
            and not part.is_small
            and (graph := graph_of(part, budget))
        ):
            # The network engine is quickest on a bare term, so a number stays on its own side.
            number = next((side for side in (right, left) if isinstance(side, Number)), None)
            if number is left:
                flipped = Comparison((right, left), (mirrored(relation),))
                return self._happens(part, flipped, needs, budget)
            offset = number.value if number else ZERO
            # A glance often settles a claim long before both bounds are tight.
            for seconds in [min(most, share * budget.remaining) for most, share in GLANCES]:
                found = graph.bounds(left if number else difference, Deadline(seconds))
                outcome = ruled_out(found, offset)
                # A value past the mark, even in the limit, has true models near it.
                beyond = found.attained and (
                    found.attained[0] < offset if downward else found.attained[1] > offset
                )
                if beyond and set(needs) == set(has_value(way)):
                    outcome = Outcome(True, found.evidence)
                if outcome.found is not None or found.tight:
                    break
        if outcome.found is None and not self._rules_only:
            outcome = existence(part, [*needs, way], budget.share(0.8))
        if outcome.found is None:
            outcome = replace(
                ruled_out(self._rules.bounds(difference, budget, THOROUGH)), reason=outcome.reason
            )
        return outcome


def _undefined(found: Enclosure) -> tuple[Evidence, ...]:
    return tuple(each for each in found.evidence if isinstance(each, Derivation) and each.undefined)


def _independence(part: Part, claim: Claim, budget: Budget) -> Verdict | None:
    """By a derivation, or on a network by its tables."""
    from plg.prover.methods.networks.engine import NetworkEngine
    from plg.prover.methods.networks.graphoid import derive

    pieces = markov_statements(claim) if isinstance(claim, Network) else [claim]
    graph = None if part.is_small else graph_of(part, budget)
    evidence: list[Evidence] = []
    for piece in pieces:
        assert isinstance(piece, Independence | SetIndependence)
        if isinstance(graph, NetworkEngine):
            holds, found = graph.decide(piece, budget)
        else:
            proof = derive(part.statements, piece, budget)
            holds, found = (True, (proof,)) if proof else (None, ())
        if not holds:
            return None if holds is None else Verdict.decided(False, found)
        evidence += found
    return Verdict.decided(True, tuple(evidence))


def _by_graph(part: Part, expression: Expression, budget: Budget) -> Iterator[Enclosure | Outcome]:
    if graph := graph_of(part, budget.share(0.3)):
        found = graph.bounds(expression, budget.share(0.6))
        if (
            not found.attained
            and (outcome := graph_outcome(part, has_value(expression), budget.share(0.3))).found is False
        ):
            yield outcome
        yield found


def _by_tables(
    part: Part, expression: Expression, budget: Budget, share: float, branching: bool = True
) -> Iterator[Enclosure | Outcome]:
    budget = budget.share(share)
    linear = None if part.nonlinear else _as_ratio(expression)
    if linear and (found := range_on_tables(part, linear, budget)):
        yield found
        return
    from plg.prover.methods.nonlinear.problem import Problem

    problem = Problem(part, (), expression, budget)
    if problem.root.region.loose and not branching:
        return
    outcome = problem.outcome(budget.share(0.4))
    yield outcome if outcome.found is False else problem.enclosure(budget)


def _by_parts(
    part: Part, expression: Expression, budget: Budget, known: Enclosure
) -> Iterator[Enclosure | Outcome]:
    from plg.prover.methods.column_generation.method import entangled_range

    found = Enclosure()
    with suppress(GaveUp):
        for found in entangled_range(part, expression, _as_ratio(expression), known, budget.share(0.85)):
            if found.tight:
                break
    yield found
    if not found.attained:
        yield from _any_model(part, expression, budget.share(0.5))


def _any_model(part: Part, expression: Expression, budget: Budget) -> Iterator[Enclosure | Outcome]:
    """Whether the expression has a value. If it has, bounds that meet are attained."""
    needs = has_value(expression)
    outcome = existence(part, needs, budget.share(0.5)) if needs else Outcome(True)
    if outcome.found is not None:
        yield Enclosure(evidence=outcome.evidence, inhabited=True) if outcome.found else outcome


def _as_ratio(expression: Expression) -> Ratio | None:
    try:
        return ratio(expression)
    except NotLinear:
        return None
