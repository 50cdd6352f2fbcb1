"""This module makes the report of `plg sensitivity`."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from plg.prover.budget import Budget
from plg.prover.engine import Prover
from plg.prover.explain.sensitivity import Influence, influences
from plg.reports.citing import Citer
from plg.reports.plain import headline, printable, query_text
from plg.reports.records import Record
from plg.reports.report import Report, data_columns
from plg.reports.results import Result
from plg.reports.tables import TextTable, table_text
from plg.semantics.evidence.answers import Status

_MEASURES = "birnbaum", "fussell_vesely", "risk_achievement"
_COLUMNS = "statement", "line", "label", "number", "lower_slope", "upper_slope", "narrowing", *_MEASURES


def _figure(value: float | None) -> str:
    return "?" if value is None else f"{value + 0.0:.3g}" if abs(value) < 100 else f"{value:.4g}"


def _figures(values: Iterable[float | None]) -> str:
    return ", ".join(map(_figure, values))


@dataclass(frozen=True, repr=False)
class Sensitivity(Report):
    """It has an answer, and the statements that bear on it in order. `top` is how many a table shows."""

    result: Result
    influences: tuple[Influence, ...]
    notes: tuple[str, ...]
    cite: Citer
    top: int | None = None

    def _record(self, influence: Influence) -> Record:
        statement = influence.statement
        head = {"statement": self.cite.claim(statement), "line": statement.span and statement.span.line}
        measures = dict(zip(_MEASURES, influence.importance or (), strict=False))
        return head | {"label": statement.label, "narrowing": influence.narrowing} | measures

    def as_dict(self) -> Record:
        records = [self._record(each) | {"slopes": _slopes(each)} for each in self.influences]
        return self.result.as_dict() | {"statements": records, "notes": [*self.result.notes, *self.notes]}

    def columns(self) -> dict[str, list[Any]]:
        rows = [self._record(each) | slope for each in self.influences for slope in _slopes(each)]
        return data_columns(_COLUMNS, rows)

    @property
    def _title(self) -> str:
        return f"{query_text(self.result.query)} under {self.result.under}: {headline(self.result)}"

    def _tables(self) -> list[TextTable]:
        shown = self.influences[: self.top]
        lowers = [_figures(slope.lower for slope in each.slopes) for each in shown]
        uppers = [_figures(slope.upper for slope in each.slopes) for each in shown]
        columns: dict[str, Sequence[str]] = {
            "statement": [self.cite.claim(each.statement) for each in shown],
            "where": [self.cite.place(each.statement) for each in shown],
        }
        columns |= {"slope": lowers} if lowers == uppers else {"lower slope": lowers, "upper slope": uppers}
        if any(each.narrowing for each in shown):
            columns["narrowing"] = ["" if x.narrowing is None else _figure(x.narrowing) for x in shown]
        if any(each.importance for each in shown):
            for place, title in enumerate(("Birnbaum", "FV", "RAW")):
                columns[title] = [_figure(x.importance[place]) if x.importance else "" for x in shown]
        return [TextTable(list(columns), list(zip(*columns.values(), strict=True)), self._title)]

    def _text(self) -> str:
        lines = [self._title]
        if self.influences:
            lines.append(table_text(self._tables()[0], indent=2))
        if more := len(self.influences) - len(self.influences[: self.top]):
            lines.append(f"  ... {more:,} more, which `--top 0` shows")
        return printable("\n".join(lines + [f"note: {note}" for note in (*self.result.notes, *self.notes)]))


def sensitivity_of(result: Result, prover: Prover, by: str, top: int | None, budget: Budget) -> Sensitivity:
    found, notes = list[Influence](), [f"an answer that is {result.status} has no slopes"]
    if result.status is Status.TIGHT:
        found, notes = influences(prover, result, budget)
        notes += ["no stated number bears on it"] * (not found)
    # Rounding keeps equal slopes in the order of the file.
    found.sort(key=lambda each: -float(f"{each.steepest:.4g}"))
    if by == "narrowing":
        found.sort(key=lambda each: -float(f"{each.narrowing or 0:.4g}"))
    return Sensitivity(result, tuple(found), tuple(notes), Citer(prover.theory), top)


def _slopes(influence: Influence) -> list[Record]:
    return [{"number": float(x), "lower_slope": a, "upper_slope": b} for x, a, b in influence.slopes]
