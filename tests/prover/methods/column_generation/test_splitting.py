"""A split into cases must agree with exact arithmetic, since the checker has no tolerance."""

from fractions import Fraction

import pytest

from plg.prover.budget import Deadline
from plg.prover.methods.column_generation.splitting import divided
from plg.semantics.encoding.linear import Feature
from plg.semantics.language.formulas import Atom

A, B = Atom("a"), Atom("b")


@pytest.mark.parametrize("excess", [-1, 0, 1])
def test_a_loss_too_small_for_floats_is_told_from_a_tie(excess):
    both = -Fraction(3, 10) + Fraction(excess, 10**30)
    gain = Feature.of([(A, Fraction(1, 10)), (B, Fraction(2, 10)), (A & B, both)])
    splits, losing = divided(gain, [], (A, B), Deadline())
    assert losing.tolist() == ([[1, 1]] if excess < 0 else [])
    assert bool(splits) == (excess >= 0)
