"""Bounds for independences that are no one graph's, from a graph on either side of them.

A graph that the statements imply has more models than they do, so its bounds are sound. A graph that
implies the statements has fewer, so its models are real. Often the two give the same answer.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from plg.prover.budget import Budget
from plg.prover.core.enclosure import Enclosure
from plg.prover.core.turns import side_by_side
from plg.prover.methods.networks.engine import NetworkEngine, is_hard
from plg.prover.methods.networks.structure import implied_graph, independences, stated_edges, stronger_graph
from plg.prover.methods.networks.tuning import INNER_GRAPH_VARIABLES
from plg.semantics.encoding.dag import Dag
from plg.semantics.errors import GaveUp
from plg.semantics.evidence.answers import Consistency
from plg.semantics.evidence.networks import NetworkWitness
from plg.semantics.language.expressions import Expression
from plg.semantics.language.formulas import Formula
from plg.semantics.language.statements import Statement, mentioned


class OuterInnerGraphs:
    @staticmethod
    def of(statements: Sequence[Statement], budget: Budget) -> OuterInnerGraphs | None:
        stated = independences(statements)
        if not stated or not is_hard(statements):
            return None
        with suppress(GaveUp):
            weaker, inner = implied_graph(statements, budget.check), None
            numeric = [statement for statement in statements if not independences([statement])]
            outer = NetworkEngine([Statement(weaker.network), *numeric], weaker, budget)
            variables = {v: None for statement in stated for v in mentioned(statement.claim)}
            if len(variables) <= INNER_GRAPH_VARIABLES:
                edges = stated_edges(statements)
                order = [*weaker.nodes, *[v for v in variables if v not in weaker.index]]
                if not weaker.nodes:
                    order.sort(key=lambda variable: sum([child == variable for _, child in edges]))
                complete = Dag.of({node: order[:place] for place, node in enumerate(order)})
                stronger = stronger_graph(statements, complete, budget.check)
                with suppress(GaveUp):
                    inner = NetworkEngine(statements, stronger, budget) if stronger else None
            return OuterInnerGraphs(statements, outer, inner)
        return None

    def __init__(
        self, statements: Sequence[Statement], outer: NetworkEngine, inner: NetworkEngine | None
    ) -> None:
        self._statements, self._outer, self._inner = statements, outer, inner

    def consistency(self, budget: Budget) -> Consistency:
        if self._inner and (found := self._inner.consistency(budget.optional())).consistent:
            return found
        found = self._outer.consistency(budget)
        if found.consistent is False:
            blamed = {*found.clash, *independences(self._statements)}
            return Consistency(
                False, tuple([statement for statement in self._statements if statement in blamed])
            )
        return Consistency(None)

    def possible(self, formula: Formula, budget: Budget) -> bool | None:
        if self._inner and self._inner.possible(formula, budget.optional()):
            return True
        return False if self._outer.possible(formula, budget) is False else None

    def steps(self, expression: Expression, budget: Budget) -> Iterator[Enclosure]:
        def outer(turn: Budget) -> Iterator[Enclosure]:
            return (found.bounds for found in self._outer.steps(expression, turn))

        def inner(turn: Budget) -> Iterator[Enclosure]:
            for found in self._inner.steps(expression, turn) if self._inner else ():
                witnesses = tuple([piece for piece in found.evidence if isinstance(piece, NetworkWitness)])
                yield Enclosure(attained=found.attained, evidence=witnesses)

        return side_by_side([outer, inner], budget)
