"""This module feeds one statement's tokens to lark's LALR(1) parser for plg.lark."""

from pathlib import Path

from lark import UnexpectedToken

from plg.grammar.grammars import load_grammar
from plg.grammar.tokens import WORDS, Lexeme, LogicalLine
from plg.grammar.words import terminal

type Syntax = Lexeme | Phrase

CONTENT = frozenset({"NAME", "SYMBOL", "VALUE", "LABEL", "NUMBER", "STRING"})  # all others have one spelling
_OPERATIONS = frozenset({"comparison", "sum", "product", "count"})  # these keep their operators as children


class Stuck(Exception):
    """No statement goes on with the token at `index`."""

    def __init__(self, index: int) -> None:
        self.index = index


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
            elif part.kind in CONTENT or (self.kind in _OPERATIONS and part.kind not in "(,)"):
                children.append(part)


_LARK = load_grammar(
    Path(__file__).with_name("plg.lark"),
    start=["statement", "asked", "lone_formula", "lone_number"],
    lexer="basic",
    keep_all_tokens=True,
    tree_class=Phrase,
)
_NAMES = {known.pattern.value: known.name for known in _LARK.terminals}  # such as LPAR for `(`
_KINDS = {name: kind for kind, name in _NAMES.items()}


def tree(line: LogicalLine, start: str) -> Phrase:
    """Parse a line by the rule `start`. Each token that is taken gets its terminal as its kind."""
    parser = _LARK.parse_interactive(start=start)
    try:
        for index, token in enumerate(line.tokens):
            kind = token.kind
            if kind in WORDS or kind == "forall":
                kind = terminal(line, index, parser.choices())
            token.type = _NAMES.get(kind, kind)
            root: Phrase = parser.feed_token(token)
            token.kind = kind
    except UnexpectedToken:
        raise Stuck(index) from None
    return root


def continuations(taken: list[Lexeme], start: str) -> set[str]:
    """Return the kinds of token that could follow those that `tree` has taken."""
    parser = _LARK.parse_interactive(start=start)
    for token in taken:
        parser.feed_token(token)
    return {_KINDS.get(name, name) for name in parser.accepts()}
