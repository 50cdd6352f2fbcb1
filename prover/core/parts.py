"""Hard statements split into parts that share no atom, each compiled once.

Models of the parts combine into a model of the whole, so a query needs only the parts that it mentions.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import accumulate
from math import inf
from typing import Any, Self, cast

from plg.prover.budget import Budget, OutOfBudget
from plg.prover.core.cone import Cone
from plg.prover.core.narrowing import Narrowed, frame_of, narrowings
from plg.prover.core.tuning import DENSE_CELLS, DENSE_STATEMENTS
from plg.semantics.encoding.background import Background
from plg.semantics.encoding.components import connected_parts
from plg.semantics.encoding.linear import Constraint, linear_part
from plg.semantics.errors import TooWide
from plg.semantics.evidence.proofs import Frame
from plg.semantics.language.formulas import Formula, RandomVariable, variables_of
from plg.semantics.language.statements import Independence, Network, Statement
from plg.semantics.language.worlds import cell_count

_CONES_KEPT, _ENTRIES_KEPT = 4, 1_000_000
_PARTS_KEPT = 64


class Keeper:
    """What is learnt about an object lives on that object, and not in a module's cache."""

    @cached_property
    def _kept(self) -> dict[object, Any]:
        return {}

    def kept[T, *Ts](self, make: Callable[[Self, *Ts], T], *arguments: *Ts) -> T:
        """Return what `make` learns of this object. It is called once, so its arguments must not matter."""
        if make not in self._kept:
            self._kept[make] = make(self, *arguments)
        return cast(T, self._kept[make])


class Part(Keeper):
    def __init__(self, statements: Iterable[Statement]) -> None:
        self.statements = tuple(statements)
        self._cones: list[tuple[Cone, Frame]] = []
        self._narrowed: dict[tuple[Formula, ...], Narrowed | None] = {}
        self._too_wide = False

    @cached_property
    def constraints(self) -> list[Constraint]:
        return [constraint for statement in self.statements for constraint in linear_part(statement)[0]]

    @cached_property
    def nonlinear(self) -> list[Statement]:
        return [statement for statement in self.statements if not linear_part(statement)[1]]

    @cached_property
    def has_network(self) -> bool:
        """Whether a network with some arrow is stated. One with none says no more than an `indep`."""
        return any(isinstance(each.claim, Network) and each.claim.edges for each in self.nonlinear)

    @cached_property
    def is_small(self) -> bool:
        """Small enough for the general search, whose proofs can always be checked, to go first."""
        return self._worlds <= 16

    @property
    def has_few_independences(self) -> bool:
        """Whether the only non-linear statements are pairwise independences over few atoms."""
        claims = [statement.claim for statement in self.nonlinear]
        pairs = all(isinstance(claim, Independence) and len(claim.events) == 2 for claim in claims)
        return bool(claims) and pairs and self._worlds <= 1024

    @cached_property
    def _worlds(self) -> float:
        """Counted only where there are few statements and variables."""
        variables = {variable for statement in self.statements[:200] for variable in statement.variables}
        return cell_count(tuple(variables)) if len(self.statements) <= 200 and len(variables) <= 10 else inf

    def is_dense(self, asked: Sequence[Formula], budget: Budget) -> bool:
        """Linear, with so many cells for each statement that a pool of worlds costs less than the tables."""
        if len(self.statements) > DENSE_STATEMENTS or self.nonlinear:
            return False
        if any(cone.covers(asked) and cone.system.cells < DENSE_CELLS for cone, _ in self._cones):
            return False
        formulas = [formula for constraint in self.constraints for formula, _ in constraint.feature.terms]
        if cell_count(variables_of([*formulas, *asked])[:64]) < DENSE_CELLS:
            return False
        try:
            found = self.narrowed(asked, budget)
        except OutOfBudget:
            return False
        return found is None or max(map(cell_count, found.tree.bags)) >= DENSE_CELLS

    def narrowed(self, asked: Sequence[Formula], budget: Budget) -> Narrowed | None:
        """Return the likeliest tree for the linear statements and the asked formulas, if any fits."""
        if (key := tuple(asked)) not in self._narrowed:
            found = next(narrowings(self.constraints, asked, budget), None)
            self._narrowed = dict([*self._narrowed.items(), (key, found)][-2:])
        return self._narrowed[key]

    @cached_property
    def background(self) -> Background:
        return Background(statement.claim for statement in self.statements)

    def cone(self, asked: Sequence[Formula], budget: Budget) -> tuple[Cone, Frame]:
        """The models of the linear statements, on a tree that holds the asked formulas."""
        for cone, frame in self._cones:
            if cone.covers(asked):
                return cone, frame
        if self._too_wide:
            raise TooWide
        try:
            cone = Cone.of(self.constraints, asked, budget, self._narrowed.pop(tuple(asked), None))
        except TooWide:
            self._too_wide = not asked
            raise
        cones = [(cone, frame_of(self.statements, asked, cone.counters)), *self._cones]
        entries = accumulate(len(each.system.matrix.rows) for each, _ in cones)
        self._cones = cones[: min(_CONES_KEPT, max(2, sum(total <= _ENTRIES_KEPT for total in entries)))]
        return self._cones[0]


class Parts:
    def __init__(self, statements: Sequence[Statement]) -> None:
        self.statements = statements
        scopes = [statement.variables for statement in statements]
        self._groups = connected_parts(scopes)
        self._group_of = {v: n for n, group in enumerate(self._groups) for at in group for v in scopes[at]}
        self._parts: dict[frozenset[int], Part] = {}

    def groups_of(self, variables: Iterable[RandomVariable]) -> frozenset[int]:
        return frozenset(self._group_of[variable] for variable in variables if variable in self._group_of)

    def touching(self, variables: Iterable[RandomVariable]) -> Part:
        return self.joined(self.groups_of(variables))

    def joined(self, groups: frozenset[int]) -> Part:
        if groups not in self._parts:
            if len(self._parts) >= _PARTS_KEPT:
                del self._parts[next(iter(self._parts))]
            positions = sorted(position for group in groups for position in self._groups[group])
            self._parts[groups] = Part([self.statements[position] for position in positions])
        return self._parts[groups]

    def by_kind(self) -> tuple[list[int], list[int]]:
        """The groups whose statements are all linear, and the others."""
        kinds: tuple[list[int], list[int]] = [], []
        for number, group in enumerate(self._groups):
            kinds[not all(linear_part(self.statements[position])[1] for position in group)].append(number)
        return kinds
