"""`plg graph`: a theory's network, or the priority order of a query's defaults."""

from argparse import ArgumentParser, Namespace

from plg.cli import options as shared
from plg.cli import reporting
from plg.cli.output import Output
from plg.questions import applicable
from plg.reports.graphs import networks_in


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help=shared.THEORY_HELP)
    parser.add_argument("-q", "--query", help="draw this query's MCI defaults, and not the network")
    parser.add_argument("--format", choices=("text", "dot"), default="text", help="`dot` is for Graphviz")
    reporting.add_plot_options(parser)
    shared.add_theory_options(parser)


def run(options: Namespace, output: Output) -> None:
    reporting.require_plot(options)
    base = shared.open_theory(options.file, options, output)
    query = options.query
    if query is None and not networks_in(base.theory):
        query = next((q for q in base.theory.queries if "mci" in applicable(q)), None)
    graph = base.graph(query)
    if options.format == "dot":
        output.document(graph.dot())
    else:
        output.say(str(graph))
    if options.plot:
        graph.plot(options.plot, replace=options.force)
