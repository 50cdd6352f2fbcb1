"""Results are answers that show themselves, at a prompt and in a notebook."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from plg.reports.plain import answers_text, brief_text
from plg.reports.records import Record, answer_record
from plg.semantics.evidence.answers import Answer, Status
from plg.semantics.language.statements import Query
from plg.semantics.limits import tight_gap

if TYPE_CHECKING:
    from plg.prover import engine
    from plg.reports import answers

type SymbolicBounds = engine.SymbolicBounds  # `inspect.signature` can show an alias without loading it
type AnswerReport = answers.AnswerReport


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

    def __float__(self) -> float:
        """Return the value of an answer that is one point, to the accuracy of a tight answer."""
        lower, upper = self.lower, self.upper
        if lower is not None and upper is not None and self.status is Status.TIGHT:
            room = 0 if self.exact else 2 * tight_gap(upper)
            if upper - lower <= room:
                return float((lower + upper) / 2)
        raise TypeError(f"{self.query} is not one number, but {brief_text(self)}; read `lower` and `upper`")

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

    @property
    def report(self) -> AnswerReport:
        from plg.reports import answers

        return answers.AnswerReport(tuple(self))

    def format(self, name: str = "text") -> str:
        return self.report.format(name)

    def rows(self) -> list[Record]:
        return self.report.rows()

    def to_frame(self, library: str | None = None) -> Any:
        return self.report.to_frame(library)

    def _repr_html_(self) -> str:
        return self.format("html")
