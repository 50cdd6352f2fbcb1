"""Which declared defaults outrank which: by `prefer`, and otherwise by the more specific condition."""

from collections.abc import Sequence
from itertools import combinations, pairwise

from plg.prover.budget import Budget
from plg.prover.core.parts import Parts
from plg.prover.methods.defaults.candidates import Candidate
from plg.prover.queries.mci.implication import Implications
from plg.semantics.errors import InputError
from plg.semantics.language.formulas import Formula, variables_of
from plg.semantics.language.statements import Claim, Independence, Preference, SetIndependence
from plg.semantics.language.theory import Theory
from plg.semantics.language.worlds import cell_count


def outranking(
    defaults: Sequence[Candidate], theory: Theory, parts: Parts, budget: Budget
) -> dict[Candidate, set[Candidate]]:
    """For each default, all that outrank it."""
    labelled: dict[str | None, list[Candidate]] = {}
    for default in defaults:
        labelled.setdefault(default.shown.source.label if default.shown.source else None, []).append(default)
    # Labels are nodes too, so that a chain holds through one that declares nothing for this query.
    preferred: list[tuple[object, object]] = []
    for statement in theory.statements:
        for higher, lower in (
            pairwise(statement.claim.labels) if isinstance(statement.claim, Preference) else ()
        ):
            preferred += [
                (one, other)
                for one in labelled.get(higher, [higher])
                for other in labelled.get(lower, [lower])
            ]
    above = _closure(defaults, preferred)
    specific = [
        (inner, outer)
        for inner, outer in _more_specific(defaults, parts, budget)
        if inner not in above[outer] and outer not in above[inner]
    ]
    return _closure(defaults, [*preferred, *specific]) if specific else above


def _closure(
    defaults: Sequence[Candidate], edges: list[tuple[object, object]]
) -> dict[Candidate, set[Candidate]]:
    if not edges:
        return {default: set() for default in defaults}
    import networkx

    graph = networkx.DiGraph(edges)
    graph.add_nodes_from(defaults)
    if not networkx.is_directed_acyclic_graph(graph):
        cycle = [node.shown for node, _ in networkx.find_cycle(graph) if isinstance(node, Candidate)]
        names = " > ".join(shown.name for shown in [*cycle, *cycle[:1]])
        raise InputError(
            f"the priorities among defaults form a cycle: {names}",
            next((shown.source.span for shown in cycle if shown.source), None),
            "add or drop a `prefer`; without one, the default with the more specific condition ranks higher",
        )
    return {default: networkx.ancestors(graph, default).intersection(defaults) for default in defaults}


def _more_specific(
    defaults: Sequence[Candidate], parts: Parts, budget: Budget
) -> list[tuple[Candidate, Candidate]]:
    """The pairs that are about the same things, and whose first condition strictly implies the second."""
    shapes = {default: shape for default in defaults if (shape := _shape(default.shown.claim))}
    if len({condition for _, condition in shapes.values()}) < 2:
        return []
    formulas = [
        f for about, condition in shapes.values() for f in (*about, condition) if isinstance(f, Formula)
    ]
    known = Implications(
        parts.touching(variables_of(formulas)), [condition for _, condition in shapes.values()], budget
    )

    def same(one: object, other: object) -> bool:
        if isinstance(one, Formula) and isinstance(other, Formula):
            return known.same_question(one, other)
        return one == other

    def among(these: tuple[object, ...], those: tuple[object, ...]) -> bool:
        return all(any(same(one, other) for other in those) for one in these)

    found = []
    for (one, (these, first)), (other, (those, second)) in combinations(shapes.items(), 2):
        budget.check()
        down = known.implies(first, second)
        if down != known.implies(second, first) and among(these, those) and among(those, these):
            found.append((one, other) if down else (other, one))
    return found


def _shape(claim: Claim) -> tuple[tuple[object, ...], Formula] | None:
    """What a default is about, and its condition. A condition in braces is not compared."""
    if isinstance(claim, Independence):
        return claim.events, claim.condition
    if isinstance(claim, SetIndependence) and not claim.given:
        about = (
            group[0].outcomes[1] if cell_count(group[:2]) == 2 == group[0].size else frozenset(group)
            for group in claim.groups
        )
        return tuple(about), claim.condition
    return None
