"""What the definitions of MCI ask of the worlds that the hard statements leave possible."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence

from plg.semantics.language.formulas import Formula, RandomVariable, negate


class Logic(ABC):
    @abstractmethod
    def possible(self, formula: Formula) -> bool: ...

    @abstractmethod
    def implies(self, premise: Formula, conclusion: Formula) -> bool: ...

    @abstractmethod
    def settles(self, premise: Formula, variable: RandomVariable) -> bool: ...

    def implications(self, formulas: Sequence[Formula]) -> list[list[int]]:
        """Return, for each formula, the positions of those that it implies."""
        return [[n for n, other in enumerate(formulas) if self.implies(each, other)] for each in formulas]

    def equivalent(self, one: Formula, other: Formula) -> bool:
        return one == other or (self.implies(one, other) and self.implies(other, one))

    def same_question(self, one: Formula, other: Formula) -> bool:
        """Whether one formula is equivalent to the other or to its negation."""
        return self.equivalent(one, other) or self.equivalent(one, negate(other))


# This gives a logic that can compare the first formulas, and tell which of the second ask the same question.
type LogicFor = Callable[[Sequence[Formula], Sequence[Formula]], Logic]
