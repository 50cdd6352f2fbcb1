"""Seeded theories of several shapes, as text with queries. Each is consistent, being read off a model."""

from collections.abc import Callable, Sequence
from math import ceil, floor
from random import Random

import numpy as np

Literals = Sequence[tuple[int, bool]]


def _interval(random: Random, value: float, play: float) -> str:
    low, high = floor(100 * (value - play * random.random())), ceil(100 * (value + play * random.random()))
    return f"in [{max(low, 0) / 100}, {min(high, 100) / 100}]"


def _spelled(literals: Literals, joint: str = " and ") -> str:
    return joint.join(f"{'' if sign else 'not '}x{atom}" for atom, sign in literals)


def _samples(random: Random, parents: Sequence[Sequence[int]], count: int = 4000) -> np.ndarray:
    """Worlds in which each atom mostly copies one of its parents."""
    draws = np.random.default_rng(random.getrandbits(32))
    worlds = np.zeros((len(parents), count), bool)
    for atom, above in enumerate(parents):
        copied = worlds[draws.choice(above, count), np.arange(count)] if above else draws.random(count) < 0.3
        worlds[atom] = draws.random(count) < np.where(
            copied, random.uniform(0.82, 0.98), random.uniform(0.02, 0.14)
        )
    return worlds


def linked(parents: Sequence[Sequence[int]], seed: int) -> str:
    """Intervals on each atom given each of its parents, and given the parent's negation."""
    random = Random(seed)
    worlds = _samples(random, parents)
    lines = [f"P(x0) {_interval(random, worlds[0].mean(), 0.02)}"]
    for atom, above in enumerate(parents):
        for condition in ((parent, sign) for parent in above for sign in (True, False)):
            value = worlds[atom, worlds[condition[0]] == condition[1]].mean()
            lines.append(f"P(x{atom} | {_spelled([condition])}) {_interval(random, value, 0.02)}")
    last = len(parents) - 1
    near = min(parents[min(parents[last])], default=0)
    return "\n".join(
        [*lines, *map("query P({})".format, (f"x{last}", f"x{last} | x{near}", f"x{near} | not x{last}"))]
    )


def band(atoms: int, width: int, seed: int = 0) -> str:
    """Each atom has two parents among the `width` before it."""
    random = Random(seed)
    windows = [range(max(0, atom - width), atom) for atom in range(atoms)]
    return linked([random.sample(window, min(2, len(window))) for window in windows], seed)


def chain(atoms: int, seed: int = 0) -> str:
    return band(atoms, 1, seed)


def tree(atoms: int, seed: int = 0) -> str:
    random = Random(seed)
    return linked([[random.randrange(max(0, a - 12), a)] if a else [] for a in range(atoms)], seed)


def grid(width: int, length: int, seed: int = 0) -> str:
    return linked(
        [[a - 1] * (a % width > 0) + [a - width] * (a >= width) for a in range(width * length)], seed
    )


def dense(atoms: int, statements: int, seed: int = 0) -> str:
    """Statements over atoms drawn at random, so that the treewidth is near the number of atoms."""
    random = Random(seed)
    worlds = _samples(random, [random.sample(range(a), min(a, 2)) for a in range(atoms)], 300)

    def term() -> tuple[str, float]:
        while True:
            literals = [(atom, random.random() < 0.5) for atom in random.sample(range(atoms), 4)]
            event, condition = literals[: random.randint(1, 2)], literals[2 : random.randint(2, 4)]
            given = np.all([worlds[0] | True, *(worlds[a] == sign for a, sign in condition)], axis=0)
            joint, fold = random.choice([(" and ", np.all), (" or ", np.any)])
            if given.any():
                text = " | ".join(filter(None, (_spelled(event, joint), _spelled(condition))))
                return f"P({text})", fold([worlds[a] == sign for a, sign in event], axis=0)[given].mean()

    lines = [
        f"{text} {_interval(random, value, 0.04)}" for text, value in (term() for _ in range(statements))
    ]
    first, second, third = random.sample(range(atoms), 3)
    return "\n".join([*lines, f"query P(x{first})", f"query P(x{second} | not x{third})"])


def taxonomy(classes: int, seed: int = 0) -> str:
    """A tree of classes, some of which have a rate for `h`, with ten queries about unknown members."""
    random = Random(seed)
    lines = ["P(h | c0) = 0.5"]
    for kind in range(1, classes):
        lines.append(f"fact c{kind} -> c{random.randrange(kind // 4, kind // 2 + 1) % kind}")
        if random.random() < 0.4:
            lines.append(f"P(h | c{kind}) = {random.randint(5, 95) / 100}")
    asked = random.sample(range(classes // 2, classes), 10)
    return "\n".join([*lines, *(f"query P(h | c{kind}, seen)" for kind in asked)])


SHAPES: dict[str, Callable[[], str]] = {
    "chain_100": lambda: chain(100),
    "chain_1000": lambda: chain(1000),
    "tree_100": lambda: tree(100),
    "tree_1000": lambda: tree(1000),
    "band4_60": lambda: band(60, 4),
    "band4_300": lambda: band(300, 4),
    "band8_60": lambda: band(60, 8),
    "grid_4x25": lambda: grid(4, 25),
    "dense_14": lambda: dense(14, 56),
    "dense_16": lambda: dense(16, 64),
    "taxonomy_1000": lambda: taxonomy(1000),
}


def wide_formula(atoms: int, clauses: int, seed: int = 0) -> str:
    """A marginal for each atom, and a query about one formula over them all."""
    random = Random(seed)
    lines = [f"P(x{atom}) = {random.randint(600, 990) / 1000}" for atom in range(atoms)]
    terms = [[(a, random.random() < 0.7) for a in random.sample(range(atoms), 3)] for _ in range(clauses)]
    return "\n".join([*lines, "query P({})".format(" or ".join(f"({_spelled(term)})" for term in terms))])
