"""`plg compare`, `graph` and `sensitivity` each make a report on one theory."""

from argparse import Namespace

from plg.cli import options as shared
from plg.cli.options import FILE, PLOT, THEORY, option, takes
from plg.output import Exit, Output, keeping_finished
from plg.questions import applicable
from plg.semantics.errors import InputError
from plg.settings import INFLUENCES_SHOWN, RANKINGS


@takes(FILE, *shared.REPORT)
def compare(options: Namespace, output: Output) -> None:
    output.add("results")
    base = shared.open_for_report(options, output)
    with shared.executor_for(options) as executor, keeping_finished(output, options.format):
        comparison = base.compare(*shared.asked(options, base), under=options.under, executor=executor)
    shared.show_report(base, comparison, options, output)
    if any(study.failed for study in comparison.studies):
        output.worsen(Exit.NOT_PROVED)
    output.note(base.notes())


@takes(
    FILE,
    option("-q", "--query", help="draw this query's MCI defaults, and not the network"),
    option("--format", choices=("text", "dot"), default="text", help="`dot` is for Graphviz"),
    *PLOT,
    *THEORY,
)
def graph(options: Namespace, output: Output) -> None:
    from plg.reports.graphs import networks_in

    base, query = shared.open_for_report(options, output), options.query
    if query is None and not networks_in(base.theory):
        query = next((q for q in base.theory.queries if "mci" in applicable(q)), None)
    found = base.graph(query)
    if options.format == "dot":
        output.document(found.dot())
    else:
        output.say(str(found))
    if options.plot:
        found.plot(options.plot, replace=options.force)


@takes(
    FILE,
    *shared.QUERIES,
    option("--by", choices=RANKINGS, default=RANKINGS[0], help="what the statements are ranked by"),
    option("--top", type=int, default=INFLUENCES_SHOWN, metavar="N", help="show so many; 0 shows all"),
    *THEORY,
    shared.JSON,
    shared.FORMAT,
)
def sensitivity(options: Namespace, output: Output) -> None:
    base = shared.open_theory(options, output)
    queries = base.queries(shared.asked(options, base), options.under)
    if len(queries) != 1 or len(queries[0].under) > 1:
        remedy = "name one with -q, and one semantics with --under"
        raise InputError("`sensitivity` takes one query, under one semantics", remedy=remedy)
    shared.show_report(base, base.sensitivity(queries[0], by=options.by, top=options.top), options, output)
    output.note(base.notes())
