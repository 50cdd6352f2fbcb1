"""The lexer cuts text into statements, and statements into tokens."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, Self
from unicodedata import normalize

from lark import Token

from plg.semantics import limits

# Each symbol of the grammar, and the other ways to type it.
_SPELLINGS = {
    "not": "! ~ ¬",
    "and": "& && ∧",
    "or": "∨",
    "xor": "⊕ ⊻",
    "true": "⊤",
    "false": "⊥",
    "forall": "∀",
    "exists": "∃",
    "in": "∈",
    "->": "-> → ⟶ ⇒ −> –>",
    "<->": "<-> ↔ ⟷ ⇔",
    "~>": "~> ⇝ ↝",
    "=": "= ==",
    "!=": "!= ≠",
    "<=": "<= ≤ ⩽ ≦",
    ">=": ">= ≥ ⩾ ≧",
    "-": "- − –",
    "±": "± +- +− +– +/- +/− +/–",
    "*": "* × ⋅ ∗ ·",
    "/": "/ ÷ ⁄ ∕",
    "|": "| ∣",
    "..": "..",
    **{symbol: symbol for symbol in "()[]{},:;.+<>^"},
}
SYMBOLS = {spelling: symbol for symbol, spellings in _SPELLINGS.items() for spelling in spellings.split()}
CLOSERS = {"(": ")", "[": "]", "{": "}"}
END = "$END"  # as lark names it
MOST_TOKENS = 1_000_000  # in one statement

_INVISIBLE = "\u200b\u2060\ufeff"
_SPACE = rf"(?:[^\S\n]|[{_INVISIBLE}])"
# Combining marks are not `\w`, so a word takes all but spaces and symbols, and is checked afterwards.
_FOREIGN_SYMBOLS = "".join(s for s in SYMBOLS if len(s) == 1 and not s.isascii() and s != "·")
_LETTER = rf"[^\x00-/:-@\[-^`{{-\x7f\s{_INVISIBLE}{_FOREIGN_SYMBOLS}“”‘’]"
# A raised dot between digits is a decimal point, but not in a product such as `2·0.3` or `1/2·1/3`.
_RAISED_POINT = r"0[·⋅][0-9]++(?!\.[0-9])|(?<![/·⋅])[0-9]++[·⋅][0-9]++(?![./·⋅][0-9])"
_PATTERNS = {
    "word": rf"(?![0-9·]){_LETTER}+",
    # A point that ends the statement is not part of the number.
    "number": rf"(?>(?:{_RAISED_POINT}|[0-9]+(?:\.(?!{_SPACE}*[\n#;.])[0-9]*)?|\.[0-9]+)"
    r"(?:[eE][-+−–]?[0-9]+)?)"
    rf"(?:{_SPACE}*%|(?!\w))",
    "symbol": "|".join(map(re.escape, sorted((s for s in SYMBOLS if len(s) > 1), key=len, reverse=True)))
    + f"|[{re.escape(''.join(s for s in SYMBOLS if len(s) == 1))}]",
    "newline": r"\n",
    "comment": r"#[^\n]*",
    "quoted": r"`[^`\x00-\x1f\x7f-\x9f\ud800-\udfff]+`",  # a control character would act on the terminal
    "code": r"[0-9][\w.]*\w",  # such as `2nd`: a value, but no name or number
    "STRING": r""""[^"\n]*"|'[^'\n]*'|“[^“”\n]*”|‘[^‘’\n]*’""",
    "stray": r".",
}
_TOKEN = re.compile(_SPACE + "*+(?:" + "|".join(f"(?P<{k}>{p})" for k, p in _PATTERNS.items()) + ")")


class Lexeme(Token):
    """A lexeme is a token of lark's with its offsets in the text. It is also a leaf of the syntax tree.

    `kind` is the terminal as the grammar spells it. lark's own constructor is slow, so this one replaces it.
    """

    __slots__ = ("end", "kind", "start", "text")
    kind: str
    start: int
    end: int
    text: str
    children: Sequence[Any] = ()

    def __new__(cls, kind: str, start: int, end: int, text: str) -> Self:
        self = str.__new__(cls, text)
        self.kind, self.start, self.end, self.text = kind, start, end, text
        return self


