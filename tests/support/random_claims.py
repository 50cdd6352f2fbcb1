"""Random polynomial claims on a few atoms, each as text and as a problem for z3's nlsat.

z3 gets the worlds' probabilities with the denominators cleared, as PrSAT gives them. Nothing here uses plg.
"""

import operator
import random
from fractions import Fraction
from itertools import product
from typing import NamedTuple

import z3

RELATIONS = {
    ">": operator.gt,
    ">=": operator.ge,
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
    "!=": operator.ne,
}


class Event(NamedTuple):
    text: str
    worlds: frozenset


class Value(NamedTuple):
    """This is `top / bottom`, which has a value where the `needs` hold. `bottom` is then positive."""

    text: str
    top: object
    bottom: object
    needs: tuple = ()


class Said(NamedTuple):
    text: str
    meaning: object
    needs: tuple = ()


class Problem(NamedTuple):
    theory: str
    claim: str
    setting: list  # The theory holds, and the claim has a value.
    meaning: object

    def verdict(self, steps=0):
        """Return True, False, "empty" if there is no model in which the claim has a value, or None."""

        def check(*more):
            solver = z3.Tactic("qfnra-nlsat").solver()
            solver.set(rlimit=steps)
            solver.add(*self.setting, *more)
            return solver.check()

        if (broken := check(z3.Not(self.meaning))) != z3.unsat:
            return False if broken == z3.sat else None
        return {"sat": True, "unsat": "empty"}.get(str(check()))


class Claims:
    def __init__(self, seed, atoms):
        self.pick, self.names = random.Random(seed), "abcdef"[:atoms]
        self.worlds = list(product((False, True), repeat=atoms))
        self.weights = {world: z3.Real(f"w{number}") for number, world in enumerate(self.worlds)}
        self.true = Event("", frozenset(self.worlds))

    def mass(self, worlds):
        if worlds == self.true.worlds:
            return z3.RealVal(1)
        return z3.Sum([z3.RealVal(0), *(self.weights[world] for world in sorted(worlds))])

    def literals(self, count, negative=0.15):
        """The atoms are distinct, as far as there are enough."""
        places = (self.pick.sample(range(len(self.names)), len(self.names)) * count)[:count]
        atoms = [Event(self.names[at], frozenset(w for w in self.worlds if w[at])) for at in places]
        return [self.negated(atom) if self.pick.random() < negative else atom for atom in atoms]

    def negated(self, literal):
        text = literal.text.removeprefix("not ") if " " in literal.text else f"not {literal.text}"
        return Event(text, self.true.worlds - literal.worlds)

    def term(self, event, *given):
        within = self.true.worlds.intersection(*(each.worlds for each in given))
        text = f"P({event.text}{' | ' * bool(given)}{', '.join(each.text for each in given)})"
        bottom = self.mass(within)
        return Value(text, self.mass(event.worlds & within), bottom, (bottom > 0,) * bool(given))

    def number(self, value):
        return Value(str(value), z3.RealVal(value.numerator), z3.RealVal(value.denominator))

    def compared(self, left, right, relations=(">", ">", ">", ">=", "<")):
        relation = self.pick.choice(relations)
        meaning = RELATIONS[relation](left.top * right.bottom, right.top * left.bottom)
        return Said(f"{left.text} {relation} {right.text}", meaning, left.needs + right.needs)

    def independent(self, x, y, z=None):
        within = (z or self.true).worlds
        both, one, other = (self.mass(e & within) for e in (x.worlds & y.worlds, x.worlds, y.worlds))
        return Said(
            f"indep({x.text}, {y.text}{f' | {z.text}' if z else ''})", both * self.mass(within) == one * other
        )

    def relevance(self):
        """This is one of the ways in which confirmation theory compares probabilities."""
        x, y, z = self.literals(3)
        term, either = self.term, Event(f"{x.text} or {z.text}", x.worlds | z.worlds)
        sides = [
            (term(x, y), term(x)),
            (term(x, y), term(x, self.negated(y))),
            (term(both(x, y)), times(term(x), term(y))),
            (term(x, y, z), term(x, z)),
            (term(x, y, z), term(x)),
            (term(x, y), term(x, z)),
            (term(either, y), term(either)),
        ]
        return self.compared(*self.pick.choice(sides if len(self.names) > 2 else sides[:3]))

    def arithmetic(self):
        def any_term():
            x, y = self.literals(2, 0.3)
            return self.pick.choice([self.term(x), self.term(x, y), self.term(both(x, y))])

        def side():
            x, y = any_term(), any_term()
            return self.pick.choice([x, x, times(x, y), minus(x, y), over(x, y), squared(minus(x, y))])

        right = self.number(Fraction(self.pick.randint(0, 4), 4)) if self.pick.random() < 0.4 else side()
        return self.compared(side(), right, [*RELATIONS, ">=", "<="])

    def structure(self):
        x, y, z = self.literals(3, 0)
        if len(self.names) == 2:
            return self.pick.choice([[], [], [self.independent(x, y)]])
        screened = [self.independent(x, y, z), self.independent(x, y, self.negated(z))]
        return self.pick.choice([[], [self.independent(x, y)], screened[:1], screened, screened])

    def problem(self, arithmetic=0.25):
        """`arithmetic` is the chance that a comparison is free arithmetic."""

        def comparison():
            return self.arithmetic() if self.pick.random() < arithmetic else self.relevance()

        premises = self.structure() + [comparison() for _ in range(self.pick.randint(1, len(self.names)))]
        claim, chance = comparison(), self.pick.random()
        if chance < 0.2:
            other, (word, join) = (
                comparison(),
                self.pick.choice([("or", z3.Or), ("or", z3.Or), ("and", z3.And)]),
            )
            meaning = join(claim.meaning, z3.Not(other.meaning))
            claim = Said(f"{claim.text} {word} not {other.text}", meaning, claim.needs + other.needs)
        text, stated = claim.text, premises
        if 0.15 < chance < 0.3:
            text, stated = f"{text} assuming {premises[-1].text}", premises[:-1]
        setting = [*(weight >= 0 for weight in self.weights.values()), z3.Sum(*self.weights.values()) == 1]
        setting += [*claim.needs, *(part for each in premises for part in (each.meaning, *each.needs))]
        return Problem("\n".join(each.text for each in stated), text, setting, claim.meaning)


def both(x, y):
    return Event(f"{x.text} and {y.text}", x.worlds & y.worlds)


def times(x, y):
    return Value(f"{x.text} * {y.text}", x.top * y.top, x.bottom * y.bottom, x.needs + y.needs)


def minus(x, y):
    top = x.top * y.bottom - y.top * x.bottom
    return Value(f"({x.text} - {y.text})", top, x.bottom * y.bottom, x.needs + y.needs)


def over(x, y):
    return Value(f"{x.text} / {y.text}", x.top * y.bottom, x.bottom * y.top, (*x.needs, *y.needs, y.top > 0))


def squared(x):
    return Value(f"{x.text}^2", x.top * x.top, x.bottom * x.bottom, x.needs)
