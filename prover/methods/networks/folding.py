"""Folding replaces each tree that hangs from a credal network by the extreme messages that it can send.

An observed node first cuts the edges to its children. A leaf is then folded into one parent if its other
parents are roots with no other child, and a node with only such parents becomes a root itself. What is left
is a smaller credal network, in which a set of likelihoods is one more root that is observed to agree with its
node. A polytree leaves just the asked node; loops stay, for branch and bound.
"""

from collections.abc import Sequence
from fractions import Fraction
from operator import mul
from typing import NamedTuple

import numpy as np

from plg.prover.budget import Budget
from plg.prover.methods.networks.credal import Changes, RowSets
from plg.prover.methods.networks.diagram import Array, floating
from plg.prover.methods.networks.hulls import Cloud, Place, downward, in_range, times, upward
from plg.semantics.encoding.dag import Dag, ancestry, truth
from plg.semantics.encoding.rows import binary_row
from plg.semantics.errors import GaveUp
from plg.semantics.evidence.networks import Row
from plg.semantics.language.expressions import Expression, Leaf, Probability, probabilities, substitute
from plg.semantics.language.formulas import (
    Atom,
    Formula,
    RandomVariable,
    Scope,
    Variable,
    conjoin,
    conjuncts,
    variables_of,
)
from plg.semantics.language.statements import mentioned


class Folded(NamedTuple):
    network: RowSets
    expression: Expression
    error: float  # relative, in the weight of each world
    origins: dict[int, Cloud | list[Place]]  # what stands behind a root's points, or behind a node's rows

    def unfolded(self, changes: Changes, whole: RowSets) -> Changes:
        """Return the rows of the whole network that lie behind a choice of extreme points in this one."""
        found = {}
        for node, origin in self.origins.items():
            for row, points in enumerate(self.network.vertices[node]):
                chosen = changes.get((node, row), points[0])
                if not isinstance(origin, Cloud):
                    found[origin[row]] = chosen
                    continue
                for (source, place), point in origin.choices(points.index(chosen)):
                    options = whole.vertices[source][place]
                    found[source, place] = options[point % len(options)]
        return found


