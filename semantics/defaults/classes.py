"""The reference classes `c` of `P(h | s)`, each with its default `indep(h, s | c)` (Grosof 1986)."""

from collections.abc import Collection, Iterable, Sequence
from itertools import product
from math import prod

from plg.semantics.defaults.candidates import Candidate, declared
from plg.semantics.defaults.implicates import about, essential_variables
from plg.semantics.defaults.logic import Logic, LogicFor
from plg.semantics.evidence.answers import DefaultStatus
from plg.semantics.language.expressions import Probability, probabilities
from plg.semantics.language.formulas import (
    TRUE,
    Connective,
    Formula,
    RandomVariable,
    Scope,
    Variable,
    conjoin,
    disjoin,
    event_text,
    formula_text,
    negate,
)
from plg.semantics.language.independence import Mutual, TooManyProducts, event_group, partition_of
from plg.semantics.language.markov import markov_statements
from plg.semantics.language.statements import (
    Claim,
    Default,
    Evidential,
    Fact,
    Independence,
    Network,
    Preference,
    SetIndependence,
    Statement,
    Target,
    expressions_in,
    mentioned,
    piece_text,
)
from plg.semantics.language.theory import Theory
from plg.semantics.limits import UNCERTAIN_EVIDENCE


def inheriting_terms(target: Target) -> list[Probability]:
    """Return a query's terms, but for complements of earlier ones, which would bring the same defaults."""
    found: list[Probability] = []
    for term in probabilities(*expressions_in(target)):
        found += [term] if term.complement not in found else []
    return found


