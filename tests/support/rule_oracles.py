"""The six rule semantics straight from their definitions, over explicit worlds; and random rule sets."""

from fractions import Fraction
from math import inf

import z3
from flint import arb, arb_mat, ctx

from plg.prover.budget import Deadline
from plg.prover.queries.rules.engine import RuleBase
from plg.semantics.language.formulas import TRUE, And, Atom, Not, Or
from plg.semantics.language.statements import Fact, Query, Rule, Statement
from plg.semantics.language.theory import Theory
from plg.semantics.language.worlds import TruthTables


def random_formula(rng, atoms, size):
    if size <= 1:
        atom = rng.choice(atoms)
        return Not(atom) if rng.random() < 0.5 else atom
    left = rng.randint(1, size - 1)
    parts = random_formula(rng, atoms, left), random_formula(rng, atoms, size - left)
    return rng.choice((And, Or))(parts)


def random_rule(rng, atoms, size=3):
    antecedent = TRUE if rng.random() < 0.1 else random_formula(rng, atoms, rng.randint(1, size))
    return Rule(antecedent, random_formula(rng, atoms, rng.randint(1, size)))


def random_worlds(rng, atom_count, rule_count, consistent=True):
    atoms = tuple(Atom(name) for name in "abcdefghijkl"[:atom_count])
    while True:
        facts = [Or((random_formula(rng, atoms, 1), random_formula(rng, atoms, 2)))] * (rng.random() < 0.25)
        worlds = Worlds(atoms, [], facts)
        for _ in range(20 * rule_count):
            more = Worlds(atoms, [*worlds.rules, random_rule(rng, atoms)], facts)
            if not consistent or (more.layers is not None and (more.falsified[-1] or rng.random() < 0.3)):
                worlds = more
            if len(worlds.rules) == rule_count:
                return worlds


def contest(rng, worlds):
    """A query that sets a few worlds against a few others, which tests an order harder than a short one."""

    def cube(world):
        return And(tuple(atom if world in worlds.where(atom) else Not(atom) for atom in worlds.atoms))

    abnormal = [world for world in sorted(worlds.possible) if worlds.broken[world]]
    if len(abnormal) < 4:
        return random_rule(rng, worlds.atoms)
    cubes = [cube(world) for world in rng.sample(abnormal, rng.randint(2, 4))]
    return Rule(Or(tuple(cubes)), Or(tuple(cubes[: rng.randint(1, len(cubes) - 1)])))


def layers_of(pairs):
    """The tolerance partition of (verified, falsified) sets of worlds, or None."""
    layers, left = [], list(range(len(pairs)))
    while left:
        bad = set().union(*(pairs[rule][1] for rule in left))
        layers.append([rule for rule in left if pairs[rule][0] - bad])
        if not layers[-1]:
            return None
        left = [rule for rule in left if rule not in layers[-1]]
    return layers


class Worlds:
    def __init__(self, atoms, rules, facts=()):
        self.atoms, self.rules, self.facts = atoms, rules, facts
        self.tables = TruthTables(atoms)
        self.possible = {w for w, flag in enumerate(self.tables.flags(And(tuple(facts)))) if flag}
        self.pairs = [self.sides(rule) for rule in rules]
        self.falsified = [bad for _, bad in self.pairs]
        self.layers = layers_of(self.pairs) if self.possible else None
        self.broken = {w: {r for r, bad in enumerate(self.falsified) if w in bad} for w in self.possible}
        self._base, self._models = None, None

    @property
    def theory(self):
        return Theory(tuple(Statement(claim) for claim in (*self.rules, *map(Fact, self.facts))))

    def answer(self, rule, under):
        """What the product says."""
        self._base = self._base or RuleBase(self.theory)
        return self._base.answer(Query(rule), under, Deadline(60))

    def where(self, formula):
        table = self.tables(formula)
        return {world for world in self.possible if table >> world & 1}

    def sides(self, rule):
        applies, true = self.where(rule.antecedent), self.where(rule.consequent)
        return applies & true, applies - true

    @property
    def minimal_core(self):
        return all({rule} in self.broken.values() for rule in range(len(self.rules)))

    def profile(self, world):
        return [self.broken[world] & set(layer) for layer in reversed(self.layers)]

    def z_rank(self, world):
        return max(
            (k + 1 for k, layer in enumerate(self.layers) if self.broken[world] & set(layer)), default=0
        )

    def w_below(self, one, other):
        pairs = zip(self.profile(one), self.profile(other), strict=True)
        return next((mine < theirs for mine, theirs in pairs if mine != theirs), False)

    def holds(self, rule, under):
        good, bad = self.sides(rule)
        if not good or not bad:
            return not bad
        if under == "epsilon":
            return layers_of([*self.pairs, (bad, good)]) is None
        if under == "w":
            return all(any(self.w_below(one, other) for one in good) for other in bad)
        if under == "c":
            return self._in_every_c_representation(good, bad)
        rank = self.z_rank if under == "z" else lambda world: [len(part) for part in self.profile(world)]
        return min(map(rank, good)) < min(map(rank, bad))

    def _in_every_c_representation(self, good, bad):
        def costs(worlds):
            sets = {frozenset(self.broken[world]) for world in worlds}
            least = sorted(sorted(one) for one in sets if not any(other < one for other in sets))
            return [f"(+ 0 {' '.join(f'x{rule}' for rule in one)})" for one in least]

        def accepted(good, bad):
            each = [
                f"(and true {' '.join(f'(< {one} {other})' for other in costs(bad))})" for one in costs(good)
            ]
            return f"(or false {' '.join(each)})"

        lines = [f"(declare-const x{rule} Int)(assert (>= x{rule} 0))" for rule in range(len(self.rules))]
        lines += [f"(assert {accepted(*pair)})" for pair in self.pairs]
        solver = z3.SimpleSolver()
        solver.from_string("".join(lines) + f"(assert (not {accepted(good, bad)}))")
        return solver.check() == z3.unsat

    def entropy(self, rule):
        """Definition 3 at ε = 1e-64 and 1e-128: the verdict (None if unclear), and the probability."""
        good, bad = self.sides(rule)
        if not good or not bad:
            return not bad, float(not bad)
        self._models = self._models or entropy_models(sorted(self.possible), self.pairs)
        with ctx.workprec(200):
            early, late = (sum(model[w] for w in good) / sum(model[w] for w in bad) for model in self._models)
            drift = float((late / early).log())
            return True if drift > 0.2 else False if drift < 0.03 else None, float(late / (1 + late))


