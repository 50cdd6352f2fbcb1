"""Sequential counters rewrite wide formulas, so that constraints fit a junction tree."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from plg.prover.budget import Budget
from plg.prover.core.junction import junction_tree
from plg.semantics.encoding.linear import Constraint
from plg.semantics.encoding.sequential_counters import SequentialCounters
from plg.semantics.errors import TooWide
from plg.semantics.evidence.proofs import Frame, JunctionTree
from plg.semantics.language.formulas import Formula, variables_of
from plg.semantics.language.statements import Statement
from plg.semantics.language.worlds import cell_count
from plg.semantics.limits import TABLE_ENTRIES

ANY_WIDTH = 64


class Narrowed(NamedTuple):
    counters: SequentialCounters
    constraints: list[Constraint]  # the given ones, then the counters' definitions
    tree: JunctionTree


def narrowings(
    constraints: Sequence[Constraint], asked: Sequence[Formula], budget: Budget, merged: bool = True
) -> Iterator[Narrowed]:
    """Yield each rewriting that fits, the likeliest first. The trees hold the asked formulas too."""
    formulas = [formula for constraint in constraints for formula, _ in constraint.feature.terms] + [*asked]
    widest = max([len(formula.variables) for formula in formulas], default=0)
    few = widest <= 8 or len(variables_of(formulas)) <= 12
    for width in dict.fromkeys(min(w, widest) for w in ((ANY_WIDTH, 3) if few else (8, 3, ANY_WIDTH))):
        budget.check(20 + 3 * sum([len(formula.variables) for formula in formulas]))
        counters = SequentialCounters(width if width < widest else ANY_WIDTH)
        narrow = counters.rewritten(constraints, asked)
        scopes = [formula.variables for constraint in narrow for formula, _ in constraint.feature.terms]
        scopes += [counters.formula(formula).variables for formula in asked]
        with suppress(TooWide):
            if sum([cell_count(scope[:ANY_WIDTH]) for scope in scopes]) > TABLE_ENTRIES // 4:
                raise TooWide
            yield Narrowed(counters, narrow, junction_tree(scopes, budget, merged=merged))


def frame_of(
    statements: Sequence[Statement], asked: Sequence[Formula], counters: SequentialCounters
) -> Frame:
    wide = tuple(formula for formula in asked if len(formula.variables) > counters.widest)
    return Frame(tuple(statements), wide, counters.widest)
