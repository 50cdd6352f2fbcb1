"""Cuts text into statements, and statements into tokens."""

import re
from collections.abc import Sequence
from typing import NamedTuple
from unicodedata import normalize

from plg.grammar.tables import END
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
    **{symbol: symbol for symbol in "()[]{},:;.+<>"},
}
SYMBOLS = {spelling: symbol for symbol, spellings in _SPELLINGS.items() for spelling in spellings.split()}
CLOSERS = {"(": ")", "[": "]", "{": "}"}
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


class Node:
    """A token, or a piece of syntax made of other nodes. `start` and `end` are offsets in the text."""

    __slots__ = ("children", "end", "kind", "start", "text")

    def __init__(self, kind: str, start: int, end: int, text: str, children: Sequence[Node] = ()) -> None:
        self.kind = kind
        self.start = start
        self.end = end
        self.text = text
        self.children = children


class Line(NamedTuple):
    """One statement's tokens. The last is END, or else says which limit the statement passed."""

    tokens: list[Node]
    end: int  # where the next statement begins
    is_rule: bool
    unclosed: bool


def scan(text: str, position: int) -> Line:
    """The first statement at or after `position`. It has no tokens if there is none."""
    tokens: list[Node] = []
    brackets: list[str] = []
    is_rule, line_broke, last, end = False, False, END, len(text)
    for match in _TOKEN.finditer(text, position):
        kind = match.lastgroup or ""
        start, stop = match.span(kind)
        spelling = text[start:stop]
        if kind == "symbol":
            kind = SYMBOLS[spelling]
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
                tokens.append(Node(",", tokens[-1].end, tokens[-1].end, ""))
            line_broke = False
        tokens.append(Node(kind, start, stop, spelling))
        if len(tokens) > MOST_TOKENS:
            last = "too long"
            break
    if last != END:
        tokens.append(Node(last, start, stop, spelling))
        return Line(tokens, text.index("\n", start) + 1, is_rule, bool(brackets))
    if len(tokens) > 1 and tokens[-1].kind == ".":
        tokens.pop()
    if tokens:
        tokens.append(Node(END, tokens[-1].end, tokens[-1].end, ""))
    return Line(tokens, end, is_rule, bool(brackets))


WORDS = frozenset({"word", "quoted", "number", "code"})
_ITEM_STARTS, _ITEM_ENDS = WORDS | {"{"}, WORDS | {")", "}"}
