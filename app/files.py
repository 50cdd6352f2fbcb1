"""Files are written so that nothing is lost: all or nothing, and never over a file unasked."""

import os
import stat
from pathlib import Path

from plg.semantics.errors import InputError


def require_writable(path: Path, *, replace: bool) -> None:
    """Refuse now what `write_file` would refuse, before the work of making the content."""
    if path.exists() and not path.is_file():
        kind = "a directory" if path.is_dir() else "not a regular file"
        raise InputError(f"{path} is {kind}", remedy="give the path of a file")
    if path.exists() and not replace:
        remedy = "choose another name, or allow it with --force (in Python, replace=True)"
        raise InputError(f"{path} already exists, and was not replaced", remedy=remedy)
    if path.exists() and not os.access(path, os.W_OK):
        raise InputError(f"{path} is read-only", remedy="choose another name")
    if not path.parent.is_dir():
        raise InputError(f"there is no directory {path.parent}", remedy="make it, or choose another path")
    if not os.access(folder := os.path.dirname(os.path.realpath(path)), os.W_OK):
        raise InputError(f"cannot write in {folder}", remedy="choose another directory")


def write_file(path: Path, content: str | bytes, *, replace: bool) -> None:
    """A file that is replaced keeps its permissions, and a symbolic link keeps pointing to it."""
    require_writable(path, replace=replace)
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".plg-{os.urandom(6).hex()}")
    try:
        with open(draft, "xb") as stream:
            if target.exists():
                draft.chmod(stat.S_IMODE(target.stat().st_mode))
            stream.write(content.encode() if isinstance(content, str) else content)
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(target)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}", remedy="nothing was changed") from None
    finally:
        draft.unlink(missing_ok=True)
