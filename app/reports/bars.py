"""A study is drawn as bars, in a terminal or in a picture."""

import sys
from collections.abc import Iterator
from fractions import Fraction
from math import ceil, floor

from plg.semantics.evidence.answers import Answer, Extension, Status
from plg.settings import BAR_COLUMNS
from plg.study import Study


def study_parts(study: Study) -> Iterator[tuple[str, Answer, Extension | None]]:
    """Yield what gets a bar: each answer, or each of its extensions, with a name."""
    for answer in study.answers:
        for number, extension in enumerate(answer.extensions, 1):
            yield answer.under + (f" {number}" if len(answer.extensions) > 1 else ""), answer, extension
        # An unfinished search may have left extensions out, and the whole answer allows for them.
        if not answer.extensions or answer.status is Status.OPEN:
            yield answer.under + (" all" if answer.extensions else ""), answer, None


def study_scale(study: Study) -> tuple[Fraction, Fraction]:
    """The scale runs from 0 to 1, or wider if an answer needs it."""
    ends = [
        end for _, a, e in study_parts(study) for end in ((e or a).lower, (e or a).upper) if end is not None
    ]
    return Fraction(floor(min([*ends, Fraction(0)]))), Fraction(ceil(max([*ends, Fraction(1)])))


def bar(
    lower: Fraction | None, upper: Fraction | None, scale: tuple[Fraction, Fraction], *, tight: bool
) -> str:
    """Draw an interval on a track that spans `scale`. An end that is None runs off the track."""
    unicode = (getattr(sys.stdout, "encoding", None) or "utf-8").lower().startswith("utf")
    track, solid, dashed, point, edge = "·━╌●│" if unicode else ".=~*|"
    start, end = scale

    def column(value: Fraction) -> int:
        return round((value - start) / (end - start) * (BAR_COLUMNS - 1))

    first, last = column(start if lower is None else lower), column(end if upper is None else upper)
    fill = point if first == last else solid if tight else dashed
    return edge + track * first + fill * (last - first + 1) + track * (BAR_COLUMNS - 1 - last) + edge
