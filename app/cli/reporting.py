"""`plg compare`, `sweep` and `graph` make reports that can also be drawn."""

from argparse import Namespace
from collections.abc import Iterable
from fractions import Fraction

from plg.cli import options as shared
from plg.cli.options import FILE, FORMAT, JSON, PARALLEL, PLOT, QUERIES, THEORY, option, takes
from plg.output import Exit, Output, keeping_finished
from plg.questions import applicable
from plg.semantics.errors import InputError
from plg.semantics.language.theory import Theory
from plg.settings import SWEEP_STEPS
from plg.terms import fraction

_REPORT = *QUERIES, *THEORY, PARALLEL, JSON, FORMAT, *PLOT


@takes(FILE, *_REPORT)
def compare(options: Namespace, output: Output) -> None:
    output.add("results")
    base = shared.open_for_report(options, output)
    with shared.executor_for(options) as executor, keeping_finished(output, options.format):
        comparison = base.compare(*shared.asked(options, base), under=options.under, executor=executor)
    shared.show_report(base, comparison, options, output)
    if any(study.failed for study in comparison.studies):
        output.worsen(Exit.NOT_PROVED)
    output.note(base.notes())


@takes(
    FILE,
    option("parameter", nargs="?", metavar="PARAM", help="needed if the theory has several"),
    option("--from", dest="start", metavar="X", help="default: the start of its range, or 0"),
    option("--to", dest="end", metavar="X", help="default: the end of its range, or 1"),
    option("--steps", type=int, metavar="N", help=f"equal steps between them (default: {SWEEP_STEPS})"),
    option("--values", metavar="X,Y,Z", help="these values, in place of equal steps"),
    *_REPORT,
)
def sweep(options: Namespace, output: Output) -> None:
    base = shared.open_for_report(options, output)
    name = options.parameter or _only_parameter(base.theory)
    values = _values(base.theory, name, options)
    with shared.executor_for(options) as executor, keeping_finished(output, options.format):
        found = base.sweep(name, values, *shared.asked(options, base), under=options.under, executor=executor)
    if all(results is None for _, results in found.points):
        remedy = f"`plg check {options.file} --set {name}=...` shows what clashes"
        error = InputError(f"the theory is inconsistent at each value of {name}", remedy=remedy)
        output.fail(error, Exit.INCONSISTENT)
    else:
        shared.show_report(base, found, options, output)


@takes(
    FILE,
    option("-q", "--query", help="draw this query's MCI defaults, and not the network"),
    option("--format", choices=("text", "dot"), default="text", help="`dot` is for Graphviz"),
    *PLOT,
    *THEORY,
)
def graph(options: Namespace, output: Output) -> None:
    from plg.reports.graphs import networks_in

    base, query = shared.open_for_report(options, output), options.query
    if query is None and not networks_in(base.theory):
        query = next((q for q in base.theory.queries if "mci" in applicable(q)), None)
    found = base.graph(query)
    if options.format == "dot":
        output.document(found.dot())
    else:
        output.say(str(found))
    if options.plot:
        found.plot(options.plot, replace=options.force)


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
