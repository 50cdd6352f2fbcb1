"""Constraints made narrow enough for a junction tree, by rewriting their wide formulas with tallies."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from plg.prover.budget import Deadline
from plg.prover.core.junction import TooWide, junction_tree
from plg.semantics.formulas import Formula, variables_of
from plg.semantics.limits import TABLE_ENTRIES
from plg.semantics.linear import Constraint
from plg.semantics.proofs import Frame, JunctionTree
from plg.semantics.statements import Statement
from plg.semantics.tallies import Tallies
from plg.semantics.worlds import cell_count

ANY_WIDTH = 64


class Narrowed(NamedTuple):
    tallies: Tallies
    constraints: list[Constraint]  # the given ones, then the tallies' definitions
    tree: JunctionTree


def narrowings(
    constraints: Sequence[Constraint], asked: Sequence[Formula], deadline: Deadline, merged: bool = True
) -> Iterator[Narrowed]:
    """Each way that fits, the likeliest first. The trees hold the asked formulas too."""
    deadline.check()
    formulas = [formula for constraint in constraints for formula, _ in constraint.feature.terms] + [*asked]
    widest = max([len(formula.variables) for formula in formulas], default=0)
    few = widest <= 8 or len(variables_of(formulas)) <= 12
    for width in dict.fromkeys(min(w, widest) for w in ((ANY_WIDTH, 3) if few else (8, 3, ANY_WIDTH))):
        tallies = Tallies(width if width < widest else ANY_WIDTH)
        narrow = tallies.rewritten(constraints, asked)
        scopes = [formula.variables for constraint in narrow for formula, _ in constraint.feature.terms]
        scopes += [tallies.formula(formula).variables for formula in asked]
        with suppress(TooWide):
            if sum([cell_count(scope[:ANY_WIDTH]) for scope in scopes]) > TABLE_ENTRIES // 4:
                raise TooWide
            yield Narrowed(tallies, narrow, junction_tree(scopes, deadline, merged=merged))


def frame_of(statements: Sequence[Statement], asked: Sequence[Formula], tallies: Tallies) -> Frame:
    wide = tuple(formula for formula in asked if len(formula.variables) > tallies.widest)
    return Frame(tuple(statements), wide, tallies.widest)
