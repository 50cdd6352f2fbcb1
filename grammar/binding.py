"""This module binds a quantifier's names to the members of domains, ranges and tables."""

import operator
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import product
from math import prod
from pathlib import Path
from typing import NamedTuple

from plg.grammar.arithmetic import Arithmetic
from plg.grammar.names import Declarations, Namespace
from plg.grammar.numbers import numeric_value
from plg.grammar.parser import Syntax
from plg.grammar.source import TooLarge
from plg.grammar.spelling import did_you_mean, quote
from plg.grammar.tables import TRUTHS, Row, Table, as_word, folded
from plg.grammar.tokens import Field
from plg.semantics import limits
from plg.semantics.errors import InputError, Note
from plg.semantics.language.expressions import Number
from plg.semantics.language.notation import name_text, number_text

_BINDING = frozenset({"forall", "exists", "instances", "each", "each_target"})
_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


class Member(NamedTuple):
    value: str
    home: Namespace  # where it is looked up, if it is used as an atom
    table: Table | None = None  # set for a row, and for a cell of one
    row: Row | None = None  # set for a row


def _fields(node: Syntax) -> Iterator[Field]:
    pending = [node]
    while pending:
        node = pending.pop()
        if isinstance(node, Field):
            yield node
        pending += reversed(node.children)


