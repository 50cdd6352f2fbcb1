"""A maximum that is called global is the one that a search over the worlds' entropy finds."""

from itertools import product
from random import Random

import numpy as np
import pytest
from ordinary_theories import network
from random_networks import network_line, random_parents, row_lines
from scipy.optimize import minimize

from plg.grammar import parse, parse_query
from plg.prover.budget import Deadline
from plg.prover.methods.entropy.contraction import RowBox, _contracted
from plg.prover.methods.entropy.networks import _Climb, entropy_value
from plg.prover.methods.networks.engine import NetworkEngine
from plg.prover.methods.networks.problem import RowProblem
from plg.prover.methods.networks.program import RowProgram

WORLDS = np.array(list(product((0, 1), repeat=4)))


def most_entropic_worlds(parents, intervals, least):
    """With `least` as a lower bound on P(x2). None if the search finds no model."""
    places = list(intervals)
    rows = [[places.index((n, tuple(w[above]))) for n, above in enumerate(parents)] for w in WORLDS]

    def masses(entries):
        return np.where(WORLDS, entries[rows], 1 - entries[rows]).prod(axis=1)

    ends = np.clip(np.array(list(intervals.values()), dtype=float), 1e-9, 1 - 1e-9)
    found = minimize(
        lambda entries: masses(entries) @ np.log(masses(entries)),
        ends.mean(axis=1),
        bounds=ends,
        constraints={"type": "ineq", "fun": lambda entries: masses(entries) @ WORLDS[:, 2] - least},
        options={"ftol": 1e-13, "maxiter": 500},
    )
    return masses(found.x) if found.success else None


def test_against_a_search_over_worlds():
    proved = local = 0
    for seed in range(24):
        random = Random(seed)
        parents, least = random_parents(random, 4), random.choice([0, 0.6])
        if seed % 2:  # two free roots that share a child, where the rows must be tied
            parents[1:3] = [], [0, 1]
        lines, intervals = row_lines(random, parents, missing=0.5, width=50)
        theory = parse("\n".join([network_line(parents), *lines, f"P(x2) >= {least}"]))
        engine = NetworkEngine.of(theory.statements)
        if not engine.consistency(Deadline(10)).consistent:
            continue
        found = entropy_value(engine, parse_query("P(x0, x3)", theory).target, Deadline(10))
        masses = most_entropic_worlds(parents, intervals, least)
        if masses is not None and found.attained:
            assert float(found.attained[0]) == pytest.approx(masses @ (WORLDS[:, 0] & WORLDS[:, 3]), abs=1e-4)
            proved, local = proved + found.tight, local + (not found.tight)
    assert proved >= 16 and local <= 2


@pytest.mark.parametrize("seed", range(6))
def test_narrowing_a_box_keeps_every_peak_that_lies_in_it(seed):
    """The weights are so large that there may be several peaks, and each is a best response to itself."""
    random, draws = Random(seed), np.random.default_rng(seed)
    text, _ = network(random, 8, missing=0.4, width=(20, 60))
    theory, tick = parse(f"{text}\nP(v1 | v6) >= 0.5\nP(v3, v7) >= 0.3"), Deadline().check
    credal = NetworkEngine.of(theory.statements).credal(Deadline())
    climb = _Climb(RowProblem(credal, RowProgram(theory.statements[-2:]), {}, tick, range(8)), tick)
    vertices = climb.diagram.vertices
    for _ in range(5):
        weights = 6 * draws.normal(size=climb.diagram.term_count)
        value, peak = climb._tied(weights)[0], climb._entries.copy()
        shares = draws.random((len(peak), 1))
        box = RowBox(*(peak + shares * (end - peak) for end in (vertices.min(axis=1), vertices.max(axis=1))))
        for _ in range(4):
            box = _contracted(climb.diagram, weights, climb._best_rows, box, tick)
            assert (box.lows - 1e-9 <= peak).all() and (peak <= box.highs + 1e-9).all()
            assert box.ceiling >= value - 1e-9
