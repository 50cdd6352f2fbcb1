"""This module checks a Positivstellensatz certificate, by multiplying it out (Stengle 1974).

In a model, the strict product would be positive and no summand negative, so they could not add up to 0.
"""

from collections.abc import Sequence

from plg.semantics.checker.evidence import Established
from plg.semantics.checker.frames import require_plain
from plg.semantics.encoding.chain_rule import ChainRule
from plg.semantics.encoding.polynomials import Polynomial, constant, multiplied, total
from plg.semantics.encoding.semialgebraic import PolynomialSystem, Premise
from plg.semantics.errors import require
from plg.semantics.evidence.positivstellensatz import Identity, PolynomialRefutation, SignSplit
from plg.semantics.language.formulas import Scope
from plg.semantics.language.statements import Claim, Relation, mentioned
from plg.semantics.limits import Tick


def establish(known: Established, proof: PolynomialRefutation) -> None:
    known.premises.require_in_force(proof.statements)
    require_plain(variable for claim in proof.assumed for variable in mentioned(claim))
    check_argument(system_of(proof.claims, proof.order, known.tick).premises, proof.argument, known.tick)
    known.add_impossible(proof.assumed)


def system_of(claims: Sequence[Claim], order: Scope, tick: Tick) -> PolynomialSystem:
    if order:
        claims = [in_rows for _, _, in_rows in ChainRule(claims, order, tick).comparisons()]
    return PolynomialSystem(claims, tick)


def sign_cases(polynomial: Polynomial) -> tuple[Premise, Premise, Premise]:
    return (
        Premise(-polynomial, Relation.GREATER),
        Premise(polynomial, Relation.EQUAL),
        Premise(polynomial, Relation.GREATER),
    )


def check_argument(premises: Sequence[Premise], argument: Identity | SignSplit, tick: Tick) -> None:
    """Check that no masses, none of them negative, meet the premises."""
    if isinstance(argument, SignSplit):
        branches = argument.negative, argument.zero, argument.positive
        for case, branch in zip(sign_cases(Polynomial(argument.polynomial)), branches, strict=True):
            check_argument([*premises, case], branch, tick)
        return

    def cited(positions: Sequence[int]) -> list[Premise]:
        require(all(0 <= at < len(premises) for at in positions), "it cites a premise that does not exist")
        return [premises[at] for at in positions]

    strict = cited(argument.strict)
    is_positive = argument.weight > 0 and all(premise.relation is Relation.GREATER for premise in strict)
    require(is_positive, "its first product need not be positive")
    products = [[constant(argument.weight), *(premise.polynomial for premise in strict)]]
    for summand in argument.summands:
        factors, multiplier = cited(summand.premises), Polynomial(summand.multiplier)
        vanishes = any(premise.relation is Relation.EQUAL for premise in factors)
        require(vanishes or multiplier.is_nonnegative, "a summand could be negative")
        root = Polynomial(summand.root)
        products.append([root, root, *(premise.polynomial for premise in factors), multiplier])
    require(not total(multiplied(factors, tick) for factors in products), "the products do not add up to 0")
