"""A log-linear distribution is proportional to `exp(score)`, where each true formula adds its gain.

Sums pass up a junction tree, and worlds are drawn on the way down. A cell costs a few additions here, so
these tables can be far larger than those of a cone. With large gains the draws are the best worlds.
"""

from collections.abc import Sequence

import numpy as np

from plg.prover.budget import Budget
from plg.prover.core.matrix import Floats, Indices, Mask
from plg.prover.core.narrowing import narrowings
from plg.prover.core.tables import cells_in, truth_array
from plg.prover.methods.column_generation import tuning
from plg.semantics.checker.trees import Bags
from plg.semantics.encoding.linear import impossible
from plg.semantics.errors import TooWide
from plg.semantics.evidence.proofs import JunctionTree, Witness
from plg.semantics.language.formulas import Formula, Scope
from plg.semantics.language.worlds import cell_count, strides


class _Table:
    """This scores a bag's cells, with a row for each cell of the separator and a column for the rest."""

    def __init__(self, separator: Scope, rest: Scope, formulas: dict[int, Formula]) -> None:
        self.separator, self.rest = separator, rest
        scope = separator + rest
        # A formula is a short sum of products of one function of each half, so one matrix product adds all.
        halves = scope[: len(scope) // 2], scope[len(scope) // 2 :]
        lefts: list[Floats | Mask] = [np.zeros((0, cell_count(halves[0])))]
        rights: list[Floats | Mask] = [np.zeros((0, cell_count(halves[1])))]
        owners = []
        for owner, formula in formulas.items():
            above, below = (cells_in(half, formula.variables) for half in halves)
            offsets = np.flatnonzero(np.bincount(above))[:, None]
            lefts.append(above == offsets)
            rights.append(truth_array(formula)[offsets + below])
            owners += [owner] * len(offsets)
        self._left, self._right = np.concatenate(lefts).T, np.concatenate(rights)
        self._owners = np.array(owners, np.intp)

    def scores(self, gains: Floats) -> Floats:
        scores: Floats = (self._left * gains[self._owners]) @ self._right
        return scores.reshape(cell_count(self.separator), -1)

    def add_masses(self, weights: Floats, masses: Floats) -> None:
        """Add to the masses the weight of the cells in which each formula holds."""
        halves = weights.reshape(len(self._left), -1)
        np.add.at(masses, self._owners, ((self._left.T @ halves) * self._right).sum(axis=1))


class TreeSearch:
    """A gain is given for each of the formulas. The search raises `TooWide` when no tree fits."""

    def __init__(
        self, scope: Scope, formulas: Sequence[Formula], banned: Sequence[Formula], budget: Budget
    ) -> None:
        self._scope, self._random = scope, np.random.default_rng(0)
        found = next(narrowings(list(map(impossible, banned)), formulas, budget, merged=False), None)
        if found is None:
            raise TooWide
        bags, parents = Bags(found.tree), found.tree.parents
        self.counters, self._count = found.counters, len(formulas)
        narrow = [*map(found.counters.formula, formulas), *(c.feature.terms[0][0] for c in found.constraints)]
        homes: list[dict[int, Formula]] = [{} for _ in parents]
        for owner, formula in enumerate(narrow):
            homes[bags.holding(formula.variables)][owner] = formula
        self._work = 80 * len(parents) + sum(map(cell_count, found.tree.bags)) / 20
        budget.check(self._work + 50 * len(narrow))
        self._tables = [
            _Table(separator, tuple(v for v in bag if v not in separator), home)
            for bag, separator, home in zip(found.tree.bags, bags.separators, homes, strict=True)
        ]
        self.tree = JunctionTree(tuple([table.separator + table.rest for table in self._tables]), parents)
        self._bans = np.zeros(len(found.constraints))
        is_ban = np.append(np.zeros(len(formulas)), self._bans + 1)
        self._barred = [np.where(table.scores(is_ban) > 0, -np.inf, 0) for table in self._tables]
        self._downward = [
            cells_in(self.tree.bags[parent], table.separator)
            for table, parent in zip(self._tables[1:], parents[1:], strict=True)
        ]

    def conditionals(self, gains: Floats, budget: Budget) -> tuple[list[Floats], float]:
        """Return each bag's probabilities given its separator, and the log of the sum of `exp(score)`."""
        gains = np.append(gains, self._bans)
        budget.check(self._work)
        tables = [
            table.scores(gains) + barred for table, barred in zip(self._tables, self._barred, strict=True)
        ]
        for bag in reversed(range(len(tables))):
            top = np.maximum(tables[bag].max(axis=1, keepdims=True), -1e300)
            weights = np.exp(tables[bag] - top)
            totals = weights.sum(axis=1, keepdims=True)
            tables[bag] = weights / np.maximum(totals, 1)
            with np.errstate(divide="ignore"):
                message = (top + np.log(totals))[:, 0]
            if bag:
                above = tables[self.tree.parents[bag]]
                above += message[self._downward[bag - 1]].reshape(above.shape)
        return tables, float(message[0])

    def joint(self, conditionals: Sequence[Floats]) -> list[Floats]:
        """Return the probability of each cell of each bag."""
        tables = [conditionals[0].ravel()]
        for table, parent, cells in zip(conditionals[1:], self.tree.parents[1:], self._downward, strict=True):
            tables.append((table * np.bincount(cells, tables[parent], len(table))[:, None]).ravel())
        return tables

    def probabilities(self, joint: Sequence[Floats]) -> Floats:
        """Return the probability of each formula."""
        found = np.zeros(self._count + len(self._bans))
        for table, weights in zip(self._tables, joint, strict=True):
            table.add_masses(weights, found)
        return found[: self._count]

    def witness(self, conditionals: Sequence[Floats]) -> Witness:
        """Return whole weights that agree exactly, by sharing out each separator cell among those below."""
        tables: list[Indices] = []
        for bag, table in enumerate(conditionals):
            shares = np.zeros(len(table), np.intp)
            if bag:
                np.add.at(shares, self._downward[bag - 1], tables[self.tree.parents[bag]])
            else:
                shares[0] = 1 << 50
            whole = (table * shares[:, None]).astype(np.intp)
            whole[np.arange(len(table)), table.argmax(axis=1)] += shares - whole.sum(axis=1)
            tables.append(whole.ravel())
        listed = [tuple([(cell, w) for cell, w in enumerate(table.tolist()) if w]) for table in tables]
        return Witness(self.tree, tuple(listed))

    def draw(self, conditionals: Sequence[Floats], count: int) -> Indices:
        """Draw worlds, or none if none is possible. A variable that no formula mentions is uniform."""
        count *= bool(conditionals[0].any())
        values = {variable: self._random.integers(variable.size, size=count) for variable in self._scope}
        for table, shares in zip(self._tables, conditionals, strict=True):
            rows = np.zeros(count, np.intp)
            for variable, step in strides(table.separator).items():
                rows += values[variable] * step
            ends = np.minimum(shares.cumsum(axis=1), 1) + np.arange(len(shares))[:, None]
            cells = np.searchsorted(ends.ravel(), rows + self._random.random(count), side="right")
            values |= {v: cells // step % v.size for v, step in strides(table.rest).items()}
        return np.array([values[v] for v in self._scope], np.intp).reshape(len(self._scope), count).T

    def sample(self, gains: Floats, starts: Indices, budget: Budget) -> Indices:
        return self.draw(self.conditionals(gains, budget)[0], len(starts))

    def climb(self, gains: Floats, starts: Indices, budget: Budget) -> Indices:
        return self.best(gains, len(starts), budget)

    def best(self, gains: Floats, count: int, budget: Budget) -> Indices:
        """Return the best worlds, and others that are nearly as good and differ from them."""
        size, count = abs(gains).max(initial=0) or 1, count // len(tuning.HEATS)
        tables = (self.conditionals(gains / (heat * size), budget)[0] for heat in tuning.HEATS)
        return np.concatenate([self.draw(each, count) for each in tables])
