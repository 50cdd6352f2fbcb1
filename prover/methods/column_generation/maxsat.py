"""SAT finds worlds that the facts allow, and MaxSAT finds the one that scores best."""

from collections.abc import Sequence

import numpy as np

from plg.prover.budget import Budget
from plg.prover.core.matrix import Floats, Indices
from plg.prover.core.sat import Sat, minimise
from plg.semantics.language.formulas import Formula, Scope


class SatSearch:
    def __init__(self, scope: Scope, banned: Sequence[Formula], budget: Budget) -> None:
        self._scope, self._sat = scope, Sat(budget)
        self._possible = [-self._sat.literal(formula) for formula in banned]

    def clashing(self, budget: Budget) -> list[int] | None:
        """Return the positions of banned formulas that between them cover every world, if there are such."""
        self._sat.budget = budget
        if self._sat.satisfiable(self._possible):
            return None
        core = set(self._sat.core())
        return [position for position, literal in enumerate(self._possible) if literal in core]

    def near(self, guesses: Indices, budget: Budget) -> Indices:
        """Return, for each guess, a possible world that keeps much of it."""
        if not self._possible:
            return guesses
        self._sat.budget = budget
        literals = [list(map(self._sat.literal, variable.outcomes)) for variable in self._scope]
        preferences = (
            list(map(list.__getitem__, literals, guess, strict=True)) for guess in guesses.tolist()
        )
        return self._worlds([self._sat.solve(self._possible, preferred) for preferred in preferences])

    def meeting(self, wanted: Sequence[Formula], budget: Budget) -> Indices:
        """Return a possible world for each formula that can hold."""
        self._sat.budget = budget
        return self._worlds([self._sat.solve([*self._possible, self._sat.literal(f)]) for f in wanted])

    def best(self, formulas: Sequence[Formula], gains: Floats, budget: Budget) -> Indices:
        """Return the best world, with the gains rounded to a few digits."""
        self._sat.budget = budget
        costs: dict[int, int] = {}
        for formula, gain in zip(formulas, np.round(1000 * gains / (abs(gains).max() or 1)), strict=True):
            literal = self._sat.literal(formula) * (1 if gain > 0 else -1)
            costs[literal] = costs.get(literal, 0) + int(abs(gain))
        found = minimise(self._sat, self._possible, costs)
        return self._worlds([found.model if found else None])

    def _worlds(self, models: Sequence[frozenset[int] | None]) -> Indices:
        outcomes = [variable.outcomes for variable in self._scope]
        found = [
            list(map(tuple.index, outcomes, self._sat.world(m, self._scope), strict=True))
            for m in models
            if m
        ]
        return np.array(found, np.intp).reshape(-1, len(self._scope))
