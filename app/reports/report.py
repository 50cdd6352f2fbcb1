"""A comparison and a sweep are both reports, with tables in several formats and a picture."""

from abc import abstractmethod
from collections.abc import Iterator

from plg.reports.pictures import Drawable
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
        yield head | outcome_record(answer, extension) | formulas


def data_table(columns: tuple[str, ...], rows: list[Record]) -> TextTable:
    def cell(value: object) -> str:
        return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)

    return TextTable(columns, [[cell(row.get(column)) for column in columns] for row in rows])


class Report(Drawable):
    @abstractmethod
    def _text(self) -> str: ...

    @abstractmethod
    def _tables(self) -> list[TextTable]:
        """Return the tables for people."""

    @abstractmethod
    def _data(self) -> TextTable:
        """Return one table for programs, with a number or a word in each cell."""

    @abstractmethod
    def as_dict(self) -> Record:
        """Return what `--json` prints for it."""

    def format(self, name: str = "text") -> str:
        """Write the report as `text`, `markdown`, `latex`, `html` or `csv`."""
        if name not in FORMATS:
            raise InputError(f"there is no format named {name}", remedy=f"choose from {', '.join(FORMATS)}")
        if name in MARKUPS:
            return "\n\n".join(map(MARKUPS[name], self._tables()))
        return comma_separated(self._data()) if name == "csv" else self._text()

    def __format__(self, name: str) -> str:
        return self.format(name or "text")

    def __repr__(self) -> str:
        return self._text()

    def _repr_html_(self) -> str:
        return self.format("html")
