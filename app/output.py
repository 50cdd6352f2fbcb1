"""A command prints text or one JSON object through `Output`, which also keeps its exit status."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from enum import IntEnum
from typing import Protocol

from plg.answering import WorkerLost
from plg.batches import Interrupted
from plg.reports.clashes import Diagnosis
from plg.reports.plain import printable
from plg.reports.records import Record, note_record, place_record
from plg.semantics.errors import InputError, InputErrors, Note, PlgError
from plg.semantics.evidence.answers import InconsistentTheory
from plg.settings import NOTES_SHOWN


class Exit(IntEnum):
    DONE = 0
    NOT_PROVED = 1
    BAD_INPUT = 2
    INCONSISTENT = 3
    INTERNAL_ERROR = 70
    INTERRUPTED = 130
    BROKEN_PIPE = 141


class Reportable(Protocol):
    def as_dict(self) -> Record: ...


class Output:
    def __init__(self, *, json: bool = False) -> None:
        self.json = json
        self.status = Exit.DONE
        self.record: Record = {}
        self.noted: set[Note] = set()

    def say(self, text: str) -> None:
        """Print text for people. With `--json` there is none."""
        if not self.json:
            print(printable(text), flush=True)

    def show(self, report: Reportable, form: str = "") -> None:
        if self.json:
            self.record |= report.as_dict()
        elif form in ("", "text"):
            self.say(format(report, form))
        else:
            self.document(format(report, form) + "\n")

    def document(self, text: str) -> None:
        """Print the content of a file: made safe for a terminal, and otherwise byte for byte in UTF-8."""
        if sys.stdout.isatty():
            self.say(text.removesuffix("\n"))
        else:
            sys.stdout.buffer.write(text.encode())
            sys.stdout.buffer.flush()

    def warn(self, text: str) -> None:
        if not self.json:
            print(printable(text), file=sys.stderr, flush=True)

    def note(self, notes: Iterable[Note], about: Record | None = None) -> None:
        """Show those notes on the input that have not been shown yet."""
        new = [note for note in dict.fromkeys(notes) if note not in self.noted]
        self.noted.update(new)
        for note in new:
            self.add("input_notes", (about or {}) | note_record(note))
        for note in new[:NOTES_SHOWN]:
            self.warn(str(note))
        if new[NOTES_SHOWN:]:
            self.warn(f"note: and {len(new) - NOTES_SHOWN:,} more; `plg check --json` lists them all")

    def add(self, key: str, *records: Record) -> None:
        self.record.setdefault(key, []).extend(records)

    def worsen(self, status: Exit) -> None:
        self.status = max(self.status, status)

    def fail(self, error: PlgError, status: Exit, about: Record | None = None) -> None:
        self.worsen(status)
        self.add("errors", *((about or {}) | record for record in _error_records(error)))
        if isinstance(error, InconsistentTheory):
            self.warn(f"error: the theory is {Diagnosis.of(error.consistency)}")
            if error.consistency.clash and not isinstance(error.consistency, Diagnosis):
                self.warn("  hint: `check` says by how much, and what would mend it")
        else:
            self.warn(str(error) if isinstance(error, InputError) else f"error: {error}")

    @contextmanager
    def reporting(self, about: Record | None = None) -> Iterator[None]:
        """Turn a failure of the enclosed work into a message and an exit status."""
        try:
            yield
        except BrokenPipeError:
            raise
        except InconsistentTheory as error:
            self.fail(error, Exit.INCONSISTENT, about)
        except InputError as error:
            self.fail(error, Exit.BAD_INPUT, about)
        except OSError as error:
            sys.stdout.flush()  # raises again if the output itself failed, which ends the whole command
            message = ": ".join(str(part) for part in (error.filename, error.strerror or error) if part)
            self.fail(InputError(message), Exit.BAD_INPUT, about)
        except WorkerLost as error:
            self.fail(error, Exit.INTERNAL_ERROR, about)
        except MemoryError:
            self.fail(PlgError("out of memory"), Exit.INTERNAL_ERROR, about)
        except Exception as error:
            if os.environ.get("PLG_TRACEBACK"):
                raise
            message = f"a fault in plg itself: {error!r}\n  hint: set PLG_TRACEBACK=1 to see where it arose"
            self.fail(PlgError(message), Exit.INTERNAL_ERROR, about)

    def finish(self) -> None:
        if self.json:
            import json

            print(json.dumps(self.record, allow_nan=False), flush=True)


def _error_records(error: PlgError) -> list[Record]:
    if isinstance(error, InputErrors):
        return [record for each in error.errors for record in _error_records(each)]
    if isinstance(error, InconsistentTheory):
        message = "the theory is inconsistent"
        return [{"kind": "inconsistent", "message": message, **Diagnosis.of(error.consistency).as_dict()}]
    if isinstance(error, InputError):
        source = {"source": error.span.source_line} if error.span else {}
        return [
            {"kind": "input", "message": error.message, "remedy": error.remedy}
            | place_record(error.span)
            | source
        ]
    return [{"kind": "failure", "message": str(error)}]


@contextmanager
def keeping_finished(output: Output, form: str = "text") -> Iterator[None]:
    """After Ctrl-C, print the report on the answers so far, if there are any."""
    try:
        yield
    except Interrupted as stop:
        if not stop.finished.is_empty:
            output.show(stop.finished, form)
        raise
