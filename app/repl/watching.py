"""Watched queries are answered again after each change, to show which conclusions it withdraws."""

from collections.abc import Iterator
from fractions import Fraction
from math import inf

from plg.api import KnowledgeBase
from plg.prover.explain.comparison import apart
from plg.questions import directed
from plg.reports.plain import brief_text
from plg.semantics.errors import InputError, PlgError
from plg.semantics.evidence.answers import Answer, Extension, Status
from plg.semantics.language.expressions import Expression


def _ends(part: Answer | Extension) -> tuple[Fraction | float, Fraction | float]:
    return -inf if part.lower is None else part.lower, inf if part.upper is None else part.upper


def _within(inner: Answer | Extension, outer: Answer | Extension) -> bool:
    """Two exact answers are compared exactly, and others to the accuracy of a tight answer."""
    (low, high), (least, most) = _ends(inner), _ends(outer)
    if inner.exact and outer.exact:
        return least <= low and high <= most
    return not _beyond(low, least) and not _beyond(most, high)


def _beyond(low: Fraction | float, high: Fraction | float) -> bool:
    return apart(low, high) if isinstance(low, Fraction) and isinstance(high, Fraction) else low < high


def _implies(new: Answer, old: Answer) -> bool:
    """Say whether each value that the new answer allows was allowed by the old."""

    def parts(answer: Answer) -> tuple[Answer | Extension, ...]:
        return (answer.extensions if answer.status is Status.TIGHT else ()) or (answer,)

    return all(any(_within(inner, outer) for outer in parts(old)) for inner in parts(new))


def change_text(old: Answer, new: Answer) -> str:
    """A conclusion is withdrawn when it followed before the change and does not follow after it."""
    was = brief_text(old)
    if old.symbolic or new.symbolic:
        return "unchanged" if brief_text(new) == was else f"was: {was}"
    if Status.UNDEFINED in (old.status, new.status):
        withdrawn, same = new.status is Status.UNDEFINED, old.status is new.status
    elif isinstance(new.query.target, Expression):
        withdrawn = not _implies(new, old)
        same = not withdrawn and _implies(old, new)
    else:
        withdrawn, same = old.holds is True and new.holds is not True, old.holds == new.holds
    if same:
        return "unchanged"
    # An open answer does not show that the old conclusion fails.
    return f"WITHDRAWN: {was}" if withdrawn and new.status is not Status.OPEN else f"was: {was}"


class Watchlist:
    def __init__(self) -> None:
        # Each query's text, read again after a change, with the last answer to each instance and semantics.
        self._last: dict[str, dict[tuple[str, str], Answer]] = {}

    @property
    def queries(self) -> list[str]:
        return list(self._last)

    def add(self, query: str) -> None:
        self._last[query] = {}

    def remove(self, query: str) -> None:
        """Stop watching a query, or with none all of them."""
        matches = [
            text for text in self._last if not query or "".join(text.split()) == "".join(query.split())
        ]
        if not matches:
            raise InputError(
                f"{query or 'nothing'} is {'not ' * bool(query)}watched", remedy="`watch` lists them"
            )
        for text in matches:
            del self._last[text]

    def review(self, base: KnowledgeBase, under: tuple[str, ...], only: str | None = None) -> Iterator[str]:
        """Yield a line for each watched query and semantics."""
        for text in [only] if only else self._last:
            try:
                for answer in base.stream(*directed(base.queries([text]), under)):
                    key = str(answer.query), answer.under
                    old, self._last[text][key] = self._last[text].get(key), answer
                    change = "" if old is None else f"  ({change_text(old, answer)})"
                    yield f"watch {answer.query} under {answer.under}: {brief_text(answer)}{change}"
                    yield from (
                        f"  note: {note}" for note in answer.notes if old is None or note not in old.notes
                    )
            except PlgError as error:
                reason = error.message if isinstance(error, InputError) else "the theory is inconsistent"
                yield f"watch {text}: {reason}"
