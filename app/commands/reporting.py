"""The options and output that `compare` and `sweep` share."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from plg.commands import options as shared
from plg.commands.output import Output
from plg.reports.pictures import require_picture
from plg.reports.report import Report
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


def show(report: Report, options: Namespace, output: Output) -> None:
    try:
        if output.json:
            output.record |= report.as_dict()
        else:
            output.say(report.format(options.format))
    finally:  # the picture is wanted even if the text's pipe was closed, as by `head`
        if options.plot:
            report.plot(options.plot, replace=options.force)
