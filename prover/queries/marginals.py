"""A large point network beside other statements is replaced by the little that they read of it.

The network fixes the joint probabilities of the events on its nodes that the statements and the query
mention. A model of those numbers extends to one of the whole, by drawing the other atoms given just those
events. That is also what maximum entropy does, so `hard` and `me` answer as they would on the whole.
"""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import product

from plg.prover.budget import Budget
from plg.semantics.encoding.dag import Dag
from plg.semantics.encoding.point_network import PointNetwork
from plg.semantics.language.expressions import Expression, Number, Probability, probabilities
from plg.semantics.language.formulas import TRUE, Formula, Not, conjoin, negate
from plg.semantics.language.statements import (
    Comparison,
    Fact,
    Independence,
    Network,
    Relation,
    Statement,
    Target,
    expressions_in,
)
from plg.semantics.language.tables import ConditionalTable
from plg.semantics.language.theory import Theory
from plg.semantics.limits import MARGINAL_EVENTS

_READABLE = Expression | Comparison | Fact | Independence


class Marginals:
    def __init__(self, theory: Theory, graph: Statement, network: PointNetwork) -> None:
        self._theory, self._graph, self._network = theory, graph, network
        self._others = [statement for statement in theory.outline if statement is not graph]

    @staticmethod
    def of(theory: Theory) -> Marginals | None:
        """None unless the theory is one network with whole tables, and statements about events."""
        graphs = [statement for statement in theory.outline if not isinstance(statement.claim, _READABLE)]
        tables = [block for block in theory.blocks if isinstance(block, ConditionalTable)]
        if len(graphs) != 1 or not isinstance(graphs[0].claim, Network) or not tables or theory.parameters:
            return None
        return Marginals(theory, graphs[0], PointNetwork(Dag(graphs[0].claim), tables))

    def events(self, target: Target | None) -> tuple[Formula, ...] | None:
        """Return what the statements and the target read of the network, if that is a few events."""
        if target is not None and not isinstance(target, _READABLE):
            return None
        readers = [*[statement.claim for statement in self._others], *filter(None, [target])]
        seen: set[Formula] = set()
        found = {event: None for each in readers for f in _formulas(each) for event in self._within(f, seen)}
        return tuple(found) if len(found) <= MARGINAL_EVENTS else None

    def _within(self, formula: Formula, seen: set[Formula]) -> Iterator[Formula]:
        """Yield the largest parts of a formula that are about the network alone."""
        if formula in seen or not formula.variables:
            return
        seen.add(formula)
        if not isinstance(formula, Not) and all(v in self._network.dag.index for v in formula.variables):
            yield formula
        else:
            for child in formula.children:
                yield from self._within(child, seen)

    def theory(self, events: tuple[Formula, ...], budget: Budget) -> Theory:
        """Return the other statements, with the probability of each truth assignment to the events."""
        weights = self._network.joint(events, TRUE, budget.check) if events else []
        cells = product(*[(negate(event), event) for event in events]) if events else ()
        stated = [
            Comparison(
                (Probability(conjoin(*cell)), Number(Fraction(weight, sum(weights)))), (Relation.EQUAL,)
            )
            for cell, weight in zip(cells, weights, strict=True)
        ]
        numbers = [Statement(claim, span=self._graph.span) for claim in stated]
        return replace(self._theory, statements=(*numbers, *self._others), queries=())


def _formulas(target: Target) -> list[Formula]:
    if isinstance(target, Fact):
        return [target.formula]
    if isinstance(target, Independence):
        return [*target.events, target.condition]
    return [each for term in probabilities(*expressions_in(target)) for each in (term.event, term.condition)]
