"""Inheritance on top of wide defaults, settled by comparing ranges.

Where `s` implies `c`, the default `indep(h, s | c)` says that `P(h | s) = P(h | c)`. It fails if the two
ranges do not meet, and adds nothing if both are one point or the graph separates `h` from `s`. Otherwise
the equation joins the network as a side statement.

The classes that a term inherits from all share its value. So any two nested ones give an independence, and
those that span the classes with the fewest conjuncts stand for them all.
"""

from collections.abc import Hashable, Sequence
from itertools import product
from typing import NamedTuple

from plg.prover.budget import Budget
from plg.prover.core.conflicts import minimal_conflict
from plg.prover.core.parts import Parts
from plg.prover.methods.defaults.graphical import Graphical
from plg.prover.methods.defaults.questions import Compared, Declared, NetworkCase
from plg.prover.queries.mci.dependence import equal_if_independent
from plg.prover.schedule import steps
from plg.semantics.defaults.candidates import Candidate
from plg.semantics.defaults.classes import Inheritance
from plg.semantics.encoding.background import conjunct_set, term_key
from plg.semantics.language.expressions import (
    Probability,
)
from plg.semantics.language.formulas import Formula, RandomVariable, conjoin, conjuncts, negate, variables_of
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
    needs: list[Candidate] = []
    links: list[_Link] = []
    shortened = _without_details(declared, inheritances, adopted, parts)
    terms = {each.term: shortened.get(each.term, (each.term, []))[0] for each in inheritances}
    for each in inheritances:
        term, detail = shortened.get(each.term, (each.term, []))
        unsettled.difference_update(detail)
        needs += detail
        passed_over: set[Candidate] = set()
        kept: list[Candidate] = []
        for default in each.inherited:
            if default in unsettled and default not in passed_over and default.mutuals[0].nested:
                link = _Link(term, default.mutuals[0].condition, (default,))
                if holds := _by_ranges(declared, link, budget):
                    found.idle.add(default)
                    link = link._replace(defaults=())
                elif holds is False:
                    found.conflicts.append([*detail, default])
                    passed_over.update(each.more_general[default])
                    continue
                links.append(link)
                for inner in (inner for inner in kept if default in each.more_general[inner]):
                    narrower = Probability(term.event, inner.mutuals[0].condition)
                    between = _Link(narrower, link.reference, (inner, default))
                    links.append(
                        between._replace(defaults=()) if _is_shown(declared.graph, between) else between
                    )
                kept.append(default)
    if found.conflicts or unsettled != {*found.idle, *(d for link in links for d in link.defaults)}:
        return found
    needed, equal = _spanning([step for link in links for step in _in_steps(declared.graph, link)])
    if needed:
        graphs = _tried(declared, needed, budget)
        if graphs is None:
            return found
        if not graphs:
            clashing = minimal_conflict(needed, lambda some: _tried(declared, some, budget.optional()) == [])
            blamed = dict.fromkeys(d for link in clashing for d in link.defaults if d not in found.idle)
            return Compared(declared, [[*needs, *blamed]])
        found.graphs = graphs

    def size(term: Probability) -> tuple[int, int]:
        return declared.graph.tables_read(term) if declared.graph else 0, len(conjuncts(term.condition))

    forms = {old: sorted(equal.get(term_key(new), {0: new}).values(), key=size) for old, new in terms.items()}
    found.terms = {old: each[0] for old, each in forms.items()}
    found.equal = {old: each for old, each in forms.items() if needed and len(each) > 1}
    return found


class _Link(NamedTuple):
    """The term equals its value in a wider class, as these defaults require. With none, it always does."""

    term: Probability
    reference: Formula
    defaults: tuple[Candidate, ...]

    @property
    def wider(self) -> Probability:
        return Probability(self.term.event, self.reference)

    @property
    def rest(self) -> Formula:
        known = conjunct_set(self.reference)
        return conjoin(*(part for part in conjuncts(self.term.condition) if part not in known))


