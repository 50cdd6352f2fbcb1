"""An explanation holds an answer and the argument for it."""

from dataclasses import dataclass
from html import escape
from typing import NamedTuple

from plg.reports.models import model_record
from plg.reports.plain import headline, printable, query_text
from plg.reports.records import Record
from plg.reports.results import Result
from plg.semantics.evidence.mixtures import Mixture
from plg.settings import REPEATED_LINES, SECTION_LINES


class Section(NamedTuple):
    title: str
    lines: tuple[str, ...] = ()
    model: Mixture | None = None  # the checked model that the lines show
    latex: str = ""  # the title and the lines, where they can be set as formulas


@dataclass(frozen=True, repr=False)
class Explanation:
    result: Result
    sections: tuple[Section, ...]

    def text(self, full: bool = False, shown: set[tuple[str, ...]] | None = None) -> str:
        """Unless `full`, a long section loses its middle, and one that is among those `shown` its lines."""
        shown = set() if shown is None else shown
        result = self.result
        lines = [f"{query_text(result.query)} under {result.under}: {headline(result)}"]
        lines += [f"note: {note}" for note in result.notes]
        for title, body, *_ in self.sections:
            repeated = body in shown and len(body) > REPEATED_LINES
            shown.add(body)
            if not full and repeated:
                title, body = f"{title.removesuffix(':')}: as above.", ()
            elif not full and len(body) > SECTION_LINES:
                kept = SECTION_LINES // 4
                gap = f"  ... {len(body) - 2 * kept} more lines, which `--full` shows"
                body = (*body[:kept], gap, *body[-kept:])
            lines += "", title, *body
        return printable("\n".join(lines))

    def as_dict(self) -> Record:
        """Return what `--json` prints for it."""
        return self.result.as_dict() | {"explanation": list(map(_section_record, self.sections))}

    def __repr__(self) -> str:
        return self.text()

    def _repr_html_(self) -> str:
        return f"<pre>{escape(self.text())}</pre>"


def _section_record(section: Section) -> Record:
    record: Record = {"title": section.title, "lines": list(section.lines)}
    return record | ({"model": model_record(section.model)} if section.model else {})
