"""This module gives truth tables, and projections between tables, as numpy arrays.

Cells are numbered as in `semantics.language.worlds`, which has the exact versions for the checker.
"""

import numpy as np

from plg.prover.core.matrix import Indices, Mask
from plg.semantics.language.formulas import Formula, Scope
from plg.semantics.language.worlds import strides, truth_values


def truth_array(formula: Formula) -> Mask:
    """Return whether the formula holds in each cell of its own variables."""
    return np.frombuffer(truth_values(formula, formula.variables), bool)


def cells_in(scope: Scope, other: Scope) -> Indices:
    """Return, for each cell of the scope, what its values add to the number of a cell of the other.

    If the other is a part of the scope, this is the cell of that part in which each cell lies.
    """
    steps, cells = strides(other), np.zeros(1, np.intp)
    for variable in reversed(scope):
        cells = (np.arange(variable.size)[:, None] * steps.get(variable, 0) + cells).ravel()
    return cells
