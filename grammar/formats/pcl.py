"""This module reads TweetyProject's probabilistic conditionals (.pcl): `(B|A)[0.9]` or `(A)[0.3]`."""

from functools import cache
from typing import Any

from lark import Token

from plg.grammar.formats.reading import FormatReader
from plg.grammar.grounding import parse_number
from plg.semantics.errors import InputError
from plg.semantics.language.expressions import Number, Probability
from plg.semantics.language.formulas import Formula, Implies
from plg.semantics.language.statements import Comparison, Relation, Statement
from plg.semantics.language.theory import Theory

_SHAPE = "write `(B|A)[0.9]` or `(A)[0.3]`, with `&&`, `||` and `!` in formulas"
_WANTED = {
    "NAME": ("an atom, `!` or `(`", _SHAPE),
    "LPAR": ("a conditional", _SHAPE),
    "RPAR": ("a connective or `)`", _SHAPE),
    "PROBABILITY": ("a probability in square brackets", _SHAPE),
    "$END": ("the end of the line", "write one conditional a line"),
}


def read(text: str, file: str) -> Theory:
    reader = _PclReader(text, file)
    reader.read(reader.lines())
    if not reader.statements:
        raise InputError(f"{file} holds no conditionals", remedy=_SHAPE)
    return Theory(tuple(reader.statements))


class _PclReader(FormatReader):
    def __init__(self, text: str, file: str) -> None:
        super().__init__(text, file, "pcl.lark", _WANTED, {})
        self._value = cache(parse_number)

    def start(self, parts: list[Any]) -> None:
        *sides, bracketed = parts
        number = Token("NUMBER", bracketed[1:-1], bracketed.start_pos + 1)
        try:
            value = self._value(str(number))
        except InputError as error:
            raise self.error(number, error.message, error.remedy) from None
        if not 0 <= value <= 1:
            raise self.error(number, "a probability lies in [0, 1]", "write a number from 0 to 1")
        claim = Comparison((Probability(*sides), Number(value)), (Relation.EQUAL,))
        self.add(Statement(claim, None, True, self.line_span()))

    def implies(self, operands: list[Formula]) -> Formula:
        return self.nested(Implies(*self._pair(operands, "=>")))

    def iff(self, operands: list[Formula]) -> Formula:
        return super().iff(self._pair(operands, "<=>"))

    def _pair(self, operands: list[Formula], symbol: str) -> list[Formula]:
        if len(operands) > 2:
            raise InputError(f"a chain of `{symbol}` has no agreed reading", self.line_span(), "add brackets")
        return operands
