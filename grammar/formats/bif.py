"""This module reads Bayesian networks (.bif), as bnlearn, pgmpy, pyAgrum and JavaBayes write them.

Each table is kept whole. Its words are split as plain strings, and get places only when a message needs them.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cache, partial
from graphlib import CycleError
from itertools import product
from math import lcm, prod
from typing import Any, NamedTuple

from lark import Token

from plg.grammar.formats.reading import FormatReader, network_of
from plg.grammar.numbers import TOO_LONG, number_value
from plg.grammar.source import Source
from plg.grammar.spelling import did_you_mean, listing, quote
from plg.semantics import limits
from plg.semantics.errors import InputError, Note, Span
from plg.semantics.language.formulas import Variable
from plg.semantics.language.statements import Statement
from plg.semantics.language.tables import ConditionalTable, TabledStatements, Weights
from plg.semantics.language.theory import Theory

# A row may miss a sum of 1 by what its printed digits explain, but always by the first and never the second.
SINGLE_PRECISION, COARSEST_ROUNDING = Fraction(1, 10**5), Fraction(2, 100)

_WORD = re.compile(r'(?P<QUOTED>"[^"]*")|[^\s,"]+')
_PLAIN_ROW = re.compile(r"\(([^)]*)\)([^;]*);")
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

type Runs = list[tuple[int, str]]  # pieces of text that hold words, each with its position


class _Line(NamedTuple):
    start: int
    head: str  # `table`, `default` or a bracket
    state: Runs  # the parents' values, in that bracket
    numbers: Runs


type _Row = tuple[_Line, int, int]  # the first of a line's numbers that it takes, and the step to each next


def _texts(runs: Runs) -> list[str]:
    text = runs[0][1] if len(runs) == 1 else " ".join([text for _, text in runs])
    if '"' in text:
        return [word[0].strip('"') for word in _WORD.finditer(text)]
    return text.replace(",", " ").split()


def _tokens(runs: Runs) -> list[Token]:
    return [
        Token(word.lastgroup or "WORD", word[0], start + word.start())
        for start, text in runs
        for word in _WORD.finditer(text)
    ]


def _numbers_of(rows: Sequence[_Row]) -> Iterator[list[Token]]:
    """Yield the words of each row. A line is split once, however many rows it gives."""
    split: dict[int, list[Token]] = {}
    for line, first, step in rows:
        if line.start not in split:
            split[line.start] = _tokens(line.numbers)
        yield split[line.start][first::step]


def _entry_spans(source: Source, rows: Sequence[_Row]) -> Iterator[Span]:
    for word in (word for words in _numbers_of(rows) for word in words):
        yield source.span(start := word.start_pos or 0, start + len(word))


def _decimal(word: str) -> tuple[Fraction | None, int] | None:
    """Return a number's value, or None if it is too long, and its decimal places."""
    match = _NUMBER.fullmatch(word)
    return match and (number_value(match[1]), len(match[2] or "") - int(match[3] or 0))


def read(text: str, file: str) -> Theory:
    reader = _BifReader(text, file)
    reader.read([(0, len(reader.source.text))])
    return reader.theory()


