"""A credal network holds a polytope for each row of its tables, and the statements that are left over.

Without side statements the rows are chosen separately. The centres of the polytopes then make possible
all that any choice does, so they are a model if there is one, and the models are dense among all choices:
strict inequalities and possible conditions change no bound.
"""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import NamedTuple

from plg.prover.methods.networks.polytopes import centre, vertices
from plg.semantics.checker.extensions.networks import holds_in
from plg.semantics.encoding.dag import Dag, ancestry
from plg.semantics.encoding.linear import conditions
from plg.semantics.encoding.rows import RowReading
from plg.semantics.encoding.tables import Tables
from plg.semantics.errors import TooWide
from plg.semantics.evidence.networks import Row, Rows
from plg.semantics.language.expressions import Expression, probabilities
from plg.semantics.language.formulas import Scope, negate
from plg.semantics.language.statements import Fact, Statement, mentioned
from plg.semantics.limits import Tick

type Changes = Mapping[tuple[int, int], Row]  # new rows, by node and row


class Clash(Exception):
    """These statements have no model together with the independences."""

    def __init__(self, statements: Iterable[Statement]) -> None:
        self.statements = list(statements)


class Side(NamedTuple):
    statement: Statement
    nodes: frozenset[int]  # those with a choice that bears on it


class RowSets:
    """Each row of each node is chosen separately, from the convex hull of its `vertices`."""

    dag: Dag
    vertices: list[list[tuple[Row, ...]]]
    free: set[int]  # the nodes that have a choice
    inside: Tables  # its rows are positive wherever any choice is

    @staticmethod
    def of(dag: Dag, vertices: list[list[tuple[Row, ...]]]) -> RowSets:
        made = RowSets()
        made.dag, made.vertices = dag, vertices
        made.free = {node for node, table in enumerate(vertices) if max(map(len, table)) > 1}
        made.inside = Tables(dag, tuple([tuple(map(centre, table)) for table in vertices]))
        return made

    def choices(self, expression: Expression) -> set[int]:
        """Return the nodes with a choice that bears on the expression."""
        return self.free and self.free & self.dag.requisite(probabilities(expression))


