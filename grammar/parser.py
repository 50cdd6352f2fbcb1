"""This module parses .plg text with lark's LALR(1) parser for plg.lark.

It takes one statement at a time, so that a fault spoils no other statement.
"""

import re
import sys
from collections.abc import Iterator
from functools import cache
from itertools import islice
from pathlib import Path

from lark import Lark, UnexpectedToken

from plg.grammar.diagnosis import diagnose
from plg.grammar.source import Source, TooLarge
from plg.grammar.tokens import END, WORDS, Lexeme, LogicalLine, logical_lines, scan
from plg.grammar.words import terminal
from plg.semantics.errors import InputError

type Syntax = Lexeme | Phrase

CONTENT = frozenset({"NAME", "SYMBOL", "VALUE", "LABEL", "NUMBER", "STRING"})  # all others have one spelling
# These keep their operators as children.
_OPERATIONS = frozenset({"comparison", "sum", "product", "count", "shifted", "span", "test"})
MOST_LINES = 250_000
# After an unclosed bracket, the lines that it swallowed are scanned again. This bounds that work.
_MOST_RESCANNED = 500_000


class Phrase:
    """A phrase is what one rule matched. It spans its keywords and marks, but they are not its children.

    This does the work of lark's `propagate_positions`, which would double the time that parsing takes.
    """

    __slots__ = ("children", "end", "kind", "start")
    text = ""

    def __init__(self, rule: str, parts: list[Syntax]) -> None:
        if rule[0] == "_":  # lark moves these parts into the rule above
            self.children = parts
            return
        self.kind: str = str(rule)
        self.start: int = parts[0].start
        self.end: int = parts[-1].end
        self.children = children = []
        for part in parts:
            if type(part) is Phrase:
                children.append(part.children[0] if part.kind == "brackets" else part)
            elif part.kind in CONTENT or (
                self.kind in _OPERATIONS and part.kind not in ("(", ",", ")", "..")
            ):
                children.append(part)


def load_grammar(path: Path, **options: object) -> Lark:
    """Return an LALR(1) parser for a `.lark` file.

    lark keeps the compiled grammar as a pickle, by default in the shared temporary folder, where another
    user could plant one. So it goes beside the bytecode, and is compiled afresh if that cannot be written.
    """
    kept = path.with_name("__pycache__") / f"{path.name}.{sys.implementation.cache_tag}.pickle"
    return Lark(path.read_text(encoding="utf-8"), parser="lalr", cache=str(kept), **options)


@cache
def _language() -> tuple[Lark, dict[str, str]]:
    """Return the parser and its names for terminals, such as LPAR for `(`. Other formats may not need it."""
    lark = load_grammar(
        Path(__file__).with_name("plg.lark"),
        start=["statement", "asked", "lone_formula", "lone_number"],
        lexer="basic",
        keep_all_tokens=True,
        tree_class=Phrase,
    )
    return lark, {known.pattern.value: known.name for known in lark.terminals}


def tree(line: LogicalLine, start: str) -> Phrase | int:
    """Parse a line by the rule `start`, or return the index of the token at which it sticks.

    Each token that is taken gets its terminal as its kind.
    """
    lark, names = _language()
    parser = lark.parse_interactive(start=start)
    try:
        for index, token in enumerate(line.tokens):
            kind = token.kind
            if kind in WORDS or kind == "forall":
                kind = terminal(line, index, parser.choices())
            token.type = names.get(kind, kind)
            root: Phrase = parser.feed_token(token)
            token.kind = kind
    except UnexpectedToken:
        return index
    return root


def expected(line: LogicalLine, index: int, start: str = "statement") -> set[str]:
    """Return the terminals that may stand at this index of a line that `tree` has tried.

    The line is parsed again, as a failed step may have ruled out some ways to go on.
    """
    lark, names = _language()
    parser = lark.parse_interactive(start=start)
    try:
        for token in line.tokens[:index]:
            parser.feed_token(token)
    except UnexpectedToken:
        return set()
    kinds = {name: kind for kind, name in names.items()}
    return {kinds.get(name, name) for name in parser.accepts()}


def _fault(source: Source, line: LogicalLine, index: int, start: str) -> tuple[InputError, int]:
    return diagnose(source, line, index, start, expected(line, index, start))


def statements(source: Source) -> Iterator[tuple[LogicalLine, Phrase | InputError]]:
    """Yield each statement's tokens, with its syntax or what is wrong with it."""
    _check_length(source)
    position = rescanned = 0
    while rescanned < _MOST_RESCANNED and (line := scan(source.text, position)).tokens:
        position, parsed = line.end, tree(line, "statement")
        if isinstance(parsed, int):
            error, position = _fault(source, line, parsed, "statement")
            rescanned += line.end - position
        yield line, error if isinstance(parsed, int) else parsed


def _check_length(source: Source) -> None:
    """Refuse at once a text that would pass the limit on statements only after many seconds."""
    if source.text.count("\n") > MOST_LINES:
        for extra in islice(re.finditer(r"(?m)^[^\S\n]*+[^\s#]", source.text), MOST_LINES, None):
            message = f"the text passes the limit of {MOST_LINES:,} lines, not counting comments"
            raise TooLarge(message, source.span(*extra.span()), "split the theory")


def only(source: Source, start: str, wanted: str) -> Phrase:
    """Return the syntax of a text that holds just one query, formula or number."""
    line = scan(source.text, 0)
    if not line.tokens:
        raise InputError(f"expected {wanted}, but there is nothing here", source.span(0, 1))
    if isinstance(root := tree(line, start), int):
        raise _fault(source, line, root, start)[0]
    if more := scan(source.text, line.end).tokens:
        raise InputError(
            f"expected only {wanted}, but more follows", source.span(more[0].start, more[-1].end)
        )
    return root


def is_incomplete(text: str) -> bool:
    """Say whether a bracket is still open at the end of the text."""
    unclosed = next((line for line in logical_lines(Source(text, "<text>").text) if line.unclosed), None)
    return unclosed is not None and unclosed.tokens[-1].kind == END
