"""This module turns lines of input into commands, statements and queries."""

import re
import sys
from collections.abc import Iterable

from plg.grammar import is_incomplete
from plg.grammar.spelling import did_you_mean
from plg.repl.commands import COMMANDS
from plg.repl.session import Session
from plg.semantics.errors import InputError

# A command's name may also be an atom or a label. What follows it tells which it is.
_COMMAND = re.compile(
    r"\s*:?(\w+)(?:\s+(?!\s|[:=&∧∨→↔≠]|!=|[~-]>|<->|(?:and|or|xor)\s)(.*))?\s*", re.I | re.S
)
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
            if rest and not command.arguments and name != "help" and not rest.startswith("#"):
                raise InputError(f"`{name}` takes nothing after it", remedy=f"type just `{name}`")
            command.run(session, rest.removesuffix("?").rstrip() if "QUERY" in command.arguments else rest)
        elif (word := entry.strip()).isidentifier() and word not in _numbers_named(session):
            remedy = (
                did_you_mean(word, COMMANDS) or f"`help` lists them; to ask about an atom, type P({word})"
            )
            raise InputError(f"there is no command named {word}", remedy=remedy)
        elif entry.strip():
            session.enter(entry)


def feed(session: Session, lines: Iterable[str]) -> None:
    """Carry out each entry in turn. An entry goes on while a bracket is open."""
    pending: list[str] = []
    for line in lines:
        pending.append(line.rstrip("\r\n"))
        # A long entry is read again only at a line that closes a bracket from an earlier one.
        may_end = len(pending) == 1 or not is_incomplete(f"({pending[-1]}")
        if may_end and not is_incomplete("\n".join(pending)):
            _execute(session, "\n".join(pending))
            pending.clear()
        if session.finished:
            return
    _execute(session, "\n".join(pending))


def read_pipe(session: Session) -> None:
    with open(sys.stdin.fileno(), encoding="utf-8-sig", closefd=False) as lines:
        try:
            feed(session, lines)
        except UnicodeDecodeError:
            raise InputError("the input is not UTF-8", remedy="save it as UTF-8") from None
