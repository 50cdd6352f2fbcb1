"""Many Gibbs chains run side by side to find worlds that score well. They see only narrow formulas."""

from collections.abc import Sequence

import numpy as np

from plg.prover.budget import Budget
from plg.prover.core.matrix import Floats, Indices
from plg.prover.core.tables import truth_array
from plg.prover.methods.column_generation import tuning
from plg.semantics.language.formulas import Formula, Scope
from plg.semantics.language.worlds import cell_count, strides


class GibbsSearch:
    """A gain is given for each of the formulas. Chains that start in possible worlds mostly stay in them."""

    def __init__(self, scope: Scope, formulas: Sequence[Formula], banned: Sequence[Formula]) -> None:
        self._scope, self._random = scope, np.random.default_rng(0)
        self._bans = np.full(len(banned), tuning.BANNED_GAIN)
        every = [*formulas, *banned]
        self._tabled = [
            i for i, f in enumerate(every) if len(f.variables) <= 10 and cell_count(f.variables) <= 1024
        ]
        self.misses_some = len(self._tabled) < len(every)
        tables = [truth_array(every[i]) for i in self._tabled]
        self._sizes = np.array([len(table) for table in tables], np.intp)
        self._truth = np.concatenate([np.zeros(0, bool), *tables])
        uses: dict[object, list[tuple[int, int]]] = {variable: [] for variable in scope}
        for table, index in enumerate(self._tabled):
            for variable, stride in strides(every[index].variables).items():
                uses[variable].append((table, stride))
        self._uses = [np.array(uses[variable], np.intp).reshape(-1, 2).T for variable in scope]

    def sample(self, gains: Floats, starts: Indices, budget: Budget) -> Indices:
        """Take one step in each chain, toward the distribution proportional to `exp(score)`."""
        return self._sweep(starts, gains, np.ones((1, len(starts))), budget)

    def climb(self, gains: Floats, starts: Indices, budget: Budget) -> Indices:
        """Move each world uphill. Some chains start hot enough to leave their hill; others only refine."""
        gains = gains / (np.sqrt((gains**2).sum() / len(self._scope)) or 1)
        heats = np.outer(np.linspace(1, 1e-9, tuning.SWEEPS), np.geomspace(1e-3, 0.5, len(starts)))
        return self._sweep(starts, gains, heats, budget)

    def _sweep(self, worlds: Indices, gains: Floats, heats: Floats, budget: Budget) -> Indices:
        scores = self._truth * np.repeat(np.append(gains, self._bans)[self._tabled], self._sizes)
        values = worlds.T.copy()
        cells = np.repeat((np.cumsum(self._sizes) - self._sizes)[:, None], len(worlds), axis=1)
        for value, (tables, steps) in zip(values, self._uses, strict=True):
            cells[tables] += steps[:, None] * value
        for heat in heats:
            budget.check(20 * len(self._scope) + len(worlds) * (len(self._scope) + len(cells)) / 20)
            for variable, value, (tables, steps) in zip(self._scope, values, self._uses, strict=True):
                first = cells[tables] - steps[:, None] * value
                options = np.array(
                    [scores[first + steps[:, None] * k].sum(axis=0) for k in range(variable.size)]
                )
                value[:] = (options + heat * self._random.gumbel(size=options.shape)).argmax(axis=0)
                cells[tables] = first + steps[:, None] * value
        return values.T
