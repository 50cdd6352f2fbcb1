"""This module puts a question to the diagram of its part, and turns what is found into enclosures."""

from collections import deque
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from fractions import Fraction
from functools import partial

import numpy as np

from plg.prover.budget import Budget, OutOfBudget
from plg.prover.core.decision_diagrams import TooManyNodes
from plg.prover.core.enclosure import Enclosure
from plg.prover.core.matrix import Mask
from plg.prover.core.parts import Part
from plg.prover.core.questions import Question, Trait
from plg.prover.core.turns import side_by_side
from plg.prover.methods.diagrams import tuning
from plg.prover.methods.diagrams.boxes import EndSearch
from plg.prover.methods.diagrams.passes import Passes
from plg.prover.methods.diagrams.ratios import Mixed, RatioEnd, Reached, value_at, whole_ratio
from plg.semantics.encoding.bit_programs import BitProgram
from plg.semantics.encoding.bits import BitTheory, NoBits
from plg.semantics.evidence.answers import Evidence
from plg.semantics.evidence.diagrams import DiagramBound, DiagramModel, Policies
from plg.semantics.evidence.proofs import Subquery
from plg.semantics.language.affine import ZERO
from plg.semantics.language.expressions import Expression, Probability, probabilities
from plg.semantics.language.formulas import Atom
from plg.semantics.language.hard import divisors
from plg.semantics.language.ranges import Range, range_of
from plg.semantics.language.statements import Claim

type Key = tuple[BitTheory, Expression | None, tuple[Claim, ...]]


def _diagrams(part: Part) -> dict[Key, Passes | None]:
    return {}


def passes_of(
    part: Part, theory: BitTheory, expression: Expression | None, assumed: Sequence[Claim], budget: Budget
) -> Passes:
    """Return the diagram for a question. A part keeps its last few, and knows which were too large."""
    kept, key = part.kept(_diagrams), (theory, expression, tuple(assumed))
    if key not in kept:
        try:
            kept[key] = Passes(BitProgram(theory, expression, assumed), budget)
        except TooManyNodes:
            kept[key] = None
        if len(kept) > tuning.DIAGRAMS_KEPT:
            del kept[next(iter(kept))]
    if (passes := kept[key]) is None:
        raise TooManyNodes
    return passes


def existence(question: Question, theory: BitTheory, budget: Budget) -> Iterator[Enclosure]:
    passes = passes_of(question.part, theory, None, question.assumed, budget)
    for end in EndSearch(passes, 1, budget).model():
        if end.reached:
            evidence = [_model(passes, end.reached, question)] if _leaves_evidence(passes, question) else []
            yield Enclosure(evidence=tuple(evidence), exists=True)
            return
        if end.is_empty and Trait.CERTIFIES not in question.requires:
            yield Enclosure(exists=False)


def ranges(question: Question, theory: BitTheory, budget: Budget) -> Iterator[Enclosure]:
    assert question.expression
    try:
        passes = passes_of(question.part, theory, question.expression, (), budget)
    except NoBits:
        yield from _by_terms(question, theory, budget)
        return
    for ends in both_ends(passes, question.known, budget):
        if not any(end.is_empty for end in ends):
            yield _enclosure(passes, ends, question)
        elif Trait.CERTIFIES not in question.requires:
            yield Enclosure(exists=False)


def _ends(passes: Passes) -> list[RatioEnd]:
    return [RatioEnd(), RatioEnd()]


def latest_ends(passes: Passes, known: Enclosure, budget: Budget) -> list[RatioEnd]:
    """Return what the search for the answer found, or search now if other methods gave it."""

    def is_done() -> bool:
        return all(end.reached for end in ends) and _enclosure(passes, ends, None).meet(known).tight

    ends, search = passes.kept(_ends), both_ends(passes, known, budget)
    with closing(search):
        while not is_done() and next(search, None):
            pass
    return ends


def both_ends(passes: Passes, known: Enclosure, budget: Budget) -> Generator[list[RatioEnd]]:
    """Yield the best that is known of the least value, and of the least value of the query's negative."""
    ends = passes.kept(_ends)

    def search(upper: bool, turn: Budget) -> Iterator[bool]:
        bound = (known.upper and -known.upper) if upper else known.lower
        for found in EndSearch(passes, -1 if upper else 1, turn).steps(bound):
            old = ends[upper]
            is_better = found.bound is not None and (old.bound is None or found.bound >= old.bound)
            best = found if is_better or found.is_empty else old
            ends[upper] = replace(best, reached=found.reached or old.reached)
            yield upper

    # One end at a time would leave the other with no bound, were the first to take all the time.
    searches = [partial(search, upper) for upper in (False, True)]
    is_quick = not passes.program.rows
    for _ in side_by_side(searches, budget):
        if not is_quick or all(end.reached or end.is_empty for end in ends):
            yield ends


