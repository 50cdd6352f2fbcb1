"""Maximum entropy is as accurate near 1 as near 0. Set `PLG_SEEDS` to try more theories."""

import os
from fractions import Fraction as F
from itertools import product
from math import prod
from random import Random

import mpmath
import pytest

import plg

SEEDS = range(int(os.environ.get("PLG_SEEDS", "12")))
SECONDS = 5


def probability(random):
    small = F(random.randint(1, 9), 10 ** random.choice([1, 1, 3, 6, 9, 12, 15]))
    return random.choice([small, 1 - small])


def literal(atom, positive, swapped):
    return f"x{atom}" if positive != (atom == swapped) else f"not x{atom}"


def term(event, condition=(), swapped=None, negated=False):
    """An event and a condition are lists of atoms with their signs."""
    left, right = (" and ".join(literal(*each, swapped) for each in part) for part in (event, condition))
    left = f"not ({left})" if negated else left
    return f"P({left} | {right})" if right else f"P({left})"


def holds(literals, world):
    return all(world[atom] == sign for atom, sign in literals)


def value(masses, event, condition=()):
    total = sum(mass for world, mass in masses.items() if holds(condition, world))
    return sum(mass for world, mass in masses.items() if holds([*event, *condition], world)) / total


def random_term(random, atoms):
    chosen = [(atom, random.random() < 0.5) for atom in random.sample(range(atoms), random.randint(1, 3))]
    cut = random.randint(1, len(chosen))
    return chosen[:cut], chosen[cut:]


def random_network(random, parents):
    """The rows, each as an event, a condition and a value, and the distribution that they define."""
    rows = [
        ([(atom, True)], list(zip(above, signs, strict=True)), probability(random))
        for atom, above in enumerate(parents)
        for signs in product((False, True), repeat=len(above))
    ]
    return rows, masses_of(rows, len(parents))


def masses_of(rows, atoms):
    return {
        world: prod(p if holds(event, world) else 1 - p for event, given, p in rows if holds(given, world))
        for world in product((False, True), repeat=atoms)
    }


def close(one, other, share=F(1, 10**6)):
    return abs(one - other) <= share * min(other, 1 - other)


def check(random, atoms, header, statements, oracle=None):
    """The laws, for one random query. The answer may be open only with no oracle, or at the last digits."""

    def theory(swapped=None):
        lines = [f"{term(event, given, swapped)} {relation} {p}" for event, given, relation, p in statements]
        return plg.parse("\n".join([header, *lines]), time_limit=SECONDS)

    def ask(base, query, under="me"):
        return base.query(query, under)

    base, asked, swapped = theory(), random_term(random, atoms), random.randrange(atoms)
    answer, opposite = ask(base, term(*asked)), ask(base, term(*asked, negated=True))
    mirrored, hard = ask(theory(swapped), term(*asked, swapped)), ask(base, term(*asked), "hard")
    assert answer.status == opposite.status
    extreme = any(min(p, 1 - p) < F(1, 10**11) for *_, p in statements)
    settled = {True, None} if extreme else {True}
    if "open" in (answer.status, mirrored.status) and (extreme or not oracle):
        assert answer.lower <= hard.upper and hard.lower <= answer.upper
        assert not oracle or answer.status != "open" or answer.lower <= value(oracle, *asked) <= answer.upper
        return
    assert answer.status == mirrored.status == "tight"
    found = answer.lower
    assert 0 < found < 1 or hard.lower == hard.upper
    assert close(1 - opposite.lower, found) and close(mirrored.lower, found)
    assert close(min(max(found, hard.lower), hard.upper), found)
    assert not oracle or close(found, value(oracle, *asked))
    assert ask(base, f"{term(*asked)} {'<' if found < 1 else '='} 1").holds in settled
    for event, given, relation, p in statements:
        assert ask(base, f"{term(event, given)} {relation} {p}").holds in settled
        assert ask(base, f"1 - {term(event, given, negated=True)} {relation} {p}").holds in settled


