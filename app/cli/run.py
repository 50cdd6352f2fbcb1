"""`plg run` answers the queries of one theory or several."""

import os
from argparse import Namespace
from collections import deque
from collections.abc import Iterable
from itertools import islice, tee
from pathlib import Path

from plg.api import Executor, KnowledgeBase, load
from plg.cli import options as shared
from plg.cli.options import FORCE, JSON, PARALLEL, QUERIES, THEORY, option, takes
from plg.files import require_writable, write_file
from plg.grammar import formats
from plg.output import Exit, Output, keeping_finished
from plg.reports.plain import AnswerWriter
from plg.reports.records import Record
from plg.reports.results import Result
from plg.reports.tables import FORMATS
from plg.semantics.errors import InputError, PlgError
from plg.semantics.evidence.answers import InconsistentTheory
from plg.semantics.language.parameters import require_values

type _Kept = list[tuple[KnowledgeBase, str, Result]]  # answers that wait for one report, with their files


@takes(
    option("files", nargs="+", metavar="FILE", help=shared.THEORY_HELP),
    *QUERIES,
    *THEORY,
    PARALLEL,
    JSON,
    option(
        "--format",
        type=str.lower,
        choices=FORMATS,
        help="default: text, or with --for csv; `html` is a whole page",
    ),
    option(
        "--for", dest="cases", metavar="TABLE", help="answer for each row of this .csv, .tsv or .xlsx file"
    ),
    option(
        "--ignore", action="append", default=[], metavar="A,B", help="with --for, do not read these columns"
    ),
    option("--proof", type=Path, metavar="OUT.json", help="write a proof for `plg verify`"),
    FORCE,
)
def run(options: Namespace, output: Output) -> None:
    several = len(options.files) > 1
    if several and (options.cases or options.format == "html"):
        which = "--for" if options.cases else "a page"
        raise InputError(f"{which} is about one theory", remedy="run each by itself")
    if options.cases:
        _run_for_cases(options, output)
        return
    if options.ignore:
        raise InputError("--ignore names columns of a table", remedy="give the table with --for")
    output.add("results")
    kept: _Kept | None = None if options.format in (None, "text") or output.json else []
    if options.proof:
        if several:
            raise InputError("a proof file is about one theory", remedy="run each with its own --proof")
        _require_no_theory(options.proof, [*options.files, *options.queries])
        require_writable(options.proof, replace=_may_replace(options))
    try:
        _run_files(options, output, kept)
    finally:  # Ctrl-C, or a fault in a later query, keeps the answers so far
        if kept:
            from plg.reports.answers import AnswerReport

            files = tuple([file for _, file, _ in kept if several])
            shared.show_report(
                kept[0][0], AnswerReport(tuple([a for _, _, a in kept]), files), options, output
            )


def _run_for_cases(options: Namespace, output: Output) -> None:
    if options.proof:
        raise InputError("--proof does not go with --for", remedy="ask for one case with -q")
    options.file, options.format = options.files[0], options.format or "csv"
    base = shared.open_theory(options, output)
    ignore = [title.strip() for titles in options.ignore for title in titles.split(",")]
    with shared.executor_for(options) as executor, keeping_finished(output, options.format):
        asked = shared.asked(options, base)
        found = base.run_for(options.cases, *asked, under=options.under, ignore=ignore, executor=executor)
    shared.show_report(base, found, options, output)
    output.note((*found.notes, *base.notes()))
    if any(result.failed for results in found.results for result in results):
        output.worsen(Exit.NOT_PROVED)
    if errors := [error for error in found.errors if error]:
        message = f"{len(errors):,} of {len(found.errors):,} rows have an error in place of an answer"
        output.fail(InputError(message, remedy=f"the first is: {errors[0]}"), Exit.BAD_INPUT)


def _run_files(options: Namespace, output: Output, kept: _Kept | None) -> None:
    several = len(options.files) > 1
    with shared.executor_for(options) as executor:
        started = (_start(file, options, executor) for file in options.files)
        # Files are read ahead only far enough to keep the workers busy.
        ahead = deque(islice(started, 8 * (options.jobs - 1)))
        for file in options.files:
            ahead.extend(islice(started, 1))
            found, about = ahead.popleft(), {"theory": file} if several else {}
            if several and kept is None:
                output.say(f"== {file}")
            with output.reporting(about):
                if isinstance(found, Exception):
                    raise found
                if options.proof:
                    _show_and_prove(*found, options, output, kept)
                else:
                    _show(*found, output, about, kept)


def _start(
    file: str, options: Namespace, executor: Executor | None
) -> tuple[KnowledgeBase, Iterable[Result]] | Exception:
    """Set a file's queries going. A fault is returned, and waits for its turn to be shown."""
    try:
        base = load(file, **shared.theory_settings(options))
        asked, enough_files = shared.asked(options, base), len(options.files) >= options.jobs
        return base, base.stream(*asked, under=options.under, executor=executor, together=enough_files)
    except (PlgError, OSError) as error:
        return error


def _require_no_theory(proof: Path, inputs: Iterable[str]) -> None:
    """Not even --force puts a proof in the place of a theory."""
    target = Path(os.path.realpath(proof))
    if (
        target.suffix.lower() == ".plg"
        or formats.reader(target)
        or str(target) in map(os.path.realpath, inputs)
    ):
        raise InputError(f"{proof} names a theory, not a proof file", remedy="give a name that ends in .json")


def _may_replace(options: Namespace) -> bool:
    """An earlier proof is replaced without --force, as it holds nothing that cannot be made again."""
    from plg.verifying import is_proof

    return bool(options.force) or is_proof(options.proof)


def _show_and_prove(
    base: KnowledgeBase, results: Iterable[Result], options: Namespace, output: Output, kept: _Kept | None
) -> None:
    from plg.verifying import shortcomings

    require_values(base.theory, "a proof")
    shown, copy = tee(results)
    try:
        _show(base, shown, output, {}, kept)
    except InconsistentTheory as error:
        output.fail(error, Exit.INCONSISTENT)
    answers = tuple(copy)
    text = base.proof(answers)
    write_file(options.proof, text, replace=_may_replace(options))
    for shortcoming in shortcomings(answers, base.verify(text=text)):
        output.record.setdefault("warnings", []).append(f"the proof {shortcoming}")
        output.warn(f"warning: {options.proof} {shortcoming}")


def _show(
    base: KnowledgeBase, results: Iterable[Result], output: Output, about: Record, kept: _Kept | None
) -> None:
    output.noted.clear()  # each theory gets its own notes, even on a file that another imports too
    output.note(base.theory.notes, about)
    writer, result = AnswerWriter(), None
    for result in results:
        if output.json:
            output.add("results", about | result.as_dict())
        elif kept is None:
            output.say(writer.text(result))
        else:
            kept.append((base, about.get("theory", ""), result))
        if result.failed:
            output.worsen(Exit.NOT_PROVED)
    if result is None:
        if (found := base.check(repair=False)).consistent is False:
            raise InconsistentTheory(found)
        (output.say if kept is None else output.warn)(
            f"{found}\nno queries: add a `query` line, or ask with -q 'P(...)'"
        )
    output.note(base.notes(), about)
