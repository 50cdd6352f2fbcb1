"""Random network theories as text, and oracles for them that share no code with the engine."""

from fractions import Fraction
from itertools import combinations, product
from math import prod

import z3

from plg.semantics.language import formulas as f
from plg.semantics.language.expressions import Number, Quotient, evaluate, probabilities
from plg.semantics.language.statements import (
    Comparison,
    Fact,
    Independence,
    Network,
    SetIndependence,
    mentioned,
)


def random_parents(random, count, most=2, polytree=False):
    parents, part = [], list(range(count))
    for node in range(count):
        chosen = []
        for other in random.sample(range(node), min(node, random.randint(node > 0, most))):
            if not polytree or part[other] != part[node]:
                chosen.append(other)
                part = [part[node] if label == part[other] else label for label in part]
        parents.append(sorted(chosen))
    return parents


def network_line(parents):
    paths = [f"x{p} -> x{node}" for node, above in enumerate(parents) for p in above]
    return "network { " + ", ".join([*paths, *(f"x{node}" for node in range(len(parents)))]) + " }"


def row_lines(random, parents, missing=0.0, points=0.0, width=30, extreme=0.0):
    """Statements for the rows, and the interval of each row by node and state."""
    lines, intervals = [], {}
    for node, above in enumerate(parents):
        for state in product((0, 1), repeat=len(above)):
            low = random.randint(1, 98 - width)
            high = low if random.random() < points else low + random.randint(1, width)
            if random.random() < extreme:
                low, high = random.choice([(0, high), (low, 100), (0, 0), (100, 100)])
            if random.random() < missing:
                low, high = 0, 100
            else:
                given = ", ".join(f"{'' if v else 'not '}x{p}" for p, v in zip(above, state, strict=True))
                lines.append(f"optional P(x{node}{' | ' if given else ''}{given}) in [{low}%, {high}%]")
            intervals[node, state] = Fraction(low, 100), Fraction(high, 100)
    return lines, intervals


def random_formula(random, names, size=2):
    parts = [random.choice(["", "not "]) + name for name in random.sample(names, min(size, len(names)))]
    kind = random.choice(["and", "or", "xor", "atleast", "exactly"])
    if len(parts) > 1 and kind in ("atleast", "exactly"):
        return f"{kind}({random.randint(1, len(parts))}, {', '.join(parts)})"
    return "(" + f" {kind} ".join(parts) + ")"


def holds(formula, world):
    """`world` gives each variable the index of its outcome."""
    below = [holds(child, world) for child in formula.children]
    match formula:
        case f.Atom():
            return bool(world[formula])
        case f.Equals(variable, value):
            return variable.values[world[variable]] == value
        case f.Constant(value):
            return value
        case f.Count(_, least, most):
            return least <= sum(below) <= most
    rules = {
        f.Not: lambda: not below[0],
        f.And: lambda: all(below),
        f.Or: lambda: any(below),
        f.Xor: lambda: sum(below) % 2 == 1,
        f.Implies: lambda: below[0] <= below[1],
        f.Iff: lambda: below[0] == below[1],
    }
    return rules[type(formula)]()


def worlds_of(variables):
    return [dict(zip(variables, cell, strict=True)) for cell in product(*[range(v.size) for v in variables])]


def range_by_enumeration(parents, intervals, term):
    """The least and greatest value over every choice of an end for each row; None if it is never defined."""
    atoms = [f.Atom(f"x{node}") for node in range(len(parents))]
    worlds = [world for world in worlds_of(atoms) if holds(term.condition, world)]
    paths = [
        (
            [((n, tuple(w[atoms[p]] for p in above)), w[atoms[n]]) for n, above in enumerate(parents)],
            holds(term.event, w),
        )
        for w in worlds
    ]
    values = []
    for ends in product(*[{int(100 * end) for end in pair} for pair in intervals.values()]):
        chosen, masses = dict(zip(intervals, ends, strict=True)), [0, 0]
        for path, event in paths:
            mass = 1
            for row, value in path:
                mass *= chosen[row] if value else 100 - chosen[row]
            masses[event] += mass
        if any(masses):
            values.append(Fraction(masses[1], sum(masses)))
    return (min(values), max(values)) if values else None


