"""Symbolic answers are written as text, LaTeX and sympy objects. A user's name is only ever data."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from plg.prover.queries.symbolic.piecewise import Bound, Case, Conditions, Inequality
from plg.semantics.language import expressions as e
from plg.semantics.language.expressions import expression_text
from plg.semantics.language.notation import number_text


@dataclass(frozen=True)
class Style:
    expression: Callable[[e.Expression], str]
    words: Callable[[str], str]
    symbols: Mapping[str, str]

    def _symbol(self, plain: str) -> str:
        return self.symbols.get(plain, plain)

    def bracketed(self, inside: str, pair: str = "()") -> str:
        return self._symbol(pair[0]) + inside + self._symbol(pair[1])

    def inequality(self, test: Inequality) -> str:
        return f"{self.expression(test.left)} {self._symbol(test.relation)} {self.expression(test.right)}"

    def conditions(self, conditions: Conditions) -> str:
        groups = [self.words(" or ").join(map(self.inequality, group)) for group in conditions]
        if len(groups) > 1:
            groups = [self.bracketed(t) if len(g) > 1 else t for t, g in zip(groups, conditions, strict=True)]
        return self.words(" and ").join(groups)

    def _case(self, case: Case) -> str:
        when = self.conditions(tuple([(test,) for test in case.when]))
        return self.expression(case.value) + (self.words(" if ") + when if when else "")

    def bound(self, bound: Bound) -> str:
        text = ", ".join(map(self._case, bound.cases))
        if len(bound.cases) > 1:
            text = self._symbol("max" if bound.greatest else "min") + self.bracketed(text)
        if bound.otherwise:
            return self.bracketed(text + self.words(" else ") + self.expression(bound.otherwise))
        return text


_ESCAPES = {
    **{letter: "\\" + letter for letter in "#$%&_{}"},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
}


def _latex_name(name: str) -> str:
    if found := re.fullmatch(r"([A-Za-z])([0-9]*)", name):
        return f"{found[1]}_{{{found[2]}}}" if found[2] else name
    return r"\textit{" + name.translate(str.maketrans(_ESCAPES)) + "}"


def _latex(expression: e.Expression, as_factor: bool = False) -> str:
    match expression:
        case e.Parameter(name):
            return _latex_name(name)
        case e.Number(value):
            text = number_text(value)
            return rf"\frac{{{value.numerator}}}{{{value.denominator}}}" if {"/", "e"} & set(text) else text
        case e.Quotient(numerator, denominator):
            return rf"\frac{{{_latex(numerator)}}}{{{_latex(denominator)}}}"
        case e.Product(factors):
            runs = [(_latex(factor, True), len(list(run))) for factor, run in groupby(factors)]
            return r" \, ".join([text if power == 1 else f"{{{text}}}^{{{power}}}" for text, power in runs])
        case e.Negation(operand):
            text = "-" + _latex(operand, True)
        case _:
            first, *rest = e.operands(expression)
            signed = [
                f"- {_latex(x.operand)}" if isinstance(x, e.Negation) else f"+ {_latex(x)}" for x in rest
            ]
            text = " ".join([_latex(first), *signed])
    return rf"\left({text}\right)" if as_factor else text


TEXT = Style(expression_text, str, {})
LATEX = Style(
    _latex,
    lambda words: rf"\text{{{words}}}",
    {">=": r"\ge", "<=": r"\le", "!=": r"\ne", "max": r"\max", "min": r"\min"}
    | {"(": r"\left(", ")": r"\right)", "[": r"\left[", "]": r"\right]"},
)


def _sympy(expression: e.Expression) -> Any:
    import sympy

    def leaf(part: e.Leaf) -> Any:
        if isinstance(part, e.Number):
            return sympy.Rational(part.value.numerator, part.value.denominator)
        assert isinstance(part, e.Parameter)
        return sympy.Symbol(part.name)

    return e.evaluate(expression, leaf)


def sympy_conditions(conditions: Conditions) -> Any:
    import sympy

    def test(inequality: Inequality) -> Any:
        relation = "==" if inequality.relation == "=" else inequality.relation
        return sympy.Rel(_sympy(inequality.left), _sympy(inequality.right), relation)

    return sympy.And(*[sympy.Or(*map(test, group)) for group in conditions])


def sympy_bound(bound: Bound) -> Any:
    """A case that does not apply takes the value of one that always does, or else of `otherwise`."""
    import sympy

    always = [case.value for case in bound.cases if not case.when]
    spare = always[0] if always else bound.otherwise
    unbounded = -sympy.oo if bound.greatest else sympy.oo
    parts = []
    for case in bound.cases:
        when = sympy_conditions(tuple([(test,) for test in case.when]))
        parts.append(
            sympy.Piecewise((_sympy(case.value), when), (_sympy(spare) if spare else unbounded, True))
        )
    return (sympy.Max if bound.greatest else sympy.Min)(*parts, evaluate=False) if parts[1:] else parts[0]
