"""What an engine found, before it is dressed as an answer to a query."""

from dataclasses import dataclass
from fractions import Fraction

from plg.prover.core.enclosure import Enclosure
from plg.semantics.evidence.answers import Evidence, Extension, Status
from plg.semantics.language.statements import Statement


@dataclass(frozen=True)
class Outcome:
    found: bool | None  # whether there is a model; None when that is not known
    evidence: tuple[Evidence, ...] = ()
    reason: str = ""  # why it is not known
    clash: tuple[Statement, ...] = ()  # enough to have no model, where the method can tell
    numerical: bool = False  # the model is irrational, and known only to many digits


@dataclass(frozen=True)
class Verdict:
    """The fields mean what they do in an `Answer`."""

    status: Status
    lower: Fraction | None = None
    upper: Fraction | None = None
    exact: bool = False
    attained: tuple[Fraction, Fraction] | None = None
    holds: bool | None = None
    numerical: bool = False
    extensions: tuple[Extension, ...] = ()
    notes: tuple[str, ...] = ()
    evidence: tuple[Evidence, ...] = ()

    @staticmethod
    def of(found: Enclosure, *notes: str) -> Verdict:
        return Verdict(
            found.status,
            found.lower,
            found.upper,
            found.exact,
            found.attained,
            numerical=found.numerical,
            notes=() if found.tight else notes,
            evidence=found.evidence,
        )

    @staticmethod
    def decided(holds: bool | None, evidence: tuple[Evidence, ...] = ()) -> Verdict:
        return Verdict(Status.OPEN if holds is None else Status.TIGHT, holds=holds, evidence=evidence)
