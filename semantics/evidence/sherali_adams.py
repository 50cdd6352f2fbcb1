"""This module holds refutations by linear constraints on two worlds drawn independently."""

from dataclasses import dataclass

from plg.semantics.evidence.answers import Evidence
from plg.semantics.evidence.proofs import Exclusion
from plg.semantics.language.formulas import Formula
from plg.semantics.language.statements import Claim, Statement


@dataclass(frozen=True)
class PairRefutation(Evidence):
    """No model meets both the statements and the assumed claims.

    Positions refer to `paired` of them all. Each lemma rules out a formula, by refuting the pairs once it
    is said to be possible; its negation is then a fact for what follows.
    """

    extension = "sherali_adams"
    statements: tuple[Statement, ...]
    assumed: tuple[Claim, ...]
    lemmas: tuple[tuple[Formula, Exclusion], ...]
    exclusion: Exclusion
