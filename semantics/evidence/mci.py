"""This module holds the proof of an answer under `mci`. A default is cited by its place among the query's."""

from dataclasses import dataclass
from fractions import Fraction

from plg.semantics.evidence.answers import Evidence
from plg.semantics.evidence.proofs import Branch, Exclusion, Frame, Witness


@dataclass(frozen=True)
class Approach:
    """It holds an open-minded model, and perhaps a limit such that all that lies between them is one too."""

    inside: Witness
    limit: Witness | None


@dataclass(frozen=True)
class Conflict:
    """No open-minded model meets these defaults, with the narrower ones that they need."""

    defaults: tuple[int, ...]
    branch: Branch


@dataclass(frozen=True)
class ExtensionBound:
    upper: bool
    bound: Fraction
    branch: Branch


@dataclass(frozen=True)
class ExtensionProof:
    adopted: tuple[int, ...]
    models: tuple[Approach, ...]
    bounds: tuple[ExtensionBound, ...]  # of an expression
    refutations: tuple[Branch, ...]  # of each way in which a claim could fail


@dataclass(frozen=True)
class MciProof(Evidence):
    """It names no extension of the checker, so that it can never count towards a hard answer."""

    frame: Frame
    exclusion: Exclusion  # It leaves just the worlds that the hard statements make possible.
    conflicts: tuple[Conflict, ...]
    extensions: tuple[ExtensionProof, ...]
