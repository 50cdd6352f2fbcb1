"""This module reports the distribution of maximum entropy, over some atoms and variables."""

from dataclasses import dataclass
from typing import Any

from plg.reports.plain import printable, value_text
from plg.reports.records import Record
from plg.reports.report import Report
from plg.reports.tables import TextTable, table_text
from plg.semantics.evidence.answers import Answer, Status
from plg.semantics.language.formulas import Atom, Scope, variable_text
from plg.semantics.language.worlds import cell_values


@dataclass(frozen=True, repr=False)
class Distribution(Report):
    scope: Scope
    answers: tuple[Answer, ...]  # for each joint value, with the last variable changing fastest

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(map(variable_text, self.scope))

    @property
    def probabilities(self) -> dict[tuple[bool | str, ...], float | None]:
        """This gives each joint value its probability, or None if that is not settled."""
        found = {}
        for cell, answer in enumerate(self.answers):
            pairs = zip(self.scope, cell_values(self.scope, cell), strict=True)
            world = tuple([bool(at) if isinstance(v, Atom) else v.values[at] for v, at in pairs])
            is_known = answer.status is Status.TIGHT and answer.lower is not None
            found[world] = float(answer.lower or 0) if is_known else None
        return found

    def columns(self) -> dict[str, list[Any]]:
        found = self.probabilities
        values = {name: [world[at] for world in found] for at, name in enumerate(self.names)}
        return values | {"P(world)" if "probability" in values else "probability": list(found.values())}

    def as_dict(self) -> Record:
        return {"worlds": self.rows()}

    def _tables(self) -> list[TextTable]:
        rows = [
            [*(str(x).lower() if isinstance(x, bool) else x for x in world), value_text(answer)]
            for world, answer in zip(self.probabilities, self.answers, strict=True)
        ]
        return [TextTable([*self.names, "probability"], rows)]

    def _text(self) -> str:
        return printable(table_text(self._tables()[0]))