def fitted(statements, atoms):
    """Newton's method on the multipliers at 120 digits, for each set of inequalities that might bind."""
    worlds = list(product((False, True), repeat=atoms))
    with mpmath.workdps(120):
        features = [
            [
                (-1 if relation == "<=" else 1) * holds(given, w) * (holds(event, w) - mpmath.convert(p))
                for w in worlds
            ]
            for event, given, relation, p in statements
        ]
        for binds in product(*([True] if s[2] == "=" else [False, True] for s in statements)):
            rows = [feature for feature, flag in zip(features, binds, strict=True) if flag]
            multipliers, weights = newton(rows, len(worlds))
            signs = zip(
                multipliers, (s[2] for s, flag in zip(statements, binds, strict=True) if flag), strict=True
            )
            if all(m > -1e-30 or r == "=" for m, r in signs) and all(
                mpmath.fdot(f, weights) > -1e-40 * mpmath.fdot(map(abs, f), weights) for f in features
            ):
                return {world: F(str(weight)) for world, weight in zip(worlds, weights, strict=True)}
    raise AssertionError("the oracle found no maximum")


def newton(rows, size):
    def weights_at(multipliers):
        return [mpmath.exp(mpmath.fdot(multipliers, [row[w] for row in rows])) for w in range(size)]

    multipliers, weights = [0] * len(rows), [mpmath.mpf(1)] * size
    for _ in range(400):
        slopes = [mpmath.fdot(row, weights) for row in rows]
        if all(abs(s) < 1e-45 * mpmath.fdot(map(abs, r), weights) for s, r in zip(slopes, rows, strict=True)):
            break
        curvature = mpmath.matrix(
            [[sum(map(prod, zip(one, other, weights, strict=True))) for other in rows] for one in rows]
        )
        step = mpmath.lu_solve(curvature + mpmath.eye(len(rows)) * mpmath.mpf(10) ** -100, slopes)
        for halvings in range(200):
            moved = [m - s / 2**halvings for m, s in zip(multipliers, step, strict=True)]
            if sum(trial := weights_at(moved)) <= sum(weights):
                break
        multipliers, weights = moved, trial
    return multipliers, weights


def statements_true_of(random, masses, atoms, count):
    terms = [random_term(random, atoms) for _ in range(count)]
    return [(*each, random.choice(["=", "<=", ">="]), value(masses, *each)) for each in terms]


@pytest.mark.parametrize("seed", SEEDS)
def test_linear_theories_against_an_oracle(seed):
    random = Random(seed)
    rows, masses = random_network(random, [[], [0], [1]])
    statements = [
        (event, given, random.choice(["=", "<=", ">="]), p) for event, given, p in random.sample(rows, 2)
    ]
    statements += statements_true_of(random, masses, 3, seed % 2)
    check(random, 3, "", statements, fitted(statements, 3))


@pytest.mark.parametrize("seed", SEEDS)
def test_independent_atoms_are_each_as_near_a_half_as_they_may_be(seed):
    random = Random(seed)
    rows, _ = random_network(random, [[], [], []])
    statements = [(event, given, random.choice(["=", "<=", ">="]), p) for event, given, p in rows]
    nearest = {"=": lambda p, _: p, "<=": min, ">=": max}
    best = [(event, given, nearest[relation](p, F(1, 2))) for event, given, relation, p in statements]
    check(random, 3, "indep(x0, x1, x2)", statements, masses_of(best, 3))


@pytest.mark.parametrize("seed", SEEDS)
def test_a_chain_that_is_bounded_at_its_end(seed):
    random = Random(seed)
    p, relation = probability(random), random.choice(["=", "<=", ">="])
    best = {"=": p, "<=": min(p, F(1, 2)), ">=": max(p, F(1, 2))}[relation]
    rows = [([(atom, True)], [], best if atom == 4 else F(1, 2)) for atom in range(5)]
    check(
        random,
        5,
        "network { x0 -> x1 -> x2 -> x3 -> x4 }",
        [([(4, True)], [], relation, p)],
        masses_of(rows, 5),
    )


@pytest.mark.parametrize("seed", SEEDS)
def test_a_chain_with_some_rows_and_a_side_statement(seed):
    random = Random(seed)
    rows, masses = random_network(random, [[], [0], [1], [2], [3]])
    statements = [
        (event, given, random.choice(["=", "<=", ">="]), p) for event, given, p in random.sample(rows, 2)
    ]
    side = [(random.randint(1, 4), True)]
    statements.append((side, [], random.choice(["<=", ">="]), value(masses, side)))
    check(random, 5, "network { x0 -> x1 -> x2 -> x3 -> x4 }", statements, fitted(statements, 5))


@pytest.mark.parametrize("seed", SEEDS)
def test_an_independence_beside_other_statements(seed):
    random = Random(seed)
    _, masses = random_network(random, [[], [], [0]])
    check(random, 3, "indep(x0, x1)", statements_true_of(random, masses, 3, 1 + seed % 2))
