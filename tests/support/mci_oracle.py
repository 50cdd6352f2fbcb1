"""MCI as docs/semantics.md defines it, over the weights of all the worlds.

It shares only the parser and the truth tables with the prover. Local search finds models, and SCIP proves
that there are none. A theory has atoms, intervals, independences, networks and defaults, and must leave every
world possible. SCIP has tolerances, so its open-minded models are those with no world rarer than `RAREST`.
"""

from functools import cache
from itertools import product
from typing import NamedTuple

import networkx as nx
import numpy as np
from many_starts import ManyStarts
from pyscipopt import SCIP_PARAMSETTING, Model, quicksum

from plg.semantics.language.affine import stated_interval
from plg.semantics.language.expressions import Number, evaluate, probabilities
from plg.semantics.language.formulas import conjuncts
from plg.semantics.language.statements import Default, Evidential, Independence, Network, mentioned
from plg.semantics.language.worlds import truth_values

RAREST, TOTAL = 1e-6, 1e4


class Undecided(Exception):
    """There are too many sets of defaults to try, or local search did not find both ends of a range."""


class Presumed(NamedTuple):
    """In each condition, two partitions are independent. An event is a set of worlds."""

    events: frozenset
    others: frozenset
    conditions: frozenset
    inherited: bool = False


class _LocalSearch(ManyStarts):
    def __init__(self, rows, target, terms, count):
        self._count, self._target, self._terms = count, target, list(terms)
        self._hold(rows, list(terms.values()), 3)

    def _masks_of(self, terms):
        return np.array([[[w in each for w in range(self._count)] for each in term] for term in terms], float)

    def term(self, logs):
        """The slope in each term is taken by a complex step."""
        values, slopes = self._ratios(2, logs)
        moved = dict(zip(self._terms, values[:, None] + 1e-30j * np.eye(len(values)), strict=True))
        found = _value(self._target, moved.__getitem__)
        return found[0].real, found.imag @ slopes * 1e30


def _value(target, of_term):
    return evaluate(target, lambda leaf: float(leaf.value) if isinstance(leaf, Number) else of_term(leaf))


def _in_order(presumed):
    return [sorted(map(sorted, part)) for part in presumed[:3]]


