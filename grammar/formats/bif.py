"""Bayesian networks in the Interchange Format (.bif), as bnlearn, pgmpy, pyAgrum and JavaBayes write it.

Each entry of a table becomes one statement. They are optional, since a file gives a row even for a state
of the parents that its own zeros rule out.
"""

import re
import unicodedata
from collections.abc import Iterator
from fractions import Fraction
from graphlib import CycleError, TopologicalSorter
from itertools import product
from math import prod
from typing import NamedTuple

from plg.grammar.numbers import TOO_LONG, number_value
from plg.grammar.source import Source
from plg.grammar.spelling import did_you_mean, listing, quote
from plg.semantics import limits
from plg.semantics.errors import InputError, Note
from plg.semantics.language.expressions import Number, Probability
from plg.semantics.language.formulas import Equals, Variable, conjoin
from plg.semantics.language.statements import Comparison, Network, Relation, Statement
from plg.semantics.language.theory import Theory

# A row may miss a sum of 1 by what its printed digits explain, but always by the first and never the second.
SINGLE_PRECISION, COARSEST_ROUNDING = Fraction(1, 10**5), Fraction(2, 100)

_MARKS = "{}()[],;|"
_TOKEN = re.compile(r'(?:\s+|//.*|/\*(?s:.*?)\*/)*+("[^"\n]*"|(?:[^\s{}()\[\],;|"/]|/(?![/*]))++|/\*|.|\Z)')
_PROPERTY = re.compile(r'(?:"[^"\n]*"|[^;{}])*+')
_NUMBER = re.compile(r"\+?((?:[0-9]+\.?|[0-9]*\.([0-9]+))(?:[eE]([-+]?[0-9]{1,9}))?)")
_VARIABLE = "write `variable rain { type discrete [ 2 ] { yes, no }; }`"
_TABLE = "write `probability ( wet | rain ) { (yes) 0.9, 0.1; (no) 0.2, 0.8; }`"


class _Word(NamedTuple):
    text: str
    start: int
    end: int


class _Line(NamedTuple):
    """`table`, `default`, or a state of the parents, with its numbers."""

    head: _Word
    state: list[_Word]
    numbers: list[_Word]


def read(text: str, file: str) -> Theory:
    return _Reader(Source(unicodedata.normalize("NFC", text), file)).theory()


