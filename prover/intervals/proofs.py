"""This module writes the proofs that the search found as steps, each citing only the facts that it needs."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from plg.prover.budget import Budget
from plg.prover.core.conflicts import minimal_conflict
from plg.prover.intervals import laws
from plg.prover.intervals.goals import Goals, Proof, Wording
from plg.semantics.checker.extensions.derivations import check_step
from plg.semantics.errors import InvalidProof
from plg.semantics.evidence.derivations import Law, Step
from plg.semantics.language.affine import ONE
from plg.semantics.language.formulas import Formula
from plg.semantics.language.statements import Statement


class Writer:
    def __init__(self, goals: Goals, facts: Sequence[Statement], budget: Budget) -> None:
        self._goals, self._facts, self._budget = goals, tuple(facts), budget
        self.steps: list[Step] = []
        self._positions: dict[int, int] = {}  # by the identity of a proof
        self._reworded: dict[tuple[int | None, Wording], int] = {}

    def conclude(self, proof: Proof | None, wording: Wording) -> None:
        """Add the steps of a proof, ending in this wording. None proves a bound of 1 by logic."""
        stack = [proof] if proof else []
        while stack:
            top = stack[-1]
            waiting = [p for _, p, _ in top.premises if p and id(p) not in self._positions]
            if waiting:
                stack += reversed(waiting)
            elif id(stack.pop()) not in self._positions:
                self._positions[id(top)] = self._write(top)
        self._worded(proof, wording)

    def _write(self, proof: Proof) -> int:
        inference = proof.inference
        if inference.wordings:
            wording = inference.wordings[0]
            cited = [(self._worded(p, inference.wordings[1 + at]), m) for at, p, m in proof.premises]
        else:
            wording = self._goals.wording(inference.goal)
            cited = [(self._positions[id(p)], m) for _, p, m in proof.premises if p]
        multipliers = () if inference.source else tuple([m for _, m in cited])
        bound = _bound(wording, proof.bound)
        premises = tuple([position for position, _ in cited])
        step = Step(
            *wording,
            bound,
            _name(proof),
            premises,
            multipliers,
            inference.source,
            inference.support,
            whole=inference.whole,
        )
        return self._append(step)

    def _worded(self, proof: Proof | None, wording: Wording) -> int:
        position = self._positions[id(proof)] if proof else None
        if (position, wording) not in self._reworded:
            if proof is None or position is None:
                step = Step(*wording, _bound(wording, ONE), Law.LOGIC)
            elif (self.steps[position].term, self.steps[position].from_below) == wording:
                return position
            else:
                law = (
                    Law.EQUIVALENCE
                    if self.steps[position].from_below == wording.from_below
                    else Law.COMPLEMENT
                )
                step = Step(*wording, _bound(wording, proof.bound), law, (position,), (ONE,))
            self._reworded[position, wording] = self._append(step)
        return self._reworded[position, wording]

    def _append(self, step: Step) -> int:
        self._budget.check()
        if step.source is None and step.whole is None:
            premises = [self.steps[position] for position in step.premises]
            if self._goals.events.opaque:
                step = replace(step, opaque=self._opaque([step, *premises]))
            if self._facts and not _follows(step, premises):
                step = replace(step, facts=self._facts_for(step, premises))
        self.steps.append(step)
        return len(self.steps) - 1

    def _opaque(self, steps: Sequence[Step]) -> tuple[Formula, ...]:
        opaque = self._goals.events.opaque
        formulas = [formula for step in steps for formula in (step.term.event, step.term.condition)]
        seen = set(formulas)
        for formula in formulas:
            if formula not in opaque:
                formulas += [child for child in formula.children if child not in seen]
                seen.update(formula.children)
        return tuple(dict.fromkeys([formula for formula in formulas if formula in opaque]))

    def _facts_for(self, step: Step, premises: Sequence[Step]) -> tuple[Statement, ...]:
        def enough(facts: list[Statement]) -> bool:
            self._budget.check()
            return _follows(replace(step, facts=tuple(facts)), premises)

        return tuple(minimal_conflict(self._facts, enough))


def _follows(step: Step, premises: Sequence[Step]) -> bool:
    try:
        check_step(step, premises)
    except InvalidProof:
        return False
    return True


def _bound(wording: Wording, share: Fraction) -> Fraction:
    return share if wording.from_below else 1 - share


def _name(proof: Proof) -> Law:
    """Return the special case of a law that is left when some of its premises say nothing."""
    inference, places = proof.inference, [place for place, premise, _ in proof.premises if premise]
    if inference.source:
        return inference.law
    if len(places) <= 1:
        kept = places and any(p and p.bound == proof.bound for _, p, _ in proof.premises)
        return Law.MONOTONICITY if kept else inference.law if places else Law.LOGIC
    if inference.arithmetic is laws.component and inference.law is Law.TOTAL and 1 not in places:
        return Law.CAUTIOUS_MONOTONY
    return inference.law
