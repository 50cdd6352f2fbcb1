"""Fitting one factor to each statement maximises entropy where a cone's tables would be too large.

The model is `exp(Σ θ f) / Z`, and the `θ` that maximise entropy minimise `log Z`, with `θ >= 0` on
inequalities. The gradient is exact, by sums on a junction tree. The curvature comes from sampled worlds,
and only steers the steps. The method knows of no zeros but the facts, so it converges only where there are
no others, and does not vouch for rare events.
"""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property

import numpy as np

from plg.prover.budget import Budget
from plg.prover.core.cells import uncancelled
from plg.prover.core.matrix import Floats, Mask
from plg.prover.core.support import Unsettled
from plg.prover.core.tuning import DENSE_ENTRIES
from plg.prover.methods.column_generation.features import Features
from plg.prover.methods.column_generation.listing import holding
from plg.prover.methods.column_generation.trees import TreeSearch
from plg.prover.methods.column_generation.tuning import POOL_VARIABLES
from plg.prover.methods.entropy import marginals, tuning
from plg.semantics.checker.linear import Distribution
from plg.semantics.checker.trees import Bags
from plg.semantics.encoding.entropy import EntropyModel
from plg.semantics.encoding.linear import Constraint, indicator
from plg.semantics.errors import TooWide
from plg.semantics.evidence.proofs import Witness
from plg.semantics.language.formulas import Formula, variables_of


class FactorModel:
    """Each inequality is met with `margin` to spare. The fit may raise `TooWide` or `Unsettled`."""

    def __init__(
        self, constraints: Sequence[Constraint], asked: Sequence[Formula], budget: Budget, margin: float = 0
    ) -> None:
        self._constraints = constraints
        rows = [row if row.banned else replace(row, feature=uncancelled(row.feature)) for row in constraints]
        self._features = features = Features(rows, list(map(indicator, asked)))
        self._scope = variables_of([*features.formulas, *features.banned])
        if len(features.rows) > tuning.FACTOR_ROWS or len(self._scope) > POOL_VARIABLES:
            raise TooWide
        self._search = TreeSearch(self._scope, features.formulas, features.banned, budget)
        self._loose = np.isin(np.arange(len(features.rows)), features.loose)
        self._margins = margin * self._loose
        self._fit(margin / 10 or tuning.ENTROPY_ERROR, budget)

    def _move_to(self, factors: Floats, budget: Budget) -> None:
        features, self._factors = self._features, factors
        gains = features.gains(np.append(factors, np.zeros(len(features.features) - len(factors))))
        self._conditionals, log_total = self._search.conditionals(gains, budget)
        self._tables = self._search.joint(self._conditionals)
        self._probabilities = self._search.probabilities(self._tables)
        means, self._sizes = features.means(self._probabilities)
        self._entropy = log_total - float(factors @ means)
        self._value, self._slope = log_total - float(factors @ self._margins), means - self._margins

    def _fit(self, tolerance: float, budget: Budget) -> None:
        self._move_to(np.zeros(len(self._loose)), budget)
        damping = 0.1
        for _ in range(tuning.FACTOR_STEPS):
            # Entropy is never negative, so a value below 0 means that there is no model.
            if not self._value > -1e-6:
                break
            free = ~self._loose | (self._factors > 0) | (self._slope < 0)
            if (abs(self._slope) <= tolerance * self._sizes)[free].all():
                return
            before, value, slope = self._factors, self._value, self._slope
            step = self._step(free, damping, budget)
            for share in (1, 0.3, 0.1, 0.01, 1e-3):
                moved = before + share * step
                self._move_to(np.where(self._loose, np.maximum(moved, 0), moved), budget)
                # Near the end the value changes by less than its rounding, but the slopes still tell.
                change = self._factors - before
                if self._value < value or abs(self._slope @ change) < -(slope @ change) < 1e-9:
                    break
            damping = max(damping / 3, 1e-7) if share == 1 else min(damping * 4, 1)
        raise Unsettled

    def _step(self, free: Mask, damping: float, budget: Budget) -> Floats:
        features, count = self._features, int(free.sum())
        most = DENSE_ENTRIES // (len(self._search.tree.bags) + len(self._scope) + count)
        samples = min(4000 + tuning.FACTOR_SAMPLES * count, most)
        budget.check(samples * (len(self._scope) / 10 + len(features.terms) / 300))
        worlds = self._search.draw(self._conditionals, samples)
        holds = holding(features.formulas, self._scope, worlds)
        values = np.zeros((count, len(worlds)), np.float32)
        row_of = dict(zip(np.flatnonzero(free).tolist(), values, strict=True))
        for (place, formula, _), weight in zip(features.terms, features.term_weights.tolist(), strict=True):
            if place in row_of:
                row_of[place] += np.float32(weight) * holds[formula]
        values -= values.mean(axis=1, keepdims=True)
        budget.check(samples * count**2 / 50_000)
        curvature = (values @ values.T).astype(float) / len(worlds)
        # A row that no sample touches needs its exact size to hold it back.
        sizes, spreads = self._sizes[free], curvature.diagonal()
        curvature[np.diag_indices(count)] += sizes * (damping + (spreads == 0)) + 1e-300
        factors, slope, moving = self._factors[free], self._slope[free], np.ones(count, bool)
        for _ in range(tuning.FACTOR_RELEASES):
            budget.check(50 + count**2 / 50 + count**3 / 40_000)
            step = np.where(moving, 0, -factors)
            step[moving] = -np.linalg.solve(
                curvature[np.ix_(moving, moving)], (slope + curvature @ step)[moving]
            )
            if not (released := moving & self._loose[free] & (factors + step < 0)).any():
                break
            moving &= ~released
        whole = np.zeros(len(free))
        whole[free] = step
        return whole

    def covers(self, formulas: Sequence[Formula]) -> bool:
        return set(self._features.formulas).issuperset(formulas)

    def probability(self, formula: Formula) -> Fraction:
        """Return the formula's probability, or raise `Unsettled` if it is too rare to be told from 0."""
        if formula in self._features.formulas:
            mass = self._probabilities[self._features.formulas.index(formula)]
        else:
            mass = marginals.probability(self._bags, self._tables, formula)
        if mass < tuning.FACTOR_RAREST:
            raise Unsettled
        return Fraction(float(mass))

    @cached_property
    def _bags(self) -> Bags:
        return Bags(self._search.tree)

    @cached_property
    def evidence(self) -> EntropyModel:
        shaping = zip(self._features.rows, self._factors.tolist(), strict=True)
        multipliers = tuple([pair for pair in shaping if abs(pair[1]) > 100 * tuning.ENTROPY_ERROR])
        tables = tuple([tuple(table.tolist()) for table in self._tables])
        return EntropyModel(self._search.tree, tables, multipliers, self._entropy)

    def witness(self) -> Witness:
        """Return the model rounded, and checked. That needs a margin, and no row that is an equation."""
        witness = self._search.witness(self._conditionals)
        if self._search.counters.definitions:
            raise Unsettled
        rounded = Distribution(witness, self._bags)
        if not all(row.is_met_by(rounded.expectation(row.feature), False) for row in self._constraints):
            raise Unsettled
        return witness
