"""This module turns lines of input into commands, statements and queries."""

import os
import re
import sys
from collections.abc import Iterable, Iterator
from itertools import islice, takewhile

from plg.grammar import is_incomplete
from plg.grammar.spelling import did_you_mean
from plg.repl.commands import COMMANDS
from plg.repl.session import Session
from plg.semantics.errors import InputError

# A command's name may also be an atom or a label. What follows it tells which it is.
_COMMAND = re.compile(
    r"\s*:?(\w+)(?:\s+(?!\s|[:=&∧∨→↔≠]|!=|[~-]>|<->|(?:and|or|xor)\s)(.*))?\s*", re.I | re.S
)
_BLOCK = 1 << 20
_ALIASES = {"exit": "quit"}


def command_in(entry: str) -> tuple[str, str] | None:
    """Return the command that an entry gives, if any, and the rest of the entry."""
    match = _COMMAND.fullmatch("help" if entry.strip() == "?" else entry)
    name = _ALIASES.get(match[1].lower(), match[1].lower()) if match else ""
    return (name, (match[2] or "").strip()) if match and name in COMMANDS else None


def _numbers_named(session: Session) -> set[str]:
    theory = session.base.theory
    return {*(parameter.name for parameter in theory.parameters), *dict(theory.values)}


def _execute(session: Session, entry: str) -> None:
    with session.output.reporting():
        if given := command_in(entry):
            name, rest = given
            command = COMMANDS[name]
            if rest and not command.arguments and not rest.startswith("#"):
                raise InputError(f"`{name}` takes nothing after it", remedy=f"type just `{name}`")
            command.run(session, rest.removesuffix("?").rstrip() if "QUERY" in command.arguments else rest)
        elif (word := entry.strip()).isidentifier() and word not in _numbers_named(session):
            remedy = (
                did_you_mean(word, COMMANDS) or f"`help` lists them; to ask about an atom, type P({word})"
            )
            raise InputError(f"there is no command named {word}", remedy=remedy)
        elif entry.strip():
            session.enter(entry)


def _entries(lines: Iterable[str], pending: list[str]) -> Iterator[str]:
    """An entry goes on while a bracket is open. The lines of an unfinished one stay in `pending`."""
    for line in lines:
        pending.append(line.rstrip("\r\n"))
        # A long entry is read again only at a line that closes a bracket from an earlier one.
        may_end = len(pending) == 1 or not is_incomplete(f"({pending[-1]}")
        if may_end and not is_incomplete("\n".join(pending)):
            yield "\n".join(pending)
            pending.clear()


def _carry_out(session: Session, entries: list[str]) -> None:
    """Statements that come together share one check of consistency."""
    place = 0
    while place < len(entries) and not session.finished:
        statements = takewhile(lambda entry: not command_in(entry), islice(entries, place, None))
        with session.output.reporting():
            place += session.enter_statements(statements) if place + 1 < len(entries) else 0
        if place < len(entries):
            _execute(session, entries[place])
            place += 1


def feed(session: Session, lines: Iterable[str]) -> None:
    _feed(session, [lines])


def _feed(session: Session, batches: Iterable[Iterable[str]]) -> None:
    pending: list[str] = []
    for lines in batches:
        _carry_out(session, [entry for entry in _entries(lines, pending) if entry.strip()])
        if session.finished:
            return
    _execute(session, "\n".join(pending))


def read_pipe(session: Session) -> None:
    """Each batch is the lines that have arrived, so a program at the other end is never kept waiting."""

    def batches() -> Iterator[list[str]]:
        rest = b""
        while block := os.read(sys.stdin.fileno(), _BLOCK):
            lines = (rest + block).splitlines(keepends=True)
            rest = b"" if lines[-1].endswith(b"\n") else lines.pop()
            yield from decoded(lines)
        yield from decoded([rest])

    def decoded(lines: list[bytes]) -> Iterator[list[str]]:
        try:
            yield [line.decode("utf-8-sig") for line in lines]
        except UnicodeDecodeError:
            raise InputError("the input is not UTF-8", remedy="save it as UTF-8") from None

    _feed(session, batches())
