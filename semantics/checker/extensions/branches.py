"""This module checks branch-and-prune trees.

The invariant: every model that is beyond the claimed bound lies in the region of some branch that is still
to be checked. With no bound to prove, that is every model.
"""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from typing import NamedTuple

from plg.semantics.checker.evidence import Established
from plg.semantics.checker.frames import require_affordable, require_plain
from plg.semantics.checker.linear import PossibleWorlds
from plg.semantics.encoding.background import Background
from plg.semantics.encoding.factoring import program_of
from plg.semantics.encoding.linear import Constraint
from plg.semantics.encoding.program import Program
from plg.semantics.encoding.regions import Region
from plg.semantics.encoding.sequential_counters import SequentialCounters
from plg.semantics.errors import InvalidProof, require
from plg.semantics.evidence.proofs import (
    Branch,
    BranchedBound,
    Cutoff,
    Exclusion,
    Multipliers,
    Narrowing,
    Refutation,
    Split,
)
from plg.semantics.language.hard import has_value
from plg.semantics.language.statements import mentioned
from plg.semantics.limits import Tick, untimed


class ClaimedBound(NamedTuple):
    """The quantity is at most the bound, or with `upper` false at least it."""

    quantity: int
    upper: bool
    bound: Fraction

    def is_met_by(self, value: Fraction) -> bool:
        return value <= self.bound if self.upper else value >= self.bound


def establish(known: Established, proof: BranchedBound | Refutation) -> None:
    framed = known.premises.framed(proof.frame)
    assumed = proof.assumed if isinstance(proof, Refutation) else ()
    objective = known.objective(proof) if isinstance(proof, Refutation) else known.expression
    require_plain(variable for claim in assumed for variable in mentioned(claim))
    background = Background(s.claim for s in proof.frame.statements if s in known.premises.sure)
    program, quantity = program_of(framed.nonlinear, background, assumed, objective)
    for formula in program.formulas:
        framed.narrow(formula)
    require_affordable(sums_in(proof.branch))
    check = partial(check_branches, framed.constraints, framed.counters, program, proof.branch)
    if isinstance(proof, Refutation):
        check(None, known.tick)
        known.add_impossible(has_value(objective) if objective else assumed)
    else:
        assert quantity is not None
        check(ClaimedBound(quantity, proof.upper, proof.bound), known.tick)
        known.add_end(known.expression, proof.upper, proof.bound)


def sums_in(root: Branch) -> Iterator[tuple[Exclusion, Multipliers]]:
    pending = [root]
    while pending:
        branch = pending.pop()
        for step in branch.steps:
            if isinstance(step, Narrowing):
                yield step.exclusion, step.exclusion.multipliers
                yield from ((step.exclusion, (*x.multipliers, (0, x.bound))) for x in step.limits)
        if isinstance(branch.end, Split):
            pending += branch.end.below, branch.end.above
        elif branch.end:
            yield branch.end, branch.end.multipliers


def check_branches(
    constraints: Sequence[Constraint],
    counters: SequentialCounters,
    program: Program,
    root: Branch,
    goal: ClaimedBound | None,
    tick: Tick = untimed,
    is_empty: Callable[[PossibleWorlds], bool] = lambda worlds: worlds.no_model,
) -> None:
    """Check a tree. `constraints` are the linear ones, as `counters` rewrote them."""

    def worlds_of(region: Region, exclusion: Exclusion) -> PossibleWorlds:
        return PossibleWorlds([*constraints, *map(counters.constraint, region.rows())], exclusion)

    def known(number: int) -> int:
        require(0 <= number < len(program.quantities), f"there is no quantity {number}")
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
            require(is_empty(worlds_of(region, end)), "the multipliers do not show a branch to be empty")
        elif not region.empty and not (goal and goal.is_met_by(region.box[goal.quantity][goal.upper])):
            raise InvalidProof("a branch is left open")
