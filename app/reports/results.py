"""Results are answers that show themselves, at a prompt and in a notebook."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from plg.reports.plain import answers_text, details, headline, query_text
from plg.reports.records import Record, answer_record
from plg.reports.tables import TextTable, html
from plg.semantics.evidence.answers import Answer
from plg.semantics.language.statements import Query

if TYPE_CHECKING:
    from plg.prover import engine

type SymbolicBounds = engine.SymbolicBounds  # `inspect.signature` can show an alias without loading it


@dataclass(frozen=True, repr=False)
class Result(Answer):
    """This is an answer under one semantics. `lower` and `upper` are `Fraction`s; a claim has `holds`."""

    symbolic: SymbolicBounds | None = None

    @staticmethod
    def of(answer: Answer, query: Query) -> Result:
        """`query` is the caller's own object, where a worker's answer holds a copy."""
        return Result(**vars(replace(answer, query=query)))

    @property
    def failed(self) -> bool:
        """This says whether this is a `prove` that did not succeed."""
        return self.query.prove and self.holds is not True

    def as_dict(self) -> Record:
        """Return what `--json` prints for it."""
        return answer_record(self)

    def __bool__(self) -> bool:
        if self.holds is None:
            raise TypeError(f"{self.query} has no settled yes or no; read `lower`, `upper` or `holds`")
        return self.holds

    def __repr__(self) -> str:
        return answers_text([self])

    def _repr_latex_(self) -> str | None:
        return f"${self.symbolic.latex}$" if self.symbolic else None

    def _repr_html_(self) -> str | None:
        return None if self.symbolic else Results([self])._repr_html_()


class Results(tuple[Result, ...]):
    """The answers stand in the order of their queries."""

    def __repr__(self) -> str:
        return answers_text(self)

    def _repr_html_(self) -> str:
        rows = []
        for result in self:
            rows.append([query_text(result.query), result.under, headline(result)])
            rows += [["", "", line] for line in details(result, result.notes)]
        return html(TextTable(["query", "under", "answer"], rows))
