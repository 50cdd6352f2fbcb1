"""This module checks a refutation by pairs of worlds."""

from plg.semantics.checker.evidence import Established
from plg.semantics.checker.frames import require_affordable
from plg.semantics.checker.linear import PossibleWorlds
from plg.semantics.encoding.sherali_adams import paired
from plg.semantics.errors import InvalidProof, require
from plg.semantics.evidence.sherali_adams import PairRefutation
from plg.semantics.language.formulas import TRUE, negate
from plg.semantics.language.hard import is_possible
from plg.semantics.language.statements import Fact
from plg.semantics.limits import PAIR_CLAIMS, PAIR_WORLDS


def establish(known: Established, proof: PairRefutation) -> None:
    known.premises.require_in_force(proof.statements)
    exclusions = [proof.exclusion, *(exclusion for _, exclusion in proof.lemmas)]
    require_affordable((exclusion, exclusion.multipliers) for exclusion in exclusions)
    check_pair_refutation(proof)
    known.add_impossible(proof.assumed)


def check_pair_refutation(proof: PairRefutation) -> None:
    """Check that no model meets the proof's own statements and assumed claims."""
    claims = [*(statement.claim for statement in proof.statements), *proof.assumed]
    require(
        len(claims) <= PAIR_CLAIMS and len(proof.lemmas) <= PAIR_WORLDS, "the refutation by pairs is too long"
    )
    for formula, exclusion in (*proof.lemmas, (TRUE, proof.exclusion)):
        if not PossibleWorlds(paired([*claims, is_possible(formula)]), exclusion).no_model:
            raise InvalidProof("the multipliers do not rule out the pairs of worlds")
        claims.append(Fact(negate(formula)))
