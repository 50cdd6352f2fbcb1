"""The mixtures of a pool of worlds stand in for the models of a theory that is too wide for tables.

The pool is a cone like any other. Its multipliers say what a missing world would have to offer, to make the
constraints feasible or to improve a bound, and a search for such worlds renews the pool (column generation).
"""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from plg.prover.budget import SECOND, Budget, OutOfBudget
from plg.prover.core.matrix import Floats, Indices, Mask, Matrix
from plg.prover.methods.column_generation import tuning
from plg.prover.methods.column_generation.features import Features
from plg.prover.methods.column_generation.gibbs import GibbsSearch
from plg.prover.methods.column_generation.listing import holding
from plg.prover.methods.column_generation.trees import TreeSearch
from plg.semantics.encoding.linear import Constraint, Feature
from plg.semantics.errors import TooWide
from plg.semantics.language.formulas import Formula, Scope

if TYPE_CHECKING:
    from plg.prover.methods.column_generation.maxsat import SatSearch


class Pool(Features):
    """A multiplier is given for each feature."""

    def __init__(
        self, constraints: Sequence[Constraint], scope: Scope, asked: Sequence[Feature], budget: Budget
    ) -> None:
        super().__init__(constraints, asked)
        if len(self.rows) > tuning.POOL_ROWS or len(scope) > tuning.POOL_VARIABLES:
            raise TooWide
        self.scope = scope
        self.search: TreeSearch | GibbsSearch
        try:
            self.search = TreeSearch(scope, self.formulas, self.banned, budget)
        except TooWide:
            self.search = GibbsSearch(scope, self.formulas, self.banned)
        self.has_tree = isinstance(self.search, TreeSearch)
        self.worlds: Indices = np.zeros((0, len(scope)), np.intp)
        self.size = 2 * len(self.rows) + 200
        self._random, self._budget = np.random.default_rng(0), budget

    @cached_property
    def solver(self) -> SatSearch:
        from plg.prover.methods.column_generation.maxsat import SatSearch

        return SatSearch(self.scope, self.banned, self._budget)

    def holds(self, formulas: Sequence[Formula], worlds: Indices) -> Mask:
        return holding(formulas, self.scope, worlds)

    def matrix(self, budget: Budget) -> Matrix:
        """Return a row for each feature, over the pool's worlds and then the slack of each inequality."""
        budget.check(len(self.terms) * (10 + len(self.worlds) / 10))
        count, holds = len(self.worlds), self.holds(self.formulas, self.worlds)
        table = np.zeros((len(self.features), count + len(self.loose)), object)
        for place, number, weight in self.terms:
            table[place, :count][holds[number]] += weight
        table[self.loose, count + np.arange(len(self.loose))] = -self.scales[self.loose]
        rows, columns = np.nonzero(table)
        exact, width = table[rows, columns], table.shape[1]
        shape = np.zeros(width, np.intp), np.arange(width) >= count
        return Matrix(rows, columns, exact, (exact / self.scales[rows]).astype(float), self.scales, *shape)

    def scores(self, multipliers: Floats, worlds: Indices) -> Floats:
        return np.asarray(self.gains(multipliers) @ self.holds(self.formulas, worlds))

    def add(self, worlds: Indices) -> bool:
        """Append the worlds that are possible and new, and return whether there were any."""
        count = len(self.worlds)
        both = np.concatenate([self.worlds, worlds[~self.holds(self.banned, worlds).any(axis=0)]])
        first: dict[bytes, int] = {}
        for place, world in enumerate(both):
            first.setdefault(world.tobytes(), place)
        self.worlds = both[list(first.values())]
        return len(self.worlds) > count

    def improving_worlds(self, multipliers: Floats, budget: Budget) -> Indices:
        """Return worlds that score above 0 and above the pool's. Without a tree, some may be missed."""
        gains, scores = self.gains(multipliers), self.scores(multipliers, self.worlds)
        enough = max(scores.max(), 0) + tuning.TIED
        best = self.worlds[np.argsort(-scores)[: self.size // 2]]
        found = self.search.climb(gains, self._random.choice(best, tuning.CHAINS), budget)
        if isinstance(self.search, GibbsSearch) and self.search.misses_some:
            found = self._polished(np.concatenate([best, found]), multipliers, budget)
        if not self.has_tree and not (self.scores(multipliers, found) > enough).any():
            with suppress(OutOfBudget):
                found = self.solver.best(self.formulas, gains, budget.at_most(SECOND))
        return np.asarray(found[self.scores(multipliers, found) > enough])

    def _polished(self, worlds: Indices, multipliers: Floats, budget: Budget) -> Indices:
        """Walk from each world by changing one variable at a time, and keep the best world of each walk."""
        starts = self._random.choice(worlds, tuning.WALKS)
        places = np.array([place for place, v in enumerate(self.scope) for _ in range(v.size - 1)])
        shifts = np.array([shift for v in self.scope for shift in range(1, v.size)])
        sizes, walks = np.array([v.size for v in self.scope]), np.arange(len(starts))
        best, most, here = starts.copy(), np.full(len(starts), -np.inf), starts
        last_changed = np.full((len(starts), len(self.scope)), -np.inf)
        for step in range(tuning.WALK_STEPS):
            budget.check(len(self.formulas) * (10 + tuning.WALKS * tuning.WALK_MOVES / 200))
            moves = self._random.permutation(len(places))[: tuning.WALK_MOVES]
            near, changed = np.repeat(here[:, None], len(moves), axis=1), places[moves]
            near[:, np.arange(len(moves)), changed] = (here[:, changed] + shifts[moves]) % sizes[changed]
            listed = near.reshape(-1, len(self.scope))
            scores = np.where(
                self.holds(self.banned, listed).any(axis=0), -np.inf, self.scores(multipliers, listed)
            )
            scores = np.where(last_changed[:, changed] < step - 3, scores.reshape(len(starts), -1), -np.inf)
            chosen = scores.argmax(axis=1)
            here, last_changed[walks, changed[chosen]] = near[walks, chosen], step
            better = scores[walks, chosen] > most
            best[better], most[better] = here[better], scores[walks, chosen][better]
        return best

    def add_samples(self, bias: Floats, budget: Budget) -> None:
        """Add samples of a rough maximum-entropy model, tilted by the bias, to surround the rows' targets."""
        starts, count, multipliers = self.worlds, len(self.rows), bias.copy()
        if not len(starts):
            starts = self._random.integers([v.size for v in self.scope], size=(64, len(self.scope)))
            starts = self.solver.near(starts, budget) if self.banned else starts
        chains = self._random.choice(starts, tuning.CHAINS)
        for step in reversed(range(tuning.MOMENT_ROUNDS)):
            budget.check(4 * (len(self.formulas) + len(self.scope)))
            chains = self.search.sample(self.gains(multipliers), chains, budget)
            means, sizes = self.means(self.holds(self.formulas, chains).mean(axis=1))
            multipliers[:count] -= means / (sizes + 0.02)
            multipliers[self.loose] = np.maximum(multipliers[self.loose], 0)
            if step <= self.size // tuning.CHAINS:
                self.add(chains)
