"""The engine for theories whose independences are those of one acyclic graph.

A model is then a table for each node. Out of time, a question is answered with what is known so far.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from plg.prover.budget import Budget, Deadline
from plg.prover.core.enclosure import Enclosure
from plg.prover.methods.networks.credal import Clash, CredalNetwork
from plg.prover.methods.networks.program import RowProgram
from plg.prover.methods.networks.solver import Admits, Solver, enclose, gathered
from plg.prover.methods.networks.structure import (
    implied_graph,
    independences,
    scopes,
    with_definitions,
    with_outsiders,
)
from plg.semantics.checker.extensions.networks import NetworkChecker
from plg.semantics.encoding.dag import Dag
from plg.semantics.encoding.separation import IndependenceClaim, shows
from plg.semantics.encoding.tables import Tables
from plg.semantics.errors import GaveUp
from plg.semantics.evidence.answers import Consistency, Evidence
from plg.semantics.evidence.networks import NetworkModel
from plg.semantics.language.expressions import Expression, Probability, probabilities
from plg.semantics.language.formulas import Formula, Scope, variables_of
from plg.semantics.language.statements import Comparison, Fact, Network, Statement, mentioned


def is_hard(statements: Sequence[Statement]) -> bool:
    kinds = Comparison | Fact | Network | IndependenceClaim
    return all(isinstance(statement.claim, kinds) for statement in statements)


class NetworkEngine:
    @staticmethod
    def of(statements: Sequence[Statement], budget: Budget | None = None) -> NetworkEngine | None:
        """None unless the statements are all hard, and their independences are exactly a graph's.

        Also None where the tables are past a limit, or are not read by the budget.
        """
        stated = independences(statements)
        if not stated or not is_hard(statements):
            return None
        budget = budget or Deadline()
        with suppress(GaveUp):
            dag = implied_graph(statements, budget.check)
            if all(shows(dag, statement.claim) for statement in stated):
                return NetworkEngine(statements, dag, budget)
        return None

    def __init__(
        self,
        statements: Sequence[Statement],
        graph: Dag,
        budget: Budget,
        admits: Admits = lambda *_: True,
    ) -> None:
        """Only models that factorise along the graph count. It must show every stated independence."""
        self.statements, self._admits = statements, admits
        self._checker = NetworkChecker(statements)
        self._graph = with_definitions(graph, statements)
        self._read: list[Scope] = []
        try:  # reading the rows is the quickest way to learn that no variable is outside the graph
            self._network = with_outsiders(self._graph, ()).network
            reading = self._checker.reading(self._network, budget.check)
            for statement in reading.others:
                self._graph.numbers(mentioned(statement.claim))
        except KeyError:
            self._read = scopes(statements)
            self._network = with_outsiders(self._graph, self._read).network
            reading = self._checker.reading(self._network, budget.check)
        for statement in reading.others:
            budget.check()
            RowProgram([statement])  # raises for arithmetic that cannot be searched
        self._solvers: dict[Network | None, Solver] = {}

    def _solver(self, read: Sequence[Scope], budget: Budget) -> Solver:
        key = None
        if not all(variable in self._graph.index for scope in read for variable in scope):
            network = with_outsiders(self._graph, [*self._read, *read]).network
            key = None if network == self._network else network
        if key not in self._solvers:
            self._solvers[key] = Solver(self._checker, key or self._network, self._admits, budget)
        return self._solvers[key]

    def credal(self, budget: Budget) -> CredalNetwork:
        """Raises `Clash`, or `GaveUp`."""
        return self._solver((), budget).credal

    def rows_of_a_model(self, budget: Budget) -> NetworkModel | None:
        """Return a model, or rows with the zeros of one that is proved to lie beside them. Raises `Clash`."""
        solver = self._solver((), budget)
        return solver.model(budget, may_be_near=True) or solver.near_model

    def consistency(self, budget: Budget) -> Consistency:
        """A clash is not always minimal."""
        try:
            model = self._solver((), budget).model(budget)
        except Clash as clash:
            blamed = {*clash.statements, *independences(self.statements)}
            if not blamed.issubset(self.statements):  # a certainty that was drawn from several statements
                blamed.update(self._checker.reading(self._network).certain)
            return Consistency(
                False, tuple([statement for statement in self.statements if statement in blamed])
            )
        except GaveUp:
            model = None
        return Consistency(True, evidence=(model,)) if model else Consistency(None)

    def possible(self, formula: Formula, budget: Budget) -> bool | None:
        """Whether some model gives the formula positive probability."""
        with suppress(GaveUp):
            try:
                solver = self._solver([formula.variables], budget)
                credal = solver.credal
                if not credal.inside.probability(formula, budget.check):
                    return False
                if credal.reading.loose and not credal.reading.allows_formula(formula):
                    return False
                model = solver.model(budget)
                if model and (
                    not credal.sides or Tables(credal.dag, model.rows).probability(formula, budget.check)
                ):
                    return True
                found = solver.bounds(Probability(formula), budget)
            except Clash:
                return False
            if found.attained and found.attained[1] > 0:
                return True
            if found.upper == 0:
                return False
        return None

    def steps(self, expression: Expression, budget: Budget) -> Iterator[Enclosure]:
        """Yield findings about the models that give the expression a value, of which there may be none."""
        with suppress(Clash):
            yield from self.solver_for(expression, budget).steps(expression, budget)

    def bounds(self, expression: Expression, budget: Budget) -> Enclosure:
        return gathered(enclose(expression), self.steps(expression, budget))

    def solver_for(self, expression: Expression, budget: Budget) -> Solver:
        read = [variables_of((term.condition, term.event)) for term in probabilities(expression)]
        return self._solver(read, budget)

    def decide(self, claims: Sequence[IndependenceClaim], budget: Budget) -> Enclosure:
        """Decide independences by graphoid derivation or from the tables. A failure has a countermodel."""
        from plg.prover.methods.networks.decisions import decide
        from plg.prover.methods.networks.graphoid import derive

        proofs: list[Evidence] = []
        with suppress(Clash, GaveUp):
            for claim in claims:
                if proof := derive(self.statements, claim, budget.optional()):
                    proofs.append(proof)
                    continue
                holds, evidence = decide(self._solver([mentioned(claim)], budget), claim, budget)
                if not holds:
                    return Enclosure(evidence=evidence, holds=holds)
            return Enclosure(evidence=tuple(proofs), holds=True)
        return Enclosure()
