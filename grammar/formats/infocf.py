"""This module reads InfOCF's belief bases (.cl) and query lists (.clq).

`(B|A)` is the rule `A ~> B`. The format has no facts, so we follow its convention for weakly consistent
bases: `(Bottom|A)` says that `A` is impossible.
"""

import re
from collections.abc import Iterator
from typing import Any

from lark import Token

from plg.grammar.formats.reading import FormatReader
from plg.grammar.spelling import did_you_mean, quote
from plg.semantics.errors import InputError, Note
from plg.semantics.language import formulas as f
from plg.semantics.language.statements import Fact, Query, Rule, Statement
from plg.semantics.language.theory import Theory

_SHAPE = "a base is `signature`, its atoms, `conditionals`, then `name{ (B|A), ... }`"
_CONDITIONAL = "write `(B|A)`, with `!` for not, `,` for and, `;` for or"
_WANTED = {
    "SIGNATURE": ("`signature`", _SHAPE),
    "BANG": ("an atom, `!` or `(`", _CONDITIONAL),
    "VBAR": ("`|`", f"{_CONDITIONAL}; a rule with no condition is `(B|Top)`"),
    "RPAR": ("`)`", _CONDITIONAL),
    "RBRACE": ("a conditional or `}`", _CONDITIONAL),
    "LPAR": ("a conditional", _CONDITIONAL),
    "CONDITIONALS": ("`conditionals`", _SHAPE),
    "LBRACE": ("`{`", _SHAPE),
    "$END": ("the end of the file", "keep one base in each file"),
}
_SLIPS = {"/*": ("this comment is never closed", "end it with `*/`")}
_OPENING = re.compile(r"(?m)//.*|/\*(?s:.*?)(?:\*/|\Z)|^[^\S\n]*(\()")
_MOST_GUESSES = 10


def read(text: str, file: str) -> Theory:
    reader = _InfocfReader(text, file)
    reader.read(reader.pieces())
    if reader.statements and not reader.is_base:
        remedy = "give it with --queries, beside its base"
        raise InputError("this is a list of queries, not a base", reader.statements[0].span, remedy)
    if not reader.is_base:
        raise InputError("expected `signature`, but the file is empty", reader.source.span(0, 0), _SHAPE)
    return Theory(tuple(map(_fact_or_rule, reader.statements)), notes=tuple(reader.notes))


def read_queries(text: str, file: str) -> Theory:
    """Return a theory that only asks: a list of conditionals, or the conditionals of a whole base."""
    reader = _InfocfReader(text, file)
    reader.read(reader.pieces())
    return Theory(queries=tuple([Query(asked.claim, span=asked.span) for asked in reader.statements]))


def _fact_or_rule(statement: Statement) -> Statement:
    if isinstance(rule := statement.claim, Rule) and rule.consequent == f.FALSE:
        return Statement(Fact(f.negate(rule.antecedent)), span=statement.span)
    return statement


class _InfocfReader(FormatReader):
    unit = "file"

    def __init__(self, text: str, file: str) -> None:
        super().__init__(text, file, "infocf.lark", _WANTED, _SLIPS)
        self.is_base = False
        self._signature: set[str] | None = None

    def pieces(self) -> Iterator[tuple[int, int]]:
        """Yield the whole text, and after each fault the rest from the next line that opens a conditional."""
        text, start, faults = self.source.text, 0, 0
        yield start, len(text)
        while len(self.errors) > faults:
            faults, position = len(self.errors), max(self.position(self.latest), start + 1)
            openings = (match.start(1) for match in _OPENING.finditer(text, start))
            if start := next((opening for opening in openings if opening >= position), 0):
                yield start, closing if (closing := text.rfind("}")) > start else len(text)

    def head(self, _: list[Token]) -> None:
        self.is_base = True

    def signature(self, names: list[Token]) -> None:
        self._signature = set(map(str, names))

    def conditional(self, parts: list[Any]) -> None:
        opening, consequent, antecedent = parts
        self.add(Statement(Rule(antecedent, consequent), None, True, self.span(opening)))

    def atom(self, tokens: list[Token]) -> f.Formula:
        name, signature = str(tokens[0]), self._signature
        if name not in self.atoms and signature is not None and name not in signature:
            guess = did_you_mean(name, signature) if len(self.notes) < _MOST_GUESSES else ""
            message = f"{quote(name)} is not in the signature; {guess or 'it is read as a new atom'}"
            self.notes.append(Note(message, self.span(tokens[0])))
        return super().atom(tokens)

    def conjunction(self, operands: list[f.Formula]) -> f.Formula:
        return self.nested(f.conjoin(*operands))

    def disjunction(self, operands: list[f.Formula]) -> f.Formula:
        return self.nested(f.disjoin(*operands))
