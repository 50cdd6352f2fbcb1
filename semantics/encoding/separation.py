"""This module defines independence between two sets, and the inferences that take one step.

An item is a variable, or an event read as the variable that is 1 where it holds. For items the
semi-graphoid rules are valid under any one event as condition. They are not valid for the condition
itself: independence given `z` says nothing given `not z`.
"""

from collections.abc import Callable, Iterable, Sequence
from itertools import product

from plg.semantics.encoding.dag import Dag, pinned, truth
from plg.semantics.evidence.graphoid import Item, Separation
from plg.semantics.language.formulas import TRUE, Formula, Not, RandomVariable, Variable, conjuncts
from plg.semantics.language.markov import markov_statements
from plg.semantics.language.statements import Claim, Independence, Network, SetIndependence

IndependenceClaim = Independence | SetIndependence

_SIDED_CONJUNCTS = 6  # each way of giving this many compound conjuncts to the two sides is tried


def item_of(event: Formula) -> Item:
    """Return one name for an event and its negation: the variable itself, if the event tells its value."""
    while isinstance(event, Not):
        event = event.operand
    if len(event.variables) == 1 and truth(event) in ((True, False), (False, True)):
        return event.variables[0]
    return event


def scope_of(items: Iterable[Item]) -> tuple[RandomVariable, ...]:
    return tuple({v: None for x in items for v in ((x,) if isinstance(x, Variable) else x.variables)})


def separation(claim: IndependenceClaim) -> Separation:
    if isinstance(claim, Independence):
        return Separation(tuple([(item_of(event),) for event in claim.events]), (), claim.condition)
    return Separation(claim.groups, claim.given, claim.condition)


def halves(whole: Separation) -> list[Separation]:
    """Return mutual independence as its equivalent: each group against all the earlier ones."""
    parts, earlier = [], whole.groups[0] if whole.groups else ()
    for group in whole.groups[1:]:
        parts.append(Separation((earlier, group), whole.given, whole.condition))
        earlier += group
    return parts


def settled(goal: Separation) -> set[Item]:
    """Return the items whose values are known, once `given` and the condition are."""
    known: set[Item] = set(goal.given)
    for part in conjuncts(goal.condition):
        found = pinned(part)
        known.add(found[0] if found else item_of(part))
    return known


def _follows_from(item: Item, known: set[Item]) -> bool:
    return item in known or known.issuperset(scope_of((item,)))


def is_trivial(goal: Separation) -> bool:
    known = settled(goal)
    return any(all(_follows_from(item, known) for item in group) for group in goal.groups)


def weakens(premise: Separation, goal: Separation) -> bool:
    """Return whether a two-sided goal follows by symmetry, decomposition, weak union and taking functions.

    It does when the premise's groups fall into two camps, such that each side of the goal is a function of
    its own camp, and each further thing that it is conditioned on is a function of one camp.
    """
    known, stated = settled(goal), conjuncts(premise.condition)
    wanted = conjuncts(goal.condition)
    if not set(stated) <= set(wanted) or not all(_follows_from(item, known) for item in premise.given):
        return False
    # Whatever the premise is conditioned on, or the goal fixes singly, belongs to either camp.
    free = settled(premise)
    home = {item: number for number, group in enumerate(premise.groups) for item in group}
    free |= {item for item in known if item in home}

    def groups_of(items: Iterable[Item]) -> set[int] | None:
        parts = [p for x in items if x not in free for p in ((x,) if x in home else scope_of((x,)))]
        if all(part in home or part in free for part in parts):
            return {home[part] for part in parts if part not in free}
        return None

    extra = [*goal.given, *[item_of(part) for part in wanted if part not in stated]]
    sides = [[item for item in group if item not in known] for group in goal.groups]
    found = [groups_of(items) for items in (*sides, *[[item] for item in extra])]
    ties = [tie for tie in found if tie is not None]
    if len(ties) < len(found):
        return False
    camp, other, *ties = ties
    while joined := [tie for tie in ties if tie & camp and not tie <= camp]:
        camp = camp.union(*joined)
    return camp.isdisjoint(other)


def d_separation(dag: Dag, goal: Separation) -> Separation | None:
    """Return a d-separation of variables that `weakens` to the two-sided goal."""
    known = settled(goal)
    given = scope_of(item for item in (*goal.given, *map(_fixed, conjuncts(goal.condition))) if _plain(item))
    compound = [item for item in (*goal.given, *map(_fixed, conjuncts(goal.condition))) if not _plain(item)]
    sides = [[item for item in group if item not in known] for group in goal.groups]
    if not all(variable in dag.index for variable in scope_of((*given, *compound, *sides[0], *sides[1]))):
        return None
    tried = min(len(compound), _SIDED_CONJUNCTS)
    for choice in product((0, 1), repeat=tried):
        camps = [list(side) for side in sides]
        for place, item in enumerate(compound):
            camps[choice[min(place, tried - 1)]].append(item)
        left, right = (tuple([v for v in scope_of(camp) if v not in given]) for camp in camps)
        if dag.separates(dag.numbers(left), dag.numbers(right), dag.numbers(given)):
            return Separation((left, right), given)
    return None


def _fixed(conjunct: Formula) -> Item:
    found = pinned(conjunct)
    return found[0] if found else conjunct


def _plain(item: Item) -> bool:
    return isinstance(item, RandomVariable)


def shows(dag: Dag, claim: Claim) -> bool:
    """Return whether every distribution that the graph describes meets a network or an independence."""
    if isinstance(claim, Network):
        if claim is dag.network:
            return True
        nodes, edges = set(claim.nodes), set(claim.edges)
        if dag.index.keys() >= nodes and all(e in edges for e in dag.network.edges if e[1] in nodes):
            return True
        return all(shows(dag, part) for part in markov_statements(claim))
    assert isinstance(claim, IndependenceClaim)
    whole = separation(claim)
    members = [item for group in whole.groups for item in group]
    roots = {dag.nodes[node] for node, parents in enumerate(dag.parents) if not parents}
    if not whole.given and whole.condition == TRUE and len(roots.intersection(members)) == len(members):
        return True
    return all(is_trivial(part) or d_separation(dag, part) for part in halves(whole))


def factorises(claims: Sequence[Claim], dag: Dag, exempt: Callable[[int], bool] = lambda node: False) -> bool:
    """Return whether the claims make each node independent of the earlier ones given its parents."""
    start = 0
    for claim in claims:
        if isinstance(claim, Network) and dag.nodes[: len(claim.nodes)] == claim.nodes:
            edges = set(dag.network.edges)
            if claim is dag.network or edges.issuperset(claim.edges):
                start = max(start, len(claim.nodes))
    if all(map(exempt, range(start, len(dag.nodes)))):
        return True
    premises = [
        separation(part)
        for claim in claims
        for part in (markov_statements(claim) if isinstance(claim, Network) else [claim])
        if isinstance(part, IndependenceClaim)
    ]
    for premise in premises:
        singles = tuple([(node,) for node in dag.nodes[: len(premise.groups)]])
        if premise == Separation(singles):
            start = max(start, len(singles))
    for node in range(start, len(dag.nodes)):
        parents, alone = dag.parents[node], (dag.nodes[node],)
        others = dag.scope(other for other in range(node) if other not in parents)
        goal = Separation((alone, others), dag.scope(parents))
        likeliest_first = sorted(premises, key=lambda premise: premise.groups[:1] != (alone,))
        if others and not exempt(node) and not any(weakens(premise, goal) for premise in likeliest_first):
            return False
    return True
