"""The arguments that several commands share."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING, Any

from plg import api
from plg.cli.output import Output
from plg.semantics.limits import TIME_LIMIT_SECONDS
from plg.settings import JOBS

if TYPE_CHECKING:
    from concurrent.futures import Executor

THEORY_HELP = "a theory's file, or its name in the standard library"


def _binding(text: str) -> tuple[str, str]:
    name, _, value = text.partition("=")
    if not name.strip() or not value.strip():
        raise ArgumentTypeError(f"write NAME=VALUE, such as p=0.7, and not {text}")
    return name.strip(), value.strip()


def add_theory_options(parser: ArgumentParser, searching: bool = True) -> None:
    """What `open_theory` reads."""
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        type=_binding,
        metavar="NAME=VALUE",
        help="give a param its value",
    )
    parser.set_defaults(engine="auto")
    if searching:
        from plg.prover.engine import ENGINES

        parser.add_argument("--engine", choices=ENGINES, help="`rules` uses the interval rules alone")
    parser.add_argument(
        "--time-limit",
        type=float,
        default=TIME_LIMIT_SECONDS,
        metavar="SECONDS",
        help=f"for each {'answer, which is then the best sound one so far' if searching else 'claim'} "
        "(default: %(default)g)",
    )


def add_query_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "-q",
        "--query",
        action="append",
        default=[],
        dest="queries",
        metavar="QUERY",
        help="ask this in place of the file's own queries; may be repeated",
    )
    parser.add_argument(
        "--queries",
        action="append",
        default=[],
        dest="query_files",
        metavar="FILE",
        help="ask the queries of a .clq, .cl or .plg file in place of the theory's own",
    )
    parser.add_argument(
        "--under",
        action="append",
        default=[],
        metavar="A,B",
        help="semantics: hard, mci, me; for rules epsilon, z, me, lex, w, c",
    )


def asked(options: Namespace, base: api.KnowledgeBase) -> list[api.Question]:
    return [*options.queries, *(query for file in options.query_files for query in base.read_queries(file))]


def add_json_option(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def theory_settings(options: Namespace) -> dict[str, Any]:
    return {"values": dict(options.set), "engine": options.engine, "time_limit": options.time_limit}


def open_theory(source: str, options: Namespace, output: Output) -> api.KnowledgeBase:
    """Load a theory, and show the reader's notes on it. What is dropped is known only after the work."""
    base = api.load(source, **theory_settings(options))
    output.note(base.theory.notes)
    return base


def _job_count(text: str) -> int:
    if not text.isdecimal() or not 1 <= int(text) <= JOBS:
        raise ArgumentTypeError(f"give a whole number from 1 to {JOBS}, and not {text}")
    return int(text)


def add_jobs_option(parser: ArgumentParser) -> None:
    parser.add_argument("-j", "--jobs", type=_job_count, default=1, metavar="N", help="work in N processes")


def executor_for(options: Namespace) -> AbstractContextManager[Executor | None]:
    if options.jobs == 1:
        return nullcontext()
    from plg.workers import process_pool

    return process_pool(options.jobs)


def add_force_option(parser: ArgumentParser) -> None:
    parser.add_argument("--force", action="store_true", help="replace the file that is written, if it exists")
