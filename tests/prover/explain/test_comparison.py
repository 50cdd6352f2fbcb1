import random
from fractions import Fraction as F
from itertools import product
from math import prod

import pytest

from plg.prover.explain.comparison import equated_terms
from plg.semantics.language.formulas import Atom, conjoin
from plg.semantics.language.statements import Independence, SetIndependence
from plg.semantics.language.worlds import TruthTables

A, B, C = SCOPE = tuple(map(Atom, "abc"))


@pytest.mark.parametrize(
    ("claim", "families", "given"),
    [
        (Independence((A, B), C), [[A], [B]], [C]),
        (Independence((A, B, C)), [[A], [B], [C]], [conjoin()]),
        (SetIndependence(((A,), (B,)), (C,)), [[A], [B]], [C, ~C]),
        (SetIndependence(((A,), (B, C))), [[A], [B, C]], [conjoin()]),
        (SetIndependence(((A, B), (C,))), [[A, B], [C]], [conjoin()]),
    ],
)
def test_the_measured_terms_agree_exactly_when_the_joint_table_factors(claim, families, given):
    truth, chance, verdicts = TruthTables(SCOPE), random.Random(5), set()
    for _ in range(150):
        weights = [F(chance.choice([0, 0, 1, 1, 2])) for _ in range(8)]

        def mass(*formulas, weights=weights):
            return sum(
                w for w, inside in zip(weights, truth.flags(conjoin(*formulas)), strict=True) if inside
            )

        values = [[conjoin(*v) for v in product(*(atom.outcomes for atom in family))] for family in families]
        factors = all(
            mass(*parts, z) * mass(z) ** (len(parts) - 1) == prod(mass(part, z) for part in parts)
            for z in given
            for parts in product(*values)
        )
        agree = all(
            mass(x.event, x.condition) * mass(y.condition) == mass(y.event, y.condition) * mass(x.condition)
            for x, y in equated_terms(claim)
        )
        assert agree == factors
        verdicts.add(agree)
    assert verdicts == {True, False}
