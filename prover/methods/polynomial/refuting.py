"""A certificate grows quickly with the atoms, so the statements nearest the claim are tried first."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from plg.prover.budget import Budget, OutOfBudget
from plg.prover.core.neighbourhoods import by_nearness
from plg.prover.core.parts import Part
from plg.prover.methods.polynomial import tuning
from plg.prover.methods.polynomial.search import CertificateSearch
from plg.semantics.checker.extensions.positivstellensatz import check_argument
from plg.semantics.encoding.polynomials import TooManyTerms
from plg.semantics.encoding.semialgebraic import PolynomialSystem, TooManyCells
from plg.semantics.evidence.positivstellensatz import PolynomialRefutation
from plg.semantics.language.independence import TooManyProducts
from plg.semantics.language.statements import Claim, Statement, mentioned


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
    searches: dict[tuple[Statement, ...], tuple[PolynomialSystem, CertificateSearch] | None] = dict.fromkeys(
        _neighbourhoods(part, assumed, budget)
    )
    for most in (work for work in tuning.STEP_WORK if work <= ceiling):
        for statements, known in list(searches.items()):
            try:
                if known is None:
                    system = PolynomialSystem([*(s.claim for s in statements), *assumed], budget.check)
                    known = searches[statements] = system, CertificateSearch(system, len(statements))
                if argument := known[1].refutation(most, depth, budget.at_most(tuning.ROUND_STEPS * most)):
                    check_argument(known[0].premises, argument, budget.grace.check)
                    return PolynomialRefutation(statements, tuple(assumed), argument)
            except TooManyCells, TooManyTerms, TooManyProducts:
                del searches[statements]
            except OutOfBudget:
                budget.check()
    return None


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
