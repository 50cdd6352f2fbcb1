"""Queries about a network whose tables are all given. It has one model, so `hard`, `mci` and `me` agree.

Exact arithmetic goes first. Where it would be slow, floats enclose each term, and exact arithmetic goes on
only if that leaves the question open.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property
from itertools import islice, product
from typing import TYPE_CHECKING

from plg.prover.budget import Budget
from plg.prover.core.enclosure import Enclosure
from plg.prover.methods.networks.tuning import EXACT_NODE_WORK, EXACT_WORK, TESTED_PAIRS
from plg.prover.queries.answers import answer_of
from plg.semantics.checker.claims import RELATIONS
from plg.semantics.checker.extensions.point_networks import joined, outcome
from plg.semantics.encoding.dag import ancestry
from plg.semantics.encoding.point_network import PointNetwork
from plg.semantics.encoding.separation import IndependenceClaim, halves, separation
from plg.semantics.errors import GaveUp
from plg.semantics.evidence.answers import Answer, Consistency, Extension, Status
from plg.semantics.evidence.proofs import OnlyModel
from plg.semantics.language.affine import ZERO
from plg.semantics.language.expressions import Expression, Negation, Probability, Sum, probabilities
from plg.semantics.language.formulas import Formula, conjoin, negate
from plg.semantics.language.hard import divisors
from plg.semantics.language.ranges import Range, range_of
from plg.semantics.language.statements import (
    Comparison,
    Compound,
    Fact,
    Query,
    Target,
    expressions_in,
    mentioned,
)

if TYPE_CHECKING:
    from plg.prover.methods.networks.contraction import FloatTables


class PointProver:
    def __init__(self, network: PointNetwork) -> None:
        self.network, self.consistency = network, Consistency(True, evidence=(OnlyModel(),))

    @cached_property
    def _floats(self) -> FloatTables:
        from plg.prover.methods.networks.contraction import FloatTables

        return FloatTables(self.network)

    def answer(self, query: Query, under: str, budget: Budget) -> Answer:
        found = answer_of(self._solved(query.target, budget), query, under, budget)
        if under != "mci":
            return found
        only = Extension(found.status, found.lower, found.upper, (), (), found.exact, found.holds)
        return replace(found, extensions=(only,))

    def _solved(self, target: Target, budget: Budget) -> Enclosure:
        if isinstance(target, Compound):
            parts = [self._solved(part, budget) for part in target.claims]
            if unsettled := [part for part in parts if part.status is Status.OPEN]:
                return unsettled[0]
            holds = joined(target, [part.holds for part in parts])
            evidence = (OnlyModel(),) * all(part.evidence for part in parts)
            return Enclosure(evidence=evidence, exists=holds is not None, holds=holds)
        dag, known = self.network.dag, Enclosure()
        nodes = ancestry(dag.parents, dag.numbers(mentioned(target)))
        with suppress(GaveUp):
            return self._exactly(target, budget.at_most(EXACT_WORK + EXACT_NODE_WORK * len(nodes)))
        with suppress(GaveUp):
            known = self._in_floats(target, budget)
        if known.status is not Status.OPEN:
            return known
        try:
            return self._exactly(target, budget)
        except GaveUp as stop:
            widest = range_of(target, {}) if isinstance(target, Expression) else Range()
            return known.meet(Enclosure(widest.lower, widest.upper, reasons=(str(stop),)))

    def _exactly(self, target: Target, budget: Budget) -> Enclosure:
        found, evidence = outcome(self.network, target, budget.check), (OnlyModel(),)
        if found is None:
            return Enclosure(evidence=evidence, exists=False)
        if isinstance(found, bool):
            return Enclosure(evidence=evidence, holds=found)
        return Enclosure(found, found, (found, found), evidence)

    def _in_floats(self, target: Target, budget: Budget) -> Enclosure:
        enclosed = cache(lambda term: self._floats.range(term, budget))
        if isinstance(target, Fact):
            return Enclosure(holds=enclosed(Probability(negate(target.formula))) == Range(ZERO, ZERO))
        if isinstance(target, IndependenceClaim):
            for terms in islice(_equated(target), TESTED_PAIRS):
                one, other = map(enclosed, terms)
                if one and other and _verdict("=", one + -other) is False:
                    return Enclosure(holds=False)
        sides = expressions_in(target)
        ranges = {term: found for term in probabilities(*sides) if (found := enclosed(term))}
        if not all(map(enclosed, probabilities(*sides))):
            return Enclosure(exists=False)
        zeros = [_verdict("=", range_of(divisor, ranges)) for side in sides for divisor in divisors(side)]
        if True in zeros or None in zeros:
            return Enclosure(exists=False if True in zeros else None)
        if isinstance(target, Expression):
            found = range_of(target, ranges)
            return Enclosure(found.lower, found.upper, exists=True).meet(Enclosure())
        if not isinstance(target, Comparison):
            return Enclosure()
        verdicts = {_verdict(link, range_of(Sum((a, Negation(b))), ranges)) for a, link, b in target.links}
        return Enclosure(holds=False if False in verdicts else None if None in verdicts else True)


def _verdict(relation: str, difference: Range) -> bool | None:
    """Return whether all the values in the range are so related to 0, or none is; and otherwise None."""
    low, high = difference.lower, difference.upper
    if low is None or high is None:
        return None
    verdicts = {RELATIONS[relation](value, 0) for value in (low, high, min(max(low, 0), high))}
    return verdicts.pop() if len(verdicts) == 1 else None


def _equated(claim: IndependenceClaim) -> Iterator[tuple[Probability, Probability]]:
    """Yield some pairs of terms that the independence makes equal, where both have a value."""
    for part in halves(separation(claim)):
        for items in product(*part.groups):
            outcomes = [(~x, x) if isinstance(x, Formula) else x.outcomes for x in (*part.given, *items)]
            for *state, event, other in product(*outcomes):
                given = conjoin(*state, part.condition)
                yield Probability(event, given & other), Probability(event, given)
