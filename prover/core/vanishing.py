"""How near 0 the models must come before 0 is taken to be their limit.

Models may tend to 0 only along a curve, which no linear relaxation shows. A least value that is not 0 is an
algebraic function of the stated numbers, so it is seldom much less than a product of their denominators'
reciprocals. This is no proof, and an answer that rests on it is marked `numerical`.
"""

from collections.abc import Sequence
from fractions import Fraction
from math import log2

from plg.prover.core.parts import Part
from plg.semantics.language.expressions import Number, leaves
from plg.semantics.language.statements import Comparison, Target, expressions_in, mentioned

_SPARE_BITS, _LEAST_BITS, _MOST_BITS = 12, 40, 200


def vanishing(part: Part, asked: Sequence[Target]) -> Fraction:
    """Return the value below which the least counts as 0. It is 0 itself if the search cannot go so low."""
    said = [*(statement.claim for statement in part.statements), *asked]
    products = sum(isinstance(statement.claim, Comparison) for statement in part.nonlinear)
    sizes = [_bits(each) for each in said]
    # Equations may give every atom the same number, and each product may square it.
    atoms = len({variable for each in said for variable in mentioned(each)})
    degree = max(2, atoms) * 2 ** min(16, products)
    bits = _SPARE_BITS + int(sum(sizes) + max([1, *sizes]) * degree)
    return Fraction(1, 2 ** max(bits, _LEAST_BITS)) if bits <= _MOST_BITS else Fraction(0)


def _bits(said: Target) -> float:
    """Return the length of the longest number, since only one end of an interval can bind."""
    numbers = [
        leaf.value for side in expressions_in(said) for leaf in leaves(side) if isinstance(leaf, Number)
    ]
    return max((log2(max(abs(number.numerator), number.denominator)) for number in numbers), default=0)
