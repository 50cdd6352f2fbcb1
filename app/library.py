"""A theory is found by its path, or by its name in the standard library."""

import os
import re
from itertools import takewhile
from pathlib import Path

from plg.grammar.spelling import closest
from plg.semantics.errors import InputError


def library() -> dict[str, Path]:
    """Return the standard library's theories, by name."""
    import plg.stdlib

    return {path.stem: path for path in sorted(Path(plg.stdlib.__file__).parent.glob("*.plg"))}


def examples() -> dict[str, str]:
    """Return the name of each standard-library theory, with the first sentence of its opening comment."""
    return {name: _summary(path.read_text(encoding="utf-8")) for name, path in library().items()}


def listing() -> str:
    from plg.reports.tables import TextTable, table_text

    return table_text(TextTable(["name", "what it is"], list(examples().items())))


def _summary(text: str) -> str:
    comment = takewhile(lambda line: line.startswith("#") and line.strip("# "), text.splitlines())
    return re.split(r"(?<=[a-z0-9)]{2}[.?]) (?=[A-Z])", " ".join(line.lstrip("# ") for line in comment))[0]


def resolve(name: str) -> Path | None:
    return library().get(name)


def locate(source: str | os.PathLike[str]) -> Path:
    """Find the file at this path, or else the library theory of this name."""
    name = os.fspath(source)
    if os.path.exists(name) and not os.path.isdir(name):
        return Path(name)
    if found := resolve(name):
        if os.path.isfile(here := f"{name}.plg") and not found.samefile(here):
            message = f"{name} is ambiguous: it names both {here} in this folder and a library theory"
            raise InputError(message, remedy=f"write {here} for the file, or {found} for the library's")
        return found
    if os.path.isdir(name):
        raise InputError(f"{name} is a directory", remedy="give the path of a theory file in it")
    folder = os.path.dirname(name)
    beside = os.listdir(folder or ".") if os.path.isdir(folder or ".") else []
    files = {os.path.splitext(file)[0]: file for file in sorted(beside) if file.endswith(".plg")}
    known = {n: n for n in library()} | {stem: os.path.join(folder, file) for stem, file in files.items()}
    guess = closest(Path(name).stem, known)
    remedy = f"did you mean {known[guess]}?" if guess else "give a file's path, or a name from `plg examples`"
    raise InputError(f"there is no file or library theory named {name}", remedy=remedy)
