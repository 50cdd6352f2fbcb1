"""`plg check`: say whether a theory has a model."""

from argparse import ArgumentParser, Namespace

from plg.cli import options as shared
from plg.cli.output import Exit, Output
from plg.reports.plain import consistency_text
from plg.reports.records import consistency_record

_STATUS = {True: Exit.DONE, None: Exit.NOT_PROVED, False: Exit.INCONSISTENT}


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help=shared.THEORY_HELP)
    shared.add_theory_options(parser)
    shared.add_json_option(parser)


def run(options: Namespace, output: Output) -> None:
    base = shared.open_theory(options.file, options, output)
    consistency = base.check()
    output.record |= consistency_record(consistency)
    output.say(consistency_text(consistency))
    output.worsen(_STATUS[consistency.consistent])
    output.note(base.notes())
