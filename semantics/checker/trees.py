"""This module checks a junction tree, and places tables in its bags."""

from dataclasses import dataclass
from functools import cache, cached_property

from plg.semantics.encoding.linear import Feature
from plg.semantics.errors import InvalidProof, require
from plg.semantics.evidence.proofs import JunctionTree
from plg.semantics.language.formulas import RandomVariable, Scope
from plg.semantics.language.worlds import cell_count, projected_cells
from plg.semantics.limits import TABLE_CELLS


@dataclass(eq=False, slots=True)
class Projection:
    """It maps each cell of a bag to the cell that it lies in, of a table over some of the bag's variables."""

    bag: int
    cells: list[int]
    size: int  # of the smaller table


type Placed = list[tuple[Projection, list[int]]]  # tables, each over part of a bag


class Bags:
    """This is a checked tree: the bags that hold any one variable are connected."""

    def __init__(self, tree: JunctionTree) -> None:
        bags, parents = tree.bags, tree.parents
        require(len(bags) == len(parents) and parents[:1] == (-1,), "the tree has no root")
        small = all(len(bag) <= 64 for bag in bags) and sum(map(cell_count, bags)) <= TABLE_CELLS
        require(small, "the tree's tables are too large")
        self.tree = tree
        self.separators: list[Scope] = []
        self._members = [{variable: axis for axis, variable in enumerate(bag)} for bag in bags]
        self._top: dict[RandomVariable, int] = {}  # the bag nearest the root that holds each variable
        self._shapes = [tuple([variable.size for variable in bag]) for bag in bags]
        self._cells_to = cache(projected_cells)  # Many bags have one shape.
        self._projections: dict[tuple[int, tuple[int, ...]], Projection] = {}
        self._places: dict[Scope, Projection] = {}
        self._placed: dict[int, tuple[Feature, Placed]] = {}
        for index, (bag, parent) in enumerate(zip(bags, parents, strict=True)):
            if len(self._members[index]) != len(bag) or (index and not 0 <= parent < index):
                raise InvalidProof(f"bag {index} is malformed")
            above = self._members[parent] if index else {}
            self.separators.append(tuple([variable for variable in bag if variable in above]))
            for variable in bag:
                if variable not in above and self._top.setdefault(variable, index) != index:
                    raise InvalidProof(f"the bags that hold {variable.name} are not connected")

    def find(self, scope: Scope) -> int | None:
        """Return a bag that holds the scope. If any does, the lowest of its variables' top bags does."""
        index = max([self._top.get(variable, 0) for variable in scope], default=0)
        return index if all(map(self._members[index].__contains__, scope)) else None

    def holding(self, scope: Scope) -> int:
        index = self.find(scope)
        if index is None:
            raise InvalidProof(f"no bag holds {', '.join(variable.name for variable in scope)}")
        return index

    def _projection(self, bag: int, part: Scope) -> Projection:
        axes = tuple(map(self._members[bag].__getitem__, part))
        if (found := self._projections.get((bag, axes))) is None:
            cells = self._cells_to(self._shapes[bag], axes)
            found = self._projections[bag, axes] = Projection(bag, cells, cell_count(part))
        return found

    @cached_property
    def links(self) -> list[tuple[Projection, Projection]]:
        """Each bag has the maps to its separator's cells, from its own and from its parent's."""
        return [
            (self._projection(bag, part), self._projection(max(parent, 0), part))
            for bag, (parent, part) in enumerate(zip(self.tree.parents, self.separators, strict=True))
        ]

    def place(self, scope: Scope) -> Projection:
        """Return the map to the scope's cells, from a bag that holds it."""
        if (found := self._places.get(scope)) is None:
            found = self._places[scope] = self._projection(self.holding(scope), scope)
        return found

    def placed(self, feature: Feature) -> Placed:
        """Return the feature's factors, each in a bag that holds it."""
        # By identity, which is quicker than by value. Holding the feature keeps its identity its own.
        if (found := self._placed.get(id(feature))) is None:
            tables = [(self.place(scope), table) for scope, table in feature.factors]
            found = self._placed[id(feature)] = feature, tables
        return found[1]
