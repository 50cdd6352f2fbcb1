"""The REPL at a terminal: history, highlighting, completion and entries of several lines."""

import os
import signal
import sys
from itertools import count
from pathlib import Path

from prompt_toolkit import PromptSession
from prompt_toolkit.filters import completion_is_selected, is_searching
from prompt_toolkit.history import FileHistory, History, InMemoryHistory
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.lexers import PygmentsLexer
from prompt_toolkit.styles import Style

from plg.commands.output import Exit
from plg.grammar import is_incomplete
from plg.grammar.highlighting import PlgLexer
from plg.repl.completion import Names
from plg.repl.loop import feed
from plg.repl.session import Session
from plg.reports.plain import printable

# The terminal's own colours, which suit its background.
_STYLE = {
    "pygments.keyword": "ansiblue bold",
    "pygments.name.builtin": "ansiblue bold",
    "pygments.name.label": "ansimagenta",
    "pygments.literal.number": "ansicyan",
    "pygments.literal.string": "ansigreen",
    "pygments.operator.word": "ansiyellow",
    "pygments.comment": "ansibrightblack italic",
}


def _state_folder() -> Path:
    folder = Path(os.environ.get("XDG_STATE_HOME") or os.path.expanduser("~/.local/state"), "plg")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def _history(session: Session) -> History:
    try:
        path = _state_folder() / "history"
        path.open("a").close()
    except OSError as error:
        session.output.warn(f"history will not be kept: {error.filename}: {error.strerror}")
        return InMemoryHistory()
    return FileHistory(path)


def _keys() -> KeyBindings:
    keys = KeyBindings()

    @keys.add("enter", filter=~is_searching & ~completion_is_selected)
    def _(event: KeyPressEvent) -> None:
        buffer = event.current_buffer
        # An empty line ends an entry whose bracket was never closed, and the error then says so.
        if is_incomplete(buffer.text) and buffer.text.rpartition("\n")[2].strip():
            buffer.insert_text("\n")
        else:
            buffer.validate_and_handle()

    @keys.add("enter", filter=completion_is_selected)
    def _(event: KeyPressEvent) -> None:
        event.current_buffer.complete_state = None

    return keys


def _confirm(question: str) -> bool:
    try:
        reply: str = PromptSession[str](f"{printable(question)} [y/N] ").prompt()
    except EOFError:
        return False
    return reply.strip().lower() in ("y", "yes")


def _keep_unsaved(session: Session) -> None:
    """Each copy has a name of its own, and all are written before a terminal that may be gone is told."""
    bases = {base.text: base for base in (*session.earlier_bases, session.base)}
    copies = []
    for base in (base for text, base in bases.items() if text not in session.saved_texts):
        names = (_state_folder() / f"unsaved-{number}.plg" for number in count(1))
        copies.append(next(path for path in names if not path.exists()))
        base.save(copies[-1])
    for path in copies:
        session.output.say(f"a theory was not saved; a copy is in {path}")


def converse(session: Session) -> None:
    for ending in (signal.SIGHUP, signal.SIGTERM):
        signal.signal(ending, lambda number, _: sys.exit(128 + number))
    try:
        _read_entries(session)
        session.output.status = Exit.DONE  # whoever is at the terminal has seen each failure
    finally:
        _keep_unsaved(session)


def _read_entries(session: Session) -> None:
    prompt: PromptSession[str] = PromptSession(
        "plg> ",
        prompt_continuation=" ... ",
        multiline=True,
        key_bindings=_keys(),
        history=_history(session),
        completer=Names(session),
        complete_while_typing=False,
        reserve_space_for_menu=4,
        lexer=PygmentsLexer(PlgLexer),
        style=Style.from_dict(_STYLE),
        include_default_pygments_style=False,
    )
    session.confirm = _confirm
    session.output.say("Type a statement, a query such as P(a | b), or `help`. Ctrl-D leaves.")
    while not session.finished:
        try:
            entry = prompt.prompt()
        except KeyboardInterrupt:
            continue
        except EOFError:
            break
        try:
            feed(session, entry.split("\n"))
        except KeyboardInterrupt:
            session.output.warn("\nstopped; the theory is kept")
