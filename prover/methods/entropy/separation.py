"""Separation shows an independence in the model of maximum entropy, without listing joint values.

Under linear statements that model is a product of one factor for each statement, or a limit of such. So
sets that no chain of statements joins are independent, once the given variables are taken out.
"""

from collections.abc import Iterator
from itertools import combinations, product

from plg.prover.core.parts import Part
from plg.semantics.encoding.components import connected_parts
from plg.semantics.encoding.dag import pinned
from plg.semantics.encoding.separation import IndependenceClaim, scope_of, separation
from plg.semantics.language.formulas import conjuncts
from plg.semantics.language.statements import SetIndependence, mentioned


def is_separated(part: Part, claim: IndependenceClaim) -> bool:
    if part.nonlinear:
        return False
    whole, conditions = separation(claim), conjuncts(claim.condition)
    known = {
        *scope_of(whole.given),
        *(condition.variables[0] for condition in conditions if pinned(condition)),
    }
    scopes = [
        *map(scope_of, whole.groups),
        *(condition.variables for condition in conditions),
        *(mentioned(statement.claim) for statement in part.statements),
    ]
    joined = connected_parts([[variable for variable in scope if variable not in known] for scope in scopes])
    return all(sum(place < len(whole.groups) for place in places) < 2 for places in joined)


def pairs_in(claim: SetIndependence) -> Iterator[SetIndependence]:
    """Yield what the claim says of two variables at a time."""
    for groups in combinations(claim.groups, 2):
        for one, other in product(*groups):
            yield SetIndependence(((one,), (other,)), claim.given, claim.condition)
