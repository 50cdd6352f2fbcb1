"""This module reads a theory as one about bits, of which some are drawn by chance and the rest are free.

The *chances* are mutually independent, and each has an interval for its probability. The *free* bits may
depend on them and on each other in any way. A row of a network is a chance of its own, which the node copies
when its parents are in that state; an atom that a fact defines stands for its formula; and a variable with
many values takes the first whose bit is set. Every model of the theory is then the image of a model of the
bits, and the other way round.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from plg.semantics import limits
from plg.semantics.encoding.dag import Dag, pinned
from plg.semantics.encoding.linear import Constraint, linear_part, possible
from plg.semantics.encoding.separation import IndependenceClaim, separation, shows
from plg.semantics.errors import GaveUp
from plg.semantics.language import formulas as f
from plg.semantics.language.affine import ONE, ZERO, Stated, stated_interval
from plg.semantics.language.formulas import TRUE, Atom, Formula, RandomVariable
from plg.semantics.language.statements import Claim, Fact, Network, Statement
from plg.semantics.limits import Tick, untimed

type Place = tuple[RandomVariable, tuple[int, ...], int]  # a node, the values of its parents, and its own


class NoBits(GaveUp):
    reason = "the statements are not ones that a decision diagram can hold"


class Bit(Atom):
    """Its class keeps it apart from a user's atom."""


class Marginal(NamedTuple):
    lower: Fraction = ZERO
    upper: Fraction = ONE
    strict: bool = False  # an end may be excluded

    def meet(self, other: Marginal) -> Marginal:
        return Marginal(
            max(self.lower, other.lower), min(self.upper, other.upper), self.strict or other.strict
        )


