"""`plg compare` and `graph` make reports that can also be drawn."""

from argparse import Namespace

from plg.cli import options as shared
from plg.cli.options import FILE, PLOT, THEORY, option, takes
from plg.output import Exit, Output, keeping_finished
from plg.questions import applicable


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
