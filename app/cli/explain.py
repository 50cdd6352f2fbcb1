"""`plg explain`: the argument for each answer."""

from argparse import ArgumentParser, Namespace

from plg.cli import options as shared
from plg.cli.output import Exit, Output


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help=shared.THEORY_HELP)
    shared.add_query_options(parser)
    parser.add_argument("--full", action="store_true", help="leave no lines out of a long argument")
    shared.add_theory_options(parser)
    shared.add_json_option(parser)


def run(options: Namespace, output: Output) -> None:
    output.add("results")
    base = shared.open_theory(options.file, options, output)
    asked = shared.asked(options, base)
    shown: set[tuple[str, ...]] = set()
    for place, explanation in enumerate(base.explanations(*asked, under=options.under)):
        output.add("results", explanation.as_dict())
        output.say("\n" * bool(place) + explanation.text(options.full, shown))
        if explanation.result.failed:
            output.worsen(Exit.NOT_PROVED)
    output.note(base.notes())
