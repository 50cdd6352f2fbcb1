"""MCI and ME agree under the conditions that docs/mci-or-me.md gives, on random theories that meet them."""

from fractions import Fraction
from math import prod
from random import Random

import pytest

import plg


def answers(lines, asked):
    return [float(result) for result in plg.parse("\n".join(lines)).run(asked, under="mci,me")]


@pytest.mark.parametrize("seed", range(8))
def test_at_a_leaf_of_a_taxonomy(seed):
    random = Random(seed)
    rates = {c: random.randint(30, 70) / 100 for c in ("a", "a, b", "a, not b, c", "not a, d")}
    leaf, detail = random.choice([("a, b", "c"), ("a, b", "not d"), ("a, not b, c", "d"), ("not a, d", "b")])
    lines = [f"P(h | {c}) = {rate}" for c, rate in rates.items()]
    assert answers(lines, f"P(h | {leaf}, {detail})") == pytest.approx([rates[leaf]] * 2)
    assert answers(lines, "P(h | a, x, not y)") == pytest.approx([rates["a"]] * 2)


@pytest.mark.parametrize("seed", range(4))
def test_on_separate_signs(seed):
    random = Random(seed)
    prior, posterior, hit, alarm = (Fraction(random.randint(1, 19), 20) for _ in range(4))
    lines = [f"P(h) = {prior}", f"P(h | e) = {posterior}", f"P(f | h) = {hit}", f"P(f | not h) = {alarm}"]
    odds = prod([posterior / (1 - posterior), hit / alarm])
    found = answers([*lines, "default evidential h from e, f"], "P(h | e, f)")
    assert found == pytest.approx([odds / (1 + odds)] * 2)
