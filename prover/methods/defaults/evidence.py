"""Evidential defaults in few products, with the same consistency and bounds as in full.

A piece of evidence is *plain* when the theory relates it to its hypothesis alone. In any model, it can be
drawn afresh given the hypothesis: no stated value changes, no world is lost, and its defaults hold. So a
plain piece that the question does not read is left out. Those that it reads only together count as one
piece, their conjunction, whose likelihoods are a chain of products.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from plg.prover.core.parts import Part
from plg.semantics.defaults.candidates import Candidate, merged
from plg.semantics.encoding.background import Conjuncts, conjunct_set
from plg.semantics.encoding.dag import pinned
from plg.semantics.language.expressions import Probability, probabilities
from plg.semantics.language.formulas import TRUE, Formula, RandomVariable, conjoin, negate
from plg.semantics.language.independence import Group, Mutual, TooManyProducts, event_group
from plg.semantics.language.statements import Claim, Comparison, Evidential, mentioned
from plg.semantics.language.worlds import cell_count
from plg.semantics.limits import SEARCHED_EVIDENCE


class Events(NamedTuple):
    """An evidential default whose hypothesis and pieces are all events."""

    stated: Evidential
    hypothesis: Formula
    evidence: list[Formula]


def _of_events(defaults: Sequence[Candidate]) -> list[Events]:
    return [
        Events(claim, claim.hypothesis, [piece for piece in claim.evidence if isinstance(piece, Formula)])
        for claim in dict.fromkeys(default.evidential for default in defaults if default.evidential)
        if claim.is_of_events and isinstance(claim.hypothesis, Formula)
    ]


def meaning_of(defaults: Sequence[Candidate], part: Part, read: Sequence[Formula]) -> list[Mutual]:
    """What the defaults say, as far as formulas built from those that are `read` can tell."""
    whole = [d for d in merged(defaults) if not (d.evidential and d.evidential.is_of_events)]
    found = [mutual for default in whole for mutual in default.mutuals]
    for claim in _of_events(defaults):
        found += _folded(claim, defaults, _plain(claim, defaults, part), read)
    return found


def plain_conjuncts(
    term: Probability, defaults: Sequence[Candidate], part: Part
) -> tuple[Probability, list[Formula]] | None:
    """The term without the evidence that just multiplies its odds, and that evidence."""
    for claim in _of_events(defaults):
        sides = claim.hypothesis, negate(claim.hypothesis)
        given = conjunct_set(term.condition)
        values = {p: v for p in claim.evidence for v in (p, negate(p)) if conjunct_set(v) <= given}
        if conjunct_set(term.event) not in map(conjunct_set, sides) or len(values) < 2:
            continue
        if given == frozenset().union(*map(conjunct_set, values.values())):
            plain = _independent(claim, defaults, _plain(claim, defaults, part))
            if pieces := [values.pop(piece) for piece in plain if piece in values]:
                return Probability(term.event, conjoin(*values.values())), pieces
    return None


def _independent(claim: Events, defaults: Sequence[Candidate], pieces: list[Formula]) -> list[Formula]:
    """Those with both of their defaults."""
    adopted = _adopted(claim, defaults)
    sides = claim.hypothesis, negate(claim.hypothesis)
    return [piece for piece in pieces if all((event_group(piece), side) in adopted for side in sides)]


def _adopted(claim: Events, defaults: Sequence[Candidate]) -> set[tuple[Group, Formula]]:
    own = [mutual for default in defaults if default.evidential == claim.stated for mutual in default.mutuals]
    return {(group, mutual.condition) for mutual in own for group in mutual.groups if len(group) == 1}


def _folded(
    claim: Events, defaults: Sequence[Candidate], plain: list[Formula], read: Sequence[Formula]
) -> Iterator[Mutual]:
    conditions = claim.hypothesis, negate(claim.hypothesis)
    adopted, independent = _adopted(claim, defaults), _independent(claim, defaults, plain)
    alike: dict[tuple[bool, ...], dict[Formula, Formula]] = {}  # by the formulas that read them
    unread = set()
    for piece in plain:
        readings = [_about(formula, set(piece.variables)) for formula in read]
        values = [
            v for v in (piece, negate(piece)) if {*readings, frozenset()} == {conjunct_set(v), frozenset()}
        ]
        if not any(readings):
            unread.add(piece)
        elif values and piece in independent:
            alike.setdefault(tuple(map(bool, readings)), {})[piece] = values[0]
    chains = [list(pieces.values()) for pieces in alike.values()]
    gone = unread.union(*alike.values())
    rest = [event_group(piece) for piece in claim.evidence if piece not in gone]
    if len(claim.evidence) - len(unread) > SEARCHED_EVIDENCE:
        raise TooManyProducts
    for condition in conditions:
        for chain in chains:
            for place in range(1, len(chain)):
                yield Mutual((event_group(chain[place]), event_group(conjoin(*chain[:place]))), condition)
        groups = [*(event_group(conjoin(*chain)) for chain in chains), *([sum(rest, ())] if rest else [])]
        if len(groups) > 1:
            yield Mutual(tuple(groups), condition)
        apart = [place for place, group in enumerate(rest) if (group, condition) in adopted]
        for place in apart if len(rest) > 2 else apart[: len(rest) - 1]:
            yield Mutual((rest[place], sum(rest[:place] + rest[place + 1 :], ())), condition)


def _plain(claim: Events, defaults: Sequence[Candidate], part: Part) -> list[Formula]:
    others = [default for default in defaults if default.evidential != claim.stated]
    taken = {*claim.hypothesis.variables, *(v for default in others for v in default.variables)}
    owners: dict[RandomVariable, Formula] = {}
    for piece in claim.evidence:
        taken.update(owners.keys() & piece.variables)
        owners.update(dict.fromkeys(piece.variables, piece))
    tied = set()
    for statement in part.statements:
        for piece in {owners[v] for v in mentioned(statement.claim) if v in owners}:
            if not _is_local(statement.claim, set(piece.variables), claim.hypothesis):
                tied.add(piece)
    return [piece for piece in claim.evidence if piece not in tied and taken.isdisjoint(piece.variables)]


def _is_local(claim: Claim, variables: set[RandomVariable], hypothesis: Formula) -> bool:
    """Whether the claim reads only these variables and the truth of the hypothesis."""
    if pinned(hypothesis) and cell_count(hypothesis.variables) == 2:
        return variables.union(hypothesis.variables).issuperset(mentioned(claim))
    if not isinstance(claim, Comparison):
        return False
    allowed = conjunct_set(TRUE), conjunct_set(hypothesis), conjunct_set(negate(hypothesis))
    return all(
        frozenset(part for part in conjunct_set(formula) if not variables.issuperset(part.variables))
        in allowed
        for term in probabilities(*claim.sides)
        for formula in (term.event, term.condition)
    )


def _about(formula: Formula, variables: set[RandomVariable]) -> Conjuncts:
    return frozenset(part for part in conjunct_set(formula) if not variables.isdisjoint(part.variables))
