"""The model of greatest entropy on a network.

The entropy is the sum, over rows, of the probability of the row's state times the row's own entropy. Let
every state of the diagram have a row of its own, and backward induction maximises it; with a multiplier for
each side statement, the problem is convex. If the states that share a row then agree, that model is the
global maximum. If not, the rows are tied again and climbed from there, to a local maximum.
"""

from fractions import Fraction

import numpy as np

from plg.prover.budget import Deadline
from plg.prover.enclosure import Enclosure
from plg.prover.networks.credal import changed
from plg.prover.networks.diagram import Array, Layer
from plg.prover.networks.problem import Problem
from plg.prover.networks.program import Program
from plg.prover.networks.solver import Solver
from plg.prover.networks.tuning import ENTROPY_TOLERANCE
from plg.semantics.expressions import Expression, probabilities
from plg.semantics.formulas import conjoin, negate
from plg.semantics.sum_product import Tick
from plg.semantics.tables import Tables

_SWEEPS, _BISECTIONS = 500, 64


def entropy_value(solver: Solver, expression: Expression, deadline: Deadline) -> Enclosure:
    credal = solver.credal
    if not credal.choices(expression):
        return solver.bounds(expression, deadline)
    tables, proved = entropy_model(solver, deadline.check)
    value = tables.value(expression, deadline.check) if tables else None
    if tables is None or value is None:
        return Enclosure()
    if credal.reading.loose:  # a multiplier only nearly empties what a certainty forbids
        stray = tables.probability(negate(conjoin(*credal.reading.loose)), deadline.check)
        least = min(tables.probability(t.condition, deadline.check) for t in probabilities(expression))
        if stray > least * Fraction(ENTROPY_TOLERANCE):
            return Enclosure()
    value = Fraction(f"{float(value):.12g}")
    return Enclosure(value if proved else None, value if proved else None, (value, value), numerical=True)


def entropy_model(solver: Solver, tick: Tick) -> tuple[Tables | None, bool]:
    """Tables in floating-point precision, and whether they are the global maximum."""
    credal = solver.credal
    # The induction keeps each entry in its range. What else is said of a row needs a multiplier.
    general = [
        claim.source
        for (node, row), claims in credal.reading.claims.items()
        for claim in claims
        if claim.entry is None and credal.dag.sizes[node] > 2 and len(credal.vertices[node][row]) > 1
    ]
    program = Program([*[side.statement for side in credal.sides], *dict.fromkeys(general)])
    if program.terms:
        return None, False
    climb = _Climb(Problem(credal, program, {}, tick, range(len(credal.dag.nodes))), tick)
    for tied in (False, True):
        entries, settled = climb.solve(tied)
        if settled:
            rows = [tuple(map(Fraction, row)) for row in entries.tolist()]
            rows = [row[: len(points[0])] for row, points in zip(rows, climb.diagram.polytopes, strict=True)]
            changes = climb.problem.changes([tuple([entry / sum(row) for entry in row]) for row in rows])
            return Tables(credal.dag, changed(credal.inside.rows, changes)), not tied
    return None, False


