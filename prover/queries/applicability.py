"""Which optional statements apply. One is dropped when its condition is ruled out by the premises.

The premises are the statements that cannot be dropped, what the optional certainties say of worlds, and the
zeros that a network's rows imply. A model of the statements that are kept shows that none of them is ruled
out, so only the certainties, which are quick to read, are consulted unless no model is found.
"""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from plg.prover.budget import Budget
from plg.prover.core.parts import Parts
from plg.prover.core.questions import Question
from plg.prover.core.support import Unsettled
from plg.prover.queries.answers import why_open
from plg.prover.queries.consistency import consistency
from plg.prover.schedule import solve
from plg.semantics.checker.premises import firm_statements, needed_conditions
from plg.semantics.encoding.dag import Dag
from plg.semantics.encoding.rows import RowReading, impossible_states
from plg.semantics.errors import GaveUp, TooWide
from plg.semantics.evidence.answers import Consistency
from plg.semantics.evidence.proof_file import as_fact
from plg.semantics.language.affine import certainty
from plg.semantics.language.formulas import Formula, negate, variables_of
from plg.semantics.language.hard import is_possible
from plg.semantics.language.statements import Fact, Network, Statement, mentioned
from plg.semantics.language.worlds import truth_values


def in_force(
    statements: Sequence[Statement], budget: Budget, coming: Sequence[Formula] = ()
) -> tuple[Parts, Consistency]:
    """Return the statements that apply, and whether they have a model.

    Where it is not settled which apply, those in doubt are left out, which keeps the bounds sound.
    """
    try:
        kept = without_vacuous(statements, budget)
        while True:
            found = consistency(parts := Parts(kept), budget, coming)
            if found.consistent or not (ruled_out := _implied(statements, kept, found, budget)):
                break
            kept = _without(kept, ruled_out)
    except GaveUp as stop:
        parts = Parts([statement for statement in statements if not needed_conditions(statement)])
        if (found := consistency(parts, budget, coming)).consistent is False:
            return parts, found
        note = f"it is not settled which optional statements apply: {why_open([str(stop)], budget)}"
        return parts, Consistency(None, notes=(note,))
    present = set(map(id, kept))
    dropped = [s for s in statements if id(s) not in present and not certainty(s.claim)]
    return parts, replace(found, dropped=tuple(dropped))


def without_vacuous(statements: Sequence[Statement], budget: Budget) -> list[Statement]:
    """Drop each optional statement whose condition the certain statements rule out."""
    if not (asked := _conditions(statements)):
        return list(statements)
    certain = [certainty(statement.claim) for statement in statements]
    ruled_out = impossible_states(statements, certain, asked, budget.check)
    if ruled_out is None:
        ruled_out = _ruled_out([formula for formula in certain if formula], asked, budget)
    return _without(statements, ruled_out)


def _conditions(statements: Sequence[Statement]) -> list[Formula]:
    return list(dict.fromkeys(condition for each in statements for condition in needed_conditions(each)))


def _without(statements: Sequence[Statement], ruled_out: Collection[Formula]) -> list[Statement]:
    """A statement that is itself certain stays as a fact, since it may be among the reasons."""
    if not ruled_out:
        return list(statements)
    kept = [as_fact(s) if any(c in ruled_out for c in needed_conditions(s)) else s for s in statements]
    return [statement for statement in kept if statement]


def _implied(
    statements: Sequence[Statement],
    kept: Sequence[Statement],
    found: Consistency,
    budget: Budget,
) -> set[Formula]:
    """Return conditions of kept statements that the premises rule out. With none, the clash is a true one."""
    suspects = _conditions(found.clash or kept)
    if not suspects:
        return set()
    zeros = [Statement(Fact(formula)) for formula in _zeros(statements, budget)]
    premises, asked = Parts([*firm_statements(statements), *zeros]), _conditions(kept)
    certain = [certainty(statement.claim) for statement in premises.statements]
    if zeros and (ruled_out := impossible_states(premises.statements, certain, asked, budget.check)):
        return ruled_out
    # One tree settles them all as far as the linear premises go, and spares a search for each.
    with suppress(TooWide):
        part = premises.touching(variables_of(asked))
        cone, _ = part.cone(asked, budget)
        ruled_out = {condition for condition in asked if not cone.allows(condition)}
        if not cone.consistent:
            return set()
        if ruled_out or not part.nonlinear:
            return ruled_out
    for condition in suspects:
        budget.check()
        outcome = solve(
            Question(premises.touching(condition.variables), None, [is_possible(condition)]), budget
        )
        if outcome.exists is None:
            raise Unsettled
        if not outcome.exists:
            return {condition}
    return set()


def _zeros(statements: Sequence[Statement], budget: Budget) -> Iterator[Formula]:
    """Yield a fact for each entry that the statements about its row hold to 0.

    It is true whether or not they apply, since they are dropped only if the row's state is impossible.
    """
    from plg.prover.methods.networks.polytopes import vertices

    for network in (statement.claim for statement in statements if isinstance(statement.claim, Network)):
        dag, nodes = Dag(network), set(network.nodes)
        within = [statement for statement in statements if nodes.issuperset(mentioned(statement.claim))]
        for (node, _), claims in RowReading(dag, within, budget.check).claims.items():
            own = [claim for claim in claims if len(claim.condition) == len(dag.parents[node])]
            with suppress(TooWide):
                for value, entries in enumerate(
                    zip(*vertices(dag.sizes[node], own, (), budget.check), strict=True)
                ):
                    if not any(entries):
                        state = dag.state_formula(node, [value for _, value in own[0].condition])
                        yield negate(state & dag.nodes[node].outcomes[value])


def _ruled_out(certain: list[Formula], asked: list[Formula], budget: Budget) -> set[Formula]:
    """By one tree that holds all the asked formulas, or where they are too entangled for that, by SAT."""
    try:
        facts = Parts([Statement(Fact(formula)) for formula in certain])
        cone, _ = facts.touching(variables_of(asked)).cone(asked, budget)
        return {formula for formula in asked if not cone.allows(formula)}
    except TooWide:
        from plg.prover.core.sat import Sat

        sat = Sat(budget)
        for formula in certain:
            sat.add([sat.literal(formula)])
        # A call costs as much as the solver holds, so what a truth table settles is kept out of it.
        bound = set(variables_of(certain))
        free = {f for f in asked if len(f.variables) <= 4 and bound.isdisjoint(f.variables)}
        ruled_out = {formula for formula in free if not any(truth_values(formula, formula.variables))}
        return ruled_out | {f for f in asked if f not in free and not sat.satisfiable([sat.literal(f)])}
