"""Other tools' formats. Each is a module with `read(text, file) -> Theory`, imported when it is needed."""

from collections.abc import Callable
from importlib import import_module
from pathlib import Path

from plg.semantics.errors import InputError
from plg.semantics.language.theory import Theory

MODULES = {".bif": "bif", ".cl": "infocf", ".clq": "infocf_queries", ".lcn": "lcn", ".pcl": "pcl"}
_WRITTEN = (".cl", ".clq")  # their modules also have `write(theory) -> str`


def reader(path: Path) -> Callable[[str, str], Theory] | None:
    """The reader for a file's suffix, or None for a file that is read as .plg."""
    module = MODULES.get(path.suffix.lower())
    return import_module(f"{__name__}.{module}").read if module else None


def writer(path: Path) -> Callable[[Theory], str] | None:
    """The writer for a file's suffix, or None for a file that is written as .plg."""
    suffix = path.suffix.lower()
    if suffix in MODULES and suffix not in _WRITTEN:
        raise InputError(
            f"plg reads {path.suffix} files, but does not write them", remedy="write a .plg file"
        )
    return import_module(f"{__name__}.{MODULES[suffix]}").write if suffix in MODULES else None
