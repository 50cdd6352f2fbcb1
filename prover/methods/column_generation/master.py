"""The restricted master problem asks which mixtures of the pool's worlds are models."""

from collections.abc import Iterator, Sequence
from copy import copy

import numpy as np

from plg.prover.budget import Budget
from plg.prover.core.matrix import Exacts, Floats, Matrix
from plg.prover.core.parts import Part
from plg.prover.core.support import Support, Unsettled, find_support
from plg.prover.methods.column_generation.pool import Pool
from plg.semantics.evidence.mixtures import Mixture
from plg.semantics.language.statements import Claim


class RestrictedMaster:
    def __init__(self, pool: Pool, part: Part, assumed: Sequence[Claim]) -> None:
        self.pool, self.part, self._assumed = pool, part, tuple(assumed)
        self.interior: Floats = np.zeros(0)  # a model, as weights of the pool's first worlds
        self._slacks: Floats = np.zeros(0)

    def copy(self) -> RestrictedMaster:
        """Return one whose pool can change, and be searched, without regard to this one's."""
        other = copy(self)
        other.pool = copy(self.pool)
        other.pool.search = copy(self.pool.search)
        vars(other.pool).pop("solver", None)
        return other

    def solved(self, budget: Budget) -> tuple[Matrix, Support]:
        matrix = self.pool.matrix(budget)
        cone = matrix.part(np.arange(matrix.height) < len(self.pool.rows))
        with np.errstate(all="ignore"):
            return matrix, find_support(cone, budget, self.start() if len(self.interior) else None)

    def start(self) -> Floats:
        """Return positive weights for every column, which nearly meet the rows."""
        count, total = len(self.pool.worlds) - len(self.interior), self.interior.sum()
        fresh = np.full(count, total / 20 / max(count, len(self.interior)))
        return np.concatenate([self.interior, fresh, np.where(self._slacks > 0, self._slacks, total / 1e4)])

    def mixture(self, weights: Exacts, in_the_limit: bool = False) -> Mixture:
        used = np.flatnonzero(weights[: len(self.pool.worlds)] != 0)
        worlds, shares = tuple(map(tuple, self.pool.worlds[used].tolist())), tuple(weights[used].tolist())
        return Mixture(self.part.statements, self.pool.scope, worlds, shares, self._assumed, in_the_limit)

    def first_model(self, budget: Budget) -> Iterator[Floats | Mixture]:
        """Yield, for each round that fails, how much each row is to blame, and at last a model.

        Raises `Unsettled` when no helpful world can be found.
        """
        pool, others = self.pool, np.zeros(len(self.pool.features) - len(self.pool.rows))
        if not len(pool.worlds):
            pool.add_samples(np.zeros(len(pool.features)), budget)
        while True:
            missing = ~pool.holds(pool.needed, pool.worlds).any(axis=1)
            if missing.any():
                pool.add(pool.solver.meeting([pool.needed[i] for i in np.flatnonzero(missing)], budget))
            matrix, support = self.solved(budget)
            count = len(pool.worlds)
            alive = support.alive[:count]
            strict = all(
                support.alive[count + i] for i, row in enumerate(pool.loose) if pool.rows[row].strict
            )
            if strict and pool.holds(pool.needed, pool.worlds[alive]).any(axis=1).all():
                model, pool.worlds = self.mixture(support.weights), pool.worlds[alive]
                self.interior, self._slacks = support.interior[:count][alive], support.interior[count:]
                yield model
                return
            exact = support.multipliers * matrix.scales[: len(pool.rows)]
            multipliers = np.append((exact / (max(abs(exact), default=0) or 1)).astype(float), others)
            yield abs(multipliers[: len(pool.rows)]).astype(float)
            if not pool.add(pool.improving_worlds(multipliers, budget)):
                raise Unsettled
            pool.worlds = pool.worlds[np.argsort(-pool.scores(multipliers, pool.worlds))[: 4 * pool.size]]
