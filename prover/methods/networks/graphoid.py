"""The semi-graphoid rules derive an independence from stated ones, with no use of the numbers.

In order of cost: one weakening of a statement; d-separation in a stated network, or in a graph that the
statements build; contraction, searched in full among the nearest few variables; and cases on a variable
whose values are spoken of one by one. The rules are sound, and no finite set of rules is complete.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import chain, combinations

from plg.prover.budget import Budget, OutOfBudget
from plg.prover.methods.networks.semigraphoid import Closure, Triple
from plg.prover.methods.networks.structure import implied_graph, independences
from plg.prover.methods.networks.tuning import CLOSURE_ITEMS
from plg.semantics.checker.extensions.graphoid import check_independence_proof
from plg.semantics.encoding.dag import Dag
from plg.semantics.encoding.separation import (
    IndependenceClaim,
    d_separation,
    factorises,
    halves,
    is_trivial,
    scope_of,
    separation,
    settled,
    weakens,
)
from plg.semantics.evidence.graphoid import IndependenceProof, Item, Separation, SeparationStep
from plg.semantics.language.formulas import (
    TRUE,
    Formula,
    conjoin,
    negate,
)
from plg.semantics.language.statements import Network, Statement

type Later = Callable[[], int]  # adds the steps of a derivation, and gives the number of its last


def derive(
    statements: Sequence[Statement], claim: IndependenceClaim, budget: Budget
) -> IndependenceProof | None:
    """Return a checked derivation, or None if none was found within the budget."""
    search = _GraphoidSearch(independences(statements), budget)
    with suppress(OutOfBudget):
        conclusions = []
        for goal in halves(separation(claim)):
            found = search.prove(goal)
            if found is None:
                return None
            conclusions.append(found())
        proof = IndependenceProof(claim, tuple(search.steps), tuple(conclusions))
        check_independence_proof(search.statements, proof)
        return proof
    return None


class _GraphoidSearch:
    def __init__(self, statements: list[Statement], budget: Budget) -> None:
        self.statements, self._budget = statements, budget
        self.steps: list[SeparationStep] = []
        self._numbers: dict[Separation, int] = {}
        self._stated = [
            (separation(s.claim), s) for s in statements if isinstance(s.claim, IndependenceClaim)
        ]
        self._networks = [(Dag(s.claim), s) for s in statements if isinstance(s.claim, Network)]

    def _add(self, step: SeparationStep) -> int:
        if step.conclusion not in self._numbers:
            self._numbers[step.conclusion] = len(self.steps)
            self.steps.append(step)
        return self._numbers[step.conclusion]

    def _from(self, step: SeparationStep, goal: Separation) -> Later:
        return lambda: self._add(SeparationStep("weakening", goal, (self._add(step),)))

    def prove(self, goal: Separation) -> Later | None:
        return (
            self._direct(goal)
            or self._by_graph(goal)
            or self._by_contraction(goal)
            or self._by_cases(goal, self.prove)
        )

    def _direct(self, goal: Separation) -> Later | None:
        self._budget.check(20 + 6 * len(self._stated) + sum([len(dag.nodes) for dag, _ in self._networks]))
        for premise, source in self._stated:
            if weakens(premise, goal):
                return self._from(SeparationStep("stated", premise, (), (source,)), goal)
        if is_trivial(goal):
            return lambda: self._add(SeparationStep("trivial", goal))
        for dag, source in self._networks:
            if found := d_separation(dag, goal):
                return self._from(SeparationStep("d-separation", found, (), (source,)), goal)
        return None

    def _premise(self, goal: Separation) -> Later | None:
        return self._direct(goal) or self._by_cases(goal, self._premise)

    @cached_property
    def _split_on(self) -> set[Item]:
        """Return the items whose single values some statement is conditioned on."""
        return settled(Separation((), (), conjoin(*[premise.condition for premise, _ in self._stated])))

    @cached_property
    def _graph(self) -> Dag:
        return implied_graph(self.statements, self._budget.check)

    def _by_graph(self, goal: Separation) -> Later | None:
        """For few items, contraction gives the same in steps that are easier to follow."""
        if len(self.statements) < 2 or (len(self._graph.nodes) <= 5 and not self._networks):
            return None
        found = d_separation(self._graph, goal)
        if not found or not factorises([statement.claim for statement in self.statements], self._graph):
            return None
        sources = tuple([s for s in self.statements if getattr(s.claim, "condition", TRUE) == TRUE])
        return self._from(SeparationStep("graph", found, (), sources, self._graph.network), goal)

    def _by_contraction(self, goal: Separation) -> Later | None:
        """Events stand for themselves where they are stated of, and otherwise their variables do."""
        known, fixed = settled(goal), settled(Separation((), (), goal.condition))
        spoken_of = {item for premise, _ in self._stated for item in chain(*premise.groups, premise.given)}
        attempts = []
        for opaque in (spoken_of, set()):
            left, right, given = (
                [p for x in items for p in ((x,) if x in opaque else scope_of((x,))) if p not in fixed]
                for items in (*[[x for x in group if x not in known] for group in goal.groups], goal.given)
            )
            sides = [tuple({x: None for x in side if x not in given}) for side in (left, right)]
            lifted = Separation(tuple(sides), tuple(dict.fromkeys(given)), goal.condition)
            if all(sides) and lifted not in attempts and weakens(lifted, goal):
                attempts.append(lifted)
        for lifted in attempts:
            if found := self._close(lifted, fixed):
                return lambda: self._add(SeparationStep("weakening", goal, (found(),)))
        return None

    def _close(self, goal: Separation, fixed: set[Item]) -> Later | None:
        own = [*goal.groups[0], *goal.groups[1], *goal.given]
        near = dict.fromkeys(own)
        mentions = [
            [*chain(*premise.groups, premise.given), *premise.condition.variables]
            for premise, _ in self._stated
        ]
        mentions += [list(edge) for dag, _ in self._networks for edge in dag.network.edges]
        if len(near) < len(own) or len(near) > CLOSURE_ITEMS or len(self.statements) < 2:
            return None
        for _ in range(3):
            near |= {
                x: None
                for items in mentions
                if not near.keys().isdisjoint(items)
                for x in items
                if x not in fixed
            }
        items = list(near)[:CLOSURE_ITEMS]

        def claim(triple: Triple) -> Separation:
            left, right, given = (
                tuple([x for at, x in enumerate(items) if part >> at & 1]) for part in triple
            )
            return Separation((left, right), given, goal.condition)

        def replay(triple: Triple) -> int:
            if direct := self._premise(claim(triple)):
                return direct()
            rule, premises = closure.reason(triple)
            return self._add(SeparationStep(rule, claim(triple), tuple(map(replay, premises))))

        left, right, given = (sum([1 << items.index(x) for x in part]) for part in (*goal.groups, goal.given))
        # Most derivations need few further items, and each one more doubles the work.
        for count in sorted({len(own), min(len(own) + 2, len(items)), len(items)}):
            closure = Closure(self._budget.check)
            for first, second in combinations([1 << place for place in range(count)], 2):
                for rest in range(1 << count):
                    if not rest & (first | second) and self._premise(claim((first, second, rest))):
                        closure.add(first, second, rest)
            if closure.holds((left, right, given)):
                return lambda: replay((left, right, given))
        return None

    def _by_cases(self, goal: Separation, prove: Callable[[Separation], Later | None]) -> Later | None:
        item = next((item for item in goal.given if item in self._split_on), None)
        if item is None:
            return None
        rest = tuple([other for other in goal.given if other != item])
        proofs = []
        for case in (negate(item), item) if isinstance(item, Formula) else item.outcomes:
            proofs.append(prove(Separation(goal.groups, rest, conjoin(goal.condition, case))))
            if not proofs[-1]:
                return None
        whole = Separation(goal.groups, (*rest, item), goal.condition)
        return lambda: self._from(SeparationStep("cases", whole, tuple([p() for p in proofs if p])), goal)()
