"""This module holds what the prover returns."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum
from fractions import Fraction
from functools import cached_property
from typing import ClassVar, Protocol

from plg.semantics.errors import PlgError
from plg.semantics.language.formulas import Formula
from plg.semantics.language.statements import Claim, Query, Statement


class Status(StrEnum):
    TIGHT = "tight"  # sound, and models come within `limits.tight_gap`; a yes/no answer is settled
    OPEN = "open"  # sound but perhaps wide; a yes/no answer is not settled
    UNDEFINED = "undefined"  # the query's condition is impossible


@dataclass(frozen=True)
class Evidence:
    """Evidence is a proof, model or table that backs an answer. Each engine has its own kinds."""

    extension: ClassVar[str] = ""  # the module of `checker.extensions` that checks this kind, if one does


@dataclass(frozen=True)
class DefaultStatus:
    """This says how one default fared in one extension."""

    claim: Claim  # the independence that it presumes
    name: str  # its label, or else its text; for an inheritance default, the text of its class
    reference_class: Formula | None = None  # set for an inheritance default
    source: Statement | None = None  # set for a declared one
    why: str | Callable[[], str] = field(default="", compare=False, repr=False)
    trivial: bool = False  # it holds in every model, so it says nothing

    @property
    def reason(self) -> str:
        """This says why it was blocked, which may take a search the first time."""
        return self.why if isinstance(self.why, str) else self.why()


@dataclass(frozen=True)
class Extension:
    """An extension is a set of defaults that MCI can adopt, highest first, with the answer under them."""

    status: Status
    lower: Fraction | None
    upper: Fraction | None
    adopted: tuple[DefaultStatus, ...]
    blocked: tuple[DefaultStatus, ...]
    exact: bool = False
    holds: bool | None = None
    summary: str = ""  # "inherited from neptune, triton; neptune is overridden"


class BoundFormulas(Protocol):
    """Bounds that are formulas in the params can be written in these ways."""

    @property
    def text(self) -> str: ...

    @property
    def latex(self) -> str: ...

    def as_dict(self) -> dict[str, str]: ...


@dataclass(frozen=True)
class Answer:
    """An answer is for one query under one semantics.

    For an expression, `lower` and `upper` are sound bounds; None means that there is none on that side.
    For a claim, `holds` is True, False, or None while it is not settled.
    """

    query: Query
    under: str
    status: Status
    lower: Fraction | None = None
    upper: Fraction | None = None
    exact: bool = False  # the bounds are the infimum and supremum themselves
    attained: tuple[Fraction, Fraction] | None = None  # the range that models were found for
    holds: bool | None = None
    numerical: bool = False  # it rests on numerical convergence, with no exact check
    extensions: tuple[Extension, ...] = ()
    notes: tuple[str, ...] = ()
    evidence: tuple[Evidence, ...] = ()
    symbolic: BoundFormulas | None = None  # it stands for `lower` and `upper` where a param has no value
    check: Callable[[Answer], bool] | None = field(default=None, compare=False, repr=False)

    @cached_property
    def checked(self) -> bool:
        """This says whether the exact checker accepts the answer's evidence for all that it claims."""
        return self.check is not None and self.check(self)


@dataclass(frozen=True)
class Consistency:
    """This says whether a theory has a model: True, False, or None when that could not be settled."""

    consistent: bool | None
    clash: tuple[Statement, ...] = ()  # statements that have no model together
    notes: tuple[str, ...] = ()
    evidence: tuple[Evidence, ...] = ()
    numerical: bool = False  # the model has no exact check
    dropped: tuple[Statement, ...] = ()  # optional statements whose conditions are ruled out


class InconsistentTheory(PlgError):
    """A query was put to a theory that has no model."""

    def __init__(self, consistency: Consistency) -> None:
        super().__init__(consistency)
        self.consistency = consistency

    def __str__(self) -> str:
        clash = "".join(f"\n  {statement}" for statement in self.consistency.clash)
        return "the theory is inconsistent" + (f"; these statements clash:{clash}" if clash else "")
