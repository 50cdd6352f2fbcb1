"""`plg sweep`: the answers as one parameter varies."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from fractions import Fraction

from plg.cli import options as shared
from plg.cli import reporting
from plg.cli.output import Exit, Output
from plg.semantics.errors import InputError
from plg.semantics.language.theory import Theory
from plg.settings import SWEEP_STEPS
from plg.terms import fraction


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help=shared.THEORY_HELP)
    parser.add_argument("parameter", nargs="?", metavar="PARAM", help="needed if the theory has several")
    parser.add_argument("--from", dest="start", metavar="X", help="default: the start of its range, or 0")
    parser.add_argument("--to", dest="end", metavar="X", help="default: the end of its range, or 1")
    parser.add_argument(
        "--steps", type=int, metavar="N", help=f"equal steps between them (default: {SWEEP_STEPS})"
    )
    parser.add_argument("--values", metavar="X,Y,Z", help="these values, in place of equal steps")
    reporting.add_report_options(parser)


def _only_parameter(theory: Theory) -> str:
    names = [parameter.name for parameter in theory.parameters] or [name for name, _ in theory.values]
    if not names:
        raise InputError(
            "the theory has no param to vary", remedy="declare `param p`, and write p for a number"
        )
    if len(names) > 1:
        raise InputError(f"the theory has the params {', '.join(names)}", remedy="name one after the file")
    return names[0]


def _values(theory: Theory, name: str, options: Namespace) -> Iterable[Fraction]:
    if options.values is not None:
        if (options.start, options.end, options.steps) != (None, None, None):
            raise InputError(
                "--values takes the place of --from, --to and --steps", remedy="give one or the other"
            )
        return map(fraction, options.values.split(","))
    steps = SWEEP_STEPS if options.steps is None else options.steps
    if steps < 1:
        raise InputError(f"--steps is {steps}", remedy="give a positive whole number")
    low, high = next(((p.lower, p.upper) for p in theory.parameters if p.name == name), (None, None))
    start = fraction(options.start or (0 if low is None else low))
    end = fraction(options.end or (1 if high is None else high))
    return (start + (end - start) * step / steps for step in range(steps + 1))


def run(options: Namespace, output: Output) -> None:
    reporting.require_plot(options)
    base = shared.open_theory(options.file, options, output)
    name = options.parameter or _only_parameter(base.theory)
    values = _values(base.theory, name, options)
    with shared.executor_for(options) as executor, reporting.keeping_finished(output, options.format):
        sweep = base.sweep(name, values, *shared.asked(options, base), under=options.under, executor=executor)
    if all(results is None for _, results in sweep.points):
        remedy = f"`plg check {options.file} --set {name}=...` shows what clashes"
        output.fail(
            InputError(f"the theory is inconsistent at each value of {name}", remedy=remedy),
            Exit.INCONSISTENT,
        )
    else:
        reporting.show(sweep, options, output)
