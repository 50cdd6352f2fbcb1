"""This module reads text from a file or a user, and finds places in it."""

from bisect import bisect_right
from collections.abc import Sequence
from io import BytesIO
from itertools import accumulate
from pathlib import Path

from plg.grammar.spelling import did_you_mean
from plg.semantics import limits
from plg.semantics.errors import InputError, InputErrors, Span

MOST_ERRORS = 100  # reading stops after this many
_GZIP = b"\x1f\x8b"


class TooLarge(InputError):
    """The theory as a whole is past a limit, so there is no use in reading on."""


def read_bytes(path: Path) -> bytes:
    try:
        with open(path, "rb") as stream:
            data = stream.read(limits.FILE_BYTES + 1)
    except FileNotFoundError:
        near = did_you_mean(path.name, [other.name for other in path.parent.glob("*.*")])
        raise InputError(f"there is no file {path}", remedy=near) from None
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    _check_size(len(data), str(path))
    return data


def read_text(path: Path) -> str:
    """Return the text of a UTF-8 file, without its byte-order mark. A `.bif.gz` file is unpacked."""
    data = read_bytes(path)
    if data.startswith(_GZIP):
        data = _unpacked(data, path)
    try:
        text, fault, _ = data.decode("utf-8-sig").partition("\0")  # UTF-16 is full of these
    except UnicodeDecodeError as error:
        text, fault = error.object[: error.start].decode("utf-8"), "\ufffd"
    if fault:
        span = Source(text + fault, str(path)).last_letter()
        cause = ": it holds a NUL character" if fault == "\0" else ""
        raise InputError(f"this file is not UTF-8 text{cause}", span, "save it with the encoding UTF-8")
    return text


def _unpacked(data: bytes, path: Path) -> bytes:
    import gzip
    import zlib

    if not path.name.lower().endswith(".bif.gz"):
        raise InputError(f"{path} is compressed", remedy="unpack it; only a .bif.gz file is read as it is")
    try:
        data = gzip.GzipFile(fileobj=BytesIO(data)).read(limits.FILE_BYTES + 1)
    except OSError, EOFError, zlib.error:
        raise InputError(f"{path} is cut short or damaged", remedy="fetch or compress it again") from None
    _check_size(len(data), f"{path}, once unpacked,")
    return data


def _check_size(size: int, file: str) -> None:
    if size > limits.FILE_BYTES:
        raise InputError(f"{file} is larger than the limit of {limits.FILE_BYTES:,} bytes")


class Source:
    """A source is a text whose lines all end in a plain newline."""

    def __init__(self, text: str, file: str, first_line: int = 1) -> None:
        _check_size(len(text), file)
        self.file, self._first_line = file, first_line
        self._lines = text.removeprefix("\ufeff").splitlines() or [""]
        self._starts = [0, *accumulate([len(line) + 1 for line in self._lines])]
        self.text = "\n".join(self._lines) + "\n"

    def span(self, start: int, end: int) -> Span:
        index = min(bisect_right(self._starts, start), len(self._lines)) - 1
        line, column = self._lines[index], start - self._starts[index]
        length = max(1, min(end - start, len(line) - column))
        return Span(self.file, index + self._first_line, column + 1, length, line)

    def span_at(self, line: int, column: int, length: int) -> Span:
        """Return the span that starts at a line, from 1, and a column, from 0."""
        start = self._starts[min(line, len(self._lines)) - 1] + column
        return self.span(start, start + length)

    def last_letter(self) -> Span:
        return self.span(len(self.text) - 2, len(self.text))


def raise_all(errors: Sequence[InputError]) -> None:
    if errors:
        raise errors[0] if len(errors) == 1 else InputErrors(tuple(errors))
