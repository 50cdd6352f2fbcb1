"""This module makes the report of `plg run --for`: the table as it was read, with the answers added."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import Any

from plg.grammar.tables import Table
from plg.questions import answered_under
from plg.reports.plain import brief_text, printable
from plg.reports.records import Record
from plg.reports.report import Report, data_rows
from plg.reports.results import Result, Results
from plg.reports.tables import TextTable, table_text
from plg.semantics.errors import InputError, Note
from plg.semantics.language.expressions import Expression
from plg.semantics.language.statements import Query

type RowOutcomes = (
    tuple[Result | InputError, ...] | InputError
)  # for each query and semantics, or the row's fault


@dataclass(frozen=True, repr=False)
class CaseAnswers(Report):
    table: Table
    queries: tuple[Query, ...]
    outcomes: tuple[RowOutcomes, ...]
    notes: tuple[Note, ...] = ()
    frame: Any = None  # the narwhals frame that the table came from, if any

    @property
    def results(self) -> tuple[Results, ...]:
        """These are each row's answers. A row with a fault has fewer, or none."""
        return tuple([Results(a for a in _each(row) if isinstance(a, Result)) for row in self.outcomes])

    @cached_property
    def errors(self) -> tuple[str | None, ...]:
        faults = [next((a for a in _each(row) if isinstance(a, InputError)), None) for row in self.outcomes]
        return tuple(["; ".join(filter(None, (f.message, f.remedy))) if f else None for f in faults])

    def _tasks(self) -> Iterator[tuple[str, Query, str]]:
        """Yield the stem of the titles for each query and semantics."""
        for query in self.queries:
            name = f"{query.label}_" if self._is_labelled(query) else f"{query} "
            for under in answered_under(query):
                yield name * (len(self.queries) > 1) + under, query, under

    def _is_labelled(self, query: Query) -> bool:
        return bool(query.label) and sum(other.label == query.label for other in self.queries) == 1

    def _column(self, place: int, key: str) -> list[Any]:
        cells: dict[int, Any] = {}  # by identity, as equal rows share their answers
        for row in self.outcomes:
            if id(row) not in cells:
                found = row[place] if isinstance(row, tuple) else row
                cells[id(row)] = (
                    _cell(found, key) if isinstance(found, Result) else "error" * (key == "status") or None
                )
        return [cells[id(row)] for row in self.outcomes]

    def _added(self) -> dict[str, list[Any]]:
        columns = []
        for place, (stem, query, under) in enumerate(self._tasks()):
            keys = ["lower", "upper"] if isinstance(query.target, Expression) else ["holds"]
            keys += ["status", *["extensions", "answer"] * (under == "mci")]
            columns += [(f"{stem}_{key}", self._column(place, key)) for key in keys]
        columns.append(("error", list(self.errors)))
        titles = _distinct([*self.table.header, *(title for title, _ in columns)])[len(self.table.header) :]
        return dict(zip(titles, (cells for _, cells in columns), strict=True))

    def columns(self) -> dict[str, list[Any]]:
        table = self.table
        kept = {
            title: [row.cells[at] for row in table.rows] for at, title in enumerate(_distinct(table.header))
        }
        return kept | self._added()

    def to_frame(self, library: str | None = None) -> Any:
        from plg.frames import extended_frame

        if self.frame is None or library not in (None, self.frame.implementation.value):
            return super().to_frame(library)
        return extended_frame(self.frame, self._added())

    def as_dict(self) -> Record:
        records = {
            id(row): [a.as_dict() for a in _each(row) if isinstance(a, Result)] for row in self._kinds()
        }
        titles = _distinct(self.table.header)
        rows = [
            {
                "row": row.number,
                "cells": dict(zip(titles, row.cells, strict=True)),
                "results": records[id(found)],
            }
            | ({"error": error} if error else {})
            for row, found, error in zip(self.table.rows, self.outcomes, self.errors, strict=True)
        ]
        return {"rows": rows}

    def _kinds(self) -> list[RowOutcomes]:
        return list({id(row): row for row in self.outcomes}.values())

    def _tables(self) -> list[TextTable]:
        added = {stem: self._column(place, "answer") for place, (stem, _, _) in enumerate(self._tasks())}
        added |= {"error": list(self.errors)} if any(self.errors) else {}
        rows = [
            [*row.cells, *(cells[at] or "" for cells in added.values())]
            for at, row in enumerate(self.table.rows)
        ]
        return [TextTable([*self.table.header, *added], rows, "; ".join(map(str, self.queries)))]

    def _text(self) -> str:
        return printable(table_text(self._tables()[0]))


def _each(row: RowOutcomes) -> tuple[Result | InputError, ...]:
    return row if isinstance(row, tuple) else (row,)


def _cell(result: Result, key: str) -> object:
    if key == "answer":
        return brief_text(result)
    return len(result.extensions) if key == "extensions" else next(data_rows(result)).get(key)


def _distinct(titles: list[str] | tuple[str, ...]) -> list[str]:
    """Number each title that repeats an earlier one, so that no column is lost."""
    taken: dict[str, None] = {}
    for title in titles:
        taken[next(t for n in count(1) if (t := f"{title}_{n}" if n > 1 else title) not in taken)] = None
    return list(taken)
