"""This module finds what an ME value leans on unbidden: ends of intervals, and base rates."""

from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice

from plg.prover.budget import Budget
from plg.prover.engine import Prover
from plg.prover.explain.comparison import apart
from plg.prover.explain.proof_files import parts_in_force
from plg.prover.explain.tuning import BASE_RATE_WORK, BASE_RATES_TRIED, INTERVALS_MEASURED, STEP_WORK
from plg.semantics.errors import PlgError
from plg.semantics.evidence.answers import Answer, Status
from plg.semantics.language.affine import stated_interval
from plg.semantics.language.expressions import Number, Probability, probabilities
from plg.semantics.language.formulas import TRUE, variables_of
from plg.semantics.language.statements import (
    Comparison,
    Query,
    Relation,
    Statement,
    expressions_in,
    mentioned,
)


@dataclass(frozen=True)
class AtAnEnd:
    term: Probability
    value: Fraction
    upper: bool


@dataclass(frozen=True)
class BaseRate:
    """Nobody gave this rate. With half of ME's value for it, the query would have another answer."""

    term: Probability
    value: Fraction
    otherwise: Fraction


@dataclass(frozen=True)
class Leanings:
    ends: tuple[AtAnEnd, ...] = ()
    intervals: int = 0  # So many stated intervals were looked at.
    base_rates: tuple[BaseRate, ...] = ()


def leanings(prover: Prover, me: Answer, budget: Budget) -> Leanings:
    theory, target = prover.numbers, me.query.target
    if me.status is not Status.TIGHT or me.lower is None or prover.points:
        return Leanings()

    def value(term: Probability) -> Fraction | None:
        found = None if budget.exhausted else prover.answer(Query(term), "me", budget.at_most(STEP_WORK))
        return found.lower if found and found.status is Status.TIGHT else None

    asked = set(mentioned(target))
    statements = parts_in_force(theory, budget).touching(asked).statements
    stated = [s for each in statements if (s := stated_interval(each.claim)) and s.lower < s.upper]
    stated.sort(key=lambda each: (each.term != target, asked.isdisjoint(each.term.event.variables)))
    measured = [(s, found) for s in stated[:INTERVALS_MEASURED] if (found := value(s.term)) is not None]
    ends = [
        AtAnEnd(each.term, end, end == each.upper)
        for each, found in measured
        for end in (each.lower, each.upper)
        if 0 < end < 1 and not apart(*sorted((end, found)))
    ]

    terms = probabilities(*(side for each in statements for side in expressions_in(each.claim)))
    given = set(variables_of([term.event for term in terms]))
    roots = [v for v in variables_of([t.condition for t in terms if t.condition != TRUE]) if v not in given]
    rates, start = [], budget.spent
    for root in islice(sorted(roots, key=lambda v: v not in asked), 0 if theory.prior else BASE_RATES_TRIED):
        if budget.spent - start > BASE_RATE_WORK:
            break
        if rate := value(term := Probability(root.outcomes[-1])):
            halved = Statement(Comparison((term, Number(_short(rate / 2))), (Relation.EQUAL,)))
            with suppress(PlgError):  # The other statements may not allow that rate.
                moved = prover.supposing(halved).answer(me.query, "me", budget.at_most(STEP_WORK))
                if (
                    moved.status is Status.TIGHT
                    and moved.lower is not None
                    and apart(*sorted((moved.lower, me.lower)))
                ):
                    rates.append(BaseRate(term, rate, moved.lower))
    return Leanings(tuple(ends), len(measured), tuple(rates))


def _short(value: Fraction) -> Fraction:
    return Fraction(f"{float(value):.11g}")
