"""This engine bounds any expression by the interval rules alone, and has its derivation checked."""

from collections.abc import Sequence
from functools import cached_property

from plg.prover.budget import Budget, OutOfBudget
from plg.prover.core.enclosure import Enclosure
from plg.prover.core.turns import rejected
from plg.prover.intervals import tuning
from plg.prover.intervals.goals import Goal, Proof, Wording
from plg.prover.intervals.index import Index
from plg.prover.intervals.proofs import Writer
from plg.prover.intervals.search import Search
from plg.prover.intervals.tuning import QUICK, THOROUGH
from plg.semantics.checker.extensions.derivations import check_derivation, is_empty, ranges
from plg.semantics.errors import InvalidProof
from plg.semantics.evidence.derivations import Derivation
from plg.semantics.language.affine import ONE, ZERO
from plg.semantics.language.expressions import Expression, Probability, probabilities
from plg.semantics.language.ranges import Range, range_of
from plg.semantics.language.statements import Statement

__all__ = ["QUICK", "THOROUGH", "IntervalEngine"]

# For each side of each term that has a bound: the proof, or None where logic alone gives it.
type Findings = dict[Wording, Proof | None]


class IntervalEngine:
    def __init__(self, statements: Sequence[Statement]) -> None:
        self._statements = statements

    @cached_property
    def _index(self) -> Index:
        return Index(self._statements)

    def bounds(
        self, expression: Expression, deadline: Budget, effort: int = THOROUGH, enough: Range | None = None
    ) -> Enclosure:
        """Return the best bounds found by the budget. The one piece of evidence is a `Derivation`.

        The search stops early once the bounds lie within `enough`. A side that `enough` leaves open
        is not derived, so `Range(lower=q)` gives a proof of `expression >= q` and nothing else.
        """
        plain = range_of(expression, {})
        derivation = Derivation(expression, plain.lower, plain.upper, ())
        if not deadline.exhausted:
            search = Search(self._index, probabilities(expression), effort)
            for findings in reversed(_explore(search, expression, deadline, enough)):
                try:
                    needed = _needed(expression, findings, enough)
                    derivation = _derivation(expression, search, needed, deadline.grace)
                    break
                except InvalidProof as fault:
                    rejected(fault)
                except OutOfBudget:
                    continue  # An earlier, shorter argument may still be checked in time.
        return Enclosure(derivation.lower, derivation.upper, evidence=(derivation,))


def _explore(search: Search, expression: Expression, budget: Budget, enough: Range | None) -> list[Findings]:
    history = []
    try:
        for _ in search.rounds(budget):
            history.append(_findings(search.roots))
            known = _ranges(history[-1])
            if any(map(is_empty, known.values())):
                break
            found = range_of(expression, known)
            if (enough and found.within(enough)) or (found.lower is not None and found.lower == found.upper):
                break
    except OutOfBudget:
        pass
    return [*history, _findings(search.roots)]


def _findings(roots: dict[Probability, Goal]) -> Findings:
    sides = [(Wording(term, True), goal) for term, goal in roots.items()]
    sides += [(wording.opposite, goal.opposite) for wording, goal in sides]
    return {wording: goal.proof for wording, goal in sides if goal.bound}


def _ranges(findings: Findings) -> dict[Probability, Range]:
    shares = {wording: proof.bound if proof else ONE for wording, proof in findings.items()}
    return {
        term: Range(shares.get(Wording(term, True), ZERO), 1 - shares.get(Wording(term, False), ZERO))
        for term, _ in findings
    }


def _needed(expression: Expression, findings: Findings, enough: Range | None) -> Findings:
    """Leave out each bound on a term that the expression's bounds do not rest on."""
    known = _ranges(findings)
    for term, ends in known.items():
        if is_empty(ends):
            return {wording: proof for wording, proof in findings.items() if wording.term == term}
    wanted = range_of(expression, known)
    if enough:
        wanted = Range(
            None if enough.lower is None else wanted.lower, None if enough.upper is None else wanted.upper
        )
    for wording in list(findings) if len(findings) <= tuning.PRUNED_BOUNDS else ():
        fewer = {other: proof for other, proof in findings.items() if other != wording}
        if range_of(expression, _ranges(fewer)).within(wanted):
            findings = fewer
    return findings


def _derivation(expression: Expression, search: Search, findings: Findings, budget: Budget) -> Derivation:
    writer = Writer(search.goals, search.facts, budget)
    for wording, proof in findings.items():
        writer.conclude(proof, wording)
    known = ranges(writer.steps)
    undefined = any(is_empty(known[term]) for term, _ in findings)
    found = range_of(expression, {} if undefined else known)
    derivation = Derivation(expression, found.lower, found.upper, tuple(writer.steps), undefined)
    check_derivation(search.statements, derivation, budget.check)
    return derivation
