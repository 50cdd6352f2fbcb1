"""The reference classes `c` of `P(h | s)`, each with its default `indep(h, s | c)` (Grosof 1986)."""

from collections.abc import Collection, Iterable, Sequence
from itertools import product

from plg.prover.budget import Budget
from plg.prover.core.parts import Part
from plg.prover.methods.defaults.candidates import Candidate, declared
from plg.prover.queries.mci.implicates import about, essential_variables
from plg.prover.queries.mci.implication import Implications
from plg.semantics.evidence.answers import DefaultStatus
from plg.semantics.language.expressions import Probability, probabilities
from plg.semantics.language.formulas import (
    TRUE,
    Formula,
    RandomVariable,
    Scope,
    conjoin,
    event_text,
    negate,
)
from plg.semantics.language.independence import Mutual, TooManyProducts, event_group
from plg.semantics.language.markov import markov_statements
from plg.semantics.language.statements import (
    Claim,
    Default,
    Evidential,
    Fact,
    Independence,
    Network,
    SetIndependence,
    Statement,
    expressions_in,
    mentioned,
)
from plg.semantics.language.theory import Theory
from plg.semantics.limits import UNCERTAIN_EVIDENCE


class Inheritance:
    """The defaults that one term of a query brings with it. The term's condition must be possible."""

    def __init__(
        self, term: Probability, theory: Theory, part: Part, defaults: Sequence[Candidate], budget: Budget
    ) -> None:
        self.term, self._theory, self._part = term, theory, part
        situation = term.condition
        self.declared: list[Candidate] = []  # for uncertain evidence
        self._uncertain: list[tuple[Formula, Formula]] = []  # what is settled, and the one piece that is not
        near = {*term.event.variables, *(v for s in part.statements for v in mentioned(s.claim))}
        evidential = [
            (statement, claim)
            for statement in theory.statements
            if isinstance(statement.claim, Default)
            and isinstance(claim := statement.claim.claim, Evidential)
            and not near.isdisjoint(claim.hypothesis.variables)
        ]
        read = [*part.stated_formulas, *(event for _, claim in evidential for event in claim.evidence)]
        known = Implications(part, [situation, *read, *map(negate, read)], budget)
        bearing = _bearing(
            term, [*(s.claim for s in part.statements), *(d.shown.claim for d in defaults)], known
        )
        terms = probabilities(*(side for claim, _ in bearing for side in expressions_in(claim)))
        found = [TRUE]
        for stated in terms:
            found += [
                c
                for c in (stated.condition, stated.event, negate(stated.event))
                if known.implies(situation, c)
            ]
        found.append(about(situation, {variable for _, variables in bearing for variable in variables}))
        for statement, claim in evidential:
            if known.same_question(claim.hypothesis, term.event):
                found += self._evidence_classes(statement, claim, known)
        rated = [
            stated.condition
            for stated in terms
            if known.implies(situation, stated.condition) and known.same_question(stated.event, term.event)
        ]
        # An overall rate that nobody gave must not rewrite a rate that was given.
        without_overall = rated and not any(known.implies(TRUE, condition) for condition in rated)
        known = Implications(part, [situation, *found], budget)
        classes: list[Formula] = []
        for formula in dict.fromkeys(found):
            if known.possible(formula) and not any(known.equivalent(formula, other) for other in classes):
                classes.append(formula)
        if without_overall:
            classes.remove(TRUE)
        wider = {
            c: [other for other in classes if other is not c and known.implies(c, other)] for c in classes
        }
        classes.sort(key=lambda c: -len(wider[c]))
        candidates = {c: self._candidate(c, known) for c in classes}
        self.inherited = list(candidates.values())  # the more specific first
        self._mixtures = [
            (
                [
                    candidates[c]
                    for c in classes
                    if any(known.equivalent(c, x) for x in (k, k & e, k & negate(e)))
                ],
                k,
                e,
            )
            for k, e in self._uncertain
        ]
        self.more_general = {candidates[c]: [candidates[other] for other in wider[c]] for c in classes}

    def _candidate(self, reference: Formula, known: Implications) -> Candidate:
        events = self.term.event, self.term.condition
        trivial = known.implies(reference, self.term.condition)
        name = event_text(reference, self._theory.names)
        shown = DefaultStatus(Independence(events, reference), name, reference, trivial=trivial)
        return Candidate(
            shown, () if trivial else (_mutual(*events, reference, known.implies(events[1], reference)),)
        )

    def _evidence_classes(
        self, statement: Statement, claim: Evidential, known: Implications
    ) -> list[Formula]:
        situation = self.term.condition
        own = {v for event in (claim.hypothesis, *claim.evidence) for v in essential_variables(event)}
        reported = [
            stated
            for stated in self._part.background.terms
            if not own.issuperset(essential_variables(stated.condition))
            and known.implies(situation, stated.condition)
        ]
        settled, uncertain = [], []
        for event in claim.evidence:
            if implied := [value for value in (event, negate(event)) if known.implies(situation, value)]:
                settled += implied
                continue
            reports: list[Formula] = []
            for stated in reported:
                if known.same_question(stated.event, event) and not any(
                    known.equivalent(stated.condition, other) for other in reports
                ):
                    reports.append(stated.condition)
            uncertain += [(event, negate(event))] if reports else []
            for report in reports:
                shown = declared(Independence((event, situation), report), statement, self._theory, True)
                meaning = (
                    () if known.implies(report, situation) else (_mutual(event, situation, report, True),)
                )
                self.declared.append(Candidate(shown, meaning))
        if len(uncertain) > UNCERTAIN_EVIDENCE:
            raise TooManyProducts
        if len(uncertain) == 1:
            self._uncertain.append((conjoin(*settled), uncertain[0][0]))
        return [conjoin(*settled), *(conjoin(*settled, *values) for values in product(*uncertain))]

    def alternatives(self, adopted: Collection[Candidate]) -> list[Mutual]:
        """Independences of which one must hold; none, if no such list is known.

        Inheriting from `k`, `k and e` and `k and not e` makes two mixtures of the same two values equal. So
        the weights are the same, or the values are. Each case is far easier to refute than their union.
        """
        for classes, k, e in self._mixtures:
            if len(classes) == 3 and all(default in adopted for default in classes):
                return [_mutual(e, self.term.condition, k, True), _mutual(self.term.event, e, k, False)]
        return []

    def differences(self, adopted: Iterable[Candidate]) -> list[Mutual]:
        """Nested classes that share the query's value share it with what lies between them too.

        This follows from the defaults, but only saying it exposes one that could hold just in the limit.
        """
        chosen = [c for c in adopted if c in self.more_general and c.mutuals and c.mutuals[0].nested]
        found = []
        for inner in chosen:
            outer = [other for other in self.more_general[inner] if other in chosen]
            for nearest in outer:
                if not any(nearest in self.more_general[other] for other in outer):
                    found.append(
                        _mutual(
                            self.term.event, inner.mutuals[0].condition, nearest.mutuals[0].condition, True
                        )
                    )
        return found