class Inheritance:
    """The defaults that one term of a query brings with it. The term's condition must be possible."""

    def __init__(
        self,
        term: Probability,
        theory: Theory,
        hard: Sequence[Statement],
        defaults: Sequence[Candidate],
        logic_for: LogicFor,
    ) -> None:
        self.term, self._theory = term, theory
        self._stated = probabilities(*(side for each in hard for side in expressions_in(each.claim)))
        situation = term.condition
        self._groups = event_group(term.event), event_group(situation)
        self.evidential: list[Evidential] = []  # those whose hypothesis the term is about
        self.declared: list[Candidate] = []  # for uncertain evidence
        self._uncertain: list[tuple[Formula, Formula]] = []  # what is settled, and the one piece that is not
        near = {*term.event.variables, *(v for s in hard for v in mentioned(s.claim))}
        evidential = [
            (statement, claim)
            for statement in theory.statements
            if isinstance(statement.claim, Default)
            and isinstance(claim := statement.claim.claim, Evidential)
            and not near.isdisjoint(partition_of(claim.hypothesis)[0].variables)
        ]
        read = [formula for stated in self._stated for formula in (stated.event, stated.condition)]
        read += [
            value for _, claim in evidential for piece in claim.evidence for value in partition_of(piece)
        ]
        known = logic_for([situation, *dict.fromkeys([*read, *map(negate, read)])], ())
        presumed = {default.family: default.shown.claim for default in defaults}
        bearing = _bearing(term, [*(s.claim for s in hard), *presumed.values()], known)
        terms = probabilities(*(side for claim, _ in bearing for side in expressions_in(claim)))
        given = {
            stated: [
                c
                for c in (stated.condition, stated.event, negate(stated.event))
                if known.implies(situation, c)
            ]
            for stated in terms
        }
        found = [TRUE, *(c for each in given.values() for c in each)]
        found.append(about(situation, {variable for _, variables in bearing for variable in variables}))
        for statement, claim in evidential:
            if _is_about(term.event, claim.hypothesis, known):
                self.evidential.append(claim)
                found += self._evidence_classes(statement, claim, known)
        rated = [
            stated.condition
            for stated in terms
            if known.implies(situation, stated.condition) and known.same_question(stated.event, term.event)
        ]
        # An overall rate that nobody gave must not rewrite a rate that was given.
        without_overall = rated and not any(known.implies(TRUE, condition) for condition in rated)
        known = logic_for([situation, *found], ())
        found = [formula for formula in dict.fromkeys(found) if known.possible(formula)]
        implied = list(map(set, known.implications(found)))
        # The first of several equivalent formulas stands for them all.
        kept = {n for n, own in enumerate(implied) if not any(m < n and n in implied[m] for m in own)}
        if without_overall:
            kept.remove(found.index(TRUE))
        wider = {found[n]: [found[m] for m in sorted(implied[n] & kept) if m != n] for n in sorted(kept)}
        classes = list(wider)
        classes.sort(key=lambda c: -len(wider[c]))
        candidates = {c: self._candidate(c, known) for c in classes}
        self.inherited = list(candidates.values())  # the more specific first
        self.labels: dict[Candidate, list[str]] = {default: [] for default in self.inherited}
        for label, stated in _labelled_terms(hard, theory):
            # The rate of some other event says nothing of the overall class.
            for formula in (
                c for c in given.get(stated, ()) if c != TRUE or known.same_question(stated.event, term.event)
            ):
                for c in (c for c in classes if known.equivalent(c, formula)):
                    self.labels[candidates[c]].append(label)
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

    def _candidate(self, reference: Formula, known: Logic) -> Candidate:
        events = self.term.event, self.term.condition
        trivial = known.implies(reference, self.term.condition)
        name = event_text(reference, self._theory.names)
        if isinstance(reference, Connective) and reference not in self._theory.names:
            name = f"({name})"  # Its commas and words must not run into those of a list.
        shown = DefaultStatus(Independence(events, reference), name, reference, trivial=trivial)
        meaning = Mutual(self._groups, reference, known.implies(self.term.condition, reference))
        return Candidate(shown, () if trivial else (meaning,))

    def _evidence_classes(self, statement: Statement, claim: Evidential, known: Logic) -> list[Formula]:
        situation = self.term.condition
        own = {
            v
            for piece in (claim.hypothesis, *claim.evidence)
            for v in essential_variables(partition_of(piece)[0])
        }
        reported = [
            stated
            for stated in self._stated
            if not own.issuperset(essential_variables(stated.condition))
            and known.implies(situation, stated.condition)
        ]
        settled, uncertain = [], []
        for piece in claim.evidence:
            values = partition_of(piece)[::-1]
            left = [value for value in values if not known.implies(situation, negate(value))]
            settled += [disjoin(*left)] if len(left) < len(values) else []
            reports: list[Formula] = []
            for stated in reported if len(left) > 1 else ():
                if _is_about(stated.event, piece, known) and not any(
                    known.equivalent(stated.condition, other) for other in reports
                ):
                    reports.append(stated.condition)
            uncertain += [left] if reports else []
            self.declared += [self._report(piece, report, statement, known) for report in reports]
        if prod(map(len, uncertain)) > 2**UNCERTAIN_EVIDENCE:
            raise TooManyProducts
        if list(map(len, uncertain)) == [2] and uncertain[0][1] == negate(uncertain[0][0]):
            self._uncertain.append((conjoin(*settled), uncertain[0][0]))
        return [conjoin(*settled), *(conjoin(*settled, *values) for values in product(*uncertain))]

    def _report(
        self, piece: Formula | Variable, report: Formula, statement: Statement, known: Logic
    ) -> Candidate:
        """Return the default that nothing else in the situation changes what a report says of a piece."""
        situation, values, names = self.term.condition, partition_of(piece), self._theory.names
        claim, text = Independence((values[-1], situation), report), ""
        if isinstance(piece, Variable):
            rest = f"{formula_text(situation, names)} | {event_text(report, names)}"
            text = f"indep({{{piece_text(piece, names)}}}, {rest})"
        meaning = Mutual(((values,), event_group(situation)), report, True)
        shown = declared(claim, statement, self._theory, True, text)
        return Candidate(shown, () if known.implies(report, situation) else (meaning,))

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


def _is_about(event: Formula, subject: Formula | Variable, known: Logic) -> bool:
    if isinstance(subject, Formula):
        return known.same_question(subject, event)
    return essential_variables(event) == (subject,) or any(
        known.same_question(v, event) for v in subject.outcomes
    )


def _labelled_terms(hard: Sequence[Statement], theory: Theory) -> list[tuple[str, Probability]]:
    """Return the terms of each statement that a `prefer` names."""
    named = {label for s in theory.statements if isinstance(s.claim, Preference) for label in s.claim.labels}
    return [
        (each.label, term)
        for each in hard
        if each.label and each.label in named
        for term in probabilities(*expressions_in(each.claim))
    ]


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


def _bearing(term: Probability, claims: list[Claim], known: Logic) -> list[tuple[Claim, Scope]]:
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
