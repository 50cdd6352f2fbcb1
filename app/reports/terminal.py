"""Tables and bars laid out for a terminal. Every cell is a `Text`, so that no name is read as markup."""

import sys
from fractions import Fraction
from functools import cache
from typing import TYPE_CHECKING

from plg.reports.tables import Table
from plg.settings import BAR_COLUMNS, PIPE_COLUMNS

if TYPE_CHECKING:
    from rich.console import Console


@cache
def _console(is_terminal: bool) -> Console:
    from rich.console import Console

    return Console(width=None if is_terminal else PIPE_COLUMNS, force_jupyter=False)


def table_text(table: Table, indent: int = 0) -> str:
    from rich import box
    from rich.table import Table as Grid
    from rich.text import Text

    header, *rows = table.escaped(str)
    grid = Grid(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for title in header:
        grid.add_column(Text(title), overflow="fold")
    for row in rows:
        grid.add_row(*map(Text, row))
    console = _console(sys.stdout.isatty())
    lines = console.render_lines(grid, console.options.update_width(console.width - indent), pad=False)
    return "\n".join((" " * indent + "".join(part.text for part in line)).rstrip() for line in lines)


def bar(
    lower: Fraction | None, upper: Fraction | None, scale: tuple[Fraction, Fraction], *, tight: bool
) -> str:
    """An interval on a track that spans `scale`. An end that is None runs off the track."""
    track, solid, dashed, point, edge = ".=~*|" if _console(False).options.ascii_only else "·━╌●│"
    start, end = scale

    def column(value: Fraction) -> int:
        return round((value - start) / (end - start) * (BAR_COLUMNS - 1))

    first, last = column(start if lower is None else lower), column(end if upper is None else upper)
    fill = point if first == last else solid if tight else dashed
    return edge + track * first + fill * (last - first + 1) + track * (BAR_COLUMNS - 1 - last) + edge
