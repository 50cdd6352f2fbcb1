"""Answers under `mci`: each extension's, and the span of them all."""

from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

from plg.prover.budget import Budget
from plg.prover.core.verdicts import Outcome, Verdict
from plg.prover.methods.nonlinear.problem import Problem
from plg.prover.queries.existence import existence
from plg.prover.queries.hard import Hard
from plg.prover.queries.mci.defaults import declared_defaults, merged
from plg.prover.queries.mci.extension_search import Cluster, ExtensionSearch, Memory
from plg.prover.queries.mci.implication import Implications
from plg.prover.queries.mci.wording import described
from plg.semantics.encoding.separation import IndependenceClaim
from plg.semantics.errors import GaveUp
from plg.semantics.evidence.answers import Status
from plg.semantics.evidence.graphoid import IndependenceProof
from plg.semantics.language.expressions import Expression, probabilities
from plg.semantics.language.hard import failures, has_value, is_possible
from plg.semantics.language.statements import Claim, Comparison, Target, expressions_in, mentioned
from plg.semantics.language.theory import Theory
from plg.semantics.limits import tight_gap


class Mci:
    def __init__(self, theory: Theory, hard: Hard) -> None:
        self._theory, self._hard = theory, hard
        self._memory = Memory(declared_defaults(theory, hard.parts.statements))

    def inquiry(self, target: Target, budget: Budget) -> ExtensionSearch:
        return ExtensionSearch(target, self._theory, self._hard.parts, self._memory, budget)

    def answer(self, target: Target, budget: Budget) -> Verdict:
        time = budget.share(0.8)
        meaningful = self._meaningful(target, time.share(0.5))
        if meaningful.found is False:
            return Verdict(Status.UNDEFINED, evidence=meaningful.evidence)
        inquiry, has_a_value = None, bool(meaningful.found)
        if isinstance(target, Claim) and (sure := self._hard.answer(target, budget.share(0.15))).holds:
            return self._with_extensions(sure, target, budget.share(0.05))
        try:
            inquiry = self.inquiry(target, time)
            return self._over_extensions(inquiry, target, budget.share(0.95))
        except GaveUp as stop:
            reason = str(stop)
        if inquiry and inquiry.curtail(time := budget.share(0.6)):
            with suppress(GaveUp):
                found = self._over_extensions(inquiry, target, time)
                note = f"what the wider classes add is not known, so they are left out: {reason}"
                return _enclosing(found, note, has_a_value)
        note = f"the extensions are not known, so this is the hard answer: {reason}"
        return _enclosing(self._hard.answer(target, budget), note, has_a_value)

    def _meaningful(self, target: Target, budget: Budget) -> Outcome:
        """Whether some model gives the target a value."""
        part, needs = self._hard.parts.touching(mentioned(target)), has_value(target)
        conditions = [term.condition for term in probabilities(*expressions_in(target))]
        if needs and not part.nonlinear and set(needs) <= set(map(is_possible, conditions)):
            with suppress(GaveUp):  # linear models mix, so it is enough that each condition is possible
                if all(map(Implications(part, conditions, budget.share(0.5)).possible, conditions)):
                    return Outcome(True)
        return existence(part, needs, budget) if needs else Outcome(True)

    def _with_extensions(self, sure: Verdict, claim: Claim, budget: Budget) -> Verdict:
        """What holds in every model holds in each extension, so they are listed only if that is quick."""
        with suppress(GaveUp):
            inquiry = self.inquiry(claim, budget)
            found = [
                described(c, sure, inquiry.inheritances, inquiry.asked_cluster(c))
                for c in inquiry.extensions()
            ]
            return replace(sure, extensions=tuple(found))
        return replace(sure, notes=("it follows from the hard statements; the extensions are not listed",))

    def _over_extensions(self, inquiry: ExtensionSearch, target: Target, budget: Budget) -> Verdict:
        choices = inquiry.extensions()
        clusters = [inquiry.asked_cluster(choice) for choice in choices]
        distinct = list({frozenset(cluster.defaults): cluster for cluster in clusters}.items())
        verdicts = {
            key: self._within(inquiry, cluster, target, budget.share(1 / (len(distinct) - place)))
            for place, (key, cluster) in enumerate(distinct)
        }
        extensions = [
            described(choice, verdicts[frozenset(cluster.defaults)], inquiry.inheritances, cluster)
            for choice, cluster in zip(choices, clusters, strict=True)
        ]
        return replace(
            _spanning(list(verdicts.values()), isinstance(target, Claim)), extensions=tuple(extensions)
        )

    def _within(self, inquiry: ExtensionSearch, cluster: Cluster, target: Target, budget: Budget) -> Verdict:
        """The answer over the open-minded models of one extension."""
        # Every model is a limit of open-minded ones, which shows in a bound but not in a strict claim.
        strict = isinstance(target, Comparison) and not {"<", ">"}.isdisjoint(target.relations)
        if not cluster.defaults and not cluster.part.nonlinear and not strict:
            return self._hard.answer(target, budget)
        if isinstance(target, IndependenceClaim) and (proof := _derived(cluster, target, budget.share(0.2))):
            return Verdict.decided(True, (proof,))
        if cluster.narrow:
            return self._narrow(inquiry, cluster, target, budget)
        from plg.prover.queries.mci.comparing import answered

        found = inquiry.comparison(cluster)
        first = answered(inquiry.wide(cluster), found, target, budget)
        if first is None:
            return self._searched(inquiry, inquiry.without_idle(cluster), target, budget)
        if first.status is Status.OPEN and found.graphs:
            with suppress(GaveUp):
                second = self._searched(inquiry, inquiry.without_idle(cluster), target, budget)
                return second if second.status is Status.TIGHT else first
        return first

    def _narrow(self, inquiry: ExtensionSearch, cluster: Cluster, target: Target, budget: Budget) -> Verdict:
        """By the search. Where a short one is not enough, a network's tables may do better."""
        if (first := self._searched(inquiry, cluster, target, budget.share(0.05))).status is not Status.OPEN:
            return first
        from plg.prover.queries.mci.comparing import answered

        with suppress(GaveUp):
            if (found := inquiry.comparison(cluster)).graphs:
                second = answered(inquiry.wide(cluster), found, target, budget)
                if second and second.status is Status.TIGHT:
                    return second
        return self._searched(inquiry, cluster, target, budget)

    def _searched(
        self, inquiry: ExtensionSearch, cluster: Cluster, target: Target, budget: Budget
    ) -> Verdict:
        if isinstance(target, Expression):
            problem = inquiry.problem(cluster)
            assert problem is not None
            return replace(Verdict.of(problem.enclosure(budget), "the gap could not be closed"), evidence=())
        assumed, unsure = [*inquiry.assumptions(cluster), *has_value(target)], ""
        for way in failures(target):
            outcome = Problem(cluster.part, [*assumed, way], None, budget, open_minded=True).outcome(
                budget.share(0.3)
            )
            if outcome.found:
                return replace(Verdict.decided(False, outcome.evidence), numerical=outcome.numerical)
            unsure = unsure or outcome.reason
        return Verdict(Status.OPEN, notes=(unsure,)) if unsure else Verdict.decided(True)


