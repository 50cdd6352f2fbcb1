"""At a terminal the REPL has history, highlighting, completion and entries of several lines."""

import os
import signal
import sys
from contextlib import suppress
from itertools import count
from pathlib import Path
from tempfile import mkdtemp

from prompt_toolkit import PromptSession
from prompt_toolkit.filters import completion_is_selected, is_searching
from prompt_toolkit.history import FileHistory, History, InMemoryHistory
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.lexers import PygmentsLexer
from prompt_toolkit.styles import Style

from plg.api import KnowledgeBase
from plg.grammar import is_incomplete
from plg.grammar.highlighting import PlgLexer
from plg.output import Exit
from plg.repl.completion import Names
from plg.repl.loop import feed
from plg.repl.session import Session
from plg.reports.plain import printable
from plg.semantics.errors import InputError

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


def _rescue(base: KnowledgeBase) -> str:
    """Copy an unsaved theory to a new file, and say where. If no folder takes it, the message holds it."""
    for find_folder in (_state_folder, lambda: Path(mkdtemp(prefix="plg-"))):
        with suppress(OSError, InputError):
            folder = find_folder()
            path = next(path for n in count(1) if not (path := folder / f"unsaved-{n}.plg").exists())
            base.save(path)
            return f"a theory was not saved; a copy is in {path}"
    return f"a theory was not saved, and no copy can be written. It is:\n{base.text}"


def _keep_unsaved(session: Session) -> None:
    """All copies are written before a terminal that may be gone is told."""
    bases = {base.text: base for base in (*session.earlier_bases, session.base)}
    for message in [_rescue(base) for text, base in bases.items() if text not in session.saved_texts]:
        session.output.say(message)


def converse(session: Session) -> None:
    # A closed terminal sends SIGHUP, or on Windows SIGBREAK. Neither system has the other's.
    for ending in (each for each in signal.Signals if each.name in ("SIGHUP", "SIGBREAK", "SIGTERM")):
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