class _BifReader(FormatReader):
    unit = "file"

    def __init__(self, text: str, file: str) -> None:
        super().__init__(text, file, "bif.lark", _WANTED, _SLIPS)
        self._variables: dict[str, tuple[Variable, Token]] = {}
        self._tables: list[tuple[list[Token], list[_Line]]] = []
        self._decimal, self._entries = cache(_decimal), 0

    def words(self, runs: list[Token]) -> Runs:
        return [(run.start_pos or 0, str(run)) for run in runs]

    def values(self, parts: list[Runs]) -> tuple[str, ...]:
        sizes, values = _tokens(parts[0]), tuple(map(self.name, _tokens(parts[1])))
        if [*map(self.name, sizes)] != [str(len(values))] or len(set(values)) < len(values):
            raise self.error(sizes[0], f"this count does not match the {len(set(values))} distinct values")
        return values

    def variable(self, parts: list[Any]) -> None:
        (token, *more), values = _tokens(parts[0]), parts[1]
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

    def row(self, parts: list[Any]) -> _Line:
        return _Line(parts[0].start_pos, str(parts[0]), parts[1] if len(parts) > 2 else [], parts[-1])

    def table(self, parts: list[Any]) -> None:
        family = [name for part in parts if isinstance(part, list) for name in _tokens(part)]
        lines = []
        for part in parts:
            if isinstance(part, _Line):
                lines.append(part)
            elif isinstance(part, Token):
                start = part.start_pos or 0
                lines += [
                    _Line(row.start(), "(", [(row.start(1), row[1])], [(row.start(2), row[2])])
                    for row in _PLAIN_ROW.finditer(self.source.text, start, start + len(part))
                ]
        self._tables.append((family, lines))

    def theory(self) -> Theory:
        """Build the network, now that all its variables are known."""
        if not self._variables:
            raise InputError("this file declares no variable", self.source.last_letter(), _VARIABLE)
        parents: dict[Variable, list[Variable]] = {}
        tables = []
        for family, lines in self._tables:
            child, *above = map(self._declared, family)
            self.latest = family[0]
            if child in parents or len({child, *above}) < len(family):
                fault = "has two tables" if child in parents else "has a table that names a variable twice"
                raise self.error(family[0], f"{quote(child.name)} {fault}", "remove one of them")
            parents[child] = above
            self._count(prod([variable.size for variable in (child, *above)]))
            tables.append(self._table(family[0], child, above, lines))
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
            TabledStatements((graph, *tables)),
            variables=tuple([v for v, _ in self._variables.values()]),
            notes=tuple(self.notes),
        )

    def _declared(self, token: Token) -> Variable:
        if (name := self.name(token)) not in self._variables:
            remedy = did_you_mean(name, self._variables) or _VARIABLE
            raise self.error(token, f"{quote(name)} is not declared", remedy)
        return self._variables[name][0]

    def _count(self, entries: int) -> None:
        self._entries += entries
        self.check_size(self._entries, limits.NETWORK_ENTRIES, "entries in its tables")

    def _fault(self, line: _Line, message: str, remedy: str) -> InputError:
        return self.error(Token("HEAD", line.head, line.start), message, remedy)

    def _table(
        self, name: Token, child: Variable, parents: list[Variable], lines: list[_Line]
    ) -> ConditionalTable:
        count, size = prod([parent.size for parent in parents]), child.size
        indices = [{value: index for index, value in enumerate(parent.values)} for parent in parents]
        given: list[tuple[_Row, list[str]]] = []
        chosen: dict[int, int] = {}  # for each row, its place in `given`; -1 stands for the default
        named: set[int] = set()
        for line in lines:
            words, step = _texts(line.numbers), count if line.head.lower() == "table" else 1
            places, is_pattern = self._places(line, parents, indices) if line.head == "(" else (None, False)
            if len(words) != step * size:
                message = f"expected {step * size} numbers here, but found {len(words)}"
                raise self._fault(line, message, "write decimals with a point, and end each row with `;`")
            if is_pattern:  # As in pyAgrum, the later of two rows that overlap stands.
                chosen.update(dict.fromkeys(places or (), len(given)))
                given.append(((line, 0, 1), words))
                continue
            for first, place in enumerate(places or (range(count) if line.head.lower() == "table" else [-1])):
                if place in named:
                    raise self._fault(line, "this row is given twice", "remove one of them")
                named.add(place)
                chosen[place] = len(given)
                given.append(((line, first, step), words[first::step]))  # the child changes slowest
        default = chosen.pop(-1, None)
        if default is None and len(chosen) < count:
            states = product(*[parent.values for parent in parents])
            state = next(state for place, state in enumerate(states) if place not in chosen)
            which = f"row for {listing(state)}" if state else "numbers"
            raise self.error(name, f"the table of {quote(child.name)} has no {which}", _TABLE)
        order = [chosen.get(place, default or 0) for place in range(count)]
        used = {place: given[place] for place in order}
        rows = dict(zip(used, self._distributions(list(used.values())), strict=True))
        spans = partial(_entry_spans, self.source, [given[place][0] for place in order])
        return ConditionalTable(
            child, tuple(parents), tuple([rows[p] for p in order]), self.span(name), spans
        )

    def _places(
        self, line: _Line, parents: list[Variable], indices: list[dict[str, int]]
    ) -> tuple[list[int], bool]:
        """Return the rows that a bracket names, and whether it has a `*`, which stands for every value."""
        state = _texts(line.state)
        if len(state) != len(parents):
            raise self._fault(line, f"this row names {len(state)} values, for {len(parents)} parents", _TABLE)
        with suppress(KeyError):
            place = 0
            for value, index in zip(state, indices, strict=True):
                place = place * len(index) + index[value]
            return [place], False
        places = [0]
        for word, parent, index in zip(_tokens(line.state), parents, indices, strict=True):
            if (value := self.name(word)) not in index and word != "*":
                message = f"{quote(value)} is not a value of {quote(parent.name)}"
                raise self.error(word, message, f"its values are {listing(parent.values)}")
            values = [index[value]] if value in index else index.values()
            places = [place * parent.size + each for place in places for each in values]
        self._count(len(places))
        return places, True

    def _distributions(self, rows: list[tuple[_Row, list[str]]]) -> Iterator[Weights]:
        """Yield each row as whole numbers, over the denominator that its table's numbers share."""
        values: dict[str, Fraction] = {}
        for text in set[str]().union(*[words for _, words in rows]):
            if (found := self._decimal(text)) and found[0] is not None:
                values[text] = found[0]
        scale = lcm(*{value.denominator for value in values.values()})
        wholes = {text: value.numerator * (scale // value.denominator) for text, value in values.items()}
        tokens = cache(lambda: list(_numbers_of([row for row, _ in rows])))
        for place, (_, words) in enumerate(rows):
            try:
                weights = tuple(map(wholes.__getitem__, words))
            except KeyError as unread:
                word = tokens()[place][words.index(text := unread.args[0])]
                message = TOO_LONG if self._decimal(text) else f"{quote(word)} is not a probability"
                raise self.error(word, message) from None
            if abs(sum(weights) - scale) * SINGLE_PRECISION.denominator >= scale:
                self._note_sum(Fraction(sum(weights), scale), tokens()[place])
            yield weights

    def _note_sum(self, total: Fraction, row: list[Token]) -> None:
        """Note a row that misses a sum of 1 by more than a float's rounding, or refuse it."""
        places = max([0, *[found[1] for word in row if (found := self._decimal(word.strip('"')))]])
        if abs(total - 1) >= min(Fraction(len(row), 2 * 10**places), COARSEST_ROUNDING):
            shown = f"{float(total):.7g}" if total < 1000 else "far more"
            raise self.error(row[0], f"this row sums to {shown}, not 1", "correct its numbers")
        message = f"this row sums to {float(total):.7g}, so each of its numbers was divided by that"
        self.notes.append(Note(message, self.span(row[0], row[-1])))
