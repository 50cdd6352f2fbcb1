"""Random fault trees with some events independent, and a linear program over their worlds as the oracle."""

from itertools import product

import numpy as np
from scipy.optimize import linprog

from plg.grammar import parse, parse_formula
from plg.semantics.language.formulas import Atom
from plg.semantics.language.worlds import TruthTables

CHANCES = 0.001, 0.02, 0.1, 0.25, 0.5, 0.7, 0.95


class RandomTree:
    """`kind` is `independent`, `dependent`, `mixed` or `network`. Only `wide` chances have intervals."""

    def __init__(self, random, kind, wide=True):
        self.random, self.names = random, [f"e{n}" for n in range(random.randint(4, 6))]
        count = {"independent": len(self.names), "dependent": 0}.get(kind, random.randint(2, 3))
        self.count, self.lines, self.gates, self.rows, self.chances = count, [], list(self.names), [], []
        lets = []
        for n in range(random.randint(2, 5)):
            lets.append((f"g{n}", self.formula()))
            self.gates.append(f"g{n}")
        self._lets = parse("\n".join(f"let {name} = {body}" for name, body in lets))
        form = random.choice(["let {} = {}", "let {} = {}", "fact {} <-> ({})"])
        self.lines += [form.format(*pair) for pair in lets]
        self.tables = TruthTables(tuple(map(Atom, self.names)))
        self.is_chain = kind == "network"
        if count:
            events = self.names[:count]
            self.lines.append(
                f"network {{ {' -> '.join(events)} }}" if self.is_chain else f"indep({', '.join(events)})"
            )
        for n, name in enumerate(self.names):
            for given in [f" | not e{n - 1}", f" | e{n - 1}"] if self.is_chain and 0 < n < count else [""]:
                low, high = sorted(random.sample(CHANCES + (0, 1) * (kind == "independent"), 2))
                high = high if (wide or n >= count) and random.random() < 0.5 else low
                if n < count:
                    self.chances.append((low, high))
                elif random.random() < 0.2:
                    continue
                else:
                    self._state(name, "true", low, high)
                self.lines.append(f"P({name}{given}) in [{low}, {high}]")
        for _ in range(random.choice([0, 0, 1, 2]) * (kind != "independent")):
            event, given = random.choice(self.names[count:]), random.choice([*self.gates, "true"])
            low, high = random.choice([(0, 0.3), (0.2, 0.2), (0.6, 1), (0, 0), (0.1, 0.9)])
            self._state(event, given, low, high)
            self.lines.append(f"P({event} | {given}) in [{low}, {high}]")
        self.event = self.gates[-1] if random.random() < 0.7 else random.choice(self.gates)
        self.given = random.choice(["true", "true", random.choice(self.names), random.choice(self.gates)])
        self.text, self.query = "\n".join(self.lines), f"P({self.event} | {self.given})"

    def formula(self):
        parts = [("not " * (self.random.random() < 0.15)) + x for x in self.random.sample(self.gates, 3)]
        shapes = "{} and {}", "{} or {}", "{} or {} or {}", "({} and {}) or {}", "atleast(2, {}, {}, {})"
        return self.random.choice(
            [*shapes, *shapes, "{} xor {}", "{} -> {}", "exactly(1, {}, {}, {})"]
        ).format(*parts)

    def flags(self, text):
        return np.array(self.tables.flags(parse_formula(text, self._lets)), float)

    def _state(self, event, given, low, high):
        both, given = self.flags(f"({event}) and ({given})"), self.flags(given)
        self.rows += [low * given - both, both - high * given]

    def _masses(self, point):
        masses = np.ones(1 << self.count)
        for cell, values in enumerate(product((0, 1), repeat=self.count)):
            for n, value in enumerate(values):
                chance = point[2 * n - 1 + values[n - 1] if self.is_chain and n else n]
                masses[cell] *= chance if value else 1 - chance
        return masses

    def range_at(self, point):
        """The query's range where the chances are these, by Charnes and Cooper's change of variables."""
        size, given = 1 << (len(self.names) - self.count), self.flags(self.given)
        sums = np.kron(np.eye(1 << self.count), np.ones(size)) - self._masses(point)[:, None]
        both = self.flags(f"({self.event}) and ({self.given})")
        rows = {"A_ub": self.rows, "b_ub": [0] * len(self.rows)} if self.rows else {}
        equations = {"A_eq": [*sums[1:], given], "b_eq": [0] * (len(sums) - 1) + [1]}
        if size == 1:
            masses = self._masses(point)
            return [both @ masses / (given @ masses)] * 2 if given @ masses else None
        ends = [linprog(sign * both, **rows, **equations) for sign in (1, -1)]
        return (ends[0].fun, -ends[1].fun) if all(end.status == 0 for end in ends) else None

    def range_at_vertices(self):
        found = [self.range_at(point) for point in product(*map(set, self.chances))]
        ends = [end for each in found if each for end in each]
        return (min(ends), max(ends)) if ends else None
