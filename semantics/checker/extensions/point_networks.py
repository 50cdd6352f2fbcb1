"""This module works out a target in the one model of a network whose tables are all given."""

from collections.abc import Sequence
from fractions import Fraction

from plg.semantics.checker.claims import compares, meets
from plg.semantics.checker.evidence import Established
from plg.semantics.checker.extensions.networks import independent_in
from plg.semantics.encoding.point_network import PointNetwork
from plg.semantics.encoding.separation import IndependenceClaim, halves, separation
from plg.semantics.errors import InvalidProof, require
from plg.semantics.evidence.proofs import OnlyModel
from plg.semantics.language.expressions import Expression
from plg.semantics.language.hard import settings
from plg.semantics.language.markov import markov_statements
from plg.semantics.language.statements import (
    Comparison,
    Compound,
    Connective,
    Network,
    Target,
    expressions_in,
)
from plg.semantics.limits import Tick


def establish(known: Established, evidence: OnlyModel) -> None:
    premises, target = known.premises, known.target
    if PointNetwork not in premises.kept:
        premises.kept[PointNetwork] = premises.theory and PointNetwork.of(premises.theory)
    if (network := premises.kept[PointNetwork]) is None:
        raise InvalidProof("the theory is not just a network with all its tables")
    if target is None:
        return
    require(network.covers(target), "it asks about more than the network's variables")
    found = outcome(network, target, known.tick)
    if found is None:
        for setting in settings(target):
            known.add_impossible(setting)
    elif isinstance(found, bool):
        known.decided.add(found)
    else:
        known.add_end(known.expression, False, found)
        known.add_end(known.expression, True, found)
        known.add_value(known.expression, found)


def outcome(network: PointNetwork, target: Target, tick: Tick) -> Fraction | bool | None:
    """Return an expression's value or a claim's verdict, or None if it divides by 0."""
    if isinstance(target, Compound):
        return joined(target, [outcome(network, part, tick) for part in target.claims])
    if isinstance(target, Expression | Comparison):
        values = {side: network.value(side, tick) for side in expressions_in(target)}
        if None in values.values():
            return None
        return values[target] if isinstance(target, Expression) else compares(target, values.get)
    if network.separates(target):
        return True
    if isinstance(target, Network):
        return all(outcome(network, part, tick) for part in markov_statements(target))
    if isinstance(target, IndependenceClaim):
        return all(independent_in(network, part, tick) for part in halves(separation(target)))
    return meets(target, lambda formula: network.probability(formula, tick))


def joined(claim: Compound, verdicts: Sequence[object]) -> bool | None:
    """Return a verdict in one model. There is none if a part has none, or is falsely assumed."""
    if None in verdicts:
        return None
    match claim.connective:
        case Connective.ASSUMING:
            return bool(verdicts[0]) if verdicts[1] else None
        case Connective.NOT:
            return not verdicts[0]
        case Connective.AND:
            return all(verdicts)
        case Connective.OR:
            return any(verdicts)
