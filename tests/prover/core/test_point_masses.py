from itertools import product
from random import Random

import pytest

import plg
from plg.prover.budget import Deadline
from plg.prover.core.point_masses import PointMasses
from plg.semantics.checker.claims import meets
from plg.semantics.language.worlds import truth_values


@pytest.mark.parametrize("seed", range(5))
def test_against_every_world(seed):
    pick = Random(seed)

    def line():
        event, given = (
            pick.choice(["a", "not b", "a or c", "b, c"]),
            pick.choice(["", "", " | c", " | not a"]),
        )
        relation = pick.choice(["<= 0.4", ">= 0.5", "= 1", "> 0", "< 1", "in [0, 0.3]", "= 0.5"])
        return f"P({event}{given}) {relation}"

    theory = plg.parse(
        "\n".join(["fact a or b or c", "P(a) >= P(b) + P(c)", *(line() for _ in range(10))])
    ).theory
    masses, scope = PointMasses(theory.statements, Deadline()), theory.vocabulary
    for _ in range(30):
        some = pick.sample(theory.statements, pick.randint(1, 3))
        assert masses.meet(some) == any(
            all(meets(s.claim, lambda f, w=world: int(truth_values(f, scope)[w])) for s in some)
            for world, _ in enumerate(product((0, 1), repeat=3))
        )


def test_a_long_clash_is_still_minimal():
    people = ", ".join(f"p{n}" for n in range(40))
    lottery = f"domain d = {{{people}}}\nforall x in d: P(wins(x)) <= 1/41\nfact exists x in d: wins(x)\n"
    found = plg.parse(lottery + "P(wins(p0), rain) <= 0.5").check(repair=False)
    assert len(found.clash) == 41 and not found.notes
