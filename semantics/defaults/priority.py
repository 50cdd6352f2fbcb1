"""Which defaults outrank which: by `prefer`, and otherwise by the more specific condition."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache
from graphlib import CycleError, TopologicalSorter
from itertools import combinations, pairwise, product
from typing import NamedTuple

from plg.semantics.defaults.candidates import Candidate
from plg.semantics.defaults.classes import Inheritance
from plg.semantics.defaults.logic import LogicFor
from plg.semantics.errors import InputError
from plg.semantics.language.formulas import Formula
from plg.semantics.language.statements import Claim, Independence, Preference, SetIndependence
from plg.semantics.language.theory import Theory
from plg.semantics.language.worlds import cell_count
from plg.semantics.limits import Tick

type Above = dict[Candidate, set[Candidate]]


class Ranking(NamedTuple):
    above: Above  # for each default, all that outrank it
    narrower: Above  # An inheritance default is passed over once one of these has failed.

    def with_narrower(self, defaults: Collection[Candidate]) -> list[Candidate]:
        """Return the defaults that say something, with those that they are never adopted without."""
        needed = {*defaults}.union(*[self.narrower.get(default, ()) for default in defaults])
        return [default for default in filter(needed.__contains__, self.above) if not default.trivial]


def ranking(
    standing: Sequence[Candidate],
    inheritances: Sequence[Inheritance],
    theory: Theory,
    logic_for: LogicFor,
    tick: Tick,
) -> Ranking:
    declared = [*standing, *(default for each in inheritances for default in each.declared)]
    labels = {d: [d.shown.source.label] if d.shown.source else [] for d in declared}
    found = Ranking(_outranking(labels, _more_specific(declared, logic_for, tick), theory), {})
    for each in inheritances:
        pairs = [(inner, outer) for inner, wider in each.more_general.items() for outer in wider]
        for default, higher in _outranking(each.labels, pairs, theory).items():
            found.above[default] = higher.union(declared)
            found.narrower[default] = {other for other in higher if default in each.more_general[other]}
    return found


def _outranking(
    labels: Mapping[Candidate, Iterable[str | None]],
    specific: list[tuple[Candidate, Candidate]],
    theory: Theory,
) -> Above:
    labelled: dict[str | None, list[object]] = {}
    for default, own in labels.items():
        for label in own:
            labelled.setdefault(label, []).append(default)
    # Labels are nodes too, so that a chain holds through one that declares nothing for this query.
    preferred = [
        (one, other)
        for statement in theory.statements
        if isinstance(statement.claim, Preference)
        for higher, lower in pairwise(statement.claim.labels)
        for one in labelled.get(higher, [higher])
        for other in labelled.get(lower, [lower])
        if one is not other
    ]
    above = _closure(labels, preferred)
    unsaid = [(inner, outer) for inner, outer in specific if outer not in above[inner]]
    return _closure(labels, [*preferred, *unsaid]) if unsaid else above


def _closure(defaults: Collection[Candidate], edges: Sequence[tuple[object, object]]) -> Above:
    parents: dict[object, list[object]] = {}
    for higher, lower in edges:
        parents.setdefault(lower, []).append(higher)
    ancestors: dict[object, set[Candidate]] = {}
    try:
        for node in TopologicalSorter(parents).static_order():
            own = parents.get(node, [])
            ancestors[node] = {p for p in own if isinstance(p, Candidate)}.union(
                *map(ancestors.__getitem__, own)
            )
    except CycleError as error:
        cycle = [node.shown for node in error.args[1][1:] if isinstance(node, Candidate)]
        raise InputError(
            f"the priorities among defaults form a cycle: {' > '.join(s.name for s in cycle + cycle[:1])}",
            next((shown.source.span for shown in cycle if shown.source), None),
            "add or drop a `prefer`; without one, the default with the more specific condition ranks higher",
        ) from None
    return {default: ancestors.get(default, set()) for default in defaults}


def _more_specific(
    defaults: Sequence[Candidate], logic_for: LogicFor, tick: Tick
) -> list[tuple[Candidate, Candidate]]:
    """The pairs that are about the same things, and whose first condition strictly implies the second."""
    by_condition: dict[Formula, list[Candidate]] = {}
    for default in defaults:
        claim = default.shown.claim
        # A condition in braces is not compared.
        if isinstance(claim, Independence) or (isinstance(claim, SetIndependence) and not claim.given):
            by_condition.setdefault(claim.condition, []).append(default)
    if len(by_condition) < 2:
        return []
    read = [f for each in by_condition.values() for default in each for f in _events(default.shown.claim)]
    known, about = logic_for([*by_condition], [*filter(None, read), *by_condition]), cache(_about)

    def same(one: object, other: object) -> bool:
        if isinstance(one, Formula) and isinstance(other, Formula):
            return known.same_question(one, other)
        return one == other

    def among(these: tuple[object, ...], those: tuple[object, ...]) -> bool:
        return all(any(same(one, other) for other in those) for one in these)

    found = []
    for first, second in combinations(by_condition, 2):
        tick()
        if (down := known.implies(first, second)) != known.implies(second, first):
            for one, other in product(by_condition[first], by_condition[second]):
                tick()
                if among(about(one), about(other)) and among(about(other), about(one)):
                    found.append((one, other) if down else (other, one))
    return found


def _events(claim: Claim) -> Sequence[Formula | None]:
    """Return the event that each member of an independence is, or None for a group with more values."""
    if isinstance(claim, SetIndependence):
        return [g[0].outcomes[1] if cell_count(g[:2]) == 2 == g[0].size else None for g in claim.groups]
    return claim.events if isinstance(claim, Independence) else ()


def _about(default: Candidate) -> tuple[object, ...]:
    claim = default.shown.claim
    if isinstance(claim, SetIndependence):
        return tuple([e or frozenset(group) for e, group in zip(_events(claim), claim.groups, strict=True)])
    return tuple(_events(claim))
