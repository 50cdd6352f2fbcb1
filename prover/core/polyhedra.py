"""The double description method (Motzkin, Raiffa, Thompson and Thrall 1953) finds a cone's extreme rays.

A cone is held as its lines and extreme rays. Cutting it by a half-space keeps the rays on the right side
and adds one for each edge that crosses. Two rays span an edge when no third lies on every cut that both do.
"""

from collections.abc import Iterable, Sequence
from itertools import islice
from math import gcd
from operator import mul

from plg.semantics.errors import TooWide
from plg.semantics.limits import Tick

type Vector = tuple[int, ...]


def reduced(vector: Sequence[int]) -> Vector:
    divisor = gcd(*vector) or 1
    return tuple([entry // divisor for entry in vector])


def unit(size: int, place: int, value: int = 1) -> Vector:
    return tuple([value if index == place else 0 for index in range(size)])


def _mix(a: int, first: Vector, b: int, second: Vector) -> Vector:
    return reduced([a * x + b * y for x, y in zip(first, second, strict=True)])


class PolyhedralCone:
    def __init__(self, lines: list[Vector], rays: list[Vector], most_rays: int) -> None:
        """The lines and rays must be independent, or be the images of ones that are."""
        self._most_rays = most_rays
        self._cuts = self._dimension = len(rays)
        self.lines = lines
        everything = (1 << self._cuts) - 1
        self._rays = [(ray, everything ^ (1 << n)) for n, ray in enumerate(rays)]  # with the cuts it lies on

    @property
    def rays(self) -> list[Vector]:
        return [ray for ray, _ in self._rays]

    def cut(self, normal: Vector, tick: Tick, equal: bool = False) -> None:
        """Keep the part where `normal · x >= 0`, or `= 0`. This raises `TooWide` past the most rays."""

        def height(vector: Vector) -> int:
            return sum(map(mul, normal, vector, strict=True))

        tick(5 + len(self.lines) * len(normal) / 4 + len(self._rays))
        bit, self._cuts = 1 << self._cuts, self._cuts + 1
        if line := next((line for line in self.lines if height(line)), None):
            self.lines.remove(line)
            line = line if height(line) > 0 else tuple([-entry for entry in line])
            rise = height(line)
            self.lines = [_mix(rise, other, -height(other), line) for other in self.lines]
            self._rays = [(_mix(rise, ray, -height(ray), line), on | bit) for ray, on in self._rays]
            self._rays += [] if equal else [(line, bit - 1)]
            self._dimension += not equal
            return
        heights = [(height(ray), ray, on) for ray, on in self._rays]
        above, below = [h for h in heights if h[0] > 0], [h for h in heights if h[0] < 0]
        kept = [(ray, on if h else on | bit) for h, ray, on in heights if h == 0 or (h > 0 and not equal)]
        for up, high, high_on in above:
            for down, low, low_on in below:
                shared = high_on & low_on
                if shared.bit_count() >= self._dimension - 2 and self._is_edge(shared, tick):
                    kept.append((_mix(up, low, -down, high), shared | bit))
            tick(1 + len(below) / 4)
            if len(kept) > self._most_rays:
                raise TooWide(f"a polytope has more than {self._most_rays:,} corners or faces")
        self._rays = kept

    def _is_edge(self, shared: int, tick: Tick) -> bool:
        tick(6 + len(self._rays) / 20)
        holders = (on for _, on in self._rays if on & shared == shared)
        return next(islice(holders, 2, None), None) is None


def hull(
    generators: Iterable[Vector], size: int, most_rays: int, tick: Tick
) -> tuple[list[Vector], list[Vector]]:
    """Return the equations and the facets of the cone that the vectors generate."""
    dual = PolyhedralCone([unit(size, place) for place in range(size)], [], most_rays)
    for generator in sorted(set(generators)):
        dual.cut(generator, tick)
    return dual.lines, dual.rays