class WorldOracle:
    """The meaning of a theory, spelt out for z3 with an unknown for each world."""

    def __init__(self, statements, *extra, milliseconds=2000):
        claims = [statement.claim for statement in statements]
        self.worlds = worlds_of(list({v: None for part in (*claims, *extra) for v in mentioned(part)}))
        self.masses = [z3.Real(f"w{number}") for number in range(len(self.worlds))]
        self.meaning = [sum(self.masses) == 1, *[mass >= 0 for mass in self.masses], *map(self.claim, claims)]
        self.milliseconds = milliseconds

    def mass(self, *formulas):
        chosen = [
            m for m, w in zip(self.masses, self.worlds, strict=True) if all(holds(x, w) for x in formulas)
        ]
        return z3.Sum(chosen) if chosen else z3.RealVal(0)

    def value(self, expression):
        def leaf(part):
            if isinstance(part, Number):
                return z3.RealVal(str(part.value))
            return self.mass(part.event, part.condition) / self.mass(part.condition)

        return evaluate(expression, leaf)

    def defined(self, *expressions):
        divisors = [self.value(part.denominator) != 0 for part in expressions if isinstance(part, Quotient)]
        return z3.And([*divisors, *[self.mass(term.condition) > 0 for term in probabilities(*expressions)]])

    def claim(self, claim):
        match claim:
            case Fact(formula):
                return self.mass(~formula) == 0
            case Comparison():
                links = [(self.value(a) - self.value(b), relation) for a, relation, b in claim.links]
                tests = [
                    {"=": d == 0, "<=": d <= 0, ">=": d >= 0, "<": d < 0, ">": d > 0}[r] for d, r in links
                ]
                return z3.And(self.defined(*claim.sides), *tests)
            case Independence(events, condition):
                sets = [s for size in range(2, len(events) + 1) for s in combinations(events, size)]
                return z3.And([self._product(chosen, condition) for chosen in sets])
            case SetIndependence(groups, given, condition):
                cells = [[f.conjoin(*c) for c in product(*[v.outcomes for v in g])] for g in (*groups, given)]
                return z3.And([self._product(cell[:-1], cell[-1] & condition) for cell in product(*cells)])
            case Network(nodes, edges):
                parts = []
                for place, node in enumerate(nodes):
                    above = tuple(parent for parent, child in edges if child == node)
                    if rest := tuple(other for other in nodes[:place] if other not in above):
                        parts.append(self.claim(SetIndependence(((node,), rest), above)))
                return z3.And(parts)

    def _product(self, events, condition):
        left = z3.Product(self.mass(*events, condition), *[self.mass(condition)] * (len(events) - 1))
        return left == z3.Product([self.mass(event, condition) for event in events])

    def satisfiable(self, *further):
        """True, False, or None if z3 gives up."""
        solver = z3.SolverFor("QF_NRA")
        solver.set("timeout", self.milliseconds)
        solver.add(*self.meaning, *further)
        return {"sat": True, "unsat": False}.get(str(solver.check()))

    def goes_beyond(self, expression, lower, upper):
        value = self.value(expression)
        ends = [] if lower is None else [value < z3.RealVal(str(lower))]
        ends += [] if upper is None else [value > z3.RealVal(str(upper))]
        return self.satisfiable(self.defined(expression), z3.Or(ends))

    def admits(self, model):
        """Whether a model given as tables meets the theory, world by world."""
        nodes, pins = model.network.nodes, []
        joint = []
        for world in worlds_of(nodes):
            mass = Fraction(1)
            for node, table in zip(nodes, model.rows, strict=True):
                row = 0
                for parent in (other for other in nodes if (other, node) in model.network.edges):
                    row = row * parent.size + world[parent]
                mass *= table[row][world[node]]
            joint.append((world, mass))
        for unknown, world in zip(self.masses, self.worlds, strict=True):
            free = [v.size for v in world if v not in nodes]
            total = sum(
                mass for w, mass in joint if all(w.get(v, value) == value for v, value in world.items())
            )
            pins.append((unknown, z3.RealVal(str(total / prod(free)))))
        return z3.is_true(z3.simplify(z3.substitute(z3.And(self.meaning), *pins)))
