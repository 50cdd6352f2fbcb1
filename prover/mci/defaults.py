"""The defaults that a theory declares."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from plg.prover.parts import Part
from plg.semantics.answers import Presumption
from plg.semantics.formulas import TRUE, Atom, Not, Scope, conjoin, negate
from plg.semantics.independence import Mutual, event_group, mutuals
from plg.semantics.limits import NARROW_VALUES
from plg.semantics.markov import markov_statements
from plg.semantics.notation import claim_text, event_text, formula_text
from plg.semantics.statements import (
    Claim,
    Default,
    Evidential,
    Independence,
    Network,
    SetIndependence,
    Statement,
    mentioned,
)
from plg.semantics.theory import Theory
from plg.semantics.worlds import cell_count

_MOST_NAMED = 3


class Undecided(Exception):
    """The extensions are not known, for the reason given."""

    @staticmethod
    def whether(defaults: Sequence[Candidate], reason: str) -> Undecided:
        return Undecided(
            f"it is not settled whether {names(defaults) or 'the hard statements'} can hold "
            f"{'together' if len(defaults) != 1 else 'with the hard statements'} ({reason})"
        )

    @staticmethod
    def without_largest_support() -> Undecided:
        return Undecided("the hard statements have no one largest set of possible worlds")


@dataclass(frozen=True, eq=False)
class Candidate:
    """A default that an extension may adopt."""

    shown: Presumption
    meaning: tuple[Mutual, ...] | None = None  # where it is not just that of the shown claim
    evidential: Evidential | None = None  # set where it holds one piece of evidence apart from the others

    @cached_property
    def mutuals(self) -> tuple[Mutual, ...]:
        return tuple(mutuals(self.shown.claim)) if self.meaning is None else self.meaning

    @cached_property
    def variables(self) -> Scope:
        return mentioned(self.shown.claim)

    @property
    def inherited(self) -> bool:
        return self.shown.reference_class is not None

    @property
    def trivial(self) -> bool:
        return self.meaning == ()

    @cached_property
    def narrow(self) -> bool:
        if self.meaning is None:
            return _is_narrow(self.shown.claim)
        return not self.evidential or len(self.evidential.evidence) < 3


def is_narrow_part(part: Part) -> bool:
    return all(_is_narrow(statement.claim) for statement in part.nonlinear)


def _is_narrow(claim: Claim) -> bool:
    """Whether an independence has so few joint values that branch and prune takes it with ease."""
    if isinstance(claim, Independence):
        return bool(2 ** len(claim.events) <= NARROW_VALUES)
    return not isinstance(claim, SetIndependence | Network) or cell_count(mentioned(claim)) <= NARROW_VALUES


def names(defaults: Iterable[Candidate]) -> str:
    """A few by name. Many from one statement are counted."""
    groups: dict[object, list[Presumption]] = {}
    for default in defaults:
        groups.setdefault(id(default.shown.source or default), []).append(default.shown)
    found = []
    for group in groups.values():
        source = group[0].source
        place = source and (source.label or (source.span and f"line {source.span.line}"))
        if len(group) > _MOST_NAMED and place:
            found.append(f"{len(group)} defaults of {place}")
        else:
            found += ["the overall rate" if shown.reference_class == TRUE else shown.name for shown in group]
    if len(found) > _MOST_NAMED:
        found[_MOST_NAMED - 1 :] = [f"{len(found) - _MOST_NAMED + 1} more"]
    return " and ".join(found)


def declared_defaults(theory: Theory) -> list[Candidate]:
    found: list[Candidate] = []
    for statement in theory.statements:
        claim = statement.claim.claim if isinstance(statement.claim, Default) else None
        if isinstance(claim, Evidential):
            found += _evidential(claim, statement, theory)
        elif isinstance(claim, Network):
            found += [Candidate(declared(part, statement, theory, True)) for part in markov_statements(claim)]
        elif claim:
            found.append(Candidate(declared(claim, statement, theory, statement.generated)))
    return found


def declared(
    claim: Claim, statement: Statement, theory: Theory, one_of_several: bool, text: str = ""
) -> Presumption:
    text = text or claim_text(claim, theory.names)
    name = (
        text if not statement.label else f"{statement.label}: {text}" if one_of_several else statement.label
    )
    return Presumption(claim, name, source=statement)


def _evidential(claim: Evidential, statement: Statement, theory: Theory) -> Iterator[Candidate]:
    """Braces take only atoms, so for other evidence the claim is one joint value, and the name says all."""
    atoms = [event.operand if isinstance(event, Not) else event for event in claim.evidence]
    scope = tuple(atom for atom in atoms if isinstance(atom, Atom))
    groups = [event_group(event)[0] for event in claim.evidence]
    texts = [formula_text(event, theory.names) for event in claim.evidence]
    distinct = (
        claim.evidence if len(groups) > 2 else claim.evidence[:-1]
    )  # of two, each says what the other does
    for place, one in enumerate(distinct):
        for condition in (claim.hypothesis, negate(claim.hypothesis)):
            if len(scope) == len(atoms):
                whole = SetIndependence(((scope[place],), _without(scope, place)), (), condition)
                shown = declared(whole, statement, theory, True)
            else:
                others, given = ", ".join(_without(texts, place)), event_text(condition, theory.names)
                part = Independence((one, conjoin(*_without(claim.evidence, place))), condition)
                text = f"indep({{{texts[place]}}}, {{{others}}} | {given})"
                shown = declared(part, statement, theory, True, text)
            yield Candidate(shown, (Mutual(((groups[place],), _without(groups, place)), condition),), claim)


def _without[T](items: Sequence[T], place: int) -> tuple[T, ...]:
    return (*items[:place], *items[place + 1 :])
