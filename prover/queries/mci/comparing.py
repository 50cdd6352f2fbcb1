"""Inheritance on top of wide defaults, settled by comparing ranges.

Where `s` implies `c`, the default `indep(h, s | c)` says that `P(h | s) = P(h | c)`. It fails if the two
ranges do not meet, and adds nothing if both are one point or the graph separates `h` from `s`. Otherwise
the equation joins the network as a side statement.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import product
from typing import Literal

from plg.prover.budget import Budget
from plg.prover.core.conflicts import minimal_conflict
from plg.prover.core.enclosure import Enclosure
from plg.prover.core.parts import Parts
from plg.prover.methods.defaults.graphical import Graphical
from plg.prover.methods.defaults.questions import Compared, Declared, NetworkCase
from plg.prover.queries.mci.dependence import Pair, equal_if_independent
from plg.prover.schedule import steps
from plg.semantics.defaults.candidates import Candidate
from plg.semantics.defaults.classes import Inheritance
from plg.semantics.encoding.background import conjunct_set
from plg.semantics.language.expressions import (
    Probability,
)
from plg.semantics.language.formulas import Formula, RandomVariable, conjoin, conjuncts, variables_of
from plg.semantics.language.statements import Comparison, Independence, Relation


def compared(
    declared: Declared,
    inheritances: Sequence[Inheritance],
    adopted: Sequence[Candidate],
    parts: Parts,
    budget: Budget,
) -> Compared:
    """`adopted` are the defaults that the query brings."""
    found, unsettled = Compared(declared), set(adopted)
    range_of = cache(lambda term: declared.range(term, budget.optional(), steps))
    equations: dict[Candidate, list[Comparison]] = {}  # one of each list must hold
    needs: list[Candidate] = []
    shortened = _without_details(declared, inheritances, adopted, parts)
    for each in inheritances:
        term, detail = shortened.get(each.term, (each.term, []))
        unsettled.difference_update(detail)
        needs += detail
        passed_over: set[Candidate] = set()
        for default in each.inherited:
            if default in unsettled and default not in passed_over and default.mutuals[0].nested:
                reference = default.mutuals[0].condition
                holds = _agree(declared.graph, range_of, term, reference, budget)
                if holds is True:
                    found.idle.add(default)
                elif not holds:
                    found.conflicts.append([*detail, default])
                    passed_over.update(each.more_general[default])
                else:
                    equations[default] = [Comparison(pair, (Relation.EQUAL,)) for pair in holds]
                    found.equal.setdefault(each.term, []).append(Probability(term.event, reference))
    if found.conflicts or unsettled != {*found.idle, *equations}:
        return found
    if equations:
        graphs = _tried(declared, equations.values(), budget)
        if graphs is None:
            return found
        if not graphs:
            clashing = minimal_conflict(
                list(equations),
                lambda some: _tried(declared, map(equations.__getitem__, some), budget.optional()) == [],
            )
            return Compared(declared, [[*needs, *clashing]])
        found.graphs = graphs
    found.terms = {old: new for old, (new, _) in shortened.items()}
    return found


def _tried(
    declared: Declared, equations: Iterable[list[Comparison]], budget: Budget
) -> list[NetworkCase] | None:
    """The cases that have a model; None if that is not known of them all."""
    found = []
    for case in product(*equations):
        graph = declared.graph.meeting(case, budget) if declared.graph else None
        if not graph or (outcome := graph.outcome(budget.optional())) is None:
            return None
        found += [NetworkCase(graph, case)] * outcome
    return found


def _without_details(
    declared: Declared, inheritances: Sequence[Inheritance], adopted: Sequence[Candidate], parts: Parts
) -> dict[Probability, tuple[Probability, list[Candidate]]]:
    """Terms without the conjuncts that nothing ties to the rest, each with the default that drops them.

    Any model meets that default once those conjuncts are drawn afresh, so it constrains nothing else.
    """

    def reach(variables: Sequence[RandomVariable]) -> set[object]:
        return {*variables, *parts.groups_of(variables)}

    events = variables_of([each.term.event for each in inheritances])
    tied = reach([*events, *(variable for default in declared.defaults for variable in default.variables)])
    pending = {part for each in inheritances for part in conjuncts(each.term.condition)}
    while joined := {part for part in pending if not tied.isdisjoint(reach(part.variables))}:
        tied |= reach(variables_of(joined))
        pending -= joined
    found = {}
    for each in inheritances:
        kept = [part for part in conjuncts(each.term.condition) if part not in pending]
        if len(kept) < len(conjuncts(each.term.condition)):
            classes = [d for d in each.inherited if d in adopted]
            if not (same := [d for d in classes if conjunct_set(d.mutuals[0].condition) == set(kept)]):
                return {}
            found[each.term] = Probability(each.term.event, conjoin(*kept)), same
    return found


def _agree(
    graph: Graphical | None,
    range_of: Callable[[Probability], Enclosure],
    term: Probability,
    reference: Formula,
    budget: Budget,
) -> Literal[True] | list[Pair]:
    """Whether the term equals its value in the wider class: always, or where one of some pairs is equal."""
    event, situation = term.event, term.condition
    if graph and graph.shows(Independence((event, situation), reference)):
        return True
    own, other = range_of(term), range_of(Probability(event, reference))
    if own.is_apart_from(other):
        return []
    if own.lower is not None and own.lower == own.upper == other.lower == other.upper:
        return True
    rest = conjoin(*(part for part in conjuncts(situation) if part not in conjunct_set(reference)))
    if not graph:
        return [(term, Probability(event, reference))]
    return equal_if_independent(graph, event, rest, reference, budget)
