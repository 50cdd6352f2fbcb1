"""`plg verify`: check a proof file against a theory."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from plg.cli import options as shared
from plg.cli.output import Exit, Output
from plg.semantics.errors import InputError
from plg.verifying import is_proof


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help=shared.THEORY_HELP)
    parser.add_argument("proof", metavar="PROOF", help="the file that `plg run --proof` wrote")
    shared.add_theory_options(parser, searching=False)
    shared.add_json_option(parser)


def run(options: Namespace, output: Output) -> None:
    if is_proof(Path(options.file)):
        remedy = f"the theory comes first: `plg verify {options.proof} {options.file}`"
        raise InputError(f"{options.file} is a proof file", remedy=remedy)
    verification = shared.open_theory(options.file, options, output).verify(options.proof)
    output.record |= verification.as_dict()
    output.say(str(verification))
    output.worsen(Exit.DONE if verification else Exit.NOT_PROVED)
