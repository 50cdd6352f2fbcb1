"""Seeded theories that can be written in several ways, and checks that the way makes no difference."""

import random
import sys
from collections import Counter
from fractions import Fraction

from random_theories import ask

from plg.semantics.evidence.answers import InconsistentTheory, Status

ATOMS = "abcd"


class Speller:
    """Writes formulas, which are nested tuples. It may respell them, or swap one atom for its negation."""

    def __init__(self, seed=None, swapped=None):
        self.random, self.swapped = seed is not None and random.Random(seed), swapped

    def __call__(self, formula):
        if isinstance(formula, str):
            text = f"(not {formula})" if formula == self.swapped else formula
        elif formula[0] == "not":
            text = f"(not {self(formula[1])})"
        else:
            word, one, other = formula[0], self(formula[1]), self(formula[2])
            ways = [f"({one} {word} {other})", f"({other} {word} {one})"]
            if word == "and":
                ways += f"(not (not {one} or not {other}))", f"(({one} or not {other}) and {other})"
            else:
                ways += f"(not (not {other} and not {one}))", f"(not {one} -> {other})"
            text = self.random.choice(ways) if self.random else ways[0]
        if self.random and self.random.random() < 0.15:
            idle = self.random.choice(ATOMS)
            return self.random.choice([f"(not not {text})", f"({text} and ({idle} or not {idle}))"])
        return text

    def line(self, template):
        return "".join(piece if place % 2 == 0 else self(piece) for place, piece in enumerate(template))


def _literal(pick, atom):
    return atom if pick.random() < 0.7 else ("not", atom)


def _chance(pick, extreme):
    if extreme and pick.random() < 0.6:
        small = Fraction(pick.randint(1, 9), 10 ** pick.choice([3, 6, 9, 12, 15]))
        return small if pick.random() < 0.5 else 1 - small
    return Fraction(pick.randint(1, 9), 10)


def _stated(pick, extreme, event, given=None):
    value = _chance(pick, extreme)
    room = min(value, 1 - value) / 2
    says = f" = {value}" if pick.random() < 0.6 else f" in [{value - room}, {value + room}]"
    return ["P(", event, f"){says}"] if given is None else ["P(", event, " | ", given, f"){says}"]


def drawn(seed, extreme):
    """Return statements as templates, and the event and the condition of a query."""
    pick = random.Random(seed)
    a, b, c, d = (_literal(pick, atom) for atom in ATOMS)

    def stated(*formulas):
        return _stated(pick, extreme, *formulas)

    match seed % 4:
        case 0:
            h = pick.choice([a, ("or", a, d), ("and", a, d)])
            classes = pick.sample([b, c, ("and", b, c), ("or", b, c), None], pick.randint(1, 3))
            return [stated(h, each) for each in classes], h, pick.choice([("and", b, c), ("and", b, "z")])
        case 1:
            h, e = pick.choice([(("or", a, d), b), (a, ("and", b, d)), (a, b)])
            lines = [["default evidential ", h, " from ", e, ", g"], stated(h), stated(e, h)]
            lines += stated(e, ("not", h)), stated(e, "r")
            return lines, h, pick.choice(["r", ("and", e, "z")])
        case 2:
            lines = [[pick.choice(["", "default "]) + "indep(", a, ", ", b, ", ", c, ")"]]
            lines += stated(a), stated(b), stated(c)
            event = (pick.choice(["and", "or"]), a, (pick.choice(["and", "or"]), b, c))
            return lines, event, pick.choice([None, ("or", a, b)])
    lines = [stated(a), stated(b, a), stated(b, ("not", a)), stated(c, b)]
    return lines, *pick.choice([(b, None), (a, b), (("and", a, c), None), (c, ("and", a, b))])


def _near(one, other):
    return abs(one - other) <= min(Fraction(3, 10**7), min(one, other, 1 - one, 1 - other) / 300)


def trial(seed, extreme, seconds=5):
    """Return the status of each answer that was compared."""
    lines, event, given = drawn(seed, extreme)

    def answered(speller, under, event):
        theory = "\n".join(map(speller.line, lines))
        query = speller.line(["P(", event, ")"] if given is None else ["P(", event, " | ", given, ")"])
        return ask(theory, query, under, seconds), f"seed {seed}, {query} under {under}, on\n{theory}"

    statuses, plain = [], Speller()
    for under in ("hard", "mci", "me"):
        try:
            first, about = answered(plain, under, event)
        except InconsistentTheory:
            return ["inconsistent"]
        if under == "hard":
            hard = first
        elif first.status is Status.TIGHT:
            for end in (first.lower, first.upper):
                inside = min(max(end, hard.lower), hard.upper)
                assert _near(end, inside), about
        for speller, asked in (
            (Speller(seed), event),
            (Speller(swapped=ATOMS[seed % 3]), event),
            (plain, ("not", event)),
        ):
            other, about = answered(speller, under, asked)
            ends = (other.lower, other.upper) if asked is event else (1 - other.upper, 1 - other.lower)
            if first.status is other.status is Status.TIGHT:
                assert all(map(_near, (first.lower, first.upper), ends, strict=True)), about
                assert len(first.extensions) == len(other.extensions), about
            elif under != "me":
                assert first.lower <= ends[1] and ends[0] <= first.upper, about
            statuses.append(f"{under} {other.status}" + (f" {seed}" if other.status == "open" else ""))
    return statuses


if __name__ == "__main__":
    counts = Counter()
    for number in range(*map(int, sys.argv[1:])):
        for is_extreme in (False, True):
            try:
                counts.update(f"{is_extreme} {s}" for s in trial(number, is_extreme))
            except AssertionError as error:
                print("WRONG", error)
    print(sorted(counts.items()))
