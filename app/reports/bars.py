"""A study is drawn as bars, in a terminal or in a picture."""

import sys
from collections.abc import Iterable, Iterator
from fractions import Fraction
from math import ceil, floor, log10
from typing import NamedTuple

from plg.semantics.evidence.answers import Answer, Extension, Status
from plg.settings import BAR_COLUMNS, SMALL_VALUE
from plg.study import Study


def study_parts(study: Study) -> Iterator[tuple[str, Answer, Extension | None]]:
    """Yield what gets a bar: each answer, or each of its extensions, with a name."""
    for answer in study.answers:
        for number, extension in enumerate(answer.extensions, 1):
            yield answer.under + (f" {number}" if len(answer.extensions) > 1 else ""), answer, extension
        # An unfinished search may have left extensions out, and the whole answer allows for them.
        if not answer.extensions or answer.status is Status.OPEN:
            yield answer.under + (" all" if answer.extensions else ""), answer, None


class Scale(NamedTuple):
    start: Fraction
    end: Fraction
    is_log: bool = False

    def share(self, value: Fraction) -> float:
        """Return how far along the scale a value lies. On a log scale, 0 is at the start."""
        if not self.is_log:
            return float((value - self.start) / (self.end - self.start))
        return _log(max(value, self.start) / self.start) / _log(self.end / self.start)


def _log(value: Fraction) -> float:
    return log10(value.numerator) - log10(value.denominator)


def are_small(answers: Iterable[Answer]) -> bool:
    """Whether the answers would crowd at 0. Hard bounds are wide, so they count only if alone."""
    answers = [answer for answer in answers if answer.status is not Status.UNDEFINED]
    if any(answer.lower is None or answer.upper is None or answer.lower < 0 for answer in answers):
        return False
    sharp = [a for a in answers if a.under != "hard" and (a.lower or a.upper != 1)] or answers
    return 0 < max([answer.upper or 0 for answer in sharp], default=0) < SMALL_VALUE


def study_scale(study: Study) -> Scale:
    """The scale runs from 0 to 1, or wider if an answer needs it, or by powers of 10 if they are small."""
    ends = [
        end for _, a, e in study_parts(study) for end in ((e or a).lower, (e or a).upper) if end is not None
    ]
    if not are_small(study.answers):
        return Scale(Fraction(floor(min([*ends, Fraction(0)]))), Fraction(ceil(max([*ends, Fraction(1)]))))
    logs = [round(_log(end), 9) for end in ends if end]
    first = floor(min(logs)) - (0 in ends)
    return Scale(Fraction(10) ** first, Fraction(10) ** max(ceil(max(logs)), first + 1), True)


def bar(
    lower: Fraction | None, upper: Fraction | None, scale: Scale, *, tight: bool, mark: Fraction | None = None
) -> str:
    """Draw an interval on a track, with a ring at `mark`. An end that is None runs off the track."""
    unicode = (getattr(sys.stdout, "encoding", None) or "utf-8").lower().startswith("utf")
    track, solid, dashed, point, ring, edge = "·━╌●○│" if unicode else ".=~*o|"

    def column(value: Fraction) -> int:
        return min(max(round(scale.share(value) * (BAR_COLUMNS - 1)), 0), BAR_COLUMNS - 1)

    first, last = (
        column(scale.start if lower is None else lower),
        column(scale.end if upper is None else upper),
    )
    fill = point if first == last else solid if tight else dashed
    cells = [*track * first, *fill * (last - first + 1), *track * (BAR_COLUMNS - 1 - last)]
    if mark is not None:
        cells[column(mark)] = ring
    return f"{edge}{''.join(cells)}{edge}"
