"""The model of maximum entropy is read as a factor for each statement, and as a table of worlds."""

import numpy as np

from plg.prover.budget import Budget
from plg.prover.explain.bets import ticket
from plg.prover.explain.proof_files import parts_in_force
from plg.prover.explain.tuning import TABLE_WORLDS
from plg.prover.methods.entropy.marginals import probability
from plg.semantics.checker.trees import Bags
from plg.semantics.encoding.entropy import EntropyModel
from plg.semantics.language.affine import certainty
from plg.semantics.language.formulas import Atom, Scope, Variable, conjoin
from plg.semantics.language.statements import (
    Statement,
    Target,
    mentioned,
)
from plg.semantics.language.theory import Theory
from plg.semantics.language.worlds import cell_count


def log_factors(
    model: EntropyModel, theory: Theory, target: Target, budget: Budget
) -> dict[Statement, float | None]:
    """Give each statement that bears on the target the logarithm of its factor, or None if it has none."""
    logs: dict[Statement, float] = {}
    for constraint, multiplier in model.multipliers:
        if constraint.source:
            count = found[1] if (found := ticket(constraint)) else 1
            logs[constraint.source] = logs.get(constraint.source, 0) + multiplier * float(count)
    parts = parts_in_force(theory, budget)
    statements = (parts if theory.prior else parts.touching(mentioned(target))).statements
    return {each: None if certainty(each.claim) else logs.get(each) for each in statements}


def world_table(model: EntropyModel) -> tuple[Scope, list[tuple[float, tuple[int, ...]]]] | None:
    """List the possible worlds with their probabilities, if they are few."""
    scope = tuple(dict.fromkeys(v for bag in model.tree.bags for v in bag if type(v) in (Atom, Variable)))
    if cell_count(scope) > 64 * TABLE_WORLDS:
        return None
    bags, tables = Bags(model.tree), [np.array(table) for table in model.tables]

    def mass(world: tuple[int, ...]) -> float:
        outcomes = [variable.outcomes[value] for variable, value in zip(scope, world, strict=False)]
        return probability(bags, tables, conjoin(*outcomes))

    worlds: list[tuple[int, ...]] = [()]
    for variable in scope:
        worlds = list(filter(mass, [(*world, value) for world in worlds for value in range(variable.size)]))
        if len(worlds) > TABLE_WORLDS:
            return None
    return scope, [(mass(world), world) for world in reversed(worlds)]
