"""A buffer is one version of a file's text, with places in it as the editor counts them."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate
from os.path import isfile
from pathlib import Path

from lsprotocol.types import Location, Position, Range, TextEdit
from pygls.uris import to_fs_path
from pygls.workspace import PositionCodec

from plg import grammar
from plg.grammar import formats
from plg.library import resolve
from plg.lsp.outline import Outline
from plg.semantics.errors import InputError, Span
from plg.semantics.language.theory import Theory


class Buffer:
    """Offsets are into `text`, which the grammar reads.

    The grammar ends a line at a form feed or a Unicode separator too, and the protocol does not.
    """

    def __init__(self, uri: str, written: str, codec: PositionCodec) -> None:
        self.uri, self.written, self.codec = uri, written, codec
        self.file = to_fs_path(uri) or "<unsaved>"
        self.lines = re.split(r"\r\n|\r|\n", written)
        self._starts = _starts(self.lines)
        self._wide_lines: dict[int, list[int]] = {}
        plain = re.sub("^\ufeff", " ", "\n".join(self.lines)).splitlines()
        self._plain_starts = _starts(plain)
        self.text = "\n".join(plain) + "\n"

    @cached_property
    def outline(self) -> Outline:
        return Outline(self.text)

    def theory(self) -> Theory:
        """Read the text, and its imports as they are saved. Raise `InputError` for its faults."""
        return grammar.parse(self.text, self.file, resolve=resolve)

    def offset(self, position: Position) -> int:
        if position.line >= len(self.lines):
            return self._starts[-1] - 1
        columns = self._columns(position.line)
        return self._starts[position.line] + bisect_right(columns, position.character) - 1

    def position(self, offset: int) -> Position:
        line = min(bisect_right(self._starts, offset), len(self.lines)) - 1
        return Position(line, self._columns(line)[min(offset - self._starts[line], len(self.lines[line]))])

    def _columns(self, line: int) -> Sequence[int]:
        """Return the editor's column for each letter. It is kept, as a long line may hold many tokens."""
        if (text := self.lines[line]).isascii():
            return range(len(text) + 1)
        if line not in self._wide_lines:
            self._wide_lines[line] = [0, *accumulate(map(self.codec.client_num_units, text))]
        return self._wide_lines[line]

    def range(self, start: int, end: int) -> Range:
        return Range(self.position(start), self.position(end))

    def location(self, start: int, end: int) -> Location:
        return Location(self.uri, self.range(start, end))

    def start(self, span: Span) -> int:
        """Return the offset of a span of this file."""
        return self._plain_starts[min(span.line, len(self._plain_starts)) - 1] + span.column - 1

    def edit(self, start: int, end: int, text: str) -> TextEdit:
        """The new text takes the file's own line ending."""
        return TextEdit(
            self.range(start, end), text.replace("\n", "\r\n") if "\r\n" in self.written else text
        )

    def saved(self, path: Path) -> Buffer:
        """Return another file as it is saved. One that is unreadable or in another format has no text."""
        try:
            text = "" if formats.reader(path) else grammar.read_text(path)
        except InputError:
            text = ""
        return Buffer(path.resolve().as_uri(), text, self.codec)

    def imported(self, kind: str, name: str) -> Path | None:
        """Return the file that this library name or quoted path stands for."""
        path = resolve(name) if kind == "NAME" else Path(self.file).parent / name
        return path.resolve() if path and isfile(path) else None

    def imports(self) -> list[Buffer]:
        """Return the files that this one imports, directly or not, nearest first."""
        found = {Path(self.file).resolve(): self}
        for buffer in (waiting := [self]):
            for target in buffer.outline.imports:
                if (path := buffer.imported(target.kind, target.text)) and path not in found:
                    found[path] = self.saved(path)
                    waiting.append(found[path])
        return waiting[1:]

    def sources(self) -> list[Path]:
        """Return the paths that this file and its imports name, even those at which there is no file yet."""
        return [
            Path(buffer.file).parent / target.text
            for buffer in (self, *self.imports())
            for target in (*buffer.outline.imports, *buffer.outline.tables)
            if target.kind == "STRING"
        ]


def _starts(lines: list[str]) -> list[int]:
    return [0, *accumulate([len(line) + 1 for line in lines])]
