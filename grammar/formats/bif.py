"""This module reads Bayesian networks (.bif), as bnlearn, pgmpy, pyAgrum and JavaBayes write them.

Each entry of a table becomes one statement. They are optional, since a file gives a row even for a state
of the parents that its own zeros rule out.
"""

import re
from fractions import Fraction
from functools import cache
from graphlib import CycleError
from itertools import product
from math import prod
from typing import Any

from lark import Token

from plg.grammar.formats.reading import FormatReader, network_of
from plg.grammar.numbers import TOO_LONG, number_value
from plg.grammar.spelling import did_you_mean, listing, quote
from plg.semantics import limits
from plg.semantics.errors import InputError, Note
from plg.semantics.language.expressions import Number, Probability
from plg.semantics.language.formulas import Variable, conjoin
from plg.semantics.language.statements import Comparison, Relation, Statement
from plg.semantics.language.theory import Theory

# A row may miss a sum of 1 by what its printed digits explain, but always by the first and never the second.
SINGLE_PRECISION, COARSEST_ROUNDING = Fraction(1, 10**5), Fraction(2, 100)

_WORD = re.compile(r'(?P<QUOTED>"[^"]*")|[^\s,"]+')
_NUMBER = re.compile(r"\+?((?:[0-9]+\.?|[0-9]*\.([0-9]+))(?:[eE]([-+]?[0-9]{1,9}))?)")
_VARIABLE = "write `variable rain { type discrete [ 2 ] { yes, no }; }`"
_TABLE = "write `probability ( wet | rain ) { (yes) 0.9, 0.1; (no) 0.2, 0.8; }`"
_WANTED = {
    "_NETWORK": ("`network`, `variable` or `probability`", "only the text form of BIF is read"),
    "SEMICOLON": ("`;`", "end each row, type and property with `;`"),
    "WHOLE": ("`table`, `default`, a row or `}`", _TABLE),
    "_TYPE": ("`type`", _VARIABLE),
    "_PROPERTY": ("`property` or `}`", _VARIABLE),
    "DISCRETE": ("`discrete`", _VARIABLE),
    "LSQB": ("`[`", _VARIABLE),
    "RSQB": ("`]`", _VARIABLE),
    "RBRACE": ("`}`", _VARIABLE),
    "LBRACE": ("`{`", f"{_VARIABLE}, or {_TABLE}"),
    "LPAR": ("`(`", _TABLE),
    "RPAR": ("`)`", _TABLE),
    "WORDS": ("a name or number", f"{_VARIABLE}, or {_TABLE}"),
}
_SLIPS = {"/*": ("this comment is never closed", "end it with `*/`"), '"': ("this quote is never closed", "")}

type Words = list[Token]


def read(text: str, file: str) -> Theory:
    reader = _BifReader(text, file)
    reader.read([(0, len(reader.source.text))])
    return reader.theory()


