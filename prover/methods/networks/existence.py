"""Rows that nearly meet some equations may be shown to lie beside rows, perhaps irrational, that do.

Let the equations be `c + A u + r(u) = 0` in a small box, and `P` be near to a right inverse of `A`. If
`y ↦ y - A P y - c - r(P y)` maps a box into itself, it has a fixed point by Brouwer's theorem, and `P y` is a
solution (Krawczyk 1969). A Taylor model bounds `r`, with the rounding.
"""

from fractions import Fraction

import numpy as np

from plg.prover.methods.networks.diagram import Array
from plg.prover.methods.networks.problem import RowProblem
from plg.prover.methods.networks.taylor_models import expansions
from plg.semantics.limits import Tick, search_gap

_REACH = 1e-6  # No weight moves further.
_MOVES = 24  # So many of the weights that are freest to move are used.


def value_nearby(problem: RowProblem, weights: Array, tick: Tick) -> Fraction | None:
    """Return all but exactly the objective at rows that meet the constraints, with no weight 0, if proved."""
    diagram, equations = problem.diagram, problem.equations
    tops, is_used = weights.argmax(axis=1), np.arange(weights.shape[1]) < diagram.counts[:, None]
    if not equations.any() or not (weights[is_used] > 0).all():
        return None
    rows, points = np.nonzero(is_used & (np.arange(weights.shape[1]) != tops[:, None]))
    reach = np.minimum(weights[rows, points] / 2 / diagram.counts[rows], _REACH)
    steps = (diagram.vertices[rows, points] - diagram.vertices[rows, tops[rows]]) * reach[:, None]
    centre = (weights[:, :, None] * diagram.vertices).sum(axis=1) / weights.sum(axis=1, keepdims=True)
    tick(10 * diagram.work(len(problem.functions)) + diagram.cells * len(problem.functions) * _MOVES**2 / 300)
    slopes = diagram.slopes(centre[None], diagram.measure(centre[None])[1], problem.constraints[equations])
    effects = abs((slopes[:, rows] * steps).sum(axis=2))
    effects /= effects.max(axis=1, keepdims=True, initial=1e-300)
    used = np.sort(np.argsort(-effects.max(axis=0), kind="stable")[:_MOVES])
    reads = np.ones((len(problem.functions), len(used)), dtype=bool)
    models = expansions(diagram, centre[None], rows[used], steps[None, used], problem.functions[None], reads)
    constants, linear = np.array([m.constant[0] for m in models]), np.array([m.linear[0] for m in models])
    rests = np.array([m.orders[1][0] + m.remainder[0] for m in models])
    matrix, needs = linear[2:][equations], (abs(constants) + rests)[2:][equations]
    inverse = np.linalg.pinv(scaled := matrix / needs[:, None])  # In these units, `y` runs from -2 to 2.
    misses = abs(np.eye(len(matrix)) - scaled @ inverse) + 1e-13 * abs(scaled) @ abs(inverse)
    moves = 2 * abs(inverse).sum(axis=1)
    errors = 1.01 * (abs(linear) @ moves + rests)
    is_inside = misses.sum(axis=1).max() < 0.4 and moves.max(initial=0) < 0.99
    if not (is_inside and (constants > errors)[1:][np.append(True, ~equations)].all()):
        return None
    value = constants[0] / constants[1]
    error = (errors[0] + abs(value) * errors[1]) / (constants[1] - errors[1])
    return Fraction(value) if error <= search_gap(Fraction(value)) / 20 else None
