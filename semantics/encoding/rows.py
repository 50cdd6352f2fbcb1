"""This module reads statements as claims about the rows of a network's tables.

By the Markov condition, a linear statement about one node, given a state of all its parents and perhaps
of other non-descendants, constrains that one row. A certainty about a node and its parents forbids entries;
this loses no model, since a row whose state has probability 0 can be chosen freely.
"""

from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from plg.semantics.encoding.dag import Dag, pinned, truth
from plg.semantics.encoding.linear import conditions
from plg.semantics.encoding.support import Literals
from plg.semantics.encoding.tables import Tables
from plg.semantics.evidence.networks import Row
from plg.semantics.language.affine import ONE, ZERO, NotLinear, affine, certainty
from plg.semantics.language.expressions import Number, Probability, probabilities
from plg.semantics.language.formulas import Formula, conjoin, conjuncts, negate, variables_of
from plg.semantics.language.statements import Comparison, Fact, Network, Relation, Statement
from plg.semantics.language.worlds import TruthTables
from plg.semantics.limits import Tick, untimed


class RowClaim(NamedTuple):
    """It says `lower <= Σ weight · entry <= upper`. A strict claim has one end only."""

    weights: Sequence[Fraction | bool]
    lower: Fraction | None
    upper: Fraction | None
    strict: bool
    condition: Literals
    source: Statement
    entry: int | None = None  # the one value whose probability is bounded, if that is all

    def holds(self, row: Row, weakly: bool = False) -> bool:
        entry = self.entry
        total = (
            row[entry] if entry is not None else sum(w * p for w, p in zip(self.weights, row, strict=True))
        )
        if self.strict and not weakly and total in (self.lower, self.upper):
            return False
        return (self.lower is None or self.lower <= total) and (self.upper is None or total <= self.upper)


