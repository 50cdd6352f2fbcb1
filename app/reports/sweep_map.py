"""This module makes the report of `plg sweep` over two params: a map of where MCI and ME agree."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from plg.reports.numbers import as_float, exact_text
from plg.reports.pictures import Figure
from plg.reports.plain import printable
from plg.reports.records import Record
from plg.reports.report import DATA_COLUMNS, data_columns
from plg.reports.results import Results
from plg.reports.sweep import (
    Places,
    SweptReport,
    gap_at,
    has_gap,
    notes_of,
    point_cells,
    point_record,
    point_rows,
    series_of,
)
from plg.reports.tables import TextTable, table_text
from plg.semantics.errors import InputError
from plg.study import is_point

_KEY = {
    "=": "MCI gives ME's value and no other",
    "in": "MCI allows ME's value",
    "number": "how far ME is from the nearest extension",
    "x": "inconsistent",
    "?": "undefined, or not settled",
}


@dataclass(frozen=True, repr=False)
class SweepMap(SweptReport):
    """A map has the answers at each pair of values, or None where the theory is inconsistent."""

    parameters: tuple[str, ...]
    points: tuple[tuple[tuple[Fraction, ...], Results | None], ...]

    def as_dict(self) -> Record:
        points = [{"values": list(map(as_float, at))} | point_record(results) for at, results in self.points]
        return {"parameters": list(self.parameters), "points": points}

    def columns(self) -> dict[str, list[Any]]:
        titles = "parameter", "value", "parameter_2", "value_2"
        first, second = self.parameters
        rows = [
            dict(zip(titles, (first, as_float(x), second, as_float(y)), strict=True)) | row
            for (x, y), results in self.points
            for row in point_rows(results)
        ]
        return data_columns((*titles, *DATA_COLUMNS, "label", "gap"), rows)

    def _marks(self, places: Places) -> dict[tuple[Fraction, ...], Fraction | str]:
        """Give each pair of values its gap, or the sign that stands for it."""
        marks: dict[tuple[Fraction, ...], Fraction | str] = {}
        for at, results in self.points:
            if results is None or (gap := gap_at(results, places)) is None:
                marks[at] = "x" if results is None else "?"
            else:
                marks[at] = gap or ("=" if is_point(results[places["mci"]]) else "in")
        return marks

    def _table(self, title: str, places: Places) -> TextTable:
        if not has_gap(self._results, places):
            rows = [
                [*map(exact_text, at), *point_cells(results, places, False)] for at, results in self.points
            ]
            return TextTable([*self.parameters, *places], rows, title)
        cells = {at: m if isinstance(m, str) else f"{float(m):.2g}" for at, m in self._marks(places).items()}
        downs, acrosses = (dict.fromkeys(values) for values in zip(*cells, strict=True))
        rows = [[exact_text(x), *(cells.get((x, y), "") for y in acrosses)] for x in downs]
        return TextTable([" \\ ".join(self.parameters), *map(exact_text, acrosses)], rows, title)

    def _key(self) -> list[tuple[str, str]]:
        maps = [self._marks(at) for _, at in series_of(self._results) if has_gap(self._results, at)]
        used = {mark if isinstance(mark, str) else "number" for marks in maps for mark in marks.values()}
        return [(sign, meaning) for sign, meaning in _KEY.items() if sign in used]

    def _tables(self) -> list[TextTable]:
        tables = [self._table(*each) for each in series_of(self._results)]
        return tables + [TextTable(["sign", "meaning"], key) for key in [self._key()] if key]

    def _text(self) -> str:
        tables = [self._table(*each) for each in series_of(self._results)]
        parts = [f"{table.caption}\n{table_text(table, indent=2)}" for table in tables]
        key = "\n".join(f"  {sign:<8}{meaning}" for sign, meaning in self._key())
        return printable("\n".join(["\n\n".join(filter(None, [*parts, key])), *notes_of(self._results)]))

    def _draw(self, figure: Figure) -> None:
        from plg.reports.plots import draw_map

        maps = [
            (title, self._marks(at)) for title, at in series_of(self._results) if has_gap(self._results, at)
        ]
        if not maps:
            raise InputError("a map draws the gap between MCI and ME", remedy="ask for a value under both")
        draw_map(figure, self.parameters, maps)