def _enclosure(passes: Passes, ends: list[RatioEnd], question: Question | None) -> Enclosure:
    least, most = ends
    evidence: list[Evidence] = []
    if question and _leaves_evidence(passes, question):
        for upper, end in enumerate(ends):
            if end.bound is not None and end.splits:
                frame = question.part.statements, _order(passes)
                evidence.append(DiagramBound(*frame, bool(upper), end.bound, end.multipliers, end.splits))
            evidence += [_model(passes, end.reached, question)] if end.reached else []
    values = [_around(end.reached, sign) for end, sign in zip(ends, (1, -1), strict=True) if end.reached]
    return replace(
        _attaining(values), lower=least.bound, upper=most.bound and -most.bound, evidence=tuple(evidence)
    )


def _around(reached: Reached, sign: int = 1) -> Range:
    return Range(sign * reached.value - reached.error, sign * reached.value + reached.error)


def _attaining(values: Sequence[Range]) -> Enclosure:
    """Return what follows from models whose values lie in these ranges."""
    known = [(each.lower, each.upper) for each in values if each.lower is not None and each.upper is not None]
    if not known:
        return Enclosure()
    least, greatest = min([upper for _, upper in known]), max([lower for lower, _ in known])
    return Enclosure(attained=(least, greatest) if least <= greatest else None, exists=True)


def value_in(passes: Passes, chances: Mapping[Atom, Fraction], budget: Budget) -> Range | None:
    """Return the query's value where the chances are as given, or else at the middle. No bit may be free."""
    program = passes.program
    pairs = zip(passes.chances, passes.marginals, strict=True)
    point = [chances.get(bit, (each.lower + each.upper) / 2) for bit, each in pairs]
    ratio = whole_ratio(passes, program.numerator, program.denominator)
    found = value_at(passes, ratio, point, passes.cheapest(ratio.numerator, budget)[1], budget)
    return _around(found) if found else None


def _by_terms(question: Question, theory: BitTheory, budget: Budget) -> Iterator[Enclosure]:
    """Bound each term, and try the whole expression at the points where the terms are extreme."""
    assert question.expression
    expression, terms = question.expression, probabilities(question.expression)
    diagrams = {term: passes_of(question.part, theory, term, (), budget) for term in terms}
    if any(
        passes.program.rows or len(passes.free) > len(passes.program.flags) for passes in diagrams.values()
    ):
        raise NoBits
    known, points, evidence = {}, [dict[Atom, Fraction]()], []
    for term, passes in diagrams.items():
        if not (last := deque(both_ends(passes, Enclosure(), budget), 1)):
            raise OutOfBudget
        found = _enclosure(passes, last[0], question.about(term))
        known[term] = Range(found.lower, found.upper)
        evidence.append(Subquery(term, found.evidence))
        points += [
            dict(zip(passes.chances, end.reached.point, strict=True)) for end in last[0] if end.reached
        ]
    whole, values = range_of(expression, known), []
    for point in points:
        found_here = {term: value_in(passes, point, budget) for term, passes in diagrams.items()}
        if len(exact := {term: value for term, value in found_here.items() if value}) == len(terms):
            values += [range_of(expression, exact)] if _divides(expression, exact) else []
    yield replace(_attaining(values), lower=whole.lower, upper=whole.upper, evidence=tuple(evidence))


def _divides(expression: Expression, values: Mapping[Probability, Range]) -> bool:
    """Return whether no divisor can be 0."""
    return not any(Range(ZERO, ZERO).within(range_of(each, values)) for each in divisors(expression))


def _leaves_evidence(passes: Passes, question: Question) -> bool:
    """The checker builds its own diagram, and far more slowly."""
    most = tuning.PROVED_NODES if Trait.CERTIFIES in question.requires else tuning.CHECKED_NODES
    is_small = passes.diagram.effort <= most and len(passes.diagram.order) <= tuning.CHECKED_BITS
    return is_small and question.under == "hard"


def _order(passes: Passes) -> tuple[int, ...]:
    places = {bit: place for place, bit in enumerate(passes.program.bits)}
    return tuple([places[bit] for bit in passes.diagram.order])


def _numbers(worlds: Mask) -> tuple[int, ...]:
    return tuple([int.from_bytes(row.tobytes(), "little") for row in np.packbits(worlds, 1, "little")])


def _model(passes: Passes, reached: Reached, question: Question) -> DiagramModel:
    def listed(policies: Mixed) -> Policies:
        return tuple([(share, _numbers(policy)) for share, policy in policies])

    return DiagramModel(
        question.part.statements,
        _order(passes),
        question.target is not None,
        tuple(question.assumed),
        tuple(reached.point),
        _numbers(passes.draws),
        listed(reached.policies),
        listed(reached.inside or ()),
    )
