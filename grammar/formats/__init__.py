"""This package reads and writes other tools' formats. A file's suffix gives its format."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from pathlib import Path

from plg.grammar.formats import bif, infocf, infocf_writing, lcn, pcl
from plg.semantics.errors import InputError
from plg.semantics.language.theory import Theory


def read_open_psa(text: str, file: str, values: Mapping[str, Fraction] | None = None) -> Theory:
    from plg.grammar.formats import open_psa  # Other formats have no need of an XML parser.

    return open_psa.read(text, file, values or {})


READERS: dict[str, Callable[[str, str], Theory]] = {
    ".bif": bif.read,
    ".bif.gz": bif.read,
    ".cl": infocf.read,
    ".clq": infocf.read_queries,
    ".lcn": lcn.read,
    ".pcl": pcl.read,
    ".xml": read_open_psa,
}
_WRITERS = {".cl": infocf_writing.write, ".clq": infocf_writing.write_queries}


def _suffix(path: Path) -> str:
    return "".join(path.suffixes[-2:] if path.suffix.lower() == ".gz" else path.suffixes[-1:]).lower()


def reader(path: Path) -> Callable[[str, str], Theory] | None:
    """Return what reads a text and its file's name, or None for a file that is read as .plg."""
    return READERS.get(_suffix(path))


def writer(path: Path) -> Callable[[Theory], str] | None:
    """Return the writer for a file's suffix, or None for a file that is written as .plg."""
    write = _WRITERS.get(path.suffix.lower())
    if reader(path) and not write:
        raise InputError(
            f"plg reads {_suffix(path)} files, but does not write them", None, "write a .plg file"
        )
    return write
