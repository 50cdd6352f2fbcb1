"""A neighbourhood is the statements near a query that fit a junction tree. It relaxes the theory."""

import heapq
from collections.abc import Mapping, Sequence

from plg.prover.budget import Budget
from plg.prover.core.junction import junction_tree
from plg.prover.core.parts import Part
from plg.semantics.errors import TooWide
from plg.semantics.language.formulas import RandomVariable, Scope
from plg.semantics.language.statements import Statement


def neighbourhood(
    part: Part, centre: Scope, cells: int, budget: Budget, worth: Mapping[int, float] | None = None
) -> Part:
    """Return the linear statements that fit in so many cells: those of most worth, then the nearest."""
    budget.check(20 * len(part.statements))
    nonlinear = set(map(id, part.nonlinear))
    ranked = by_nearness([s for s in part.statements if id(s) not in nonlinear], centre)
    if worth:
        most = max(worth.values())
        ranked.sort(
            key=lambda entry: -worth.get(id(entry[0]), 0) if worth.get(id(entry[0]), 0) > most / 300 else 0
        )
    fits, fails = 0, min(len(ranked), cells) + 1
    while fails - fits > 1:
        middle = (fits + fails) // 2
        try:
            junction_tree(
                [centre[:8], *(scope[:8] for _, scope in ranked[:middle])], budget, cells, merged=False
            )
            fits = middle
        except TooWide:
            fails = middle
    taken = {id(statement) for statement, _ in ranked[:fits]}
    return Part(statement for statement in part.statements if id(statement) in taken)


def by_nearness(statements: Sequence[Statement], centre: Scope) -> list[tuple[Statement, Scope]]:
    """Take, each time, the earliest met of the statements that bring the fewest new variables."""
    scopes = [statement.variables for statement in statements]
    holders: dict[RandomVariable, list[int]] = {}
    for position, scope in enumerate(scopes):
        for variable in scope:
            holders.setdefault(variable, []).append(position)
    unseen = [len(scope) for scope in scopes]
    depth: dict[int, float] = {}
    queue: list[tuple[float, int]] = [(1e9, position) for position in range(len(scopes))]
    order: dict[int, None] = {}

    def meet(variables: Scope, distance: float) -> None:
        for position in (p for variable in variables for p in holders.pop(variable, ())):
            unseen[position] -= 1
            depth.setdefault(position, distance)
            heapq.heappush(queue, (depth[position] + unseen[position] if unseen[position] else -1, position))

    meet(centre, 0)
    while queue:
        if (position := heapq.heappop(queue)[1]) not in order:
            order[position] = None
            meet(scopes[position], depth.get(position, 0) + 1)
    return [(statements[position], scopes[position]) for position in order]
