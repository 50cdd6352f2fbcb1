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
from plg.output import Exit, Output
from plg.reports.plain import AnswerWriter
from plg.reports.records import Record
from plg.reports.results import Result
from plg.semantics.errors import InputError, PlgError
from plg.semantics.evidence.answers import InconsistentTheory
from plg.semantics.language.parameters import require_values


@takes(
    option("files", nargs="+", metavar="FILE", help=shared.THEORY_HELP),
    *QUERIES,
    *THEORY,
    PARALLEL,
    JSON,
    option("--proof", type=Path, metavar="OUT.json", help="write a proof for `plg verify`"),
    FORCE,
)
def run(options: Namespace, output: Output) -> None:
    output.add("results")
    several = len(options.files) > 1
    if options.proof:
        if several:
            raise InputError("a proof file is about one theory", remedy="run each with its own --proof")
        _require_no_theory(options.proof, [*options.files, *options.queries])
        require_writable(options.proof, replace=_may_replace(options))
    with shared.executor_for(options) as executor:
        started = (_start(file, options, executor) for file in options.files)
        # Files are read ahead only far enough to keep the workers busy.
        ahead = deque(islice(started, 8 * (options.jobs - 1)))
        for file in options.files:
            ahead.extend(islice(started, 1))
            found, about = ahead.popleft(), {"theory": file} if several else {}
            if several:
                output.say(f"== {file}")
            with output.reporting(about):
                if isinstance(found, Exception):
                    raise found
                if options.proof:
                    _show_and_prove(*found, options, output)
                else:
                    _show(*found, output, about)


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
    base: KnowledgeBase, results: Iterable[Result], options: Namespace, output: Output
) -> None:
    from plg.verifying import shortcomings

    require_values(base.theory, "a proof")
    shown, kept = tee(results)
    try:
        _show(base, shown, output, {})
    except InconsistentTheory as error:
        output.fail(error, Exit.INCONSISTENT)
    answers = tuple(kept)
    text = base.proof(answers)
    write_file(options.proof, text, replace=_may_replace(options))
    for shortcoming in shortcomings(answers, base.verify(text=text)):
        output.record.setdefault("warnings", []).append(f"the proof {shortcoming}")
        output.warn(f"warning: {options.proof} {shortcoming}")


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
        if (found := base.check(repair=False)).consistent is False:
            raise InconsistentTheory(found)
        output.say(f"{found}\nno queries: add a `query` line, or ask with -q 'P(...)'")
    output.note(base.notes(), about)
