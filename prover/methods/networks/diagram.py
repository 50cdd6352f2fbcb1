"""A diagram unrolls a network into a layer for each node, to evaluate many choices of rows at once.

A state of a layer holds the values that later nodes and unfinished formulas still need. The probability
of each term is a sum over paths of products of entries, and every path reads one row of each node.
Arrays may hold floats or exact rationals.
"""

from collections.abc import Iterator, Sequence
from math import prod
from typing import Any, NamedTuple

import numpy as np

from plg.prover.methods.networks.tuning import DIAGRAM_CELLS, SMALLEST_ENTRY
from plg.semantics.encoding.dag import Dag, ancestry
from plg.semantics.encoding.gates import Circuit, Signal
from plg.semantics.errors import TooWide
from plg.semantics.evidence.networks import Row
from plg.semantics.language.formulas import Formula, variables_of
from plg.semantics.limits import Tick

type Array = np.ndarray[Any, Any]
type Polytopes = Sequence[Sequence[Sequence[Row]]]  # the extreme points of each row of each node


class Grouping:
    """This adds up the places along axis 1 that have the same key. Every key from the least up must occur."""

    def __init__(self, keys: Array) -> None:
        self._order = np.argsort(keys, kind="stable")
        counts = np.bincount(keys - keys.min())
        self._starts = np.cumsum(counts) - counts

    def __call__(self, values: Array) -> Array:
        return np.add.reduceat(values[:, self._order], self._starts, axis=1)


class Layer(NamedTuple):
    node: int
    size: int  # of the node
    points: int  # the most that one of its rows has
    span: slice  # its rows, among the diagram's
    rows: Array  # [state]
    successors: Array  # [state, value]
    terms: Array  # those that are settled here
    hits: Array  # [state, value, term]: 1 where it holds
    by_row: Grouping
    by_successor: Grouping

    def gains(self, later: Array, weights: Array) -> Array:
        """Return [batch, state, value], from the worth of the next layer's states and of each term."""
        gains: Array = later[:, self.successors]
        if len(self.terms):
            gains = gains + (self.hits * weights[:, None, None, self.terms]).sum(axis=3)
        return gains


class _Plan(NamedTuple):
    circuit: Circuit
    steps: list[list[int]]  # a node, and the gates that it completes
    frontiers: list[list[int]]  # what is still needed after each step
    settled: list[list[tuple[int, Signal]]]

    @property
    def cost(self) -> int:
        return sum([prod([self.circuit.sizes[node] for node in frontier]) for frontier in self.frontiers])


