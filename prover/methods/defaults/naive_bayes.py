"""This module reads an extension as a naive Bayes model with interval likelihoods, where it is one.

The theory must give just the hypothesis's prior, each piece's rates beside the hypothesis, and reports. A
*report* is a condition that nothing gives a probability, so it may be as rare as we like. It then constrains
nothing outside itself, and inside it any distribution is possible. So a default whose class lies in a report
can always be met, and the others are equations among likelihood ratios.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from math import prod
from typing import NamedTuple

from plg.prover.core.parts import Part
from plg.prover.methods.defaults.jeffrey import EvidencePiece
from plg.semantics.defaults.candidates import Candidate
from plg.semantics.defaults.classes import Inheritance
from plg.semantics.encoding.background import Conjuncts, conjunct_set
from plg.semantics.encoding.dag import pinned
from plg.semantics.encoding.program import Interval
from plg.semantics.language.affine import ONE, ZERO, stated_interval
from plg.semantics.language.expressions import Probability
from plg.semantics.language.formulas import TRUE, Formula, Variable, conjuncts, negate, variables_of
from plg.semantics.language.independence import partition_of
from plg.semantics.language.statements import Evidential, Independence

type Values = dict[Formula, Formula | Variable]  # the piece of evidence that each event is a value of


@dataclass(frozen=True)
class NaiveBayes:
    term: Probability
    prior: Interval
    ratios: dict[Formula, Interval]  # for each piece that the condition settles
    uncertain: list[EvidencePiece]
    margins: list[Interval]  # the probability of each uncertain piece, given the condition
    is_settled: bool  # The term equals its value given the settled pieces alone.
    is_mixed: bool  # It inherits from every way to settle the uncertain ones.
    alone: list[Formula]  # It equals its value given each of these pieces alone.
    overall: bool  # It equals the prior.

    def failing_alone(self) -> set[Formula]:
        """Return pieces that the term cannot inherit from, since the others' ratios cannot cancel."""
        if conjunct_set(self.term.condition) != self.ratios.keys():
            return set()
        least, most = (prod([ends[side] for ends in self.ratios.values()], start=ONE) for side in (0, 1))
        return {value for value, (low, high) in self.ratios.items() if least > low or most < high}


def naive_bayes(inheritance: Inheritance, defaults: Sequence[Candidate], part: Part) -> NaiveBayes | None:
    # They share one claim, which is slow to hash.
    claims = {*{id(d.evidential): d.evidential for d in defaults if d.evidential}.values()}
    term, claims = inheritance.term, claims or {*inheritance.evidential}  # One piece alone declares nothing.
    if len(claims) != 1 or len(inheritance.evidential) != 1:
        return None
    (claim,) = claims
    count = len(claim.evidence)
    if len({d.meaning for d in defaults if d.evidential}) < 2 * (count if count > 2 else count - 1):
        return None
    values, reports, piece_of = _reading(term, claim, part)
    if reports is None:
        return None
    given = conjunct_set(term.condition)
    settled = [value for value in conjuncts(term.condition) if value in values]
    margins = {piece: (ZERO, ONE) for piece, report in reports if conjunct_set(report) <= given}
    binding, classes = [each for each in reports if conjunct_set(each[1]) == given], list[Conjuncts]()
    for default in (default for default in defaults if not default.evidential):
        shown = default.shown.claim
        if not isinstance(shown, Independence) or shown.events[1:] != (term.condition,):
            return None
        if default.inherited:
            classes.append(conjunct_set(shown.condition))
        elif (pair := (shown.events[0], shown.condition)) in reports:
            binding.append(pair)
        else:
            return None
    for piece, report in binding:
        (a, b), (c, d) = margins[piece], part.background.interval(piece, report)
        margins[piece] = max(a, c), min(b, d)
    known = frozenset(settled)
    pieces = {value: piece_of(value, value in margins) for value in (*settled, *margins)}
    if len({values[value] for value in pieces}) < len(settled) + len(margins) or None in pieces.values():
        return None
    ways = {c for c in classes if c > known and {values.get(v) for v in c - known} == margins.keys()}
    wider = [c for c in classes if c < known]
    in_reports = [c for c in classes if c <= given and not c <= known]
    is_settled, is_mixed = given == known or known in classes, len(ways) == 2 ** len(margins)
    if {*classes} - {*ways, *wider, *in_reports, known} or any(len(c) > 1 for c in wider):
        return None
    if (wider and not is_settled) or (is_settled and margins and not is_mixed):
        return None
    read = {value: piece for value, piece in pieces.items() if piece}
    return NaiveBayes(
        term,
        part.background.interval(term.event, TRUE),
        {value: read[value].ratio(True) for value in settled},
        [read[piece] for piece in margins],
        list(margins.values()),
        is_settled,
        is_mixed,
        [value for value in settled if frozenset([value]) in wider],
        frozenset() in wider,
    )


