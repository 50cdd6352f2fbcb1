"""This module measures an answer against an observed rate. docs/tables.md defines each measure.

An answer allows a set of values: the union of its extensions' intervals. It is scored at their midpoints,
and at the best and the worst value that it allows, so that neither vagueness nor boldness is rewarded.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from plg.grammar.wilson import wilson_interval
from plg.semantics.evidence.answers import Answer, Status
from plg.semantics.language.formulas import Formula, conjoin, event_text
from plg.semantics.limits import TIGHT_GAP

_SAME = 2 * float(TIGHT_GAP)  # a tight answer is known no better


def allowed(answer: Answer) -> list[tuple[float, float]]:
    """Return the different intervals that an answer allows. One that is undefined allows any value."""
    parts = [part for part in answer.extensions if part.status is not Status.UNDEFINED]
    whole = [answer] if answer.status is Status.OPEN or not parts else parts
    return sorted({(float(p.lower or 0), 1.0 if p.upper is None else float(p.upper)) for p in whole})


@dataclass(frozen=True)
class Kind:
    """The cases of one kind agree in every column but the outcome's."""

    case: tuple[Formula, ...]
    hits: Fraction
    size: Fraction
    results: Sequence[Answer]

    @property
    def rate(self) -> float:
        return float(self.hits / self.size)

    @property
    def interval(self) -> tuple[float, float]:
        """This is the rate's 95% Wilson interval. Weights that are not whole numbers give none."""
        if self.hits.denominator != 1 or self.size.denominator != 1:
            return self.rate, self.rate
        low, high = wilson_interval(self.hits, self.size)
        return float(low), float(high)

    def __str__(self) -> str:
        return event_text(conjoin(*self.case)) if self.case else "all cases"


class Score(NamedTuple):
    """Each measure is a mean over the cases."""

    covers: float
    compatible: float
    width: float
    error: float
    best_error: float
    worst_error: float
    brier: float
    best_brier: float
    worst_brier: float


def measured(kind: Kind, answer: Answer) -> Score:
    intervals, rate, (least, most) = allowed(answer), kind.rate, kind.interval
    start, end = min(low for low, _ in intervals), max(high for _, high in intervals)
    nearest = min(max(low - rate, rate - high, 0) for low, high in intervals)
    middles = [abs((low + high) / 2 - rate) for low, high in intervals]
    readings = middles, [nearest], [max(rate - start, end - rate)]
    misses = [[miss if miss > _SAME else 0.0 for miss in reading] for reading in readings]
    errors = [sum(each) / len(each) for each in misses]
    is_defined = answer.status is not Status.UNDEFINED
    meets = any(low <= most + _SAME and least - _SAME <= high for low, high in intervals)
    width = end - start if end - start > _SAME else 0.0
    briers = [sum(miss**2 for miss in each) / len(each) + rate * (1 - rate) for each in misses]
    return Score(is_defined and not errors[1], is_defined and meets, width, *errors, *briers)
