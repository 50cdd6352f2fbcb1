"""This module turns the syntax of arithmetic into expressions. It puts params in and folds constants."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable
from fractions import Fraction
from functools import cache
from operator import add, mul, sub, truediv

from plg.grammar.exponentials import TOO_STEEP, exp_range
from plg.grammar.names import Declarations, Namespace
from plg.grammar.numbers import MARGINS, TOO_LONG, fits, number_value
from plg.grammar.parser import Phrase, Syntax
from plg.grammar.spelling import did_you_mean, quote
from plg.semantics import limits
from plg.semantics.language.expressions import (
    Expression,
    Negation,
    Number,
    Probability,
    Product,
    Quotient,
    Sum,
    leaves,
    probabilities,
)
from plg.semantics.language.formulas import Formula
from plg.semantics.language.notation import name_text
from plg.semantics.language.ranges import Range

# Nobody multiplies by a plain 0 or by a percentage this way, so `0·05` and `12·5%` leave no doubt.
_DOUBTFUL_POINT = re.compile(r"(?!0[·⋅])[0-9]+[·⋅][^%]+")
_DOUBTFUL_PRODUCT = re.compile(r"[0-9]+[·⋅][0-9]+|0\s*[·⋅]\s*[0-9]+")
_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}\.000")
_POINT_OR_STAR = "write `.` for a decimal point, or `*` for a product"
_OPERATIONS: dict[str, Callable[[Range, Range], Range]] = {"+": add, "-": sub, "*": mul, "/": truediv}


class Arithmetic(ABC):
    def __init__(self, declared: Declarations, space: Namespace) -> None:
        self.declared, self.space = declared, space
        self._number_value = cache(number_value)  # a file uses the same few numbers again and again

    @abstractmethod
    def formula(self, node: Syntax, depth: int = 0) -> Formula: ...

    @abstractmethod
    def expectation(self, node: Syntax, depth: int) -> Expression: ...

    @abstractmethod
    def bound_number(self, token: Syntax) -> Fraction | None: ...

    @abstractmethod
    def check_room(self, node: Syntax, more: int = 0) -> None: ...

    def deeper(self, node: Syntax, depth: int, levels: int = 1) -> int:
        if depth + levels > limits.NESTING:
            message = f"this nests deeper than the limit of {limits.NESTING} levels"
            raise self.space.error(node, message, "flatten it: a chain of `and`, `or` or `+` is one level")
        return depth + levels

    def expression(self, node: Syntax, depth: int = 0) -> Expression:
        kind, children = node.kind, node.children
        if kind == "probability":
            return Probability(*[self.formula(child, depth) for child in children])
        if kind == "NUMBER":
            value = self._number_value(node.text)
            if value is None:
                raise self.space.error(node, TOO_LONG, "round it")
            if not node.text.isascii() and _DOUBTFUL_POINT.fullmatch(node.text):
                self._doubt(node, node, str(Number(value)), _POINT_OR_STAR)
            return Number(value)
        if kind == "SYMBOL":
            return self.symbol(node, depth) or self._refuse_name(node)
        if kind == "exp":
            message = "`exp` is rounded outward, so it stands only in a number that bounds the other side"
            raise self.space.error(node, message, "write `P(a) = 1 - exp(-rate * time)`")
        depth = self.deeper(node, depth)
        if kind == "expectation":
            return self.expectation(node, depth)
        if kind == "minus":
            return _negated(self.expression(children[0], depth))
        if kind == "power":
            return self._power(node, depth)
        return self._sum(node, depth) if kind == "sum" else self._product(node, depth)

    def margin(self, node: Syntax) -> tuple[Syntax, Expression, Expression] | None:
        """Read `x ± d` as the syntax of `x` and the interval's ends. Return None for any other side."""
        if node.kind != "sum" or node.children[-2].kind != "±":
            return None
        *rest, sign, last = node.children
        radius = self.expression(last)
        if probabilities(radius):
            return None
        if isinstance(radius, Number) and radius.value < 0:
            raise self.space.error(last, "a margin cannot be negative", "remove the sign")
        middle = Phrase("sum", rest) if rest[1:] else rest[0]
        if (
            last.text.endswith("%") != middle.text.endswith("%")
            and last.kind == "NUMBER"
            and middle.kind != "SYMBOL"
        ):
            message = (
                f"only one side of this {quote(sign.text)} is a percentage, so it can be read in two ways"
            )
            raise self.space.error(node, message, "write `30% ± 5%` or `0.3 ± 0.05` for [0.25, 0.35]")
        centre = self.expression(middle)
        if isinstance(centre, Number) and isinstance(radius, Number):
            lower, upper = centre.value - radius.value, centre.value + radius.value
            return middle, self._number(node, lower), self._number(node, upper)
        return middle, Sum((centre, Negation(radius))), Sum((centre, radius))

    def constant(self, node: Syntax, role: str, depth: int = 0) -> Fraction:
        value = self.expression(node, depth)
        if not isinstance(value, Number):
            remedy = "write a number, or a param that has a value, as in `param p = 0.3`"
            raise self.space.error(node, f"{role} must be a number", remedy)
        return value.value

    def range_ends(self, node: Syntax) -> tuple[Fraction, Fraction]:
        """Read `[low, high]` in numbers, or the confidence interval `ci(k, n)`."""
        if node.kind == "range":
            low, high = [self.constant(end, "the end of a range") for end in node.children]
            return low, high
        from plg.grammar.wilson import wilson_interval

        numbers = [self.constant(child, "each part of `ci(...)`") for child in node.children]
        with self.space.placing(node):
            return wilson_interval(*numbers)

    def symbol(self, node: Syntax, depth: int = 0) -> Expression | None:
        """Return the param, the bound number or the `let` that a name in arithmetic stands for."""
        if found := self.parameter(node):
            return found
        if (value := self.bound_number(node)) is not None:
            return Number(value)
        name, declared = self.space.follow(node.text)[1], self.declared
        if found := declared.quantities.get(name):
            declared.other_readings.pop(name, None)
            size, levels = declared.extent(found)
            self.deeper(node, depth, levels)
            declared.formula_nodes += size
            self.check_room(node)
        return found

    def enclosure(self, node: Syntax, depth: int = 0) -> Range:
        """Return an interval that holds a constant, which may use `exp`."""
        if not uses_exp(node):
            value = self.constant(node, "each part of a side that uses `exp`", depth)
            return Range(value, value)
        depth = self.deeper(node, depth)
        total: Range | None = self.enclosure(node.children[0], depth)
        assert total
        if node.kind == "minus":
            return -total
        if node.kind == "exp" and (total := exp_range(total)) is None:
            raise self.space.error(node, TOO_STEEP)
        for sign, child in zip(node.children[1::2], node.children[2::2], strict=True):
            other = self.enclosure(child, depth)
            if sign.kind not in _OPERATIONS:
                raise self.space.error(sign, "a margin cannot be put on `exp`", "write `in [..., ...]`")
            total = _OPERATIONS[sign.kind](total, other)
            if total.lower is None or total.upper is None or (sign.kind == "/" and other.lower == 0):
                raise self.space.error(child, "division by zero", "divide by a number other than 0")
            self._number(node, total.lower), self._number(node, total.upper)
        return total

    def parameter(self, node: Syntax) -> Expression | None:
        space, name, given = self.space.follow(node.text)
        return space.arguments.get(given) if given else self.declared.parameters.get(name)

    def _refuse_name(self, node: Syntax) -> Expression:
        declared, name, shown = self.declared, self.space.follow(node.text)[1], name_text(node.text)
        if name in declared.variables:
            remedy = f"write `P({shown} = ...)` or `fact {shown} = ...`"
        elif name in declared.definitions or declared.is_atom(name):
            remedy = f"did you mean `P({shown})`?"
        else:
            remedy = did_you_mean(name, [*declared.parameters, *declared.quantities]) or (
                f"write `P({shown})` for a probability, or first declare `param {shown}`"
            )
        raise self.space.error(
            node, f"{quote(node.text)} stands for a number here, but is not a param", remedy
        )

    def _number(self, node: Syntax, value: Fraction) -> Number:
        if not fits(value):
            raise self.space.error(node, TOO_LONG, "round it")
        return Number(value)

    def _power(self, node: Syntax, depth: int) -> Expression:
        """Write a power as a product. `x^0` keeps `x`, so that it has a value only where `x` has."""
        base, place = self.expression(node.children[0], depth), node.children[1]
        exponent = self.constant(place, "an exponent", depth)
        if exponent.denominator != 1:
            raise self.space.error(place, "an exponent must be a whole number", "raise both sides to a power")
        count, one = abs(exponent.numerator), Number(Fraction(1))
        if isinstance(base, Number):
            if not base.value and exponent < 0:
                raise self.space.error(node, "division by zero", "0 has no negative power")
            if (
                count * (max(map(abs, base.value.as_integer_ratio())).bit_length() - 1)
                > 4 * limits.NUMBER_DIGITS
            ):
                raise self.space.error(node, TOO_LONG, "use a smaller exponent")
            return self._number(node, base.value**exponent.numerator)
        if count * sum(1 for _ in leaves(base)) > limits.POWER_FACTORS:
            message = f"written out, this power passes the limit of {limits.POWER_FACTORS} factors"
            raise self.space.error(node, message, "use a smaller exponent")
        if not count:
            return Sum((one, Product((Number(Fraction(0)), base))))
        return _multiplied([base] * count) if exponent > 0 else Quotient(one, _multiplied([base] * count))

    def _sum(self, node: Syntax, depth: int) -> Expression:
        terms = [self.expression(node.children[0], depth)]
        for sign, child in zip(node.children[1::2], node.children[2::2], strict=True):
            term = self.expression(child, depth)
            if sign.kind == "±":
                self._check_plus_minus(sign, terms[-1], term)
            if len(terms) == 1 and isinstance(terms[0], Number) and isinstance(term, Number):
                terms[0] = self._number(
                    node, terms[0].value + (term.value if sign.kind == "+" else -term.value)
                )
            else:
                terms.append(term if sign.kind == "+" else Negation(term))
        return Sum(tuple(terms)) if len(terms) > 1 else terms[0]

    def _check_plus_minus(self, sign: Syntax, left: Expression, right: Expression) -> None:
        """Let a `+-` that gives no interval subtract, as it does in the sums that programs write."""
        if len(sign.text) != 2 or (isinstance(left, Number) and isinstance(right, Number)):
            message = f"{quote(sign.text)} stands only before the last number of an equation"
            raise self.space.error(sign, message, MARGINS)
        if not probabilities(right):
            self._doubt(sign, sign, "a minus sign", MARGINS)

    def _check_factors(self, left: Syntax, sign: Syntax, right: Syntax) -> None:
        if sign.kind == "/" and _THOUSANDS.fullmatch(right.text):
            self._doubt(right, right, right.text[:-4], "thousands take no separator")
        elif sign.text in "·⋅" and _DOUBTFUL_PRODUCT.fullmatch(self.space.source.text, left.start, right.end):
            self._doubt(left, right, "a product", _POINT_OR_STAR)

    def _doubt(self, first: Syntax, last: Syntax, reading: str, remedy: str) -> None:
        source = self.space.source
        self.declared.doubt(
            source.span(first.start, last.end), source.text[first.start : last.end], reading, remedy
        )

    def _product(self, node: Syntax, depth: int) -> Expression:
        factors = [self.expression(node.children[0], depth)]
        for left, sign, child in zip(
            node.children[::2], node.children[1::2], node.children[2::2], strict=False
        ):
            self._check_factors(left, sign, child)
            factor = self.expression(child, depth)
            if sign.kind == "/" and factor == Number(Fraction(0)):
                raise self.space.error(child, "division by zero", "divide by a number other than 0")
            if len(factors) == 1 and isinstance(factors[0], Number) and isinstance(factor, Number):
                scale = factor.value if sign.kind == "*" else 1 / factor.value
                factors[0] = self._number(node, factors[0].value * scale)
            elif sign.kind == "*":
                factors.append(factor)
            else:
                depth = self.deeper(node, depth, len(factors[:2]))
                factors = [Quotient(_multiplied(factors), factor)]
        return _multiplied(factors)


def uses_exp(node: Syntax) -> bool:
    pending = [node]
    while pending and (node := pending.pop()).kind != "exp":
        pending += node.children if node.kind in ("sum", "product", "minus") else ()
    return node.kind == "exp"


def _negated(operand: Expression) -> Expression:
    return Number(-operand.value) if isinstance(operand, Number) else Negation(operand)


def _multiplied(factors: list[Expression]) -> Expression:
    return Product(tuple(factors)) if len(factors) > 1 else factors[0]