class CredalNetwork(RowSets):
    def __init__(self, reading: RowReading, tick: Tick) -> None:
        """Read the rows, and raise `Clash` if they alone show that there is no model."""
        self.reading, self.dag = reading, reading.dag
        self.vertices, self.free = [], set()
        self._has_zeros: set[int] = set()
        self.inside = Tables(
            self.dag, tuple([self._table(node, tick) for node in range(len(self.dag.nodes))])
        )
        if self._has_zeros:
            self._check_conditions(tick)
            self._fix_unreachable(tick)
        self.sides: list[Side] = []
        self._others = [*reading.others, *[Statement(Fact(formula)) for formula in reading.loose]]
        for statement in self._others:
            self._add_side(statement, tick)

    def _table(self, node: int, tick: Tick) -> tuple[Row, ...]:
        tick(10 * self.dag.row_counts[node] * self.dag.sizes[node])
        size, reading = self.dag.sizes[node], self.reading
        table: list[tuple[Row, ...]] = []
        inside, vacuous = [], None
        for row in range(self.dag.row_counts[node]):
            claims, never = reading.claims.get((node, row), ()), reading.forbidden.get((node, row), ())
            if vacuous is not None and not claims and not never:
                table.append(table[vacuous])
                inside.append(inside[vacuous])
                continue
            points = vertices(size, claims, never, tick)
            strict = [claim for claim in claims if claim.strict]
            middle = points and (points[0] if all(points[0]) and not strict else centre(points))
            if not middle or not all(claim.holds(middle) for claim in strict):
                raise Clash([claim.source for claim in claims] + (reading.certain if never else []))
            if len(points) > 1:
                self.free.add(node)
            if middle is not points[0] and not all(middle):
                self._has_zeros.add(node)
            vacuous = vacuous if claims or never else row
            table.append(points)
            inside.append(middle)
        self.vertices.append(table)
        return tuple(inside)

    def _check_conditions(self, tick: Tick) -> None:
        for claims in self.reading.claims.values():
            for claim in claims:
                if not self.inside.reaches(claim.condition, tick):
                    above = ancestry(self.dag.parents, [node for node, _ in claim.condition])
                    raise Clash([claim.source, *self.sources(self._has_zeros.intersection(above))])

    def _fix_unreachable(self, tick: Tick) -> None:
        """A row that no model reaches is no choice, so a point network stays one without it."""
        dag = self.dag
        for node in sorted(self.free):
            table = self.vertices[node]
            for row, state in enumerate(dag.states(node)):
                if len(table[row]) > 1 and not self.reading.claims.get((node, row)):
                    with suppress(TooWide):
                        if not self.inside.reaches(tuple(zip(dag.parents[node], state, strict=True)), tick):
                            table[row] = (self.inside.rows[node][row],)
            if max(map(len, table)) == 1:
                self.free.remove(node)

    def _add_side(self, statement: Statement, tick: Tick) -> None:
        claim, reading = statement.claim, self.reading
        above = self.above(mentioned(claim))
        free = frozenset(self.free & reading.requisite(statement))
        if isinstance(claim, Fact):
            if not self.inside.probability(negate(claim.formula), tick):
                return
            hopeless = not free or not self.inside.probability(claim.formula, tick)
        elif not free:
            if holds_in(self.inside, statement, tick):
                return
            hopeless = True
        else:
            possible = (
                self.inside.probability(c, tick) and reading.allows_formula(c) for c in conditions(claim)
            )
            hopeless = not all(possible)
        if hopeless:
            raise Clash([statement, *self.sources(above)])
        self.sides.append(Side(statement, free))

    def is_model(self, tables: Tables, tick: Tick) -> bool:
        """Return whether rows from the polytopes meet every statement."""
        return self.meets([Side(statement, frozenset()) for statement in self._others], tables, tick)

    def meets(self, sides: Iterable[Side], tables: Tables, tick: Tick) -> bool:
        """Return whether rows from the polytopes meet the side statements, strict claims and conditions."""
        for side in sides:
            claim = side.statement.claim
            if isinstance(claim, Fact):
                if tables.probability(negate(claim.formula), tick):
                    return False
            elif not holds_in(tables, side.statement, tick):
                return False
        return all(
            tables.reaches(claim.condition, tick)
            and (not claim.strict or claim.holds(tables.rows[node][row]))
            for (node, row), claims in self.reading.claims.items()
            for claim in claims
        )

    def above(self, variables: Scope) -> list[int]:
        return ancestry(self.dag.parents, self.dag.numbers(variables))

    def sources(self, nodes: Iterable[int]) -> list[Statement]:
        """Return the statements that the nodes' rows rest on."""
        wanted, claims = set(nodes), self.reading.claims
        stated = [claim.source for (node, _), found in claims.items() if node in wanted for claim in found]
        return stated + self.reading.certain

    def linked(self, nodes: Iterable[int]) -> list[Side]:
        """Return the side statements that are tied to the nodes by a chain of shared choices."""
        reached, found, rest = set(nodes), list[Side](), self.sides
        while near := [side for side in rest if not reached.isdisjoint(side.nodes)]:
            rest = [side for side in rest if reached.isdisjoint(side.nodes)]
            found += near
            reached.update(*[side.nodes for side in near])
        return found


def changed(rows: Rows, changes: Changes) -> Rows:
    tables: dict[int, list[Row]] = {}
    for (node, row), entries in changes.items():
        if node not in tables:
            tables[node] = list(rows[node])
        tables[node][row] = entries
    return tuple([tuple(tables[node]) if node in tables else table for node, table in enumerate(rows)])