def entropy_models(worlds, pairs, digits=(64, 128)):
    """Unnormalised models that meet the Kuhn–Tucker conditions, by Newton steps with Murty's pivoting."""
    count, models = len(pairs), []
    history, active = [(0, [arb(0)] * count)] * 2, set()
    for power in (Fraction(1, 2), 1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, *digits):
        (older, before), (old, theta) = history[-2:]
        bits = int(power * 3.33 * (6 + sum(map(float, theta)) / (2.3 * old or inf))) + 200
        with ctx.workprec(2 * bits):
            epsilon = arb(10) ** -arb(float(power))
            delta = (epsilon / (1 - epsilon)).mid()
            rows = [[arb(w in bad) - delta * int(w in good) for good, bad in pairs] for w in worlds]
            features = arb_mat(rows)
            slope = float((power - old) / (old - older)) if old else 0
            theta = [max((t + (t - b) * slope).mid(), arb(0)) for t, b in zip(theta, before, strict=True)]
            for _ in range(5000):
                masses = [(-cost).exp().mid() for cost in (features * arb_mat([theta]).transpose()).entries()]
                excess = (arb_mat([masses]) * features).entries()
                curvature = features.transpose() * arb_mat(
                    [[m * x for x in row] for m, row in zip(masses, rows, strict=True)]
                )
                for rule in range(count):
                    curvature[rule, rule] *= 1 + arb(2) ** -bits
                target = _complementary(curvature.mid(), excess, theta, active, arb(2) ** -(bits + 60))
                step = arb_mat([[(new - t).mid()] for new, t in zip(target, theta, strict=True)])
                size = max(abs(float(change)) for change in (features * step).entries())
                theta = [(t + step[r, 0] * min(1.0, 1.5 / (size or 1))).mid() for r, t in enumerate(theta)]
                if size < (1e-15 if power in digits else 0.01):
                    break
            else:
                raise AssertionError("the oracle did not converge")
            if power in digits:
                for rule, (good, bad) in enumerate(pairs):
                    mass = [
                        sum(m for w, m in zip(worlds, masses, strict=True) if w in side)
                        for side in (good, bad)
                    ]
                    use = float(mass[1] / (mass[0] * delta))
                    assert use < 1 + 1e-12
                    assert use > 1 - 1e-12 or abs(float(theta[rule])) < 1e-12
                models.append(dict(zip(worlds, masses, strict=True)))
        history.append((power, theta))
    return models


def _complementary(curvature, excess, theta, active, noise):
    """The next θ ≥ 0, whose linearised excess is at most 0, and is 0 where θ > 0."""
    count = len(theta)
    wanted = (arb_mat([excess]) + arb_mat([theta]) * curvature).mid()
    for _ in range(10_000):
        target, chosen = [arb(0)] * count, sorted(active)
        if chosen:
            block = arb_mat([[curvature[r, c] for c in chosen] for r in chosen])
            solved = block.solve(arb_mat([[wanted[0, r]] for r in chosen]), algorithm="approx")
            for rule, value in zip(chosen, solved.entries(), strict=True):
                target[rule] = value.mid()
        left = (wanted - arb_mat([target]) * curvature).mid()
        wrong = [
            r
            for r in range(count)
            if (target[r] < 0 if r in active else left[0, r] > noise * curvature[r, r])
        ]
        if not wrong:
            return target
        active ^= {wrong[0]}
    raise AssertionError("the oracle's pivoting did not end")
