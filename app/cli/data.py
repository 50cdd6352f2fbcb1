"""`plg rates` and `plg score` read a table of cases."""

from argparse import Namespace

from plg import api
from plg.cli import options as shared
from plg.cli.options import FILE, FORMAT, JSON, PARALLEL, PLOT, THEORY, option, takes
from plg.output import Output, keeping_finished
from plg.semantics.errors import InputError

_DATA = option("data", metavar="TABLE", help="a .csv, .tsv or .xlsx file, with a row for each case")
_COUNT = option("--count", metavar="COLUMN", help="this column says how many cases a row stands for")


@takes(
    _DATA,
    option("--target", required=True, metavar="COLUMN=VALUE", help="the outcome whose rates are wanted"),
    option(
        "--by", action="append", default=[], metavar="A,B", help="group by these columns; may be repeated"
    ),
    _COUNT,
    option("--confidence", metavar="LEVEL", help="state Wilson intervals at this level, such as 0.95"),
)
def rates(options: Namespace, output: Output) -> None:
    base = api.rates(
        options.data, options.target, options.by, count=options.count, confidence=options.confidence
    )
    output.document(base.text)
    output.note(base.theory.notes)


@takes(
    FILE,
    _DATA,
    *shared.QUERIES,
    _COUNT,
    option(
        "--by", metavar="A,B", help="the columns that tell kinds of case apart (default: all that sort them)"
    ),
    *THEORY,
    PARALLEL,
    JSON,
    FORMAT,
    *PLOT,
)
def score(options: Namespace, output: Output) -> None:
    base = shared.open_for_report(options, output)
    asked = shared.asked(options, base)
    if asked[1:]:
        raise InputError("one query is scored at a time", remedy="give -q once")
    with shared.executor_for(options) as executor, keeping_finished(output, options.format):
        scores = base.score(
            options.data, *asked, count=options.count, by=options.by, under=options.under, executor=executor
        )
    shared.show_report(base, scores, options, output)
    output.note((*scores.notes, *base.notes()))
