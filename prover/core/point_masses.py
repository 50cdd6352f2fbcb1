"""Whether one world, made certain, is a model of some linear statements.

Without any one of its statements, a long clash such as the lottery's often has a model of this kind. One SAT
solver finds them all, where each would otherwise take a numerical search.
"""

from collections.abc import Iterable, Sequence
from itertools import product

from plg.prover.budget import Budget
from plg.prover.core.sat import Sat
from plg.semantics.checker.claims import RELATIONS
from plg.semantics.encoding.linear import linear_part
from plg.semantics.language.statements import Statement

_MOST_TERMS = 6  # A constraint takes a clause for each way in which its terms can be true or false.


class PointMasses:
    def __init__(self, statements: Sequence[Statement], budget: Budget) -> None:
        self._sat = Sat(budget)
        self._selectors = {id(statement): self._selector(statement) for statement in statements}

    def _selector(self, statement: Statement) -> int:
        """Return a literal that is true only in worlds that meet the statement."""
        sat, (constraints, is_linear) = self._sat, linear_part(statement)
        selector = sat.fresh()
        if not is_linear or any(len(each.feature.terms) > _MOST_TERMS for each in constraints):
            sat.add([-selector])
            return selector
        for constraint in constraints:
            terms = [(sat.literal(formula), weight) for formula, weight in constraint.feature.terms]
            for truths in product((False, True), repeat=len(terms)):
                cases = list(zip(terms, truths, strict=True))
                if not RELATIONS[constraint.relation](sum(weight for (_, weight), on in cases if on), 0):
                    sat.add([-selector, *(-literal if on else literal for (literal, _), on in cases)])
        return selector

    def meet(self, statements: Iterable[Statement]) -> bool:
        return self._sat.satisfiable([self._selectors[id(statement)] for statement in statements])
