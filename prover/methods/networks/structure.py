"""This module finds the graph that a theory's independences describe.

A distribution factorises along a graph when each node is independent of the earlier ones given its
parents, so the graph is found by peeling off a last node again and again. The result is always implied by
the statements, and is equivalent to them if it shows each by d-separation (Verma and Pearl 1988).
"""

from collections.abc import Iterable, Sequence
from math import prod
from typing import NamedTuple

from plg.prover.methods.networks.tuning import NETWORK_CELLS, OUTSIDER_CELLS, THINNED_PARENTS
from plg.semantics.encoding.components import connected_parts
from plg.semantics.encoding.dag import Dag, ancestry
from plg.semantics.encoding.separation import IndependenceClaim, separation, shows
from plg.semantics.errors import TooWide
from plg.semantics.language.expressions import probabilities
from plg.semantics.language.formulas import TRUE, Atom, Iff, RandomVariable, Scope, conjuncts, variables_of
from plg.semantics.language.markov import markov_statements
from plg.semantics.language.statements import Claim, Comparison, Fact, Network, Statement
from plg.semantics.language.worlds import cell_count
from plg.semantics.limits import Tick, untimed


def independences(statements: Iterable[Statement]) -> list[Statement]:
    return [statement for statement in statements if isinstance(statement.claim, Network | IndependenceClaim)]


class _Split(NamedTuple):
    """A split is an independence between variables, as bit sets."""

    groups: list[int]
    given: int
    covered: int


def implied_graph(statements: Sequence[Statement], tick: Tick = untimed) -> Dag:
    """Return a graph along which every model factorises. Stated tables choose between directions."""
    claims = [statement.claim for statement in independences(statements)]
    for claim in claims:
        if isinstance(claim, Network):
            dag = Dag(claim)
            if all(shows(dag, other) for other in claims):
                return dag
    stated = _between_variables(claims)
    variables = list({v: None for groups, given in stated for group in (*groups, given) for v in group})
    if len(stated) == 1 and not stated[0][1] and len(stated[0][0]) == len(variables):
        return Dag(Network(tuple(variables), ()))
    bit = {variable: 1 << place for place, variable in enumerate(variables)}
    splits = []
    for groups, given in stated:
        sets = [sum({bit[variable] for variable in group}) for group in (*groups, given)]
        if sum(map(int.bit_count, sets)) == sum(sets).bit_count():  # no variable stands twice
            splits.append(_Split(sets[:-1], sets[-1], sum(sets)))
    below = dict.fromkeys(bit.values(), 0)  # the variables that each is a condition for
    roots = 0
    for parent, child in stated_edges(statements):
        if parent in bit and child in bit:
            below[bit[parent]] |= bit[child]
    for root in _stated_roots(statements):
        if root in bit and not any(children & bit[root] for children in below.values()):
            roots |= bit[root]
    for node in _bits(roots):
        below[node] = ~roots

    left, peeled = (1 << len(variables)) - 1, []
    while left:
        tick(10 + left.bit_count() + 2 * len(splits))
        splits = [
            s for s in splits if s.given & left == s.given and sum(bool(g & left) for g in s.groups) > 1
        ]
        node, parents = _last_node(splits, left, below)
        left ^= node
        peeled.append((node, parents))
    named = {place: variable for variable, place in bit.items()}
    return Dag.of({named[node]: [named[p] for p in _bits(parents)] for node, parents in reversed(peeled)})


def _last_node(splits: list[_Split], left: int, below: dict[int, int]) -> tuple[int, int]:
    """Return a node to take last, and its parents. It is best if no other statement is lost with it."""
    needed = 0
    for split in splits:
        needed |= split.given
    options = [
        (
            bool(node & needed),
            bool(below[node] & left),
            group != node,
            place > 0,
            parents.bit_count(),
            -node,
            parents,
        )
        for split in splits
        if split.covered & left == left
        for place, group in enumerate([group & left for group in split.groups])
        for node in _bits(group & ~needed or group)
        for parents in [group ^ node | split.given]
    ]
    if options:
        *_, negated, parents = min(options)
        return -negated, parents
    uses = {node: sum(bool(split.covered & node) for split in splits) for node in _bits(left)}
    node = min(uses, key=lambda node: (uses[node], bool(below[node] & left), -node))
    return node, left ^ node


def _bits(bit_set: int) -> list[int]:
    found = []
    while bit_set:
        found.append(bit_set & -bit_set)
        bit_set ^= found[-1]
    return found


def _between_variables(claims: Iterable[Claim]) -> list[tuple[list[Scope], Scope]]:
    found = []
    for claim in claims:
        for part in markov_statements(claim) if isinstance(claim, Network) else [claim]:
            assert isinstance(part, IndependenceClaim)
            whole = separation(part)
            groups = [tuple([x for x in group if isinstance(x, RandomVariable)]) for group in whole.groups]
            if whole.condition == TRUE and sum(map(bool, groups)) > 1:
                given = tuple([x for x in whole.given if isinstance(x, RandomVariable)])
                found.append(([group for group in groups if group], given))
    return found


