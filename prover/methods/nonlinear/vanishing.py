"""How near 0 the models must come before 0 is taken to be their limit.

Models may tend to 0 only along a curve, which no linear relaxation shows. A least value that is not 0 is an
algebraic function of the stated numbers, so it is seldom much less than a product of their denominators'
reciprocals. This is no proof, and an answer that rests on it is marked `numerical`.
"""

from collections.abc import Sequence
from fractions import Fraction
from math import log2

from plg.semantics.language.expressions import Number, leaves
from plg.semantics.language.statements import Comparison, Target, expressions_in, mentioned

_SPARE_BITS, _MOST_BITS = 50, 200


def vanishing(said: Sequence[Target], nonlinear: Sequence[Target]) -> Fraction:
    """Return the value below which the least counts as 0. It is 0 itself if the search cannot go so low."""
    sides = [side for each in said for side in expressions_in(each)]
    uses = [leaf.value for side in sides for leaf in leaves(side) if isinstance(leaf, Number)]
    sizes = [log2(max(abs(number.numerator), number.denominator)) for number in uses]
    # Equations may give every atom the same number, and each product may square it.
    atoms = len({variable for each in said for variable in mentioned(each)})
    degree = max(2, atoms) * 2 ** min(16, sum(isinstance(each, Comparison) for each in nonlinear))
    bits = _SPARE_BITS + int(sum(sizes) + len(said) + (1 + max(sizes, default=0)) * degree)
    return Fraction(1, 2**bits) if bits <= _MOST_BITS else Fraction(0)
