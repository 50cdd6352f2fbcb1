"""This module finds what the editor shows about a theory, as plain data that can leave a process."""

from collections.abc import Iterator
from dataclasses import replace
from enum import IntEnum
from itertools import zip_longest
from typing import NamedTuple

from plg.api import KnowledgeBase
from plg.questions import answered_under, compared_under
from plg.reports.clashes import Diagnosis
from plg.reports.plain import brief_text, headline, query_text
from plg.semantics.errors import InputError, InputErrors, Note, Span
from plg.semantics.evidence.answers import InconsistentTheory
from plg.semantics.language.statements import Query
from plg.settings import EDITOR_INSTANCES
from plg.spelling import unmentioned_notes


class Severity(IntEnum):
    """These are the protocol's numbers."""

    ERROR = 1
    WARNING = 2
    NOTE = 3


class Remark(NamedTuple):
    severity: Severity
    message: str
    span: Span | None


class Reply(NamedTuple):
    """A reply is one query's answer under one semantics. `brief` is empty if the semantics refused it."""

    span: Span
    instance: int  # among the queries that one `forall` makes
    instances: int
    query: str
    under: str
    brief: str
    full: str


class Replacement(NamedTuple):
    """A replacement has the lines that stand for the statements at `spans`, which start on one line."""

    spans: tuple[Span, ...]
    lines: tuple[str, ...]
    whole_line: bool


class Clash(NamedTuple):
    message: str
    spans: tuple[Span, ...]
    repair: tuple[Replacement, ...]


type Finding = Remark | Reply | Clash


def faults(error: InputError, severity: Severity = Severity.ERROR) -> list[Remark]:
    errors = error.errors if isinstance(error, InputErrors) else (error,)
    return [Remark(severity, e.message + f"\nhint: {e.remedy}" * bool(e.remedy), e.span) for e in errors]


def noted(note: Note) -> Remark:
    return Remark(Severity.NOTE, note.message, note.span)


def solved(base: KnowledgeBase) -> Iterator[Finding]:
    """Yield a clash, or else the answers. Every query gets its first semantics before any gets its second."""
    try:
        if (found := base.check(repair=False)).consistent is False:
            yield _clash(found)
            yield _clash(base.check())  # the search for a repair takes longer
            return
        yield from map(noted, base.notes())
        lines: dict[Span, list[Query]] = {}
        for query in base.theory.queries:
            if query.span:
                lines.setdefault(query.span, []).append(query)
        tasks = [
            [(span, place, len(queries), query, under) for under in _shown_under(query)]
            for span, queries in lines.items()
            for place, query in enumerate(queries if queries[0].prove else queries[:EDITOR_INSTANCES])
        ]
        for turn in zip_longest(*tasks):
            for task in filter(None, turn):
                yield from _answered(base, *task)
    except InconsistentTheory as error:
        yield _clash(Diagnosis.of(error.consistency))
    except InputError as error:
        yield from faults(error, Severity.WARNING)


def _shown_under(query: Query) -> tuple[str, ...]:
    return answered_under(query) if query.prove else compared_under(query)


def _answered(
    base: KnowledgeBase, span: Span, place: int, count: int, query: Query, under: str
) -> Iterator[Finding]:
    try:
        result = base.query(replace(query, under=(under,)))
    except InputError as error:
        yield Reply(span, place, count, query_text(query), under, "", f"  {under}: {error.message}")
        if under in answered_under(query):
            yield from (remark._replace(span=span) for remark in faults(error, Severity.WARNING))
        return
    brief = headline(result) if query.prove else brief_text(result)
    yield Reply(span, place, count, query_text(query), under, brief, repr(result).partition("\n")[2])
    if result.failed:
        severity = Severity.WARNING if result.holds is None else Severity.ERROR
        yield Remark(severity, f"{query} under {under}: {brief}", span)
    if place == 0:
        yield from (Remark(Severity.NOTE, note, span) for note in unmentioned_notes(query, base.theory))


def _clash(found: Diagnosis) -> Clash:
    spans = tuple(dict.fromkeys(statement.span for statement in found.clash if statement.span))
    edited = [edit.statement.span for edit in found.repair.edits] if found.repair else []
    repair = []
    for patch in found.patches:
        if patch.instance or not (first := patch.statement.span):
            return Clash(repr(found), spans, ())
        beside = tuple(span for span in edited if span and (span.file, span.line) == (first.file, first.line))
        repair.append(Replacement(beside, patch.lines, patch.shared))
    return Clash(repr(found), spans, tuple(repair))
