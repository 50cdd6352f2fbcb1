"""This module finds the values of a param at which a query's MCI extensions change.

A step between two values that adopt different defaults is halved again and again. A threshold is nearly
always a simple fraction, so the simplest one in what is left is tried. A change that undoes itself within
one step is not seen.
"""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

from plg.prover.explain.comparison import simplest_between
from plg.reports.plain import default_text
from plg.semantics.evidence.answers import Answer, Status
from plg.settings import CHANGES_LOCATED, HALVINGS


class Regime(NamedTuple):
    """This says which defaults each extension adopts, with words for it."""

    adopted: frozenset[frozenset[str]] | str  # or why there are none
    summary: str


class Change(NamedTuple):
    """The extensions are as `before` up to `low`, and as `after` from `high`."""

    query: str
    low: Fraction
    high: Fraction
    before: str
    after: str
    value: Fraction | None = None  # the simplest fraction between them, if they were brought close
    is_after: bool = False  # at `value` itself they are still as before


def regime(answer: Answer | None) -> Regime | None:
    """Return None where the extensions are not known. An inconsistent theory has no answer."""
    if answer is None or answer.status is Status.UNDEFINED:
        word = "inconsistent" if answer is None else "undefined"
        return Regime(word, word)
    if answer.status is Status.OPEN or not answer.extensions:
        return None
    adopted = [
        frozenset(default_text(d) for d in each.adopted if not d.trivial) for each in answer.extensions
    ]
    summaries = [each.summary or "nothing is presumed" for each in answer.extensions]
    several = f"{len(summaries)} extensions: " + " | ".join(sorted(summaries))
    return Regime(frozenset(adopted), several if summaries[1:] else summaries[0])


def changes(
    query: str,
    points: Sequence[tuple[Fraction, Regime | None]],
    at: Callable[[Fraction], Regime | None] | None,
) -> Iterator[Change]:
    """`at` answers at one more value. Without it, each change is only placed between two of the points."""
    known = sorted({value: found for value, found in points if found}.items())
    pending = [(*left, *right) for left, right in pairwise(known) if left[1].adopted != right[1].adopted][
        ::-1
    ]
    located = 0
    while pending:
        low, before, high, after = pending.pop()
        located += 1
        for _ in range(HALVINGS if at and located <= CHANGES_LOCATED else 0):
            assert at is not None
            if (found := at(middle := (low + high) / 2)) is None:
                break
            if found.adopted == before.adopted:
                low = middle
                continue
            if found.adopted != after.adopted:
                pending.append((middle, found, high, after))
                after = found
            high = middle
        else:
            if at and located <= CHANGES_LOCATED:
                yield from _placed(Change(query, low, high, before.summary, after.summary), before, after, at)
                continue
        yield Change(query, low, high, before.summary, after.summary)


def _placed(
    change: Change, before: Regime, after: Regime, at: Callable[[Fraction], Regime | None]
) -> Iterator[Change]:
    value = simplest_between(change.low, change.high)
    found = at(value) or after
    if found.adopted in (before.adopted, after.adopted):
        yield change._replace(value=value, is_after=found.adopted == before.adopted)
    else:  # this one value has extensions of its own
        yield change._replace(value=value, high=value, after=found.summary)
        yield change._replace(value=value, low=value, before=found.summary, is_after=True)
