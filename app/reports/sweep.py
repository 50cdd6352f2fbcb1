"""This module makes the report of `plg sweep` over one param."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from plg.reports.changes import Change
from plg.reports.numbers import as_float, exact_text, rounded_text
from plg.reports.pictures import Figure
from plg.reports.plain import printable, query_text
from plg.reports.records import Record
from plg.reports.report import DATA_COLUMNS, Report, data_columns, data_rows
from plg.reports.results import Results
from plg.reports.tables import TextTable, answer_cell, table_text
from plg.semantics.language.expressions import Expression
from plg.study import gap_between

type Places = dict[str, int]  # where each semantics of one query stands in a point's results

_SURE_DENOMINATOR = 10_000  # a simpler fraction is unlikely to lie in so small a gap by chance


def series_of(points: Iterable[Results | None]) -> list[tuple[str, Places]]:
    """Give each query's title, and its places."""
    results = next((results for results in points if results is not None), Results())
    series: list[tuple[str, Places]] = []
    for place, result in enumerate(results):
        if not place or result.query is not results[place - 1].query:
            series.append((query_text(result.query), {}))
        series[-1][1][result.under] = place
    return series


def has_gap(points: Iterable[Results | None], places: Places) -> bool:
    results = next(filter(None, points))
    return {"mci", "me"} <= places.keys() and isinstance(results[places["me"]].query.target, Expression)


def gap_at(results: Results | None, places: Places) -> Fraction | None:
    if results is None or not {"mci", "me"} <= places.keys():
        return None
    return gap_between(results[places["mci"]], results[places["me"]])


def point_cells(results: Results | None, places: Places, with_gap: bool) -> list[str]:
    cells = ["inconsistent" if results is None else answer_cell(results[place]) for place in places.values()]
    gap = gap_at(results, places)
    return cells + ["" if gap is None else f"~{rounded_text(gap)}" if gap else "0"] * with_gap


def point_record(results: Results | None) -> Record:
    gaps = [as_float(gap_at(results, places)) for _, places in series_of([results])]
    return {"consistent": results is not None, "results": [r.as_dict() for r in results or ()], "gaps": gaps}


def point_rows(results: Results | None) -> Iterator[Record]:
    """The gap stands in the row of the whole MCI answer, and in that of ME."""
    if results is None:
        yield {"status": "inconsistent"}
        return
    for _, places in series_of([results]):
        gap = as_float(gap_at(results, places))
        for under, place in places.items():
            for row in data_rows(results[place]):
                yield row | {"gap": gap if under in ("mci", "me") and not row["extension"] else None}


def notes_of(points: Iterable[Results | None]) -> list[str]:
    return list(dict.fromkeys(f"note: {n}" for results in points for r in results or () for n in r.notes))


class SweptReport(Report):
    points: tuple[tuple[Any, Results | None], ...]

    @property
    def is_empty(self) -> bool:
        return not self.points

    @property
    def _results(self) -> list[Results | None]:
        return [results for _, results in self.points]


@dataclass(frozen=True, repr=False)
class Sweep(SweptReport):
    """A sweep has the answers at each value of one parameter, or None where the theory is inconsistent."""

    parameter: str
    points: tuple[tuple[Fraction, Results | None], ...]
    changes: tuple[Change, ...] = ()

    def as_dict(self) -> Record:
        points = [{"value": as_float(value)} | point_record(results) for value, results in self.points]
        return {"parameter": self.parameter, "points": points, "changes": list(map(_record, self.changes))}

    def _table(self, places: Places) -> TextTable:
        with_gap = has_gap(self._results, places)
        rows = [[exact_text(x), *point_cells(results, places, with_gap)] for x, results in self.points]
        return TextTable([self.parameter, *places, *["gap"] * with_gap], rows)

    def _where(self, change: Change) -> str:
        name, value = self.parameter, change.value
        if value is None:
            return f"between {name} = {exact_text(change.low)} and {exact_text(change.high)}"
        if value.denominator > _SURE_DENOMINATOR and exact_text(value).startswith("~"):
            return f"near {name} = {rounded_text(value)}"
        return f"{'above' if change.is_after else 'at'} {name} = {exact_text(value)}"

    def _tables(self) -> list[TextTable]:
        tables = [(title, self._table(places)) for title, places in series_of(self._results)]
        rows = [[c.query, self._where(c), c.before, c.after] for c in self.changes]
        return [
            *(TextTable(["query", *t.header], [[title, *row] for row in t.rows]) for title, t in tables),
            *[TextTable(["query", "where", "from", "to"], rows, "Where the MCI extensions change")]
            * bool(rows),
        ]

    def _text(self) -> str:
        parts = []
        for title, places in series_of(self._results):
            lines = [title, table_text(self._table(places), indent=2)]
            if found := [change for change in self.changes if change.query == title]:
                steps = [("at first", found[0].before), *((self._where(c), c.after) for c in found)]
                width = max(len(where) for where, _ in steps)
                lines += "  The MCI extensions change:", *(f"    {w:<{width}}   {what}" for w, what in steps)
            parts.append("\n".join(lines))
        return printable("\n".join(["\n\n".join(parts), *notes_of(self._results)]))

    def columns(self) -> dict[str, list[Any]]:
        rows = [
            {"parameter": self.parameter, "value": as_float(value)} | row
            for value, results in self.points
            for row in point_rows(results)
        ]
        return data_columns(("parameter", "value", *DATA_COLUMNS, "label", "gap"), rows)

    def _draw(self, figure: Figure) -> None:
        from plg.reports.plots import draw_sweep

        marks = [(change.query, change.value) for change in self.changes if change.value is not None]
        draw_sweep(figure, self.parameter, self.points, series_of(self._results), marks)


def _record(change: Change) -> Record:
    ends = {key: as_float(getattr(change, key)) for key in ("low", "high", "value")}
    return change._asdict() | ends
