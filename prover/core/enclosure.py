"""What is known of a question: whether a model exists, the range of a quantity, whether a claim holds."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from plg.semantics.evidence.answers import Evidence, Status
from plg.semantics.language.statements import Statement
from plg.semantics.limits import search_gap, tight_gap

UNBOUNDED = "it seems to have no finite bound"  # one of the `reasons`
_NEGLIGIBLE = Fraction(1, 10**60)


def closes(bound: Fraction, value: Fraction) -> bool:
    """Whether a search may stop with this lower bound and this value of a model.

    A value just above 0 may be the least itself, so there the search goes on.
    """
    return value - bound <= (search_gap(bound) if bound else _NEGLIGIBLE)


@dataclass(frozen=True)
class Enclosure:
    """Each field is None while it is not known."""

    lower: Fraction | None = None
    upper: Fraction | None = None
    attained: tuple[Fraction, Fraction] | None = None  # Models reach these values, or tend to them.
    evidence: tuple[Evidence, ...] = ()
    numerical: bool = False  # The models were not checked exactly.
    exists: bool | None = None  # Some model meets the assumptions and gives the target a value.
    holds: bool | None = None
    clash: tuple[Statement, ...] = ()  # These have no model together, where the method can tell.
    provisional: bool = False  # `attained` is a guess, which settles nothing.
    reasons: tuple[str, ...] = ()  # The methods that gave up did so for these reasons.

    @property
    def exact(self) -> bool:
        return self.attained == (self.lower, self.upper) and not self.numerical

    @property
    def tight(self) -> bool:
        if not (self.attained or self.exists) or self.lower is None or self.upper is None or self.provisional:
            return False
        least, greatest = self.attained or (self.upper, self.lower)  # Any model lies between the bounds.
        return least - self.lower <= tight_gap(self.lower) and self.upper - greatest <= tight_gap(self.upper)

    @property
    def status(self) -> Status:
        if self.exists is False:
            return Status.UNDEFINED
        return Status.TIGHT if self.tight or self.holds is not None else Status.OPEN

    @property
    def bounds(self) -> Enclosure:
        """The bounds alone, which also hold of any narrower set of models."""
        return Enclosure(self.lower, self.upper)

    def is_apart_from(self, other: Enclosure) -> bool:
        both = self.meet(other)
        return both.lower is not None and both.upper is not None and both.lower > both.upper

    def meet(self, other: Enclosure) -> Enclosure:
        """Return all that two enclosures of one quantity say together."""
        lower = max((end for end in (self.lower, other.lower) if end is not None), default=None)
        upper = min((end for end in (self.upper, other.upper) if end is not None), default=None)
        reached, exists = (self.attained or ()) + (other.attained or ()), self.exists or other.exists
        if exists and lower is not None and lower == upper:
            reached = (lower,)
        return Enclosure(
            lower,
            upper,
            (min(reached), max(reached)) if reached else None,
            tuple({id(each): each for each in self.evidence + other.evidence}.values()),
            self.numerical or other.numerical,
            exists,
            provisional=self.provisional or other.provisional,
            reasons=tuple(dict.fromkeys(self.reasons + other.reasons)),
        )


def span(cases: Sequence[Enclosure]) -> Enclosure:
    """Return the range over the models of all the cases."""
    lowers = [case.lower for case in cases if case.lower is not None]
    uppers = [case.upper for case in cases if case.upper is not None]
    reached = [value for case in cases for value in case.attained or ()]
    return Enclosure(
        min(lowers) if len(lowers) == len(cases) else None,
        max(uppers) if len(uppers) == len(cases) else None,
        (min(reached), max(reached)) if reached else None,
        numerical=any(case.numerical for case in cases),
        reasons=tuple(dict.fromkeys(reason for case in cases for reason in case.reasons)),
    )
