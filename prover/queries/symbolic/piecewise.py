"""A bound that depends on params is a formula for each of several cases."""

from dataclasses import dataclass

from plg.semantics.language.expressions import Expression


@dataclass(frozen=True)
class Inequality:
    left: Expression
    relation: str  # This is a relation of the language, or `!=`.
    right: Expression


type Conditions = tuple[tuple[Inequality, ...], ...]  # at least one inequality of each group must hold


@dataclass(frozen=True)
class Case:
    value: Expression
    when: tuple[Inequality, ...] = ()


@dataclass(frozen=True)
class Bound:
    """A bound is the greatest (or least) of the cases that apply. `otherwise` stands in when none does."""

    greatest: bool
    cases: tuple[Case, ...]
    otherwise: Expression | None = None
