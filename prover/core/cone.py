"""A cone holds the models of some linear constraints, with checked evidence for all that it says of them."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from itertools import chain
from math import gcd

import numpy as np

from plg.prover.budget import Budget
from plg.prover.core.matrix import Exacts, Mask, Matrix
from plg.prover.core.narrowing import Narrowed, narrowings
from plg.prover.core.support import Support, find_support, propagate, support_within
from plg.prover.core.system import System
from plg.prover.core.tuning import LARGE_ROWS
from plg.semantics.checker.linear import Distribution, PossibleWorlds
from plg.semantics.checker.trees import Bags
from plg.semantics.encoding.linear import Constraint, indicator
from plg.semantics.encoding.sequential_counters import SequentialCounters
from plg.semantics.errors import TooWide
from plg.semantics.evidence.proofs import Exclusion, Multipliers
from plg.semantics.language.formulas import Formula, RandomVariable


class Cone:
    """Building a cone finds its support, or else raises `TooWide`, `Unsettled` or `OutOfBudget`.

    Its constraints are the given ones with wide formulas rewritten, and the definitions that this takes.
    """

    def __init__(
        self, system: System, counters: SequentialCounters, budget: Budget, wider: Cone | None = None
    ) -> None:
        self.system, self.counters = system, counters
        with np.errstate(all="ignore"):
            self.support: Support = (
                support_within(wider.support, system.matrix, len(wider.system.stated), budget)
                if wider
                else find_support(system.matrix, budget, centred=system.matrix.height >= LARGE_ROWS)
            )

    @staticmethod
    def of(
        constraints: Sequence[Constraint],
        asked: Iterable[Formula],
        budget: Budget,
        first: Narrowed | None = None,
    ) -> Cone:
        """Return a cone in which the asked formulas have probabilities too. A known tree is tried `first`."""
        for counters, narrow, tree in chain(
            [first] if first else [], narrowings(constraints, list(asked), budget)
        ):
            budget.check(300 + 20 * (len(narrow) + len(tree.bags)))
            with suppress(TooWide):
                return Cone(System(narrow, Bags(tree)), counters, budget)
        raise TooWide

    def covers(self, formulas: Iterable[Formula]) -> bool:
        """Return whether these could have been among the asked formulas."""
        narrow = map(self.counters.known, formulas)
        return all(formula and self.system.bags.find(formula.variables) is not None for formula in narrow)

    def restricted(self, more: Iterable[Constraint], budget: Budget) -> Cone:
        """Return the cone with more constraints, over formulas that it covers, and the same cells."""
        if not (narrow := [self.counters.constraint(constraint) for constraint in more]):
            return self
        budget.check(200 + 15 * len(narrow))
        system = self.system.extended(narrow)
        budget.check(len(system.matrix.rows) / 10)
        return Cone(system, self.counters, budget, self)

    @property
    def possible_cells(self) -> Mask:
        return self.support.alive[: self.system.cells]

    def truth(self, formula: Formula) -> tuple[slice, Mask]:
        return self.system.truth(self.counters.formula(formula))

    def cells_of(self, formula: Formula) -> Mask:
        """Return the cells in which a formula holds, in one bag that holds it."""
        cells, holds = self.truth(formula)
        mask = np.zeros(self.system.cells, bool)
        mask[cells] = holds
        return mask

    def allows(self, formula: Formula) -> bool:
        """Return whether some model makes the formula possible."""
        cells, holds = self.truth(formula)
        return bool((holds & self.support.alive[cells]).any())

    def values_left(self, variable: RandomVariable, among: Mask) -> int:
        """Return how many values the variable takes in the worlds that the given cells make up."""
        if (bag := self.system.bags.find((variable,))) is None:
            return variable.size
        cells = among[self.system.starts[bag] : self.system.starts[bag + 1]]
        return len(set(self.system.cells_to(bag, (variable,))[cells].tolist()))

    def given(self, formulas: Iterable[Formula], budget: Budget) -> Mask:
        """Return the cells of the possible worlds in which the formulas all hold."""
        alive = self.support.alive.copy()
        for formula in formulas:
            cells, holds = self.truth(formula)
            alive[cells] &= holds
        propagate(self.system.agreement, alive, budget)
        return alive[: self.system.cells]

    @cached_property
    def unmet(self) -> int | None:
        """Return the position of a strict constraint that no point meets, or -1 if there is no point."""
        system, alive = self.system, self.support.alive
        if not self.possible_cells.any():
            return -1
        slack_of = {system.stated[row]: system.cells + slack for slack, row in enumerate(system.slack_rows)}
        everything = self.possible_cells.all()
        for index, constraint in enumerate(system.constraints):
            if not constraint.strict:
                continue
            if index in slack_of:
                met = alive[slack_of[index]]
            elif everything:
                met = any(constraint.feature.factors[0].table)
            else:
                met = self.allows(constraint.feature.terms[0][0])
            if not met:
                return index
        return None

    @property
    def consistent(self) -> bool:
        return self.unmet is None

    @cached_property
    def model(self) -> Distribution:
        """Return a checked model of a consistent cone, in which all that can be possible is."""
        model = Distribution(self.system.witness(self.support.weights), self.system.bags)
        model.check(self.system.constraints)
        return model

    @cached_property
    def exclusion(self) -> Exclusion:
        """Return multipliers that exclude every impossible world, or show that there is no model."""
        multipliers = dict(self.multipliers(self.support.multipliers, 1))
        if self.unmet is not None and self.unmet >= 0 and self.unmet not in multipliers:
            # The others lose at least 1 in each world where this condition holds.
            multipliers[self.unmet] = 1 / self.system.constraints[self.unmet].feature.terms[0][1]
        unit = Fraction(gcd(*[m.numerator for m in multipliers.values()]) or 1)
        return Exclusion(self.system.tree, tuple([(index, m / unit) for index, m in multipliers.items()]))

    @cached_property
    def worlds(self) -> PossibleWorlds:
        return PossibleWorlds(self.system.constraints, self.exclusion, self.system.bags)

    def multipliers(self, of_rows: Exacts, denominator: int) -> Multipliers:
        """Return the multipliers of the constraints, from those of the matrix's exact rows."""
        system = self.system
        rows = np.flatnonzero(of_rows[: len(system.stated)] != 0).tolist()
        pairs = zip(rows, of_rows[rows] * system.matrix.scales[rows], strict=True)
        return tuple([(system.stated[row], Fraction(whole, denominator)) for row, whole in pairs])

    @cached_property
    def live_rows(self) -> Mask:
        return self.system.matrix.rows_meeting(self.support.alive)

    @cached_property
    def live_matrix(self) -> Matrix:
        """Return the matrix without the columns that are always 0."""
        return self.system.matrix.part(self.live_rows, self.support.alive)

    def live_row(self, formula: Formula) -> Matrix:
        return self.system.row(indicator(self.counters.formula(formula))).part(columns=self.support.alive)
