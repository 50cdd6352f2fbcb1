"""This module finds the model of greatest entropy on a network.

The entropy is the sum, over rows, of the probability of the row's state times the row's own entropy. Let
every state of the diagram have a row of its own, and backward induction maximises it; with a multiplier for
each side statement, the problem is convex. If the states that share a row then agree, that model is the
global maximum. If not, the rows are tied again and climbed from there, to a local maximum, which
`contraction` may prove to be the highest. With side statements it is the Lagrangian that is so maximised.
"""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cache
from math import inf
from typing import NamedTuple

import numpy as np

from plg.prover.budget import Budget, OutOfBudget
from plg.prover.core.cells import cells_read, uncancelled
from plg.prover.core.enclosure import Enclosure
from plg.prover.core.estimates import estimate, nearly_meets
from plg.prover.methods.entropy.contraction import highest_peak
from plg.prover.methods.entropy.tuning import ENTROPY_ERROR, ENTROPY_NOISE, ENTROPY_TIE, FACTOR_RAREST
from plg.prover.methods.entropy.zeros import emptied_rows
from plg.prover.methods.networks.credal import changed
from plg.prover.methods.networks.diagram import Array, Layer
from plg.prover.methods.networks.engine import NetworkEngine
from plg.prover.methods.networks.problem import RowProblem
from plg.prover.methods.networks.program import RowProgram
from plg.prover.methods.networks.solver import Solver
from plg.prover.methods.networks.tuning import BISECTIONS, ROOT_STEPS, SWEEPS
from plg.semantics.encoding.linear import conditions
from plg.semantics.encoding.tables import Tables
from plg.semantics.language.expressions import Expression
from plg.semantics.language.statements import Statement
from plg.semantics.limits import Tick


def entropy_value(engine: NetworkEngine, expression: Expression, budget: Budget) -> Enclosure:
    """Return the value at the best model found, with bounds only if that is proved to be the maximum."""
    solver = engine.solver_for(expression, budget)
    credal = solver.credal
    if not credal.choices(expression):
        return solver.bounds(expression, budget)
    try:
        models, proved = solver.kept(_entropy_models, budget.check)
    except OutOfBudget:
        models, proved, budget = (
            sorted(solver.kept(_peaks), key=lambda each: -each.entropy),
            False,
            budget.grace,
        )
    values = [_value(model, expression, budget.check) for model in models]
    if not values or (value := values[0]) is None:
        return Enclosure()
    if not proved or None in values:
        return Enclosure(None, None, (value, value), numerical=True)
    found = [each for each in values if each is not None]
    return Enclosure(min(found), max(found), (value, value), numerical=True)


class _Model(NamedTuple):
    tables: Tables  # in floating-point precision
    entropy: float
    rarest: Fraction  # a lesser probability may stand for a true 0


def _peaks(solver: Solver) -> list[_Model]:
    """These are kept as they are found, since the proof that one is the highest may be cut short."""
    return []


def _value(model: _Model, expression: Expression, tick: Tick) -> Fraction | None:
    measure = cache(lambda formula: model.tables.probability(formula, tick))
    try:
        value, scale = estimate(expression, measure)
    except ZeroDivisionError:
        return None
    if any(0 < measure(cell) < model.rarest for cell in cells_read(expression)):
        return None
    return next(
        (Fraction(end) for end in (0, 1) if abs(value - end) < Fraction(ENTROPY_NOISE) * scale), value
    )


def _entropy_models(solver: Solver, tick: Tick) -> tuple[list[_Model], bool]:
    """Return the best models found, and whether no other is as high."""
    credal = solver.credal
    # The induction keeps each entry in its range. What else is said of a row needs a multiplier.
    general = [
        claim.source
        for (node, row), claims in credal.reading.claims.items()
        for claim in claims
        if claim.entry is None and credal.dag.sizes[node] > 2 and len(credal.vertices[node][row]) > 1
    ]
    statements = [*[side.statement for side in credal.sides], *dict.fromkeys(general)]
    program = RowProgram(statements)
    if program.terms:
        return [], False
    stated = {uncancelled(feature): kind for feature, kind in program.constraints.items()}
    program.constraints = {f: kind for f, kind in stated.items() if len({w > 0 for _, w in f.terms}) == 2}
    bans = [
        f
        for f, kind in stated.items()
        if f not in program.constraints and any(kind or w < 0 for _, w in f.terms)
    ]
    needed = [condition for statement in statements for condition in conditions(statement.claim)]
    models, best, unproved = list[_Model](), -inf, -inf
    for rows in emptied_rows(credal, [formula for ban in bans for formula, _ in ban.terms], tick):
        inside = rows.inside
        if bans and not (credal.meets([], inside, tick) and all(inside.probability(c, tick) for c in needed)):
            continue
        climb = _Climb(RowProblem(rows, program, {}, tick, range(len(credal.dag.nodes))), tick)
        model, ceiling = climb.peak(statements, best - ENTROPY_TIE, solver.kept(_peaks))
        unproved = max(unproved, ceiling)
        if model:
            models, best = [*models, model], max(best, model.entropy)
    return [model for model in models if model.entropy >= best - ENTROPY_TIE], unproved < best - ENTROPY_TIE