class Field(Lexeme):
    """A field such as `row.low` names a cell of a table. To the parser it is one word."""

    __slots__ = ("heading", "row")
    row: str
    heading: str  # of the column


def _with_fields(tokens: list[Lexeme]) -> list[Lexeme]:
    """Join each word, point and word that touch, once an `in` may have bound the first to a row."""
    joined: list[Lexeme] = []
    binds = False
    for token in tokens:
        row = joined[-2] if binds and token.kind in _NAMES and joined[-1].kind == "." else None
        if row and row.kind in _NAMES and row.end + 1 == token.start and not isinstance(row, Field):
            field = Field("quoted", row.start, token.end, f"{row.text}.{token.text}")
            field.row, field.heading = row.text, token.text
            joined[-2:] = [field]
            continue
        binds = binds or token.kind == "in" or token.text.lower() == "in"
        joined.append(token)
    return joined


class LogicalLine(NamedTuple):
    """A logical line holds one statement's tokens. The last is END, or names the limit that it passed."""

    tokens: list[Lexeme]
    end: int  # where the next statement begins
    is_rule: bool
    unclosed: bool


def scan(text: str, position: int) -> LogicalLine:
    """Return the first statement at or after `position`. It has no tokens if there is none."""
    tokens: list[Lexeme] = []
    brackets: list[str] = []
    is_rule, has_point, line_broke, last, end = False, False, False, END, len(text)
    for match in _TOKEN.finditer(text, position):
        kind = match.lastgroup or ""
        start, stop = match.span(kind)
        spelling = text[start:stop]
        if kind == "symbol":
            kind = SYMBOLS[spelling]
            has_point = has_point or kind == "."
            if kind in CLOSERS:
                brackets.append(kind)
                if len(brackets) > limits.NESTING:
                    last = "too deep"
                    break
            elif brackets:
                if kind in ")]}":
                    brackets.pop()
                elif kind == ";" and brackets[-1] == "{":
                    kind = ","
            elif kind == "~>":
                is_rule = True
        elif kind == "word":
            if not spelling.isascii():
                spelling = normalize("NFC", spelling)
                kind = "word" if spelling.isidentifier() else "stray"
        elif kind == "quoted" or kind == "code":
            spelling = normalize("NFC", spelling.strip("`"))
        elif kind == "STRING":
            spelling = spelling[1:-1]
        elif kind == "comment":
            continue
        if kind == "newline" or (kind == ";" and not brackets):
            if brackets:
                line_broke = brackets[-1] == "{" and tokens[-1].kind in _ITEM_ENDS
            elif tokens:
                end = stop
                break
            continue
        if line_broke:  # in braces, a new line does for a comma
            if kind in _ITEM_STARTS:
                tokens.append(Lexeme(",", tokens[-1].end, tokens[-1].end, ""))
            line_broke = False
        tokens.append(Lexeme(kind, start, stop, spelling))
        if len(tokens) > MOST_TOKENS:
            last = "too long"
            break
    if has_point:
        tokens = _with_fields(tokens)
    if last != END:
        tokens.append(Lexeme(last, start, stop, spelling))
        return LogicalLine(tokens, text.index("\n", start) + 1, is_rule, bool(brackets))
    if len(tokens) > 1 and tokens[-1].kind == ".":
        tokens.pop()
    if tokens:
        tokens.append(Lexeme(END, tokens[-1].end, tokens[-1].end, ""))
    return LogicalLine(tokens, end, is_rule, bool(brackets))


def logical_lines(text: str) -> Iterator[LogicalLine]:
    """Yield the tokens of each statement."""
    position = 0
    while (line := scan(text, position)).tokens:
        yield line
        position = line.end


WORDS = frozenset({"word", "quoted", "number", "code"})
_NAMES = ("word", "quoted")
_ITEM_STARTS, _ITEM_ENDS = WORDS | {"{", "-"}, WORDS | {")", "}"}
