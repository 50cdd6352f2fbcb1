"""A document keeps a theory with its text, so that it can be added to and listed as it was written."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from pathlib import Path

from plg import grammar
from plg.grammar import formats
from plg.grammar.tokens import Field, logical_lines, scan
from plg.library import resolve
from plg.semantics.errors import InputError
from plg.semantics.language.statements import Query
from plg.semantics.language.theory import Theory


@dataclass(frozen=True)
class Document:
    theory: Theory
    source: str | None  # None for a file in another tool's format
    file: str
    values: Mapping[str, Fraction]  # of parameters, given from outside the text

    @staticmethod
    def parse(text: str, file: str, values: Mapping[str, Fraction]) -> Document:
        return Document(grammar.parse(text, file, resolve=resolve, values=values), text, file, values)

    @staticmethod
    def read(path: Path, values: Mapping[str, Fraction]) -> Document:
        if formats.reader(path):
            return Document(grammar.read(path, resolve=resolve, values=values), None, str(path), values)
        return Document.parse(grammar.read_text(path), str(path), values)

    @cached_property
    def text(self) -> str:
        """This is the theory in the .plg language. Each line ends in a plain newline."""
        text, name = self.source, Path(self.file).name
        if text is None:  # A large network is imported, so that its tables stay whole when more is said.
            is_plain = name.isprintable() and '"' not in name
            text = f'import "{name}"' if self.theory.has_large_tables and is_plain else self.converted()
        return "".join([f"{line}\n" for line in text.removeprefix("\ufeff").splitlines()])

    def converted(self) -> str:
        """Return `text`, but with a file in another tool's format always written out."""
        return grammar.theory_text(self.theory) if self.source is None else self.text

    def self_contained(self) -> str:
        """Return `text`, and after it the whole theory written out if some of it comes from other files."""
        tokens = [token for line in logical_lines(self.text) for token in line.tokens]
        is_imported = any(each.span and each.span.file != self.file for each in self.theory.outline)
        if self.source is None or not (is_imported or any(token.kind == "STRING" for token in tokens)):
            return self.text
        return (
            f"{self.text}\n# Written out, with its imports and tables:\n\n{grammar.theory_text(self.theory)}"
        )

    def as_plg(self) -> Document:
        """Return the same theory, with every statement's place in `text`."""
        return Document.parse(self.text, self.file, self.values) if self.source is None else self

    def extended(self, addition: str) -> Document:
        theory = grammar.parse(
            addition,
            self.file,
            base=self.as_plg().theory,
            resolve=resolve,
            values=self.values,
            first_line=self.text.count("\n") + 1,
        )
        return Document(theory, self.text + addition, self.file, self.values)

    def queries_in(self, path: Path) -> tuple[Query, ...]:
        text = grammar.read_text(path)
        if path.suffix.lower() in (".cl", ".clq"):
            queries = formats.infocf.read_queries(text, str(path)).queries
        else:
            both = grammar.parse(text, str(path), base=self.theory, resolve=resolve, values=self.values)
            if added := both.blocks[len(self.theory.blocks) :]:
                raise InputError(
                    "a file of queries holds a statement", added[0].span, "move it to the theory"
                )
            queries = both.queries[len(self.theory.queries) :]
        if not queries:
            raise InputError(f"{path} has no queries", remedy="add one, or ask with -q")
        return queries

    def written_for(self, path: Path) -> str:
        """Return the text of a file at `path`, in the format that its suffix names."""
        write = formats.writer(path)
        return write(self.theory) if write else self._text_in(path.parent)

    def _text_in(self, folder: Path) -> str:
        """The path of an import or a table is relative to its file, so it changes when the file moves."""
        home, folder = Path(self.file).parent.resolve(), folder.resolve()
        if home == folder or self.source is None:
            return self.converted()
        pieces: list[str] = []
        copied = position = 0
        while (line := scan(self.text, position)).tokens:
            for at, token in enumerate(line.tokens):
                is_file = token.kind == "STRING" and not isinstance(line.tokens[at - 2], Field)
                if is_file and not os.path.isabs(token.text):
                    moved = Path(os.path.relpath((home / token.text).resolve(), folder)).as_posix()
                    pieces += self.text[copied : token.start + 1], moved
                    copied = token.end - 1
            position = line.end
        return "".join([*pieces, self.text[copied:]])

    def with_values(self, values: Mapping[str, Fraction]) -> Document:
        return Document.parse(self.text, self.file, {**self.values, **values})
