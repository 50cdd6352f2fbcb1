"""Answers and notes become the plain dictionaries that `--json` prints."""

from typing import Any

from plg.reports.numbers import as_float, fraction_text
from plg.reports.plain import default_text
from plg.reports.worlds import best_worlds_record
from plg.semantics.errors import Note, Span
from plg.semantics.evidence.answers import Answer, Extension, Status
from plg.semantics.language.expressions import Expression

type Record = dict[str, Any]


def outcome_record(answer: Answer, extension: Extension | None = None) -> Record:
    """Give the status, with the bounds or the verdict, of an answer or of one of its extensions."""
    part = answer if extension is None else extension
    record: Record = {"status": str(part.status)}
    numeric = isinstance(answer.query.target, Expression)
    if numeric or part.lower is not None:
        outward = not (part.exact or (answer.under == "me" and part.lower == part.upper))
        record |= {"lower": as_float(part.lower, -outward), "upper": as_float(part.upper, outward)}
        if part.exact and part.lower is not None and part.upper is not None:
            record["exact"] = [fraction_text(part.lower), fraction_text(part.upper)]
    if not numeric:
        record["holds"] = part.holds
    return record


def answer_record(answer: Answer) -> Record:
    query = answer.query
    record = {"query": str(query), "under": answer.under, **outcome_record(answer), "checked": answer.checked}
    if answer.status is Status.OPEN and answer.attained:
        record["attained"] = [as_float(end) for end in answer.attained]
    optional = {
        "numerical": answer.numerical,
        "extensions": [_extension_record(answer, extension) for extension in answer.extensions],
        "symbolic": answer.symbolic and answer.symbolic.as_dict(),
        "worlds": best_worlds_record(answer),
        "label": query.label,
        "prove": query.prove,
        "notes": list(answer.notes),
    }
    return record | {key: value for key, value in optional.items() if value}


def _extension_record(answer: Answer, extension: Extension) -> Record:
    return outcome_record(answer, extension) | {
        "summary": extension.summary,
        "adopted": [default_text(default) for default in extension.adopted],
        "blocked": [default_text(default) for default in extension.blocked],
        "reasons": [default.reason for default in extension.blocked],
    }


def place_record(span: Span | None) -> Record:
    return {"file": span.file, "line": span.line, "column": span.column} if span else {}


def note_record(note: Note) -> Record:
    return {"message": note.message, **place_record(note.span)}
