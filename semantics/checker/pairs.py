"""Checks a refutation by pairs of worlds."""

from plg.semantics.checker.linear import PossibleWorlds
from plg.semantics.errors import InvalidProof
from plg.semantics.formulas import TRUE, negate
from plg.semantics.hard import is_possible
from plg.semantics.limits import PAIR_CLAIMS, PAIR_WORLDS
from plg.semantics.pairs import PairRefutation, paired
from plg.semantics.statements import Fact


def check_pair_refutation(proof: PairRefutation) -> None:
    """The caller sees to it that the statements are the theory's."""
    claims = [*(statement.claim for statement in proof.statements), *proof.assumed]
    if len(claims) > PAIR_CLAIMS or len(proof.lemmas) > PAIR_WORLDS:
        raise InvalidProof("the refutation by pairs is too long")
    for formula, exclusion in (*proof.lemmas, (TRUE, proof.exclusion)):
        if not PossibleWorlds(paired([*claims, is_possible(formula)]), exclusion).no_model:
            raise InvalidProof("the multipliers do not rule out the pairs of worlds")
        claims.append(Fact(negate(formula)))
