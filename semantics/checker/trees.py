"""This module checks a junction tree, and places tables in its bags."""

from functools import cached_property

from plg.semantics.encoding.linear import Feature
from plg.semantics.errors import InvalidProof, require
from plg.semantics.evidence.proofs import JunctionTree
from plg.semantics.language.formulas import RandomVariable, Scope
from plg.semantics.language.worlds import cell_count, projection
from plg.semantics.limits import TABLE_CELLS

# A table over part of a bag: the bag, the table's cell for each of the bag's, and the table.
type Placed = tuple[int, list[int], list[int]]


class Bags:
    """This is a checked tree: the bags that hold any one variable are connected."""

    def __init__(self, tree: JunctionTree) -> None:
        bags, parents = tree.bags, tree.parents
        require(len(bags) == len(parents) and parents[:1] == (-1,), "the tree has no root")
        small = all(len(bag) <= 64 for bag in bags) and sum(map(cell_count, bags)) <= TABLE_CELLS
        require(small, "the tree's tables are too large")
        self.tree = tree
        self.separators: list[Scope] = []
        self._members = [frozenset(bag) for bag in bags]
        self._top: dict[RandomVariable, int] = {}  # the bag nearest the root that holds each variable
        self._projections: dict[tuple[int, Scope], list[int]] = {}
        self._placed: dict[int, tuple[Feature, list[Placed]]] = {}
        for index, (bag, parent) in enumerate(zip(bags, parents, strict=True)):
            if len(self._members[index]) != len(bag) or (index and not 0 <= parent < index):
                raise InvalidProof(f"bag {index} is malformed")
            above = self._members[parent] if index else frozenset()
            self.separators.append(tuple([variable for variable in bag if variable in above]))
            for variable in bag:
                if variable not in above and self._top.setdefault(variable, index) != index:
                    raise InvalidProof(f"the bags that hold {variable.name} are not connected")

    def find(self, scope: Scope) -> int | None:
        """Return a bag that holds the scope. If any does, the lowest of its variables' top bags does."""
        index = max([self._top.get(variable, 0) for variable in scope], default=0)
        return index if self._members[index].issuperset(scope) else None

    def holding(self, scope: Scope) -> int:
        index = self.find(scope)
        if index is None:
            raise InvalidProof(f"no bag holds {', '.join(variable.name for variable in scope)}")
        return index

    def cells_to(self, bag: int, part: Scope) -> list[int]:
        """Return, for each cell of a bag, the cell of the part that it lies in."""
        key = bag, part
        if key not in self._projections:
            self._projections[key] = projection(self.tree.bags[bag], part)
        return self._projections[key]

    @cached_property
    def links(self) -> list[tuple[list[int], list[int], int]]:
        """Each bag has the maps to its separator's cells from its own and its parent's, and their count."""
        return [
            (self.cells_to(bag, part), self.cells_to(max(parent, 0), part), cell_count(part))
            for bag, (parent, part) in enumerate(zip(self.tree.parents, self.separators, strict=True))
        ]

    def placed(self, feature: Feature) -> list[Placed]:
        """Return the feature's factors, each in a bag that holds it."""
        # By identity, which is quicker than by value. Holding the feature keeps its identity its own.
        if id(feature) not in self._placed:
            homes = [(self.holding(scope), scope, table) for scope, table in feature.factors]
            self._placed[id(feature)] = feature, [(b, self.cells_to(b, s), t) for b, s, t in homes]
        return self._placed[id(feature)][1]
