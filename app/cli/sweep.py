"""`plg sweep` varies one param or two."""

from argparse import Namespace
from typing import Any

from plg.axes import Axis, only_parameter, values_along
from plg.cli import options as shared
from plg.cli.options import FILE, REPORT, option, takes
from plg.output import Exit, Output, keeping_finished
from plg.reports.sweep import Sweep
from plg.reports.sweep_map import SweepMap
from plg.semantics.errors import InputError
from plg.settings import SWEEP_STEPS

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
    names = [name for each in options.parameters for name in each.split(",")] or [only_parameter(base.theory)]
    if len(set(names)) != len(names) or len(names) > 2:
        raise InputError(
            "a sweep varies one param, or two different ones", remedy="give the others with --set"
        )
    axes = {
        name: values_along(base.theory, name, _axis(options, at, len(names))) for at, name in enumerate(names)
    }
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


def _axis(options: Namespace, place: int, count: int) -> Axis:
    """An option that is given once is for both params, and one that is given twice is for each in turn."""
    axis = {}
    for key, flag in _AXIS.items():
        given: list[Any] = getattr(options, key) or [None]
        if len(given) > count:
            raise InputError(
                f"{flag} is given {len(given)} times", remedy="give it once, or once for each param"
            )
        axis[key] = given[place % len(given)]
    return Axis(**axis)
