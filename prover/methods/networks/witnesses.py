"""Rows that nearly meet the side statements are turned into rational rows that meet them exactly.

A row is a weighted mean of its extreme points, so it stays in its polytope. Gauss-Newton steps, shortest
in relative entropy, move the weights onto the constraints and a little inside each inequality. Equations
are linear in the rows of any one node, so they can then be solved exactly, node by node. Failing that, they
are solved together to hundreds of digits, and continued fractions tell whether the solution is rational.
"""

from collections.abc import Callable, Iterator
from fractions import Fraction
from math import isqrt
from random import Random

import numpy as np

from plg.prover.methods.networks import tuning
from plg.prover.methods.networks.credal import Changes
from plg.prover.methods.networks.diagram import Array
from plg.prover.methods.networks.existence import value_nearby
from plg.prover.methods.networks.polytopes import mixed
from plg.prover.methods.networks.problem import RowProblem, fraction, rational
from plg.semantics.evidence.networks import Row
from plg.semantics.language.affine import ONE, ZERO
from plg.semantics.limits import Tick, search_gap

type Accept = Callable[[Changes], Fraction | None]  # checks rows, and gives the objective's value in a model
type AcceptNear = Callable[[Changes, Fraction], bool]  # takes rows that are proved to lie beside a model


class ModelSearch:
    """This turns proposals into checked models, and keeps the best value of `sign` times the objective."""

    def __init__(self, problem: RowProblem, sign: int, accept: Accept) -> None:
        self._problem, self._sign, self._accept = problem, sign, accept
        self.accept_near: AcceptNear | None = None
        self.best: Fraction | None = None
        self._central: Array | None = None

    def note(self, value: Fraction) -> None:
        self.best = self._sign * value if self.best is None else max(self.best, self._sign * value)

    def propose(self, weights: Array, tick: Tick) -> bool:
        """Return whether the weights led to a better model."""
        problem, before = self._problem, self.best
        if self._central is None:
            central = project(problem, uniform(problem), tick)
            self._central = self._masses(uniform(problem) if central is None else central)
        tick(2 * problem.diagram.work())
        # Mix in a little of a central model, as distributions: it then fills the rows that are not reached.
        condition = problem.functions[1] @ problem.diagram.measure(entries_at(problem, weights))[0][0]
        blend = float(search_gap(before or ZERO)) / 100 * min(max(condition, 1e-40), 1)
        weights = self._masses(weights) + blend * self._central
        weights /= weights.sum(axis=1, keepdims=True)
        for margin in (tuning.MARGIN, 0):
            found = project(problem, weights, tick, margin)
            if found is not None and self._certify(found, tick):
                break
        return self.best != before

    def _masses(self, weights: Array) -> Array:
        diagram = self._problem.diagram
        flows = diagram.row_flows(diagram.measure(entries_at(self._problem, weights))[1])[0]
        masses: Array = weights * (flows[:, None] + 1e-100)
        return masses

    def _certify(self, weights: Array, tick: Tick) -> bool:
        """Return whether a checked model is now about as good as the weights."""
        problem = self._problem
        value = problem.objective(problem.diagram.measure(entries_at(problem, weights))[0], self._sign)[0]
        candidates = exact_rows(problem, weights, tick)
        while self.best is None or value > self.best + search_gap(self.best) / 100:
            changes = next(candidates, None)
            if changes is None:
                return self._certify_near(weights, tick)
            if (exact := self._accept(changes)) is not None:
                self.note(exact)
        return True

    def _certify_near(self, weights: Array, tick: Tick) -> bool:
        if not self.accept_near or (value := value_nearby(self._problem, weights, tick)) is None:
            return False
        rows = _rows(self._problem, [_shares(row) for row in weights.tolist()])
        if is_accepted := self.accept_near(self._problem.changes(rows), value):
            self.note(value)
        return is_accepted


def uniform(problem: RowProblem) -> Array:
    """Return [row, point], with equal weights on each row's extreme points."""
    counts = problem.diagram.counts[:, None]
    weights: Array = (np.arange(counts.max()) < counts) / counts
    return weights