class BitTheory:
    def __init__(self, statements: Sequence[Statement], tick: Tick = untimed) -> None:
        """Raises `NoBits` unless the statements are linear, but for one graph's independences."""
        self.statements, self._tick = statements, tick
        self.chances: dict[Atom, Marginal] = {}
        self.marginals: dict[Atom, Marginal] = {}  # of the free bits that have one
        self.constraints: list[Constraint] = []  # the rest, in the user's atoms
        self.sources: dict[RandomVariable, list[Statement]] = {}  # of each marginal, or of a node's rows
        self.dag = _graph([s.claim for s in statements if isinstance(s.claim, Network | IndependenceClaim)])
        self._meanings: dict[Formula, Formula] = {}
        facts = [
            part for s in statements if isinstance(s.claim, Fact) for part in f.conjuncts(s.claim.formula)
        ]
        self.definitions = _definitions(facts, self.dag)
        rows: dict[Place, Marginal] = {}
        for statement in statements:
            tick(30)
            if not isinstance(statement.claim, Fact | Network | IndependenceClaim):
                self._read(statement, rows)
        defining = {fact for _, fact in self.definitions.values()}
        undefined = [fact for fact in facts if fact not in defining and not self._fixes_a_root(fact, rows)]
        self._draw_nodes(rows)
        for atom, (body, _) in self.definitions.items():
            self._meanings[atom] = self.formula(body)
        self.facts = [self.formula(fact) for fact in undefined]
        if any(_is_empty(marginal) for marginal in self.marginals.values()):
            raise NoBits

    def _read(self, statement: Statement, rows: dict[Place, Marginal]) -> None:
        stated = stated_interval(statement.claim)
        if stated and (outcome := pinned(stated.term.event)):
            variable, value = outcome
            if (state := self._state(variable, stated.term.condition)) is not None:
                self.sources.setdefault(variable, []).append(statement)
                _narrow(rows, (variable, state, value), stated)
                return
            is_free = variable not in self.dag.index and variable not in self.definitions
            if is_free and isinstance(variable, Atom) and stated.term.condition == TRUE and not stated.strict:
                self.sources.setdefault(variable, []).append(statement)
                self.marginals[variable] = _of_true(stated, value).meet(
                    self.marginals.get(variable, Marginal())
                )
                return
        constraints, is_linear = linear_part(statement)
        if not is_linear:
            raise NoBits
        self.constraints += constraints

    def _state(self, variable: RandomVariable, condition: Formula) -> tuple[int, ...] | None:
        """Return the values of a node's parents, if the condition says just that."""
        if variable not in self.dag.index:
            return None
        parents = self.dag.scope(self.dag.parents[self.dag.index[variable]])
        given = [pinned(part) for part in f.conjuncts(condition)]
        values = dict(filter(None, given))
        is_row = len(given) == len(parents) and values.keys() == set(parents)
        return tuple([values[parent] for parent in parents]) if is_row else None

    def _fixes_a_root(self, fact: Formula, rows: dict[Place, Marginal]) -> bool:
        outcome = pinned(fact)
        if not outcome or outcome[0].size > 2 or self._state(outcome[0], TRUE) is None:
            return False
        _narrow(rows, (outcome[0], (), outcome[1]), Marginal(ONE, ONE))
        return True

    def _draw_nodes(self, rows: dict[Place, Marginal]) -> None:
        dag, stated = self.dag, {(node, state) for node, state, _ in rows}
        if dag.network.edges and sum(dag.row_counts) > limits.DIAGRAM_ROWS:
            raise NoBits
        gappy: set[RandomVariable] = set()  # Some value of these may be impossible, whatever the chances.
        for number, node in enumerate(dag.nodes):
            cases, has_gaps = [], not gappy.isdisjoint(dag.scope(dag.parents[number]))
            for state in dag.states(number):
                self._tick(20 * node.size)
                condition = dag.state_formula(number, state)
                if has_gaps and (node, state) in stated:
                    self.constraints.append(possible(condition))
                coins = [self._coin(node, state, *each) for each in enumerate(_stick(node, state, rows))]
                if has_gaps or not all(isinstance(coin, Atom) for coin in coins):
                    gappy.add(node)
                cases.append((self.formula(condition), outcomes_of(coins)))
            for value, outcome in enumerate(node.outcomes):
                if not isinstance(outcome, f.Not):
                    self._meanings[outcome] = f.disjoin(*[when & drawn[value] for when, drawn in cases])

    def _coin(self, node: RandomVariable, state: tuple[int, ...], place: int, chance: Marginal) -> Formula:
        if _is_empty(chance):
            raise NoBits
        if chance.lower == 1 or chance.upper == 0:
            return f.Constant(chance.lower == 1)
        coin = node if isinstance(node, Atom) and not state else _bit(node, *state, place)
        # A stated condition must be possible, which it is while no chance is 0 or 1.
        is_needed = bool(self.dag.children[self.dag.index[node]]) and (chance.lower == 0 or chance.upper == 1)
        self.chances[coin] = chance._replace(strict=chance.strict or is_needed)
        return coin

    def formula(self, formula: Formula) -> Formula:
        """Return the same event, in bits."""
        found = f.fold(formula, self._rebuilt, self._meanings)
        if found.depth > limits.DIAGRAM_DEPTH:
            raise NoBits
        return found

    def _rebuilt(self, node: Formula, children: list[Formula]) -> Formula:
        self._tick(3)
        if isinstance(node, f.Equals):
            variable = node.variable
            return outcomes_of([_bit(variable, place) for place in range(variable.size - 1)])[node.index]
        return rebuilt(node, children)


def rebuilt(node: Formula, children: list[Formula]) -> Formula:
    """Return a connective over other operands, and the same object where they are the same."""
    return node if tuple(children) == node.children else node.with_children(children)


def _bit(variable: RandomVariable, *numbers: int) -> Bit:
    return Bit(f.variable_text(variable), tuple(map(str, numbers)))


def _is_empty(marginal: Marginal) -> bool:
    return marginal.lower > marginal.upper or (marginal.strict and marginal.lower == marginal.upper)


