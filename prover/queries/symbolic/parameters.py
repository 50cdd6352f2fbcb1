"""Each parameter that a problem uses has a range before any statement is weighed."""

from collections.abc import Sequence
from dataclasses import replace

from plg.semantics.language.affine import ONE, ZERO
from plg.semantics.language.expressions import (
    Expression,
    Negation,
    Number,
    Parameter,
    Probability,
    Sum,
    leaves,
)
from plg.semantics.language.statements import Comparison, Statement


def parameters_of(
    statements: Sequence[Statement], queries: Sequence[Expression] = (), declared: Sequence[Parameter] = ()
) -> tuple[Parameter, ...]:
    """List them as declared. Where `p` or `1 - p` is set against a lone `P(...)`, `p` lies in [0, 1]."""
    claims = [statement.claim for statement in statements if isinstance(statement.claim, Comparison)]
    sides = [*(side for claim in claims for side in claim.sides), *queries]
    used = {leaf.name: leaf for side in sides for leaf in leaves(side) if isinstance(leaf, Parameter)}
    for left, _, right in [link for claim in claims for link in claim.links]:
        for pair in ((left, right), (right, left)):
            match pair:
                case (
                    Probability(),
                    (Parameter() as symbol) | Sum((Number(1), Negation(Parameter() as symbol))),
                ):
                    lower = ZERO if symbol.lower is None else max(symbol.lower, ZERO)
                    upper = ONE if symbol.upper is None else min(symbol.upper, ONE)
                    used[symbol.name] = replace(symbol, lower=lower, upper=upper)
    order = dict.fromkeys([*(parameter.name for parameter in declared), *used])
    return tuple([used[name] for name in order if name in used])
