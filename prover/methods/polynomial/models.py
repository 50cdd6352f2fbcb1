"""This is the search for a model of polynomial premises, with small fractions where it can be.

It first tries small whole weights for the cells. Then Gauss-Newton steps on their logarithms meet the
premises with room to spare. That point is rounded, and then corrected exactly along directions in
which the equations are jointly linear.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import accumulate, pairwise
from math import gcd, lcm, prod

import numpy as np

from plg.prover.budget import Budget
from plg.prover.core.elimination import solve
from plg.prover.core.matrix import Floats, Mask
from plg.prover.methods.polynomial import tuning
from plg.semantics.checker.claims import RELATIONS
from plg.semantics.checker.extensions.mixtures import check_mixture
from plg.semantics.encoding.polynomials import Polynomial
from plg.semantics.encoding.semialgebraic import PolynomialSystem
from plg.semantics.evidence.mixtures import Mixture
from plg.semantics.language.statements import Claim, Relation, Statement, mentioned
from plg.semantics.language.worlds import cell_values


def model(
    statements: Sequence[Statement], assumed: Sequence[Claim], rounds: int, budget: Budget
) -> Mixture | None:
    """Return a checked model of the statements and claims, if so many rounds of search find one."""
    claims = [*(statement.claim for statement in statements), *assumed]
    system = PolynomialSystem(claims, budget.check)
    if any(p.relation is Relation.GREATER and (-p.polynomial).is_nonnegative for p in system.premises):
        return None
    search = _Search(system, budget)
    for weights in (each for turn in range(rounds) for each in search.candidates(turn)):
        budget.check(30 + search.terms)
        if all(RELATIONS[p.relation](_value(p.polynomial, weights), 0) for p in system.premises):
            scope = tuple(dict.fromkeys(variable for claim in claims for variable in mentioned(claim)))
            worlds = _coupled(system, weights)
            listed = tuple([tuple([world.get(variable, 0) for variable in scope]) for world, _ in worlds])
            unit = lcm(*[mass.denominator for _, mass in worlds])
            masses = tuple([int(mass * unit) for _, mass in worlds])
            found = Mixture(tuple(statements), scope, listed, masses, tuple(assumed))
            check_mixture(found)
            return found
    return None


def _value(polynomial: Polynomial, weights: Sequence[int]) -> int:
    return sum([weight * prod([weights[v] for v in monomial]) for monomial, weight in polynomial.terms])


def _coupled(system: PolynomialSystem, weights: Sequence[int]) -> list[tuple[dict[object, int], Fraction]]:
    """No term links two blocks, so any coupling will do.

    Laying them side by side on [0, 1] lists few worlds.
    """
    layouts = []
    for block in system.blocks:
        sums = list(accumulate(weights[variable] for variable in block.variables))
        worlds = [cell_values(block.scope, cell.bit_length() - 1) for cell in block.cells]
        layouts.append(
            [
                (Fraction(end, sums[-1]), tuple(zip(block.scope, world, strict=True)))
                for end, world in zip(sums, worlds, strict=True)
            ]
        )
    ends = sorted({Fraction(0), Fraction(1), *(end for layout in layouts for end, _ in layout)})
    return [
        (dict(pair for layout in layouts for pair in next(w for end, w in layout if end >= high)), high - low)
        for low, high in pairwise(ends)
    ]


class _Search:
    def __init__(self, system: PolynomialSystem, budget: Budget) -> None:
        self._system, self._budget, self._random = system, budget, np.random.default_rng(0)
        self._premises = premises = [premise for premise in system.premises if premise.polynomial]
        monomials = list(dict.fromkeys(m for premise in premises for m, _ in premise.polynomial.terms))
        place = {monomial: at for at, monomial in enumerate(monomials)}
        self.terms = len(monomials)
        self._work = self.terms * len(premises) * (system.size + 10) / 2000  # of one step at one point
        budget.check(200 + 5 * self.terms + 2 * self._work)
        self._powers = np.zeros((len(monomials), system.size))
        self._weights = np.zeros((len(premises), len(monomials)))
        for at, monomial in enumerate(monomials):
            for variable in monomial:
                self._powers[at, variable] += 1
        for row, premise in enumerate(premises):
            scale = max(abs(weight) for _, weight in premise.polynomial.terms)
            for monomial, weight in premise.polynomial.terms:
                self._weights[row, place[monomial]] = weight / scale
        self._equal = np.array([premise.relation is Relation.EQUAL for premise in premises], bool)
        self._strict = np.array([premise.relation is Relation.GREATER for premise in premises], bool)

    def candidates(self, turn: int) -> Iterator[list[int]]:
        with np.errstate(all="ignore"):
            samples = self._samples()
        yield from samples
        with np.errstate(all="ignore"):
            points = self._near_models(turn)
        for point, tight in points[: tuning.POINTS_ROUNDED]:
            yield from self._rounded(point, tight)

    def _monomials(self, logs: Floats, alive: Mask) -> Floats:
        return np.asarray(np.exp(logs @ self._powers.T) * (~alive @ self._powers.T == 0))

    def _samples(self) -> list[list[int]]:
        """Return the lightest of some random small weights that seem to be models."""
        count, size = tuning.SAMPLES, self._system.size
        self._budget.check(200 + count * (self.terms / 60 + self._work / 20))
        tops = self._random.choice(tuning.SAMPLED_WEIGHTS, (count, 1))
        points = self._random.integers(0, tops + 1, (count, size))
        points[0] = 1
        points[count // 2 :] += 1
        if size <= tuning.LISTED_CELLS:
            points = np.vstack([np.arange(1 << size)[:, None] >> np.arange(size) & 1, points])
        monomials = self._monomials(np.log(np.maximum(points, 1)), points > 0)
        values, noise = monomials @ self._weights.T, 1e-12 * (monomials @ abs(self._weights.T))
        met = np.where(self._strict, values > noise, values >= -noise) & (~self._equal | (values <= noise))
        found = points[met.all(axis=1)]
        return list(found[np.argsort(found.sum(axis=1), kind="stable")[:3]].tolist())

    def _near_models(self, turn: int) -> list[tuple[Floats, Mask]]:
        """Return points that meet the premises in doubles, each with those that it meets with no room."""
        count, size = tuning.STARTS, self._system.size
        logs = self._random.normal(size=(count, size)) * (1 + turn % 3)
        alive = self._random.random((count, size)) > np.linspace(-0.5, 0.5, count)[:, None] * min(turn, 1)
        margins = np.resize(tuning.MARGINS, count)[:, None] * ~self._equal
        if turn:  # A weak inequality may leave no room.
            margins = margins * (self._strict | (self._random.random(margins.shape) < 0.5))
        halves = np.maximum(self._weights, 0), np.maximum(-self._weights, 0)
        for step in range(tuning.MODEL_STEPS + 1):
            self._budget.check(250 + count * self._work)
            monomials = self._monomials(logs, alive)
            sums = [monomials @ half.T + 1e-200 for half in halves]
            room = np.log(sums[0] / sums[1])
            binding = self._equal | (room < margins)
            errors = (margins - room) * binding
            met = (abs(errors) <= 1e-11 + margins / 2).all(axis=1)
            if met.sum() >= tuning.POINTS_ROUNDED or step == tuning.MODEL_STEPS:
                break
            shares = halves[0] / sums[0][:, :, None] - halves[1] / sums[1][:, :, None]
            slopes = (shares * monomials[:, None, :]) @ self._powers * binding[:, :, None]
            slopes, errors = np.nan_to_num(slopes), np.nan_to_num(errors)[:, :, None]
            damping = 1e-12 + 0.01 * np.minimum((errors**2).sum(axis=1, keepdims=True), 1)
            gram = slopes @ slopes.mT + damping * np.eye(len(self._premises))
            change = (slopes.mT @ np.linalg.solve(gram, errors))[:, :, 0]
            logs = logs + change / np.maximum(abs(change).max(axis=1, keepdims=True) / 1.5, 1)
        points = np.exp(logs) * alive
        for block in self._system.blocks:
            points[:, block.variables] /= points[:, block.variables].max(axis=1, keepdims=True) + 1e-300
        spreads = np.where(alive, points, 1).min(axis=1)
        return [(points[at], abs(room[at]) < 1e-7) for at in np.argsort(-spreads, kind="stable") if met[at]]

    def _rounded(self, point: Floats, tight: Mask) -> Iterator[list[int]]:
        equations = [premise.polynomial for premise, flag in zip(self._premises, tight, strict=True) if flag]
        moves = self._linear_moves(point, self._weights[tight]).astype(int).astype(object)
        for scale in tuning.ROUNDINGS:
            self._budget.check(100 + (1 + len(moves)) * sum(len(equation.terms) for equation in equations))
            weights = np.array([max(round(x * scale), 1) if x > 1e-30 else 0 for x in point.tolist()], object)
            values = np.array(
                [[_value(p, at) for at in np.vstack([weights, weights + moves]).tolist()] for p in equations],
                object,
            )
            values = values.reshape(len(equations), 1 + len(moves))
            slopes = values[:, 1:] - values[:, :1]
            rows, columns = np.nonzero(slopes)
            entries = rows, columns, slopes[rows, columns]
            if found := solve(*entries, -values[:, 0], np.zeros(len(moves)), self._budget.check):
                exact = (weights * found[1] + found[0] @ moves).tolist()
                if min(exact) >= 0 and (unit := gcd(*exact)):
                    yield [weight // unit for weight in exact]

    def _linear_moves(self, point: Floats, equations: Floats) -> Floats:
        """Choose moves that change the equations independently, and in which those are jointly linear.

        A move adds to one cell, or shifts mass between two. Second derivatives that vanish at a random point
        vanish everywhere.
        """
        cells = np.eye(len(point))[
            np.argsort(-point, kind="stable")[: min((point > 0).sum(), tuning.MOVED_CELLS)]
        ]
        first, second = np.triu_indices(len(cells), 1)
        moves = np.vstack([cells, cells[first] - cells[second]])
        if not len(equations):
            return moves[:0]
        self._budget.check(300 + len(equations) * len(point) ** 2 * (self.terms + len(moves)) / 1000)
        generic = self._random.uniform(0.5, 1, len(point))
        terms = equations * self._monomials(np.log(generic), point > 0)
        curvatures = (self._powers.T * terms[:, None, :]) @ self._powers
        curvatures -= (terms @ self._powers)[:, :, None] * np.eye(len(point))
        bends = moves @ (curvatures / np.outer(generic, generic))
        safe = point + (point == 0)
        slopes = (equations * self._monomials(np.log(safe), point > 0)) @ self._powers
        slopes /= abs(slopes).max(axis=1, keepdims=True) + 1e-300
        reach = moves @ (slopes / safe).T / (abs(moves) / safe).max(axis=1, keepdims=True)
        rank, best = np.linalg.matrix_rank(slopes, 1e-7), list[int]()
        for attempt in range(tuning.LINEAR_CHOICES):
            allowed, left, chosen = (abs((bends * moves).sum(axis=2)) < 1e-10).all(axis=0), reach, list[int]()
            while (gains := np.linalg.norm(left, axis=1) * allowed).max() > 1e-6:
                self._budget.check(60 + bends.size / 500)
                chosen.append(
                    at := int((gains * self._random.random(len(gains)) ** min(attempt, 3)).argmax())
                )
                allowed = allowed & (abs(bends @ moves[at]) < 1e-10).all(axis=0)
                left = left - np.outer(left @ left[at], left[at]) / gains[at] ** 2
            if len(best := max(best, chosen, key=len)) >= rank:
                break
        return moves[best]