class Diagram:
    def __init__(
        self, dag: Dag, polytopes: Polytopes, terms: Sequence[Formula], tick: Tick, also: Sequence[int] = ()
    ) -> None:
        """The diagram has the ancestors of the terms and of `also`, of which there must be some."""
        self.term_count = len(terms)
        self.places: list[tuple[int, int]] = []  # the node and row behind each of the diagram's rows
        self.layers: list[Layer] = []
        self.cells = 0
        wanted = [*dag.numbers(variables_of(terms)), *also]
        plan = min((_plan(dag, order, terms, tick) for order in _orders(dag, wanted)), key=lambda p: p.cost)
        states: list[tuple[int, ...]] = [()]
        for step in range(len(plan.steps)):
            states = self._add_layer(plan, step, states, polytopes, tick)
        self.polytopes = [polytopes[node][row] for node, row in self.places]
        self.counts = np.array([len(points) for points in self.polytopes])
        self.width = max(layer.size for layer in self.layers)
        if len(self.places) * self.counts.max() * self.width > 4 * DIAGRAM_CELLS:
            raise TooWide
        self.vertices = self.vertex_array(floating, float)

    def work(self, batch: int = 1, exact: bool = False) -> float:
        """Return the cost of one pass over the layers, in the units of a budget."""
        return 20 * len(self.layers) + batch * self.cells / (2 if exact else 100)

    def vertex_array(self, convert: Any, kind: type) -> Array:
        """Return [row, point, value]. A row with fewer points repeats its first."""
        array: Array = np.zeros((len(self.places), self.counts.max(), self.width), dtype=kind)
        for row, points in enumerate(self.polytopes):
            entries = [[convert(entry) for entry in point] for point in points]
            array[row, :, : len(points[0])] = entries + entries[:1] * (array.shape[1] - len(points))
        return array

    def _add_layer(
        self, plan: _Plan, step: int, states: list[tuple[int, ...]], polytopes: Polytopes, tick: Tick
    ) -> list[tuple[int, ...]]:
        circuit, (node, *gates), settled = plan.circuit, plan.steps[step], plan.settled[step]
        before, after, size = (
            plan.frontiers[step - 1] if step else [],
            plan.frontiers[step],
            circuit.sizes[node],
        )
        points, first = max(map(len, polytopes[node])), len(self.places)
        self.cells += len(states) * size * max(points, len(settled))
        if self.cells > DIAGRAM_CELLS:
            raise TooWide

        def row_of(child: int) -> int:
            row = 0
            for parent in circuit.parents[child]:
                row = row * circuit.sizes[parent] + values[parent]
            return row

        tick(50)
        numbers: dict[int, int] = {}
        reached: dict[tuple[int, ...], int] = {}
        rows, successors, hits = [], [], []
        for state in states:
            tick(4 + size * (4 + len(gates) + len(settled)))
            values = dict(zip(before, state, strict=True))
            row = row_of(node)
            rows.append(numbers.setdefault(row, first + len(numbers)))
            for value in range(size):
                values[node] = value
                for gate in gates:
                    values[gate] = circuit.outputs[gate][row_of(gate)]
                hits.append([flags[values[signal]] for _, (signal, flags) in settled])
                possible = any(point[value] for point in polytopes[node][row])
                successors.append(
                    reached.setdefault(tuple([values[n] for n in after]), len(reached)) if possible else 0
                )
        self.places += [(node, row) for row in numbers]
        row_array, successor_array = np.array(rows), np.array(successors)
        self.layers.append(
            Layer(
                node,
                size,
                points,
                slice(first, len(self.places)),
                row_array,
                successor_array.reshape(-1, size),
                np.array([term for term, _ in settled], dtype=int),
                np.array(hits, dtype=int).reshape(len(states), size, len(settled)),
                Grouping(row_array),
                Grouping(successor_array),
            )
        )
        return list(reached)

    def measure(self, entries: Array) -> tuple[Array, list[Array]]:
        """Return the probabilities of the terms and of each layer's states, from [batch, row, value]."""
        terms = np.zeros((len(entries), self.term_count), dtype=entries.dtype)
        flows = [np.ones((len(entries), 1), dtype=entries.dtype)]
        for layer in self.layers:
            mass = (flows[-1][:, :, None] * entries[:, layer.rows, : layer.size]).reshape(len(entries), -1)
            if len(layer.terms):
                terms[:, layer.terms] = mass @ layer.hits.reshape(mass.shape[1], -1)
            flows.append(layer.by_successor(mass))
        return terms, flows[:-1]

    def row_flows(self, flows: list[Array]) -> Array:
        """Return [batch, row], the probability of each row's state."""
        return np.concatenate([layer.by_row(f) for layer, f in zip(self.layers, flows, strict=True)], axis=1)

    def slopes(self, entries: Array, flows: list[Array], weights: Array) -> Array:
        """Return [batch, row, value], the gradient of a weighted sum of terms. A batch of 1 is broadcast."""
        batch = max(len(entries), len(weights))
        slopes, later = np.zeros((batch, *entries.shape[1:])), np.zeros((batch, 1))
        for layer, flow in zip(reversed(self.layers), reversed(flows), strict=True):
            gains = layer.gains(later, weights)
            slopes[:, layer.span, : layer.size] = layer.by_row(flow[:, :, None] * gains)
            later = (gains * entries[:, layer.rows, : layer.size]).sum(axis=2)
        return slopes


def floating(number: Any) -> float:
    """Return the nearest float, where its relative error is the usual one."""
    if number and not SMALLEST_ENTRY < abs(number) < 1 / SMALLEST_ENTRY:
        raise TooWide
    return float(number)


def _orders(dag: Dag, wanted: list[int]) -> Iterator[list[int]]:
    """Yield two orders: as the formulas read, and down the graph with small branches first."""
    yield _parents_first(dag, wanted)
    nodes = ancestry(dag.parents, wanted)
    relevant = sum([1 << node for node in nodes])
    weight = {node: (dag.descendants[node] & relevant).bit_count() for node in nodes}
    visited: dict[int, None] = {}
    pending = sorted([node for node in nodes if not dag.parents[node]], key=weight.__getitem__)
    while pending:
        node = pending.pop()
        if node not in visited:
            visited[node] = None
            pending += sorted(
                [c for c in dag.children[node] if c in weight], key=lambda child: -weight[child]
            )
    yield _parents_first(dag, list(visited))


def _parents_first(dag: Dag, nodes: list[int]) -> list[int]:
    placed: dict[int, None] = {}
    pending = nodes[::-1]
    while pending:
        missing = [parent for parent in dag.parents[pending[-1]] if parent not in placed]
        if missing:
            pending += missing
        else:
            placed[pending.pop()] = None
    return list(placed)


def _plan(dag: Dag, order: list[int], terms: Sequence[Formula], tick: Tick) -> _Plan:
    circuit = Circuit(dag, {node: step for step, node in enumerate(order)})
    signals = [circuit.signal(term) for term in terms]
    steps = [[node] for node in order]
    settled: list[list[tuple[int, Signal]]] = [[] for _ in order]
    for gate in circuit.outputs:
        steps[max(circuit.rank(gate), 0)].append(gate)
    for term, signal in enumerate(signals):
        settled[max(circuit.rank(signal.node), 0)].append((term, signal))
    last_use = {p: step for step, nodes in enumerate(steps) for node in nodes for p in circuit.parents[node]}
    frontiers: list[list[int]] = [[]]
    for step, nodes in enumerate(steps):
        tick(8)
        frontiers.append([node for node in (*frontiers[-1], *nodes) if last_use.get(node, -1) > step])
    return _Plan(circuit, steps, frontiers[1:], settled)
