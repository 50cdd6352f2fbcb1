"""This module makes the report of `plg run`, for the formats other than plain text."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from plg.reports.pictures import Figure
from plg.reports.plain import answers_text, details, headline, query_text
from plg.reports.records import Record, answer_record
from plg.reports.report import DATA_COLUMNS, Report, data_columns, data_rows
from plg.reports.tables import TextTable, answer_cell
from plg.semantics.evidence.answers import Answer


@dataclass(frozen=True, repr=False)
class AnswerReport(Report):
    answers: tuple[Answer, ...]
    theories: tuple[str, ...] = ()  # for each answer, if they come from several

    @property
    def is_empty(self) -> bool:
        return not self.answers

    @property
    def argued(self) -> Sequence[Answer]:
        return self.answers

    def as_dict(self) -> Record:
        return {"results": list(map(answer_record, self.answers))}

    def columns(self) -> dict[str, list[Any]]:
        rows = [
            row | {"theory": self.theories and self.theories[at], "notes": "; ".join(answer.notes) or None}
            for at, answer in enumerate(self.answers)
            for row in data_rows(answer)
        ]
        return data_columns((*["theory"] * bool(self.theories), *DATA_COLUMNS, "label", "notes"), rows)

    def _tables(self) -> list[TextTable]:
        rows = []
        for at, answer in enumerate(self.answers):
            lead = list(self.theories[at : at + 1])
            cell = answer_cell(answer) if answer.symbolic else headline(answer)
            rows.append([*lead, query_text(answer.query), answer.under, cell])
            rows += [[*[""] * len(lead), "", "", line] for line in details(answer, answer.notes)]
        return [TextTable([*["theory"] * bool(self.theories), "query", "under", "answer"], rows)]

    def _text(self) -> str:
        return answers_text(self.answers)

    def _draw(self, figure: Figure) -> None:
        from plg.reports.plots import draw_comparison
        from plg.study import Study

        groups = [tuple(group) for _, group in groupby(self.answers, lambda answer: id(answer.query))]
        draw_comparison(figure, [Study(group[0].query, group) for group in groups])
