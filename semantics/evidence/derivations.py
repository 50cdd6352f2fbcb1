"""A derivation by interval rules has numbered steps, each of which bounds one `P(...)` from one side."""

from dataclasses import dataclass
from enum import StrEnum
from fractions import Fraction

from plg.semantics.evidence.answers import Evidence
from plg.semantics.language.expressions import Expression, Probability
from plg.semantics.language.formulas import Formula
from plg.semantics.language.statements import Statement


class Law(StrEnum):
    """A law is the rule by which a step follows, under the name that a reader sees."""

    # These read a statement.
    STATED = "stated"
    SOLVED = "solved"
    IRRELEVANCE = "irrelevance"
    ODDS = "odds times likelihood ratio"

    # These add up multiples of their premises, and share one check.
    LOGIC = "logic"
    EQUIVALENCE = "equivalence"
    COMPLEMENT = "complement"
    MONOTONICITY = "monotonicity"
    FRECHET = "Fréchet bound"
    COUNTING = "counting"
    SUM = "sum rule"
    DIFFERENCE = "difference rule"
    PRODUCT = "product rule"
    QUOTIENT = "conditioning"
    TOTAL = "total probability"
    MODUS_TOLLENS = "modus tollens"
    BAYES = "Bayes' rule"
    CHAINING = "chaining"
    CAUTIOUS_MONOTONY = "cautious monotony"
    OR = "Or rule"


@dataclass(frozen=True)
class Step:
    """In every model in which the term's condition has positive probability, the term meets the bound."""

    term: Probability
    from_below: bool  # `term >= bound`, and otherwise `term <= bound`
    bound: Fraction
    law: str
    premises: tuple[int, ...] = ()  # positions of earlier steps
    multipliers: tuple[Fraction, ...] = ()  # of the premises, where the law adds them up
    source: Statement | None = None  # the statement that the law reads
    support: tuple[Statement, ...] = ()  # others that it needs: independences, or one that states a condition
    facts: tuple[Statement, ...] = ()  # certain statements that the step's logic takes for granted
    opaque: tuple[Formula, ...] = ()  # wide subformulas that the step treats as atoms
    whole: Formula | None = None  # set when the step only counts this formula's true operands


@dataclass(frozen=True)
class Derivation(Evidence):
    """Wherever the expression has a value it lies within the bounds; None is no bound."""

    extension = "derivations"
    expression: Expression
    lower: Fraction | None
    upper: Fraction | None
    steps: tuple[Step, ...]
    # The bounds on one term cross, so no model makes its condition possible. There may be no model at all.
    undefined: bool = False
