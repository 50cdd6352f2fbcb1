"""One pass down a diagram and one up give the derivative for every event at once (Birnbaum 1969).

At an end of the answer, that is the derivative of the Lagrangian, by the envelope theorem. For a free event
it is the multiplier of the event's own row.
"""

from fractions import Fraction
from typing import NamedTuple

import numpy as np

from plg.prover.budget import Budget
from plg.prover.core.matrix import Floats
from plg.prover.methods.diagrams.passes import Passes, Point
from plg.prover.methods.diagrams.ratios import RatioEnd, whole_ratio
from plg.prover.methods.diagrams.vertices import in_floats
from plg.semantics.language.formulas import Atom


class Importance(NamedTuple):
    birnbaum: float  # P(top | e) - P(top | not e)
    fussell_vesely: float  # 1 - P(top | not e) / P(top)
    achievement: float  # P(top | e) / P(top)


def _gradient(passes: Passes, point: Point, leaves: Floats, budget: Budget) -> tuple[Floats, Floats]:
    """Return the derivatives of an expectation, and the masses of the classes."""
    budget.check(4 * passes.work)
    weights, slopes = in_floats(point), np.zeros(passes.cut)
    value, reach = passes.least(leaves, weights, weights), passes.reach(weights[1], weights[0])
    for level, at in passes.upper:
        slopes[level] = reach[at] @ (value[passes.high[at]] - value[passes.low[at]])
    return slopes, reach[passes.classes]


def end_slopes(passes: Passes, end: RatioEnd, sign: int, budget: Budget) -> dict[Atom, float]:
    """Return how fast the least value of the query times `sign` rises with each event's probability."""
    assert end.reached
    program, reached = passes.program, end.reached
    ratio = whole_ratio(passes, program.lagrangian(sign, end.multipliers), program.denominator)
    unit = max(abs(ratio.denominator))
    leaves = passes.cheapest(ratio.excess(reached.value), budget)[0] / (unit * reached.value.denominator)
    slopes, masses = _gradient(passes, reached.point, leaves.astype(float), budget)
    means = [(share, passes.values(policy, ratio.denominator) / unit) for share, policy in reached.policies]
    mass = sum([float(share) * (masses @ values.astype(float)) for share, values in means])
    found = dict(zip(passes.chances, (slopes / mass).tolist(), strict=True))
    prices, mass = dict(end.multipliers), mass * float(max(program.denominator.values(), key=abs))
    for number, bit in enumerate(program.theory.marginals):
        found[bit] = float(prices.get(2 * number, 0) - prices.get(2 * number + 1, Fraction(0))) / abs(mass)
    return found


def importances(passes: Passes, budget: Budget) -> dict[Atom, Importance]:
    """Return the measures of independent events for a plain probability, at the middles of the intervals."""
    point = [(each.lower + each.upper) / 2 for each in passes.marginals]
    leaves = passes.cheapest(passes.weights(passes.program.numerator)[0], budget)[0].astype(float)
    slopes, masses = _gradient(passes, point, leaves, budget)
    if not (top := float(masses @ leaves)):
        return {}
    return {
        bit: Importance(slope, float(chance) * slope / top, 1 + float(1 - chance) * slope / top)
        for bit, chance, slope in zip(passes.chances, point, slopes.tolist(), strict=True)
    }
