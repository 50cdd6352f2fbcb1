"""This module writes the arguments of `plg explain` as Markdown, LaTeX or CSV."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from plg.reports.answers import AnswerReport
from plg.reports.explanation import Explanation
from plg.reports.tables import MARKUPS, passage


def explanations_text(explanations: Sequence[Explanation], form: str, full: bool) -> str:
    """Write the answers' table, and then each argument. In CSV, an argument is one more cell of its row."""
    answers = tuple([explanation.result for explanation in explanations])
    if form in MARKUPS:
        passages = [passage(explanation.text(full), form) for explanation in explanations]
        return "\n\n".join([AnswerReport(answers).format(form), *passages])
    return _ExplainedAnswers(answers, (), tuple([e.text(full) for e in explanations])).format(form)


@dataclass(frozen=True, repr=False)
class _ExplainedAnswers(AnswerReport):
    arguments: tuple[str, ...] = ()

    def columns(self) -> dict[str, list[Any]]:
        pairs = zip(self.answers, self.arguments, strict=True)
        cells = [cell for answer, text in pairs for cell in (text, *[None] * len(answer.extensions))]
        return super().columns() | {"explanation": cells}
