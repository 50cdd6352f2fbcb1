"""What an expert would do without plg: HiGHS for bounds and Clarabel for entropy, on worlds or on tables.

    python benchmarks/peers.py FILE

answers a file's queries by HiGHS over worlds. plg's parser turns statements into weighted formulas; the
rest is numpy, networkx and the solvers.
"""

import json
import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from plg.grammar import parse
from plg.semantics.encoding.linear import Feature, constraints, indicator, ratio
from plg.semantics.language.formulas import TRUE, variables_of
from plg.semantics.language.statements import Relation
from plg.semantics.language.theory import Theory
from plg.semantics.language.worlds import truth_values


class Tables:
    """One unknown for each cell of each bag. With a single bag, the cells are the worlds."""

    def __init__(self, theory: Theory, on_a_tree: bool) -> None:
        stated = [c for statement in theory.statements for c in constraints(statement) if not c.strict]
        self.ratios = [ratio(query.target) for query in theory.queries]
        scopes = [c.feature.variables for c in stated] + [r.numerator.variables for r in self.ratios]
        everything = variables_of(formula for c in stated for formula, _ in c.feature.terms)
        self.bags, self.edges = _decomposed(scopes) if on_a_tree else ([everything], [])
        self.starts = np.cumsum([0, *(2 ** len(bag) for bag in self.bags)])
        self._holders: dict[object, set[int]] = {}
        for number, bag in enumerate(self.bags):
            for atom in bag:
                self._holders.setdefault(atom, set()).add(number)
        self.rows = [self.row(c.feature) for c in stated]
        self.equal = [c.relation is Relation.EQUAL for c in stated]
        for one, other in self.edges:
            both = [atom for atom in self.bags[one] if atom in self.bags[other]]
            here, there = self.cells_to(one, both), self.cells_to(other, both)
            for cell in range(2 ** len(both)):
                left, right = np.flatnonzero(here == cell), np.flatnonzero(there == cell)
                columns = np.concatenate([left + self.starts[one], right + self.starts[other]])
                self.rows.append((columns, np.repeat([1.0, -1.0], [len(left), len(right)])))
                self.equal.append(True)

    def cells_to(self, bag: int, part: Sequence[object]) -> np.ndarray:
        members, numbers = self.bags[bag], np.arange(2 ** len(self.bags[bag]))
        cells = np.zeros_like(numbers)
        for atom in part:
            cells = 2 * cells + (numbers >> (len(members) - 1 - members.index(atom)) & 1)
        return cells

    def row(self, feature: Feature) -> tuple[np.ndarray, np.ndarray]:
        scope = feature.variables
        bag = min(set.intersection(*(self._holders[atom] for atom in scope))) if scope else 0
        table = sum(float(w) * np.frombuffer(truth_values(f, scope), bool) for f, w in feature.terms)
        values = table[self.cells_to(bag, scope)]
        columns = np.flatnonzero(values)
        return columns + self.starts[bag], values[columns]

    def dense_row(self, feature: Feature) -> np.ndarray:
        return np.bincount(*self.row(feature), self.starts[-1])


def _decomposed(scopes: list) -> tuple[list, list[tuple[int, int]]]:
    import networkx
    from networkx.algorithms.approximation import treewidth_min_degree

    graph = networkx.Graph()
    for scope in scopes:
        graph.add_nodes_from(scope)
        graph.add_edges_from((a, b) for a in scope for b in scope if a != b)
    tree = treewidth_min_degree(graph)[1]
    number = {bag: place for place, bag in enumerate(tree)}
    return [tuple(bag) for bag in tree], [(number[a], number[b]) for a, b in tree.edges]


def _compressed(rows: list) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    starts = np.cumsum([0, *(len(columns) for columns, _ in rows)])
    return np.concatenate([v for _, v in rows]), np.concatenate([c for c, _ in rows]), starts


def highs(theory: Theory, on_a_tree: bool) -> list[tuple[float, float]]:
    """One model serves every query, so each solve starts from the last basis. The condition has mass 1."""
    import highspy

    tables, solver = Tables(theory, on_a_tree), highspy.Highs()
    solver.silent()
    width, (values, columns, starts) = int(tables.starts[-1]), _compressed(tables.rows)
    solver.addVars(width, np.zeros(width), np.full(width, np.inf))
    tops = np.where(tables.equal, 0, np.inf)
    solver.addRows(len(tops), np.zeros(len(tops)), tops, len(values), starts[:-1], columns, values)
    found = []
    for numerator, condition in tables.ratios:
        columns, values = tables.row(indicator(condition))
        solver.addRow(1, 1, len(columns), columns, values)
        ends = []
        for sign in (1, -1):
            solver.changeColsCost(width, np.arange(width), sign * tables.dense_row(numerator))
            solver.run()
            ends.append(sign * solver.getObjectiveValue())
        solver.deleteRows(1, np.array([len(tops)]))
        found.append((ends[0], ends[1]))
    return found


def clarabel(theory: Theory, on_a_tree: bool) -> list[tuple[float, float]]:
    """On a tree the entropy is the root's, plus that of each other bag given its separator."""
    import cvxpy
    import networkx
    from scipy.sparse import block_diag, csr_array

    tables = Tables(theory, on_a_tree)
    width, equal = int(tables.starts[-1]), np.array(tables.equal)
    matrix, cells = csr_array(_compressed(tables.rows), (len(equal), width)), cvxpy.Variable(width)
    needs = [matrix[~equal] @ cells >= 0, tables.dense_row(indicator(TRUE)) @ cells == 1]
    needs += [matrix[equal] @ cells == 0] if equal.any() else []
    entropy = cvxpy.sum(cvxpy.entr(cells[: tables.starts[1]]))
    if tables.edges:
        sums = {}
        for child, parent in networkx.bfs_predecessors(networkx.Graph(tables.edges), 0):
            below = tables.cells_to(
                child, [atom for atom in tables.bags[child] if atom in tables.bags[parent]]
            )
            sums[child] = below[:, None] == below
        separators = block_diag([sums[bag] for bag in sorted(sums)], "csr", float)
        rest = cells[tables.starts[1] :]
        entropy -= cvxpy.sum(cvxpy.rel_entr(rest, separators @ rest))
    cvxpy.Problem(cvxpy.Maximize(entropy), needs).solve("CLARABEL")
    values = [
        tables.dense_row(numerator) @ cells.value / (tables.dense_row(indicator(condition)) @ cells.value)
        for numerator, condition in tables.ratios
    ]
    return [(value, value) for value in values]


if __name__ == "__main__":
    print(json.dumps(highs(parse(Path(sys.argv[1]).read_text(encoding="utf-8")), on_a_tree=False)))