class Binder(Arithmetic):
    def __init__(self, declared: Declarations, space: Namespace) -> None:
        super().__init__(declared, space)
        self.bound: dict[str, Member] = {}
        self._rows: dict[str, Member] = {}  # those in use, which outlast a fault so that it can name them
        self._choices: dict[int, tuple[Syntax, dict[str, list[Member]]]] = {}

    def reset(self) -> None:
        """Start a statement. A fault under a quantifier leaves its names bound."""
        self.bound, self._rows, self._choices = {}, {}, {}

    def located(self, error: InputError, root: Syntax) -> InputError:
        """Add the row that was in use, and the columns that the faulty text reads, to a fault."""
        span = error.span
        for name, (_, _, table, row) in self._rows.items():
            if table and row and span:
                faulty = [
                    field.heading
                    for field in _fields(root)
                    if field.row == name
                    and (place := self.space.span(field)).line == span.line
                    and 0 <= place.column - span.column < span.length
                ]
                error = table.located(error, row, dict.fromkeys(map(table.column, faulty)))
        return error

    def member(self, token: Syntax) -> Member | None:
        """Return the member or the cell that a word stands for, if it is bound."""
        if not isinstance(token, Field):
            return self.bound.get(token.text)
        holder = self.bound.get(token.row)
        if holder is None or holder.table is None or holder.row is None:
            remedy = f'bind it first, as in `forall {token.row} in "table.csv": ...`'
            raise self.space.error(token, f"{quote(token.row)} is not a row of a table", remedy)
        cell = holder.row.cells[holder.table.column(token.heading)]
        return Member(as_word(cell), holder.home, holder.table)

    def word(self, token: Syntax) -> str:
        """Return the name or the value that a word, a cell or a sum such as `t + 1` stands for."""
        if token.kind == "shifted":
            return number_text(self._amount(token))
        if (member := self.member(token)) is None:
            return token.text
        if not member.value:
            remedy = f'fill it in, or pass over such rows with `where {token.text} != ""`'
            raise self.space.error(token, "the cell is empty", remedy)
        return member.value

    def bound_number(self, token: Syntax) -> Fraction | None:
        if (member := self.member(token)) is None:
            return None
        if member.row:
            remedy = f"name one of its columns, as in `{token.text}.low`"
            raise self.space.error(token, f"{quote(token.text)} is a row, not a number", remedy)
        if member.table:
            with self.space.placing(token):
                return member.table.number(member.value)
        if (value := numeric_value(member.value)) is None:
            message = f"{quote(token.text)} stands for {quote(member.value)}, which is not a number"
            raise self.space.error(token, message, "use a domain of numbers, such as `0..30`")
        return value

    def _amount(self, node: Syntax) -> Fraction:
        """Work out a sum of numbers, bound names and params, in an argument, a range or after `where`."""
        if node.kind == "shifted":
            total, sign = Fraction(0), 1
            for part in node.children:
                if part.kind in ("+", "-"):
                    sign = 1 if part.kind == "+" else -1
                else:
                    total += sign * self._amount(part)
            return total
        for value in (self.bound_number(node), numeric_value(node.text)):
            if value is not None:
                return value
        if isinstance(given := self.parameter(node), Number):
            return given.value
        message = f"{quote(node.text)} is not a number, a bound name or a param with a value"
        raise self.space.error(node, message, "to use it in a name or a value, put the whole in backticks")

    def span_ends(self, node: Syntax) -> tuple[Fraction, Fraction]:
        outer, self.bound = self.bound, {}  # sizes are worked out before any name is bound
        *sign, first, last = node.children
        low, high = self._amount(first) * (-1 if sign else 1), self._amount(last)
        self.bound = outer
        if low > high:
            raise self.space.error(node, "the range is empty", "put the lower end first")
        return low, high

    def _whole_numbers(self, node: Syntax) -> tuple[str, ...]:
        low, high = self.span_ends(node)
        if low.denominator != 1 or high.denominator != 1:
            raise self.space.error(node, "a range runs between whole numbers", "write it like `0..30`")
        if high - low >= limits.GROUND_STATEMENTS:
            message = f"the range passes the limit of {limits.GROUND_STATEMENTS:,} members"
            raise TooLarge(message, self.space.span(node), "use a shorter one")
        return tuple(map(str, range(int(low), int(high) + 1)))

    def members(self, node: Syntax) -> tuple[tuple[str, ...], Namespace]:
        """Return the members of a list, a range, a domain or a variable, and the file that listed them."""
        space = self.space
        if self.table_path(node):
            remedy = 'take one column, as in `{row in "table.csv": row.name}`'
            raise space.error(node, "a table has rows, and this needs words or numbers", remedy)
        if node.kind in ("NAME", "SYMBOL"):
            space, name, given = space.follow(node.text)
            if given is None:
                domains, variables = self.declared.domains, self.declared.variables
                if name in domains:
                    return domains[name], self.declared.domain_homes.get(name, space)
                if name in variables:
                    return variables[name].values, space
                remedy = (
                    did_you_mean(name, domains) or f"declare it first: `domain {name_text(name)} = {{a, b}}`"
                )
                raise self.space.error(node, f"there is no domain {quote(name)}", remedy)
            return type(self)(self.declared, space).members(given)
        if node.kind == "span":
            return self._whole_numbers(node), space
        values: dict[str, None] = {}
        if node.kind == "image":
            outer, self.bound = self.bound, {}
            values = {self.word(node.children[1]): None for _ in self.assignments(node)}
            self.bound = outer
        for token in node.children if node.kind == "members" else ():
            value = self.word(token) if token.kind == "shifted" else token.text
            if value in values:
                raise space.error(token, f"{quote(value)} is listed twice", "remove one of them")
            values[value] = None
        if not values:
            raise space.error(node, "this needs at least one member", "list them in braces: `{a, b}`")
        return tuple(values), space

    def table_path(self, node: Syntax) -> tuple[Path, Namespace] | None:
        """Return the file of a table, if that is what stands here for a domain, and who named it."""
        space = self.space
        if node.kind in ("NAME", "SYMBOL"):
            space, name, given = space.follow(node.text)
            if given is None:
                path = self.declared.tables.get(name)
                return (Path(path), self.declared.domain_homes.get(name, space)) if path else None
            node = given
        return (Path(space.source.file).parent / node.text, space) if node.kind == "STRING" else None

    def _table_rows(
        self, domain: Syntax, path: Path, home: Namespace, fields: Sequence[Field]
    ) -> list[Member]:
        from plg.grammar.spreadsheets import read_table

        key = path, frozenset(field.heading for field in fields)
        with self.space.placing(domain):
            table = self.declared.read_tables[key] = self.declared.read_tables.get(key) or read_table(*key)
            for row in table.rows:
                if row.fault:
                    raise table.located(InputError(row.fault), row)
        for field in fields:
            with self.space.placing(field):
                table.column(field.heading)
        if not table.rows:
            self.declared.notes[Note(f"{table.name} has no rows", self.space.span(domain))] = None
        return [Member(str(row.number), home, table, row) for row in table.rows]

    def _ranges(self, quantifier: Syntax) -> dict[str, list[Member]]:
        if id(quantifier) in self._choices:
            return self._choices[id(quantifier)][1]
        head = quantifier.children[0]
        ranges: dict[str, list[Member]] = {}
        for binder in head.children if head.kind == "binders" else (head,):
            if binder.kind == "test":
                break
            *names, domain = [part for part in binder.children if part.kind != "test"]
            if found := self.table_path(domain):
                rows = {name.text for name in names}
                members = self._table_rows(domain, *found, [f for f in _fields(quantifier) if f.row in rows])
            else:
                values, home = self.members(domain)
                members = [Member(value, home) for value in values]
            for name in names:
                if name.text in ranges:
                    raise self.space.error(name, f"{quote(name.text)} is bound twice", "use another name")
                ranges[name.text] = members
        self._choices[id(quantifier)] = quantifier, ranges
        return ranges

    def instance_count(self, quantifier: Syntax) -> int:
        return prod(map(len, self._ranges(quantifier).values()))

    def assignments(self, quantifier: Syntax) -> Iterator[None]:
        """Bind the quantifier's variables to each choice of members in turn."""
        outer, outer_rows, ranges = self.bound, self._rows, self._ranges(quantifier)
        if not outer:
            self._check_expansion(quantifier)
        tests = [node.children for node in quantifier.children[0].children if node.kind == "test"]
        for left, relation, right in tests:
            if relation.kind not in _ORDERS:
                self._check_compared(left, right, ranges)
                self._check_compared(right, left, ranges)
        has_rows = any(members and members[0].row for members in ranges.values())
        try:
            for choice in product(*ranges.values()):
                self.bound = outer | dict(zip(ranges, choice, strict=True))
                if has_rows:
                    self._rows = {name: member for name, member in self.bound.items() if member.row}
                if all(self._passes(*test) for test in tests):
                    yield
            self._rows = outer_rows
        finally:
            self.bound = outer

    def _check_compared(self, token: Syntax, other: Syntax, ranges: dict[str, list[Member]]) -> None:
        """A word after `where` that nothing can equal is likely a slip. Another table might hold it."""
        if (
            token.kind == "shifted"
            or isinstance(token, Field)
            or token.text in ranges
            or token.text in self.bound
        ):
            return
        if not isinstance(other, Field):
            known = dict.fromkeys(
                [*self.bound, *ranges, *(m.value for each in ranges.values() for m in each)]
            )
            if token.text not in known and other.kind != "shifted":
                message = f"{quote(token.text)} is neither bound here nor a member of these domains"
                raise self.space.error(token, message, did_you_mean(token.text, known))
        elif token.text and (rows := ranges.get(other.row)) and (table := rows[0].table):
            column = table.column(other.heading)
            cells = dict.fromkeys(row.cells[column] for row in table.rows)
            if not any(_says(table, cell, token.text) for cell in cells):
                message = f"no row of {table.name} has {quote(token.text)} under {quote(other.heading)}"
                guess = did_you_mean(token.text, cells)
                self.declared.notes[Note(message + f"; {guess}" * bool(guess), self.space.span(token))] = None

    def _passes(self, left: Syntax, relation: Syntax, right: Syntax) -> bool:
        if relation.kind in _ORDERS:
            return bool(_ORDERS[relation.kind](self._amount(left), self._amount(right)))
        return self.are_same(left, right) == (relation.kind == "=")

    def are_same(self, left: Syntax, right: Syntax) -> bool:
        for cell, other in ((left, right), (right, left)):
            if isinstance(cell, Field) and (member := self.member(cell)) and member.table:
                given = self.member(other) if isinstance(other, Field) else None
                text = given.value if given else other.text if other.kind == "STRING" else self.word(other)
                return _says(member.table, member.value, text)
        return self.word(left) == self.word(right)

    def _check_expansion(self, quantifier: Syntax) -> None:
        total, pending = 0, [(quantifier, 1)]
        while pending:
            node, copies = pending.pop()
            total += copies
            self.check_room(quantifier, total)
            if node.kind in _BINDING or node is quantifier:
                pending.append((node.children[1], copies * self.instance_count(node)))
            elif node.kind not in ("atom", "equals", "differs"):
                pending += [(child, copies) for child in node.children]


def _says(table: Table, cell: str, word: str) -> bool:
    """Say whether a cell is the word: in any case, as another way to say yes or no, or as an equal number."""
    one, other = folded(cell), folded(word)
    if one == other or (other in ("yes", "no", "true", "false") and TRUTHS.get(one) is TRUTHS[other]):
        return True
    try:
        return (value := numeric_value(word)) is not None and table.number(cell) == value
    except InputError:
        return False