def entries_at(problem: RowProblem, weights: Array) -> Array:
    entries: Array = (weights[:, :, None] * problem.diagram.vertices).sum(axis=1)[None]
    return entries


def project(problem: RowProblem, weights: Array, tick: Tick, margin: float = tuning.MARGIN) -> Array | None:
    """Return nearby weights that meet the constraints, as far as floats can tell."""
    diagram, equations = problem.diagram, problem.equations
    aims = problem.constraints - np.where(equations, 0, margin)[:, None] * abs(problem.constraints)
    worst, stalls = np.inf, 0
    for _ in range(tuning.PROJECTION_STEPS):
        tick(200 + 3 * diagram.work(len(aims)))
        entries = entries_at(problem, weights)
        (terms,), flows = diagram.measure(entries)
        values, sizes = aims @ terms, abs(aims) @ terms
        misses = np.where(equations, abs(values), -values)
        if (misses <= np.where(equations, 1e-14 * sizes + 1e-30, (margin / 2 or 1e-14) * sizes)).all():
            return weights
        worst, stalls = min(worst, misses.max()), 0 if misses.max() < 0.9 * worst else stalls + 1
        if stalls > 5:
            break
        slopes = _point_slopes(problem, weights, flows, aims)
        moves = slopes / np.maximum(diagram.row_flows(flows)[0], 1e-100)[:, None]
        response = (slopes * weights).reshape(len(aims), -1) @ moves.reshape(len(aims), -1).T
        change = np.tensordot(_pushes(response, values, equations), moves, 1)
        weights = weights * np.where(
            change > -0.9, 1 + np.minimum(change, 1e4), 0.09 / np.maximum(-change, 0.9)
        )
        weights /= weights.sum(axis=1, keepdims=True)
    return None


def _point_slopes(problem: RowProblem, weights: Array, flows: list[Array], functions: Array) -> Array:
    """Return [function, row, point], the rate of change as a row moves towards one of its points."""
    entries = entries_at(problem, weights)
    slopes = problem.diagram.slopes(entries, flows, functions)
    # Measured from the heaviest point, so that a tiny weight elsewhere is not lost in rounding.
    vertices = problem.diagram.vertices
    offsets = vertices - vertices[np.arange(len(vertices)), weights.argmax(axis=1)][:, None]
    rates = np.einsum("frk,rvk->frv", slopes, offsets)
    towards: Array = rates - (rates * weights).sum(axis=2, keepdims=True)
    return towards


def _pushes(response: Array, values: Array, equations: Array) -> Array:
    """Return the least multipliers that mend the linearised constraints. An inequality pushes one way."""
    norms = np.sqrt(np.maximum(np.diag(response), 1e-200))
    matrix, needs = response / np.outer(norms, norms) + 1e-12 * np.eye(len(norms)), -values / norms
    active, pushes = equations | (needs > 0), np.zeros(len(norms))
    for _ in range(2 * len(norms) + 2):
        pushes = np.zeros(len(norms))
        pushes[active] = np.linalg.solve(matrix[np.ix_(active, active)], needs[active])
        pulling, short = np.where(equations, 0, pushes), np.where(active, 0, needs - matrix @ pushes)
        if pulling.min() < 0:
            active[pulling.argmin()] = False
        elif short.max() > 0:
            active[short.argmax()] = True
        else:
            break
    scaled: Array = pushes / norms
    return scaled


def exact_rows(problem: RowProblem, weights: Array, tick: Tick) -> Iterator[Changes]:
    """Yield rational rows near the weights, simplest first. The caller checks each."""
    tick(20 * weights.size)
    yield problem.changes(_rows(problem, [_simple(row) for row in weights.tolist()]))
    # A certainty is met only by weights that are exactly 0, but a rare condition needs its tiny ones.
    for least in (0, tuning.NEGLIGIBLE) if ((weights > 0) & (weights < tuning.NEGLIGIBLE)).any() else (0,):
        # The last node's rows may move several equations only in step, and then another node must go last.
        for last in range(min(tuning.LAST_NODES, len(problem.diagram.layers))):
            shares = [_shares(row) for row in np.where(weights > least, weights, 0).tolist()]
            if not problem.program.has_equations or _solve_equations(problem, weights, shares, last, tick):
                yield problem.changes(_rows(problem, shares))
                break
            if problem.equations.sum() < 2:
                break
    if problem.equations.sum() > 1 and (shares := _solve_together(problem, weights, tick)):
        yield problem.changes(_rows(problem, shares))


