"""`plg examples`: the standard library."""

from argparse import ArgumentParser, Namespace

from plg.cli.output import Output
from plg.grammar.spelling import closest
from plg.library import examples, library
from plg.reports.tables import Table
from plg.reports.terminal import table_text
from plg.semantics.errors import InputError


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", metavar="NAME", help="print this theory")


def run(options: Namespace, output: Output) -> None:
    paths = library()
    if options.name is None:
        output.say(table_text(Table(["name", "what it is"], list(examples().items()))))
        output.say("\nAny command takes a name in place of a file; `plg examples NAME` prints the theory.")
    elif options.name in paths:
        output.document(paths[options.name].read_text(encoding="utf-8"))
    else:
        guess = closest(options.name, paths)
        remedy = f"did you mean {guess}?" if guess else "`plg examples` lists them"
        raise InputError(f"the standard library has no theory named {options.name}", remedy=remedy)
