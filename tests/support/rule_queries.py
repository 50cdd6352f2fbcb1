"""Rule queries from text, put straight to the rule engine."""

from plg.grammar import parse, parse_formula, parse_query
from plg.prover.budget import Deadline
from plg.prover.queries.rules.engine import RuleBase

PENGUINS = "p ~> not f; p ~> b; b ~> f; b ~> w"


def ask(text, query, under="me", seconds=60):
    theory = parse(text)
    return RuleBase(theory).answer(parse_query(query, theory), under, Deadline(seconds))


def ranks(text, *formulas, most=5):
    theory = parse(text)
    return RuleBase(theory).ranks(
        Deadline(60), [parse_formula(formula, theory) for formula in formulas], most
    )


def exponents(text):
    """Each κ as text, with ~ before one that is numerical."""
    found = ranks(text).rules
    assert all(rule.kappa[0] == rule.kappa[1] for rule in found)
    return " ".join("~" * rule.numerical + str(rule.kappa[0]) for rule in found)