def scattered(problem: RowProblem, random: Random, tick: Tick) -> Iterator[Changes]:
    """Yield candidates for a model, from a random start."""
    weights = uniform(problem)
    weights = weights * np.array([random.uniform(0.05, 1) for _ in range(weights.size)]).reshape(
        weights.shape
    )
    found = project(problem, weights / weights.sum(axis=1, keepdims=True), tick)
    if found is not None:
        yield from exact_rows(problem, found, tick)


def _simple(weights: list[float]) -> list[Fraction]:
    return _summing_to_one([Fraction(weight).limit_denominator(10_000) for weight in weights])


def _shares(weights: list[float]) -> list[Fraction]:
    return _summing_to_one([Fraction(f"{weight:.14e}") for weight in weights])


def _summing_to_one(shares: list[Fraction]) -> list[Fraction]:
    shares[shares.index(max(shares))] += 1 - sum(shares)
    return shares


def _rows(problem: RowProblem, shares: list[list[Fraction]]) -> list[Row]:
    return list(map(mixed, problem.diagram.polytopes, shares, strict=True))


def _solve_equations(
    problem: RowProblem, weights: Array, shares: list[list[Fraction]], last: int, tick: Tick
) -> bool:
    """Give each equation to the last node that can move it, and solve for the nodes in turn."""
    diagram, functions = problem.diagram, problem.constraints[problem.equations]
    (terms,), flows = diagram.measure(entries_at(problem, weights))
    leverage = abs(_point_slopes(problem, weights, flows, functions)) * weights
    leverage /= np.maximum(abs(functions) @ terms, 1e-200)[:, None, None]
    # Coins go first: an equation between them fixes one, and the network's rows then follow it.
    layers = sorted(diagram.layers, key=lambda layer: layer.node < len(problem.credal.dag.nodes))
    layers.append(layers.pop(-1 - last))
    reach = np.array([leverage[:, layer.span].max(axis=(1, 2)) for layer in layers])
    able = (reach > 1e-4 * reach.max(axis=0)) & (reach > 1e-12)
    owners = np.where(able.any(axis=0), len(layers) - 1 - able[::-1].argmax(axis=0), -1)

    exact = problem.function_array(rational, object)[2:][problem.equations]
    vertices = diagram.vertex_array(rational, object)
    for owner in sorted(set(owners.tolist()) - {-1}):
        span, own = layers[owner].span, np.flatnonzero(owners == owner)
        tick(diagram.work(8 * len(own) + 8, exact=True) + 10 * weights.size)
        best = np.argsort(-leverage[own, span].max(axis=0), axis=None, kind="stable")[: 8 * len(own) + 8]
        places = [
            (span.start + place // weights.shape[1], place % weights.shape[1]) for place in best.tolist()
        ]
        moves = [(row, point, top) for row, point in places if point != (top := int(weights[row].argmax()))]
        start = (np.array([[rational(s) for s in row] for row in shares])[:, :, None] * vertices).sum(axis=1)
        batch = np.repeat(start[None], len(moves) + 1, axis=0)
        for number, (row, point, top) in enumerate(moves):
            batch[number, row] += (vertices[row, point] - vertices[row, top]) * rational(shares[row][point])
        *moved, here = [list(map(fraction, values)) for values in diagram.measure(batch)[0] @ exact[own].T]
        system = [[*[values[e] - here[e] for values in moved], -here[e]] for e in range(len(own))]
        for (row, point, top), factor in zip(moves, _solve(system), strict=True):
            amount = factor * shares[row][point]
            shares[row][point] += amount
            shares[row][top] -= amount
    return all(share >= 0 for row in shares for share in row)


def _solve_together(problem: RowProblem, weights: Array, tick: Tick) -> list[list[Fraction]]:
    """Solve for one weight for each independent equation, and round the rest. Empty if that fails."""
    diagram, functions = problem.diagram, problem.constraints[problem.equations]
    weights = np.where(weights > tuning.NEGLIGIBLE, weights, 0)
    (terms,), flows = diagram.measure(entries_at(problem, weights))
    slopes, tops = _point_slopes(problem, weights, flows, functions), weights.argmax(axis=1)
    slopes = (slopes - slopes[:, np.arange(len(tops)), tops, None]).reshape(len(functions), -1)
    sizes = np.maximum(abs(functions) @ terms, 1e-200)
    moved = _pivots(slopes * weights.ravel() / sizes[:, None])
    rows, points = np.divmod(moved, weights.shape[1])
    inverse = weights[rows, points, None] * np.linalg.pinv(
        slopes[:, moved] * weights[rows, points] / sizes[:, None]
    )
    exact = problem.function_array(rational, object)[2:][problem.equations]
    vertices = diagram.vertex_array(rational, object)
    shares = np.array([[rational(share) for share in _shares(row)] for row in weights.tolist()])

    def misses(shares: Array) -> Array:
        tick(100 + 4 * diagram.work(exact=True) + 2 * vertices.size)
        found: Array = exact @ diagram.measure((shares[:, :, None] * vertices).sum(axis=1)[None])[0][0]
        return found

    def with_values(values: list[Fraction]) -> Array:
        result = shares.copy()
        for row, point, value in zip(rows, points, map(rational, values), strict=True):
            result[row, tops[row]] += result[row, point] - value
            result[row, point] = value
        return result

    values, error = list(map(fraction, shares[rows, points])), ONE
    for step in range(1, tuning.REFINEMENTS + 1):
        if not any(left := list(map(fraction, misses(with_values(values))))):
            break
        unit = Fraction(2) ** max([x.numerator.bit_length() - x.denominator.bit_length() for x in left if x])
        if unit > error / 1000:  # The rounded weights leave the equations with no solution nearby.
            return []
        changes, error = inverse @ (np.array([float(x / unit) for x in left]) / sizes), unit
        if not np.isfinite(changes).all():
            return []
        values = [
            value - unit * Fraction(change) for value, change in zip(values, changes.tolist(), strict=True)
        ]
        if step.bit_count() == 1:
            simple = [value.limit_denominator(isqrt(int(1 / unit)) + 1) for value in values]
            if not any(misses(with_values(simple))):
                values = simple
                break
    else:
        return []
    found = [list(map(fraction, row)) for row in with_values(values)]
    return found if min(map(min, found)) >= 0 else []


def _pivots(matrix: Array) -> Array:
    """Return columns that span the others, each the longest that is left."""
    chosen: list[int] = []
    while len(chosen) < len(matrix) and (lengths := np.linalg.norm(matrix, axis=0)).max() > 1e-11:
        chosen.append(best := int(lengths.argmax()))
        matrix = matrix - np.outer(matrix[:, best], matrix[:, best] @ matrix) / lengths[best] ** 2
    return np.array(chosen, dtype=int)


def _solve(system: list[list[Fraction]]) -> list[Fraction]:
    """Solve by Gauss-Jordan elimination, with the totals last. Each row's pivot is its largest entry."""
    unknowns, pivots = len(system[0]) - 1, {}
    for number in range(len(system)):
        row = system[number]
        if any(row[:-1]):
            pivot = pivots[number] = max(range(unknowns), key=lambda column: abs(row[column]))
            row = [entry / row[pivot] for entry in row]
            system = [[a - other[pivot] * b for a, b in zip(other, row, strict=True)] for other in system]
            system[number] = row
    solution = [ZERO] * unknowns
    for number, pivot in pivots.items():
        solution[pivot] = system[number][-1]
    return solution
