"""`plg lsp` serves an editor."""

import sys
from argparse import SUPPRESS, Namespace
from importlib.util import find_spec

from plg import api
from plg.cli.options import option, takes, time_limit
from plg.output import Exit, Output
from plg.semantics.errors import InputError
from plg.settings import EDITOR_SECONDS

_STDIO = option("--stdio", action="store_true", help=SUPPRESS)  # many editors pass it to every server


@takes(time_limit("answer", EDITOR_SECONDS), _STDIO)
def lsp(options: Namespace, output: Output) -> None:
    api.parse(time_limit=options.time_limit)  # to refuse a bad limit now
    if not find_spec("pygls"):
        raise InputError(
            "the language server needs pygls",
            remedy="install it with `pip install pygls`, or the extra `lsp`",
        )
    if sys.stdin.isatty():
        raise InputError(
            "`plg lsp` talks to an editor, not a terminal", remedy="docs/editors.md has the set-up"
        )
    from plg.lsp.server import serve

    if not serve(options.time_limit):
        output.worsen(Exit.NOT_PROVED)  # the protocol asks for status 1
