"""A table of plain text can be written in several formats. In each, a cell stays text."""

import io
import re
import sys
from collections.abc import Callable, Sequence
from typing import NamedTuple

from plg.reports.plain import brief_text, printable
from plg.semantics.evidence.answers import Answer
from plg.settings import PIPE_COLUMNS


class Math(str):
    """LaTeX sets such a cell as a formula. Its `latex` has been made safe already."""

    latex: str


class TextTable(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    caption: str = ""

    def escaped(self, escape: Callable[[str], str], line_break: str = " ") -> list[list[str]]:
        """Return the header and then the rows."""
        lines = (self.header, *self.rows)
        return [
            [escape(printable(cell.replace("\r\n", "\n")).replace("\n", line_break)) for cell in line]
            for line in lines
        ]


def answer_cell(answer: Answer) -> str:
    if symbolic := answer.symbolic:
        cell = Math(symbolic.text)
        cell.latex = printable(symbolic.latex)
        return cell
    return brief_text(answer)


def table_text(table: TextTable, indent: int = 0) -> str:
    """Every cell is a `Text`, so that no name is read as markup."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    header, *rows = table.escaped(str)
    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for title in header:
        grid.add_column(Text(title), overflow="fold")
    for row in rows:
        grid.add_row(*map(Text, row))
    console = Console(width=None if sys.stdout.isatty() else PIPE_COLUMNS, force_jupyter=False)
    lines = console.render_lines(grid, console.options.update_width(console.width - indent), pad=False)
    return "\n".join((" " * indent + "".join(part.text for part in line)).rstrip() for line in lines)


def _markdown_text(text: str) -> str:
    # Besides the markup letters, what would begin a link: `](`, `][`, `://`, `www.` and `@`.
    special = r"[\\`*_<>|&~$@]|\](?=[(\[])|:(?=//)|(?<=www)\."
    return re.sub(special, r"\\\g<0>", text)


def _caption(table: TextTable, escape: Callable[[str], str], frame: str) -> str:
    return frame % escape(printable(table.caption).replace("\n", " ")) if table.caption else ""


def markdown(table: TextTable) -> str:
    header, *rows = table.escaped(_markdown_text)
    lines = [f"| {' | '.join(line)} |" for line in (header, ["---"] * len(header), *rows)]
    return _caption(table, _markdown_text, "**%s**\n\n") + "\n".join(lines)


_LATEX = str.maketrans(
    {letter: f"\\{letter}" for letter in "{}$&#_%"}
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "`": r"\textasciigrave{}", "~": r"$\sim$"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "*": "{*}"}
    | {"×": r"$\times$", "κ": r"$\kappa$", "ε": r"$\varepsilon$"}
)


def latex_text(text: str) -> str:
    return printable(text).translate(_LATEX)


def latex(table: TextTable) -> str:
    lines = table.escaped(lambda cell: cell.translate(_LATEX))
    for line, cells in zip(lines[1:], table.rows, strict=True):
        line[:] = [
            f"${c.latex}$" if isinstance(c, Math) else text for c, text in zip(cells, line, strict=True)
        ]
    header, *rows = (" & ".join(line) + r" \\" for line in lines)
    opening = rf"\begin{{tabular}}{{{'l' * len(table.header)}}}"
    opening = _caption(table, lambda text: text.translate(_LATEX), "\\textbf{%s}\n\n") + opening
    return "\n".join([opening, r"\hline", header, r"\hline", *rows, r"\hline", r"\end{tabular}"])


def _inert(cell: str) -> str:
    """A spreadsheet runs a cell that opens like a formula, unless a quote comes first."""
    is_number = re.fullmatch(r"-|-\d+([.,]\d+)?([eE][-+]?\d+)?%?", cell)
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) and not is_number else cell


def comma_separated(table: TextTable) -> str:
    import csv

    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(table.escaped(_inert, "\n"))
    return text.getvalue().removesuffix("\n")


def html(table: TextTable) -> str:
    from html import escape

    header, *rows = table.escaped(escape)

    def line(tag: str, cells: list[str]) -> str:
        return "<tr>" + "".join(f'<{tag} style="text-align:left">{cell}</{tag}>' for cell in cells) + "</tr>"

    body = "".join(line("td", row) for row in rows)
    # The classes keep a notebook's MathJax from reading `$` in a name.
    classes = "tex2jax_ignore mathjax_ignore"
    head = _caption(table, escape, "<caption>%s</caption>") + f"<thead>{line('th', header)}</thead>"
    return f'<table class="{classes}">{head}<tbody>{body}</tbody></table>'


def passage(text: str, markup: str) -> str:
    """Write lines so that they keep their layout, and stay text."""
    lines = printable(text).split("\n")
    if markup == "markdown":
        return "\n".join(f"    {line}".rstrip() for line in lines)
    if markup == "latex":
        typed = [line.translate(_LATEX).replace(" ", "~") or "~" for line in lines]
        return "\n".join([r"\begin{flushleft}\ttfamily\small", " \\\\\n".join(typed), r"\end{flushleft}"])
    from html import escape

    return f"<pre>{escape('\n'.join(lines))}</pre>"


MARKUPS = {"markdown": markdown, "latex": latex, "html": html}
FORMATS = ("text", "csv", *MARKUPS)
