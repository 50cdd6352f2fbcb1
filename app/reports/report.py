"""A report has tables in several formats, its data in columns, and perhaps a picture."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any

from plg.reports.pictures import Drawable, Figure
from plg.reports.records import Record, outcome_record
from plg.reports.tables import FORMATS, MARKUPS, TextTable, comma_separated
from plg.semantics.errors import InputError
from plg.semantics.evidence.answers import Answer

DATA_COLUMNS = ("query", "under", "extension", "status", "lower", "upper", "holds")


def data_rows(answer: Answer) -> Iterator[Record]:
    """Yield a row for the answer, and one for each of its extensions."""
    formulas = answer.symbolic.as_dict() if answer.symbolic else {}
    for number, extension in enumerate((None, *answer.extensions)):
        head = {"query": str(answer.query), "under": answer.under, "extension": number or None}
        yield head | outcome_record(answer, extension) | formulas | {"label": answer.query.label}


def data_columns(titles: Sequence[str], rows: Sequence[Record]) -> dict[str, list[Any]]:
    return {title: [row.get(title) for row in rows] for title in titles}


def _cell(value: object) -> str:
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


class Report(Drawable):
    @abstractmethod
    def _text(self) -> str: ...

    @abstractmethod
    def _tables(self) -> list[TextTable]:
        """Return the tables for people."""

    @abstractmethod
    def columns(self) -> dict[str, list[Any]]:
        """Return one table for programs, by column. Each cell is a number, a word, a bool or None."""

    @abstractmethod
    def as_dict(self) -> Record:
        """Return what `--json` prints for it."""

    @property
    def is_empty(self) -> bool:
        """This says whether Ctrl-C came before there was anything to report."""
        return False

    @property
    def argued(self) -> Sequence[Answer]:
        """These are the answers whose arguments a page gives."""
        return ()

    def _draw(self, figure: Figure) -> None:
        raise InputError("this report has no picture")

    def rows(self) -> list[Record]:
        """Return the table of `columns`, as a dict for each row."""
        columns = self.columns()
        return [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]

    def to_frame(self, library: str | None = None) -> Any:
        """Return the table of `columns` as a data frame of `pandas`, `polars` or `pyarrow`."""
        from plg.frames import new_frame

        return new_frame(self.columns(), library)

    def format(self, name: str = "text") -> str:
        """Write the report as `text`, `markdown`, `latex`, `html` or `csv`."""
        if name not in FORMATS:
            raise InputError(f"there is no format named {name}", remedy=f"choose from {', '.join(FORMATS)}")
        if name in MARKUPS:
            return "\n\n".join(map(MARKUPS[name], self._tables()))
        if name == "text":
            return self._text()
        columns = self.columns()
        rows = [list(map(_cell, cells)) for cells in zip(*columns.values(), strict=True)]
        return comma_separated(TextTable(list(columns), rows))

    def __format__(self, name: str) -> str:
        return self.format(name or "text")

    def __repr__(self) -> str:
        return self._text()

    def _repr_html_(self) -> str:
        return self.format("html")
