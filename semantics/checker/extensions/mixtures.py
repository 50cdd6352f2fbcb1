"""This module checks a model that lists its worlds."""

from dataclasses import replace
from fractions import Fraction
from functools import cache
from itertools import compress

from plg.semantics.checker.claims import Measure, meets
from plg.semantics.checker.evidence import Established
from plg.semantics.encoding.linear import linear_part
from plg.semantics.errors import InvalidProof, require
from plg.semantics.evidence.mixtures import Mixture, WorldTables
from plg.semantics.language.formulas import Formula
from plg.semantics.language.statements import Claim, Statement


def establish(known: Established, mixture: Mixture) -> None:
    known.premises.require_in_force(mixture.statements)
    add = known.add_limit if mixture.in_the_limit else known.add_model
    add(known.premises.within(mixture.statements), check_mixture(replace(mixture, assumed=())))


def check_mixture(mixture: Mixture) -> Measure:
    """Check that the mixture meets its statements, and return its probabilities."""
    scope, worlds, weights = mixture.scope, mixture.worlds, mixture.weights
    require(len(set(scope)) == len(scope), "the mixture lists a variable twice")
    require(len(weights) == len(worlds) > 0 and min(weights) > 0, "the mixture is not a distribution")
    for world in worlds:
        if len(world) != len(scope) or not all(0 <= i < v.size for i, v in zip(world, scope, strict=True)):
            raise InvalidProof("the mixture has a malformed world")
    truth, total, known = WorldTables(scope, worlds), sum(weights), set(scope)

    @cache
    def measure(formula: Formula) -> Fraction:
        if not known.issuperset(formula.variables):
            raise InvalidProof(f"the mixture says nothing of `{formula}`")
        return Fraction(sum(compress(weights, truth.flags(formula))), total)

    for claim in (*(statement.claim for statement in mixture.statements), *mixture.assumed):
        if not (_tends_to_meet if mixture.in_the_limit else meets)(claim, measure):
            raise InvalidProof(f"the mixture breaks `{claim}`")
    return measure


def _tends_to_meet(claim: Claim, measure: Measure) -> bool:
    """Return whether the claim is linear and weakly met, so that mixing in a true model would meet it."""
    constraints, is_linear = linear_part(Statement(claim))
    return (
        all(c.is_met_by(c.feature.expectation(measure), in_the_limit=True) for c in constraints) and is_linear
    )