def stated_edges(statements: Iterable[Statement]) -> list[tuple[RandomVariable, RandomVariable]]:
    """Return an edge from each variable in the condition of a probability to each in its event."""
    return [
        (parent, child)
        for statement in statements
        if isinstance(statement.claim, Comparison)
        for term in probabilities(*statement.claim.sides)
        for parent in term.condition.variables
        for child in term.event.variables
        if parent != child
    ]


def _stated_roots(statements: Iterable[Statement]) -> Scope:
    """Return the variables of the probabilities that have no condition."""
    claims = [statement.claim for statement in statements if isinstance(statement.claim, Comparison)]
    terms = probabilities(*[side for claim in claims for side in claim.sides])
    return variables_of([term.event for term in terms if term.condition == TRUE])


def stronger_graph(statements: Sequence[Statement], complete: Dag, tick: Tick) -> Dag | None:
    """Return a part of the graph that shows every stated independence, adding edges greedily."""
    claims = [statement.claim for statement in independences(statements)]
    wanted = {frozenset(edge) for edge in stated_edges(statements)}
    dag = Dag(Network(complete.nodes, ()))
    if not all(shows(dag, claim) for claim in claims):
        return None
    for edge in sorted(complete.network.edges, key=lambda edge: frozenset(edge) not in wanted):
        tick(20 * len(dag.nodes) * len(claims))
        denser = Dag(Network(dag.nodes, (*dag.network.edges, edge)))
        if all(shows(denser, claim) for claim in claims):
            dag = denser
    return dag


def thinned(dag: Dag, read: Sequence[Scope]) -> Dag:
    """Where a node may depend on all the earlier ones, keep only the parents that matter to what is read.

    Those are the earlier nodes that lead to, or are read with, the node or its descendants. Drawing the node
    afresh given just them changes no scope that is read, and loses no possible world.
    """
    full = [node for node, above in enumerate(dag.parents) if len(above) == node > THINNED_PARENTS]
    for node in reversed(full):
        below = set(dag.scope(n for n in range(node, len(dag.nodes)) if dag.descendants[node] >> n & 1))
        # Variables outside the graph may tie together all that is read with any of them.
        outside = [scope for scope in read if not dag.index.keys() >= set(scope)]
        together = [*read, tuple([variable for scope in outside for variable in scope])]
        tied = below.union(*[scope for scope in together if not below.isdisjoint(scope)])
        later = [above if n > node else () for n, above in enumerate(dag.parents)]
        needed = ancestry(later, dag.numbers(tied & dag.index.keys()))
        dag = Dag.of(dag.families() | {dag.nodes[node]: dag.scope(n for n in needed if n < node)})
    return dag


def with_definitions(dag: Dag, statements: Sequence[Statement]) -> Dag:
    """Add the atoms that facts define from the graph's. A function of its parents needs no independence."""
    waiting = [
        (atom, body.variables)
        for statement in statements
        if isinstance(statement.claim, Fact)
        for part in conjuncts(statement.claim.formula)
        if isinstance(part, Iff)
        for atom, body in (part.children, part.children[::-1])
        if isinstance(atom, Atom) and atom not in dag.index
    ]
    if not waiting:
        return dag
    families, before = dag.families(), -1
    while before < len(families):
        before = len(families)
        for atom, parents in waiting:
            if atom not in families and all(parent in families for parent in parents):
                families[atom] = parents
    return Dag.of(families)


def scopes(statements: Iterable[Statement]) -> list[Scope]:
    """Return the sets of variables whose joint distributions the facts and comparisons read."""
    found = []
    for statement in statements:
        if isinstance(statement.claim, Fact):
            found += [part.variables for part in conjuncts(statement.claim.formula)]
        elif isinstance(statement.claim, Comparison):
            found += [variables_of((t.condition, t.event)) for t in probabilities(*statement.claim.sides)]
    return found


def with_outsiders(dag: Dag, read: Iterable[Scope]) -> Dag:
    """Add the variables outside the graph, which are independent of nothing.

    Outsiders that are read together depend on each other and on all the nodes read with any of them. More
    parents would add nothing: any model can be changed to this form with no change to a scope that is read.
    """
    if reaching_out := [scope for scope in read if any(variable not in dag.index for variable in scope)]:
        families = dag.families()
        for group in connected_parts([[v for v in scope if v not in dag.index] for scope in reaching_out]):
            cluster = {variable: None for place in group for variable in reaching_out[place]}
            if cell_count(tuple(cluster)) > OUTSIDER_CELLS:
                raise TooWide
            members = sorted(cluster, key=lambda variable: variable not in dag.index)
            families |= {v: tuple(members[:place]) for place, v in enumerate(members) if v not in dag.index}
        dag = Dag.of(families)
    if sum(map(prod, zip(dag.row_counts, dag.sizes, strict=True))) > NETWORK_CELLS:
        raise TooWide
    return dag
