"""This module makes the report of `plg sweep`."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from plg.reports.numbers import as_float, exact_text
from plg.reports.pictures import Figure
from plg.reports.plain import printable, query_text
from plg.reports.records import Record
from plg.reports.report import DATA_COLUMNS, Report, data_columns, data_rows
from plg.reports.results import Results
from plg.reports.tables import TextTable, answer_cell, table_text


@dataclass(frozen=True, repr=False)
class Sweep(Report):
    """A sweep has the answers at each value of one parameter, or None where the theory is inconsistent."""

    parameter: str
    points: tuple[tuple[Fraction, Results | None], ...]

    @property
    def is_empty(self) -> bool:
        return not self.points

    def as_dict(self) -> Record:
        points = [
            {"value": as_float(value), "consistent": results is not None}
            | {"results": [result.as_dict() for result in results or ()]}
            for value, results in self.points
        ]
        return {"parameter": self.parameter, "points": points}

    def _series(self) -> list[tuple[str, dict[str, int]]]:
        """Give each query's title, and where each semantics stands in a point's results."""
        results = next((results for _, results in self.points if results is not None), Results())
        series: list[tuple[str, dict[str, int]]] = []
        for place, result in enumerate(results):
            if not place or result.query is not results[place - 1].query:
                series.append((query_text(result.query), {}))
            series[-1][1][result.under] = place
        return series

    def _table(self, places: dict[str, int]) -> TextTable:
        def cell(results: Results | None, place: int) -> str:
            return "inconsistent" if results is None else answer_cell(results[place])

        rows = [
            [exact_text(x), *(cell(results, place) for place in places.values())]
            for x, results in self.points
        ]
        return TextTable([self.parameter, *places], rows)

    def _tables(self) -> list[TextTable]:
        tables = [(title, self._table(places)) for title, places in self._series()]
        return [TextTable(["query", *t.header], [[title, *row] for row in t.rows]) for title, t in tables]

    def _text(self) -> str:
        parts = [f"{title}\n{table_text(self._table(places), indent=2)}" for title, places in self._series()]
        notes = dict.fromkeys(
            f"note: {n}" for _, results in self.points for r in results or () for n in r.notes
        )
        return printable("\n".join(["\n\n".join(parts), *notes]))

    def columns(self) -> dict[str, list[Any]]:
        rows: list[Record] = []
        for value, results in self.points:
            found = [row for result in results or () for row in data_rows(result)]
            point = {"parameter": self.parameter, "value": as_float(value)}
            rows += [point | row for row in found or [{"status": "inconsistent"}]]
        return data_columns(("parameter", "value", *DATA_COLUMNS, "label"), rows)

    def _draw(self, figure: Figure) -> None:
        from plg.reports.plots import draw_sweep

        draw_sweep(figure, self.parameter, self.points, self._series())