class _Reading(NamedTuple):
    values: Values
    reports: list[tuple[Formula, Formula]] | None
    piece_of: Callable[[Formula, bool], EvidencePiece | None]


def _readings(part: Part) -> dict[tuple[Probability, Evidential], _Reading]:
    return {}


def _reading(term: Probability, claim: Evidential, part: Part) -> _Reading:
    """The search for extensions asks about many sets of defaults, and this is the same for them all."""
    if (term, claim) not in (known := part.kept(_readings)):
        values: Values = {v: piece for piece in claim.evidence for v in partition_of(piece)}
        piece_of = cache(lambda value, uncertain: _piece(value, values[value], term.event, part, uncertain))
        known.clear()
        known[term, claim] = _Reading(values, _reports(term, claim, values, part), piece_of)
    return known[term, claim]


def _reports(
    term: Probability, claim: Evidential, values: Values, part: Part
) -> list[tuple[Formula, Formula]] | None:
    """Return each piece that has a report, with that report. None means that the theory says other things."""
    sides = partition_of(claim.hypothesis)
    events = [sides[0], *(partition_of(piece)[0] for piece in claim.evidence)]
    own = variables_of(events)
    if (
        isinstance(claim.hypothesis, Variable)
        or term.event not in sides
        or not all(map(pinned, (*values, *sides)))
    ):
        return None
    low, high = part.background.interval(term.event, TRUE)
    reports, forms = [], defaultdict[object, set[bool]](set)
    for statement in part.statements:
        if not (stated := stated_interval(statement.claim)) or stated.strict:
            return None
        event, condition = stated.term.event, stated.term.condition
        piece = values.get(event)
        if piece and condition in sides:
            forms[piece].add(False)
        elif event in sides and isinstance(values.get(condition), Formula) and low == high:
            forms[values[condition]].add(True)
        elif isinstance(piece, Formula) and condition != TRUE and stated.lower < 1 and stated.upper > 0:
            reports.append((piece, condition))
        elif event not in sides or condition != TRUE:
            return None
    others = {each for _, report in reports for each in conjuncts(report)}
    others.update(each for each in conjuncts(term.condition) if each not in values)
    # Some value of these variables must lie outside every report.
    can_be_rare = all(map(pinned, others)) and len({*variables_of(others)} - {*own}) == len(others)
    is_plain = len(own) == len(events) and all(len(each) == 1 for each in forms.values())
    return reports if can_be_rare and is_plain and high > 0 and low < 1 else None


def _piece(
    value: Formula, piece: Formula | Variable, hypothesis: Formula, part: Part, is_uncertain: bool
) -> EvidencePiece | None:
    """Return the numbers of a piece, if they are free of each other and keep every world possible."""
    stated = part.background.interval
    rates = [_likelihood(value, piece, side, part) for side in (hypothesis, negate(hypothesis))]
    if rates[0] and rates[1]:
        return EvidencePiece(rates[0], rates[1])
    prior, seen, unseen = (
        stated(hypothesis, TRUE)[0],
        stated(hypothesis, value),
        stated(hypothesis, negate(value)),
    )

    def ratios(ends: Interval) -> Interval:
        low, high = (_odds(end) / _odds(prior) for end in ends)
        return low, high

    if not (seen[0] > 0 and seen[1] < 1):
        return None
    if unseen == (ZERO, ONE) and not is_uncertain:
        return EvidencePiece(ratios(seen), (ONE, ONE), True)
    # The prior is a mixture of the two posteriors.
    is_between = seen[1] < prior < unseen[0] or unseen[1] < prior < seen[0]
    return (
        EvidencePiece(ratios(seen), ratios(unseen), True)
        if is_between and unseen[0] > 0 and unseen[1] < 1
        else None
    )


def _likelihood(value: Formula, piece: Formula | Variable, side: Formula, part: Part) -> Interval | None:
    """Return the range that the piece's row leaves to one value, if open-minded models reach its ends."""
    low, high = part.background.interval(value, side)
    others = [part.background.interval(other, side) for other in partition_of(piece) if other != value]
    least, most = (sum(ends, ZERO) for ends in zip(*others, strict=True))
    if high + least >= 1 and not all(ends[0] for ends in others):
        return None
    low, high = max(low, 1 - most), min(high, 1 - least)
    return (low, high) if low > 0 else None


def _odds(probability: Fraction) -> Fraction:
    return probability / (1 - probability)
