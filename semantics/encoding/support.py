"""This module finds the joint values that a network's tables allow, which depend only on their zeros.

A value is explained by a state of its node's parents, and so on back to the roots. What is learnt is kept,
so asking about every row takes about linear time. Where that search is long, elimination settles all the
joint values of the same nodes at once.
"""

from collections.abc import Iterator
from itertools import product
from math import prod

from plg.semantics.encoding.dag import Dag, ancestry
from plg.semantics.encoding.sum_product import sum_product
from plg.semantics.limits import Tick

type Literals = tuple[tuple[int, int], ...]  # nodes with their values, in the network's order
type Pattern = tuple[tuple[tuple[bool, ...], ...], ...]  # for each node and row, the positive entries

_BACKTRACKING_STEPS = 2_000
_TABLE_CELLS = 1 << 14  # of the joint values that are settled together


class TableSupport:
    def __init__(self, dag: Dag, pattern: Pattern) -> None:
        self._reached: dict[Literals, bool] = {(): True}
        self._tables: dict[tuple[int, ...], set[tuple[int, ...]]] = {}
        # For each node, the values that it may have, each with the states of the parents that allow it.
        self._causes: list[dict[int, list[Literals]]] = []
        for node, table in enumerate(pattern):
            parents = dag.parents[node]
            if all(map(all, table)):
                self._causes.append({value: [()] for value in range(dag.sizes[node])})
                continue
            rows = [
                (tuple(zip(parents, state, strict=True)), row)
                for state, row in zip(dag.states(node), table, strict=True)
                if all(value in self._causes[parent] for parent, value in zip(parents, state, strict=True))
            ]
            found = {value: [state for state, row in rows if row[value]] for value in range(dag.sizes[node])}
            self._causes.append({value: self._shortened(states) for value, states in found.items() if states})

    def _shortened(self, states: list[Literals]) -> list[Literals]:
        """Leave out the parents whose value makes no difference."""
        for place in reversed(range(len(states[0]))):
            without = list(dict.fromkeys(state[:place] + state[place + 1 :] for state in states))
            if len(without) * len(self._causes[states[0][place][0]]) == len(states):
                states = without
        return states

    def reaches(self, literals: Literals, tick: Tick) -> bool:
        if literals not in self._reached:
            nodes, values = zip(*literals, strict=True)
            found = None if nodes in self._tables else self._searched(literals, tick)
            self._reached[literals] = values in self._table(literals, tick) if found is None else found
        return self._reached[literals]

    def _searched(self, literals: Literals, tick: Tick) -> bool | None:
        if not all(value in self._causes[node] for node, value in literals):
            return False
        known, path = self._reached, [(literals, self._explanations(literals))]
        for _ in range(_BACKTRACKING_STEPS + 4 * len(self._causes)):
            if not path:
                return False
            tick()
            earlier = next(path[-1][1], None)
            if earlier is None:
                known[path.pop()[0]] = False
            elif earlier not in known:
                path.append((earlier, self._explanations(earlier)))
            elif known[earlier]:
                known.update((goal, True) for goal, _ in path)
                return True
        return None

    def _explanations(self, literals: Literals) -> Iterator[Literals]:
        (node, value), earlier = literals[-1], literals[:-1]
        fixed = dict(earlier)
        for state in self._causes[node][value]:
            if all(fixed.get(parent, v) == v for parent, v in state) and self._reached.get(state, True):
                yield tuple(sorted({*earlier, *state}))

    def _table(self, literals: Literals, tick: Tick) -> set[tuple[int, ...]]:
        """Return the possible joint values of the literals' nodes. If those are many, try just one."""
        nodes = tuple([node for node, _ in literals])
        if nodes in self._tables:
            return self._tables[nodes]
        values = [list(causes) for causes in self._causes]
        whole = prod([len(values[node]) for node in nodes]) <= _TABLE_CELLS
        for node, value in () if whole else literals:
            values[node] = [value]
        parents = [sorted({p for states in causes.values() for p, _ in states[0]}) for causes in self._causes]
        tables = []
        for node in ancestry(parents, nodes):
            tick()
            allowed = {value: set(self._causes[node][value]) for value in values[node]}
            read = {value: {p for p, _ in self._causes[node][value][0]} for value in values[node]}
            cells = [
                int(tuple([pair for pair in state if pair[0] in read[value]]) in allowed[value])
                for state in product(*[[(p, v) for v in values[p]] for p in parents[node]])
                for value in values[node]
            ]
            tables.append(((*parents[node], node), cells))
        counts = sum_product(tables, list(map(len, values)), nodes, tick)
        states = product(*[values[node] for node in nodes])
        found = {state for state, count in zip(states, counts, strict=True) if count}
        if whole:
            self._tables[nodes] = found
        return found
