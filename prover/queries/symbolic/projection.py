"""Projection removes a problem's worlds, with numbers alone, and leaves a few unknowns for elimination.

Each form is `Σ monomial(parameters) * E[feature]`, where no feature holds a parameter. The vectors of
those expectations fill a cone, whose facets are found once. A weak inequality adds a ray for its slack,
and so becomes an equation. Requirements without parameters cut the cone before its facets are sought.
"""

from collections.abc import Sequence
from math import lcm

from flint import fmpq

from plg.prover.budget import Budget
from plg.prover.core.polyhedra import PolyhedralCone, Vector, hull, reduced, unit
from plg.prover.queries.symbolic import tuning
from plg.prover.queries.symbolic.elimination import Row
from plg.prover.queries.symbolic.forms import Form, Requirement
from plg.prover.queries.symbolic.signs import NULL, POSITIVE, Polynomial, Ring
from plg.semantics.errors import TooWide
from plg.semantics.language.formulas import Formula, variables_of
from plg.semantics.language.worlds import TruthTables, cell_count

type Weighted = dict[int, Polynomial]  # by coordinate


def project(
    requirements: Sequence[Requirement],
    values: Sequence[tuple[Form, Polynomial]],
    ring: Ring,
    budget: Budget,
    full: bool = False,
) -> list[Row]:
    """Give rows that are solvable just when a measure meets the requirements and gives forms these values.

    With `full`, the measure must be positive on every world that no fact rules out. It is then some
    measure plus a positive multiple of the uniform one, which joins the worlds as one more generator.
    """
    forms = [requirement.form for requirement in requirements] + [form for form, _ in values]
    space = _WorldClasses([event for form in forms for event in form], requirements, ring, budget)
    cuts, slack = [], []
    pending: list[tuple[Weighted, Polynomial, int]] = []
    for requirement in requirements:
        strict = requirement.signs == POSITIVE
        if not strict and all(weight.is_constant() for weight in requirement.form.values()):
            cuts += [
                (c, w.leading_coefficient(), requirement.signs)
                for c, w in space.weights(requirement.form).items()
            ]
        elif requirement.signs == POSITIVE | NULL:
            pending.append((space.weights(requirement.form, private=True), ring.zero, NULL))
            slack.append(len(space.features) - 1)
        else:
            pending.append((space.weights(requirement.form), ring.zero, requirement.signs))
    pending += [(space.weights(form), -value, NULL) for form, value in values]

    size = len(space.features) + 1  # the last coordinate is the multiple of the uniform measure
    worlds = [(*(feature[world] for feature in space.features), 0) for world in range(space.classes)]
    if full:
        worlds.append((*map(sum, space.features), 1))
        pending.append(({size - 1: ring.one}, ring.zero, POSITIVE))
    cone = PolyhedralCone([], worlds, tuning.RAYS)
    for coordinate, weight, signs in sorted(cuts, key=lambda cut: cut[2] != NULL):
        cone.cut(unit(size, coordinate, 1 if weight > 0 else -1), budget.check, equal=signs == NULL)
    rays = cone.rays
    pending = [row for row in pending if not _always_positive(row[0], row[2], rays)]
    used = sorted({coordinate for weights, _, _ in pending for coordinate in weights})
    rays += [unit(size, coordinate, -1) for coordinate in slack]
    generators = [reduced([ray[c] for c in used]) for ray in rays]
    equations, facets = hull(generators, len(used), tuning.RAYS, budget.check)
    rows = [
        Row((*(weights.get(c, ring.zero) for c in used), rest), signs) for weights, rest, signs in pending
    ]
    for normals, signs in ((equations, NULL), (facets, POSITIVE | NULL)):
        rows += [Row(tuple([ring.one * entry for entry in (*normal, 0)]), signs) for normal in normals]
    return rows


def _always_positive(weights: Weighted, signs: int, rays: Sequence[Vector]) -> bool:
    """Say whether every measure but 0 meets a strict requirement. The values given rule out 0."""
    if signs != POSITIVE or len(weights) != 1:
        return False
    ((coordinate, weight),) = weights.items()
    return weight.is_constant() and all(weight.leading_coefficient() * ray[coordinate] > 0 for ray in rays)


class _WorldClasses:
    """This has the classes of worlds that the formulas tell apart, and features to serve as coordinates."""

    def __init__(
        self, formulas: Sequence[Formula], requirements: Sequence[Requirement], ring: Ring, budget: Budget
    ) -> None:
        scope, self._ring = variables_of(formulas), ring
        if cell_count(scope) > tuning.WORLDS:
            raise TooWide(f"it links {len(scope)} atoms, with more than {tuning.WORLDS:,} worlds")
        truth = TruthTables(scope)
        possible = truth.everywhere
        for requirement in requirements:
            if requirement.signs == NULL and list(requirement.form.values()) == [ring.one]:
                possible &= ~truth(next(iter(requirement.form)))
        tables, regions = {formula: truth(formula) for formula in formulas}, [possible] if possible else []
        for table in dict.fromkeys(tables.values()):
            budget.check()
            regions = [part for region in regions for part in (region & table, region & ~table) if part]
            if len(regions) > tuning.WORLD_CLASSES:
                raise TooWide(f"its statements tell more than {tuning.WORLD_CLASSES:,} worlds apart")
        self.classes = len(regions)
        self._holds = {}
        for formula, table in tables.items():
            budget.check()
            self._holds[formula] = [place for place, region in enumerate(regions) if region & table]
        self.features: list[Vector] = []
        self._coordinates: dict[Vector, int] = {}

    def weights(self, form: Form, private: bool = False) -> Weighted:
        """With `private`, the part without parameters gets a new last coordinate, of positive weight."""
        constant = (0,) * len(self._ring.variables)
        features: dict[tuple[int, ...], list[fmpq]] = {constant: [fmpq(0)] * self.classes}
        for formula, weight in form.items():
            for powers, coefficient in weight.terms():
                feature = features.setdefault(tuple(map(int, powers)), [fmpq(0)] * self.classes)
                for place in self._holds[formula]:
                    feature[place] += coefficient
        weights: Weighted = {}
        for monomial, feature in reversed(features.items()):
            scale = lcm(*[int(value.q) for value in feature])
            vector = reduced([int((value * scale).p) for value in feature])
            first = next((place for place, entry in enumerate(vector) if entry), None)
            if private and monomial == constant:
                coordinate = len(self.features)
            elif first is None:
                continue
            else:
                vector = vector if vector[first] > 0 else tuple([-entry for entry in vector])
                coordinate = self._coordinates.setdefault(vector, len(self.features))
            if coordinate == len(self.features):
                self.features.append(vector)
            factor = fmpq(1) if first is None else feature[first] / vector[first]
            weights[coordinate] = weights.get(coordinate, self._ring.zero) + self._ring.context.term(
                factor, monomial
            )
        return weights