class RowReading:
    """A reading holds what facts and comparisons say of a network that has all their variables."""

    def __init__(self, dag: Dag, statements: Sequence[Statement], tick: Tick = untimed) -> None:
        self.dag, self._tick = dag, tick
        self.claims: dict[tuple[int, int], list[RowClaim]] = {}  # by node and row
        self.forbidden: dict[tuple[int, int], set[int]] = {}
        self.others: list[Statement] = []  # comparisons that are about no one row
        self.certain: list[Statement] = []
        self.loose: list[Formula] = []  # certainties that are about no one table
        self._pending: dict[int, list[Formula]] = {}
        for statement in statements:
            tick()
            if isinstance(statement.claim, Comparison | Fact):
                self._read(statement)
        if self.certain:
            self._forbid()
            self._drop_ruled_out()

    def _read(self, statement: Statement) -> None:
        claim = statement.claim
        found = self.row_claims(statement)
        if found:
            place, claims = found
            self.claims.setdefault(place, []).extend(claims)
            first = claims[0]
            if type(first.weights[0]) is bool and first.lower != 1 and first.upper:
                return
        elif isinstance(claim, Comparison):
            self.others.append(statement)
        certain = certainty(claim)
        if certain is None:
            return
        self.certain.append(statement)
        if (
            found
            and type(first.weights[0]) is bool
            and len(first.condition) == len(self.dag.parents[place[0]])
        ):
            never = [value for value, flag in enumerate(first.weights) if flag != bool(first.upper)]
            self.forbidden.setdefault(place, set()).update(never)
            self._pending.setdefault(place[0], [])
        else:
            for part in conjuncts(certain):
                self._hold(part)

    def row_claims(self, source: Statement) -> tuple[tuple[int, int], list[RowClaim]] | None:
        """Return the node and row that a statement is about and what it says of it, if there is one."""
        if not isinstance(claim := source.claim, Comparison):
            return None
        interval = _plain_interval(claim)
        if interval:
            term, lower, upper = interval
            found = self._place(term)
            if found is None:
                return None
            flags = truth(term.event)
            entry = flags.index(True) if sum(flags) == 1 else None
            return found[0], [RowClaim(flags, lower, upper, False, found[1], source, entry)]
        places = {self._place(term) for term in probabilities(*claim.sides)}
        found = places.pop() if len(places) == 1 else None
        if found is None:
            return None
        claims = []
        for left, relation, right in claim.links:
            try:
                terms = affine(left, right)
            except NotLinear:
                return None
            weights = [ZERO] * self.dag.sizes[found[0][0]]
            for term_, weight in terms.items():
                if term_:
                    weights = [w + weight * flag for w, flag in zip(weights, truth(term_.event), strict=True)]
            end = -terms.get(None, ZERO)
            low, high = None if relation in ("<=", "<") else end, None if relation in (">=", ">") else end
            claims.append(RowClaim(weights, low, high, relation in ("<", ">"), found[1], source))
        return found[0], claims

    def _place(self, term: Probability) -> tuple[tuple[int, int], Literals] | None:
        """Return the node and row that a term reads, with its condition."""
        dag = self.dag
        literals = self.literals(term.condition) if len(term.event.variables) == 1 else None
        if literals is None:
            return None
        node, row, state = dag.index[term.event.variables[0]], 0, dict(literals)
        for parent in dag.parents[node]:
            if parent not in state:
                return None
            row = row * dag.sizes[parent] + state.pop(parent)
        if state and any(dag.descendants[node] >> other & 1 for other in state):
            return None
        return (node, row), literals

    def requisite(self, statement: Statement) -> set[int]:
        """Return the nodes whose tables can bear on a fact or comparison."""
        claim = statement.claim
        if isinstance(claim, Fact):
            return self.dag.requisite([Probability(claim.formula)])
        assert isinstance(claim, Comparison)
        return self.dag.requisite(probabilities(*claim.sides))

    def literals(self, formula: Formula) -> Literals | None:
        """Return the formula as values of distinct nodes, if it is a conjunction of such."""
        if len(formula.variables) == 1 and (found := pinned(formula)):
            return ((self.dag.index[found[0]], found[1]),)
        state: dict[int, int] = {}
        for part in conjuncts(formula):
            found = pinned(part)
            if found is None or state.setdefault(self.dag.index[found[0]], found[1]) != found[1]:
                return None
        return tuple(sorted(state.items()))

    def _hold(self, formula: Formula) -> None:
        nodes = self.dag.numbers(formula.variables)
        if nodes and {max(nodes), *self.dag.parents[max(nodes)]}.issuperset(nodes):
            self._pending.setdefault(max(nodes), []).append(formula)
        else:
            self.loose.append(formula)

    def _forbid(self) -> None:
        """Work from the last node up: a row with no value left makes its state impossible."""
        dag = self.dag
        for node in reversed(range(len(dag.nodes))):
            if node not in self._pending:
                continue
            self._tick()
            size, formulas = dag.sizes[node], self._pending[node]
            if formulas:
                flags = TruthTables(dag.scope((*dag.parents[node], node))).flags(conjoin(*formulas))
                for cell in (cell for cell, flag in enumerate(flags) if not flag):
                    self.forbidden.setdefault((node, cell // size), set()).add(cell % size)
            for row, state in enumerate(dag.states(node)):
                if len(self.forbidden.get((node, row), ())) == size:
                    del self.forbidden[node, row]
                    self._hold(negate(dag.state_formula(node, state)))

    def _drop_ruled_out(self) -> None:
        for place, claims in self.claims.items():
            self.claims[place] = [c for c in claims if not c.source.generated or self.allows(c.condition)]
        self.others = [
            statement
            for statement in self.others
            if not statement.generated or all(map(self.allows_formula, conditions(statement.claim)))
        ]

    @cached_property
    def _support(self) -> Tables:
        """Return tables that are 0 at the forbidden entries only."""
        dag, rows = self.dag, []
        for node, size in enumerate(dag.sizes):
            table = [(Fraction(1, size),) * size] * dag.row_counts[node]
            for row in range(len(table)):
                if never := self.forbidden.get((node, row)):
                    table[row] = tuple(ZERO if v in never else ONE / (size - len(never)) for v in range(size))
            rows.append(tuple(table))
        return Tables(dag, tuple(rows))

    def allows(self, literals: Literals) -> bool:
        """Return whether the certain statements leave the literals possible."""
        if not self.loose:
            return self._support.reaches(literals, self._tick)
        return self.allows_formula(conjoin(*[self.dag.nodes[n].outcomes[v] for n, v in literals]))

    def allows_formula(self, formula: Formula) -> bool:
        if not formula.variables and not conjuncts(formula):
            return True  # a statement with no condition is never dropped
        return self._support.probability(conjoin(formula, *self.loose), self._tick) > 0


def impossible_states(
    statements: Sequence[Statement], certain: Sequence[Formula | None], asked: Sequence[Formula], tick: Tick
) -> set[Formula] | None:
    """Return the asked formulas that the certain statements rule out, by the zeros in a network's tables.

    None unless each certainty is about one table, and each formula gives values to some nodes.
    """
    sure = [statement for statement, formula in zip(statements, certain, strict=True) if formula]
    read = variables_of([*filter(None, certain), *asked])
    for network in (statement.claim for statement in statements if isinstance(statement.claim, Network)):
        if set(network.nodes).issuperset(read):
            reading = RowReading(Dag(network), sure, tick)
            states = {formula: found for formula in asked if (found := reading.literals(formula)) is not None}
            if not reading.loose and len(states) == len(asked):
                return {formula for formula, state in states.items() if not reading.allows(state)}
    return None


def binary_row(chance: Fraction) -> Row:
    above, below = chance.as_integer_ratio()
    return Fraction(below - above, below), chance


def _plain_interval(claim: Comparison) -> tuple[Probability, Fraction, Fraction] | None:
    """Read the forms that nearly all rows take, without arithmetic."""
    sides, relations = claim.sides, claim.relations
    if len(sides) == 3:
        low, term, high = sides
        plain = relations[0] is relations[1] is Relation.AT_MOST
        if plain and type(low) is Number and type(term) is Probability and type(high) is Number:
            return term, low.value, high.value
    elif len(sides) == 2 and type(sides[0]) is Probability and type(sides[1]) is Number:
        value = sides[1].value
        if relations[0] is Relation.EQUAL:
            return sides[0], value, value
        if relations[0] in (Relation.AT_MOST, Relation.AT_LEAST):
            return (sides[0], ZERO, value) if relations[0] is Relation.AT_MOST else (sides[0], value, ONE)
    return None
