"""The `%%plg` cell magic reads a notebook's cell as a theory, and shows the answers to its queries."""

import shlex
import sys
from argparse import Namespace
from copy import copy
from keyword import iskeyword
from typing import Any

from plg import api
from plg.cli import CommandParser
from plg.cli.options import SET, option, theory_settings, time_limit
from plg.reports.plain import printable
from plg.semantics.errors import InputError, PlgError

_OPTIONS = (
    option("name", nargs="?", metavar="NAME", help="keep the theory in this Python variable"),
    option(
        "--from",
        dest="base",
        metavar="NAME",
        help="go on from the theory in this variable, which stays as it is",
    ),
    option("--compare", action="store_true", help="put hard bounds, MCI and maximum entropy side by side"),
    option("--under", default=(), metavar="A,B", help="the semantics, as for `plg run`"),
    SET,
    time_limit("answer"),
)


class CellError(PlgError):
    """This stops a cell. IPython shows its message in place of a traceback."""

    def _render_traceback_(self) -> list[str]:
        return printable(str(self)).splitlines()


def load_ipython_extension(shell: Any) -> None:
    """Register the cell magic. IPython calls this for `%load_ext plg`."""

    def plg(line: str, cell: str) -> None:
        """Answer the queries of a cell in the .plg language. `%%plg --help` lists the options."""
        try:
            _run(_options(line), cell, shell.user_ns)
        except SystemExit:  # the help has been printed
            return
        except PlgError as error:
            raise CellError(str(error)) from None

    shell.register_magic_function(plg, "cell")


def _options(line: str) -> Namespace:
    parser = CommandParser(prog="%%plg", allow_abbrev=False)
    for add in _OPTIONS:
        add(parser)
    try:
        options = parser.parse_intermixed_args(shlex.split(line, comments=True))
    except ValueError:
        raise InputError("a quotation mark after `%%plg` is not closed") from None
    if options.name is not None and (not options.name.isidentifier() or iskeyword(options.name)):
        raise InputError(f"{options.name} cannot name a Python variable", remedy="choose a plain word")
    return options


def _run(options: Namespace, cell: str, variables: dict[str, Any]) -> None:
    from IPython.display import display

    empty = api.parse(time_limit=options.time_limit)  # it refuses a bad limit
    if options.base is None:
        # The blank line stands for the one with `%%plg`, so that messages count lines as the cell does.
        base, earlier = api.parse(f"\n{cell}", file="<cell>", **theory_settings(options)), empty.theory
    else:
        if not isinstance(held := variables.get(options.base), api.KnowledgeBase):
            raise InputError(
                f"{options.base} holds no theory",
                remedy=f"first run a cell that starts with `%%plg {options.base}`",
            )
        base, earlier = copy(held), held.theory
        base.time_limit = empty.time_limit
        base.tell(cell, check=False)
        if options.set:
            base.bind(dict(options.set))
    if options.name:
        variables[options.name] = base
    if (found := base.check()).consistent is False:
        raise CellError(f"error: the theory is {found}")
    for note in base.notes():
        if note not in earlier.notes:
            print(printable(str(note)), file=sys.stderr)
    queries = base.queries(under=options.under)[len(earlier.queries) :]
    if not queries:
        display(found)
        return
    report = base.compare(*queries) if options.compare else base.run(*queries)
    display(report)
    if any(each.failed for each in (report if isinstance(report, tuple) else report.studies)):
        raise CellError("error: a `prove` line did not succeed")
