"""Newton's method finds the point of least relative entropy that meets `A x = totals`.

The solution has `log x = log prior + Aᵀy`. The method keeps two vectors: the *target*, which always has
that form, and the *logs* of the point at which it linearises. Each column moves toward its target only as
far as the linear model can be trusted, so one wild column does not hold back the others as it would under
a common step length. Circuit simulators tame the exponential of a diode in the same way.
"""

import numpy as np

from plg.prover.core import tuning
from plg.prover.core.matrix import Floats


def toward(logs: Floats, target: Floats) -> Floats:
    """A rising column takes the weight that the linear model gave it; a falling one falls a limited way."""
    gap = np.maximum(target - logs, -tuning.LARGEST_FALL)
    return np.asarray(logs + np.minimum(gap, np.log1p(np.maximum(gap, 0))))


def flow(logs: Floats, target: Floats) -> Floats:
    """Return the weights at the target, by the linear model at `logs`."""
    return np.asarray(np.exp(logs) * (1 + np.maximum(target - logs, -tuning.LARGEST_FALL)))
