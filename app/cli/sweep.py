"""`plg sweep` varies one param or two."""

from argparse import Namespace
from collections.abc import Iterable
from decimal import Context, Decimal
from fractions import Fraction
from itertools import chain

from plg.cli import options as shared
from plg.cli.options import FILE, REPORT, option, takes
from plg.output import Exit, Output, keeping_finished
from plg.reports.sweep import Sweep
from plg.reports.sweep_map import SweepMap
from plg.semantics.errors import InputError
from plg.semantics.language.theory import Theory
from plg.settings import LOG_DIGITS, SWEEP_STEPS
from plg.terms import fraction

_AXIS = {
    "start": "--from",
    "end": "--to",
    "steps": "--steps",
    "values": "--values",
    "is_log": "--log or --linear",
}


@takes(
    FILE,
    option(
        "parameters", nargs="*", metavar="PARAM", help="one, or two for a map; needed if there are several"
    ),
    option(
        "--from", dest="start", action="append", metavar="X", help="default: the start of its range, or 0"
    ),
    option("--to", dest="end", action="append", metavar="X", help="default: the end of its range, or 1"),
    option("--steps", type=int, action="append", metavar="N", help=f"between them (default: {SWEEP_STEPS})"),
    option("--log", dest="is_log", action="append_const", const=True, help="step by equal ratios"),
    option(
        "--linear", dest="is_log", action="append_const", const=False, help="step by equal amounts (default)"
    ),
    option("--values", action="append", metavar="X,Y,Z", help="these values, in place of steps"),
    option(
        "--no-locate", action="store_true", help="do not search between values for where extensions change"
    ),
    *REPORT,
)
def sweep(options: Namespace, output: Output) -> None:
    base = shared.open_for_report(options, output)
    names = [name for each in options.parameters for name in each.split(",")] or [
        _only_parameter(base.theory)
    ]
    if len(set(names)) != len(names) or len(names) > 2:
        raise InputError(
            "a sweep varies one param, or two different ones", remedy="give the others with --set"
        )
    axes = {name: _values(base.theory, name, _axis(options, at, len(names))) for at, name in enumerate(names)}
    found: Sweep | SweepMap
    with shared.executor_for(options) as executor, keeping_finished(output, options.format):
        asked, how = shared.asked(options, base), {"under": options.under, "executor": executor}
        if names[1:]:
            found = base.sweep_map(axes, *asked, **how)
        else:
            found = base.sweep(names[0], axes[names[0]], *asked, locate=not options.no_locate, **how)
    if all(results is None for _, results in found.points):
        remedy = (
            f"`plg check {options.file} {' '.join(f'--set {name}=...' for name in names)}` shows what clashes"
        )
        error = InputError(
            f"the theory is inconsistent at each value of {' and '.join(names)}", remedy=remedy
        )
        output.fail(error, Exit.INCONSISTENT)
    else:
        shared.show_report(base, found, options, output)


def _only_parameter(theory: Theory) -> str:
    names = [parameter.name for parameter in theory.parameters] or [name for name, _ in theory.values]
    if not names:
        raise InputError(
            "the theory has no param to vary", remedy="declare `param p`, and write p for a number"
        )
    if len(names) > 1:
        raise InputError(
            f"the theory has the params {', '.join(names)}", remedy="name one or two after the file"
        )
    return names[0]


def _axis(options: Namespace, place: int, count: int) -> Namespace:
    """An option that is given once is for both params, and one that is given twice is for each in turn."""
    axis = Namespace()
    for key, flag in _AXIS.items():
        given = getattr(options, key) or [None]
        if len(given) > count:
            raise InputError(
                f"{flag} is given {len(given)} times", remedy="give it once, or once for each param"
            )
        setattr(axis, key, given[place % len(given)])
    return axis


def _values(theory: Theory, name: str, axis: Namespace) -> Iterable[Fraction]:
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
