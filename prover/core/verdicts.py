"""What an engine found, before it is dressed as an answer to a query."""

from dataclasses import dataclass
from fractions import Fraction

from plg.prover.budget import OutOfTime
from plg.prover.core.elimination import TooLong
from plg.prover.core.enclosure import Enclosure
from plg.prover.core.junction import TooWide
from plg.prover.core.support import Unsettled
from plg.semantics.evidence.answers import Evidence, Extension, Status
from plg.semantics.language.independence import TooManyProducts
from plg.semantics.language.statements import Statement

# The ways in which a method gives up. Each leaves the answer open.
GAVE_UP = (OutOfTime, TooLong, TooWide, TooManyProducts, Unsettled, OverflowError)


def why(stop: BaseException) -> str:
    if isinstance(stop, OutOfTime):
        return "the time limit was reached"
    if isinstance(stop, TooWide):
        return "the statements are too entangled for exact tables"
    if isinstance(stop, OverflowError):
        return "a number is too large or too small for the numerical search"
    if isinstance(stop, TooLong):
        return "an exact model would have too many digits"
    if isinstance(stop, TooManyProducts):
        return "an independence has too many joint values to list"
    return "the numerical search did not converge"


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
