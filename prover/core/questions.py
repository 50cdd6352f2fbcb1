"""The questions that methods answer, and the protocol that every method follows."""

from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import Flag, auto
from functools import cached_property
from typing import ClassVar, Protocol, Self

from plg.prover.budget import Budget
from plg.prover.core.enclosure import Enclosure
from plg.prover.core.parts import Part
from plg.prover.core.vanishing import vanishing
from plg.semantics.checker.claims import formulas_read
from plg.semantics.encoding.linear import Ratio, ratio
from plg.semantics.evidence.answers import Status
from plg.semantics.language.affine import ZERO, NotLinear
from plg.semantics.language.expressions import Expression
from plg.semantics.language.hard import has_value
from plg.semantics.language.ranges import range_of
from plg.semantics.language.statements import Claim, Comparison, Statement, Target
from plg.semantics.limits import search_gap

# A method's share of the work is in proportion to its prospect of settling the question first.
FIRST, SURE, LIKELY, POSSIBLE, UNLIKELY = 1e4, 40.0, 8.0, 2.0, 0.7


class Trait(Flag):
    """A question may be kept for the methods that have some of these."""

    NONE = 0
    QUICK = auto()  # It does a small, fixed amount of work.
    ELEMENTARY = auto()  # It argues as one would by hand, so `--engine rules` may use it.
    OUTER = auto()  # It gives bounds or refutations without looking for a model of the whole.
    CERTIFIES = auto()  # The checker can read the evidence for all that it finds.
    ALL = QUICK | ELEMENTARY | OUTER | CERTIFIES


@dataclass(eq=False)
class Question:
    """A question about the models of a part that meet some assumptions.

    With no target it asks whether there is such a model; with an expression, for its range; and with a claim,
    whether that holds in them all. Only the first kind has assumptions.
    """

    under: ClassVar[str] = "hard"

    part: Part
    target: Target | None = None
    assumed: Sequence[Claim] = ()
    requires: Trait = Trait.NONE
    way: Comparison | None = None  # This is the last assumption, where it is a claim's way to fail.
    known: Enclosure = field(init=False)
    _is_dense: bool | None = field(default=None, init=False)

    def __post_init__(self) -> None:
        plain = range_of(self.expression, {}) if self.expression else None
        self.known = Enclosure(plain.lower, plain.upper) if plain else Enclosure()

    def about(self, target: Target) -> Self:
        """Return another question about the same models."""
        return replace(self, target=target, assumed=(), way=None)

    def whether_defined(self) -> Self:
        """Return the question whether some model gives the target a value. No elementary method can tell."""
        assert self.target is not None
        requires = self.requires & ~Trait.ELEMENTARY
        return replace(self, target=None, assumed=has_value(self.target), requires=requires)

    @property
    def expression(self) -> Expression | None:
        return self.target if isinstance(self.target, Expression) else None

    @cached_property
    def ratio(self) -> Ratio | None:
        """The expression as a ratio of linear forms, if it is one."""
        try:
            return ratio(self.expression) if self.expression else None
        except NotLinear:
            return None

    @property
    def premises(self) -> Sequence[Statement]:
        return self.part.statements

    @property
    def is_narrow(self) -> bool:
        """Whether branch and prune can take with ease what the question adds to its part."""
        return True

    def is_dense(self, budget: Budget) -> bool:
        if self._is_dense is None:
            read = [
                f for claim in self.assumed if isinstance(claim, Comparison) for f in formulas_read(claim)
            ]
            read += self.ratio.formulas if self.ratio else ()
            self._is_dense = not self.part.is_small and self.part.is_dense(read, budget)
        return self._is_dense

    @property
    def is_settled(self) -> bool:
        return self.known.exists is not None if self.target is None else self.known.status is not Status.OPEN

    def learn(self, found: Enclosure) -> None:
        """Take in a method's finding. A verdict stands on its own evidence."""
        is_verdict = found.exists is False or found.holds is not None
        self.known = found if is_verdict else self.known.meet(found)
        if self._vanishes():
            self.known = self.known.meet(Enclosure(attained=(ZERO, ZERO), numerical=True))

    def _vanishes(self) -> bool:
        """Whether models come so near a bound of 0 that it is taken for their limit along a curve."""
        known, is_linear = self.known, self.under == "hard" and self.ratio and not self.part.nonlinear
        if is_linear or not known.attained or self.expression is None or 0 not in (known.lower, known.upper):
            return False
        nearest = min(map(abs, known.attained))
        return 0 < nearest < search_gap(ZERO) and nearest <= vanishing(self.part, [self.expression])


# The scheduler runs the other methods on a question, and yields what is known of it whenever that changes.
type Ask = Callable[[Question, Budget], Generator[Enclosure]]


def answered(ask: Ask, question: Question, budget: Budget) -> Enclosure:
    deque(ask(question, budget), 0)
    return question.known


class Method[Q: Question](Protocol):
    """A way to answer some questions. It may read `question.known`, which other methods keep improving."""

    under: tuple[str, ...] = ("hard",)
    traits: Trait = Trait.NONE

    def applies(self, question: Q) -> bool:
        """Whether it can begin. One that cannot is asked again when more is known."""

    def prospect(self, question: Q, budget: Budget) -> float: ...

    def steps(self, question: Q, budget: Budget, ask: Ask) -> Iterator[Enclosure]:
        """Yield sound findings. The method is suspended inside `budget.check`, and retires by `GaveUp`."""
