"""This module holds what the readers of other tools' formats share: lark's parser, formulas and faults."""

import re
from collections.abc import Iterable, Iterator, Mapping
from graphlib import TopologicalSorter
from pathlib import Path
from typing import Any
from unicodedata import normalize

from lark import Token, Transformer, UnexpectedInput

from plg.grammar.parser import load_grammar
from plg.grammar.source import MOST_ERRORS, Source, TooLarge, raise_all
from plg.grammar.spelling import quote
from plg.semantics import limits
from plg.semantics.errors import InputError, Note, Span
from plg.semantics.language import formulas as f
from plg.semantics.language.statements import Network, Statement

type Hints = Mapping[str, tuple[str, str]]

_BRACKETS = {"LPAR": 1, "_P": 1, "RPAR": -1}
_FOUND = re.compile(r"/\*|\w+|[<=>]+|.")
_LINE = re.compile(r"(?m)^[^\S\n]*+([^#\s].*)")


def network_of[V: f.RandomVariable](parents: Mapping[V, Iterable[V]]) -> Network:
    """Return the network in which each node has these parents. Raise graphlib's `CycleError` on a cycle."""
    nodes = tuple(TopologicalSorter(parents).static_order())
    return Network(nodes, tuple([(parent, child) for child in nodes for parent in parents[child]]))


class FormatReader(Transformer[Token, Any]):
    """A reader takes in one file. When lark has parsed a rule, it calls the method of that name."""

    lexer = "contextual"
    unit = "line"  # what is parsed at a time

    def __init__(self, text: str, file: str, grammar: str, wanted: Hints, slips: Hints) -> None:
        """The first terminal in `wanted` that could stand at a fault gives the words for it and a remedy.

        `slips` gives a whole message and a remedy for some of the things that may be found there.
        """
        self.source, self._wanted, self._slips = Source(normalize("NFC", text), file), wanted, slips
        self.statements: list[Statement] = []
        self.notes: list[Note] = []
        self.errors: list[InputError] = []
        self.atoms: dict[str, f.Formula] = {}
        self._offset = self._atom_count = 0
        self._lark = load_grammar(Path(__file__).with_name(grammar), lexer=self.lexer, transformer=self)

    def lines(self) -> Iterator[tuple[int, int]]:
        """Yield where each line starts and ends, but for blank ones and `#` comments."""
        return (line.span(1) for line in _LINE.finditer(self.source.text))

    def read(self, pieces: Iterable[tuple[int, int]]) -> None:
        """Parse each piece of the text, and raise their faults together."""
        for self._offset, end in pieces:
            try:
                self._parse(self.source.text[self._offset : end].rstrip())
            except InputError as error:
                self.errors.append(error)
                if isinstance(error, TooLarge) or len(self.errors) == MOST_ERRORS:
                    break
        raise_all(self.errors)

    def _parse(self, text: str) -> None:
        parser, depth = self._lark.parse_interactive(text), 0
        try:
            for self.latest in parser.iter_parse():
                if step := _BRACKETS.get(self.latest.type):
                    depth += step
                    self._check_depth(depth - 1)  # the outermost bracket is no part of a formula
            parser.feed_token(Token("$END", "", len(text)))
        except UnexpectedInput as fault:
            raise self._unexpected(text, fault.pos_in_stream or 0, parser.accepts()) from None

    def _unexpected(self, text: str, position: int, accepted: set[str]) -> InputError:
        match = _FOUND.match(text, position)
        self.latest = found = Token("FOUND", match[0] if match else "", position)
        if not found.isprintable():
            return self.error(found, "there is an invisible character here", "remove it")
        wanted, remedy = next(words for terminal, words in self._wanted.items() if terminal in accepted)
        message = f"expected {wanted}, but found {quote(found) if found else f'the end of the {self.unit}'}"
        return self.error(found, *self._slips.get(found, (message, remedy)))

    def position(self, token: Token) -> int:
        return self._offset + (token.start_pos or 0)

    def span(self, first: Token, last: Token | None = None) -> Span:
        last = last or first
        return self.source.span(self.position(first), self.position(last) + len(last))

    def line_span(self) -> Span:
        return self.span(Token("START", "", 0), self.latest)

    def error(self, token: Token, message: str, remedy: str = "") -> InputError:
        return InputError(message, self.span(token), remedy)

    def check_size(self, count: int, limit: int, things: str) -> None:
        if count > limit:
            message = f"this file passes the limit of {limit:,} {things}"
            raise TooLarge(message, self.span(self.latest), "split it")

    def add(self, statement: Statement) -> None:
        self.statements.append(statement)
        self.check_size(len(self.statements), limits.GROUND_STATEMENTS, "statements")

    def _check_depth(self, depth: int) -> None:
        if depth > limits.NESTING:
            message = f"this is nested deeper than the limit of {limits.NESTING}"
            raise self.error(self.latest, message, "flatten it")

    def nested(self, formula: f.Formula) -> f.Formula:
        self._check_depth(formula.depth)
        return formula

    def name(self, token: Token) -> str:
        """Return a name without its quotation marks, if .plg can write it."""
        name = token[1:-1] if token.type == "QUOTED" else str(token)
        if not name.strip() or "`" in name or not name.isprintable():
            raise self.error(token, "a name cannot be empty, or hold a backtick or control character")
        return name

    def atom(self, tokens: list[Token]) -> f.Formula:
        self._atom_count += 1
        self.check_size(self._atom_count, limits.GROUND_FORMULA_NODES, "uses of atoms")
        spelling = str(tokens[0])
        return self.atoms.get(spelling) or self.atoms.setdefault(spelling, f.Atom(self.name(tokens[0])))

    def true(self, _: list[Token]) -> f.Formula:
        return f.TRUE

    def false(self, _: list[Token]) -> f.Formula:
        return f.FALSE

    def negation(self, operands: list[f.Formula]) -> f.Formula:
        return self.nested(f.negate(*operands))

    def conjunction(self, operands: list[f.Formula]) -> f.Formula:
        return self.nested(f.And(tuple(operands)))

    def disjunction(self, operands: list[f.Formula]) -> f.Formula:
        return self.nested(f.Or(tuple(operands)))

    def xor(self, operands: list[f.Formula]) -> f.Formula:
        return self.nested(f.Xor(tuple(operands)))

    def iff(self, operands: list[f.Formula]) -> f.Formula:
        return self.nested(f.Iff(*operands))
