"""A descent seeks one end of a ratio's range, by tilting a pool of worlds and pricing new ones."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from plg.prover.budget import SECOND, Budget
from plg.prover.core.enclosure import closes
from plg.prover.core.equations import in_doubles
from plg.prover.core.matrix import Floats, Indices, Matrix, scattered
from plg.prover.core.support import Unsettled
from plg.prover.methods.column_generation import tuning
from plg.prover.methods.column_generation.certificates import Certifier
from plg.prover.methods.column_generation.master import RestrictedMaster
from plg.prover.methods.tilting.least import least_on_support
from plg.prover.methods.tilting.tilting import ScaledTilt
from plg.semantics.encoding.linear import Ratio
from plg.semantics.errors import TooWide
from plg.semantics.evidence.cases import CaseBound
from plg.semantics.evidence.mixtures import Mixture
from plg.semantics.evidence.proofs import LinearBound
from plg.semantics.language.affine import ZERO


class Round(NamedTuple):
    blame: Floats  # how much each row holds the ratio up
    model: Mixture | None = None
    proof: LinearBound | CaseBound | None = None  # checked
    bound: Fraction = ZERO  # that the proof gives


class Descent:
    """The pool's two asked features are the ratio's numerator and condition. For `upper` it is negated."""

    def __init__(self, master: RestrictedMaster, ratio: Ratio, upper: bool) -> None:
        self._master, self._pool, self._upper = master, master.pool, upper
        self._ratio, self._sign = (-ratio, -1) if upper else (ratio, 1)
        self._rows = len(master.pool.rows)

    def rounds(self, known: Fraction, bias: Floats | None, budget: Budget) -> Iterator[Round]:
        """`known` is a bound. `bias` is multipliers that favour the worlds that its proof leaves free."""
        pool, safe = self._pool, len(self._master.interior)
        pool.worlds = pool.worlds[:safe]
        if bias is not None:
            pool.add_samples(8 * bias, budget)
        start, due = budget.spent, float(SECOND)
        while True:
            value, multipliers, weights = self._roughly(known, budget)
            pricing = self._of_features(multipliers)
            fresh, found = pool.improving_worlds(pricing, budget), Round(abs(multipliers[:-1]))
            settled = bool(
                pool.scores(pricing, fresh).max(initial=0) < tuning.ROUGH_GAP
                or value - known < tuning.ROUGH_GAP
            )
            if settled or budget.spent - start > due:
                found, more = self._exactly(found, known, settled, budget)
                due = 2 * (budget.spent - start)
                fresh = np.concatenate([more, fresh])
            yield found
            if len(weights) > safe + 2 * pool.size:
                heavy = np.argsort(-weights[safe:])[: pool.size] + safe
                pool.worlds = np.concatenate([pool.worlds[:safe], pool.worlds[heavy]])
            if found.proof or not pool.add(fresh):
                return

    def _of_features(self, multipliers: Floats) -> Floats:
        return np.append(multipliers[:-1], [0, -self._sign, multipliers[-1]])

    def _split(self, matrix: Matrix) -> tuple[Matrix, Matrix, Matrix]:
        """Return the rows' cone, the cost and the condition."""
        which, rows = np.arange(matrix.height), self._rows
        top = matrix.part(which == rows + 1)
        cost = replace(top, exact=self._sign * top.exact, approximate=self._sign * top.approximate)
        return matrix.part(which < rows), cost, matrix.part(which == rows + 2)

    def _roughly(self, known: Fraction, budget: Budget) -> tuple[float, Floats, Floats]:
        """Return the value, multipliers and weights of a tilt that is cut short.

        Such multipliers are central, so they point to better worlds than exact ones would.
        """
        cone, cost, condition = self._split(self._pool.matrix(budget))
        costs = cost.flat()
        start = self._master.start()
        start /= condition.approximate @ start[condition.columns]
        stage = None
        with np.errstate(all="ignore"):
            for stage in ScaledTilt(in_doubles(cone.above(condition))).stages(costs, start, budget):
                value = float(costs @ stage.point)
                gap = abs(value - stage.multipliers[-1]) + np.maximum(-stage.reduced, 0) @ start
                if min(gap, value - known) < tuning.ROUGH_GAP / 2:
                    break
        if stage is None:
            raise Unsettled
        return value, stage.multipliers, stage.point[: len(self._pool.worlds)]

    def _exactly(self, found: Round, known: Fraction, prove: bool, budget: Budget) -> tuple[Round, Indices]:
        """Return the pool's best model, and a proof that none is better or else worlds that would help."""
        pool = self._pool
        matrix, support = self._master.solved(budget)
        best, exact = least_on_support(*self._split(matrix), support, known, budget)
        if best.weights is not None:
            found = found._replace(model=self._master.mixture(scattered(best.weights, support.alive), True))
        if exact is None or not best.dual or (best.value is not None and closes(known, best.value)):
            return found, pool.worlds[:0]
        multipliers = [
            Fraction(m * scale, best.dual.denominator) for m, scale in zip(exact, pool.scales, strict=False)
        ]
        more = pool.improving_worlds(self._of_features(np.array([*multipliers, best.bound], float)), budget)
        if prove and not len(more):
            with suppress(TooWide):
                claim = Certifier(self._master.part, pool, self._ratio, self._upper, multipliers, best.bound)
                proof, more = claim.tried(budget)
                found = found._replace(proof=proof, bound=best.bound)
        return found, more