def _mutual(event: Formula, situation: Formula, reference: Formula, nested: bool) -> Mutual:
    return Mutual((event_group(event), event_group(situation)), reference, nested)


def _read_by(claim: Claim) -> Scope:
    """Return the variables that a claim depends on, which may be fewer than it mentions."""
    match claim:
        case SetIndependence(groups, given, condition):
            return sum(groups, given) + essential_variables(condition)
        case Independence(events, condition):
            formulas = [*events, condition]
        case Fact(formula):
            formulas = [formula]
        case _:
            formulas = [f for t in probabilities(*expressions_in(claim)) for f in (t.event, t.condition)]
    return tuple(dict.fromkeys(v for formula in formulas for v in essential_variables(formula)))


def _bearing(term: Probability, claims: list[Claim], known: Implications) -> list[tuple[Claim, Scope]]:
    """The claims that reach an atom of the event, directly or by atoms that the condition leaves open."""
    pieces = [
        piece
        for claim in claims
        for piece in (markov_statements(claim) if isinstance(claim, Network) else [claim])
    ]
    scopes = [_read_by(piece) for piece in pieces]
    holders: dict[RandomVariable, list[int]] = {}
    for position, scope in enumerate(scopes):
        for variable in scope:
            holders.setdefault(variable, []).append(position)
    found: set[int] = set()
    links = list(essential_variables(term.event))
    seen = set(links)
    for link in links:
        for position in holders.get(link, ()):
            if position not in found:
                found.add(position)
                fresh = [variable for variable in scopes[position] if variable not in seen]
                seen.update(fresh)
                links += [variable for variable in fresh if not known.settles(term.condition, variable)]
    return [(pieces[position], scopes[position]) for position in sorted(found)]