class Oracle:
    def __init__(self, theory, target, nodes=400):
        self._target, self._nodes = target, nodes
        claims = [statement.claim for statement in theory.statements]
        self._scope = tuple(dict.fromkeys(v for each in (*claims, target) for v in mentioned(each)))
        self._all = frozenset(range(2 ** len(self._scope)))
        self._stated = [stated for claim in claims if (stated := stated_interval(claim))]
        self._hard, self._defaults, self._evidential, self._scopes = [], set(), [], []
        for claim in claims:
            if stated_interval(claim):
                self._scopes.append(set(mentioned(claim)))
            elif isinstance(claim, Default):
                self._defaults.update(self._independences(claim.claim, claims))
            else:
                self._hard += self._independences(claim, ())
        for term in probabilities(target):
            self._defaults.update(self._inheritance(term))
        self._terms = {t: (self._of(t.event), self._of(t.condition)) for t in probabilities(target)}
        self._known, self.has_doubts = {}, False

    def _of(self, formula):
        return frozenset(world for world, flag in enumerate(truth_values(formula, self._scope)) if flag)

    def _values(self, events):
        """Return the joint values of some events, which are sets of worlds."""
        ways = product(*((event, self._all - event) for event in events))
        return frozenset(filter(None, (self._all.intersection(*way) for way in ways)))

    def _apart(self, events, others, conditions):
        return Presumed(self._values(events), self._values(others), frozenset(conditions))

    def _independences(self, claim, claims):
        if isinstance(claim, Network):
            graph = nx.DiGraph(claim.edges)
            graph.add_nodes_from(claim.nodes)
            for node in graph:
                parents = set(graph.predecessors(node))
                if others := set(graph) - nx.descendants(graph, node) - parents - {node}:
                    self._scopes.append({node, *parents, *others})
                    given = self._values(map(self._of, parents))
                    yield self._apart([self._of(node)], map(self._of, others), given)
            return
        self._scopes.append(set(mentioned(claim)))
        if isinstance(claim, Evidential):
            self._evidential.append(claim)
            pieces = set(map(self._of, claim.evidence))
            for piece, side in product(pieces, self._values([self._of(claim.hypothesis)])):
                yield self._apart([piece], pieces - {piece}, [side])
            return
        assert isinstance(claim, Independence)
        links = nx.Graph()
        for each in claims if len(claim.events) > 2 else ():
            if not isinstance(each, Default):
                nx.add_path(links, [v for v in mentioned(each) if v not in claim.condition.variables])
        linked = [
            {e for e in claim.events if atoms & {*e.variables}} for atoms in nx.connected_components(links)
        ]
        for some in [{event} for event in claim.events] + linked:
            if some and (rest := set(claim.events) - some):
                yield self._apart(map(self._of, some), map(self._of, rest), [self._of(claim.condition)])

    def _inheritance(self, term):
        h, s = self._of(term.event), self._of(term.condition)
        settled = {v for v in self._scope if s <= self._of(v) or s.isdisjoint(self._of(v))}
        reached, bearing = set(term.event.variables), []
        while more := [scope for scope in self._scopes if scope & reached and scope not in bearing]:
            bearing += more
            reached |= set().union(*more) - settled
        near = set().union(*bearing)
        classes = {
            self._all.intersection(*(self._of(c) for c in conjuncts(term.condition) if near & {*c.variables}))
        }
        rated = set()
        for stated in self._stated:
            event, given = self._of(stated.term.event), self._of(stated.term.condition)
            if set(mentioned(stated.term)) in bearing:
                classes |= {c for c in (given, event, self._all - event) if s <= c and c != self._all}
            if event in self._values([h]) and s <= given:
                rated.add(given)
        if not rated or self._all in rated:
            classes.add(self._all)
        for claim in self._evidential:
            if h in self._values([self._of(claim.hypothesis)]):
                classes |= yield from self._evidence(claim, s)
        yield from (self._apart([h], [s], [c])._replace(inherited=True) for c in classes)

    def _evidence(self, claim, s):
        """Yield the declared defaults that a query adds, and return its classes."""
        pieces, uncertain = list(map(self._of, claim.evidence)), set()
        seen = self._all.intersection(*(way for piece in pieces for way in self._values([piece]) if s <= way))
        for piece, stated in product(pieces, self._stated):
            given = self._of(stated.term.condition)
            is_report = s <= given and set(stated.term.condition.variables) - set(mentioned(claim))
            if is_report and s & piece and s - piece and self._of(stated.term.event) in self._values([piece]):
                uncertain.add(piece)
                yield self._apart([piece], [s], [given])
        return {seen, *(seen & way for way in self._values(uncertain))}

    @staticmethod
    def _outranks(one, other):
        if one.inherited != other.inherited:
            return other.inherited
        same = {one.events, one.others} == {other.events, other.others}
        return (
            same
            and len(one.conditions) == len(other.conditions) == 1
            and min(one.conditions) < min(other.conditions)
        )

    def extensions(self):
        """Return the sets of defaults that some order adopts."""

        @cache
        def after(adopted, failed):
            left = self._defaults - adopted - failed
            ready = [d for d in left if not any(self._outranks(other, d) for other in left)]
            ready.sort(key=_in_order)
            for each in ready:
                if each.inherited and any(d.inherited and self._outranks(d, each) for d in failed):
                    return after(adopted, failed | {each})
            if not ready:
                return {adopted}
            # The order does not matter among declared defaults that can all be adopted.
            if (declared := {d for d in left if not d.inherited}) and self._has_model(adopted | declared):
                return after(adopted | declared, failed)
            for each in ready:
                if not self.is_consistent(adopted | {each}):
                    return after(adopted, failed | {each})
            return set().union(*(after(adopted | {each}, failed) for each in ready))

        return after(frozenset(), frozenset())

    def is_consistent(self, defaults):
        """Defaults with no model found count as a conflict, but a doubtful one unless it is proved."""
        verdict = self._has_model(defaults)
        self.has_doubts |= verdict is None
        return bool(verdict)

    def _has_model(self, defaults):
        for known, verdict in self._known.items():
            if (
                known == defaults
                or (verdict and defaults <= known)
                or (verdict is False and known <= defaults)
            ):
                return verdict
        if len(self._known) > 60 or list(self._known.values()).count(None) > 4:
            raise Undecided
        is_found = next(self._local(defaults).models(), None) is not None
        return self._known.setdefault(defaults, is_found or self._solved(self._model(defaults)[0]))

    def attained(self, defaults):
        """Return the least and the greatest value of the target that local search finds."""
        if len(found := self._local(defaults).range()) < 2:
            raise Undecided
        return found

    def can_pass(self, defaults, sign, value):
        """Return whether the target times the sign can pass the value, or None if that is not known."""
        model, rate = self._model(defaults)
        model.addCons(sign * _value(self._target, lambda term: rate(*self._terms[term])) >= value)
        return self._solved(model)

    @staticmethod
    def _solved(model):
        model.optimize()
        return bool(model.getNSols()) or (False if model.getStatus() == "infeasible" else None)

    def _intervals(self):
        for term, lower, upper, *_ in self._stated:
            yield self._of(term.event), self._of(term.condition), float(lower), float(upper)

    def _equations(self, defaults):
        """Yield an event, a condition, and a wider condition in which the event has the same rate."""
        for presumed in sorted({*self._hard, *defaults}, key=_in_order):
            events, others, conditions = (sorted(part, key=sorted) for part in presumed[:3])
            for event, other, given in product(events[1:], others, conditions):
                if other & given and not given <= other:
                    yield event, other & given, given

    def _local(self, defaults):
        rows, sure = (
            [((x, within), (x, z), 1, 1, True) for x, within, z in self._equations(defaults)],
            self._all,
        )
        for *term, low, high in self._intervals():
            rows += [(term, (sure, sure), 1, low, low == high)] + [(term, (sure, sure), -1, -high, False)] * (
                low < high
            )
        return _LocalSearch(rows, self._target, self._terms, len(self._all))

    def _model(self, defaults):
        model = Model()
        model.hideOutput()
        model.setHeuristics(SCIP_PARAMSETTING.OFF)
        model.setParams({"limits/totalnodes": self._nodes})
        weights = [model.addVar(lb=RAREST * TOTAL, ub=TOTAL) for _ in self._all]
        model.addCons(quicksum(weights) == TOTAL)

        @cache
        def mass(worlds):
            model.addCons((total := model.addVar(ub=TOTAL)) == quicksum(weights[w] for w in sorted(worlds)))
            return total

        @cache
        def rate(event, given):
            if min(event) > min(self._all - event):
                return 1 - rate(self._all - event, given)
            model.addCons(mass(event & given) == (value := model.addVar(ub=1)) * mass(given))
            return value

        for event, given, low, high in self._intervals():
            for sign, end in ((1, low), (-1, high)):
                model.addCons(sign * (mass(event & given) - end * mass(given)) >= 0)
                model.addCons(sign * (rate(event, given) - end) >= 0)
        for event, within, given in self._equations(defaults):
            model.addCons(mass(event & within) == rate(event, given) * mass(within))
        return model, rate
