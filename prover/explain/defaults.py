"""A query's MCI defaults are listed for reports: each once, over all the extensions, and by priority."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from plg.prover.budget import Budget
from plg.prover.engine import Prover
from plg.prover.explain.tuning import CLASSES_BOUNDED, SHRINKING_WORK, STEP_WORK
from plg.semantics.encoding.background import conjunct_set
from plg.semantics.errors import InputError
from plg.semantics.evidence.answers import Answer, DefaultStatus, Extension
from plg.semantics.language.affine import stated_interval
from plg.semantics.language.expressions import Probability
from plg.semantics.language.formulas import negate
from plg.semantics.language.statements import (
    Independence,
    Query,
    SetIndependence,
    Statement,
)
from plg.semantics.language.theory import Theory


def default_key(default: DefaultStatus) -> object:
    """Defaults that read the same share a key, as does an independence that is declared both ways round."""
    claim = default.claim
    if isinstance(claim, SetIndependence):
        return frozenset(claim.groups), claim.given, claim.condition, default.source
    return claim, default.name


def defaults_of(
    extensions: tuple[Extension, ...], trivial: bool = False
) -> list[tuple[DefaultStatus, tuple[int, ...]]]:
    """List each default, and the extensions that adopt it. Those that say nothing need `trivial`."""
    found: dict[object, tuple[DefaultStatus, set[int]]] = {}
    for number, extension in enumerate(extensions, 1):
        for default in extension.adopted:
            found.setdefault(default_key(default), (default, set()))[1].add(number)
        for default in extension.blocked:
            found.setdefault(default_key(default), (default, set()))
    return [(each, tuple(sorted(numbers))) for each, numbers in found.values() if trivial or not each.trivial]


def outranking(
    defaults: Sequence[DefaultStatus], priorities: Iterable[tuple[DefaultStatus, DefaultStatus]]
) -> list[tuple[int, int]]:
    """List pairs of places in `defaults`, of which the first outranks the second."""
    places = {default_key(default): place for place, default in enumerate(defaults)}
    keys = ((default_key(high), default_key(low)) for high, low in priorities)
    pairs = {(places[high], places[low]) for high, low in keys if high in places and low in places}
    # Two defaults that read the same are shown as one, and their ranks may differ.
    return sorted(pair for pair in pairs if pair[::-1] not in pairs)


class RankedDefault(NamedTuple):
    level: int  # the length of the longest chain of priorities down to it
    default: DefaultStatus
    term: Probability | None  # the event in its reference class, for an inheritance default
    known: Statement | Answer | None  # the statement of that term, or else its hard bounds


def ranked_defaults(answer: Answer, prover: Prover, budget: Budget) -> list[RankedDefault]:
    stated = _stated_terms(prover.numbers)

    def source(term: Probability | None) -> Statement | None:
        return stated.get((term.event, conjunct_set(term.condition))) if term else None

    # The query's own class holds trivially, but where it has a stated value that is the point.
    met = defaults_of(answer.extensions, trivial=True)
    defaults = [default for default, _ in met if not default.trivial or source(_class_term(default))]
    priorities = []
    with suppress(InputError):  # out of time: they are then shown in the order in which they were taken
        priorities = prover.priorities(answer.query, budget.at_most(STEP_WORK))
    levels, ranked = _levels(len(defaults), outranking(defaults, priorities)), list[RankedDefault]()
    for level, default in sorted(zip(levels, defaults, strict=True), key=lambda pair: pair[0]):
        term = _class_term(default)
        known: Statement | Answer | None = source(term)
        if term and not known and len(ranked) < CLASSES_BOUNDED:
            known = prover.answer(Query(term), "hard", budget.at_most(STEP_WORK))
        ranked.append(RankedDefault(level, default, term, known))
    return ranked


def blamed(answer: Answer, prover: Prover, budget: Budget) -> Answer:
    is_blocked = any(extension.blocked for extension in answer.extensions)
    return prover.with_least_reasons(answer, budget, SHRINKING_WORK) if is_blocked else answer


def _class_term(default: DefaultStatus) -> Probability | None:
    if default.reference_class is None or not isinstance(default.claim, Independence):
        return None
    return Probability(default.claim.events[0], default.reference_class)


def _levels(count: int, pairs: list[tuple[int, int]]) -> list[int]:
    """Find the length of the longest chain down to each default. The order is transitive."""
    above: list[list[int]] = [[] for _ in range(count)]
    for high, low in pairs:
        above[low].append(high)
    levels = [1] * count
    for place in sorted(range(count), key=lambda place: len(above[place])):
        levels[place] = 1 + max([levels[high] for high in above[place]], default=0)
    return levels


def _stated_terms(theory: Theory) -> dict[object, Statement]:
    found: dict[object, Statement] = {}
    for statement in theory.statements:
        if stated := stated_interval(statement.claim):
            for event in (stated.term.event, negate(stated.term.event)):
                found.setdefault((event, conjunct_set(stated.term.condition)), statement)
    return found
