"""A command declares its options, and those that several share are defined here."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from plg import api
from plg.output import Output
from plg.reports.pictures import require_picture
from plg.reports.report import Report
from plg.reports.tables import FORMATS
from plg.semantics.limits import TIME_LIMIT_SECONDS
from plg.settings import JOBS

type Option = Callable[[ArgumentParser], object]
type Action = Callable[[Namespace, Output], None]


class Subcommand(NamedTuple):
    options: tuple[Option, ...]
    run: Action


def takes(*options: Option) -> Callable[[Action], Subcommand]:
    return partial(Subcommand, options)


def option(*flags: str, **settings: Any) -> Option:
    return lambda parser: parser.add_argument(*flags, **settings)


def _binding(text: str) -> tuple[str, str]:
    name, _, value = text.partition("=")
    if not name.strip() or not value.strip():
        raise ArgumentTypeError(f"write NAME=VALUE, such as p=0.7, and not {text}")
    return name.strip(), value.strip()


def _job_count(text: str) -> int:
    if not text.isdecimal() or not 1 <= int(text) <= JOBS:
        raise ArgumentTypeError(f"give a whole number from 1 to {JOBS}, and not {text}")
    return int(text)


def _engine(parser: ArgumentParser) -> None:
    from plg.prover.engine import ENGINES

    parser.add_argument(
        "--engine", choices=ENGINES, default="auto", help="`rules` uses the interval rules alone"
    )


def time_limit(each: str, seconds: float = TIME_LIMIT_SECONDS) -> Option:
    meaning = f"for each {each} (default: %(default)g)"
    return option("--time-limit", type=float, default=seconds, metavar="SECONDS", help=meaning)


_repeated = partial(option, action="append", default=[])

THEORY_HELP = "a theory's file, or its name in the standard library"
FILE = option("file", metavar="FILE", help=THEORY_HELP)
SET = _repeated("--set", type=_binding, metavar="NAME=VALUE", help="give a param its value")
THEORY = SET, _engine, time_limit("answer, which is then the best sound one so far")
QUERIES = (
    _repeated("-q", "--query", help="ask this in place of the file's own queries; may be repeated"),
    _repeated("--queries", metavar="FILE", help="ask the queries of a .clq, .cl or .plg file in their place"),
    _repeated("--under", metavar="A,B", help="semantics: hard, mci, me; for rules epsilon, z, me, lex, w, c"),
)
JSON = option("--json", action="store_true", help="print one JSON object")
PARALLEL = option("-j", "--jobs", type=_job_count, default=1, metavar="N", help="work in N processes")
FORCE = option("--force", action="store_true", help="replace the file that is written, if it exists")
FORMAT = option("--format", type=str.lower, choices=FORMATS, default="text", help="`html` is a whole page")
PLOT = option("--plot", type=Path, metavar="PICTURE", help="draw it to a .png, .svg or .pdf file"), FORCE
REPORT = *QUERIES, *THEORY, PARALLEL, JSON, FORMAT, *PLOT


def asked(options: Namespace, base: api.KnowledgeBase) -> list[api.Question]:
    return [*options.query, *(query for file in options.queries for query in base.read_queries(file))]


def theory_settings(options: Namespace) -> dict[str, Any]:
    engine = getattr(options, "engine", "auto")
    return {"values": dict(options.set), "engine": engine, "time_limit": options.time_limit}


def open_theory(options: Namespace, output: Output) -> api.KnowledgeBase:
    """Load a theory, and show the reader's notes on it. What is dropped is known only after the work."""
    base = api.load(options.file, **theory_settings(options))
    output.note(base.theory.notes)
    return base


def open_for_report(options: Namespace, output: Output) -> api.KnowledgeBase:
    """Any fault in `--plot` is found before the work is done."""
    if options.plot:
        require_picture(options.plot, replace=options.force)
    return open_theory(options, output)


def show_report(base: api.KnowledgeBase, report: Report, options: Namespace, output: Output) -> None:
    try:
        if options.format == "html" and not output.json:
            output.document(base.page(report) + "\n")
        else:
            output.show(report, options.format)
    finally:  # the picture is wanted even if the text's pipe was closed, as by `head`
        if getattr(options, "plot", None):
            report.plot(options.plot, replace=options.force)


def executor_for(options: Namespace) -> AbstractContextManager[api.Executor | None]:
    if options.jobs == 1:
        return nullcontext()
    from plg.workers import process_pool

    return process_pool(options.jobs)
