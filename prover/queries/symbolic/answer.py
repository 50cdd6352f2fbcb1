"""A symbolic answer is frozen data. Its text, LaTeX and sympy forms are all made from that data."""

import operator
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

from plg.prover.queries.symbolic import printing
from plg.prover.queries.symbolic.piecewise import Bound, Conditions, Inequality
from plg.semantics.checker.claims import RELATIONS
from plg.semantics.errors import InputError
from plg.semantics.evidence.answers import Evidence
from plg.semantics.language.expressions import Expression, Leaf, Number, Parameter, evaluate

COMPARE = RELATIONS | {"!=": operator.ne}


class Evaluation(NamedTuple):
    """The ends are None when the theory is inconsistent, or the query has no value."""

    consistent: bool
    lower: Fraction | None = None
    upper: Fraction | None = None


@dataclass(frozen=True)
class SymbolicBounds(Evidence):
    """These are an expression's infimum and supremum, at all parameter values that meet the conditions."""

    expression: Expression
    parameters: tuple[Parameter, ...]  # those that the statements or the query use
    assumptions: Conditions  # declared ranges, [0, 1] for a probability, and no division by 0
    consistent_when: Conditions
    defined_when: Conditions  # beyond consistency: the query's condition is possible
    lower_bound: Bound | None  # None when the query never has a value
    upper_bound: Bound | None
    valid_when: Conditions = ()  # if any, they imply the others, and elsewhere the answer is not known
    notes: tuple[str, ...] = ()

    def evaluate(self, values: Mapping[str, Fraction | int]) -> Evaluation:
        """Return the exact answer at these values of the parameters."""
        if missing := [parameter.name for parameter in self.parameters if parameter.name not in values]:
            raise InputError(
                f"there is no value for {', '.join(missing)}", None, "give one for each parameter"
            )

        def leaf(part: Leaf) -> Fraction:
            assert isinstance(part, Number | Parameter)
            return part.value if isinstance(part, Number) else Fraction(values[part.name])

        def holds(test: Inequality) -> bool:
            return bool(COMPARE[test.relation](evaluate(test.left, leaf), evaluate(test.right, leaf)))

        def failing(conditions: Conditions) -> Conditions:
            return tuple([group for group in conditions if not any(map(holds, group))])

        def end(bound: Bound) -> Fraction:
            found = [case.value for case in bound.cases if all(map(holds, case.when))]
            found = found or [value for value in [bound.otherwise] if value]
            result: Fraction = (max if bound.greatest else min)(evaluate(value, leaf) for value in found)
            return result

        if broken := failing(self.assumptions):
            raise InputError(f"these values are out of range: they break {printing.TEXT.conditions(broken)}")
        if failing(self.consistent_when):
            return Evaluation(False)
        if failing(self.defined_when) or not self.lower_bound or not self.upper_bound:
            return Evaluation(True)
        if broken := failing(self.valid_when):
            raise InputError(
                f"this answer holds only for {printing.TEXT.conditions(broken)}", None, "use --set"
            )
        return Evaluation(True, end(self.lower_bound), end(self.upper_bound))

    def _written(self, style: printing.Style) -> str:
        if not self.lower_bound or not self.upper_bound:
            return style.words("undefined")
        lower, upper = style.bound(self.lower_bound), style.bound(self.upper_bound)
        text = lower if lower == upper else style.bracketed(f"{lower}, {upper}", "[]")
        if self.valid_when:
            return text + style.words(", at least where ") + style.conditions(self.valid_when)
        given = self.consistent_when + self.defined_when
        return text + (style.words(", given ") + style.conditions(given) if given else "")

    @property
    def text(self) -> str:
        return self._written(printing.TEXT)

    @property
    def latex(self) -> str:
        """This is for math mode."""
        return self._written(printing.LATEX)

    @cached_property
    def lower(self) -> Any:
        """This is a sympy expression in `Symbol(name)` for each parameter, or None."""
        return self.lower_bound and printing.sympy_bound(self.lower_bound)

    @cached_property
    def upper(self) -> Any:
        return self.upper_bound and printing.sympy_bound(self.upper_bound)

    @cached_property
    def conditions(self) -> Any:
        """This sympy condition says where, under the assumptions, the bounds apply."""
        return printing.sympy_conditions(self.valid_when or self.consistent_when + self.defined_when)

    def as_dict(self) -> dict[str, str]:
        """Return what `--json` prints for it."""
        record = {"text": self.text, "latex": self.latex}
        for name, bound in (("lower", self.lower_bound), ("upper", self.upper_bound)):
            record |= {name: printing.TEXT.bound(bound)} if bound else {}
        for name in ("assumptions", "consistent_when", "defined_when", "valid_when"):
            record |= {name: printing.TEXT.conditions(found)} if (found := getattr(self, name)) else {}
        return record

    def __str__(self) -> str:
        return self.text
