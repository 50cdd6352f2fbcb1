"""Hands a part of a theory to the network engine, where its independences suit it."""

from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from plg.prover.budget import Budget
from plg.prover.core.parts import Part
from plg.prover.core.verdicts import Outcome
from plg.semantics.language.expressions import Probability, Sum, probabilities
from plg.semantics.language.formulas import TRUE
from plg.semantics.language.hard import is_possible
from plg.semantics.language.statements import Claim, Comparison, expressions_in

if TYPE_CHECKING:
    from plg.prover.methods.networks.engine import NetworkEngine
    from plg.prover.methods.networks.outer_inner import OuterInnerGraphs


def graph_of(part: Part, budget: Budget) -> NetworkEngine | OuterInnerGraphs | None:
    if all(isinstance(statement.claim, Comparison) for statement in part.nonlinear):
        return None
    from plg.prover.methods.networks.engine import NetworkEngine
    from plg.prover.methods.networks.outer_inner import OuterInnerGraphs

    known = _known(part)
    if not known:
        found = NetworkEngine.of(part.statements, budget) or OuterInnerGraphs.of(part.statements, budget)
        if not found and budget.exhausted:
            return None
        known.append(found)
    return known[0]


@lru_cache(maxsize=16)
def _known(part: Part) -> list[NetworkEngine | OuterInnerGraphs | None]:
    return []


def graph_outcome(part: Part, assumed: Sequence[Claim], budget: Budget) -> Outcome:
    """It can tell only when nothing is assumed, or just that some formulas are possible."""
    terms = probabilities(*(side for claim in assumed for side in expressions_in(claim)))
    if list(assumed) != [is_possible(term.event) for term in terms] or not (graph := graph_of(part, budget)):
        return Outcome(None)
    unsettled = "the search among the network's tables did not end"
    if not assumed:
        found = graph.consistency(budget)
        return Outcome(found.consistent, found.evidence, unsettled, clash=found.clash)
    each = [graph.possible(term.event, budget) for term in terms]
    if False in each or len(each) == 1:
        return Outcome(False if False in each else each[0], reason=unsettled)
    # One model must make them all possible, which is when this has a value.
    reached = graph.bounds(Sum(tuple(Probability(TRUE, term.event) for term in terms)), budget).attained
    return Outcome(True if reached else None, reason=unsettled)