class _Reader:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._variables: dict[str, tuple[Variable, _Word]] = {}
        self._blocks: list[tuple[list[_Word], list[_Line]]] = []
        self._entries = 0
        self._notes: list[Note] = []
        self._next = _Word("", 0, 0)
        self._take()

    def _error(self, place: _Word, message: str, remedy: str = "") -> InputError:
        return InputError(message, self._source.span(place.start, place.end), remedy)

    def _take(self) -> _Word:
        taken, match = self._next, _TOKEN.match(self._source.text, self._next.end)
        assert match
        self._next = _Word(match[1], *match.span(1)) if match[1] else _Word("", taken.end, taken.end)
        if match[1] in ("/*", '"'):
            raise self._error(
                self._next, f"this {'quote' if match[1] == chr(34) else 'comment'} is never closed"
            )
        return taken

    def _at(self, *words: str) -> bool:
        return self._next.text.lower() in words

    def _unexpected(self, wanted: str, remedy: str) -> InputError:
        if not self._next.text.isprintable():
            return self._error(self._next, "there is a control character here", "remove it")
        found = quote(self._next.text) if self._next.text else "the end of the file"
        return self._error(self._next, f"expected {wanted}, but found {found}", remedy)

    def _expect(self, word: str, remedy: str) -> None:
        if not self._at(word):
            raise self._unexpected(f"`{word}`", remedy)
        self._take()

    def _words(self, closing: str, remedy: str, separators: tuple[str, ...] = (",",)) -> list[_Word]:
        words: list[_Word] = []
        while not self._at(closing):
            if self._next.text in _MARKS:  # or the end of the file
                raise self._unexpected(f"`{closing}`" if words else "a name or number", remedy)
            text, start, end = self._take()
            words.append(_Word(text.strip('"'), start, end))
            if not words[-1].text.strip() or "`" in text or not text.isprintable():
                raise self._error(
                    words[-1], "a name cannot be empty, or hold a backtick or control character"
                )
            if self._at(*separators):
                self._take()
        self._take()
        return words

    def _items(self) -> Iterator[None]:
        """Stops at each item of a block, but for properties, which say nothing of probability."""
        while not self._at("}"):
            if self._at("property"):
                skipped = _PROPERTY.match(self._source.text, self._next.end)
                assert skipped
                self._next = self._next._replace(end=skipped.end())
                self._take()
                self._expect(";", "end each property with `;`")
            else:
                yield
        self._take()

    def theory(self) -> Theory:
        while self._next.text:
            if not self._at("network", "variable", "probability", ";"):
                raise self._unexpected(
                    "`network`, `variable` or `probability`", "only the text form of BIF is read"
                )
            word = self._take().text.lower()
            if word == "network":
                self._words("{", "write `network name { }`")
                for _ in self._items():
                    raise self._unexpected("`property` or `}`", "write `network name { }`")
            elif word == "variable":
                self._variable()
            elif word == "probability":
                self._block()
        if not self._variables:
            raise self._error(self._next, "this file declares no variable", _VARIABLE)
        return self._assemble()

    def _variable(self) -> None:
        start, names, values = self._next, self._words("{", _VARIABLE), None
        if len(names) != 1:
            raise self._error(
                start, "a variable needs one name", "put a name that has spaces in double quotes"
            )
        for _ in self._items():
            if values:
                raise self._unexpected("`property` or `}`", _VARIABLE)
            for word in ("type", "discrete", "["):
                self._expect(word, _VARIABLE)
            place, sizes = self._next, self._words("]", _VARIABLE)
            self._expect("{", _VARIABLE)
            values = tuple([word.text for word in self._words("}", _VARIABLE)])
            self._expect(";", _VARIABLE)
            if [size.text for size in sizes] != [str(len(values))] or len(set(values)) < len(values):
                raise self._error(place, f"this count does not match the {len(set(values))} distinct values")
        if not values:
            raise self._error(start, f"{quote(start.text)} has no values", _VARIABLE)
        if names[0].text in self._variables:
            raise self._error(start, f"{quote(start.text)} is declared twice", "remove one declaration")
        self._variables[names[0].text] = Variable(names[0].text, values), start

    def _block(self) -> None:
        self._expect("(", _TABLE)
        start, family, lines = self._next, self._words(")", _TABLE, (",", "|")), []
        if not family:
            raise self._error(start, "this table names no variable", _TABLE)
        self._expect("{", _TABLE)
        for _ in self._items():
            if not self._at("table", "default", "("):
                raise self._unexpected("`table`, `default`, a row or `}`", _TABLE)
            head = self._take()
            state = self._words(")", _TABLE) if head.text == "(" else []
            lines.append(_Line(head, state, self._words(";", "end each row with `;`")))
        self._blocks.append((family, lines))

    def _assemble(self) -> Theory:
        parents: dict[Variable, list[Variable]] = {}
        statements: list[Statement] = []
        for family, lines in self._blocks:
            child, *above = map(self._declared, family)
            if child in parents or len({child, *above}) < len(family):
                fault = "has two tables" if child in parents else "has a table that names a variable twice"
                raise self._error(family[0], f"{quote(child.name)} {fault}", "remove one of them")
            parents[child] = above
            self._entries += prod([variable.size for variable in (child, *above)])
            if self._entries > limits.GROUND_STATEMENTS:
                message = f"the tables have more than the limit of {limits.GROUND_STATEMENTS:,} entries"
                raise self._error(family[0], message)
            statements += self._statements(family[0], child, above, lines)
        for variable, place in self._variables.values():
            if variable not in parents:
                raise self._error(place, f"{quote(variable.name)} has no `probability` block", _TABLE)
        try:
            nodes = tuple(TopologicalSorter(parents).static_order())
        except CycleError as error:
            names = [variable.name for variable in error.args[1]]
            message = f"the parents form a cycle: {listing(names, ' -> ')}"
            raise self._error(self._variables[names[0]][1], message, "remove one of these links") from None
        edges = tuple([(parent, child) for child in nodes for parent in parents[child]])
        graph = Statement(Network(nodes, edges), span=self._source.span(*self._blocks[0][0][0][1:]))
        return Theory(
            (graph, *statements),
            variables=tuple([v for v, _ in self._variables.values()]),
            notes=tuple(self._notes),
        )

    def _declared(self, name: _Word) -> Variable:
        if name.text not in self._variables:
            remedy = did_you_mean(name.text, self._variables) or _VARIABLE
            raise self._error(name, f"{quote(name.text)} is not declared", remedy)
        return self._variables[name.text][0]

    def _statements(
        self, name: _Word, child: Variable, parents: list[Variable], lines: list[_Line]
    ) -> Iterator[Statement]:
        states = list(product(*[parent.values for parent in parents]))
        rows: dict[tuple[str, ...] | None, list[_Word]] = {}
        for head, state, numbers in lines:
            keys: list[tuple[str, ...] | None] = [*states] if head.text.lower() == "table" else [None]
            if head.text == "(":
                keys = [self._state(head, state, parents)]
            if len(numbers) != len(keys) * child.size:
                message = f"expected {len(keys) * child.size} numbers here, but found {len(numbers)}"
                raise self._error(head, message, "write decimals with a point, and end each row with `;`")
            for place, key in enumerate(keys):
                if key in rows:
                    raise self._error(head, "this row is given twice", "remove one of them")
                rows[key] = numbers[place :: len(keys)]  # in a `table`, the child changes slowest
        outcomes = child.outcomes
        for key in states:
            row = rows.get(key) or rows.get(None)
            if row is None:
                which = f"row for {listing(key)}" if key else "numbers"
                raise self._error(name, f"the table of {quote(child.name)} has no {which}", _TABLE)
            condition = conjoin(*map(Equals, parents, key, strict=True))
            for outcome, word, value in zip(outcomes, row, self._distribution(row), strict=True):
                claim = Comparison((Probability(outcome, condition), Number(value)), (Relation.EQUAL,))
                yield Statement(claim, None, True, self._source.span(word.start, word.end))

    def _state(self, head: _Word, state: list[_Word], parents: list[Variable]) -> tuple[str, ...]:
        if len(state) != len(parents):
            raise self._error(head, f"this row names {len(state)} values, for {len(parents)} parents", _TABLE)
        for word, parent in zip(state, parents, strict=True):
            if word.text not in parent.values:
                message = f"{quote(word.text)} is not a value of {quote(parent.name)}"
                raise self._error(word, message, f"its values are {listing(parent.values)}")
        return tuple([word.text for word in state])

    def _distribution(self, row: list[_Word]) -> list[Fraction]:
        values, places = [], 0
        for word in row:
            match = _NUMBER.fullmatch(word.text)
            value = number_value(match[1]) if match else None
            if match is None or value is None:
                raise self._error(word, TOO_LONG if match else f"{quote(word.text)} is not a probability")
            values.append(value)
            places = max(places, len(match[2] or "") - int(match[3] or 0))
        total = sum(values, Fraction(0))
        if total == 1:
            return values
        if abs(total - 1) >= max(
            SINGLE_PRECISION, min(Fraction(len(row), 2 * 10**places), COARSEST_ROUNDING)
        ):
            shown = f"{float(total):.7g}" if total < 1000 else "far more"
            raise self._error(row[0], f"this row sums to {shown}, not 1", "correct its numbers")
        if abs(total - 1) >= SINGLE_PRECISION:
            message = f"this row sums to {float(total):.7g}, so each of its numbers was divided by that"
            self._notes.append(Note(message, self._source.span(row[0].start, row[-1].end)))
        return [value / total for value in values]
