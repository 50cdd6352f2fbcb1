"""This module writes one self-contained HTML page, with a report, its arguments and the theory.

The page has no script and loads nothing. All text in it is escaped.
"""

from base64 import b64encode
from collections.abc import Iterable, Sequence
from html import escape
from importlib.metadata import version
from os.path import basename

from plg.reports.explanation import Explanation
from plg.reports.plain import headline, printable, query_text
from plg.reports.report import Report
from plg.reports.tables import passage
from plg.semantics.errors import InputError, Note

_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"
_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #1c1c1c; background: #fff; max-width: 64rem;
       margin: 2rem auto; padding: 0 1rem }
h1 { font-size: 1.6rem; overflow-wrap: anywhere }
h2 { font-size: 1.2rem; margin-top: 2rem; border-bottom: 1px solid #ccc }
.tables { overflow-x: auto }
table { border-collapse: collapse; margin: 1rem 0 1.5rem; font-size: .92rem;
        font-variant-numeric: tabular-nums }
caption { text-align: left; font-weight: 600; padding-bottom: .4rem }
th, td { padding: .25rem .8rem; vertical-align: top; border-bottom: 1px solid #e4e4e4 }
th { border-bottom: 2px solid #999 }
pre { background: #f6f6f4; padding: .8rem; overflow-x: auto; font-size: .85rem }
img { max-width: 100% }
summary { cursor: pointer; padding: .2rem 0 }
footer { color: #555; font-size: .85rem; margin-top: 2rem }
@media print { pre { white-space: pre-wrap } }
"""
_KEY = (
    "<b>hard</b> bounds hold in every distribution that meets the theory. <b>mci</b> presumes independence "
    "wherever the theory allows it, and may give several answers. <b>me</b> is the value in the distribution "
    "of greatest entropy. <b>~</b> marks a rounded value, and <b>open</b> bounds "
    "that may be wider than the truth."
)
_OPENED = 3  # with more arguments than this, each starts folded


def page(
    report: Report, file: str, theory: str, explanations: Sequence[Explanation], notes: Iterable[Note | str]
) -> str:
    title = _text(basename(file))
    parts = [f"<h1>{title}</h1>", "<h2>Answers</h2>", f'<div class="tables">{report.format("html")}</div>']
    parts.append(_picture(report))
    if remarks := "".join(f"<li>{_text(_note_text(note))}</li>" for note in notes):
        parts += "<h2>Notes</h2>", f"<ul>{remarks}</ul>"
    if explanations:
        parts += (
            "<h2>Arguments</h2>",
            *(_argument(each, len(explanations) <= _OPENED) for each in explanations),
        )
    lines = theory.splitlines()
    numbered = [f"{number:>{len(str(len(lines)))}}  {line}" for number, line in enumerate(lines, 1)]
    parts += "<h2>Theory</h2>", passage("\n".join(numbered), "html")
    parts.append(f"<footer><p>{_KEY}</p><p>Made by plg {_text(version('plg-prover'))}.</p></footer>")
    head = [
        '<meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
        f"<title>{title}</title>",
        f"<style>{_STYLE}</style>",
    ]
    return "\n".join(
        [
            "<!DOCTYPE html>",
            '<html lang="en">',
            "<head>",
            *head,
            "</head>",
            "<body>",
            *parts,
            "</body>",
            "</html>",
        ]
    )


def _text(text: str) -> str:
    return escape(printable(text))


def _note_text(note: Note | str) -> str:
    if isinstance(note, str):
        return note
    return (f"{basename(note.span.file)}, line {note.span.line}: " if note.span else "") + note.message


def _picture(report: Report) -> str:
    """As an image, the drawing can run nothing. A report that cannot be drawn goes without."""
    try:
        drawing = b64encode(report.picture("svg")).decode()
    except InputError:
        return ""
    return f'<img alt="A plot of the answers above" src="data:image/svg+xml;base64,{drawing}">'


def _argument(explanation: Explanation, is_open: bool) -> str:
    result = explanation.result
    summary = _text(f"{query_text(result.query)} under {result.under}: {headline(result)}")
    body = explanation.text(full=True).partition("\n")[2].strip("\n")
    return f"<details{' open' * is_open}><summary>{summary}</summary>{passage(body, 'html')}</details>"
