"""This Pygments lexer for .plg asks the parser, so an atom called `default` is coloured as an atom."""

import re
from collections.abc import Iterator

from pygments.lexer import Lexer
from pygments.token import Comment, Error, Keyword, Name, Number, Operator, Punctuation, String, Whitespace
from pygments.token import _TokenType as TokenType

from plg.grammar.parser import tree
from plg.grammar.tokens import SYMBOLS, Lexeme, logical_lines
from plg.grammar.words import COUNTING, KEYWORDS

_STYLES: dict[str, TokenType] = {
    **dict.fromkeys(SYMBOLS.values(), Operator),
    **dict.fromkeys([*KEYWORDS.values(), "_FOR_EACH"], Keyword),
    **dict.fromkeys("()[]{},:;.", Punctuation),
    **dict.fromkeys(["not", "and", "or", "xor"], Operator.Word),
    **dict.fromkeys(["true", "false"], Keyword.Constant),
    **dict.fromkeys(["P", "E", "ci", "exp", "indep", *COUNTING], Name.Builtin),
    **dict.fromkeys(["NUMBER", "number"], Number),
    "LABEL": Name.Label,
    "SYMBOL": Name.Variable,
    "VALUE": Name.Constant,
    "STRING": String,
    "stray": Error,
}
_BETWEEN_TOKENS = re.compile(r"(#.*)|([.;])|[^#.;]+")


class PlgLexer(Lexer):
    name = "plg"
    aliases = ["plg"]  # noqa: RUF012 - Pygments declares these as lists
    filenames = ["*.plg"]  # noqa: RUF012
    mimetypes = ["text/x-plg"]  # noqa: RUF012

    def get_tokens_unprocessed(self, text: str) -> Iterator[tuple[int, TokenType, str]]:
        position = 0
        for token in _tokens(text + "\n"):
            yield from _between(text, position, token.start)
            yield token.start, _STYLES.get(token.kind, Name), text[token.start : token.end]
            position = token.end
        yield from _between(text, position, len(text))


def _tokens(text: str) -> Iterator[Lexeme]:
    end = 0
    for line in logical_lines(text):
        tree(line, "statement")  # a line that is still being typed is coloured as far as it goes
        for token in line.tokens:
            if end <= token.start < token.end:
                yield token
                end = token.end


def _between(text: str, start: int, end: int) -> Iterator[tuple[int, TokenType, str]]:
    for match in _BETWEEN_TOKENS.finditer(text, start, end):
        yield match.start(), Comment.Single if match[1] else Punctuation if match[2] else Whitespace, match[0]