class _BifReader(FormatReader):
    unit = "file"

    def __init__(self, text: str, file: str) -> None:
        super().__init__(text, file, "bif.lark", _WANTED, _SLIPS)
        self._variables: dict[str, tuple[Variable, Token]] = {}
        self._tables: list[tuple[Words, list[tuple[Token, Words, Words]]]] = []
        self._number_value = cache(number_value)

    def words(self, runs: list[Any]) -> Words:
        return [
            Token(word.lastgroup or "WORD", word[0], run.start_pos + word.start())
            for run in runs
            for word in _WORD.finditer(run)
        ]

    def values(self, parts: list[Words]) -> tuple[str, ...]:
        sizes, values = parts[0], tuple(map(self.name, parts[1]))
        if [*map(self.name, sizes)] != [str(len(values))] or len(set(values)) < len(values):
            raise self.error(sizes[0], f"this count does not match the {len(set(values))} distinct values")
        return values

    def variable(self, parts: list[Any]) -> None:
        (token, *more), values = parts
        name = self.name(token)
        if more:
            raise self.error(
                token, "a variable needs one name", "put a name that has spaces in double quotes"
            )
        if not values:
            raise self.error(token, f"{quote(name)} has no values", _VARIABLE)
        if name in self._variables:
            raise self.error(token, f"{quote(name)} is declared twice", "remove one declaration")
        self._variables[name] = Variable(name, values), token

    def row(self, parts: list[Any]) -> tuple[Token, Words, Words]:
        """Return `table`, `default` or a bracket; the parents' values in that bracket; and the numbers."""
        return parts[0], parts[1] if len(parts) > 2 else [], parts[-1]

    def table(self, parts: list[Any]) -> None:
        family = [name for part in parts if isinstance(part, list) for name in part]
        self._tables.append((family, [part for part in parts if isinstance(part, tuple)]))

    def theory(self) -> Theory:
        """Build the network, now that all its variables are known."""
        if not self._variables:
            raise InputError("this file declares no variable", self.source.last_letter(), _VARIABLE)
        parents: dict[Variable, list[Variable]] = {}
        for family, rows in self._tables:
            child, *above = map(self._declared, family)
            self.latest = family[0]
            if child in parents or len({child, *above}) < len(family):
                fault = "has two tables" if child in parents else "has a table that names a variable twice"
                raise self.error(family[0], f"{quote(child.name)} {fault}", "remove one of them")
            parents[child] = above
            entries = len(self.statements) + prod([variable.size for variable in (child, *above)])
            self.check_size(entries, limits.GROUND_STATEMENTS, "entries in its tables")
            self._add_table(family[0], child, above, rows)
        for variable, place in self._variables.values():
            if variable not in parents:
                raise self.error(place, f"{quote(variable.name)} has no `probability` block", _TABLE)
        try:
            graph = Statement(network_of(parents), span=self.span(self._tables[0][0][0]))
        except CycleError as error:
            names = [variable.name for variable in error.args[1]]
            message = f"the parents form a cycle: {listing(names, ' -> ')}"
            raise self.error(self._variables[names[0]][1], message, "remove one of these links") from None
        return Theory(
            (graph, *self.statements),
            variables=tuple([v for v, _ in self._variables.values()]),
            notes=tuple(self.notes),
        )

    def _declared(self, token: Token) -> Variable:
        if (name := self.name(token)) not in self._variables:
            remedy = did_you_mean(name, self._variables) or _VARIABLE
            raise self.error(token, f"{quote(name)} is not declared", remedy)
        return self._variables[name][0]

    def _add_table(
        self, name: Token, child: Variable, parents: list[Variable], lines: list[tuple[Token, Words, Words]]
    ) -> None:
        states = list(product(*[parent.values for parent in parents]))
        rows: dict[tuple[str, ...] | None, Words] = {}
        for head, state, numbers in lines:
            keys: list[tuple[str, ...] | None] = [*states] if head.type == "WHOLE" else [None]
            if head.type == "LPAR":
                keys = [self._state(head, state, parents)]
            if len(numbers) != len(keys) * child.size:
                message = f"expected {len(keys) * child.size} numbers here, but found {len(numbers)}"
                raise self.error(head, message, "write decimals with a point, and end each row with `;`")
            for place, key in enumerate(keys):
                if key in rows:
                    raise self.error(head, "this row is given twice", "remove one of them")
                rows[key] = numbers[place :: len(keys)]  # in a `table`, the child changes slowest
        outcomes = child.outcomes
        for key, given in zip(states, product(*[parent.outcomes for parent in parents]), strict=True):
            row = rows.get(key) or rows.get(None)
            if row is None:
                which = f"row for {listing(key)}" if key else "numbers"
                raise self.error(name, f"the table of {quote(child.name)} has no {which}", _TABLE)
            condition = conjoin(*given)
            for outcome, word, value in zip(outcomes, row, self._distribution(row), strict=True):
                claim = Comparison((Probability(outcome, condition), Number(value)), (Relation.EQUAL,))
                self.statements.append(Statement(claim, None, True, self.span(word)))

    def _state(self, head: Token, state: Words, parents: list[Variable]) -> tuple[str, ...]:
        if len(state) != len(parents):
            raise self.error(head, f"this row names {len(state)} values, for {len(parents)} parents", _TABLE)
        values = tuple(map(self.name, state))
        for word, value, parent in zip(state, values, parents, strict=True):
            if value not in parent.values:
                message = f"{quote(value)} is not a value of {quote(parent.name)}"
                raise self.error(word, message, f"its values are {listing(parent.values)}")
        return values

    def _distribution(self, row: Words) -> list[Fraction]:
        values, places = [], 0
        for word in row:
            match = _NUMBER.fullmatch(word.strip('"'))
            value = self._number_value(match[1]) if match else None
            if match is None or value is None:
                raise self.error(word, TOO_LONG if match else f"{quote(word)} is not a probability")
            values.append(value)
            places = max(places, len(match[2] or "") - int(match[3] or 0))
        total = sum(values, Fraction(0))
        if total == 1:
            return values
        rounding = min(Fraction(len(row), 2 * 10**places), COARSEST_ROUNDING)
        if abs(total - 1) >= max(SINGLE_PRECISION, rounding):
            shown = f"{float(total):.7g}" if total < 1000 else "far more"
            raise self.error(row[0], f"this row sums to {shown}, not 1", "correct its numbers")
        if abs(total - 1) >= SINGLE_PRECISION:
            message = f"this row sums to {float(total):.7g}, so each of its numbers was divided by that"
            self.notes.append(Note(message, self.span(row[0], row[-1])))
        return [value / total for value in values]
