"""SAT and MaxSAT find the worlds that a list of all of them would give."""

from itertools import product
from random import Random

import numpy as np
import pytest

from plg.prover.budget import Deadline
from plg.prover.methods.column_generation.listing import holding
from plg.prover.methods.column_generation.maxsat import SatSearch
from plg.semantics.language.formulas import Atom, conjoin

SCOPE = tuple(Atom(name) for name in "abcde")
WORLDS = np.array(list(product((0, 1), repeat=len(SCOPE))))


def terms(random, count):
    return [conjoin(*(random.choice(v.outcomes) for v in random.sample(SCOPE, 2))) for _ in range(count)]


@pytest.mark.parametrize("seed", range(20))
def test_against_the_list_of_worlds(seed):
    random, budget = Random(seed), Deadline()
    banned, formulas = terms(random, 2 + seed), terms(random, 6)
    search, bans = SatSearch(SCOPE, banned, budget), holding(banned, SCOPE, WORLDS)
    possible = WORLDS[~bans.any(axis=0)]
    core = search.clashing(budget)
    if not len(possible):
        assert bans[core].any(axis=0).all()
        return
    assert core is None
    holds, met = holding(formulas, SCOPE, possible), search.meeting(formulas, budget)
    assert not holding(banned, SCOPE, met).any()
    assert (holding(formulas, SCOPE, met).any(axis=1) == holds.any(axis=1)).all()
    gains = np.array([random.randint(-5, 5) for _ in formulas], float)
    assert gains @ holding(formulas, SCOPE, search.best(formulas, gains, budget)) == (gains @ holds).max()
