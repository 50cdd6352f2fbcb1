"""The defaults that a theory declares."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from plg.semantics.encoding.components import connected_parts
from plg.semantics.encoding.separation import IndependenceClaim
from plg.semantics.errors import GaveUp
from plg.semantics.evidence.answers import DefaultStatus
from plg.semantics.language.expressions import Probability
from plg.semantics.language.formulas import (
    TRUE,
    Atom,
    Formula,
    Not,
    Scope,
    Variable,
    conjoin,
    event_text,
)
from plg.semantics.language.independence import Mutual, mutuals, partition_of
from plg.semantics.language.markov import markov_statements
from plg.semantics.language.statements import (
    Claim,
    Default,
    Evidential,
    Independence,
    Network,
    SetIndependence,
    Statement,
    claim_text,
    mentioned,
    piece_text,
)
from plg.semantics.language.theory import Theory
from plg.semantics.language.worlds import cell_count
from plg.semantics.limits import NARROW_VALUES

_MOST_NAMED = 3
_LONGEST_NAME = 70


class Undecided(GaveUp):
    """The extensions are not known, for the reason given."""

    @staticmethod
    def whether(defaults: Sequence[Candidate], reasons: Sequence[str]) -> Undecided:
        reason = "; ".join(reasons)
        return Undecided(
            f"it is not settled whether {names(defaults) or 'the hard statements'} can hold "
            f"{'together' if len(defaults) != 1 else 'with the hard statements'}"
            + f": {reason}"
            * bool(reason)
        )

    @staticmethod
    def without_largest_support() -> Undecided:
        return Undecided("the hard statements have no one largest set of possible worlds")


@dataclass(frozen=True, eq=False)
class Candidate:
    """A default that an extension may adopt."""

    shown: DefaultStatus
    meaning: tuple[Mutual, ...] | None = None  # where it is not just that of the shown claim
    evidential: Evidential | None = None  # set where it holds one piece of evidence apart from the others
    members: frozenset[int] = frozenset()  # the places in a mutual independence that it holds apart

    @cached_property
    def mutuals(self) -> tuple[Mutual, ...]:
        return tuple(mutuals(self.shown.claim)) if self.meaning is None else self.meaning

    @cached_property
    def variables(self) -> Scope:
        return mentioned(self.shown.claim)

    @property
    def family(self) -> object:
        """Defaults with the same family mention the same variables, which are then read only once."""
        is_share = (self.evidential or self.members) and isinstance(self.shown.claim, SetIndependence)
        return id(self.shown.source) if is_share else self

    @property
    def is_as_shown(self) -> bool:
        """Whether the shown claim says all that the default does."""
        return self.meaning is None or isinstance(self.shown.claim, SetIndependence)

    @property
    def inherited(self) -> bool:
        return self.shown.reference_class is not None

    @cached_property
    def trivial(self) -> bool:
        return self.meaning == ()

    @cached_property
    def narrow(self) -> bool:
        if self.members:
            return is_narrow(_stated(self))
        if self.meaning is None or (self.evidential and not self.evidential.is_of_events):
            return is_narrow(self.shown.claim)
        return not self.evidential or len(self.evidential.evidence) < 3


def is_narrow(claim: Claim) -> bool:
    """Whether an independence has so few joint values that branch and prune takes it with ease."""
    if isinstance(claim, Independence):
        return bool(2 ** len(claim.events) <= NARROW_VALUES)
    return not isinstance(claim, SetIndependence | Network) or cell_count(mentioned(claim)) <= NARROW_VALUES


def names(defaults: Iterable[Candidate], with_terms: bool = False) -> str:
    """Name a few, and count many from one statement. A class needs its term where a query has several."""
    groups: dict[object, list[DefaultStatus]] = {}
    for default in defaults:
        groups.setdefault(id(default.shown.source or default), []).append(default.shown)
    found = []
    for group in groups.values():
        source = group[0].source
        place = source and (source.label or (source.span and f"line {source.span.line}"))
        if place and (len(group) > _MOST_NAMED or any(len(each.name) > _LONGEST_NAME for each in group)):
            found.append(f"{len(group)} defaults of {place}" if len(group) > 1 else f"a default of {place}")
        else:
            found += [_name(shown, with_terms) for shown in group]
    return listed(found)


def _name(shown: DefaultStatus, with_term: bool) -> str:
    name = "the overall rate" if shown.reference_class == TRUE else shown.name
    if with_term and shown.reference_class and isinstance(shown.claim, Independence):
        return f"{name} for {Probability(*shown.claim.events)}"
    return name


def listed(items: Sequence[str], most: int = _MOST_NAMED) -> str:
    if len(items) > most:
        items = [*items[: most - 1], f"{len(items) - most + 1} more"]
    return " and ".join(filter(None, (", ".join(items[:-1]), *items[-1:])))


def declared_defaults(theory: Theory, hard: Sequence[Statement]) -> list[Candidate]:
    found: list[Candidate] = []
    for statement in theory.statements:
        claim = statement.claim.claim if isinstance(statement.claim, Default) else None
        if isinstance(claim, Evidential):
            found += _evidential(claim, statement, theory)
        elif isinstance(claim, Network):
            found += [Candidate(declared(part, statement, theory, True)) for part in markov_statements(claim)]
        elif claim and len(_members(claim)) > 2:
            found += _mutual(claim, statement, theory, hard)
        elif claim:
            found.append(Candidate(declared(claim, statement, theory, statement.generated)))
    return found


def declared(
    claim: Claim, statement: Statement, theory: Theory, one_of_several: bool, text: str = ""
) -> DefaultStatus:
    text = text or claim_text(claim, theory.names)
    name = (
        text if not statement.label else f"{statement.label}: {text}" if one_of_several else statement.label
    )
    return DefaultStatus(claim, name, source=statement)


def _evidential(claim: Evidential, statement: Statement, theory: Theory) -> Iterator[Candidate]:
    count, groups = len(claim.evidence), tuple(map(partition_of, claim.evidence))
    variables = _as_variables(claim.evidence)
    conditions = partition_of(claim.hypothesis)[:: 1 if isinstance(claim.hypothesis, Variable) else -1]
    for place in range(count if count > 2 else count - 1):  # of two, each says what the other does
        for condition in conditions:
            if variables:
                halves = variables[place : place + 1], _without(variables, place)
                apart = _named(SetIndependence(halves, (), condition), count > _MOST_NAMED, statement, theory)
            else:
                blocks = [[place], _without(range(count), place)]
                apart = _pieces_apart(claim.evidence, condition, blocks, statement, theory)
            meaning = Mutual(((groups[place],), _without(groups, place)), condition)
            yield Candidate(apart.shown, (meaning,), claim)


def _mutual(
    claim: IndependenceClaim, statement: Statement, theory: Theory, hard: Sequence[Statement]
) -> Iterator[Candidate]:
    """Yield a default for each member, and for each set of members that the hard statements link."""
    scopes = [member.variables if isinstance(member, Formula) else member for member in _members(claim)]
    count = len(scopes)
    # Statements under the default's own condition all mention it, and that links nothing.
    given = set(mentioned(claim)).difference(*scopes)
    links = [[v for v in mentioned(each.claim) if v not in given] for each in hard]
    sets = [{place for place in group if place < count} for group in connected_parts([*scopes, *links])]
    linked = [places for places in sets if 1 < len(places) < count - 1]
    if len(linked) == 2 and sum(map(len, linked)) == count:
        del linked[1]  # it says what the first does
    for places in [*({place} for place in range(count)), *linked]:
        blocks = [sorted(places), [place for place in range(count) if place not in places]]
        yield replace(_apart(claim, blocks, statement, theory), members=frozenset(places))


def merged(defaults: Sequence[Candidate]) -> list[Candidate]:
    """Return defaults that say the same, with those from one mutual independence made one again.

    Nested or disjoint sets are each independent of the rest just when the blocks that they cut out are
    mutually independent.
    """
    found, shares = [], dict[int, list[Candidate]]()
    for default in defaults:
        if default.members:
            shares.setdefault(id(default.shown.source), []).append(default)
        else:
            found.append(default)
    for group in shares.values():
        claim, statement = _stated(group[0]), group[0].shown.source
        assert statement is not None
        count, least = len(_members(claim)), dict[int, frozenset[int]]()
        for default in sorted(group, key=lambda default: -len(default.members)):
            least |= dict.fromkeys(default.members, default.members)
        blocks: dict[frozenset[int] | None, list[int]] = {}
        for place in range(count):
            blocks.setdefault(least.get(place), []).append(place)
        if len(blocks) == count:
            found.append(Candidate(declared(claim, statement, Theory(), False)))
        else:
            found.append(_apart(claim, list(blocks.values()), statement, Theory()))
    return found


def _stated(default: Candidate) -> IndependenceClaim:
    claim = default.shown.source and default.shown.source.claim
    assert isinstance(claim, Default) and isinstance(claim.claim, IndependenceClaim)
    return claim.claim


def _members(claim: IndependenceClaim) -> Sequence[Formula | Scope]:
    return claim.events if isinstance(claim, Independence) else claim.groups


def _apart(
    whole: IndependenceClaim, blocks: Sequence[Sequence[int]], statement: Statement, theory: Theory
) -> Candidate:
    """Return the default that some blocks of an independence's members are independent of each other."""
    if isinstance(whole, Independence):
        return _pieces_apart(whole.events, whole.condition, blocks, statement, theory)
    joined = tuple(tuple([v for place in block for v in whole.groups[place]]) for block in blocks)
    return _named(replace(whole, groups=joined), _is_long(blocks), statement, theory)


