"""`plg run`: answer the queries of one theory or several."""

import os
from argparse import ArgumentParser, Namespace
from collections import deque
from collections.abc import Callable, Iterable
from functools import partial
from itertools import tee
from pathlib import Path
from typing import TYPE_CHECKING

from plg.api import KnowledgeBase, load
from plg.cli import options as shared
from plg.cli.output import Exit, Output
from plg.files import require_writable, write_file
from plg.grammar import formats
from plg.reports.plain import AnswerWriter, consistency_text
from plg.reports.records import Record
from plg.reports.results import Result
from plg.semantics.errors import InputError, PlgError
from plg.semantics.evidence.answers import InconsistentTheory
from plg.semantics.language.parameters import require_values

if TYPE_CHECKING:
    from concurrent.futures import Executor


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help=shared.THEORY_HELP)
    shared.add_query_options(parser)
    shared.add_theory_options(parser)
    shared.add_jobs_option(parser)
    shared.add_json_option(parser)
    parser.add_argument("--proof", type=Path, metavar="OUT.json", help="write a proof for `plg verify`")
    shared.add_force_option(parser)


def run(options: Namespace, output: Output) -> None:
    output.add("results")
    several = len(options.files) > 1
    if options.proof:
        if several:
            raise InputError("a proof file is about one theory", remedy="run each with its own --proof")
        _require_no_theory(options.proof, [*options.files, *options.query_files])
        require_writable(options.proof, replace=_may_replace(options))
    started: deque[tuple[str, Callable[[Output, Record], None]]] = deque()

    def finish_first() -> None:
        file, show = started.popleft()
        about = {"theory": file} if several else {}
        if several:
            output.say(f"== {file}")
        with output.reporting(about):
            show(output, about)

    with shared.executor_for(options) as executor:
        for file in options.files:
            started.append((file, _start(file, options, executor)))
            # Files are read ahead only far enough to keep the workers busy.
            if len(started) > 8 * (options.jobs - 1):
                finish_first()
        while started:
            finish_first()


def _start(file: str, options: Namespace, executor: Executor | None) -> Callable[[Output, Record], None]:
    """Set a file's queries going, and return what shows them. A fault waits for its turn to be shown."""
    try:
        base = load(file, **shared.theory_settings(options))
        enough_files = len(options.files) >= options.jobs
        results = base.stream(
            *shared.asked(options, base), under=options.under, executor=executor, together=enough_files
        )
    except (PlgError, OSError) as error:
        return partial(_raise, error)
    if options.proof:
        return partial(_show_and_prove, base, results, options)
    return partial(_show, base, results)


def _require_no_theory(proof: Path, inputs: Iterable[str]) -> None:
    """Not even --force puts a proof in the place of a theory."""
    target = Path(os.path.realpath(proof))
    if target.suffix.lower() in (".plg", *formats.READERS) or str(target) in map(os.path.realpath, inputs):
        raise InputError(f"{proof} names a theory, not a proof file", remedy="give a name that ends in .json")


def _may_replace(options: Namespace) -> bool:
    """An earlier proof is replaced without --force, as it holds nothing that cannot be made again."""
    from plg.verifying import is_proof

    return bool(options.force) or is_proof(options.proof)


def _show_and_prove(
    base: KnowledgeBase, results: Iterable[Result], options: Namespace, output: Output, about: Record
) -> None:
    from plg.verifying import shortcomings

    require_values(base.theory, "a proof")
    shown, kept = tee(results)
    try:
        _show(base, shown, output, about)
    except InconsistentTheory as error:
        output.fail(error, Exit.INCONSISTENT, about)
    answers = tuple(kept)
    text = base.proof(answers)
    write_file(options.proof, text, replace=_may_replace(options))
    for shortcoming in shortcomings(answers, base.verify(text=text)):
        output.record.setdefault("warnings", []).append(f"the proof {shortcoming}")
        output.warn(f"warning: {options.proof} {shortcoming}")


def _raise(error: Exception, output: Output, about: Record) -> None:
    raise error


def _show(base: KnowledgeBase, results: Iterable[Result], output: Output, about: Record) -> None:
    output.noted.clear()  # each theory gets its own notes, even on a file that another imports too
    output.note(base.theory.notes, about)
    writer, result = AnswerWriter(), None
    for result in results:
        if output.json:
            output.add("results", about | result.as_dict())
        else:
            output.say(writer.text(result))
        if result.failed:
            output.worsen(Exit.NOT_PROVED)
    if result is None:
        _only_check(base, output)
    output.note(base.notes(), about)


def _only_check(base: KnowledgeBase, output: Output) -> None:
    consistency = base.check(repair=False)
    if consistency.consistent is False:
        raise InconsistentTheory(consistency)
    output.say(f"{consistency_text(consistency)}\nno queries: add a `query` line, or ask with -q 'P(...)'")
