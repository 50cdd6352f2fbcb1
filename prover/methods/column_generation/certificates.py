"""Multipliers that suit the pool's worlds prove a bound once it is shown that they suit every world.

Only the statements with a multiplier take part, so a tree often fits although none fits the whole theory.
"""

from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from plg.prover.budget import Budget
from plg.prover.core.matrix import Indices
from plg.prover.core.narrowing import frame_of, narrowings
from plg.prover.core.parts import Part
from plg.prover.methods.column_generation import tuning
from plg.prover.methods.column_generation.listing import holding
from plg.prover.methods.column_generation.pool import Pool
from plg.prover.methods.column_generation.splitting import divided
from plg.prover.methods.column_generation.trees import TreeSearch
from plg.semantics.checker.extensions.cases import check_cases, margin
from plg.semantics.checker.linear import PossibleWorlds
from plg.semantics.encoding.linear import Ratio
from plg.semantics.errors import TooWide
from plg.semantics.evidence.cases import UNSET, CaseBound
from plg.semantics.evidence.proofs import Certificate, Exclusion, LinearBound
from plg.semantics.language.formulas import variables_of


class Trial(NamedTuple):
    proof: LinearBound | CaseBound | None
    losing: Indices  # where there is no proof, worlds in which the bets lose or all but lose


class Certifier:
    """This tries to prove that a ratio is at least `bound`, with a multiplier for each of the pool's rows."""

    def __init__(
        self,
        part: Part,
        pool: Pool,
        ratio: Ratio,
        upper: bool,
        multipliers: Sequence[Fraction],
        bound: Fraction,
    ) -> None:
        self._pool, self._ratio, self._upper, self._bound = pool, ratio, upper, bound
        multiplier_of = {
            id(row): multiplier for row, multiplier in zip(pool.rows, multipliers, strict=True) if multiplier
        }
        sources = {id(row.source) for row in pool.rows if id(row) in multiplier_of}
        sources |= {id(fact.source) for fact in pool.facts}
        self._part = Part(statement for statement in part.statements if id(statement) in sources)
        constraints = self._part.constraints
        self._multipliers = tuple(
            [(i, multiplier_of[id(c)]) for i, c in enumerate(constraints) if id(c) in multiplier_of]
        )
        self._gain = margin(constraints, ratio, self._multipliers, bound)
        self._banned = [formula for constraint in constraints if (formula := constraint.banned)]

    def tried(self, budget: Budget) -> Trial:
        """Return a proof or losing worlds, or raise `TooWide` if neither a tree nor cases can tell."""
        with suppress(TooWide):
            return self._on_a_tree(budget)
        return self._by_cases(budget)

    def _on_a_tree(self, budget: Budget) -> Trial:
        constraints, scope = self._part.constraints, self._pool.scope
        found = next(narrowings(constraints, self._ratio.formulas, budget, merged=False), None)
        if found is None:
            raise TooWide
        formulas = [formula for formula, _ in self._gain.terms]
        losses = np.array([-float(weight) for _, weight in self._gain.terms])
        worlds = TreeSearch(scope, formulas, self._banned, budget).best(losses, tuning.CHAINS, budget)
        lost = losses @ holding(formulas, scope, worlds) / (abs(losses).max(initial=0) or 1)
        if lost.max(initial=0) < tuning.TIED:
            bans = tuple([(index, c.ban[1]) for index, c in enumerate(found.constraints) if c.ban])
            certificate = Certificate(Exclusion(found.tree, bans), self._multipliers, self._bound)
            # Floats cannot tell a tie from a tiny loss, so the least gain is found again exactly.
            possible = PossibleWorlds(found.constraints, certificate.exclusion)
            if possible.proves(found.counters.ratio(self._ratio), self._multipliers, self._bound):
                frame = frame_of(self._part.statements, self._ratio.formulas, found.counters)
                return Trial(LinearBound(frame, self._upper, certificate, None), worlds[:0])
        return Trial(None, worlds[lost > -tuning.TIED])

    def _by_cases(self, budget: Budget) -> Trial:
        pool = self._pool
        scope = variables_of([*self._banned, *(formula for formula, _ in self._gain.terms)])
        splits, losing = divided(self._gain, self._banned, scope, budget)
        losing = losing[:: 1 + len(losing) // tuning.CHAINS]
        worlds = np.random.default_rng(0).choice(pool.worlds, len(losing))
        columns = list(map(pool.scope.index, scope))
        worlds[:, columns] = np.where(losing == UNSET, worlds[:, columns], losing)
        if not splits:
            return Trial(None, worlds)
        proof = CaseBound(self._part.statements, self._upper, self._multipliers, self._bound, scope, splits)
        check_cases(proof, self._ratio)
        return Trial(proof, worlds)
