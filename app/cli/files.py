"""`plg examples`, `fmt` and `convert` print or write theories, and answer nothing."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from plg import api, grammar
from plg.cli.options import FILE, FORCE, option, takes
from plg.files import require_writable, write_file
from plg.grammar import formats
from plg.library import library, listing, locate
from plg.output import Exit, Output
from plg.semantics.errors import InputError
from plg.spelling import hint


@takes(option("name", nargs="?", metavar="NAME", help="print this theory"))
def examples(options: Namespace, output: Output) -> None:
    if options.name is None:
        output.say(listing())
        output.say("\nAny command takes a name in place of a file; `plg examples NAME` prints the theory.")
    elif path := library().get(options.name):
        output.document(path.read_text(encoding="utf-8"))
    else:
        remedy = hint(options.name, library(), "`plg examples` lists them")
        raise InputError(f"the standard library has no theory named {options.name}", remedy=remedy)


def _write_or_check(parser: ArgumentParser) -> None:
    action = parser.add_mutually_exclusive_group()
    action.add_argument("-w", "--write", action="store_true", help="rewrite each file in place")
    action.add_argument("--check", action="store_true", help="name each that would change, and exit with 1")


@takes(option("files", nargs="+", metavar="FILE", help="a .plg file; the result is printed"), _write_or_check)
def fmt(options: Namespace, output: Output) -> None:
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


@takes(
    FILE,
    option("-o", "--output", type=Path, help="its suffix gives the format (default: print .plg)"),
    option("target", nargs="?", type=Path, metavar="OUTPUT", help="the same as -o"),
    FORCE,
)
def convert(options: Namespace, output: Output) -> None:
    if options.output and options.target:
        raise InputError("two output files are named", remedy="give one")
    if target := options.output or options.target:
        if target.suffix.lower() != ".plg" and not formats.reader(target):
            raise InputError(f"the suffix of {target} names no format", remedy="end the name with .plg")
        require_writable(target, replace=options.force)
    base = api.load(options.file)
    output.note(base.theory.notes)
    if target:
        base.save(target, replace=options.force)
    else:
        is_foreign = formats.reader(Path(base.file))
        output.document(grammar.theory_text(base.theory) if is_foreign else base.text)
