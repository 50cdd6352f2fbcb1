"""Answers under `mci`: each extension's, and the span of them all."""

from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import replace
from functools import cache, partial

from plg.prover.budget import Budget
from plg.prover.core.enclosure import Enclosure, span
from plg.prover.core.parts import Parts
from plg.prover.core.questions import LIKELY, POSSIBLE, SURE, Question, Trait
from plg.prover.core.turns import side_by_side, take_turns
from plg.prover.queries.answers import answer_of, why_open
from plg.prover.queries.mci.blame import blame
from plg.prover.queries.mci.extension_search import Cluster, ExtensionSearch, Memory
from plg.prover.queries.mci.implication import Implications
from plg.prover.queries.mci.narrowing import narrowing_note
from plg.prover.queries.mci.wording import described, rivals
from plg.prover.schedule import solve
from plg.semantics.defaults.candidates import declared_defaults
from plg.semantics.defaults.extensions import Choice
from plg.semantics.errors import GaveUp
from plg.semantics.evidence.answers import Answer, Extension, Status
from plg.semantics.evidence.graphoid import IndependenceProof
from plg.semantics.language.expressions import Probability, probabilities
from plg.semantics.language.hard import is_closed, is_possible
from plg.semantics.language.statements import Claim, Query, Target, expressions_in, mentioned
from plg.semantics.language.theory import Theory
from plg.semantics.limits import tight_gap


class Mci:
    def __init__(self, theory: Theory, parts: Parts, requires: Trait) -> None:
        self._theory, self._parts, self._requires = theory, parts, requires
        self._memory = Memory(declared_defaults(theory, parts.statements))
        self._latest: dict[Target, tuple[ExtensionSearch, list[Choice]]] = {}

    def search(self, target: Target, budget: Budget) -> ExtensionSearch:
        return ExtensionSearch(target, self._theory, self._parts, self._memory, budget)

    def _hard(self, target: Target) -> Question:
        return Question(self._parts.touching(mentioned(target)), target, requires=self._requires)

    def answer(self, query: Query, budget: Budget) -> Answer:
        """The extensions are sought beside two fallbacks: those of fewer defaults, and the hard answer."""
        hard, is_claim = self._hard(query.target), isinstance(query.target, Claim)
        defined = _defined(hard, budget.optional())
        if defined.exists is False:
            return answer_of(defined, query, "mci", budget)
        curtailed: list[Answer] = []

        def over_all_models(turn: Budget) -> Iterator[Answer]:
            if solve(hard, turn).holds or hard.known.exists is False:
                yield self._with_extensions(answer_of(hard.known, query, "mci", turn), budget.optional())

        def over_extensions(turn: Budget) -> Iterator[Answer]:
            search = self.search(query.target, turn)

            def fewer(inner: Budget) -> Iterator[Answer]:
                if shorter := search.curtailed():
                    curtailed.append(self._over_extensions(shorter, query, inner))
                yield from ()

            return side_by_side(
                [lambda inner: [self._over_extensions(search, query, inner)], fewer], turn, (SURE, POSSIBLE)
            )

        reasons, weights = [], (LIKELY, LIKELY) if is_claim else (POSSIBLE, SURE)
        with closing(take_turns([over_all_models, over_extensions], budget, weights)) as findings:
            for found in findings:
                if isinstance(found, Answer):
                    return found
                reasons.append(str(found))
        why = why_open(reasons, budget)
        if curtailed:
            wider, note = (
                curtailed[0],
                f"what the wider classes add is not known, so they are left out: {why}",
            )
        else:
            wider = answer_of(hard.known, query, "mci", budget)
            note = f"the extensions are not known, so this is the hard answer: {why}"
        return _enclosing(wider, note, bool(defined.exists), budget)

    def _with_extensions(self, sure: Answer, budget: Budget) -> Answer:
        """What holds in every model holds in each extension, so they are listed only if that is quick."""
        if not sure.holds:
            return sure
        with suppress(GaveUp):
            search = self.search(sure.query.target, budget)
            choices = search.extensions(budget)
            found = [described(c, sure, search, search.asked_cluster(c)) for c in choices]
            return replace(sure, extensions=tuple(found))
        return replace(sure, notes=("it follows from the hard statements; the extensions are not listed",))

    def _over_extensions(self, search: ExtensionSearch, query: Query, budget: Budget) -> Answer:
        choices = search.extensions(budget)
        clusters = [search.asked_cluster(choice) for choice in choices]
        distinct = {frozenset(cluster.defaults): cluster for cluster in clusters}
        questions = {
            key: self._within(search, cluster, query.target, budget) for key, cluster in distinct.items()
        }
        for _ in take_turns(
            [partial(lambda q, turn: [solve(q, turn)], q) for q in questions.values()], budget
        ):
            pass
        answers = {
            key: answer_of(question.known, query, "mci", budget) for key, question in questions.items()
        }
        extensions = [
            described(choice, answers[frozenset(cluster.defaults)], search, cluster)
            for choice, cluster in zip(choices, clusters, strict=True)
        ]
        whole = answer_of(_spanning(list(questions.values())), query, "mci", budget)
        if whole.holds is None and (unsettled := [a for a in answers.values() if a.status is Status.OPEN]):
            whole = replace(whole, status=Status.OPEN, exact=False, notes=unsettled[0].notes)
        if isinstance(query.target, Probability):
            pairs = list(zip(extensions, clusters, strict=True))
            note = narrowing_note(search, pairs, self._theory.names, budget.grace)
            whole = replace(whole, notes=whole.notes + (note,) * bool(note))
        if not search.is_curtailed:
            self._latest = {query.target: (search.without_questions(), choices)}
        return replace(whole, extensions=tuple(extensions))

    def with_least_reasons(self, answer: Answer, budget: Budget, work: float) -> Answer:
        """Return the answer with each blocked default put down to a minimal set, as far as work allows."""
        target, reasons = answer.query.target, {}
        search, choices = self._latest.get(target) or (self.search(target, budget), [])
        allowed = budget.at_most(work)
        reason = cache(lambda default, others: blame(search, default, others, allowed, work))
        for choice in choices or search.extensions(budget):
            adopted = tuple(default.shown for default in choice.adopted)
            for default, block in choice.blocked.items():
                if not block.passed_over:
                    reasons[adopted, default.shown] = reason(default, tuple(rivals(default, block, search)))

        def reworded(each: Extension) -> Extension:
            blocked = [replace(d, why=reasons.get((each.adopted, d), d.why)) for d in each.blocked]
            return replace(each, blocked=tuple(blocked))

        return replace(answer, extensions=tuple(map(reworded, answer.extensions)))

    def _within(self, search: ExtensionSearch, cluster: Cluster, target: Target, budget: Budget) -> Question:
        """Return the question about the open-minded models of one extension."""
        # Every model is a limit of open-minded ones, which shows in a bound but not in a strict claim.
        if not cluster.defaults and not cluster.part.nonlinear and is_closed(target):
            return self._hard(target)
        return search.question(cluster, budget)


