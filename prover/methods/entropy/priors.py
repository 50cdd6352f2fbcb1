"""This module sets a prior on the cells of a junction tree, so that entropy can be taken relative to it.

The nearest model is the prior times a factor for each statement. So it is enough to hold, on the tree, either
all the variables of the statements in one bag, or a bag for each factor of the prior. Either way, the prior
is a product of the chances of each bag's cells given the separator above it.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from math import log

import numpy as np

from plg.prover.budget import Budget
from plg.prover.core.cone import Cone
from plg.prover.core.conflicts import minimal_conflict
from plg.prover.core.junction import junction_tree
from plg.prover.core.matrix import Floats
from plg.prover.core.narrowing import ANY_WIDTH
from plg.prover.core.parts import Part
from plg.prover.core.system import System
from plg.prover.methods.entropy.tuning import PRIOR_CELLS, PRIOR_JOINT_CELLS
from plg.semantics.checker.trees import Bags
from plg.semantics.encoding.components import connected_parts
from plg.semantics.encoding.linear import Constraint, impossible, linear_part
from plg.semantics.encoding.sequential_counters import SequentialCounters
from plg.semantics.errors import InputError
from plg.semantics.language.expressions import Probability, probabilities
from plg.semantics.language.formulas import Formula, Scope, conjoin, conjuncts
from plg.semantics.language.markov import parents_in
from plg.semantics.language.statements import Comparison, Default, Fact, Network, Statement, mentioned
from plg.semantics.language.theory import Theory
from plg.semantics.language.worlds import cell_count, cell_values


@dataclass
class PriorModel:
    """The model of greatest entropy of another theory, which is known through the values of its terms."""

    theory: Theory
    value: Callable[[Probability, Budget], Fraction]  # This is 0 where the condition is impossible.
    _known: dict[Probability, Fraction] = field(default_factory=dict)

    def based(self, part: Part, asked: Sequence[Formula], budget: Budget) -> tuple[Cone, Floats]:
        """Return the part's models among the prior's worlds, and the prior's logarithm for each cell."""
        own = [f.variables for c in part.constraints for f, _ in c.feature.terms] + [
            f.variables for f in asked
        ]
        bags = Bags(junction_tree([*own, *self._scopes(own, part)], budget, merged=False))

        def cone_of(constraints: Sequence[Constraint]) -> Cone:
            return Cone(System(constraints, bags), SequentialCounters(ANY_WIDTH), budget)

        cone = cone_of(part.constraints)
        logs, zeros = np.zeros(cone.system.cells), []
        for cell in np.flatnonzero(cone.possible_cells).tolist():
            term = _given_separator(cone.system, cell)
            if term not in self._known:
                budget.check(200)
                self._known[term] = self.value(term, budget)
            if value := self._known[term]:
                logs[cell] = log(value.numerator) - log(value.denominator)
            else:
                zeros.append(impossible(term.condition & term.event))
        if (narrowed := cone.restricted(zeros, budget)).consistent:
            return narrowed, logs

        def clashes(statements: list[Statement]) -> bool:
            return not cone_of([c for each in statements for c in linear_part(each)[0]] + zeros).consistent

        clash = minimal_conflict(part.statements, clashes)
        raise InputError(
            f"the update is impossible: the prior gives probability 0 to worlds that "
            f"{' with '.join(f'`{each}`' for each in clash)} needs",
            clash[-1].span,
            "no update makes possible what the prior rules out; weaken the prior, or drop the statement",
        )

    def _scopes(self, own: Sequence[Scope], part: Part) -> Iterator[Scope]:
        """For each part of the prior, choose the bags that leave fewer values to look up."""
        scopes, needed = list(_factors(self.theory)), dict.fromkeys(v for scope in own for v in scope)
        facts = [f for s in part.statements if isinstance(s.claim, Fact) for f in conjuncts(s.claim.formula)]
        fixed = {fact.variables[0] for fact in facts if len(fact.variables) == 1}
        for group in connected_parts(scopes):
            factors = list(dict.fromkeys(scopes[place] for place in group))
            inside = {variable for scope in factors for variable in scope}
            joint = tuple(variable for variable in needed if variable in inside)
            cells = sum(cell_count(scope[:ANY_WIDTH]) for scope in factors)
            free = cell_count(tuple(variable for variable in joint if variable not in fixed)[:ANY_WIDTH])
            if cells > max(PRIOR_CELLS, free) and cell_count(joint[:ANY_WIDTH]) <= PRIOR_JOINT_CELLS:
                yield joint
            elif joint:
                yield from factors


def _factors(theory: Theory) -> Iterator[Scope]:
    """Yield the scopes of factors whose product is the theory's model."""
    for claim in (statement.claim for statement in theory.outline):
        if isinstance(claim, Network):
            yield from ((*parents, node) for node, parents in parents_in(claim).items())
        elif isinstance(claim, Comparison):
            yield from map(mentioned, probabilities(*claim.sides))
        elif isinstance(claim, Fact):
            yield from (part.variables for part in conjuncts(claim.formula))
        elif not isinstance(claim, Default):
            yield mentioned(claim)
    if theory.prior:
        yield from _factors(theory.prior.theory)


def _given_separator(system: System, cell: int) -> Probability:
    bag = system.columns[0][cell]
    scope, separator = system.tree.bags[bag], system.bags.separators[bag]
    values = dict(zip(scope, cell_values(scope, cell - int(system.starts[bag])), strict=True))
    event, given = (
        [v.outcomes[values[v]] for v in scope if (v in separator) == side] for side in (False, True)
    )
    return Probability(conjoin(*event), conjoin(*given))
