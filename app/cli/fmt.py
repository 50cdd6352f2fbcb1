"""`plg fmt`: lay out .plg files."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from plg import grammar
from plg.cli.output import Exit, Output
from plg.files import write_file
from plg.grammar import formats
from plg.library import locate
from plg.semantics.errors import InputError


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="a .plg file; the result is printed")
    action = parser.add_mutually_exclusive_group()
    action.add_argument("-w", "--write", action="store_true", help="rewrite each file in place")
    action.add_argument(
        "--check", action="store_true", help="name each file that would change, and exit with 1"
    )


def run(options: Namespace, output: Output) -> None:
    for file in options.files:
        with output.reporting():
            # Only a path is rewritten, never a library theory that happens to have that name.
            path = Path(file) if options.write else locate(file)
            if formats.reader(path):
                raise InputError(f"{path} is not a .plg file", remedy="`plg convert` writes it as one")
            text = grammar.format_text(grammar.read_text(path), str(path))
            if not options.write and not options.check:
                output.document(text)
            elif text.encode() == path.read_bytes():
                continue
            elif options.check:
                output.say(f"{path} would change")
                output.worsen(Exit.NOT_PROVED)
            else:
                write_file(path, text, replace=True)
                output.say(f"rewrote {path}")