class _Climb:
    def __init__(self, problem: Problem, tick: Tick) -> None:
        self.problem, self.diagram, self._tick = problem, problem.diagram, tick
        vertices = self.diagram.vertices
        self._lows, self._highs = vertices.min(axis=1), vertices.max(axis=1)
        self._entries: Array = vertices.mean(axis=1)
        self._multipliers: Array = np.zeros(len(problem.constraints))

    def solve(self, tied: bool) -> tuple[Array, bool]:
        """The rows, and whether they are one model that meets the conditions for a maximum."""
        constraints, equations = self.problem.constraints, self.problem.equations
        respond = self._tied if tied else self._free

        def dual(multipliers: Array) -> tuple[float, Array]:
            value, terms, _ = respond(multipliers @ constraints)
            return value, constraints @ terms

        if len(constraints):
            from scipy.optimize import minimize

            ends = [(None if equation else 0, None) for equation in equations]
            options = {"ftol": 0, "gtol": 1e-12, "maxiter": 300}
            self._multipliers = minimize(dual, self._multipliers, jac=True, bounds=ends, options=options).x
        _, terms, disagreement = respond(self._multipliers @ constraints)
        # Relative to each statement's own terms, as its condition may be rare. A certainty has no such scale.
        scales = np.where(constraints.max(axis=1, initial=0) > 0, abs(constraints) @ terms, 1)
        slacks = constraints @ terms / np.maximum(scales, 1e-300)
        misses = np.where(equations | (self._multipliers > 0), abs(slacks), -slacks)
        return self._entries, max(disagreement, misses.max(initial=0)) <= ENTROPY_TOLERANCE

    def _free(self, weights: Array) -> tuple[float, Array, float]:
        """With a row for each state: the value, the terms, and how far the states of a row disagree."""
        later, policies = np.zeros((1, 1)), []
        for layer in reversed(self.diagram.layers):
            gains = layer.gains(later, weights[None])[0]
            policies.append(self._best_rows(gains, layer, layer.rows))
            later = _worth(policies[-1], gains)[None]
        flow, terms, disagreement = np.ones(1), np.zeros(len(weights)), 0.0
        for layer, policy in zip(self.diagram.layers, reversed(policies), strict=True):
            mass = flow[:, None] * policy
            terms[layer.terms] = np.tensordot(mass, layer.hits, 2)
            say = flow[None, :, None] + 1e-200
            self._entries[layer.span, : layer.size] = (layer.by_row(say * policy) / layer.by_row(say))[0]
            differences = abs(policy - self._entries[layer.rows, : layer.size])[flow > 0]
            disagreement = max(disagreement, differences.max(initial=0))
            flow = layer.by_successor(mass.reshape(1, -1))[0]
        return float(later[0, 0]), terms, disagreement

    def _tied(self, weights: Array) -> tuple[float, Array, float]:
        """Improve one node's rows at a time until nothing moves. No step lowers the value."""
        entries, later, moved = self._entries, np.zeros((1, 1)), 1.0
        for _ in range(_SWEEPS):
            before, flows, later = entries.copy(), self.diagram.measure(entries[None])[1], np.zeros((1, 1))
            for layer, flow in zip(reversed(self.diagram.layers), reversed(flows), strict=True):
                gains, say = layer.gains(later, weights[None])[0], flow[:, :, None] + 1e-200
                average = (layer.by_row(say * gains) / layer.by_row(say))[0]
                entries[layer.span, : layer.size] = self._best_rows(average, layer, layer.span)
                later = _worth(entries[layer.rows, : layer.size], gains)[None]
            moved = abs(entries - before).max()
            if moved < 1e-13:
                break
        return float(later[0, 0]), self.diagram.measure(entries[None])[0][0], moved

    def _best_rows(self, gains: Array, layer: Layer, rows: Array | slice) -> Array:
        """Entropy plus gain is greatest where the entries go as `exp(gain)`, cut off at their ends."""
        self._tick()
        lows, highs = self._lows[rows, : layer.size], self._highs[rows, : layer.size]
        if layer.size == 2:
            leads = gains - gains[:, ::-1]
            clipped: Array = np.clip(np.exp(-np.logaddexp(0, -leads)), lows, highs)
            return clipped
        # Bisect on the shift that makes the entries sum to 1.
        least, most = -gains.max(axis=1, keepdims=True) - 700, -gains.min(axis=1, keepdims=True)
        for _ in range(_BISECTIONS):
            shift = (least + most) / 2
            clipped = np.clip(np.exp(np.minimum(gains + shift, 0)), lows, highs)
            over = clipped.sum(axis=1, keepdims=True) > 1
            least, most = np.where(over, least, shift), np.where(over, shift, most)
        return clipped


def _worth(rows: Array, gains: Array) -> Array:
    worth: Array = (rows * (gains - np.log(np.maximum(rows, 1e-300)))).sum(axis=1)
    return worth