def _of_true(stated: Stated | Marginal, value: int) -> Marginal:
    """Return the interval for the second of two values, from that for either."""
    ends = (stated.lower, stated.upper) if value else (1 - stated.upper, 1 - stated.lower)
    return Marginal(*ends, stated.strict)


def _narrow(rows: dict[Place, Marginal], place: Place, stated: Stated | Marginal) -> None:
    node, state, value = place
    if node.size == 2:
        place, stated = (node, state, 1), _of_true(stated, value)
    marginal = Marginal(stated.lower, stated.upper, stated.strict)
    rows[place] = marginal.meet(rows[place]) if place in rows else marginal


def outcomes_of(bits: Sequence[Formula]) -> list[Formula]:
    """Return the formula for each value. From the last value down, the first whose bit is set is taken."""
    outcomes, none = [], TRUE
    for bit in bits:
        outcomes.append(none & bit)
        none &= f.negate(bit)
    return [none, *reversed(outcomes)]


def _stick(node: RandomVariable, state: tuple[int, ...], rows: dict[Place, Marginal]) -> Iterator[Marginal]:
    """Yield the chance of each value but the first, from the last down, given that no later one is drawn."""
    entries = [rows.get((node, state, value)) for value in range(node.size)]
    if node.size == 2 or not any(entries):
        yield from [entry or Marginal() for entry in reversed(entries[1:])]
        return
    rest = 1 - sum([entry.lower for entry in entries if entry], ZERO)
    is_point = all(entry.lower == entry.upper and not entry.strict for entry in entries if entry)
    if not is_point or entries.count(None) > 1 or rest < 0 or (rest and all(entries)):
        raise NoBits
    row = [entry.lower if entry else rest for entry in entries]
    yield from [Marginal(share, share) for share in shares_of(row)]


def shares_of(row: Sequence[Fraction]) -> Iterator[Fraction]:
    """Yield the chances of the bits from which `outcomes_of` draws a value with these probabilities."""
    left = ONE
    for mass in reversed(row[1:]):
        yield mass / (left or 1)
        left -= mass


def _graph(claims: list[Claim]) -> Dag:
    """Return the graph of the claim that says all that the others do."""
    graphs = [graph for graph in map(_network, claims) if graph] or [Network((), ())]
    dag = Dag(max(graphs, key=lambda graph: (len(graph.nodes), -len(graph.edges))))
    if not all(shows(dag, claim) for claim in claims):
        raise NoBits
    return dag


def _network(claim: Claim) -> Network | None:
    if isinstance(claim, Network):
        return claim
    assert isinstance(claim, IndependenceClaim)
    whole = separation(claim)
    nodes = tuple([item for group in whole.groups for item in group if isinstance(item, RandomVariable)])
    is_plain = not whole.given and whole.condition == TRUE and all(len(group) == 1 for group in whole.groups)
    return Network(nodes, ()) if is_plain and len(set(nodes)) == len(whole.groups) else None


def _definitions(facts: list[Formula], dag: Dag) -> dict[Atom, tuple[Formula, Formula]]:
    """Return the formula and the fact of each atom that a fact defines, after those that it uses."""
    found: dict[Atom, tuple[Formula, Formula]] = {}
    for fact in (fact for fact in facts if isinstance(fact, f.Iff)):
        for atom, body in (fact.children, fact.children[::-1]):
            if isinstance(atom, Atom) and atom not in dag.index and atom not in found:
                found[atom] = body, fact
                break
    sorter = TopologicalSorter({atom: body.variables for atom, (body, _) in found.items()})
    with suppress(CycleError):  # What lies on a cycle, or after one, stays a fact.
        sorter.prepare()
    ordered: dict[Atom, tuple[Formula, Formula]] = {}
    while ready := sorter.get_ready():
        ordered |= {atom: found[atom] for atom in ready if isinstance(atom, Atom) and atom in found}
        sorter.done(*ready)
    return ordered
