"""Where few rows have a choice, the one with most is never split, and the multipliers vary over the box.

The weights on the other rows' extreme points are written by *parameters* in [0, 1], so each function is
linear in each parameter and in the *kept* row. With multipliers that are linear in each parameter too, the
Lagrangian is quadratic in each, and no greater than its greatest Bernstein coefficient (compare Sherali and
Tuncbilek 1992). Those coefficients are the columns of the mixture. The error falls with the square of the
box's size, although the kept row stays whole.
"""

from fractions import Fraction
from functools import reduce
from math import inf, prod

import numpy as np

from plg.prover.budget import Budget
from plg.prover.methods.networks.boxes import BoxSearch, RelaxedBox
from plg.prover.methods.networks.diagram import Array
from plg.prover.methods.networks.mixtures import best_mixture
from plg.prover.methods.networks.problem import RowProblem, fraction, rational
from plg.prover.methods.networks.tuning import BERNSTEIN_PARAMETERS, BERNSTEIN_WORK, LISTED_CELLS
from plg.prover.methods.networks.vertex_search import entries_of
from plg.prover.methods.networks.witnesses import Accept

# [c, e, a]: the linear Bernstein polynomials `c` and `e` multiply to so much of the quadratic one `a`.
_PRODUCTS = np.array([[[1, 0, 0], [0, 0.5, 0]], [[0, 0.5, 0], [0, 0, 1]]])
_GRID = 2.0**-48  # The ends of a box are multiples of this, so that `1 - end` is exact.
_SLIGHT = 0.1
_SMALLEST = 1e-100  # No product with a term this large underflows.


class Multilinear:
    """This lists the values of a problem's functions at every corner of the parameters."""

    @staticmethod
    def of(problem: RowProblem, budget: Budget) -> Multilinear | None:
        """None unless the problem is small enough."""
        diagram = problem.diagram
        rows = np.flatnonzero(diagram.counts > 1)
        counts = diagram.counts[rows].tolist()
        fewest = [(count - 1).bit_length() for count in counts]
        if not counts or prod(counts) * diagram.cells > LISTED_CELLS:
            return None
        if _work(problem, sum(fewest) - max(fewest), max(counts)) > BERNSTEIN_WORK:
            return None
        choices = np.zeros((prod(counts), len(diagram.counts)), dtype=int)
        choices[:, rows] = np.indices(counts).reshape(len(rows), -1).T
        budget.check(diagram.work(len(choices), exact=True))
        terms = diagram.measure(entries_of(diagram.vertex_array(rational, object), choices))[0]
        functions = problem.function_array(rational, object)
        values = (terms @ functions.T).reshape(*counts, -1)
        points = [_points(np.moveaxis(values, axis, 0)) for axis in range(len(rows))]
        kept = max(range(len(rows)), key=lambda axis: len(points[axis]))
        points[kept] = np.arange(counts[kept])
        size = sum([len(each).bit_length() - 1 for axis, each in enumerate(points) if axis != kept])
        if size > BERNSTEIN_PARAMETERS or _work(problem, size, counts[kept]) > BERNSTEIN_WORK:
            return None
        if any(x and not _SMALLEST < abs(fraction(x)) < 1 / _SMALLEST for x in values.flat):
            return None
        order = [*[axis for axis in range(len(rows)) if axis != kept], kept]
        table = values.astype(float)[np.ix_(*points)].transpose(len(rows), *order)
        table = table.reshape(len(functions), 2**size, counts[kept])
        return Multilinear(table, {int(rows[axis]): points[axis] for axis in order})

    def __init__(self, table: Array, points: dict[int, Array]) -> None:
        self.table = table  # [function, corner, point of the kept row]
        self.points = points  # for each row, its point at each corner of its own parameters
        self.size = table.shape[1].bit_length() - 1
        self.products = np.ones((1, 1, 1))
        for _ in range(self.size):
            self.products = np.kron(self.products, _PRODUCTS)


def _work(problem: RowProblem, size: int, points: int) -> int:
    return int((len(problem.constraints) * 2**size) ** 2 * 3**size * points)


def _points(values: Array) -> Array:
    """Return a row's extreme point at each corner of some parameters, which together reach all its values.

    Where the values at the points form a parallelepiped, there is a parameter for each edge. Otherwise
    the last parameter that is 1 names the point, as in breaking a stick.
    """
    count = len(values)
    lowest = [point & -point for point in range(count)]
    is_box = count.bit_count() == 1 and all(
        (values[point] - values[point - bit] == values[bit] - values[0]).all()
        for point, bit in enumerate(lowest)
    )
    if is_box:
        return np.arange(count)
    size = min(count - 1, BERNSTEIN_PARAMETERS + 1)  # A row that needs more can only be the kept one.
    return np.array([corner.bit_length() for corner in range(1 << size)])


