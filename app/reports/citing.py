"""Statements and formulas are cited in the user's own names, with their labels and lines."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from os.path import basename

from plg.semantics.errors import Note, Span
from plg.semantics.language.expressions import Expression, expression_text
from plg.semantics.language.formulas import Formula, event_text
from plg.semantics.language.notation import name_text
from plg.semantics.language.statements import Statement, claim_text
from plg.semantics.language.theory import Theory
from plg.settings import CITED_LETTERS, DROPPED_NAMED


class Citer:
    def __init__(self, theory: Theory) -> None:
        self.names = theory.names
        files = {s.span.file for s in theory.outline if s.span}
        distinct = len(set(map(basename, files))) == len(files)
        self._files = {file: f"{basename(file) if distinct else file}, " for file in files if len(files) > 1}

    def line(self, span: Span | None) -> str:
        return f"{self._files.get(span.file, '')}line {span.line}" if span else ""

    def place(self, statement: Statement) -> str:
        line, label = self.line(statement.span), statement.label and name_text(statement.label)
        return f"{label} ({line})" if label and line else label or line or self.claim(statement)

    def claim(self, statement: Statement) -> str:
        return shortened(claim_text(statement.claim, self.names))

    def expression(self, expression: Expression) -> str:
        return shortened(expression_text(expression, self.names))

    def event(self, formula: Formula) -> str:
        return shortened(event_text(formula, self.names))

    def listing(self, statements: Iterable[Statement]) -> list[str]:
        return columns([(self.claim(statement), self.place(statement)) for statement in statements])


def dropped_notes(dropped: Iterable[Statement], theory: Theory) -> Iterator[Note]:
    """One note serves all the instances of a line, since a `forall` may drop thousands."""
    cite = Citer(theory)
    for span, group in groupby(dropped, lambda statement: statement.span):
        statements = list(group)
        names = [cite.claim(statement) for statement in statements[:DROPPED_NAMED]]
        if more := len(statements) - len(names):
            names.append(f"and {more:,} more")
        yield Note(f"dropped, as the condition is impossible: {'; '.join(names)}", span)


def shortened(text: str, most: int = CITED_LETTERS) -> str:
    """A long text loses its middle, since the end holds the condition or the number."""
    kept = (most - 5) // 2
    return text if len(text) <= most else f"{text[:kept]} ... {text[-kept:]}"


def columns(rows: Sequence[Sequence[str]]) -> list[str]:
    """Return indented lines, with the cells of each column under one another."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    cells = [[cell.ljust(width) for cell, width in zip(row, widths, strict=True) if width] for row in rows]
    return [f"  {'   '.join(row)}".rstrip() for row in cells]
