"""Questions about the open-minded models of a part in which some defaults hold."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import TYPE_CHECKING, ClassVar, NamedTuple

from plg.prover.budget import Budget
from plg.prover.core.enclosure import Enclosure
from plg.prover.core.parts import Part
from plg.prover.core.questions import Ask, Question, answered
from plg.prover.methods.defaults.evidence import meaning_of
from plg.prover.methods.defaults.naive_bayes import NaiveBayes
from plg.semantics.defaults.candidates import Candidate, is_narrow, merged
from plg.semantics.language.expressions import Expression, Probability, probabilities
from plg.semantics.language.formulas import Formula
from plg.semantics.language.independence import Mutual
from plg.semantics.language.statements import Claim, Comparison, Default, Network, Statement, expressions_in

if TYPE_CHECKING:
    from plg.prover.methods.defaults.graphical import Graphical
    from plg.prover.methods.nonlinear.problem import Problem


def is_narrow_part(part: Part) -> bool:
    return all(is_narrow(statement.claim) for statement in part.nonlinear)


def are_narrow(part: Part, defaults: Sequence[Candidate]) -> bool:
    """A default network is never taken as narrow, since its tables answer sooner than its worlds."""
    sources = (default.shown.source.claim for default in defaults if default.shown.source)
    has_network = any(isinstance(each, Default) and isinstance(each.claim, Network) for each in sources)
    return is_narrow_part(part) and not has_network and all(default.narrow for default in defaults)


@dataclass(eq=False)
class Declared:
    """A part with some declared defaults, and what has been learnt of them apart from any query."""

    part: Part
    defaults: list[Candidate]
    graph: Graphical | None = None  # This is set once it has given an open-minded model.
    conflict: list[Candidate] | None = None  # This is empty if the defaults can all hold.
    # These are the ways to meet each independence, and the graph with each set of them, if it has a model.
    ways: dict[tuple[Formula, Formula, Formula], list[Comparison]] = field(default_factory=dict)
    cases: dict[frozenset[Comparison], Graphical | None] = field(default_factory=dict)
    _ranges: dict[Expression, Enclosure] = field(default_factory=dict)

    def question(self, expression: Expression | None = None) -> DeclaredQuestion:
        """Return the question whether the defaults can hold or, if they can, about an expression's range."""
        return DeclaredQuestion(self.part, expression, defaults=self.defaults, declared=self)

    def range(self, expression: Expression, budget: Budget, ask: Ask) -> Enclosure:
        if not (found := self._ranges.get(expression)):
            found = answered(ask, self.question(expression), budget)
            self._ranges |= {expression: found} if found.tight and not budget.exhausted else {}
        return found


class NetworkCase(NamedTuple):
    graph: Graphical
    equations: tuple[Comparison, ...]  # These are its side statements.


@dataclass
class Compared:
    """How the defaults that a query brings fare beside the declared ones."""

    declared: Declared
    conflicts: list[list[Candidate]] = field(default_factory=list)  # Each conflicts with the declared ones.
    idle: set[Candidate] = field(default_factory=set)  # They hold, given the others that are adopted.
    # This is how the adopted defaults let each term be read. It is None unless all that they say is known.
    terms: dict[Probability, Probability] | None = None
    # What else they say is in side statements, with a network for each way to meet them.
    graphs: list[NetworkCase] = field(default_factory=list)
    equal: dict[Probability, list[Probability]] = field(default_factory=dict)  # The plainest comes first.


@dataclass(eq=False)
class OpenMindedQuestion(Question):
    under: ClassVar[str] = "mci"

    _: KW_ONLY
    defaults: Sequence[Candidate]
    coming: Expression | None = None  # Only models that give it a value count, and its range is asked next.
    problem: Problem | None = field(default=None, init=False)  # The search leaves it here, with its model.

    def meaning(self) -> list[Mutual]:
        """Return what the defaults say, as far as the target can tell."""
        terms = probabilities(*expressions_in(self.target)) if self.target else ()
        return meaning_of(
            self.defaults, self.part, [f for term in terms for f in (term.event, term.condition)]
        )

    def conditions(self) -> list[Claim | Mutual]:
        """Return all that a model must meet beside the part."""
        return [*self.meaning(), *self.assumed]

    @property
    def premises(self) -> Sequence[Statement]:
        shown = [default.shown for default in merged(self.defaults)]
        return [*self.part.statements, *(replace(s.source, claim=s.claim) for s in shown if s.source)]

    @property
    def is_narrow(self) -> bool:
        return are_narrow(self.part, self.defaults)


@dataclass(eq=False, kw_only=True)
class DeclaredQuestion(OpenMindedQuestion):
    declared: Declared


@dataclass(eq=False, kw_only=True)
class ExtensionQuestion(OpenMindedQuestion):
    """Its defaults include those that one query brings."""

    assumptions: Callable[[], list[Mutual]]
    compared: Callable[[Budget], Compared]
    cases: Sequence[Sequence[Mutual]] = ()  # Every model meets one case of each list.
    naive: NaiveBayes | None = None  # This is the extension, where it is a naive Bayes model.

    def meaning(self) -> list[Mutual]:
        return self.assumptions()