def _named(claim: SetIndependence, is_long: bool, statement: Statement, theory: Theory) -> Candidate:
    text = ""
    if is_long:
        head = claim_text(SetIndependence(claim.groups[:1], (), TRUE)).removesuffix(")")
        tail = claim_text(replace(claim, groups=claim.groups[:1]), theory.names).removeprefix(head)
        text = f"{head}, the rest{tail}"
    return Candidate(declared(claim, statement, theory, True, text))


def _as_variables(pieces: Sequence[Formula | Variable]) -> Scope:
    """Return the pieces' variables, or none unless each piece is a whole variable."""
    bare = [piece.operand if isinstance(piece, Not) else piece for piece in pieces]
    variables = tuple([piece for piece in bare if isinstance(piece, Atom | Variable)])
    return variables if len(variables) == len(pieces) else ()


def _pieces_apart(
    pieces: Sequence[Formula | Variable],
    condition: Formula,
    blocks: Sequence[Sequence[int]],
    statement: Statement,
    theory: Theory,
) -> Candidate:
    """Braces take only variables, so for other events the claim is one joint value, and the name says all."""
    if variables := _as_variables(pieces):
        return _apart(SetIndependence(tuple(zip(variables)), (), condition), blocks, statement, theory)
    members = [[pieces[place] for place in block] for block in blocks]
    braces = [", ".join(piece_text(piece, theory.names) for piece in block) for block in members]
    given = f" | {event_text(condition, theory.names)}" * (condition != TRUE)
    named = [f"{{{braces[0]}}}", "the rest"] if _is_long(blocks) else [f"{{{each}}}" for each in braces]
    text = f"indep({', '.join(named)}{given})"
    groups = tuple(tuple(map(partition_of, block)) for block in members)
    claim = Independence(tuple(conjoin(*(each[-1] for each in group)) for group in groups), condition)
    return Candidate(declared(claim, statement, theory, True, text), (Mutual(groups, condition),))


def _is_long(blocks: Sequence[Sequence[int]]) -> bool:
    """The second of two blocks is all the other members, which are not listed if they are many."""
    return len(blocks) == 2 and len(blocks[1]) >= _MOST_NAMED


def _without[T](items: Sequence[T], place: int) -> tuple[T, ...]:
    return (*items[:place], *items[place + 1 :])
