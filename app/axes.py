"""An axis of a sweep is the values that one param takes."""

from collections.abc import Iterable
from decimal import Context, Decimal
from fractions import Fraction
from itertools import chain
from typing import NamedTuple

from plg.semantics.errors import InputError
from plg.semantics.language.theory import Theory
from plg.settings import LOG_DIGITS, SWEEP_STEPS
from plg.terms import fraction


class Axis(NamedTuple):
    """These are as the user typed them, and None where nothing was said."""

    start: str | None = None
    end: str | None = None
    steps: int | None = None
    values: str | None = None
    is_log: bool | None = None


def only_parameter(theory: Theory) -> str:
    names = [parameter.name for parameter in theory.parameters] or [name for name, _ in theory.values]
    if not names:
        raise InputError(
            "the theory has no param to vary", remedy="declare `param p`, and write p for a number"
        )
    if len(names) > 1:
        raise InputError(f"the theory has the params {', '.join(names)}", remedy="name the one to vary")
    return names[0]


def values_along(theory: Theory, name: str, axis: Axis) -> Iterable[Fraction]:
    if axis.values is not None:
        if (axis.start, axis.end, axis.steps, axis.is_log) != (None,) * 4:
            raise InputError(
                "--values takes the place of --from, --to and --steps, and of --log",
                remedy="give one or the other",
            )
        return map(fraction, axis.values.split(","))
    steps = SWEEP_STEPS if axis.steps is None else axis.steps
    if steps < 1:
        raise InputError(f"--steps is {steps}", remedy="give a positive whole number")
    low, high = next(((p.lower, p.upper) for p in theory.parameters if p.name == name), (None, None))
    start = fraction(axis.start or (0 if low is None else low))
    end = fraction(axis.end or (1 if high is None else high))
    if not axis.is_log:
        return (start + (end - start) * step / steps for step in range(steps + 1))
    if start <= 0 or end <= 0:
        raise InputError(f"--log needs both ends of {name} above 0", remedy="give one such as --from 1e-6")
    first, last = (Decimal(x.numerator) / x.denominator for x in (start, end))
    between = (first * (last / first) ** (Decimal(step) / steps) for step in range(1, steps))
    rounded = (Fraction(Context(LOG_DIGITS).plus(value)) for value in between)
    return chain([start], (min(max(x, min(start, end)), max(start, end)) for x in rounded), [end])
