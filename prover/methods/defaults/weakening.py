"""What a wide default says of variables that share a hard statement."""

from contextlib import suppress
from dataclasses import replace

from plg.prover.core.parts import Part
from plg.semantics.defaults.candidates import Candidate
from plg.semantics.language.formulas import RandomVariable
from plg.semantics.language.independence import Mutual, TooManyProducts, mutuals
from plg.semantics.language.statements import Comparison, Fact, SetIndependence, mentioned


def weakened(default: Candidate, part: Part) -> list[Mutual]:
    """Return a weaker default, whose second set keeps the variables that a statement relates to the first."""
    claim = default.shown.claim
    with suppress(TooManyProducts):
        if not isinstance(claim, SetIndependence) or len(claim.groups) != 2:
            return list(default.mutuals) if default.narrow else []
        near = set().union(*[part.kept(_neighbours).get(variable, ()) for variable in claim.groups[0]])
        if kept := tuple(variable for variable in claim.groups[1] if variable in near):
            return mutuals(replace(claim, groups=(claim.groups[0], kept)))
    return []


def _neighbours(part: Part) -> dict[RandomVariable, set[RandomVariable]]:
    found: dict[RandomVariable, set[RandomVariable]] = {}
    for statement in part.statements:
        scope = mentioned(statement.claim) if isinstance(statement.claim, Comparison | Fact) else ()
        for variable in scope:
            found.setdefault(variable, set()).update(scope)
    return found
