"""A network says that each node is independent of its non-descendants given its parents."""

from plg.semantics.language.formulas import RandomVariable, Scope
from plg.semantics.language.statements import Network, SetIndependence


def parents_in(network: Network) -> dict[RandomVariable, Scope]:
    """Return the parents of each node. Nodes and parents both keep the network's order."""
    place = {node: index for index, node in enumerate(network.nodes)}
    parents: dict[RandomVariable, set[RandomVariable]] = {node: set() for node in network.nodes}
    for parent, child in network.edges:
        parents[child].add(parent)
    return {node: tuple(sorted(found, key=place.__getitem__)) for node, found in parents.items()}


def markov_statements(network: Network) -> list[SetIndependence]:
    """Return `indep({node}, {its other non-descendants} | {its parents})` for each node that has any."""
    parents = parents_in(network)
    below = {node: 1 << index for index, node in enumerate(network.nodes)}  # itself and its descendants
    for node in reversed(network.nodes):
        for parent in parents[node]:
            below[parent] |= below[node]
    statements = []
    for node, given in parents.items():
        others = tuple(
            other
            for index, other in enumerate(network.nodes)
            if not below[node] >> index & 1 and other not in given
        )
        if others:
            statements.append(SetIndependence(((node,), others), given))
    return statements
