"""The Sherali-Adams relaxation, on pairs of worlds, refutes claims over the few atoms nearest to them."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from plg.prover.budget import Budget
from plg.prover.core.cone import Cone
from plg.prover.core.parts import Part
from plg.semantics.checker.extensions.sherali_adams import check_pair_refutation
from plg.semantics.encoding.sherali_adams import paired
from plg.semantics.evidence.sherali_adams import PairRefutation
from plg.semantics.language.formulas import TRUE, Formula, conjoin, negate
from plg.semantics.language.hard import is_possible
from plg.semantics.language.statements import Claim, Fact, mentioned
from plg.semantics.language.worlds import cell_count
from plg.semantics.limits import PAIR_CLAIMS, PAIR_WORLDS


def refuted_in_pairs(part: Part, assumed: Sequence[Claim], budget: Budget) -> PairRefutation | None:
    scope = {variable for claim in assumed for variable in mentioned(claim)}
    for statement in part.nonlinear:
        wider = scope.union(mentioned(statement.claim))
        if cell_count(tuple(wider)) <= PAIR_WORLDS and (
            not scope or not scope.isdisjoint(mentioned(statement.claim))
        ):
            scope = wider
    if not 1 < cell_count(tuple(scope)) <= PAIR_WORLDS or len(assumed) > PAIR_CLAIMS:
        return None
    ranked = [*part.nonlinear, *part.statements]
    within = dict.fromkeys(statement for statement in ranked if scope.issuperset(mentioned(statement.claim)))
    statements = tuple(within)[: PAIR_CLAIMS - len(assumed)]
    claims, lemmas = [*(statement.claim for statement in statements), *assumed], []

    def pairs_given(formula: Formula) -> Cone:
        return Cone.of(paired([*claims, is_possible(formula)]), (), budget)

    variables = dict.fromkeys(variable for claim in claims for variable in mentioned(claim))
    worlds = [conjoin(*outcomes) for outcomes in product(*(variable.outcomes for variable in variables))]
    while (cone := pairs_given(TRUE)).consistent:
        # True pairs are all the pairs of some worlds. Where only some are left, one of the worlds must go.
        left = cone.possible_cells.reshape(len(worlds), -1)
        present = np.asarray(left.any(axis=1))
        doubtful = [
            world
            for world, row, here in zip(worlds, left, present, strict=True)
            if here and (row != present).any()
        ]
        lemma = next(
            ((w, given.exclusion) for w in doubtful if not (given := pairs_given(w)).consistent), None
        )
        if lemma is None:
            return None
        lemmas.append(lemma)
        claims.append(Fact(negate(lemma[0])))
    proof = PairRefutation(statements, tuple(assumed), tuple(lemmas), cone.exclusion)
    check_pair_refutation(proof)
    return proof
