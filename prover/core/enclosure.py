"""What an engine knows about the range of a quantity: outer bounds, and values that models reach."""

from dataclasses import dataclass
from fractions import Fraction

from plg.semantics.evidence.answers import Evidence, Status
from plg.semantics.limits import search_gap, tight_gap

_NEGLIGIBLE = Fraction(1, 10**60)


def closes(bound: Fraction, value: Fraction) -> bool:
    """Whether a search may stop with this lower bound and this value of a model.

    A value just above 0 may be the least itself, so there the search goes on.
    """
    return value - bound <= (search_gap(bound) if bound else _NEGLIGIBLE)


@dataclass(frozen=True)
class Enclosure:
    lower: Fraction | None = None  # None where no bound is known
    upper: Fraction | None = None
    attained: tuple[Fraction, Fraction] | None = None  # models reach these values, or tend to them
    evidence: tuple[Evidence, ...] = ()
    numerical: bool = False  # `attained` comes from models that were not checked exactly
    inhabited: bool = False  # some model gives the quantity a value, although `attained` may not say which

    @property
    def exact(self) -> bool:
        return self.attained == (self.lower, self.upper) and not self.numerical

    @property
    def tight(self) -> bool:
        if self.attained is None or self.lower is None or self.upper is None:
            return False
        least, greatest = self.attained
        return least - self.lower <= tight_gap(self.lower) and self.upper - greatest <= tight_gap(self.upper)

    @property
    def status(self) -> Status:
        return Status.TIGHT if self.tight else Status.OPEN

    def is_apart_from(self, other: Enclosure) -> bool:
        both = self.meet(other)
        return both.lower is not None and both.upper is not None and both.lower > both.upper

    def meet(self, other: Enclosure) -> Enclosure:
        """All that two enclosures of one quantity say together."""
        lower = max((end for end in (self.lower, other.lower) if end is not None), default=None)
        upper = min((end for end in (self.upper, other.upper) if end is not None), default=None)
        reached, inhabited = (self.attained or ()) + (other.attained or ()), self.inhabited or other.inhabited
        if inhabited and lower is not None and lower == upper:
            reached = (lower,)
        attained = (min(reached), max(reached)) if reached else None
        return Enclosure(
            lower,
            upper,
            attained,
            self.evidence + other.evidence,
            self.numerical or other.numerical,
            inhabited,
        )