def _defined(hard: Question, budget: Budget) -> Enclosure:
    """Return whether some model gives the target a value."""
    assert hard.target is not None
    question, part = hard.whether_defined(), hard.part
    conditions = [term.condition for term in probabilities(*expressions_in(hard.target))]
    if not question.assumed:
        return Enclosure(exists=True)
    if not part.nonlinear and set(question.assumed) <= set(map(is_possible, conditions)):
        with suppress(GaveUp):  # Linear models mix, so it is enough that each condition is possible.
            if all(map(Implications(part, conditions, budget).possible, conditions)):
                return Enclosure(exists=True)
    return solve(question, budget)


def _enclosing(wider: Answer, note: str, has_a_value: bool, budget: Budget) -> Answer:
    """Return what an answer over more models says. Bounds that meet leave nothing to narrow."""
    if wider.status is Status.UNDEFINED or wider.holds:
        return replace(wider, extensions=(), notes=(note,))
    lower, upper = wider.lower, wider.upper
    gap = None if lower is None or upper is None or not has_a_value else upper - lower
    meet = gap == 0 or bool(gap and lower and gap <= tight_gap(lower) and not budget.deadline.exhausted)
    return Answer(
        wider.query, "mci", Status.TIGHT if meet else Status.OPEN, lower, upper, gap == 0, notes=(note,)
    )


def _spanning(questions: list[Question]) -> Enclosure:
    """Return what is known over all the extensions. Proofs about open-minded models cannot be checked."""
    if failed := next((each.known for each in questions if each.known.holds is False), None):
        return failed
    if not all(each.known.holds for each in questions):
        return span([each.known for each in questions])
    proofs = [
        proof
        for each in questions
        for proof in each.known.evidence
        if each.under == "hard" or isinstance(proof, IndependenceProof)
    ]
    return Enclosure(evidence=tuple(proofs), holds=True)
