"""This module writes the arguments of `plg explain` as Markdown, LaTeX or CSV."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from plg.reports.answers import AnswerReport
from plg.reports.explanation import Explanation
from plg.reports.tables import MARKUPS, passage


def explanations_text(explanations: Sequence[Explanation], form: str, full: bool) -> str:
    """Write the answers' table, and then each argument. In CSV, an argument is one more cell of its row."""
    answers = tuple([explanation.result for explanation in explanations])
    if form in MARKUPS:
        passages = [_marked_up(explanation, form, full) for explanation in explanations]
        return "\n\n".join([AnswerReport(answers).format(form), *passages])
    return _ExplainedAnswers(answers, (), tuple([e.text(full) for e in explanations])).format(form)


def _marked_up(explanation: Explanation, form: str, full: bool) -> str:
    sections = explanation.sections
    if form != "latex" or not any(section.latex for section in sections):
        return passage(explanation.text(full), form)
    parts = [
        section.latex or passage("\n".join([section.title, *section.lines]), form) for section in sections
    ]
    return "\n\n".join([passage(replace(explanation, sections=()).text(), form), *parts])


@dataclass(frozen=True, repr=False)
class _ExplainedAnswers(AnswerReport):
    arguments: tuple[str, ...] = ()

    def columns(self) -> dict[str, list[Any]]:
        pairs = zip(self.answers, self.arguments, strict=True)
        cells = [cell for answer, text in pairs for cell in (text, *[None] * len(answer.extensions))]
        return super().columns() | {"explanation": cells}
