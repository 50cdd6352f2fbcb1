"""This module finds inferences between a formula and its operands that only count how many are true.

`and`, `or`, `->` and the counting connectives all say that from `least` to `most` operands hold. These
inferences never look inside an operand, so they serve formulas of any width.
"""

from plg.prover.intervals import laws
from plg.prover.intervals.goals import Goals, Inference, Wording
from plg.semantics.evidence.derivations import Law
from plg.semantics.language.affine import ONE
from plg.semantics.language.expressions import Probability
from plg.semantics.language.formulas import Formula, Not, tally

# The first goal's event implies that at least so many of the others' events hold.
type Threshold = tuple[Wording, int, list[Wording]]


def _positive(formula: Formula, condition: Formula) -> Wording:
    negated = isinstance(formula, Not)
    return Wording(Probability(formula.children[0] if negated else formula, condition), not negated)


def _thresholds(term: Probability, most_terms: int) -> list[tuple[Threshold, bool]]:
    """Return what the term's formula needs of its operands, and whether that is also enough."""
    whole = _positive(term.event, term.condition).term
    counted = tally(whole.event)
    if counted is None or len(counted[0]) > most_terms:
        return []
    operands, least, most = counted
    parts = [_positive(operand, term.condition) for operand in operands]
    if len({part.term for part in parts}) < len(parts):
        return []
    needs = (least, parts), (len(parts) - most, [part.opposite for part in parts])
    found = [(Wording(whole, True), count, wordings) for count, wordings in needs if 0 < count <= len(parts)]
    return [(threshold, least <= 0 or most >= len(parts)) for threshold in found]


def _inference(
    goals: Goals, law: Law, arithmetic: laws.Arithmetic, wordings: list[Wording], whole: Wording
) -> Inference:
    goal, *premises = map(goals.written, wordings)
    return Inference(law, arithmetic, goal, premises, wordings, whole=whole.term.event)


def from_operands(goals: Goals, term: Probability, most_terms: int) -> list[Inference]:
    """Return Fréchet's bounds, and Rüger's for a count."""
    found = []
    for (whole, count, parts), enough in _thresholds(term, most_terms):
        law = Law.FRECHET if count in (1, len(parts)) else Law.COUNTING
        failing = [whole.opposite, *(part.opposite for part in parts)]
        found.append(_inference(goals, law, laws.at_least(len(parts) - count + 1), failing, whole))
        if enough:
            found.append(_inference(goals, law, laws.at_least(count), [whole, *parts], whole))
    return found


def to_operand(goals: Goals, term: Probability, stated: Probability, most_terms: int) -> list[Inference]:
    """Return bounds on `term`, where it is an operand of a formula whose probability is stated."""
    if (
        len(_positive(stated.event, term.condition).term.event.children) <= 2
        and stated.event not in goals.events.opaque
    ):
        return []  # splitting on pivots does better
    own, found = _positive(term.event, term.condition).term, []
    thresholds = _thresholds(Probability(stated.event, term.condition), most_terms)
    for (whole, count, parts), enough in thresholds:
        needs = [(whole, count, parts)]
        if enough:
            needs.append((whole.opposite, len(parts) - count + 1, [part.opposite for part in parts]))
        for cause, least, effects in needs:
            others = [effect.opposite for effect in effects if effect.term != own]
            for effect in [effect for effect in effects if effect.term == own]:
                if least == len(effects):
                    found.append(_inference(goals, Law.MONOTONICITY, laws.same, [effect, cause], whole))
                else:
                    weights = [ONE * least] + [ONE] * len(others)
                    arithmetic = laws.weighted(-ONE * len(others), weights)
                    found.append(_inference(goals, Law.COUNTING, arithmetic, [effect, cause, *others], whole))
    return found
