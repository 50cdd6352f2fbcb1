"""Which worlds the hard statements leave possible, read off the zeros in a network's tables."""

from itertools import chain, product

from plg.prover.budget import Budget
from plg.prover.core.parts import Part
from plg.prover.methods.networks.method import graph_of
from plg.semantics.encoding.dag import Dag
from plg.semantics.errors import GaveUp
from plg.semantics.evidence.networks import NetworkModel
from plg.semantics.language.formulas import Formula, RandomVariable, conjoin, conjuncts, negate
from plg.semantics.language.statements import Fact, Statement
from plg.semantics.language.worlds import TruthTables


def _facts(part: Part) -> list[Formula]:
    return [each for s in part.statements if isinstance(s.claim, Fact) for each in conjuncts(s.claim.formula)]


def _zeros(part: Part, model: NetworkModel) -> list[tuple[Formula, Formula]]:
    """Each value that has no chance, with the state of its parents, but for those that a fact rules out."""
    dag, found = Dag(model.network), []
    facts: dict[RandomVariable, list[Formula]] = {}
    for fact in _facts(part):
        for variable in fact.variables:
            facts.setdefault(variable, []).append(fact)
    for node, table in enumerate(model.rows):
        if not all(map(all, table)):
            variable, family = dag.nodes[node], dag.scope((*dag.parents[node], node))
            own = [fact for fact in facts.get(variable, ()) if set(family).issuperset(fact.variables)]
            cells = zip(product(dag.states(node), variable.outcomes), chain(*table), strict=True)
            found += [
                (value, dag.state_formula(node, state))
                for ((state, value), entry), allowed in zip(
                    cells, TruthTables(family).flags(conjoin(*own)), strict=True
                )
                if allowed and not entry
            ]
    return found


def is_open_minded(part: Part, model: NetworkModel, budget: Budget) -> bool | None:
    """Whether a model of the part makes possible every world that any does."""
    stated = part.background.interval
    doubtful = [state & value for value, state in _zeros(part, model) if stated(value, state)[1]]
    if not doubtful:
        return True
    try:
        if not part.nonlinear:
            return not any(map(part.cone(doubtful, budget)[0].allows, doubtful))
        graph = graph_of(part, budget)
        answers = {graph.possible(cell, budget) for cell in doubtful} if graph else {None}
    except GaveUp:
        return None
    return False if True in answers else None if None in answers else True


def as_facts(part: Part, budget: Budget) -> Part | None:
    """Facts that leave just the same worlds possible, if the part has an open-minded network for a model."""
    graph = graph_of(part, budget)
    for model in graph.consistency(budget).evidence if graph else ():
        if isinstance(model, NetworkModel) and is_open_minded(part, model, budget):
            zeros = [negate(state & value) for value, state in _zeros(part, model)]
            return Part(Statement(Fact(fact)) for fact in (*_facts(part), *zeros))
    budget.check()  # A search that was cut short must not be kept.
    return None
