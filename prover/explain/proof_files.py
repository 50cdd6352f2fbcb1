"""Gathers the evidence that a proof file needs beyond what each answer carries.

Some searches over networks leave no certificate. The general search is then asked for one, and what it
cannot supply is not claimed: the file holds only what the checker accepts.
"""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

from plg.prover.budget import Budget, Deadline
from plg.prover.checking import applicability_of
from plg.prover.core.enclosure import Enclosure
from plg.prover.core.parts import Part, Parts
from plg.prover.core.questions import Question, Trait
from plg.prover.engine import Prover
from plg.prover.queries.answers import answer_of
from plg.prover.queries.applicability import in_force
from plg.prover.schedule import solve
from plg.semantics.checker.evidence import Established
from plg.semantics.checker.premises import Premises, needed_conditions, premises_of
from plg.semantics.checker.proof_file import Checker, CheckStatus, Finding, check_proof_file, refusing
from plg.semantics.encoding.point_network import PointNetwork
from plg.semantics.errors import GaveUp, InvalidProof
from plg.semantics.evidence.answers import Answer, Consistency, Evidence, Status
from plg.semantics.evidence.proof_file import ProofFile
from plg.semantics.evidence.proofs import OnlyModel
from plg.semantics.language.expressions import Expression
from plg.semantics.language.hard import hard_statements
from plg.semantics.language.statements import mentioned
from plg.semantics.language.theory import Theory
from plg.semantics.limits import untimed


def parts_in_force(theory: Theory, budget: Budget) -> Parts:
    """The hard statements that apply. Where that is not settled, those that surely do."""
    statements = hard_statements(theory)
    if any(map(needed_conditions, statements)):
        return in_force(statements, budget)[0]
    return Parts(statements)


def proof_file_of(
    theory: Theory, consistency: Consistency, answers: Sequence[Answer], seconds: float
) -> ProofFile:
    """`seconds` is the time for each claim that needs more evidence."""
    if consistency.evidence == (OnlyModel(),):
        network = PointNetwork.of(theory)
        if network and all(network.covers(answer.query.target) for answer in answers):
            checker = Checker(theory, None, consistency, seconds)
            return ProofFile(None, consistency, tuple([_in_only_model(each, checker) for each in answers]))
        consistency = in_force(hard_statements(theory), Deadline(seconds))[1]
    parts, applicability = (
        parts_in_force(theory, Deadline(seconds)),
        applicability_of(theory, consistency, Deadline(seconds)),
    )
    premises = premises_of(theory, applicability)
    premises = premises.without_doubt() if consistency.consistent else premises

    def findings(answers: tuple[Answer, ...]) -> list[Finding]:
        return check_proof_file(theory, ProofFile(applicability, consistency, answers))

    whole = tuple(answers)
    refused = [each.claim for each in findings(whole) if each.standing is CheckStatus.REFUSED]
    if refused and refused[0] is consistency:
        consistency = _consistency_shown(consistency, premises, Deadline(seconds))
        refused = [each.claim for each in findings(whole) if each.standing is CheckStatus.REFUSED]

    def certified(answer: Answer) -> Answer:
        found = _searched(answer, parts, Deadline(seconds))
        shown = _supported(found, premises, bool(consistency.consistent))
        if findings((shown,))[-1].standing is CheckStatus.REFUSED:
            return Answer(answer.query, answer.under, Status.OPEN)
        return shown

    def under_mci(answer: Answer) -> Answer:
        """Without a proof, the answer stays as it is, and the checker says that it is not covered."""
        for attempt in (from_hard, from_extensions) if consistency.consistent else ():
            with suppress(GaveUp, InvalidProof):
                shown = attempt(answer)
                if findings((shown,))[-1].standing is CheckStatus.VERIFIED:
                    return shown
        return replace(answer, evidence=())

    def from_hard(answer: Answer) -> Answer:
        if not answer.holds and answer.status is not Status.UNDEFINED:
            raise GaveUp
        found = _searched(replace(answer, evidence=consistency.evidence), parts, Deadline(seconds / 4))
        return _supported(found, premises, True)

    def from_extensions(answer: Answer) -> Answer:
        from plg.prover.explain.mci_proofs import mci_proof
        from plg.semantics.checker.extensions.mci import establish

        if answer.status is not Status.TIGHT:
            raise GaveUp
        proof, target = mci_proof(prover, answer, premises.statements, Deadline(seconds)), answer.query.target
        if not isinstance(target, Expression):
            return replace(answer, evidence=(proof,))
        known = Established(premises, target, untimed)
        with refusing():
            establish(known, proof, theory)
        return _as_shown(answer, known, (proof,), True)

    prover, lacking = Prover(theory), set(map(id, refused))
    whole = tuple([under_mci(answer) if answer.under == "mci" else answer for answer in whole])
    return ProofFile(
        applicability, consistency, tuple([certified(a) if id(a) in lacking else a for a in whole])
    )


def _in_only_model(answer: Answer, checker: Checker) -> Answer:
    """An answer that floats gave is claimed only if the checker can work it out exactly in time."""
    shown = replace(answer, evidence=(OnlyModel(),))
    if checker.check(shown).standing is CheckStatus.REFUSED:
        return Answer(answer.query, answer.under, Status.OPEN)
    return shown


def _searched(answer: Answer, parts: Parts, budget: Budget) -> Answer:
    """Return the same answer, with what evidence the methods that leave certificates can add."""
    target = answer.query.target
    found = solve(Question(parts.touching(mentioned(target)), target, requires=Trait.CERTIFIES), budget)
    return replace(answer, evidence=answer.evidence + found.evidence)


def _accepted(known: Established, evidence: Iterable[Evidence]) -> tuple[Evidence, ...]:
    kept = []
    for each in evidence:
        with suppress(InvalidProof), refusing():
            known.read([each])
            kept.append(each)
    return tuple(kept)


def _supported(answer: Answer, premises: Premises, consistent: bool) -> Answer:
    """For an expression, the bounds and values that the evidence itself gives."""
    target = answer.query.target
    known = Established(premises, target, untimed)
    evidence = _accepted(known, answer.evidence)
    if not isinstance(target, Expression) or answer.status is Status.UNDEFINED:
        return replace(answer, evidence=evidence)
    return _as_shown(answer, known, evidence, consistent)


def _as_shown(answer: Answer, known: Established, evidence: tuple[Evidence, ...], consistent: bool) -> Answer:
    target = known.expression
    values = known.values.get(target)
    attained = (min(values), max(values)) if values and consistent else None
    shown = Enclosure(known.best_end(target, False), known.best_end(target, True), attained, evidence)
    return replace(answer_of(shown, answer.query, answer.under, Deadline()), notes=())


def _consistency_shown(claimed: Consistency, premises: Premises, budget: Budget) -> Consistency:
    """Nothing is claimed unless the general search supplies what is missing."""
    known = Established(premises, None, untimed)
    evidence = _accepted(known, claimed.evidence)
    missing = [part for number, part in enumerate(premises.parts) if number not in known.modelled]
    for statements in missing if claimed.consistent else [list(claimed.clash)]:
        found = solve(Question(Part(statements), requires=Trait.CERTIFIES), budget)
        evidence += _accepted(known, found.evidence)
    shown = len(known.modelled) == len(premises.parts) if claimed.consistent else set() in known.impossible
    return replace(claimed, evidence=evidence) if shown else Consistency(None)
