"""MCI with inheritance defaults straight from its definition: every order, with z3 deciding consistency."""

from fractions import Fraction
from itertools import permutations

import z3
from random_theories import Generator, Said, ask, term, text_of

from plg.semantics.evidence.answers import Status


class Unknown(Exception):
    """z3 gave up."""


def satisfiable(*conditions):
    solver = z3.SolverFor("QF_NRA")
    solver.set("timeout", 2000)
    solver.add(*conditions)
    if (verdict := solver.check()) == z3.unknown:
        raise Unknown
    return verdict == z3.sat


class Weights:
    """A weight for each world."""

    def __init__(self, worlds):
        self.of = [z3.Real(f"w{world}") for world in worlds]

    def mass(self, worlds):
        return z3.Sum([self.of[world] for world in sorted(worlds)] + [z3.RealVal(0)])

    def meeting(self, rows):
        found = [weight >= 0 for weight in self.of] + [z3.Sum(self.of) == 1]
        for values, relation in rows:
            total = z3.Sum(
                [z3.RealVal(str(value)) * weight for value, weight in zip(values, self.of, strict=True)]
            )
            found.append(total == 0 if relation == "=" else total > 0 if relation == ">" else total >= 0)
        return found

    def independent(self, x, y, z):
        return self.mass(x & y & z) * self.mass(z) == self.mass(x & z) * self.mass(y & z)


def assert_encloses(weights, models, event, given, lower, upper, tight):
    """No model lies outside the bounds, and for tight ones some model comes near each."""
    top, bottom = weights.mass(event & given), weights.mass(given)
    low, high, gap = (z3.RealVal(str(value)) for value in (lower, upper, Fraction(1, 10**7)))
    assert not satisfiable(*models, bottom > 0, z3.Or(top < low * bottom, top > high * bottom))
    if tight:
        assert satisfiable(*models, bottom > 0, top <= (low + gap) * bottom)
        assert satisfiable(*models, bottom > 0, top >= (high - gap) * bottom)


def inheritance_trial(seed, atoms):
    """x0 is the event. Every statement mentions it, and every atom of the situation is in one."""
    generator = Generator(seed, atoms)
    pick, h = generator.random, generator.atom(0)
    features = [generator.atom(index) for index in range(1, atoms)]
    statements, classes, terms = [], [generator.true], []
    for _ in range(pick.randint(2, 4)):
        chosen = pick.sample(range(1, atoms), pick.choice([0, 1, 1, 1, 2]))
        given = (
            generator.both(*(generator.atom(i, pick.random() < 0.85) for i in chosen))
            if chosen
            else generator.true
        )
        low = Fraction(pick.randint(0, 9), 10)
        event, given = (given, h) if chosen and pick.random() < 0.2 else (h, given)
        statements.append(
            generator.interval(event, given, low, min(low + Fraction(pick.choice([0, 0, 2, 5]), 10), 1))
        )
        terms.append((event, given))
        classes += [given, event, event._replace(worlds=generator.true.worlds - event.worlds)]
    for feature in features:
        statements.append(Said(f"P(x0 and {feature.text}) >= 0", []))
    situation = generator.both(*features)
    polytope = generator.polytope(statements)
    if not polytope.consistent() or not situation.worlds & (possible := polytope.possible_worlds()):
        return ["no query"]
    s = situation.worlds & possible
    classes += [generator.both(h, feature) for feature in features]
    classes += [c._replace(worlds=generator.true.worlds - c.worlds) for c in classes[-len(features) :]]
    references = {c.worlds & possible for c in [*classes, situation] if s <= c.worlds}
    about_h = (h.worlds & possible, possible - h.worlds)
    rated = [c.worlds & possible for e, c in terms if e.worlds & possible in about_h and s <= c.worlds]
    if rated and possible not in rated:
        references.discard(possible)
    weights = Weights(generator.worlds)
    open_minded = weights.meeting(polytope.rows) + [weights.of[world] > 0 for world in possible]
    known = {}

    def models(adopted):
        value = z3.Real("t")
        return open_minded + [weights.mass(h.worlds & c) == value * weights.mass(c) for c in [s, *adopted]]

    extensions = set()
    for order in permutations(references):
        if any(later < earlier for place, earlier in enumerate(order) for later in order[place:]):
            continue
        adopted, failed = frozenset(), []
        for reference in order:
            wanted = adopted | {reference}
            if not any(other < reference for other in failed) and wanted not in known:
                known[wanted] = satisfiable(*models(wanted))
            if not any(other < reference for other in failed) and known[wanted]:
                adopted = wanted
            else:
                failed.append(reference)
        extensions.add(adopted)

    answer = ask(text_of(statements), term(h, situation), "mci", 5)
    if not answer.extensions:
        return ["open"]
    assert len(answer.extensions) == len(extensions), text_of(statements)
    sizes = sorted(len(extension.adopted) for extension in answer.extensions)
    assert sizes == sorted(map(len, extensions)), text_of(statements)
    either = [z3.Or([z3.And(models(adopted)) for adopted in extensions])]
    assert_encloses(weights, either, h.worlds, s, answer.lower, answer.upper, answer.status is Status.TIGHT)
    return [str(answer.status)]
