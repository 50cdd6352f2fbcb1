"""Hard statements and declared defaults as one network, where their independences amount to a graph.

Bounds over the network's models hold of the open-minded ones. A model is open-minded when each entry that
its tables set to 0 is impossible under the hard statements alone, and only such models count as witnesses.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import replace
from functools import partial
from math import prod

from plg.prover.budget import Budget
from plg.prover.core.enclosure import Enclosure
from plg.prover.core.parts import Part
from plg.prover.methods.defaults.supports import is_open_minded
from plg.prover.methods.networks.credal import Clash
from plg.prover.methods.networks.engine import NetworkEngine
from plg.prover.methods.networks.polytree import polytree_extremes
from plg.prover.methods.networks.solver import gathered
from plg.prover.methods.networks.structure import implied_graph, independences, scopes, thinned
from plg.semantics.checker.claims import meets
from plg.semantics.defaults.candidates import Candidate, merged
from plg.semantics.encoding.dag import pinned
from plg.semantics.encoding.separation import IndependenceClaim, shows
from plg.semantics.encoding.tables import Tables
from plg.semantics.errors import GaveUp
from plg.semantics.evidence.networks import NetworkCountermodel
from plg.semantics.language.expressions import Expression, Probability, Sum
from plg.semantics.language.formulas import Formula, Scope, conjuncts, negate, variables_of
from plg.semantics.language.markov import markov_statements
from plg.semantics.language.statements import (
    Claim,
    Comparison,
    Default,
    Network,
    SetIndependence,
    Statement,
    mentioned,
)

_FEW_WORLDS = 64


class Graphical:
    """The graph is implied by the statements. It may fail to show some of their independences."""

    @staticmethod
    def of(part: Part, defaults: Sequence[Candidate], budget: Budget) -> Graphical | None:
        defaults = merged(defaults)
        if not all(default.is_as_shown for default in defaults):
            return None
        with suppress(GaveUp):
            return Graphical(part, [*part.statements, *map(Statement, _claims(defaults))], budget)
        return None

    def __init__(self, part: Part, statements: list[Statement], budget: Budget) -> None:
        self._part, self._dag = part, implied_graph(statements, budget.check)
        self._numeric = [statement for statement in statements if not independences([statement])]
        self._unshown = []
        for statement in independences(statements):
            budget.check()
            self._unshown += [] if shows(self._dag, statement.claim) else [statement.claim]
        self._read = [*scopes(statements), *map(mentioned, self._unshown)]
        self._engines: dict[Network, NetworkEngine] = {}
        self._base = self._engine((), budget)

    def _engine(self, asked: Scope, budget: Budget) -> NetworkEngine:
        dag = thinned(self._dag, [*self._read, asked])
        if dag.network not in self._engines:
            statements = [Statement(dag.network), *self._numeric]
            self._engines[dag.network] = NetworkEngine(
                statements, dag, budget, partial(is_open_minded, self._part)
            )
        return self._engines[dag.network]

    def meeting(self, comparisons: Iterable[Comparison], budget: Budget) -> Graphical | None:
        """The same network with more side statements."""
        more, narrower = [Statement(claim) for claim in comparisons], copy(self)
        narrower._numeric, narrower._read = [*self._numeric, *more], [*self._read, *scopes(more)]
        narrower._engines = {}
        with suppress(GaveUp):
            narrower._base = narrower._engine((), budget)
            return narrower
        return None

    def shows(self, claim: Claim) -> bool:
        return shows(self._dag, claim)

    def between(self, one: Formula, other: Formula, given: Formula, budget: Budget) -> list[Formula]:
        """Two-valued nodes in a row, each of which separates the one before it from `other`."""
        dag, found = self._dag, [one]
        known = [part.variables[0] for part in conjuncts(given) if pinned(part)]
        if len(known) < len(conjuncts(given)) or not dag.index.keys() >= {*variables_of((one, other, given))}:
            return []
        here, goal, fixed = (dag.numbers(scope) for scope in (one.variables, other.variables, known))
        seen = {*here, *goal, *fixed}
        while True:
            budget.check()
            near = {n for node in here for n in (*dag.parents[node], *dag.children[node])}
            # An observed child joins its parents.
            near = near.union(*(dag.parents[node] for node in near.intersection(fixed))) - seen
            cuts = [n for n in sorted(near) if dag.sizes[n] == 2 and dag.separates(here, goal, [*fixed, n])]
            if not cuts:
                return found[1:]
            here = cuts[:1]
            seen.update(here)
            found.append(dag.nodes[cuts[0]].outcomes[1])

    @property
    def has_few_worlds(self) -> bool:
        return prod(self._dag.sizes) <= _FEW_WORLDS

    def tables_read(self, term: Probability) -> int:
        """Return how many tables can bear on a term."""
        on_nodes = self._dag.index.keys() >= {*mentioned(term)}
        return len(self._dag.requisite([term]) if on_nodes else self._dag.nodes)

    def place(self, formula: Formula) -> int:
        """Causes come before their effects. The formula must be about nodes."""
        return max(self._dag.numbers(formula.variables))

    def is_before(self, one: Formula, other: Formula) -> bool:
        on_nodes = all(f.variables and self._dag.index.keys() >= {*f.variables} for f in (one, other))
        return on_nodes and self.place(one) < self.place(other)

    def has_rows_only(self, budget: Budget) -> bool:
        """Whether the rows are chosen separately, so that no answer takes a long search."""
        with suppress(Clash, GaveUp):
            return not self._unshown and not self._base.credal(budget).sides
        return False

    def outcome(self, budget: Budget) -> bool | None:
        """Whether there is an open-minded model."""
        try:
            credal = self._base.credal(budget)
            for claim in self._unshown:
                variables = mentioned(claim)
                if not credal.dag.index.keys() >= set(variables) or credal.free & {*credal.above(variables)}:
                    return None
                if not meets(claim, lambda formula: credal.inside.probability(formula, budget.check)):
                    return False
            model = self._base.rows_of_a_model(budget)
        except Clash:
            return False
        except GaveUp:
            return None
        if model is None:
            return None
        open_minded = is_open_minded(self._part, model, budget)
        # Without side statements no model makes more possible than this one.
        return None if open_minded is False and (credal.sides or self._part.nonlinear) else open_minded

    def steps(self, expression: Expression, budget: Budget) -> Iterator[Enclosure]:
        """Yield findings about a range. This and `decide` may be asked only once `outcome` has a model."""
        engine = self._engine(mentioned(expression), budget)
        with suppress(Clash, GaveUp):
            engine.solver_for(expression, budget).model(budget.optional(), may_be_near=True)
        for found in engine.steps(expression, budget):
            yield replace(found, evidence=())

    def apart(self, one: Probability, other: Probability, budget: Budget) -> bool | None:
        """Whether two ranges are apart. None unless each is reached, so that both conditions are possible."""
        from plg.prover.methods.networks.separate import are_apart

        with suppress(Clash, GaveUp):
            both = Sum((one, other))
            credal = self._engine(mentioned(both), budget).solver_for(both, budget).credal
            is_plain = not credal.sides and credal.inside.value(both, budget.check) is not None
            is_plain &= bool(credal.choices(one) and credal.choices(other))
            # A polytree's ranges come at once.
            is_plain = is_plain and not polytree_extremes(credal, one, budget.check)
            if is_plain and (found := are_apart(credal, (one, other), budget.optional())) is not None:
                return found
        first, second = (gathered(Enclosure(), self.steps(term, budget.optional())) for term in (one, other))
        return first.is_apart_from(second) if first.attained and second.attained else None

    def surely_varies(self, term: Probability, budget: Budget) -> bool:
        """Whether the rows are chosen separately, and their first points give the term another value."""
        with suppress(Clash, GaveUp):
            credal = self._engine(mentioned(term), budget).solver_for(term, budget).credal
            first = Tables(credal.dag, tuple(tuple(row[0] for row in table) for table in credal.vertices))
            values = {tables.value(term, budget.check) for tables in (first, credal.inside)}
            return not credal.sides and len(values) > 1
        return False

    def decide(self, claims: Sequence[IndependenceClaim], budget: Budget) -> Enclosure:
        for claim in claims:
            found = self._engine(mentioned(claim), budget).decide([claim], budget)
            if not found.holds:
                # A dependence survives a small move toward the open-minded models, if the rows allow one.
                models = [each.model for each in found.evidence if isinstance(each, NetworkCountermodel)]
                fails = any(
                    self.has_rows_only(budget) or is_open_minded(self._part, m, budget) for m in models
                )
                return found if fails else Enclosure()
        return Enclosure(holds=True)


def _claims(defaults: Sequence[Candidate]) -> list[Claim]:
    """A network that is adopted whole stays one claim, and so does a default given each value of `h`."""
    found: dict[Claim, None] = {}
    shown = {default.shown.claim for default in defaults}
    counts = Counter(id(default.shown.source) for default in defaults)
    sources = {id(default.shown.source): default.shown.source for default in defaults}
    for key, source in sources.items():
        assert source is not None and isinstance(source.claim, Default)
        if isinstance(whole := source.claim.claim, Network) and counts[key] == len(markov_statements(whole)):
            found[whole] = None
            del counts[key]
    for claim in (default.shown.claim for default in defaults if id(default.shown.source) in counts):
        if isinstance(claim, SetIndependence) and _holds_given_each_value(claim, shown):
            claim = SetIndependence(claim.groups, claim.given + claim.condition.variables)
        found[claim] = None
    return list(found)


def _holds_given_each_value(claim: SetIndependence, shown: set[Claim]) -> bool:
    if not (found := pinned(claim.condition)):
        return False
    ways = [found[0].outcomes, *[(negate(claim.condition),)] * (found[0].size == 2)]
    return any(all(replace(claim, condition=other) in shown for other in way) for way in ways)
