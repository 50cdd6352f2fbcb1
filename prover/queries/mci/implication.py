"""What implies what under the hard theory: in every world that it leaves possible."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from plg.prover.budget import Budget
from plg.prover.core.matrix import Indices, Mask
from plg.prover.core.parts import Part
from plg.prover.methods.defaults.questions import is_narrow_part
from plg.prover.methods.nonlinear.problem import most_possible
from plg.semantics.defaults.candidates import Candidate
from plg.semantics.defaults.classes import Inheritance
from plg.semantics.defaults.logic import Logic
from plg.semantics.encoding.factoring import program_of
from plg.semantics.errors import GaveUp
from plg.semantics.language.expressions import Probability
from plg.semantics.language.formulas import Formula, RandomVariable, conjuncts, negate
from plg.semantics.language.theory import Theory
from plg.semantics.language.worlds import cell_values

if TYPE_CHECKING:
    from plg.prover.core.sat import Sat


class Implications(Logic):
    """Answers for the given formulas and for the variables that they or the part mention.

    Conjunctions are taken apart, so a long condition needs no table of its own.
    """

    def __init__(self, part: Part, formulas: Iterable[Formula], budget: Budget) -> None:
        if not is_narrow_part(part):
            from plg.prover.methods.defaults.supports import as_facts

            with suppress(GaveUp):
                part = part.kept(as_facts, budget) or part
        needed = program_of(part.nonlinear, part.background, (), None, budget.check)[0].formulas
        asked = dict.fromkeys(each for formula in formulas for each in conjuncts(formula))
        self._cone = most_possible(part, part.cone([*asked, *needed], budget)[0], budget)
        self._budget = budget
        self._worlds: dict[Formula, Mask] = {}
        self._failures: dict[Formula, Indices] = {}

    def _given(self, formula: Formula) -> Mask:
        if formula not in self._worlds:
            self._worlds[formula] = self._cone.given(conjuncts(formula), self._budget)
        return self._worlds[formula]

    def possible(self, formula: Formula) -> bool:
        return bool(self._given(formula).any())

    def implies(self, premise: Formula, conclusion: Formula) -> bool:
        return not self._given(premise)[self._failing(conclusion)].any()

    def implications(self, formulas: Sequence[Formula]) -> list[list[int]]:
        failing = list(map(self._failing, formulas))
        cells, owners = np.concatenate(failing), np.repeat(np.arange(len(failing)), [*map(len, failing)])
        found = []
        for each in formulas:
            self._budget.check(20 + len(cells) / 100)
            failures = np.bincount(owners[self._given(each)[cells]], minlength=len(formulas))
            found.append(np.flatnonzero(failures == 0).tolist())
        return found

    def _failing(self, formula: Formula) -> Indices:
        if formula not in self._failures:
            truths = [self._cone.truth(negate(each)) for each in conjuncts(formula)]
            cells = [bag.start + np.flatnonzero(fails) for bag, fails in truths]
            self._failures[formula] = np.concatenate([np.zeros(0, np.intp), *cells])
        return self._failures[formula]

    def same_question(self, one: Formula, other: Formula) -> bool:
        """Neither formula need have been given."""
        if one in (other, negate(other)):
            return True
        if self._cone.covers(each for f in (one, other) for each in (*conjuncts(f), *conjuncts(negate(f)))):
            return super().same_question(one, other)
        differ = self._sat.literal(one ^ other)
        return not (self._sat.satisfiable([differ]) and self._sat.satisfiable([-differ]))

    @cached_property
    def _sat(self) -> Sat:
        """A solver whose models are the possible worlds."""
        from plg.prover.core.sat import Sat

        sat, system = Sat(self._budget), self._cone.system
        for cell in np.flatnonzero(~self._cone.possible_cells).tolist():
            bag = system.columns[0][cell]
            scope = system.tree.bags[bag]
            values = zip(scope, cell_values(scope, cell - int(system.starts[bag])), strict=True)
            sat.add([-sat.literal(variable.outcomes[value]) for variable, value in values])
        return sat

    def settles(self, premise: Formula, variable: RandomVariable) -> bool:
        return self._cone.values_left(variable, self._given(premise)) <= 1


def inheritance_in(
    term: Probability, theory: Theory, part: Part, defaults: Sequence[Candidate], budget: Budget
) -> Inheritance:
    return Inheritance(
        term, theory, part.statements, defaults, lambda asked, _: Implications(part, asked, budget)
    )
