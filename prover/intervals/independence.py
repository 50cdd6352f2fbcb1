"""This module finds inferences from independence: irrelevance, and odds times a likelihood ratio.

Products of independent events need no rule of their own: `P(a, b) = P(b | a) P(a)`, and then `a` is
irrelevant to `b`. Dropping an irrelevant part from a condition is sound only where that part is possible.
"""

from collections.abc import Iterator, Sequence

from plg.prover.intervals import laws
from plg.prover.intervals.goals import Goals, Inference, Wording
from plg.prover.intervals.readings import Reading
from plg.semantics.encoding.irrelevance import Irrelevance, likelihood_ratio
from plg.semantics.evidence.derivations import Law
from plg.semantics.language.expressions import Probability
from plg.semantics.language.formulas import TRUE, And, Formula, conjuncts, negate
from plg.semantics.language.statements import Independence, SetIndependence, Statement

type Independences = Sequence[tuple[Statement, Irrelevance]]


def irrelevances(
    goals: Goals, term: Probability, independences: Independences, readings: Sequence[Reading]
) -> Iterator[list[Inference]]:
    """Tie the term, both ways, to the same event under as little of its condition as will do."""
    events = goals.events
    event = events.simplified(term.event, events.of(term.condition))
    narrow, parts = Probability(event, term.condition), events.operands(And, term.condition)
    for statement, irrelevance in independences if term.condition != TRUE else ():
        kept = _relevant(statement, irrelevance, event, parts)
        if len(kept) == len(parts):
            continue
        wide = Probability(event, events.conjunction(kept))
        stating = [r.statement for r in readings if r.makes_possible(term.condition)]
        weight = [] if stating else [Wording(Probability(term.condition, wide.condition), True)]
        inward, outward = [], []
        for side in (True, False):
            wordings = [Wording(narrow, side), Wording(wide, side)]
            goal, premise = map(goals.written, wordings)
            inward.append(Inference(Law.IRRELEVANCE, laws.same, goal, [premise], wordings, statement))
            premises = [goal, *map(goals.written, weight)]
            wordings = [*reversed(wordings), *weight]
            support = tuple(stating[:1])
            outward.append(
                Inference(
                    Law.IRRELEVANCE, laws.where_possible, premise, premises, wordings, statement, support
                )
            )
        yield inward
        yield outward


def _relevant(
    statement: Statement, irrelevance: Irrelevance, event: Formula, parts: list[Formula]
) -> list[Formula]:
    claim, narrow, kept = statement.claim, _flat(parts), parts
    own = conjuncts(claim.condition) if isinstance(claim, Independence | SetIndependence) else ()
    bare = [part for part in parts if part in own]
    if irrelevance.shows(event, _flat(bare), narrow):
        return bare
    for part in parts:
        fewer = [other for other in kept if other != part]
        if irrelevance.shows(event, _flat(fewer), narrow):
            kept = fewer
    return kept


def _flat(parts: Sequence[Formula]) -> list[Formula]:
    return [piece for part in parts for piece in conjuncts(part)]


def odds(
    goals: Goals, term: Probability, independences: Independences, readings: Sequence[Reading]
) -> Iterator[list[Inference]]:
    """Take one piece of evidence out of the term's condition, where its likelihood ratio is stated."""
    parts = conjuncts(term.condition)
    for reading in readings:
        for ratio in filter(None, map(likelihood_ratio, reading.sums)):
            evidence = conjuncts(ratio.evidence)
            rest = [part for part in parts if part not in evidence]
            sides = ratio.hypothesis, negate(ratio.hypothesis)
            if (
                reading.statement.generated
                or term.event not in sides
                or len(parts) - len(rest) < len(evidence)
            ):
                continue
            support: list[Statement | None] = []
            for side in sides if set(rest) != set(ratio.context) else ():
                wide, narrow = [*ratio.context, *conjuncts(side)], [*rest, *conjuncts(side)]
                shown = (
                    s for s, irrelevance in independences if irrelevance.shows(ratio.evidence, wide, narrow)
                )
                support.append(next(shown, None))
            if all(support):
                prior = Probability(term.event, goals.events.conjunction(rest))
                wordings = [Wording(each, term.event == ratio.hypothesis) for each in (term, prior)]
                goal, premise = map(goals.written, wordings)
                cited = tuple(dict.fromkeys(filter(None, support)))
                arithmetic = laws.odds_times(ratio.least)
                yield [Inference(Law.ODDS, arithmetic, goal, [premise], wordings, reading.statement, cited)]
