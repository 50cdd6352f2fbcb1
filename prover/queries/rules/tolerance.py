"""A SAT solver finds the rules' tolerance partition (Goldszmidt, Morris and Pearl 1990, section 2).

A set of rules tolerates a rule when some world verifies it and breaks none of the set. Layer 0 holds
the rules that all tolerate, layer 1 those that the rest tolerate, and so on. The rules are consistent
exactly when each one gets a layer. Rules go by their position, and facts hold in every world.
"""

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from math import inf
from typing import NamedTuple

from plg.prover.core.sat import ALWAYS, Model, Optimum, Sat, minimise
from plg.semantics.language.formulas import And, negate
from plg.semantics.language.statements import Rule

type Event = tuple[int, ...]  # a conjunction of literals
type Broken = frozenset[int]  # the rules that a world falsifies


class Best(NamedTuple):
    model: Model
    rank: Fraction | int | None = None


class Conditional(NamedTuple):
    antecedent: int
    consequent: int

    @staticmethod
    def of(sat: Sat, rule: Rule) -> Conditional:
        return Conditional(sat.literal(rule.antecedent), sat.literal(rule.consequent))

    @property
    def verified(self) -> Event:
        return self.antecedent, self.consequent

    @property
    def falsified(self) -> Event:
        return self.antecedent, -self.consequent


class Rules:
    def __init__(self, sat: Sat, rules: Sequence[Rule]) -> None:
        self.sat, self.claims = sat, rules
        self.conditionals = [Conditional.of(sat, rule) for rule in rules]
        self.kept: list[int] = []  # for each rule a literal of its own: the world does not break it
        for rule in rules:
            kept, broken = sat.fresh(), sat.literal(And((rule.antecedent, negate(rule.consequent))))
            sat.add([kept, broken])
            sat.add([-kept, -broken])
            self.kept.append(kept)
        self.all = range(len(rules))
        self._breaking = {-kept: rule for rule, kept in enumerate(self.kept)}
        self._core: dict[int, bool] = {}
        self._breaks = frozenset(self._breaking)

    def broken(self, model: Model) -> Broken:
        return frozenset([self._breaking[literal] for literal in self._breaks & model])

    def keeping(self, rules: Iterable[int]) -> list[int]:
        return [self.kept[rule] for rule in rules]

    def only_breaking(self, rules: Broken) -> list[int]:
        return [kept for rule, kept in enumerate(self.kept) if rule not in rules]

    def is_core(self, rule: int) -> bool:
        """Say whether some world breaks this rule alone. In a minimal-core set, each rule is so."""
        if rule not in self._core:
            self._core[rule] = self.sat.satisfiable(
                [-self.kept[rule], *self.kept[:rule], *self.kept[rule + 1 :]]
            )
        return self._core[rule]

    def guard(self, guard: int, rules: Iterable[int]) -> int:
        """Make a literal imply that none of the rules is broken."""
        for kept in self.keeping(rules):
            self.sat.add([-guard, kept])
        return guard

    def untolerated(self, rules: Sequence[int], given: Sequence[int]) -> list[int]:
        """Return the rules that no world verifies under `given`, which must keep them all."""
        left = list(rules)
        while left:
            # Each call costs as much as the whole base, so it asks for any rule and leans towards all.
            wanted = list(dict.fromkeys([self.conditionals[rule].antecedent for rule in left]))
            with self.sat.scratch() as guard:
                self.sat.add([-guard, *wanted])
                model = self.sat.solve([*given, guard], preferred=wanted)
            if model is None:
                break
            left = [rule for rule in left if self.conditionals[rule].antecedent not in model]
        return left

    def cheapest(
        self, event: Sequence[int], weights: Mapping[int, int], at_most: float = inf
    ) -> Optimum | None:
        """Find a world of the event whose broken rules weigh least. A rule with no weight must be kept."""
        hard = [kept for rule, kept in enumerate(self.kept) if rule not in weights]
        soft = {self.kept[rule]: weight for rule, weight in weights.items()}
        return minimise(self.sat, [*event, *hard], soft, at_most=at_most)

    def mend(self, model: Model, given: list[int], rules: Sequence[int]) -> Model:
        """Find a world of `given` that breaks a minimal subset of the rules that `model` breaks among these.

        `given` gains the literals of the rules that it keeps.
        """
        pending = self.keeping(rules)
        while True:
            given += [kept for kept in pending if kept in model]
            pending = [kept for kept in pending if kept not in model]
            while pending and not (better := self.sat.solve([*given, pending[-1]])):
                pending.pop()
            if not pending or not better:
                return model
            model = better


class Partition:
    """The rules fall into `layers`. If they are inconsistent, those never tolerated are `stuck`."""

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.layers: list[list[int]] = []
        self.stuck = list(rules.all)
        self.guards: list[int] = []  # guards[k] keeps every rule of layer k and above
        while self.stuck:
            guard = rules.guard(rules.sat.fresh(), self.stuck)
            left = rules.untolerated(self.stuck, [guard])
            if len(left) == len(self.stuck):
                break
            self.layers.append(sorted(set(self.stuck) - set(left)))
            self.guards.append(guard)
            self.stuck = left
        self.guards.append(ALWAYS)
        self.layer_of = {rule: k for k, layer in enumerate(self.layers) for rule in layer}

    def most_normal(self, event: Event) -> Best | None:
        """Return a world that has the event's Z rank, or None when the event is impossible."""
        for rank, guard in enumerate(self.guards):
            if model := self.rules.sat.solve([guard, *event]):
                return Best(model, rank)
        return None

    def entails(self, query: Conditional) -> bool:
        """Decide ε-entailment, which holds if the rules become inconsistent with the query's opposite."""
        rules, left = self.rules, list(self.rules.all)
        while True:
            with rules.sat.scratch() as guard:
                rules.guard(guard, left)
                if rules.sat.satisfiable([guard, *query.falsified]):
                    return False
                # No world here falsifies the query, so to keep its opposite is to deny the antecedent.
                fewer = rules.untolerated(left, [guard, -query.antecedent])
            if len(fewer) == len(left):
                return True
            left = fewer
