"""`plg compare`: the answers of several semantics side by side."""

from argparse import ArgumentParser, Namespace

from plg.cli import options as shared
from plg.cli import reporting
from plg.cli.output import Exit, Output


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help=shared.THEORY_HELP)
    reporting.add_report_options(parser)


def run(options: Namespace, output: Output) -> None:
    output.add("results")
    reporting.require_plot(options)
    base = shared.open_theory(options.file, options, output)
    with shared.executor_for(options) as executor, reporting.keeping_finished(output, options.format):
        comparison = base.compare(*shared.asked(options, base), under=options.under, executor=executor)
    reporting.show(comparison, options, output)
    if any(study.failed for study in comparison.studies):
        output.worsen(Exit.NOT_PROVED)
    output.note(base.notes())
