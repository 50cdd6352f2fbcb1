"""These semantics order worlds by the layers of the rules that they break.

System Z (Pearl 1990) looks at the highest layer broken. Lexicographic closure (Lehmann 1995) compares
how many rules are broken in each layer, from the top. System W (Komo and Beierle 2020) compares the
sets themselves, so its order is partial. Each extends the one before it in: ε, Z, W, lexicographic.
"""

from fractions import Fraction
from typing import NamedTuple

from plg.prover.core.sat import Model, Optimum, minimise
from plg.prover.queries.rules.tolerance import Best, Broken, Conditional, Event, Partition


class Entailment(NamedTuple):
    holds: bool | None
    order: str
    verifying: Best | None
    falsifying: Best | None
    notes: tuple[str, ...] = ()
    limit: Fraction | None = None  # of the query's probability, when it fails
    exact_limit: bool = False
    numerical: bool = False

    @property
    def plain(self) -> bool:
        """All six semantics agree with a verdict of System Z if a side is impossible or breaks no rule.

        ε-entailment may still fail where the others hold.
        """
        return not self.verifying or not self.falsifying or 0 in (self.verifying.rank, self.falsifying.rank)


def system_z(partition: Partition, query: Conditional) -> Entailment:
    good, bad = partition.most_normal(query.verified), partition.most_normal(query.falsified)
    holds = bad is None or (good is not None and (good.rank or 0) < (bad.rank or 0))
    return Entailment(holds, "z", good, bad)


def epsilon(partition: Partition, query: Conditional) -> Entailment:
    verdict = system_z(partition, query)
    if verdict.holds and not partition.entails(query):
        note = "it holds in System Z, but is not ε-entailed: the rules are consistent with its opposite"
        return verdict._replace(holds=False, notes=(note,))
    return verdict


def lexicographic(partition: Partition, query: Conditional) -> Entailment:
    good, bad = _fewest_broken(partition, query.verified), _fewest_broken(partition, query.falsified)
    holds = bad is None or (good is not None and (len(good.costs), good.costs) < (len(bad.costs), bad.costs))
    return Entailment(holds, "lex", good and Best(good.model), bad and Best(bad.model))


def _fewest_broken(partition: Partition, event: Event) -> Optimum | None:
    """The costs start at the highest layer that must be broken."""
    found = partition.most_normal(event)
    if found is None or not found.rank:
        return found and Optimum((), found.model)
    rules, rank = partition.rules, int(found.rank)
    counts = [dict.fromkeys(rules.keeping(layer), 1) for layer in reversed(partition.layers[:rank])]
    return minimise(rules.sat, [partition.guards[rank], *event], *counts)


def system_w(partition: Partition, query: Conditional) -> Entailment:
    return refined_by_sets(partition, query, system_z(partition, query))


def refined_by_sets(partition: Partition, query: Conditional, z: Entailment) -> Entailment:
    """In System W, every falsifying world must have a verifying world below it."""
    good = z.verifying and Best(descend(partition, query.verified, z.verifying.model))
    bad = z.falsifying and Best(descend(partition, query.falsified, z.falsifying.model))
    if z.plain or not (z.verifying and z.falsifying and bad) or z.verifying.rank != z.falsifying.rank:
        return Entailment(z.holds, "w", good, bad)
    sat, model, first = partition.rules.sat, bad.model, None
    with sat.scratch() as guard:
        while below := _below(partition, query.verified, partition.rules.broken(model)):
            first = first or Best(below)
            _exclude_above(partition, partition.rules.broken(below), guard)
            unbeaten = sat.solve([guard, *query.falsified])
            if unbeaten is None:
                return Entailment(True, "w", first, bad)
            model = descend(partition, query.falsified, unbeaten)
    return Entailment(
        False, "w", good, Best(model), ("in System W, a falsifying world has no verifying one below it",)
    )


def descend(partition: Partition, event: Event, model: Model) -> Model:
    """Find a minimal world of the event, at or below the given one."""
    top = max([partition.layer_of[rule] + 1 for rule in partition.rules.broken(model)], default=0)
    given = [partition.guards[top], *event]
    for layer in reversed(partition.layers[:top]):
        model = partition.rules.mend(model, given, layer)
    return model


def _below(partition: Partition, event: Event, broken: Broken) -> Model | None:
    """Find a minimal world of the event strictly below the worlds that break just these rules."""
    rules, given = partition.rules, list(event)
    for layer in reversed(partition.layers):
        given += rules.keeping([rule for rule in layer if rule not in broken])
        for kept in rules.keeping([rule for rule in layer if rule in broken]):
            if model := rules.sat.solve([*given, kept]):
                return descend(partition, event, model)
    return None


def _exclude_above(partition: Partition, broken: Broken, guard: int) -> None:
    """In each layer, a world must keep one of these rules, or break no others and escape lower down."""
    rules, escapes = partition.rules, guard
    for layer in reversed(partition.layers):
        same = rules.guard(rules.sat.fresh(), [rule for rule in layer if rule not in broken])
        rules.sat.add([-escapes, same, *rules.keeping([rule for rule in layer if rule in broken])])
        escapes = same