class _Climb:
    def __init__(self, problem: RowProblem, tick: Tick) -> None:
        self.problem, self.diagram, self._tick = problem, problem.diagram, tick
        vertices = self.diagram.vertices
        self._lows, self._highs = vertices.min(axis=1), vertices.max(axis=1)
        # These are 1 less the highs and the lows, without the loss of a subtraction.
        others = vertices @ (1 - np.eye(vertices.shape[2]))
        self._least_left, self._most_left = others.min(axis=1), others.max(axis=1)
        self._entries: Array = vertices.mean(axis=1)
        self._rarest = 0.0
        self._multipliers: Array = np.zeros(len(problem.constraints))

    def peak(
        self, statements: Sequence[Statement], floor: float, seen: list[_Model]
    ) -> tuple[_Model | None, float]:
        """Return a model, unless all are below the floor, and a ceiling for any others that are as high."""
        ceiling, settled = self.solve(tied=False)
        if ceiling < floor:
            return None, ceiling
        if settled and (model := self._model(ceiling, statements)):
            return model, -inf
        value, settled = self.solve(tied=True)
        if settled and (model := self._model(value, statements)):
            seen.append(model)
            if not self.is_highest():
                return model, max(ceiling, value)
            value = self._tied(self._multipliers @ self.problem.constraints)[0]
            if model := self._model(value, statements):
                return model, -inf
        return None, ceiling

    def _model(self, entropy: float, statements: Sequence[Statement]) -> _Model | None:
        credal, rows = self.problem.credal, [tuple(map(Fraction, row)) for row in self._entries.tolist()]
        rows = [row[: len(points[0])] for row, points in zip(rows, self.diagram.polytopes, strict=True)]
        changes = self.problem.changes([tuple([entry / sum(row) for entry in row]) for row in rows])
        tables = Tables(credal.dag, changed(credal.inside.rows, changes))
        measure = cache(lambda formula: tables.probability(formula, self._tick))
        is_model = all(nearly_meets(statement.claim, measure, strictly=False) for statement in statements)
        return _Model(tables, entropy, Fraction(self._rarest)) if is_model else None

    def solve(self, tied: bool) -> tuple[float, bool]:
        """Return the Lagrangian, and whether the rows meet the conditions for a maximum."""
        constraints, equations = self.problem.constraints, self.problem.equations
        respond = self._tied if tied else self._free

        def dual(multipliers: Array) -> tuple[float, Array]:
            value, terms, _ = respond(multipliers @ constraints)
            return value, constraints @ terms

        def misses(multipliers: Array) -> Array:
            """Return the log-ratio of each statement's sides, which is nearly linear even when rare."""
            terms = respond(multipliers @ constraints)[1]
            above, below = np.maximum(constraints, 0) @ terms, np.maximum(-constraints, 0) @ terms
            ratios = np.log(above + 1e-300) - np.log(below + 1e-300)
            return np.asarray(np.where(equations, ratios, np.minimum(ratios, multipliers)))

        worst = 0.0
        if len(constraints):
            from scipy.optimize import minimize

            ends = [(None if equation else 0, None) for equation in equations]
            options = {"ftol": 0, "gtol": 1e-12, "maxiter": 300}
            start = minimize(dual, self._multipliers, jac=True, bounds=ends, options=options).x
            self._multipliers, worst = _root(misses, start)
        self._multipliers = np.where(equations, self._multipliers, np.maximum(self._multipliers, 0))
        value, terms, disagreement = respond(self._multipliers @ constraints)
        # Statements can empty an event between them, which shows only as multipliers that grow large.
        forces = abs(self._multipliers) * abs(constraints).max(axis=1, initial=0)
        sizes = (abs(constraints) @ terms)[forces > 0]
        self._rarest = FACTOR_RAREST * sizes.max() if forces.sum() > -np.log(FACTOR_RAREST) else 0.0
        return value, max(disagreement, worst) <= ENTROPY_ERROR

    def is_highest(self) -> bool:
        """Whether the tied rows are the global maximum. With no side statement, they are moved to it."""
        weights = self._multipliers @ self.problem.constraints
        peak = highest_peak(self.diagram, weights, self._best_rows, self._tied(weights)[0], self._tick)
        if peak is not None and not len(self._multipliers):
            self._entries[:] = peak
        return peak is not None and _distance(peak, self._entries) <= ENTROPY_ERROR

    def _free(self, weights: Array) -> tuple[float, Array, float]:
        """Give each state its own row. Return the value, the terms, and how far a row's states disagree."""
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
            shared = self._entries[layer.rows, : layer.size]
            disagreement = max(disagreement, _distance(policy[flow > 0], shared[flow > 0]))
            flow = layer.by_successor(mass.reshape(1, -1))[0]
        return float(later[0, 0]), terms, disagreement

    def _tied(self, weights: Array) -> tuple[float, Array, float]:
        """Improve one node's rows at a time until nothing moves. No step lowers the value."""
        entries, later, moved = self._entries, np.zeros((1, 1)), 1.0
        for _ in range(SWEEPS):
            before, flows, later = entries.copy(), self.diagram.measure(entries[None])[1], np.zeros((1, 1))
            for layer, flow in zip(reversed(self.diagram.layers), reversed(flows), strict=True):
                gains, say = layer.gains(later, weights[None])[0], flow[:, :, None] + 1e-200
                average = (layer.by_row(say * gains) / layer.by_row(say))[0]
                entries[layer.span, : layer.size] = self._best_rows(average, layer, layer.span)
                later = _worth(entries[layer.rows, : layer.size], gains)[None]
            moved = _distance(entries, before)
            if moved < 1e-12:
                break
        return float(later[0, 0]), self.diagram.measure(entries[None])[0][0], moved

    def _best_rows(self, gains: Array, layer: Layer, rows: Array | slice) -> Array:
        """Entropy plus gain is greatest where the entries go as `exp(gain)`, cut off at their ends."""
        self._tick((60 + gains.size / 10) * (1 if layer.size == 2 else BISECTIONS / 2))
        lows, highs = self._lows[rows, : layer.size], self._highs[rows, : layer.size]
        if layer.size == 2:
            leads = gains - gains[:, ::-1]
            clipped: Array = np.clip(np.exp(-np.logaddexp(0, -leads)), lows, highs)
            return clipped
        # Bisect on the shift that makes the entries sum to 1.
        least, most = -gains.max(axis=1, keepdims=True) - 700, -gains.min(axis=1, keepdims=True)
        least_left, most_left = self._least_left[rows, : layer.size], self._most_left[rows, : layer.size]
        for _ in range(BISECTIONS):
            shift = (least + most) / 2
            logs = np.minimum(gains + shift, 0)
            clipped = np.clip(np.exp(logs), lows, highs)
            # The largest entry would swamp the sum, so the others are set against what it leaves.
            top = np.arange(layer.size) == clipped.argmax(axis=1, keepdims=True)
            left = np.clip(-np.expm1(logs), least_left, most_left)
            over = np.where(top, -left, clipped).sum(axis=1, keepdims=True) > 0
            least, most = np.where(over, least, shift), np.where(over, shift, most)
        return clipped


def _root(misses: Callable[[Array], Array], point: Array) -> tuple[Array, float]:
    """Run Newton's method with finite differences, and return the last point and its largest miss."""
    now, slopes = misses(point), None
    for _ in range(ROOT_STEPS):
        if not abs(now).max() > ENTROPY_ERROR / 100:
            break
        if slopes is None or abs(now).max() > 1e-6:
            slopes = np.array([(misses(point + 1e-5 * unit) - now) / 1e-5 for unit in np.eye(len(point))]).T
        step = np.linalg.lstsq(slopes, -now, rcond=1e-9)[0]
        trials = ((point + share * step, misses(point + share * step)) for share in (1, 0.3, 0.1, 0.01))
        if (better := next((trial for trial in trials if trial[1] @ trial[1] < now @ now), None)) is None:
            break
        point, now = better
    return point, float(abs(now).max())


def _distance(one: Array, other: Array) -> float:
    """Return the largest relative difference between two entries."""
    return float((abs(one - other) / (one + other + 1e-300)).max(initial=0))


def _worth(rows: Array, gains: Array) -> Array:
    worth: Array = (rows * (gains - np.log(np.maximum(rows, 1e-300)))).sum(axis=1)
    return worth
