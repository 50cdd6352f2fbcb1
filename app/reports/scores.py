"""This module makes the report of `plg score`."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

from plg.reports.measures import Kind, Score, allowed, measured
from plg.reports.numbers import exact_text, pair_text
from plg.reports.pictures import Figure
from plg.reports.plain import counted, printable, query_text
from plg.reports.records import Record, answer_record
from plg.reports.report import Report, data_columns, data_rows
from plg.reports.tables import TextTable, table_text
from plg.semantics.errors import Note
from plg.semantics.evidence.answers import Answer, Status
from plg.semantics.language.statements import Query
from plg.settings import KINDS_SHOWN


@dataclass(frozen=True, repr=False)
class Scores(Report):
    """These set each semantics against the observed rate, in each kind of case."""

    query: Query
    by: tuple[str, ...]  # the columns that tell the kinds apart
    kinds: tuple[Kind, ...]
    notes: tuple[Note, ...] = ()

    @property
    def is_empty(self) -> bool:
        return not self.kinds

    @cached_property
    def size(self) -> Fraction:
        return sum((kind.size for kind in self.kinds), Fraction(0))

    @cached_property
    def scores(self) -> dict[str, Score]:
        found = {}
        for place, first in enumerate(self.kinds[0].results):
            each = [
                [kind.size * Fraction(x) for x in measured(kind, kind.results[place])] for kind in self.kinds
            ]
            found[first.under] = Score(
                *[float(sum(column) / self.size) for column in zip(*each, strict=True)]
            )
        return found

    @property
    def least_brier(self) -> float:
        """This is the Brier score of the observed rates themselves, which no answers can beat."""
        return sum(float(kind.size / self.size) * kind.rate * (1 - kind.rate) for kind in self.kinds)

    def as_dict(self) -> Record:
        kinds = [
            _kind_record(kind) | {"results": [answer_record(result) for result in kind.results]}
            for kind in self.kinds
        ]
        return {
            "query": str(self.query),
            "by": list(self.by),
            "cases": float(self.size),
            "scores": {under: score._asdict() for under, score in self.scores.items()},
            "least_brier": self.least_brier,
            "kinds": kinds,
        }

    def columns(self) -> dict[str, list[Any]]:
        """Give a row for each semantics' scores, and then one for each kind under each."""
        head = {"query": str(self.query), "label": self.query.label}
        rows = [head | {"under": u, "cases": float(self.size)} | s._asdict() for u, s in self.scores.items()]
        for kind in self.kinds:
            for result in kind.results:
                measures = {key: float(x) for key, x in measured(kind, result)._asdict().items()}
                rows.append(next(data_rows(result)) | head | _kind_record(kind) | measures)
        titles = ("query", "under", "kind", "cases", "hits", "observed", "status", "lower", "upper")
        return data_columns((*titles, *Score._fields, "label"), rows)

    def _title(self) -> str:
        by = f", by {', '.join(self.by)}" if self.by else ""
        cases = f"{exact_text(self.size)} cases of {counted(len(self.kinds), 'kind')}"
        return f"{query_text(self.query)}: {cases}{by}"

    def _summary(self) -> TextTable:
        def spread(middle: float, best: float, worst: float) -> str:
            ends = f" ({best:.4f} to {worst:.4f})"
            return f"{middle:.4f}" + ends * (f"{best:.4f}" != f"{worst:.4f}")

        rows = [
            [
                under,
                _percent(s.covers),
                _percent(s.compatible),
                f"{s.width:.4f}",
                spread(*s[3:6]),
                spread(*s[6:]),
            ]
            for under, s in self.scores.items()
        ]
        header = ["under", "covers", "compatible", "width", "error (best to worst)", "Brier (best to worst)"]
        return TextTable(
            header, [*rows, ["observed", "", "", "", "", f"{self.least_brier:.4f}"]], self._title()
        )

    def _listing(self, kinds: list[Kind]) -> TextTable:
        rows = [
            [str(kind), exact_text(kind.size), f"{kind.rate:.4f}", *map(_decimals, kind.results)]
            for kind in kinds
        ]
        return TextTable(["kind", "cases", "observed", *self.scores], rows, "Each kind of case")

    def _remarks(self) -> list[str]:
        remarks = []
        for status, how in (
            (Status.OPEN, "scored on its sound bounds"),
            (Status.UNDEFINED, "scored as a miss, at [0, 1]"),
        ):
            for place, under in enumerate(self.scores):
                if number := sum(kind.results[place].status is status for kind in self.kinds):
                    remarks.append(f"{under} is {status} for {counted(number, 'kind')}, and is {how}")
        return remarks

    def _tables(self) -> list[TextTable]:
        return [self._summary(), self._listing(list(self.kinds))]

    def _text(self) -> str:
        largest = set(map(id, sorted(self.kinds, key=lambda kind: -kind.size)[:KINDS_SHOWN]))
        listing = table_text(self._listing([kind for kind in self.kinds if id(kind) in largest]))
        if more := len(self.kinds) - len(largest):
            listing += f"\n... and {counted(more, 'smaller kind')}, which `--format csv` lists"
        summary = [table_text(self._summary()), *(f"note: {remark}" for remark in self._remarks())]
        return printable("\n\n".join([self._title(), "\n".join(summary), listing]))

    def _draw(self, figure: Figure) -> None:
        from plg.reports.plots import draw_scores

        draw_scores(figure, query_text(self.query), self.kinds, self.scores)


def _decimals(answer: Answer) -> str:
    """Write an answer to the same places as the observed rate beside it."""
    if answer.status is Status.UNDEFINED:
        return "undefined"
    values = dict.fromkeys(pair_text(f"{low:.4f}", f"{high:.4f}") for low, high in allowed(answer))
    return " or ".join(values) + " open" * (answer.status is Status.OPEN)


def _percent(share: float) -> str:
    """Only all is written 100%, and only none 0%."""
    return f"{share:.0%}" if share in (0, 1) else f"{min(max(share, 0.001), 0.999):.1%}"


def _kind_record(kind: Kind) -> Record:
    return {"kind": str(kind), "cases": float(kind.size), "hits": float(kind.hits), "observed": kind.rate}
