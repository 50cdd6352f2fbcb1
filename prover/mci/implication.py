"""What implies what under the hard theory: in every world that it leaves possible."""

from collections.abc import Iterable

from plg.prover.budget import Deadline
from plg.prover.core.matrix import Mask
from plg.prover.independence.problem import most_possible
from plg.prover.mci.defaults import is_narrow_part
from plg.prover.parts import Part
from plg.semantics.factoring import program_of
from plg.semantics.formulas import Formula, RandomVariable, conjuncts, negate


class Implications:
    """Answers for the given formulas and for the variables that they or the part mention.

    Conjunctions are taken apart, so a long condition needs no table of its own.
    """

    def __init__(self, part: Part, formulas: Iterable[Formula], deadline: Deadline) -> None:
        if not is_narrow_part(part):
            from plg.prover.mci.supports import as_facts

            part = as_facts(part, deadline.share(0.5)) or part
        needed = program_of(part.nonlinear, part.background, (), None, deadline.check)[0].formulas
        asked = dict.fromkeys(each for formula in formulas for each in conjuncts(formula))
        self._cone = most_possible(part, part.cone([*asked, *needed], deadline)[0], deadline)
        self._deadline = deadline
        self._worlds: dict[Formula, Mask] = {}

    def _given(self, formula: Formula) -> Mask:
        if formula not in self._worlds:
            self._worlds[formula] = self._cone.given(conjuncts(formula), self._deadline)
        return self._worlds[formula]

    def possible(self, formula: Formula) -> bool:
        return bool(self._given(formula).any())

    def implies(self, premise: Formula, conclusion: Formula) -> bool:
        worlds = self._given(premise)
        return not any(self._cone.allows(negate(each), among=worlds) for each in conjuncts(conclusion))

    def equivalent(self, one: Formula, other: Formula) -> bool:
        return one == other or (self.implies(one, other) and self.implies(other, one))

    def settles(self, premise: Formula, variable: RandomVariable) -> bool:
        return self._cone.values_left(variable, self._given(premise)) <= 1
