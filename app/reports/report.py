"""What a comparison and a sweep have in common: tables in several formats, and a picture."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from fractions import Fraction
from pathlib import Path

from plg.reports import pictures
from plg.reports.pictures import Figure
from plg.reports.records import Record, outcome_record
from plg.reports.tables import FORMATS, MARKUPS, Table, comma_separated
from plg.semantics.errors import InputError
from plg.semantics.evidence.answers import Answer
from plg.settings import PLOTTED_SIZE

DATA_COLUMNS = ("query", "under", "extension", "status", "lower", "upper", "holds")


def data_rows(answer: Answer) -> Iterator[Record]:
    """A row for the answer, and one for each of its extensions."""
    for number, extension in enumerate((None, *answer.extensions)):
        head = {"query": str(answer.query), "under": answer.under, "extension": number or None}
        yield head | outcome_record(answer, extension) | _formulas(answer)


def _formulas(answer: Answer) -> Record:
    formulas = answer.symbolic and answer.symbolic.as_dict()
    return {end: formulas[end] for end in ("lower", "upper")} if formulas else {}


def require_numbers(answers: Iterable[Answer]) -> None:
    for answer in answers:
        if answer.symbolic:
            remedy = "give each param a value with --set, or sweep it"
            raise InputError("a formula cannot be plotted", remedy=remedy)
        require_plottable(answer.lower, answer.upper)


def require_plottable(*values: Fraction | None) -> None:
    if any(abs(value) > PLOTTED_SIZE for value in values if value):
        raise InputError(f"a number beyond {PLOTTED_SIZE:g} cannot be plotted", remedy="scale it down")


def data_table(columns: tuple[str, ...], rows: list[Record]) -> Table:
    def cell(value: object) -> str:
        return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)

    return Table(columns, [[cell(row.get(column)) for column in columns] for row in rows])


class Report(ABC):
    @abstractmethod
    def _text(self) -> str: ...

    @abstractmethod
    def _tables(self) -> list[Table]:
        """For people."""

    @abstractmethod
    def _data(self) -> Table:
        """For programs: one table, with a number or a word in each cell."""

    @abstractmethod
    def _draw(self, figure: Figure) -> None: ...

    @abstractmethod
    def as_dict(self) -> Record:
        """What `--json` prints for it."""

    def format(self, name: str = "text") -> str:
        """The report as `text`, `markdown`, `latex`, `html` or `csv`."""
        if name not in FORMATS:
            raise InputError(f"there is no format named {name}", remedy=f"choose from {', '.join(FORMATS)}")
        if name in MARKUPS:
            return "\n\n".join(map(MARKUPS[name], self._tables()))
        return comma_separated(self._data()) if name == "csv" else self._text()

    def figure(self) -> Figure:
        """The report as a matplotlib figure."""
        return pictures.figure(self._draw)

    def plot(self, path: str | os.PathLike[str], *, replace: bool = False) -> None:
        """Write the figure as PNG, SVG or PDF, as the suffix says."""
        pictures.save(self._draw, Path(path), replace=replace)

    def __repr__(self) -> str:
        return self._text()

    def _repr_html_(self) -> str:
        return self.format("html")
