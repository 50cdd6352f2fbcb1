"""`edit` hands the theory to the user's editor, and takes back what was saved."""

import os
import shlex
import subprocess
from pathlib import Path
from tempfile import mkdtemp

from plg.grammar import read_text
from plg.output import Exit
from plg.repl.session import Session
from plg.semantics.errors import InputError
from plg.semantics.evidence.answers import InconsistentTheory


def edit(session: Session, _: str) -> None:
    """A draft that is refused stays on disk, and the next `edit` of the same theory opens it again."""
    base = session.base
    if not (draft := session.drafts.get(base.text)) or not draft.exists():
        draft = session.drafts[base.text] = Path(mkdtemp(prefix="plg-"), "theory.plg")
        draft.write_text(base.text, encoding="utf-8")
    kept = f"the theory is unchanged; `edit` opens your draft again, which is in {draft}"
    if _run_editor(draft):
        raise InputError("the editor ended with an error", remedy=kept)
    text, before = read_text(draft), base.text
    try:
        if text != before:
            base.rewrite(text)
    except InconsistentTheory as error:
        session.refuse(error)
        session.output.warn(kept)
        return
    except InputError as error:
        session.output.fail(error, Exit.BAD_INPUT)
        session.output.warn(kept)
        return
    session.drafts.pop(before).unlink()
    if not any(draft.parent.iterdir()):  # An editor may have left a backup there.
        draft.parent.rmdir()
    session.output.say("nothing was changed" if text == before else "edited; `undo` takes it back")
    session.changed()


def _run_editor(path: Path) -> int:
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or ("notepad" if os.name == "nt" else "vi")
    try:
        return subprocess.run([*shlex.split(editor, posix=os.name != "nt"), path], check=False).returncode
    except (OSError, ValueError) as error:
        raise InputError(
            f"the editor {editor} cannot be run: {error}", remedy="name one in $EDITOR"
        ) from None
