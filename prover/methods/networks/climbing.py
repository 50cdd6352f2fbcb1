"""Sequential quadratic programming (SLSQP) seeks good rows, as weights on their extreme points."""

import numpy as np

from plg.prover.methods.networks import tuning
from plg.prover.methods.networks.diagram import Array
from plg.prover.methods.networks.problem import RowProblem
from plg.prover.methods.networks.witnesses import entries_at
from plg.semantics.limits import Tick


def climb(problem: RowProblem, start: Array, sign: int, tick: Tick) -> Array:
    """Return weights near a local maximum of `sign` times the objective. They may break the constraints."""
    from scipy.optimize import minimize

    diagram = problem.diagram
    # The unknowns are the weights of all points but the first of each row.
    rows, points = np.nonzero(np.arange(1, start.shape[1]) < diagram.counts[:, None])
    if not 0 < len(rows) <= tuning.SQP_UNKNOWNS:
        return start
    offsets = diagram.vertices[rows, points + 1] - diagram.vertices[rows, 0]
    sums = (np.flatnonzero(diagram.counts > 2)[:, None] == rows).astype(float)
    last: dict[bytes, tuple[Array, Array]] = {}

    def weights_at(unknowns: Array) -> Array:
        weights = np.zeros(start.shape)
        weights[rows, points + 1] = unknowns
        weights[:, 0] = 1 - weights.sum(axis=1)
        return weights

    def measured(unknowns: Array) -> tuple[Array, Array]:
        """Return each function's value and gradient."""
        if (key := unknowns.tobytes()) not in last:
            tick(3 * diagram.work(len(problem.functions)) + len(rows) ** 3 / 1000)
            entries = entries_at(problem, weights_at(unknowns))
            (terms,), flows = diagram.measure(entries)
            gradients = (diagram.slopes(entries, flows, problem.functions)[:, rows] * offsets).sum(axis=2)
            last.clear()
            last[key] = problem.functions @ terms, gradients
        return last[key]

    def loss(unknowns: Array) -> tuple[float, Array]:
        values, gradients = measured(unknowns)
        below = max(values[1], 1e-100)
        return -sign * values[0] / below, -sign * (gradients[0] - values[0] / below * gradients[1]) / below

    def constraint(kind: str, chosen: Array) -> dict[str, object]:
        picked = 2 + np.flatnonzero(chosen)
        return {
            "type": kind,
            "fun": lambda x: measured(x)[0][picked],
            "jac": lambda x: measured(x)[1][picked],
        }

    kinds = ("eq", problem.equations), ("ineq", ~problem.equations)
    constraints = [constraint(kind, chosen) for kind, chosen in kinds if chosen.any()]
    if len(sums):
        constraints.append({"type": "ineq", "fun": lambda x: 1 - sums @ x, "jac": lambda x: -sums})
    edge = 1e-10 if problem.is_ratio else 0  # the condition must stay possible
    found = minimize(
        loss,
        np.clip(start[rows, points + 1], edge, 1 - edge),
        jac=True,
        method="SLSQP",
        bounds=[(edge, 1 - edge)] * len(rows),
        constraints=constraints,
        options={"maxiter": tuning.SQP_STEPS, "ftol": 1e-14},
    ).x
    weights = np.clip(weights_at(found), 0, 1)
    return weights / weights.sum(axis=1, keepdims=True) if np.isfinite(weights).all() else start
