"""The options and output that `compare` and `sweep` share."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from plg.batches import Interrupted
from plg.cli import options as shared
from plg.cli.output import Output
from plg.reports.pictures import require_picture
from plg.reports.report import Report
from plg.reports.sweep import Sweep
from plg.reports.tables import FORMATS


def add_plot_options(parser: ArgumentParser) -> None:
    parser.add_argument("--plot", type=Path, metavar="PICTURE", help="draw it to a .png, .svg or .pdf file")
    shared.add_force_option(parser)


def add_report_options(parser: ArgumentParser) -> None:
    shared.add_query_options(parser)
    shared.add_theory_options(parser)
    shared.add_jobs_option(parser)
    shared.add_json_option(parser)
    parser.add_argument(
        "--format", type=str.lower, choices=FORMATS, default="text", help="how to print the tables"
    )
    add_plot_options(parser)


def require_plot(options: Namespace) -> None:
    """Find a fault in `--plot` before the work is done."""
    if options.plot:
        require_picture(options.plot, replace=options.force)


def _print(report: Report, output: Output, form: str) -> None:
    if output.json:
        output.record |= report.as_dict()
    else:
        output.say(report.format(form))


@contextmanager
def keeping_finished(output: Output, form: str = "text") -> Iterator[None]:
    """After Ctrl-C, print the report on the answers so far, if there are any."""
    try:
        yield
    except Interrupted as stop:
        report = stop.finished
        if report.points if isinstance(report, Sweep) else report.studies:
            _print(report, output, form)
        raise


def show(report: Report, options: Namespace, output: Output) -> None:
    try:
        _print(report, output, options.format)
    finally:  # the picture is wanted even if the text's pipe was closed, as by `head`
        if options.plot:
            report.plot(options.plot, replace=options.force)
