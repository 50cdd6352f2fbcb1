"""Checks branch-and-prune trees.

The invariant: every model that is beyond the claimed bound lies in the region of some branch that is still
to be checked. With no bound to prove, that is every model.
"""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import NamedTuple

from plg.semantics.checker.linear import PossibleWorlds
from plg.semantics.encoding.linear import Constraint
from plg.semantics.encoding.program import Program
from plg.semantics.encoding.regions import Region
from plg.semantics.encoding.sequential_counters import SequentialCounters
from plg.semantics.errors import InvalidProof
from plg.semantics.evidence.proofs import Branch, Cutoff, Exclusion, Narrowing, Split


class ClaimedBound(NamedTuple):
    """The quantity is at most the bound, or with `upper` false at least it."""

    quantity: int
    upper: bool
    bound: Fraction

    def is_met_by(self, value: Fraction) -> bool:
        return value <= self.bound if self.upper else value >= self.bound


def check_branches(
    constraints: Sequence[Constraint],
    counters: SequentialCounters,
    program: Program,
    root: Branch,
    goal: ClaimedBound | None,
    tick: Callable[[], None] = lambda: None,
) -> None:
    """`constraints` are the linear ones, as `sequential_counters` rewrote them."""

    def worlds_of(region: Region, exclusion: Exclusion) -> PossibleWorlds:
        return PossibleWorlds([*constraints, *map(counters.constraint, region.rows())], exclusion)

    def known(number: int) -> int:
        if not 0 <= number < len(program.quantities):
            raise InvalidProof(f"there is no quantity {number}")
        return number

    pending = [(root, Region(program))]
    while pending:
        branch, region = pending.pop()
        tick()
        for step in branch.steps:
            tick()
            if isinstance(step, Narrowing):
                worlds = worlds_of(region, step.exclusion)
                for limit in step.limits:
                    ratio = counters.ratio(program.quantities[known(limit.quantity)].ratio)
                    worlds.check_bound(-ratio if limit.upper else ratio, limit.multipliers, limit.bound)
                region = region.limited(step.limits)
            elif isinstance(step, Cutoff) and goal and goal.is_met_by(step.value):
                region = region.cut(goal.quantity, step.value, keep_above=goal.upper)
            else:
                raise InvalidProof("a branch has a step that does not apply")
        if isinstance(end := branch.end, Split):
            pending.append((end.below, region.cut(known(end.quantity), end.value, keep_above=False)))
            pending.append((end.above, region.cut(end.quantity, end.value, keep_above=True)))
        elif isinstance(end, Exclusion):
            if not worlds_of(region, end).no_model:
                raise InvalidProof("a branch is said to be empty, and the multipliers do not show it")
        elif not region.empty and not (goal and goal.is_met_by(region.box[goal.quantity][goal.upper])):
            raise InvalidProof("a branch is left open")
