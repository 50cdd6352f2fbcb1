"""These functions find the params that have no value, and refuse them where numbers are needed."""

from plg.semantics.errors import InputError
from plg.semantics.language.expressions import Parameter, leaves
from plg.semantics.language.statements import Query, Target, expressions_in
from plg.semantics.language.theory import Theory


def first_parameter(target: Target) -> Parameter | None:
    found = (leaf for side in expressions_in(target) for leaf in leaves(side))
    return next((leaf for leaf in found if isinstance(leaf, Parameter)), None)


def require_values(theory: Theory, purpose: str, *queries: Query) -> None:
    claims = [(statement.claim, statement.span) for statement in theory.outline if theory.parameters]
    for target, span in (*claims, *((query.target, query.span) for query in queries)):
        if parameter := first_parameter(target):
            remedy = f"{purpose} needs numbers; give one with `--set {parameter.name}=0.5`"
            raise InputError(f"the param `{parameter.name}` has no value", span, remedy)
