"""`plg repl`: build and question a theory at a prompt, or from a pipe."""

import sys
from argparse import ArgumentParser, Namespace

from plg import api
from plg.cli import options as shared
from plg.cli.output import Output
from plg.repl.loop import read_pipe
from plg.repl.session import Session


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", metavar="FILE", help=f"start from this: {shared.THEORY_HELP}")
    shared.add_theory_options(parser)


def run(options: Namespace, output: Output) -> None:
    if options.file:
        base = shared.open_theory(options.file, options, output)
    else:
        base = api.parse(file="<repl>", **shared.theory_settings(options))
    session = Session(base, output)
    if sys.stdin.isatty():
        from plg.repl.prompt import converse

        converse(session)
    else:
        read_pipe(session)
