"""One query under `mci`: its defaults, which sets of them are consistent, and so its extensions.

Conflicts are found lazily. Extensions are listed as if the conflicts known so far were all, and each is
tested; one that is not consistent yields a new conflict. When all pass, every adoption and every block in
them was right, so they are the true extensions.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from plg.prover.budget import Budget
from plg.prover.core.conflicts import minimal_conflict
from plg.prover.core.parts import Part, Parts
from plg.prover.methods.nonlinear.problem import Problem
from plg.prover.queries.mci.classes import Inheritance
from plg.prover.queries.mci.defaults import Candidate, Undecided, is_narrow_part
from plg.prover.queries.mci.evidence import meaning_of
from plg.prover.queries.mci.extensions import Choice, choices
from plg.prover.queries.mci.priority import outranking
from plg.semantics.checker.claims import formulas_read
from plg.semantics.encoding.components import connected_parts
from plg.semantics.encoding.factoring import program_of
from plg.semantics.encoding.regions import Region
from plg.semantics.errors import TooWide
from plg.semantics.language.expressions import Expression, probabilities
from plg.semantics.language.formulas import RandomVariable, Scope
from plg.semantics.language.hard import has_value
from plg.semantics.language.independence import Mutual, TooManyProducts
from plg.semantics.language.statements import Claim, Target, expressions_in, mentioned
from plg.semantics.language.theory import Theory
from plg.semantics.limits import EXTENSIONS

if TYPE_CHECKING:  # the network engine is loaded only for wide clusters
    from plg.prover.queries.mci.comparing import Compared
    from plg.prover.queries.mci.wide import Wide

_WIDE_KEPT = 32


@dataclass(frozen=True)
class Cluster:
    """Defaults that share atoms, directly or through hard statements. Clusters never conflict."""

    defaults: tuple[Candidate, ...]
    part: Part
    asked: bool  # the query is about it

    @property
    def narrow(self) -> bool:
        return is_narrow_part(self.part) and all(default.narrow for default in self.defaults)


@dataclass
class Memory:
    """The declared defaults, and what is learnt of them from query to query."""

    declared: list[Candidate]
    consistent: dict[frozenset[Candidate], bool] = field(default_factory=dict)
    wide: dict[tuple[Part, frozenset[Candidate]], Wide] = field(default_factory=dict)


class ExtensionSearch:
    def __init__(
        self,
        target: Target,
        theory: Theory,
        parts: Parts,
        memory: Memory,
        budget: Budget,
    ) -> None:
        self._target, self._parts, self._budget, self._memory = target, parts, budget, memory
        self._settled, self._standing = memory.consistent, set(declared := memory.declared)
        self._comparisons: dict[frozenset[Candidate], Compared] = {}
        self._problems: dict[frozenset[Candidate], Problem | None] = {}
        near = self.clusters(declared)[0]
        terms = probabilities(*expressions_in(target))
        self.inheritances = [Inheritance(term, theory, near.part, near.defaults, budget) for term in terms]
        declared = [*declared, *(default for each in self.inheritances for default in each.declared)]
        self._above = outranking(declared, theory, parts, budget)
        for each in self.inheritances:
            self._above.update({default: set(declared) for default in each.inherited})
            for specific, general in each.more_general.items():
                for default in general:
                    self._above[default].add(specific)

    @property
    def above(self) -> Mapping[Candidate, set[Candidate]]:
        """For each default, all that outrank it."""
        return self._above

    def curtail(self, budget: Budget) -> bool:
        """Drop the inheritance defaults that can come late, and say whether there were any.

        Each true extension goes on from one of those that are then found.
        """
        inherited = [default for default in self._above if default.inherited]
        late = [d for d in inherited if any(d not in self._above[o] for o in inherited if o is not d)]
        self._above = {default: above for default, above in self._above.items() if default not in late}
        self._budget = budget
        return any(not default.trivial for default in late)

    def clusters(self, defaults: Sequence[Candidate]) -> list[Cluster]:
        """The query's cluster comes first."""
        scopes: list[Scope] = [mentioned(self._target), *(default.variables for default in defaults)]
        # A variable of the hard statements is linked through its group alone, which keeps the links few.
        link = {v: next(iter(self._parts.groups_of([v])), v) for v in set[RandomVariable]().union(*scopes)}
        links = [tuple(set(map(link.__getitem__, scope))) for scope in scopes]
        return [
            Cluster(
                tuple(defaults[position - 1] for position in positions if position),
                self._parts.touching(
                    set[RandomVariable]().union(*[scopes[position] for position in positions])
                ),
                positions[0] == 0,
            )
            for positions in connected_parts(links)
        ]

    def asked_cluster(self, choice: Choice) -> Cluster:
        return self.clusters([default for default in choice.adopted if not default.trivial])[0]

    def assumptions(self, cluster: Cluster) -> list[Claim | Mutual]:
        brought = [default for default in cluster.defaults if default not in self._standing]
        read = formulas_read(self._target) if cluster.asked else []
        for mutual in (mutual for default in brought for mutual in default.mutuals):
            read += [mutual.condition, *(event for ((_, event),) in mutual.groups)]
        standing = [default for default in cluster.defaults if default in self._standing]
        return [
            *meaning_of(standing, cluster.part, read),
            *(mutual for default in brought for mutual in default.mutuals),
            *(mutual for each in self.inheritances for mutual in each.differences(brought)),
        ]

    def wide(self, cluster: Cluster) -> Wide:
        from plg.prover.queries.mci.wide import Wide

        standing = [default for default in cluster.defaults if default in self._standing]
        if (key := (cluster.part, frozenset(standing))) not in self._memory.wide:
            if len(self._memory.wide) >= _WIDE_KEPT:
                del self._memory.wide[next(iter(self._memory.wide))]
            self._memory.wide[key] = Wide(cluster.part, standing)
        return self._memory.wide[key]

    def comparison(self, cluster: Cluster) -> Compared:
        """How the query's defaults fare beside the others of its wide cluster, which must be consistent."""
        from plg.prover.queries.mci.comparing import compared

        if (key := frozenset(cluster.defaults)) not in self._comparisons:
            brought = [default for default in cluster.defaults if default not in self._standing]
            wide = self.wide(cluster)
            wide.conflict(self._budget)  # it may have been forgotten
            self._comparisons[key] = compared(wide, self.inheritances, brought, self._parts, self._budget)
        return self._comparisons[key]

    def without_idle(self, cluster: Cluster) -> Cluster:
        idle = () if cluster.narrow else self.comparison(cluster).idle
        return replace(cluster, defaults=tuple(d for d in cluster.defaults if d not in idle))

    def _question(self, cluster: Cluster) -> tuple[list[Claim | Mutual], Expression | None]:
        assumed = self.assumptions(cluster)
        if not cluster.asked:
            return assumed, None
        return (
            (assumed, self._target)
            if isinstance(self._target, Expression)
            else ([*assumed, *has_value(self._target)], None)
        )

    def problem(self, cluster: Cluster, share: float = 0.5) -> Problem | None:
        """The open-minded models of the cluster; None if there is none."""
        key = frozenset(cluster.defaults)
        if key not in self._problems or not cluster.asked:
            if cluster.asked and self._fails_by_cases(cluster, share / 5):
                self._problems[key] = None
                return None
            problem = Problem(cluster.part, *self._question(cluster), self._budget, open_minded=True)
            outcome = problem.outcome(self._budget.share(share))
            if outcome.found is None:
                raise Undecided.whether(cluster.defaults, outcome.reason)
            if not cluster.asked:
                return problem if outcome.found else None
            self._problems[key] = problem if outcome.found else None
        return self._problems[key]

    def _fails_by_cases(self, cluster: Cluster, share: float) -> bool:
        def fails(case: Mutual) -> bool:
            assumed, objective = self._question(cluster)
            problem = Problem(cluster.part, [*assumed, case], objective, self._budget, open_minded=True)
            return problem.outcome(self._budget.share(share)).found is False

        lists = (each.alternatives(cluster.defaults) for each in self.inheritances)
        return any(cases and all(map(fails, cases)) for cases in lists)

    def _plainly_conflict(self, defaults: list[Candidate]) -> bool:
        """Whether the stated intervals alone keep these apart, which takes no search to see."""
        for cluster in self.clusters(defaults):
            stated = cluster.part.nonlinear, cluster.part.background
            if Region(program_of(*stated, *self._question(cluster), self._budget.check)[0]).empty:
                return True
        return False

    def _is_consistent(self, cluster: Cluster, share: float = 0.5) -> bool:
        key = frozenset(cluster.defaults)
        if not key and not cluster.part.nonlinear:
            return True
        if cluster.asked:
            return any(key <= known for known, problem in self._problems.items() if problem) or bool(
                self.problem(cluster, share)
            )
        if key not in self._settled:
            within = any(consistent and key <= known for known, consistent in self._settled.items())
            self._settled[key] = within or bool(self.problem(cluster, share))
        return self._settled[key]

    def _with_more_specific(self, defaults: list[Candidate]) -> list[Candidate]:
        """An inheritance default is never adopted without those that are more specific."""
        needed = {other for default in defaults for other in self._above[default] if other.inherited}
        return [
            default
            for default in self._above
            if not default.trivial and (default in needed or default in defaults)
        ]

    def _refuted(self, defaults: list[Candidate], share: float = 0.3) -> bool:
        try:
            clusters = self.clusters(self._with_more_specific(defaults))
            return not all(self._is_consistent(cluster, share) for cluster in clusters)
        except Undecided, TooManyProducts, TooWide:
            return False

    def _conflicts_in(self, choice: Choice) -> list[list[Candidate]]:
        for cluster in self.clusters([default for default in choice.adopted if not default.trivial]):
            found = [self._searched(cluster, [])] if cluster.narrow else self._in_wide(cluster)
            if any(found):
                return found
        return []

    def _in_wide(self, cluster: Cluster) -> list[list[Candidate]]:
        """A conflict with the query's defaults is put down to all the others, to spare a search for each."""
        wide = self.wide(cluster)
        if (conflict := wide.conflict(self._budget)) or not cluster.asked:
            return [conflict]
        found = self.comparison(cluster)
        if found.conflicts or found.terms is not None:
            return [[*wide.defaults, *conflict] for conflict in found.conflicts]
        return [self._searched(self.without_idle(cluster), wide.defaults)]

    def _searched(self, cluster: Cluster, kept: list[Candidate]) -> list[Candidate]:
        """A conflict, if there is one, that is minimal but for the defaults that are `kept` in it."""
        defaults = list(cluster.defaults)

        def shrunk(conflicts: Callable[[list[Candidate]], bool]) -> list[Candidate]:
            others = [default for default in defaults if default not in kept]
            return [*kept, *minimal_conflict(others, lambda some: conflicts([*kept, *some]))]

        if defaults and frozenset(defaults) not in self._settled and self._plainly_conflict(defaults):
            return shrunk(self._plainly_conflict)
        try:
            if self._is_consistent(cluster):
                return []
        except Undecided, TooManyProducts, TooWide:
            # A smaller set may be easier to refute.
            conflict = shrunk(self._refuted)
            if not conflict or len(conflict) == len(defaults) or not self._refuted(conflict):
                raise
            return conflict
        if cluster.part.nonlinear and not self._is_consistent(Cluster((), cluster.part, True)):
            raise Undecided.without_largest_support()
        # A conflict that is not minimal changes no extension, so shrinking it gets little time.
        return shrunk(lambda some: self._refuted(some, 0.015))

    def extensions(self) -> list[Choice]:
        conflicts: list[list[Candidate]] = []
        while True:
            found = []
            for choice in choices(self._above, conflicts, self._budget):
                if fresh := self._conflicts_in(choice):
                    conflicts += fresh
                    break
                found.append(choice)
                if len(found) > EXTENSIONS:
                    raise Undecided(
                        f"there are more than {EXTENSIONS:,} extensions; `prefer` can settle some conflicts"
                    )
            else:
                return found
