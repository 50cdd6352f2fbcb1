"""Which joint values the zeros in a network's tables leave possible."""

from itertools import combinations, product
from random import Random

import pytest
from random_networks import random_parents
from random_theories import ask

from plg.semantics.encoding import support
from plg.semantics.encoding.dag import Dag
from plg.semantics.evidence.answers import Status
from plg.semantics.language.formulas import Variable
from plg.semantics.limits import untimed


@pytest.mark.parametrize(("searches", "cells"), [(True, 100), (False, 100), (False, 0)])
def test_search_and_elimination_agree_with_the_list_of_worlds(monkeypatch, searches, cells):
    monkeypatch.setattr(support, "_TABLE_CELLS", cells)
    if not searches:
        monkeypatch.setattr(support, "_BACKTRACKING_STEPS", -19)  # one step, for five nodes
    verdicts = set()
    for seed in range(25):
        random = Random(seed)
        nodes = [Variable(f"x{i}", ("a", "b", "c")) for i in range(5)]
        parents = random_parents(random, 5, 3)
        dag = Dag.of({node: [nodes[p] for p in above] for node, above in zip(nodes, parents, strict=True)})
        rows = [row for row in product((False, True), repeat=3) if any(row)]
        tables = [{state: random.choice(rows) for state in dag.states(node)} for node in range(5)]
        worlds = [
            world
            for world in product(range(3), repeat=5)
            if all(tables[n][tuple(world[p] for p in parents[n])][world[n]] for n in range(5))
        ]
        found = support.TableSupport(dag, tuple(tuple(table.values()) for table in tables))
        for scope in combinations(range(5), 2):
            possible = {tuple(world[node] for node in scope) for world in worlds}
            for values in product(range(3), repeat=2):
                verdicts.add(verdict := found.reaches(tuple(zip(scope, values, strict=True)), untimed))
                assert verdict == (values in possible)
    assert verdicts == {False, True}


def test_rows_are_dropped_where_the_zeros_are_too_entangled_for_tables():
    pairs = list(combinations(range(24), 2))
    lines = ["network { " + ", ".join(f"x{i} -> y{i}_{j}, x{j} -> y{i}_{j}" for i, j in pairs) + " }"]
    lines += ["P(x0) = 1", *(f"P(x{i}) = 0.5" for i in range(1, 24))]
    for (i, j), one, other in product(pairs, ("", "not "), ("", "not ")):
        lines.append(f"optional P(y{i}_{j} | {one}x{i}, {other}x{j}) = {0 if one or other else 0.5}")
    answer = ask("\n".join(lines), "P(y1_2 | y0_1)")
    assert (answer.status, answer.lower, answer.upper) == (Status.TIGHT, 0.25, 0.25)
