"""`plg check`, `explain`, `verify`, `ranks` and `repl` each put questions to one theory."""

import sys
from argparse import Namespace
from pathlib import Path

from plg import api
from plg.cli import options as shared
from plg.cli.options import FILE, JSON, QUERIES, SET, THEORY, open_theory, option, takes
from plg.output import Exit, Output
from plg.semantics.errors import InputError
from plg.settings import WORLDS_SHOWN


@takes(FILE, *THEORY, JSON)
def check(options: Namespace, output: Output) -> None:
    base = open_theory(options, output)
    output.show(found := base.check())
    output.worsen({True: Exit.DONE, None: Exit.NOT_PROVED, False: Exit.INCONSISTENT}[found.consistent])
    output.note(base.notes())


_FULL = option("--full", action="store_true", help="leave no lines out of a long argument")


@takes(FILE, *QUERIES, _FULL, *THEORY, JSON, shared.FORMAT)
def explain(options: Namespace, output: Output) -> None:
    output.add("results")
    base, shown = open_theory(options, output), set[tuple[str, ...]]()
    is_plain, found = options.format == "text" or output.json, []
    for place, explanation in enumerate(base.explanations(*shared.asked(options, base), under=options.under)):
        found.append(explanation)
        if output.json:
            output.add("results", explanation.as_dict())
        elif is_plain:
            output.say("\n" * bool(place) + explanation.text(options.full, shown))
        if explanation.result.failed:
            output.worsen(Exit.NOT_PROVED)
    if not is_plain:
        from plg.reports.explained import explanations_text

        is_page = options.format == "html"
        output.document(
            (base.page(found) if is_page else explanations_text(found, options.format, options.full)) + "\n"
        )
    output.note(base.notes())


_PROOF = option("proof", metavar="PROOF", help="the file that `plg run --proof` wrote")


@takes(FILE, _PROOF, SET, shared.time_limit("claim"), JSON)
def verify(options: Namespace, output: Output) -> None:
    from plg.verifying import is_proof

    if is_proof(Path(options.file)):
        remedy = f"the theory comes first: `plg verify {options.proof} {options.file}`"
        raise InputError(f"{options.file} is a proof file", remedy=remedy)
    output.show(verification := open_theory(options, output).verify(options.proof))
    output.worsen(Exit.DONE if verification else Exit.NOT_PROVED)


_FORMULAS = option("formulas", nargs="*", metavar="FORMULA", help="show its most normal worlds")
_MOST = "list at most so many for each formula (default: %(default)s)"
_WORLDS = option("--worlds", type=int, default=WORLDS_SHOWN, metavar="N", help=_MOST)


@takes(FILE, _FORMULAS, _WORLDS, *THEORY, JSON)
def ranks(options: Namespace, output: Output) -> None:
    base = open_theory(options, output)
    output.show(base.ranks(*options.formulas, worlds=options.worlds))
    output.note(base.notes())


@takes(option("file", nargs="?", metavar="FILE", help=f"start from this: {shared.THEORY_HELP}"), *THEORY)
def repl(options: Namespace, output: Output) -> None:
    from plg.repl.loop import read_pipe
    from plg.repl.session import Session

    settings = shared.theory_settings(options)
    base = open_theory(options, output) if options.file else api.parse(file="<repl>", **settings)
    if sys.stdin.isatty():
        from plg.repl.prompt import converse

        converse(Session(base, output))
    else:
        read_pipe(Session(base, output))
