"""A proof file holds claims about one theory, each with its evidence."""

from dataclasses import dataclass, replace

from plg.semantics.evidence.answers import Answer, Consistency, Evidence
from plg.semantics.evidence.proofs import Exclusion, Frame, Witness
from plg.semantics.language.affine import certainty
from plg.semantics.language.statements import Fact, Statement


@dataclass(frozen=True)
class Applicability(Evidence):
    """It settles which conditions of optional statements the premises rule out.

    The frame holds premises. The witness meets them and makes some conditions possible; the exclusion leaves
    no world for the others. There is no witness when the premises have no model.
    """

    frame: Frame
    exclusion: Exclusion
    witness: Witness | None


@dataclass(frozen=True)
class ProofFile:
    applicability: Applicability | None
    consistency: Consistency
    answers: tuple[Answer, ...]


def as_fact(statement: Statement) -> Statement | None:
    """Return all that a certain statement says of worlds, or None for any other statement."""
    formula = certainty(statement.claim)
    return replace(statement, claim=Fact(formula)) if formula else None
