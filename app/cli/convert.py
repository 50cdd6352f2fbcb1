"""`plg convert`: from one format to another."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from plg import api
from plg.cli import options as shared
from plg.cli.output import Output
from plg.files import require_writable
from plg.grammar import formats
from plg.semantics.errors import InputError


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help=shared.THEORY_HELP)
    parser.add_argument("-o", "--output", type=Path, help="its suffix gives the format (default: print .plg)")
    parser.add_argument("target", nargs="?", type=Path, metavar="OUTPUT", help="the same as -o")
    shared.add_force_option(parser)


def run(options: Namespace, output: Output) -> None:
    if options.output and options.target:
        raise InputError("two output files are named", remedy="give one")
    target = options.output or options.target
    if target is None:
        output.document(_load(options.file, output).text)
        return
    if target.suffix.lower() != ".plg" and not formats.reader(target):
        raise InputError(f"the suffix of {target} names no format", remedy="end the name with .plg")
    require_writable(target, replace=options.force)
    _load(options.file, output).save(target, replace=options.force)


def _load(file: str, output: Output) -> api.KnowledgeBase:
    base = api.load(file)
    output.note(base.theory.notes)
    return base
