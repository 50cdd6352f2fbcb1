"""The values of a sweep, and the work at one of them."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import islice

from plg.answering import Reasoner
from plg.questions import compared_under
from plg.semantics.errors import InputError
from plg.semantics.evidence.answers import Answer, InconsistentTheory
from plg.semantics.language.statements import Query
from plg.semantics.language.theory import Theory
from plg.settings import SWEEP_POINTS
from plg.terms import Value, fraction


def sweep_values(values: Iterable[Value]) -> list[Fraction]:
    points = list(islice(values, SWEEP_POINTS + 1))
    if not 0 < len(points) <= SWEEP_POINTS:
        raise InputError(f"a sweep takes from 1 to {SWEEP_POINTS:,} values")
    return list(map(fraction, points))


def answer_point(
    reasoner: Reasoner, theory: Theory, queries: Sequence[Query], seconds: float
) -> tuple[Answer, ...] | None:
    """None if the theory is inconsistent at this value."""
    try:
        return tuple(
            reasoner.answer(theory, q, under, seconds) for q in queries for under in compared_under(q)
        )
    except InconsistentTheory:
        return None