class Folding:
    def __init__(self, credal: RowSets, expression: Expression) -> None:
        """All the terms of the expression must have one condition."""
        self._credal, self._expression, dag = credal, expression, credal.dag
        terms = list(probabilities(expression))
        parts = conjuncts(terms[0].condition)
        joint = [part for part in parts if len(part.variables) != 1]
        self._held = set(dag.numbers(variables_of([*joint, *[term.event for term in terms]])))
        self._condition: list[Formula] = []  # what it says of the nodes that are held, and never folded
        masks = {n: np.ones(dag.sizes[n]) for n in ancestry(dag.parents, dag.numbers(mentioned(expression)))}
        for part in parts:
            if self._held.issuperset(nodes := dag.numbers(part.variables)):
                self._condition.append(part)
            else:
                masks[nodes[0]] *= truth(part)
        seen = {n: int(mask.argmax()) for n, mask in masks.items() if mask.sum() == 1 and n not in self._held}
        parents = [[p for p in above if p not in seen] for above in dag.parents]
        self._children = [
            set() if n in seen else masks.keys() & below for n, below in enumerate(dag.children)
        ]
        # What no path joins to the held nodes only scales the probability of the condition.
        links = [[*above, *below] for above, below in zip(parents, self._children, strict=True)]
        self._parents = {node: parents[node] for node in ancestry(links, self._held)}
        self._rows: dict[int, Array] = {}  # the numbers of each node's rows, by the values of its parents
        for node in self._parents:
            rows = np.arange(dag.row_counts[node]).reshape([dag.sizes[p] for p in dag.parents[node]])
            self._rows[node] = np.asarray(rows[tuple([seen.get(p, slice(None)) for p in dag.parents[node]])])
        self._likelihoods = {node: Cloud.of(masks[node]) for node in self._parents}
        self._vertices = list(credal.vertices)  # for the search; a fold reads the whole rows
        self._priors: dict[int, Cloud] = {}  # of the nodes that have become roots

    def fold(self, budget: Budget, most: float, thin: bool = True) -> bool:
        """Fold each node that takes at most so much work, thin the leaves, and say if anything changed."""
        before, count, refused = len(self._parents), 0, set[int]()
        while count != (count := len(self._parents)):
            for node in [*reversed(self._parents), *self._parents]:
                budget.check(5)
                if node in self._parents and node not in refused:
                    try:
                        self._fold(node, budget.at_most(most))
                    except GaveUp:
                        refused.add(node)
        leaves = [node for node in self._parents if not self._children[node] and node not in self._held]
        thinned = [leaf for leaf in leaves if thin and self._thin(leaf, budget)]
        return bool(thinned) or count < before

    def _thin(self, leaf: int, budget: Budget) -> bool:
        """A leaf's row matters only by its mean likelihood, so keep just the points at its extremes."""
        table, likelihoods = self._vertices[leaf], self._likelihoods[leaf].points
        if len(likelihoods) >= max(map(len, table)):
            return False
        weights, thinned = [list(map(Fraction, point)) for point in likelihoods.tolist()], []
        for points in table:
            budget.check(5 * len(points) * likelihoods.size)
            means = [[sum(map(mul, point, each, strict=True)) for point in points] for each in weights]
            kept = {mean.index(pick(mean)) for mean in means for pick in (min, max)}
            thinned.append(tuple([points[place] for place in sorted(kept)]))
        self._vertices[leaf] = thinned
        return thinned != table

    def _is_lone(self, node: int) -> bool:
        return node not in self._held and not self._parents[node] and len(self._children[node]) == 1

    def _fold(self, node: int, budget: Budget) -> None:
        parents, rows = self._parents[node], self._rows[node]
        lone = [parent for parent in parents if self._is_lone(parent)]
        if len(lone) == len(parents) - 1 and not self._children[node] and node not in self._held:
            (parent,) = set(parents) - set(lone)
            rows = np.moveaxis(rows, parents.index(parent), 0)
            table, places = self._table(node, rows, budget)
            table = table.reshape(len(rows), -1, *table.shape[1:])
            message = upward(table, places, self._likelihoods[node], self._weights(lone, budget), budget)
            self._likelihoods[parent] = times(self._likelihoods[parent], message, budget)
            self._children[parent].remove(node)
            del self._parents[node]
        elif parents and lone == parents:
            self._priors[node] = downward(
                *self._table(node, rows, budget), self._weights(lone, budget), budget
            )
            self._parents[node] = []
        else:
            return
        for parent in lone:
            del self._parents[parent]

    def _table(self, node: int, rows: Array, budget: Budget) -> tuple[Array, list[Place]]:
        """Return [row, point, value], and the rows' places. A row with fewer points repeats them."""
        numbers = rows.ravel().tolist()
        table = [self._credal.vertices[node][row] for row in numbers]
        most = max(map(len, table))
        budget.check(2 * len(table) * most * self._credal.dag.sizes[node])
        entries = [[list(map(floating, points[at % len(points)])) for at in range(most)] for points in table]
        return in_range(np.array(entries)), [(node, row) for row in numbers]

    def _weights(self, roots: Sequence[int], budget: Budget) -> list[Cloud]:
        """Return what each root sends to its one child."""
        priors = [
            self._priors.get(root) or downward(*self._table(root, self._rows[root], budget), (), budget)
            for root in roots
        ]
        return [
            times(prior, self._likelihoods[root], budget) for root, prior in zip(roots, priors, strict=True)
        ]

    def merge_roots(self, budget: Budget) -> None:
        """Multiply each root's likelihoods into its prior, since only their product matters."""
        for node, likelihood in self._likelihoods.items():
            if likelihood.error and self._parents.get(node) == []:
                (self._priors[node],) = self._weights([node], budget)
                self._likelihoods[node] = Cloud.of(np.ones(self._credal.dag.sizes[node]))

    def rest(self) -> Folded:
        """Return what is left. A backtick keeps the names of its new nodes apart from any of the user's."""
        dag, condition = self._credal.dag, list(self._condition)
        families: dict[RandomVariable, Scope] = {}
        tables: list[list[tuple[Row, ...]]] = []
        origins: dict[int, Cloud | list[Place]] = {}

        def add(variable: RandomVariable, parents: Scope, table: list[tuple[Row, ...]]) -> None:
            families[variable] = parents
            tables.append(table)

        def add_root(variable: RandomVariable, cloud: Cloud) -> None:
            origins[len(tables)] = cloud
            points = [list(map(Fraction, point)) for point in cloud.points.tolist()]
            add(variable, (), [tuple([tuple([entry / sum(point) for entry in point]) for point in points])])

        for node, parents in self._parents.items():
            variable, likelihood = dag.nodes[node], self._likelihoods[node]
            if node in self._priors:
                add_root(variable, self._priors[node])
            else:
                rows = self._rows[node].ravel().tolist()
                origins[len(tables)] = [(node, row) for row in rows]
                add(variable, dag.scope(parents), [self._vertices[node][row] for row in rows])
            if likelihood.error or not likelihood.points.all():
                values = range(variable.size)
                copy, agrees = Variable(f"`{node}", tuple(map(str, values))), Atom(f"`{node}=")
                add_root(copy, likelihood)
                add(
                    agrees,
                    (variable, copy),
                    [(binary_row(Fraction(a == b)),) for a in values for b in values],
                )
                condition.append(agrees)

        def conditioned(leaf: Leaf) -> Expression:
            return Probability(leaf.event, conjoin(*condition)) if isinstance(leaf, Probability) else leaf

        error = sum([origin.error for origin in origins.values() if isinstance(origin, Cloud)])
        return Folded(
            RowSets.of(Dag.of(families), tables), substitute(self._expression, conditioned), error, origins
        )
