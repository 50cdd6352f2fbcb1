"""Trees of conditional statements, whose marginals have bounds in closed form."""

from fractions import Fraction as F
from itertools import product
from random import Random

import pytest
from random_theories import ask

import plg
from plg.prover.budget import Deadline
from plg.prover.core.parts import Part
from plg.prover.methods.tilting.trunks import Trunk
from plg.semantics.language.formulas import Atom


def tree(seed, atoms=90, widths=(1, 2, 5), unit=100):
    """Return the statements of a random tree, each atom's parent, and the range of each atom."""
    random, lines, parents, ranges = Random(seed), ["P(x0) in [0.3, 0.4]"], [None], [(F(3, 10), F(4, 10))]
    for atom in range(1, atoms):
        parents.append(parent := random.randrange(max(0, atom - 8), atom))
        lows = random.randint(0, 90), random.randint(1, 90)
        rates = [(F(low, unit), F(low + random.choice(widths), unit)) for low in lows]
        for sign, (low, high) in zip(("", "not "), rates, strict=True):
            lines.append(f"P(x{atom} | {sign}x{parent}) in [{low}, {high}]")
        corners = [p * given + (1 - p) * other for p, given, other in product(ranges[parent], *rates)]
        ranges.append((min(corners), max(corners)))
    return lines, parents, ranges


def share_kept(lines, atom):
    cone, _ = Part(plg.parse("\n".join(lines)).theory.statements).cone([], Deadline())
    return Trunk.holding(cone, cone.live_row(Atom(atom)).columns).columns.mean()


@pytest.mark.parametrize(("widths", "unit"), [((1, 2, 5), 100), ((0, 3), 100), ((0,), 100), ((1, 4), 10**6)])
@pytest.mark.parametrize("seed", range(3))
def test_the_trunk_has_the_bounds_of_the_whole(seed, widths, unit):
    lines, _, ranges = tree(seed, widths=widths, unit=unit)
    assert share_kept(lines, "x89") < 0.6
    answer, (lower, upper) = plg.parse("\n".join(lines)).query("P(x89)"), ranges[89]
    assert answer.status == "tight" and answer.checked
    assert lower - 1e-7 <= answer.lower <= lower and upper <= answer.upper <= upper + 1e-7


def test_a_branch_that_says_something_of_its_separator_is_kept():
    lines, _, _ = tree(0)
    branch = ["P(y | x3) = 0.5", "P(y | not x3) = 0", "P(z | y) = 0.5", "P(z | not y) = 0"]
    free = ask("\n".join(lines + branch), "P(x3)")
    middle = round((free.lower + free.upper) / 2, 4)
    held = ask("\n".join([*lines, *branch, f"P(z) >= {middle / 4}"]), "P(x3)")
    assert free.lower + 1e-3 < middle
    assert abs(held.lower - middle) <= 1e-7 and abs(held.upper - free.upper) <= 1e-7


def test_the_whole_is_tilted_if_a_model_of_the_trunk_cannot_be_extended(monkeypatch):
    monkeypatch.setattr("plg.prover.methods.tilting.trunks.corrected", lambda *_: None)
    lines, _, ranges = tree(1)
    answer = ask("\n".join(lines), "P(x89)")
    assert answer.status == "tight" and abs(answer.lower - ranges[89][0]) <= 1e-7


def test_a_hasty_tilt_that_is_cut_short_hands_over_to_a_careful_one(monkeypatch):
    monkeypatch.setattr("plg.prover.methods.tilting.tuning.HASTY_STEPS", 2)
    lines, _, ranges = tree(2)
    answer = ask("\n".join(lines), "P(x89)")
    assert answer.status == "tight" and abs(answer.upper - ranges[89][1]) <= 1e-7
