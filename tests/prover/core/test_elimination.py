"""Exact solutions are checked by substitution, on systems of each size that has its own method."""

import numpy as np
import pytest

from plg.prover.budget import Deadline
from plg.prover.core.elimination import solve


def solved(table, totals):
    entries = np.nonzero(table)
    return solve(*entries, table[entries], totals, np.zeros(table.shape[1]), Deadline().check)


@pytest.mark.parametrize(("height", "width", "band"), [(4, 6, 3), (12, 20, 9), (150, 153, 4)])
@pytest.mark.parametrize("seed", range(3))
def test_a_repeated_equation_is_met_unless_its_total_differs(seed, height, width, band):
    random = np.random.default_rng(seed)
    table = np.triu(np.tril(random.integers(-9, 10, (height, width)), band - 1)).astype(object)
    table = np.vstack([table, table[0] + table[1]])
    totals = table @ random.integers(1, 9, width).astype(object)
    numerators, denominator = solved(table, totals)
    assert denominator > 0
    assert (table @ numerators == totals * denominator).all()
    totals[-1] += 1
    assert solved(table, totals) is None


@pytest.mark.parametrize("seed", range(5))
def test_equations_that_each_bring_in_a_unit_are_solved_in_whole_numbers(seed):
    random = np.random.default_rng(seed)
    table = np.tril(random.integers(-9, 10, (30, 30)), -1) + np.diag(random.choice([-1, 1], 30))
    table = np.hstack([random.integers(2, 10, (30, 5)), table]).astype(object)
    totals = random.integers(-99, 99, 30).astype(object)
    numerators, denominator = solved(table, totals)
    assert denominator == 1 and (table @ numerators == totals).all()
