"""Sums passed toward the root give the probability of a formula whose variables lie in different bags."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from plg.prover.core.matrix import Floats
from plg.prover.core.tables import truth_array
from plg.semantics.checker.trees import Bags
from plg.semantics.language.formulas import Formula, RandomVariable, Scope

type _Table = tuple[Floats, Scope]


def probability(bags: Bags, tables: Sequence[Floats], formula: Formula) -> float:
    """Return the formula's probability, where each bag depends on the rest only through its separator.

    A variable that is in no bag is uniform.
    """
    tree, scope = bags.tree, formula.variables
    homes = {variable: bags.find((variable,)) for variable in scope}
    inbox: dict[int, list[_Table]] = {bag: [] for bag in (0, *homes.values()) if bag is not None}
    while True:
        bag = max(inbox)
        members, separator = tree.bags[bag], bags.separators[bag]
        table = tables[bag].reshape([v.size for v in members])
        totals = table.sum(axis=tuple(i for i, v in enumerate(members) if v not in separator), keepdims=True)
        message = np.divide(table, totals, out=np.zeros_like(table), where=totals > 0), members
        for other in inbox.pop(bag):
            message = _summed([message, other], tuple(dict.fromkeys(message[1] + other[1])))
        kept = tuple(variable for variable in message[1] if variable in homes or variable in separator)
        if not bag:
            unknown = [(np.full(v.size, 1 / v.size), (v,)) for v, home in homes.items() if home is None]
            joint, _ = _summed([_summed([message], kept), *unknown], scope)
            return float(joint.ravel() @ truth_array(formula))
        inbox.setdefault(tree.parents[bag], []).append(_summed([message], kept))


def _summed(tables: list[_Table], kept: Scope) -> _Table:
    """Return the product of the tables, summed over the variables that are not kept."""
    axes: dict[RandomVariable, int] = {}
    operands: list[Any] = [
        part for table, scope in tables for part in (table, [axes.setdefault(v, len(axes)) for v in scope])
    ]
    return np.einsum(*operands, [axes[variable] for variable in kept]), kept
