"""Answers and errors as the plain dictionaries that `--json` prints."""

from typing import Any

from plg.reports.clashes import Diagnosis
from plg.reports.numbers import as_float, fraction_text
from plg.reports.plain import default_text
from plg.semantics.errors import InputError, InputErrors, Note, PlgError, Span
from plg.semantics.evidence.answers import Answer, Consistency, Extension, InconsistentTheory, Status
from plg.semantics.language.expressions import Expression
from plg.semantics.language.statements import Rule, Statement

type Record = dict[str, Any]


def outcome_record(answer: Answer, extension: Extension | None = None) -> Record:
    """The status, with the bounds or the verdict, of an answer or of one of its extensions."""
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
        "worlds": _worlds_record(answer),
        "label": query.label,
        "prove": query.prove,
        "notes": list(answer.notes),
    }
    return record | {key: value for key, value in optional.items() if value}


def _worlds_record(answer: Answer) -> Record:
    if not isinstance(answer.query.target, Rule):
        return {}
    from plg.reports.worlds import best_worlds_record

    return best_worlds_record(answer)


def _extension_record(answer: Answer, extension: Extension) -> Record:
    return outcome_record(answer, extension) | {
        "summary": extension.summary,
        "adopted": [default_text(default) for default in extension.adopted],
        "blocked": [default_text(default) for default in extension.blocked],
        "reasons": [default.reason for default in extension.blocked],
    }


def _place(span: Span | None) -> Record:
    return {"file": span.file, "line": span.line, "column": span.column} if span else {}


def note_record(note: Note) -> Record:
    return {"message": note.message, **_place(note.span)}


def _statement_record(statement: Statement) -> Record:
    return {"statement": str(statement), "label": statement.label, **_place(statement.span)}


def consistency_record(consistency: Consistency) -> Record:
    return {
        "consistent": consistency.consistent,
        "clash": [_statement_record(statement) for statement in consistency.clash],
        "notes": list(consistency.notes),
        **({"dropped": list(map(_statement_record, consistency.dropped))} if consistency.dropped else {}),
        **({"numerical": True} if consistency.numerical else {}),
        **(consistency.repair_record() if isinstance(consistency, Diagnosis) else {}),
    }


def error_records(error: PlgError) -> list[Record]:
    if isinstance(error, InputErrors):
        return [record for each in error.errors for record in error_records(each)]
    if isinstance(error, InconsistentTheory):
        message = "the theory is inconsistent"
        return [{"kind": "inconsistent", "message": message, **consistency_record(error.consistency)}]
    if isinstance(error, InputError):
        source = {"source": error.span.source_line} if error.span else {}
        return [
            {"kind": "input", "message": error.message, "remedy": error.remedy} | _place(error.span) | source
        ]
    return [{"kind": "failure", "message": str(error)}]
