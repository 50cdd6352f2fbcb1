"""Judges a symbolic answer at given parameter values, exactly, with z3 over explicit worlds."""

import operator
from fractions import Fraction

import z3
from drawn_models import all_worlds, holds

from plg.semantics.language.expressions import Number, Parameter, evaluate, probabilities
from plg.semantics.language.formulas import TRUE
from plg.semantics.language.statements import Fact, mentioned

COMPARE = {"=": operator.eq, "<=": operator.le, ">=": operator.ge, "<": operator.lt, ">": operator.gt}


class Oracle:
    """For statements and queries that are linear in terms with one condition."""

    def __init__(self, theory, query, values):
        variables = list(dict.fromkeys([*theory.vocabulary, *mentioned(query)]))
        self._worlds = [(world, z3.Real(f"w{n}")) for n, world in enumerate(all_worlds(variables))]
        self._query, self._values, self._solver = query, values, z3.Solver()
        self._solver.add(self._mass(TRUE) > 0, *[mass >= 0 for _, mass in self._worlds])
        for claim in [statement.claim for statement in theory.statements]:
            if isinstance(claim, Fact):
                self._solver.add(self._mass(~claim.formula) == 0)
                continue
            for left, relation, right in claim.links:
                condition = self._condition(left, right)
                self._solver.add(self._mass(condition) > 0)
                self._solver.add(
                    COMPARE[relation](self._scaled(left, condition), self._scaled(right, condition))
                )

    def _mass(self, *formulas):
        masses = [mass for world, mass in self._worlds if all(holds(f, world) for f in formulas)]
        return z3.Sum([z3.RealVal(0), *masses])

    @staticmethod
    def _condition(*sides):
        (condition,) = {term.condition for term in probabilities(*sides)} or {TRUE}
        return condition

    def _scaled(self, expression, condition):
        """The expression times its condition's mass. Being affine, it is fixed by a few of its values."""

        def value(chosen):
            def leaf(x):
                if isinstance(x, Parameter):
                    return Fraction(self._values[x.name])
                return x.value if isinstance(x, Number) else Fraction(x == chosen)

            return evaluate(expression, leaf)

        parts = [(value(t) - value(None), self._mass(t.event, condition)) for t in probabilities(expression)]
        return z3.Sum(
            [z3.RealVal(weight) * mass for weight, mass in [*parts, (value(None), self._mass(condition))]]
        )

    def _possible(self, *constraints):
        return self._solver.check(*constraints) == z3.sat

    def confirm(self, evaluation):
        assert evaluation.consistent == self._possible()
        condition = self._condition(self._query)
        self._solver.add(self._mass(condition) == 1)
        assert (evaluation.lower is not None) == self._possible()
        if evaluation.lower is not None:
            value, tiny = self._scaled(self._query, condition), Fraction(1, 10**12)
            assert not self._possible(value < z3.RealVal(evaluation.lower))
            assert not self._possible(value > z3.RealVal(evaluation.upper))
            assert self._possible(value < z3.RealVal(evaluation.lower + tiny))
            assert self._possible(value > z3.RealVal(evaluation.upper - tiny))
