"""Random theories with independence, arithmetic or declared defaults, against z3."""

from fractions import Fraction
from itertools import permutations

import z3
from circumscription import Weights, assert_encloses, satisfiable
from random_theories import Generator, ask, term, text_of

from plg.semantics.evidence.answers import InconsistentTheory, Status


def loose_statements(generator, count):
    """Wide intervals with one digit, which z3 copes with and independence seldom contradicts."""
    statements = []
    for _ in range(count):
        pick = generator.random
        event, given = generator.event(), generator.literal() if pick.random() < 0.4 else generator.true
        low = Fraction(min(9, int(10 * generator.chance(event, given))), 10)
        statements.append(
            generator.interval(event, given, low, min(1, low + Fraction(pick.choice([0, 1, 3]), 10)))
        )
    return statements


def independence(generator, weights):
    """Text, and its meaning for z3."""
    pick = generator.random
    x, y, z = (generator.atom(index, pick.random() < 0.8) for index in pick.sample(range(generator.atoms), 3))
    if pick.random() < 0.25:
        x, y, z = (generator.atom(int(event.text[-1])) for event in (x, y, z))
        both = [
            weights.independent(x.worlds, y.worlds, c) for c in (z.worlds, generator.true.worlds - z.worlds)
        ]
        return f"indep({{{x.text}}}, {{{y.text}}} | {{{z.text}}})", z3.And(both)
    if pick.random() < 0.5:
        y, z = generator.both(y, z) if pick.random() < 0.3 else y, generator.true
    return f"indep({x.text}, {y.text} | {z.text})", weights.independent(x.worlds, y.worlds, z.worlds)


def arithmetic(generator, weights):
    pick, sides, needs = generator.random, [], []
    for _ in range(3):
        event, given = generator.literal(), generator.literal() if pick.random() < 0.5 else generator.true
        sides.append(
            (term(event, given), weights.mass(event.worlds & given.worlds), weights.mass(given.worlds))
        )
        needs.append(weights.mass(given.worlds) > 0)
    (a, top_a, under_a), (b, top_b, under_b), (c, top_c, under_c) = sides
    times = pick.choice([2, 3, 8])
    text, meaning = pick.choice(
        [
            (f"{a} >= {times} * {b}", [top_a * under_b >= times * top_b * under_a, *needs[:2]]),
            (f"{a} / {b} = {times}", [top_a * under_b == times * top_b * under_a, top_b > 0, *needs[:2]]),
            (f"{a} > {b}", [top_a * under_b > top_b * under_a, *needs[:2]]),
            (f"{a} <= {b} * {c}", [top_a * under_b * under_c <= top_b * top_c * under_a, *needs]),
        ]
    )
    return text, z3.And(meaning)


def hard_trial(seed, kind, seconds=2):
    generator = Generator(seed, 3)
    weights, statements = (
        Weights(generator.worlds),
        loose_statements(generator, generator.random.randint(2, 4)),
    )
    extra = [kind(generator, weights) for _ in range(generator.random.choice([1, 1, 2]))]
    models = [*weights.meeting(generator.polytope(statements).rows), *(meaning for _, meaning in extra)]
    text = "\n".join([text_of(statements), *(line for line, _ in extra)])
    event, given = (
        generator.event(),
        generator.literal() if generator.random.random() < 0.5 else generator.true,
    )
    try:
        answer = ask(text, term(event, given), seconds=seconds)
    except InconsistentTheory:
        assert not satisfiable(*models), text
        return ["inconsistent"]
    if answer.status is Status.UNDEFINED:
        assert not satisfiable(*models, weights.mass(given.worlds) > 0), text
        return ["undefined"]
    assert_encloses(
        weights, models, event.worlds, given.worlds, answer.lower, answer.upper, answer.status is Status.TIGHT
    )
    if (answer.lower, answer.upper, answer.status) == (0, 1, Status.TIGHT):
        return ["trivial"]
    return [str(answer.status)]


def claim_trial(seed, kind, seconds=2):
    """Whether an independence follows from others and some numbers."""
    generator = Generator(seed, 3)
    weights, statements = (
        Weights(generator.worlds),
        loose_statements(generator, generator.random.randint(0, 2)),
    )
    *stated, (asked, meaning) = [kind(generator, weights) for _ in range(3)]
    models = [*weights.meeting(generator.polytope(statements).rows), *(meaning for _, meaning in stated)]
    try:
        answer = ask("\n".join([text_of(statements), *(line for line, _ in stated)]), asked, seconds=seconds)
    except InconsistentTheory:
        return ["inconsistent"]
    if answer.holds is None:
        return [str(answer.status)]
    assert answer.holds != satisfiable(*models, z3.Not(meaning))
    return [f"holds: {answer.holds}"]


def defaults_trial(seed, seconds=4):
    """Declared defaults in every order. The query has no condition, so it inherits nothing."""
    generator = Generator(seed, 3)
    pick, weights = generator.random, Weights(generator.worlds)
    statements = loose_statements(generator, pick.randint(1, 3))
    for event, given in pick.choice([[(0, 1), (0, 2)], [(0, 1), (0, 2), (1, 2)], [(1, 0), (1, 2)]]):
        value = Fraction(pick.randint(1, 9), 10)  # rates that differ set the defaults against each other
        statements.append(generator.interval(generator.atom(event), generator.atom(given), value, value))
    polytope = generator.polytope(statements)
    if not polytope.consistent():
        return ["inconsistent"]
    defaults = []
    for x, y, z in pick.sample(
        [(0, 1, 2), (1, 2, 0), (0, 2, 1)], 3
    ):  # on three pairs, so none is more specific
        x, y, z = (
            generator.atom(x),
            generator.atom(y),
            pick.choice([*[generator.atom(z)] * 3, generator.true]),
        )
        defaults.append(
            (f"indep({x.text}, {y.text} | {z.text})", weights.independent(x.worlds, y.worlds, z.worlds))
        )
    preferred = pick.random() < 0.3
    lines = [f"d{place}: default {text}" for place, (text, _) in enumerate(defaults)] + [
        "prefer d0 > d1"
    ] * preferred
    open_minded = weights.meeting(polytope.rows) + [
        weights.of[world] > 0 for world in polytope.possible_worlds()
    ]
    known, extensions = {}, set()
    for order in permutations(range(3)):
        adopted = frozenset()
        for place in () if preferred and order.index(0) > order.index(1) else order:
            if (wanted := adopted | {place}) not in known:
                known[wanted] = satisfiable(*open_minded, *(defaults[p][1] for p in wanted))
            adopted = wanted if known[wanted] else adopted
        extensions |= set() if preferred and order.index(0) > order.index(1) else {adopted}
    event = generator.event()
    answer = ask("\n".join([text_of(statements), *lines]), term(event, generator.true), "mci", seconds)
    if not answer.extensions:
        return ["unsettled"]
    found = [frozenset(int(d.name[1]) for d in e.adopted if d.source) for e in answer.extensions]
    assert sorted(map(sorted, found)) == sorted(map(sorted, extensions))
    for adopted, extension in zip(found, answer.extensions, strict=True):
        models = open_minded + [defaults[place][1] for place in adopted]
        ends = extension.lower, extension.upper, extension.status is Status.TIGHT
        assert_encloses(weights, models, event.worlds, generator.true.worlds, *ends)
    return [str(answer.status), f"{len(extensions)} extensions"]
