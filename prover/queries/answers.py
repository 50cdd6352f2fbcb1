"""Turns what is known of a question into an answer. An open one says why, and what the user could change."""

from collections.abc import Iterable

from plg.prover.budget import Budget, OutOfBudget, OutOfTime
from plg.prover.core.enclosure import UNBOUNDED, Enclosure
from plg.semantics.evidence.answers import Answer, Status
from plg.semantics.language.statements import Query


def answer_of(found: Enclosure, query: Query, under: str, budget: Budget) -> Answer:
    if found.exists is False:
        return Answer(query, under, Status.UNDEFINED, numerical=found.numerical, evidence=found.evidence)
    # The digits of a search that the clock cut short would differ from run to run.
    is_late = found.tight and not found.exact and budget.deadline.exhausted
    status = Status.OPEN if is_late else found.status
    return Answer(
        query,
        under,
        status,
        found.lower,
        found.upper,
        found.exact,
        found.attained,
        found.holds,
        found.numerical,
        notes=(why_open(found.reasons, budget),) if status is Status.OPEN else (),
        evidence=found.evidence,
    )


def why_open(reasons: Iterable[str], budget: Budget) -> str:
    if budget.deadline.exhausted:
        return f"{OutOfTime.reason}; a longer one may settle it"
    if UNBOUNDED in (reasons := list(reasons)):
        return f"{UNBOUNDED}; a statement that keeps its divisor away from 0 would give it one"
    given = "; ".join(reason for reason in reasons if reason != OutOfBudget.reason)
    remedy = "more time would not help, but fewer statements, or ones that link fewer atoms, may"
    return f"no method is left{f' ({given})' if given else ''}; {remedy}"
