"""Arithmetic over probabilities."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from operator import add, mul
from typing import Any

from plg.semantics.language.formulas import TRUE, Formula, negate


@dataclass(frozen=True)
class Expression:
    def __str__(self) -> str:
        from plg.semantics.language.notation import expression_text

        return expression_text(self)


@dataclass(frozen=True)
class Number(Expression):
    value: Fraction


@dataclass(frozen=True)
class Parameter(Expression):
    """A symbol for a number, with the range that its declaration gives, if any."""

    name: str
    lower: Fraction | None = None
    upper: Fraction | None = None


@dataclass(frozen=True)
class Probability(Expression):
    event: Formula
    condition: Formula = TRUE

    @property
    def complement(self) -> Probability:
        return Probability(negate(self.event), self.condition)


@dataclass(frozen=True)
class Negation(Expression):
    operand: Expression


@dataclass(frozen=True)
class Sum(Expression):
    """`a - b` is `Sum((a, Negation(b)))`."""

    terms: tuple[Expression, ...]


@dataclass(frozen=True)
class Product(Expression):
    factors: tuple[Expression, ...]


@dataclass(frozen=True)
class Quotient(Expression):
    numerator: Expression
    denominator: Expression


Leaf = Number | Parameter | Probability


def operands(expression: Expression) -> tuple[Expression, ...]:
    match expression:
        case Negation(operand):
            return (operand,)
        case Sum(parts) | Product(parts):
            return parts
        case Quotient(numerator, denominator):
            return numerator, denominator
    return ()


def leaves(expression: Expression) -> Iterator[Leaf]:
    if isinstance(expression, Leaf):
        yield expression
    for operand in operands(expression):
        yield from leaves(operand)


def probabilities(*expressions: Expression) -> tuple[Probability, ...]:
    """The distinct `P(...)` terms, in order."""
    found: list[Probability] = []
    for expression in expressions:
        if isinstance(expression, Probability):
            found.append(expression)
        elif not isinstance(expression, Number):
            found += probabilities(*operands(expression))
    return tuple(dict.fromkeys(found) if len(found) > 1 else found)


def evaluate(expression: Expression, value_of: Callable[[Leaf], Any]) -> Any:
    """Work out an expression in any type that has `+`, `*`, `/` and unary `-`."""
    if isinstance(expression, Leaf):
        return value_of(expression)
    values = [evaluate(operand, value_of) for operand in operands(expression)]
    if isinstance(expression, Negation):
        return -values[0]
    if isinstance(expression, Quotient):
        return values[0] / values[1]
    return reduce(add if isinstance(expression, Sum) else mul, values)


def substitute(expression: Expression, replacement: Callable[[Leaf], Expression]) -> Expression:
    if isinstance(expression, Leaf):
        return replacement(expression)
    parts = tuple(substitute(operand, replacement) for operand in operands(expression))
    kind: Callable[..., Expression] = type(expression)
    return kind(parts) if isinstance(expression, Sum | Product) else kind(*parts)
