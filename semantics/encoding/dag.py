"""This module numbers a network's nodes, and decides d-separation (Geiger, Verma and Pearl 1990).

Every node's number is greater than its parents'. A node's rows are the joint values of its parents,
numbered with the last parent changing fastest.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import product
from math import prod

from plg.semantics.language.expressions import Probability
from plg.semantics.language.formulas import (
    Atom,
    Equals,
    Formula,
    Not,
    RandomVariable,
    Scope,
    conjoin,
    conjuncts,
    variables_of,
)
from plg.semantics.language.statements import Network
from plg.semantics.language.worlds import TruthTables


def truth(formula: Formula) -> tuple[bool, ...]:
    """Return whether a formula about one variable holds at each of its values."""
    if type(formula) is Atom:
        return False, True
    if type(formula) is Not:
        inner = formula.operand
        return (True, False) if type(inner) is Atom else tuple([not flag for flag in truth(inner)])
    if type(formula) is Equals:
        return tuple([value == formula.value for value in formula.variable.values])
    return tuple(TruthTables(formula.variables).flags(formula))


def pinned(formula: Formula) -> tuple[RandomVariable, int] | None:
    """Return the variable and its value, if the formula says just that."""
    if len(formula.variables) != 1:
        return None
    flags = truth(formula)
    return (formula.variables[0], flags.index(True)) if sum(flags) == 1 else None


class Dag:
    def __init__(self, network: Network) -> None:
        self.network, self.nodes = network, network.nodes
        self.index = index = {node: number for number, node in enumerate(network.nodes)}
        self.sizes = [node.size for node in network.nodes]
        self.support: tuple[object, object] | None = None  # the last `Tables` zeros, and what they allow
        found: list[list[int]] = [[] for _ in network.nodes]
        for parent, child in network.edges:
            found[index[child]].append(index[parent])
        self.parents = [tuple(above if len(above) < 2 else sorted(set(above))) for above in found]
        if len(index) < len(found) or any(above and above[-1] >= n for n, above in enumerate(self.parents)):
            raise ValueError("each node must stand once, after its parents")

    @staticmethod
    def of(parents: Mapping[RandomVariable, Iterable[RandomVariable]]) -> Dag:
        edges = tuple([(parent, child) for child, above in parents.items() for parent in above])
        return Dag(Network(tuple(parents), edges))

    def families(self) -> dict[RandomVariable, Scope]:
        return {node: self.scope(above) for node, above in zip(self.nodes, self.parents, strict=True)}

    def scope(self, numbers: Iterable[int]) -> Scope:
        return tuple([self.nodes[number] for number in numbers])

    def numbers(self, variables: Iterable[RandomVariable]) -> list[int]:
        return [self.index[variable] for variable in variables]

    @cached_property
    def row_counts(self) -> list[int]:
        return [prod([self.sizes[parent] for parent in above]) for above in self.parents]

    def states(self, node: int) -> Iterator[tuple[int, ...]]:
        """Yield the parents' values in each row."""
        return product(*[range(self.sizes[parent]) for parent in self.parents[node]])

    def state_formula(self, node: int, state: Sequence[int]) -> Formula:
        return conjoin(*[self.nodes[p].outcomes[v] for p, v in zip(self.parents[node], state, strict=True)])

    @cached_property
    def children(self) -> list[list[int]]:
        below: list[list[int]] = [[] for _ in self.nodes]
        for node, above in enumerate(self.parents):
            for parent in above:
                below[parent].append(node)
        return below

    @cached_property
    def descendants(self) -> list[int]:
        """Each node has a bit set of itself and its descendants."""
        below = [1 << node for node in range(len(self.nodes))]
        for node in reversed(range(len(below))):
            for parent in self.parents[node]:
                below[parent] |= below[node]
        return below

    def separates(self, left: Iterable[int], right: Iterable[int], given: Iterable[int]) -> bool:
        """Return whether `given` blocks every trail between the two sets."""
        blocked = set(given)
        sources, targets = set(left) - blocked, set(right) - blocked
        if not sources or not targets:
            return True
        last = max(sources | targets | blocked)  # no open trail passes a later node
        if len(targets) < len(sources) or targets == {last}:
            sources, targets = targets, sources
        if len(sources) == 1 and blocked.issuperset(self.parents[source := min(sources)]):
            below = self.descendants[source]
            if not any(below >> node & 1 for node in targets | blocked):
                return True  # the Markov condition itself, which needs no walk
        return all(node not in targets for node, _ in self._trails(sources, blocked, last))

    def requisite(self, terms: Iterable[Probability]) -> set[int]:
        """Return the nodes whose tables can bear on terms with possible conditions (Bayes ball)."""
        found: set[int] = set()
        for term in terms:
            parts = conjuncts(term.condition)
            blocked = {self.index[part.variables[0]] for part in parts if pinned(part)}
            asked = self.numbers(variables_of([term.event, *[part for part in parts if not pinned(part)]]))
            if blocked:
                trails = self._trails(set(asked) - blocked, blocked, len(self.nodes))
                found.update([node for node, upward in trails if upward != (node in blocked)])
            else:
                found.update(ancestry(self.parents, asked))
        return found

    def _trails(self, sources: set[int], blocked: set[int], last: int) -> Iterator[tuple[int, bool]]:
        """Yield each node up to `last` that an open trail reaches, and whether it does so from a child."""
        pending = [(node, True) for node in sources]
        seen = set(pending)
        while pending:
            node, upward = pending.pop()
            yield node, upward
            steps = (
                [] if node in blocked else [(child, False) for child in self.children[node] if child <= last]
            )
            if upward != (node in blocked):
                steps += [(parent, True) for parent in self.parents[node]]
            pending += [step for step in steps if step not in seen]
            seen.update(steps)


def ancestry(parents: Sequence[Sequence[int]], nodes: Iterable[int]) -> list[int]:
    """Return the nodes and their ancestors, in order."""
    found = set(nodes)
    pending = list(found)
    while pending:
        for parent in parents[pending.pop()]:
            if parent not in found:
                found.add(parent)
                pending.append(parent)
    return sorted(found)