def _derived(cluster: Cluster, claim: IndependenceClaim, budget: Budget) -> IndependenceProof | None:
    from plg.prover.methods.networks.graphoid import derive

    defaults = merged(cluster.defaults)
    adopted = [replace(d.shown.source, claim=d.shown.claim) for d in defaults if d.shown.source]
    return derive([*cluster.part.statements, *adopted], claim, budget)


def _enclosing(wider: Verdict, note: str, has_a_value: bool) -> Verdict:
    """What an answer over more models says. Bounds that meet leave nothing to narrow."""
    lower, upper = wider.lower, wider.upper
    if wider.status is Status.UNDEFINED or wider.holds:
        return replace(wider, extensions=(), notes=(note,))
    if has_a_value and lower is not None and upper is not None and upper - lower <= tight_gap(lower):
        return Verdict(Status.TIGHT, lower, upper, lower == upper, notes=(note,))
    return Verdict(Status.OPEN, lower, upper, notes=(note,))


def _spanning(verdicts: list[Verdict], yes_or_no: bool) -> Verdict:
    notes = tuple(dict.fromkeys(note for verdict in verdicts for note in verdict.notes))
    if yes_or_no:
        if failed := next((verdict for verdict in verdicts if verdict.holds is False), None):
            return failed
        proofs = tuple(proof for verdict in verdicts for proof in verdict.evidence)
        holds = all(verdict.holds for verdict in verdicts)
        return Verdict.decided(True, proofs) if holds else Verdict(Status.OPEN, notes=notes)
    lowers, uppers = (
        [v.lower for v in verdicts if v.lower is not None],
        [v.upper for v in verdicts if v.upper is not None],
    )
    reached: list[Fraction] = [value for verdict in verdicts for value in verdict.attained or ()]
    return Verdict(
        Status.TIGHT if all(verdict.status is Status.TIGHT for verdict in verdicts) else Status.OPEN,
        min(lowers) if len(lowers) == len(verdicts) else None,
        max(uppers) if len(uppers) == len(verdicts) else None,
        all(verdict.exact for verdict in verdicts),
        (min(reached), max(reached)) if reached else None,
        numerical=any(verdict.numerical for verdict in verdicts),
        notes=notes,
    )