def _weights(point: Array) -> Array:
    """Return the weight of each corner at a point of the unit cube."""
    weights: Array = reduce(np.kron, [[1 - x, x] for x in point], np.ones(1))
    return weights


class BernsteinSearch(BoxSearch[Array]):
    """A box is its ends, as [parameter, end]."""

    def __init__(
        self, functions: Multilinear, problem: RowProblem, sign: int, accept: Accept, known: Fraction | None
    ) -> None:
        super().__init__(problem, sign, accept, known, np.tile([0.0, 1.0], (functions.size, 1)))
        self._functions = functions

    def _relax(self, box: Array, target: Fraction | None, budget: Budget) -> RelaxedBox[Array] | None:
        functions, head = self._functions, self._objective(target)
        size, points = functions.size, functions.table.shape[2]
        budget.check(6000 + _work(self.problem, size, points) / 200)
        corners = reduce(np.kron, [np.array([1 - ends, ends]).T for ends in box], np.ones((1, 1)))
        values, sizes = corners @ functions.table, corners @ abs(functions.table)
        objective, rows = self._lifted(head, values)
        mixture = best_mixture(objective, rows, np.repeat(self.problem.equations, 2**size))
        feasible = mixture.weights is not None
        multipliers = mixture.multipliers / (feasible or abs(mixture.multipliers).max() or 1)
        errors, row_errors = self._lifted(abs(head), sizes)
        share = (len(rows) + 4 * 2**size + 16) * 2.0**-52
        lagrangian = feasible * (objective + share * errors) + multipliers @ rows
        upper = float((lagrangian + share * abs(multipliers) @ row_errors).max())
        if upper < 0 or (feasible and target is not None and upper <= 0):
            return None
        weights = np.full(len(objective), 1 / len(objective)) if mixture.weights is None else mixture.weights
        weights = weights.reshape(*[3] * size, points)
        moments = np.array([np.moveaxis(weights, axis, 0).reshape(3, -1).sum(axis=1) for axis in range(size)])
        moments = moments.reshape(size, 3)
        means = moments @ [0, 0.5, 1]
        proposal = self._proposal(box[:, 0] + means * (box[:, 1] - box[:, 0]), weights.reshape(-1, points))
        if (box == [0, 1]).all():  # The best model is often at an edge, which a mixture only comes near.
            sharp = np.where(proposal > _SLIGHT * proposal.max(axis=1, keepdims=True), proposal, 0)
            self.models.propose(sharp / sharp.sum(axis=1, keepdims=True), budget.check)

        def halves() -> list[Array]:
            """Split the parameter whose varying in the mixture moves the functions most."""
            shaped = (values / np.maximum(sizes.max(axis=(1, 2), keepdims=True), _SMALLEST)).reshape(
                -1, *[2] * size, points
            )
            moves = np.array([abs(np.diff(shaped, axis=axis + 1)).max() for axis in range(size)])
            if not moves.any():
                return []
            axis = (moves * (np.sqrt(abs(moments[:, 2] - means**2)) + 0.01)).argmax()
            low, high = box[axis]
            middle = round((low + np.clip(means[axis], 0.2, 0.8) * (high - low)) / _GRID) * _GRID
            lower, higher = box.copy(), box.copy()
            lower[axis, 1] = higher[axis, 0] = middle
            return [lower, higher] if low < middle < high else []

        return RelaxedBox(box, upper if feasible else inf, proposal, halves)

    def _lifted(self, head: Array, values: Array) -> tuple[Array, Array]:
        """Return the coefficients of the objective, and of each constraint times each corner's weight."""
        lifted = self._functions.products.mT @ values[:, None]
        objective = np.tensordot(head, lifted[:2].sum(axis=1), 1).ravel()
        return objective, lifted[2:].reshape(-1, len(objective))

    def _proposal(self, parameters: Array, weights: Array) -> Array:
        proposal = np.zeros(self.diagram.vertices.shape[:2])
        proposal[self.diagram.counts == 1, 0] = 1
        *others, (kept, points) = self._functions.points.items()
        proposal[kept, points] = weights.sum(axis=0)
        for row, points in others:
            own, parameters = np.split(parameters, [len(points).bit_length() - 1])
            np.add.at(proposal[row], points, _weights(own.clip(0, 1)))
        return proposal
