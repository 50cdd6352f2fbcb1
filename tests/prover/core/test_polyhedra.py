"""The double description method is compared with a search over all choices of planes."""

from itertools import combinations, product
from random import Random

import pytest
import sympy

from plg.prover.budget import Deadline
from plg.prover.core.polyhedra import PolyhedralCone, hull, unit
from plg.semantics.errors import TooWide

AXES = [unit(4, place) for place in range(4)]
CUBE = [(1, *corner) for corner in product((0, 1), repeat=3)]


def scaled(ray):
    return tuple(sympy.Rational(entry) / sum(ray) for entry in ray)


@pytest.mark.parametrize("seed", range(15))
def test_the_rays_are_the_feasible_meets_of_three_planes(seed):
    random = Random(seed)
    normals = [tuple(random.randint(-2, 3) for _ in range(4)) for _ in range(4)]
    cone = PolyhedralCone([], AXES, 100)
    for normal in normals:
        cone.cut(normal, Deadline().check)
    planes = AXES + normals
    kernels = [sympy.Matrix(three).nullspace() for three in combinations(planes, 3)]
    points = {scaled(kernel[0]) for kernel in kernels if len(kernel) == 1 and sum(kernel[0])}
    expected = [point for point in points if min(sympy.Matrix(planes) * sympy.Matrix(point)) >= 0]
    assert sorted(map(scaled, cone.rays)) == sorted(expected)


def test_a_cube_has_six_facets():
    equations, facets = hull(CUBE, 4, 100, Deadline().check)
    assert not equations
    assert set(facets) == {*AXES[1:], (1, -1, 0, 0), (1, 0, -1, 0), (1, 0, 0, -1)}


def test_too_many_rays_are_refused():
    with pytest.raises(TooWide):
        hull(CUBE, 4, 5, Deadline().check)
