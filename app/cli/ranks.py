"""`plg ranks`: how a theory's default rules rank, and which worlds they make most normal."""

from argparse import ArgumentParser, Namespace

from plg.cli import options as shared
from plg.cli.output import Output
from plg.settings import WORLDS_SHOWN


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help=shared.THEORY_HELP)
    parser.add_argument("formulas", nargs="*", metavar="FORMULA", help="show its most normal worlds")
    parser.add_argument(
        "--worlds",
        type=int,
        default=WORLDS_SHOWN,
        metavar="N",
        help="list at most so many for each formula (default: %(default)s)",
    )
    shared.add_theory_options(parser)
    shared.add_json_option(parser)


def run(options: Namespace, output: Output) -> None:
    base = shared.open_theory(options.file, options, output)
    ranks = base.ranks(*options.formulas, worlds=options.worlds)
    output.record |= ranks.as_dict()
    output.say(str(ranks))
    output.note(base.notes())
