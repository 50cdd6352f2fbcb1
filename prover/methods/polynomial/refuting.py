"""A certificate grows quickly with the atoms, so the statements nearest the claim are tried first."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from plg.prover.budget import Budget, OutOfBudget
from plg.prover.core.neighbourhoods import by_nearness
from plg.prover.core.parts import Part
from plg.prover.methods.polynomial import tuning
from plg.prover.methods.polynomial.search import CertificateSearch
from plg.semantics.checker.extensions.positivstellensatz import check_argument, system_of
from plg.semantics.encoding.chain_rule import ChainRule
from plg.semantics.encoding.semialgebraic import PolynomialSystem
from plg.semantics.errors import GaveUp
from plg.semantics.evidence.positivstellensatz import PolynomialRefutation
from plg.semantics.language.formulas import Scope, variables_of
from plg.semantics.language.independence import mutuals
from plg.semantics.language.statements import Claim, Network, Statement, mentioned
from plg.semantics.language.worlds import cell_count
from plg.semantics.limits import CHAIN_RULE_WORLDS


def refutation(
    part: Part,
    assumed: Sequence[Claim],
    budget: Budget,
    ceiling: float = tuning.MOST_STEP_WORK,
    depth: int = tuning.DEEPEST_SPLIT,
) -> PolynomialRefutation | None:
    """Return a checked proof that no model of the part meets the claims, if one is found.

    No relaxation is tried whose Newton steps cost more than the `ceiling`, and cases nest to the `depth`.
    """
    searches = [
        _Attempt(statements, tuple(assumed), in_rows)
        for statements in dict.fromkeys(_neighbourhoods(part, assumed, budget))
        for in_rows in (True, False)
    ]
    for most in (work for work in tuning.STEP_WORK if work <= ceiling):
        for search in list(searches):
            try:
                if proof := search.proof(most, depth, budget.at_most(tuning.ROUND_STEPS * most)):
                    return proof
            except OutOfBudget:
                budget.check()
            except GaveUp:
                searches.remove(search)
    return None


class _Attempt:
    """An attempt is on some of the statements, written in cells or else `in_rows` of conditional tables."""

    def __init__(self, statements: tuple[Statement, ...], assumed: tuple[Claim, ...], in_rows: bool) -> None:
        self._statements, self._assumed, self._in_rows = statements, assumed, in_rows
        self._prepared: tuple[Scope, PolynomialSystem, CertificateSearch] | None = None

    def proof(self, most: float, depth: int, budget: Budget) -> PolynomialRefutation | None:
        if self._prepared is None:
            claims = [*(statement.claim for statement in self._statements), *self._assumed]
            order = _best_order(claims, budget) if self._in_rows else ()
            system = system_of(claims, order, budget.check)
            self._prepared = order, system, CertificateSearch(system)
        order, system, search = self._prepared
        if not (argument := search.refutation(most, depth, budget)):
            return None
        check_argument(system.premises, argument, budget.grace.check)
        return PolynomialRefutation(self._statements, self._assumed, argument, order)


def _best_order(claims: Sequence[Claim], budget: Budget) -> Scope:
    """Order the variables so that the chain rule needs few rows. On three atoms, the cells do better."""
    scope = tuple(dict.fromkeys(variable for claim in claims for variable in mentioned(claim)))
    if not tuning.FEW_WORLDS < cell_count(scope[:64]) <= CHAIN_RULE_WORLDS:
        raise GaveUp("the chain rule would not help")
    starts = [claim.nodes for claim in claims if isinstance(claim, Network)]
    for mutual in (mutual for claim in claims for mutual in mutuals(claim)):
        starts.append(variables_of([mutual.condition, *(p[0] for group in mutual.groups for p in group)]))
    later = [variable for start in sorted(starts, key=len) for variable in start]
    orders = list(dict.fromkeys(tuple(dict.fromkeys([*start, *later, *scope])) for start in starts))
    rules = {order: ChainRule(claims, order, budget.check) for order in orders[: tuning.ORDERS]}
    if not any(rule.used for rule in rules.values()):
        raise GaveUp("the chain rule would not help")
    return min(rules, key=lambda order: len(rules[order].meanings))


def _neighbourhoods(part: Part, assumed: Sequence[Claim], budget: Budget) -> Iterator[tuple[Statement, ...]]:
    """Yield the statements within the claims' atoms, then within ever more atoms."""
    budget.check(100 + 20 * len(part.statements))
    centre = tuple(dict.fromkeys(variable for claim in assumed for variable in mentioned(claim)))
    centre = centre or (mentioned(part.nonlinear[-1].claim) if part.nonlinear else ())
    near = by_nearness(part.statements, centre)[: tuning.MOST_STATEMENTS]
    others = list(
        dict.fromkeys(variable for _, scope in near for variable in scope if variable not in centre)
    )
    additions = [others[:count] for count in range(len(others) + 1)]
    if len(others) <= 3:
        additions = [list(some) for count in range(len(others) + 1) for some in combinations(others, count)]
    order = {id(statement): place for place, statement in enumerate(part.statements)}
    for added in additions[: tuning.MOST_SUBSYSTEMS - 1] + additions[-1:]:
        within = {*centre, *added}
        yield tuple(sorted((s for s, scope in near if within.issuperset(scope)), key=lambda s: order[id(s)]))
