"""This module lays out .plg text, for `plg fmt`.

It works on the tokens as the parser read them, and changes only spaces and the spelling of keywords and
symbols. Names, numbers, brackets, comments and line breaks stay, so the meaning does too.
"""

from itertools import groupby, islice

from plg.grammar.parser import CONTENT, statements
from plg.grammar.source import MOST_ERRORS, Source, raise_all
from plg.grammar.tokens import CLOSERS, Lexeme, scan
from plg.grammar.words import COUNTING
from plg.semantics.errors import InputError

_INDENT = "  "
_LONGEST_ALIGNED = 72  # a longer line does not push its neighbours' comments to the right
_AS_WRITTEN = CONTENT | {"±"}
_CALLED = COUNTING | {"NAME", "P", "E", "ci", "indep"}
_ENDS_A_TERM = ("NUMBER", "SYMBOL", "VALUE", ")")


def format_text(text: str, file: str = "<text>") -> str:
    """Return the text in the standard layout. Raise `InputError` if its syntax is wrong."""
    source = Source(text, file)
    page = _Page(source.text)
    parsed = statements(source)
    for line, syntax in parsed:
        if isinstance(syntax, InputError):
            others = (other for _, other in parsed if isinstance(other, InputError))
            raise_all([syntax, *islice(others, MOST_ERRORS - 1)])
        page.add(line.tokens[:-1])
    return page.finish()


def _is_fraction(tokens: list[Lexeme], bar: int) -> bool:
    """Say whether whole numbers close up, as in `2/3`. They do not where `x / 2/3` would mislead."""
    if tokens[bar].kind != "/" or (bar > 1 and tokens[bar - 2].kind == "/"):
        return False
    return all(
        token.kind == "NUMBER" and token.text.isdigit() for token in (tokens[bar - 1], tokens[bar + 1])
    )


class _Page:
    def __init__(self, text: str) -> None:
        self._text, self._position = text, 0
        self._lines: list[tuple[str, str]] = []  # code, and its comment
        self._pieces: list[str] = []
        self._padded: list[bool] = []  # for each open bracket, whether a space stands inside it

    def add(self, statement: list[Lexeme]) -> None:
        tokens = [token for token in statement if token.end > token.start]  # without the implied commas
        for index, token in enumerate(tokens):
            self._skip_to(token.start)
            if index == 0 and self._pieces:
                self._end_line("")
            padded = self._padded.pop() if token.kind in CLOSERS.values() else False
            if not self._pieces:
                self._pieces.append(_INDENT * len(self._padded))
            elif self._is_spaced(tokens, index, padded):
                self._pieces.append(" ")
            if token.kind in CLOSERS:
                self._padded.append(index > 0 and tokens[index - 1].kind == "network")
            self._pieces.append(self._spelling(token))
            self._position = token.end

    def _spelling(self, token: Lexeme) -> str:
        if token.kind in _AS_WRITTEN:
            return self._text[token.start : token.end]
        return "forall" if token.kind == "_FOR_EACH" else token.kind

    def _is_spaced(self, tokens: list[Lexeme], index: int, closes_padded: bool) -> bool:
        left, right = tokens[index - 1].kind, tokens[index].kind
        before = tokens[index - 2].kind if index > 1 else ""
        if right in CLOSERS.values():
            return closes_padded
        if left in CLOSERS:
            return self._padded[-1]
        if right in (",", ":", "^", "..") or left in ("^", "..") or (right == "(" and left in _CALLED):
            return False
        if left in ("+", "-"):
            return before in _ENDS_A_TERM or (left, right) == ("+", "-")
        return not _is_fraction(tokens, index - 1) and not _is_fraction(tokens, index)

    def _skip_to(self, position: int) -> None:
        """Take over the line breaks and comments that lie between two tokens."""
        for rest in self._text[self._position : position].split("\n")[:-1]:
            self._end_line("".join(rest.partition("#")[1:]).rstrip())

    def _end_line(self, comment: str) -> None:
        if comment and not self._pieces:
            self._lines.append((_INDENT * len(self._padded) + comment, ""))
        else:
            self._lines.append(("".join(self._pieces), comment))
        self._pieces = []

    def finish(self) -> str:
        self._skip_to(len(self._text))
        lines = []
        for _, group in groupby(self._lines, key=lambda line: bool(line[1])):
            run = list(group)
            width = max([len(code) for code, _ in run if len(code) <= _LONGEST_ALIGNED], default=0)
            lines += [f"{code:{width}}  {comment}" if comment else code for code, comment in run]
        text = "\n".join(lines).strip("\n")
        return text and text + "\n"


def one_line(text: str) -> str:
    """Put a statement that runs over several lines on one, without its comments."""
    pieces: list[str] = []
    end = 0
    for token in scan(text + "\n", 0).tokens[:-1]:
        gap = " " if token.start > end and pieces[-1:] != ["("] and token.kind != ")" else ""
        pieces += gap, text[token.start : token.end] or ","
        end = token.end
    return "".join(pieces)