def _in_steps(graph: Graphical | None, link: _Link) -> list[_Link]:
    """Drop first the conjuncts that the graph shows to be idle, so that the equation reads fewer rows."""
    term = link.term
    for part in conjuncts(link.rest) if link.defaults else ():
        others = conjoin(*(other for other in conjuncts(term.condition) if other != part))
        if conjunct_set(link.reference) < conjunct_set(others) and _is_shown(graph, _Link(term, others, ())):
            term = Probability(term.event, others)
    return [link] if term is link.term else [_Link(link.term, term.condition, ()), link._replace(term=term)]


def _spanning(links: list[_Link]) -> tuple[list[_Link], dict[Hashable, dict[Hashable, Probability]]]:
    """Return the simplest links that imply all the others (Kruskal), and the terms that each term equals."""
    needed, equal = [], dict[Hashable, dict[Hashable, Probability]]()
    for link in sorted(
        links,
        key=lambda x: (bool(x.defaults), len(conjuncts(x.term.condition)), -len(conjuncts(x.reference))),
    ):
        if term_key(link.wider) not in equal.get(term_key(link.term), ()):
            terms = [link.term, link.wider]
            if link.defaults:
                needed.append(link)
                # What is left of the wider class has the same rate.
                terms.append(Probability(link.term.event, link.reference & negate(link.rest)))
            joined = {
                k: v for term in terms for k, v in equal.get(term_key(term), {term_key(term): term}).items()
            }
            equal |= dict.fromkeys(joined, joined)
    return needed, equal


def _tried(declared: Declared, links: Sequence[_Link], budget: Budget) -> list[NetworkCase] | None:
    """The cases that have a model; None if that is not known of them all."""
    if not (graph := declared.graph):
        return None
    ways = [_ways(declared, link, budget) for link in links]
    # Each equation is tried alone first, since one is far easier to refute than several.
    ways = [
        [way for way in each if _has_model(declared, graph, (way,), budget.optional()) is not False]
        for each in ways
    ]
    cases = list({frozenset(case): tuple(dict.fromkeys(case)) for case in product(*ways)}.values())
    # On few worlds, branch and prune may do better where this search is slow.
    allowed = budget.optional() if graph.has_few_worlds else budget
    if any(_has_model(declared, graph, case, allowed) is None for case in cases):
        return None
    return [NetworkCase(found, case) for case in cases if (found := declared.cases[frozenset(case)])]


def _has_model(
    declared: Declared, graph: Graphical, case: Sequence[Comparison], budget: Budget
) -> bool | None:
    if (key := frozenset(case)) not in declared.cases:
        narrower = graph.meeting(case, budget)
        if not narrower or (outcome := narrower.outcome(budget)) is None:
            return None
        declared.cases[key] = narrower if outcome else None
    return declared.cases[key] is not None


def _ways(declared: Declared, link: _Link, budget: Budget) -> list[Comparison]:
    """Return equations of which an open-minded model meets one just when the link holds."""
    assert declared.graph
    if (key := (link.term.event, link.rest, link.reference)) in declared.ways:
        return declared.ways[key]
    pairs = equal_if_independent(declared.graph, *key, budget)
    ways = [Comparison(pair, (Relation.EQUAL,)) for pair in pairs]
    declared.ways |= {} if budget.exhausted else {key: ways}
    return ways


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


def _is_shown(graph: Graphical | None, link: _Link) -> bool:
    return bool(graph and graph.shows(Independence((link.term.event, link.term.condition), link.reference)))


def _by_ranges(declared: Declared, link: _Link, budget: Budget) -> bool | None:
    """Whether the link holds in every model of the declared defaults or in none, if the ranges can tell."""
    if _is_shown(graph := declared.graph, link):
        return True
    if graph and graph.apart(link.term, link.wider, budget):
        return False
    if not graph or not graph.surely_varies(link.term, budget):
        own, other = (declared.range(term, budget.optional(), steps) for term in (link.term, link.wider))
        if own.is_apart_from(other):
            return False
        if own.lower is not None and own.lower == own.upper == other.lower == other.upper:
            return True
    return False if graph and not _ways(declared, link, budget) else None
