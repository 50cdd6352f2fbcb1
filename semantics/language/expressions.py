"""This module defines arithmetic over probabilities."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from operator import add, mul
from typing import Any

from plg.semantics.language.formulas import NO_NAMES, TRUE, Formula, Names, condition_text, event_text, negate
from plg.semantics.language.notation import name_text, number_text
from plg.semantics.limits import POWER_FACTORS


@dataclass(frozen=True)
class Expression:
    def __str__(self) -> str:
        return expression_text(self)


@dataclass(frozen=True)
class Number(Expression):
    value: Fraction


@dataclass(frozen=True)
class Parameter(Expression):
    """A parameter is a symbol for a number, with the range that its declaration gives, if any."""

    name: str
    lower: Fraction | None = None
    upper: Fraction | None = None
    is_interval: bool = False  # answers span its range, and are not formulas in it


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


def expectation(numbers: Mapping[Formula, Fraction], condition: Formula) -> Expression:
    """Return the sum of each outcome's number times its probability."""
    weighty = {outcome: number for outcome, number in numbers.items() if number} or numbers
    terms = [
        Product((Number(number), Probability(outcome, condition))) for outcome, number in weighty.items()
    ]
    return Sum(tuple(terms)) if terms[1:] else terms[0]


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
    """Return the distinct `P(...)` terms, in order."""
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


def value_from(expression: Expression, term_value: Callable[[Probability], Fraction]) -> Fraction | None:
    """Return the value of an expression from those of its terms, or None where that divides by 0."""

    def leaf_value(leaf: Leaf) -> Fraction:
        if isinstance(leaf, Parameter):
            raise TypeError(f"the parameter {leaf.name} has no value")
        return leaf.value if isinstance(leaf, Number) else term_value(leaf)

    try:
        return Fraction(evaluate(expression, leaf_value))
    except ZeroDivisionError:
        return None


def substitute(expression: Expression, replacement: Callable[[Leaf], Expression]) -> Expression:
    if isinstance(expression, Leaf):
        return replacement(expression)
    parts = tuple(substitute(operand, replacement) for operand in operands(expression))
    kind: Callable[..., Expression] = type(expression)
    return kind(parts) if isinstance(expression, Sum | Product) else kind(*parts)


def expression_text(expression: Expression, names: Names = NO_NAMES, binding: int = 0) -> str:
    """`binding` is 1 for an operand of `+` or `-`, 2 for one of `*` or `/`, and 3 for the base of a power."""
    match expression:
        case Probability(event, condition):
            return f"P({event_text(event, names)}{condition_text(condition, names)})"
        case Parameter(name):
            return f"`{name}`" if name.lower() == "epsilon" else name_text(name)
        case Number(value):
            text = number_text(value)
            level = 0 if value < 0 else 1 if "/" in text else 3
        case Negation(operand):
            level, text = 0, f"-{expression_text(operand, names, 2)}"
        case Sum((first, *rest)):
            level, text = 0, expression_text(first, names)
            for term in rest:
                sign, shown = ("-", term.operand) if isinstance(term, Negation) else ("+", term)
                text += f" {sign} {expression_text(shown, names, 1)}"
        case Product((base, *others)) if _is_power(base, others):
            level, text = 2, f"{expression_text(base, names, 3)}^{len(others) + 1}"
        case _:
            sign = " * " if isinstance(expression, Product) else " / "
            level, text = 1, sign.join([expression_text(x, names, 2) for x in operands(expression)])
    return f"({text})" if level < binding else text


def _is_power(base: Expression, others: list[Expression]) -> bool:
    """Say whether a product would read back the same if it were written as a power."""
    if isinstance(base, Number) or not others or any(other != base for other in others):
        return False
    return (len(others) + 1) * sum(1 for _ in leaves(base)) <= POWER_FACTORS
