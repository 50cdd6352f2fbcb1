"""One query under `mci`: its defaults, which sets of them are consistent, and so its extensions.

Conflicts are found lazily. Extensions are listed as if the conflicts known so far were all, and each is
tested; one that is not consistent yields a new conflict. When all pass, every adoption and every block in
them was right, so they are the true extensions.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from copy import copy
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain

from plg.prover.budget import SECOND, Budget
from plg.prover.core.conflicts import minimal_conflict
from plg.prover.core.enclosure import Enclosure
from plg.prover.core.parts import Part, Parts
from plg.prover.core.questions import LIKELY, UNLIKELY
from plg.prover.core.turns import side_by_side
from plg.prover.methods.defaults.evidence import meaning_of
from plg.prover.methods.defaults.naive_bayes import NaiveBayes, naive_bayes
from plg.prover.methods.defaults.questions import Compared, Declared, ExtensionQuestion, are_narrow
from plg.prover.queries.mci.declared import conflict_in
from plg.prover.queries.mci.implication import Implications, inheritance_in
from plg.prover.schedule import solve
from plg.semantics.checker.claims import formulas_read
from plg.semantics.defaults.candidates import Candidate, Undecided
from plg.semantics.defaults.classes import inheriting_terms
from plg.semantics.defaults.extensions import Choice, choices
from plg.semantics.defaults.priority import Ranking, ranking
from plg.semantics.encoding.components import connected_parts
from plg.semantics.encoding.factoring import program_of
from plg.semantics.encoding.regions import Region
from plg.semantics.language.expressions import Expression
from plg.semantics.language.formulas import Formula, RandomVariable, variables_of
from plg.semantics.language.hard import has_value
from plg.semantics.language.independence import Mutual
from plg.semantics.language.statements import Claim, Target, mentioned
from plg.semantics.language.theory import Theory
from plg.semantics.language.worlds import cell_count
from plg.semantics.limits import EXTENSIONS

_DECLARED_KEPT = 32
_FEW_WORLDS = 128


@dataclass(frozen=True)
class Cluster:
    """Defaults that share atoms, directly or through hard statements. Clusters never conflict."""

    defaults: tuple[Candidate, ...]
    part: Part
    asked: bool  # the query is about it

    @property
    def narrow(self) -> bool:
        return are_narrow(self.part, self.defaults)


@dataclass
class Memory:
    """The declared defaults, and what is learnt of them from query to query."""

    declared: list[Candidate]
    consistent: dict[frozenset[Candidate], bool] = field(default_factory=dict)
    studied: dict[tuple[Part, frozenset[Candidate]], Declared] = field(default_factory=dict)


class ExtensionSearch:
    def __init__(
        self,
        target: Target,
        theory: Theory,
        parts: Parts,
        memory: Memory,
        budget: Budget,
    ) -> None:
        self._target, self._parts, self._memory = target, parts, memory
        self._settled, self._standing = memory.consistent, set(declared := memory.declared)
        self._comparing_work = SECOND
        self._comparisons: dict[frozenset[Candidate], Compared] = {}
        self._asked: dict[
            frozenset[Candidate], ExtensionQuestion
        ] = {}  # Each is known to have a model, or not.
        self._linked: dict[object, tuple[RandomVariable | int, ...]] = {}
        near = self.clusters(declared)[0]
        terms = inheriting_terms(target)
        self.inheritances = [inheritance_in(term, theory, near.part, near.defaults, budget) for term in terms]

        def logic_for(asked: Sequence[Formula], read: Sequence[Formula]) -> Implications:
            return Implications(parts.touching(variables_of([*asked, *read])), asked, budget)

        self.ranking = ranking(declared, self.inheritances, theory, logic_for, budget.check)
        self.conflicts: list[list[Candidate]] = []
        self.is_curtailed = False

    def curtailed(self) -> ExtensionSearch | None:
        """Return the search without the inheritance defaults that can come late, if there are any.

        Each true extension goes on from one of those that it finds.
        """
        above, narrower = self.ranking
        inherited = [default for default in above if default.inherited]
        late = {d for d in inherited if any(d not in above[o] for o in inherited if o is not d)}
        shorter = copy(self)
        shorter.ranking = Ranking({d: higher for d, higher in above.items() if d not in late}, narrower)
        shorter.conflicts, shorter.is_curtailed = [], True
        return shorter if any(not default.trivial for default in late) else None

    def without_questions(self) -> ExtensionSearch:
        """Return a copy that is worth keeping, since it lacks the arrays of the searches so far."""
        light = copy(self)
        light._asked = {}
        return light

    def clusters(self, defaults: Sequence[Candidate]) -> list[Cluster]:
        """The query's cluster comes first."""
        links = [self._links(each) for each in (None, *defaults)]
        return [
            Cluster(
                tuple(defaults[position - 1] for position in positions if position),
                self._parts.joined(frozenset(x for at in positions for x in links[at] if isinstance(x, int))),
                positions[0] == 0,
            )
            for positions in connected_parts(links)
        ]

    def _links(self, default: Candidate | None) -> tuple[RandomVariable | int, ...]:
        """Return the groups of hard statements, and the other variables, of a default or the query."""
        if (key := default and default.family) not in self._linked:
            joining: tuple[RandomVariable | int, ...] = ()
            if default and (reference := default.shown.reference_class):
                # Its other variables are the query's, so one of their links will do.
                scope, joining = reference.variables, self._links(None)[:1]
            else:
                scope = default.variables if default else mentioned(self._target)
            self._linked[key] = tuple(
                {*joining, *(min(self._parts.groups_of([v]), default=v) for v in scope)}
            )
        return self._linked[key]

    def asked_cluster(self, choice: Choice) -> Cluster:
        return self.clusters([default for default in choice.adopted if not default.trivial])[0]

    def _assumptions(self, cluster: Cluster) -> list[Mutual]:
        brought = [default for default in cluster.defaults if default not in self._standing]
        read = formulas_read(self._target) if cluster.asked else []
        for mutual in (mutual for default in brought for mutual in default.mutuals):
            read += [mutual.condition, *(event for (values,) in mutual.groups for event in values[1:])]
        standing = [default for default in cluster.defaults if default in self._standing]
        return [
            *meaning_of(standing, cluster.part, read),
            *(mutual for default in brought for mutual in default.mutuals),
            *(mutual for each in self.inheritances for mutual in each.differences(brought)),
        ]

    def _declared(self, cluster: Cluster) -> Declared:
        standing = [default for default in cluster.defaults if default in self._standing]
        if (key := (cluster.part, frozenset(standing))) not in (studied := self._memory.studied):
            if len(studied) >= _DECLARED_KEPT:
                del studied[next(iter(studied))]
            studied[key] = Declared(cluster.part, standing)
        return studied[key]

    def _comparison(self, cluster: Cluster, budget: Budget) -> Compared:
        """Return how the query's defaults fare beside the others of the cluster, which must be consistent."""
        from plg.prover.queries.mci.comparing import compared

        if (key := frozenset(cluster.defaults)) not in self._comparisons:
            brought = [default for default in cluster.defaults if default not in self._standing]
            conflict_in(declared := self._declared(cluster), budget)  # Its graph may have been forgotten.
            # Without a network's tables each range is a search, and on few worlds the whole is as easy.
            scope = {
                *chain(
                    *(mentioned(each.claim) for each in cluster.part.statements),
                    *(d.variables for d in cluster.defaults),
                )
            }
            is_small = not declared.graph and cell_count(tuple(scope)[:64]) <= _FEW_WORLDS
            allowed = budget.at_most(self._comparing_work) if is_small else budget
            self._comparisons[key] = compared(declared, self.inheritances, brought, self._parts, allowed)
            self._comparing_work *= not (is_small and allowed.exhausted)
        return self._comparisons[key]

    def _naive(self, cluster: Cluster) -> NaiveBayes | None:
        if not cluster.asked or len(self.inheritances) != 1:
            return None
        return naive_bayes(self.inheritances[0], cluster.defaults, cluster.part)

    def _without_idle(self, cluster: Cluster, budget: Budget) -> Cluster:
        idle = () if cluster.narrow or self._naive(cluster) else self._comparison(cluster, budget).idle
        return replace(cluster, defaults=tuple(d for d in cluster.defaults if d not in idle))

    def _whether_consistent(self, cluster: Cluster) -> ExtensionQuestion:
        """Return the question whether an open-minded model has the defaults, and gives the query a value."""
        target = self._target if cluster.asked else None
        return ExtensionQuestion(
            cluster.part,
            assumed=has_value(target) if isinstance(target, Claim) else (),
            coming=target if isinstance(target, Expression) else None,
            defaults=cluster.defaults,
            assumptions=partial(self._assumptions, cluster),
            compared=partial(self._comparison, cluster),
            cases=[each.alternatives(cluster.defaults) for each in self.inheritances if cluster.asked],
            naive=self._naive(cluster),
        )

    def question(self, cluster: Cluster, budget: Budget) -> ExtensionQuestion:
        """Return the query as a question about the open-minded models of an extension's cluster."""
        lean = self._without_idle(cluster, budget)
        whole = self._whether_consistent(cluster)
        question = replace(
            whole,
            target=self._target,
            assumed=(),
            coming=None,
            assumptions=partial(self._assumptions, lean),
            cases=(),
        )
        question.learn(Enclosure(exists=True))
        if question.expression and (earlier := self._asked.get(frozenset(lean.defaults))):
            question.problem, earlier.problem = earlier.problem, None
        return question

    def _plainly_conflict(self, defaults: list[Candidate], budget: Budget) -> bool:
        """Whether the stated intervals alone keep these apart, which takes no search to see."""
        for question in map(self._whether_consistent, self.clusters(defaults)):
            part, assumed = question.part, question.conditions()
            program, _ = program_of(part.nonlinear, part.background, assumed, question.coming, budget.check)
            if Region(program).empty:
                return True
        return False

    def _is_consistent(self, cluster: Cluster, budget: Budget) -> bool:
        key = frozenset(cluster.defaults)
        if not key and not cluster.part.nonlinear:
            return True
        settled = (
            {k: bool(q.known.exists) for k, q in self._asked.items()} if cluster.asked else self._settled
        )
        if key in settled:
            return settled[key]
        if any(consistent and key <= known for known, consistent in settled.items()):
            return True
        found = solve(question := self._whether_consistent(cluster), budget)
        if found.exists is None:
            raise Undecided.whether(cluster.defaults, found.reasons)
        if cluster.asked:
            self._asked[key], question.problem = question, question.problem if found.exists else None
        settled[key] = found.exists
        return found.exists

    def has_model(self, cluster: Cluster, budget: Budget) -> bool | None:
        """Whether just these defaults can hold, beside any part at all. Nothing is remembered."""
        return solve(self._whether_consistent(cluster), budget).exists

    def _refuted(self, defaults: list[Candidate], budget: Budget) -> bool:
        with suppress(Undecided):
            clusters = self.clusters(self.ranking.with_narrower(defaults))
            return not all(self._is_consistent(cluster, budget) for cluster in clusters)
        return False

    def _conflicts_in(self, choice: Choice, budget: Budget) -> list[list[Candidate]]:
        for cluster in self.clusters([default for default in choice.adopted if not default.trivial]):
            if naive := self._naive(cluster):
                found = self._among_inherited(cluster, naive, budget)
            elif cluster.narrow:
                found = [self._searched(cluster, [], budget)]
            else:
                found = self._in_wide(cluster, budget)
            if any(found):
                return found
        return []

    def _among_inherited(self, cluster: Cluster, naive: NaiveBayes, budget: Budget) -> list[list[Candidate]]:
        """Return conflicts that keep the standing defaults, which are known to be consistent."""
        if self._is_consistent(cluster, budget):
            return []
        kept = [default for default in cluster.defaults if default in self._standing]
        others = [default for default in cluster.defaults if default not in self._standing]

        def fail(some: list[Candidate]) -> bool:
            return self._refuted([*kept, *some], budget.optional())

        # Each piece of evidence brings a class that mostly fails alone, and one pass finds them all.
        narrower, alone = self.ranking.narrower, dict[Candidate, None]()
        sure = naive.failing_alone()
        for default in others:
            is_due = alone.keys().isdisjoint(narrower.get(default, ()))
            if is_due and (default.shown.reference_class in sure or fail([default])):
                alone[default] = None
        return [[*kept, default] for default in alone] or [[*kept, *minimal_conflict(others, fail)]]

    def _in_wide(self, cluster: Cluster, budget: Budget) -> list[list[Candidate]]:
        """A conflict with the query's defaults is put down to all the others, to spare a search for each."""
        declared = self._declared(cluster)
        if (conflict := conflict_in(declared, budget)) or not cluster.asked:
            return [conflict]
        found = self._comparison(cluster, budget)
        if found.conflicts or found.terms is not None:
            return [[*declared.defaults, *conflict] for conflict in found.conflicts]
        return [self._searched(self._without_idle(cluster, budget), declared.defaults, budget)]

    def _searched(self, cluster: Cluster, kept: list[Candidate], budget: Budget) -> list[Candidate]:
        """Return a conflict, if there is one, that is minimal but for the defaults that are `kept` in it."""
        defaults = list(cluster.defaults)

        def shrunk(conflicts: Callable[[list[Candidate]], bool]) -> list[Candidate]:
            others = [default for default in defaults if default not in kept]
            return [*kept, *minimal_conflict(others, lambda some: conflicts([*kept, *some]))]

        def whole(turn: Budget) -> Iterator[list[Candidate] | None]:
            yield [] if self._is_consistent(cluster, turn) else None

        def smaller(turn: Budget) -> Iterator[list[Candidate] | None]:
            conflict = shrunk(lambda some: self._refuted(some, turn.optional()))
            if 0 < len(conflict) < len(defaults) and self._refuted(conflict, turn.optional()):
                yield conflict

        if defaults and frozenset(defaults) not in self._settled and self._plainly_conflict(defaults, budget):
            return shrunk(lambda some: self._plainly_conflict(some, budget))
        # A smaller set may be easier to refute than the whole.
        with closing(side_by_side([whole, smaller], budget, (LIKELY, UNLIKELY))) as findings:
            if (conflict := next(findings)) is not None:
                return conflict
        if cluster.part.nonlinear and not self._is_consistent(Cluster((), cluster.part, True), budget):
            raise Undecided.without_largest_support()
        # A conflict that is not minimal changes no extension, so shrinking it gets little work.
        return shrunk(lambda some: self._refuted(some, budget.at_most(SECOND)))

    def extensions(self, budget: Budget) -> list[Choice]:
        while True:
            found = []
            for choice in choices(self.ranking, self.conflicts, budget.check):
                if fresh := self._conflicts_in(choice, budget):
                    self.conflicts += fresh
                    break
                found.append(choice)
                if len(found) > EXTENSIONS:
                    raise Undecided(
                        f"there are more than {EXTENSIONS:,} extensions; `prefer` can settle some conflicts"
                    )
            else:
                return found
