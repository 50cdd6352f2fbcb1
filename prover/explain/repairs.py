"""This module looks for the smallest widening that mends an inconsistent theory.

Take one statement out of a minimal clash, and the rest have models. The range that they leave to its own
term shows how far it is out, and that is the least it could be widened. So the likeliest statement is set
aside, with one more for each clash that remains, and each is put back just wide enough for all the others.
Other first choices are tried while they might cost less. No repair is offered that has not been checked.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import ROUND_CEILING, Context
from fractions import Fraction
from itertools import chain, filterfalse
from typing import NamedTuple

from plg.prover.budget import SECOND, Budget
from plg.prover.engine import Prover
from plg.prover.explain.bets import constraints_of
from plg.prover.explain.links import Link, against_number, links_in
from plg.semantics.checker.claims import RELATIONS
from plg.semantics.evidence.answers import Answer, Consistency
from plg.semantics.evidence.proof_file import as_fact
from plg.semantics.evidence.proofs import Exclusion, Refutation
from plg.semantics.language.affine import ONE, ZERO, stated_interval
from plg.semantics.language.expressions import Expression, Negation, Number, Probability, Sum
from plg.semantics.language.hard import hard_forms, hard_statements
from plg.semantics.language.statements import (
    Claim,
    Comparison,
    Default,
    Independence,
    Network,
    Query,
    Relation,
    Rule,
    SetIndependence,
    Statement,
    mentioned,
    mirrored,
)
from plg.semantics.language.theory import Theory

CANDIDATES = 12  # statements of one clash that are measured
MEASURING_WORK = 3 * SECOND  # for each step in measuring a statement against its clash
RESTORING_WORK = 15 * SECOND  # for each step in putting a statement back into the whole theory
ROUNDS = 50  # statements that one repair may set aside
SHORT_DENOMINATOR = 10**4  # a longer fraction is rounded to a decimal
ROUNDING = Fraction(1, 100)  # of the widening, that rounding may add


@dataclass(frozen=True)
class Shortfall:
    """The rest of a clash keeps `subject` at or beyond `reach`, `gap` past what one statement allows."""

    statement: Statement
    subject: Expression
    above: bool  # the others hold it above the statement's range
    reach: Fraction
    gap: Fraction
    exact: bool
    strictly: bool = False  # they keep it from `reach` itself

    @property
    def relation(self) -> str:
        return "<>"[self.above] + "=" * (not self.strictly)


@dataclass(frozen=True)
class Edit:
    position: int  # of the statement in the theory
    statement: Statement
    claims: tuple[Claim, ...]  # to stand in its place; none, to take it out
    widening: Fraction | None  # None where it is taken out or made a default


@dataclass(frozen=True)
class Repair:
    shortfalls: tuple[Shortfall, ...] = ()  # of the first clash, the least first
    edits: tuple[Edit, ...] = ()  # none if no repair was found
    thorough: bool = False  # no one statement can mend the theory by a smaller widening

    @property
    def goes_further(self) -> bool:
        """This says whether the theory's other clashes took more than the first one needs."""
        least = self.shortfalls[0].gap if self.shortfalls else ZERO
        return len(self.edits) > 1 or 0 < least * (1 + ROUNDING) < _cost(self.edits)[1]


class _Widening(NamedTuple):
    shortfall: Shortfall
    claims: tuple[Claim, ...]
    amount: Fraction


def repair(theory: Theory, found: Consistency, budget: Budget) -> Repair:
    """`found` is the theory's own verdict, with its clash."""
    search = _RepairSearch(theory, budget)
    options, thorough = search.options(found), len(found.clash) <= CANDIDATES
    choices = [(option.shortfall.statement, option.shortfall.gap) for option in options]
    best: tuple[Edit, ...] = ()
    for first, least in choices or [(_given_up(found.clash)[0], ZERO)]:
        if best and _cost(best)[:2] <= (0, least):
            break
        if edits := search.mended(first):
            best = min(best, edits, key=_cost) if best else edits
        thorough &= bool(edits)
    thorough &= not any(step.exhausted for step in search.steps)
    return Repair(tuple([option.shortfall for option in options]), best, thorough)


def _cost(edits: Sequence[Edit]) -> tuple[int, Fraction, int]:
    widenings = [edit.widening for edit in edits]
    return widenings.count(None), sum(filter(None, widenings), ZERO), len(widenings)


def edited(theory: Theory, edits: Iterable[Edit]) -> Theory:
    changes = {edit.position: replacements(edit) for edit in edits}
    statements = (changes.get(position, [each]) for position, each in enumerate(theory.statements))
    return replace(theory, statements=tuple(chain.from_iterable(statements)))


class _RepairSearch:
    def __init__(self, theory: Theory, budget: Budget) -> None:
        self._theory, self._budget, self._prover = theory, budget, Prover(theory)
        self.steps = [budget]  # if one of these is exhausted, a statement may have gone unmeasured
        forms = hard_forms(theory)
        self._measured: dict[tuple[Statement, frozenset[Statement]], _Widening] = {}
        self._positions: dict[object, int] = {}
        for position, statement in enumerate(theory.statements):
            form = forms.get(position, statement)
            for each in (statement, form, as_fact(form)):
                self._positions.setdefault((each, statement.span), position)

    def _position(self, statement: Statement) -> int:
        return self._positions[statement, statement.span]

    def _with(self, edits: dict[int, Edit]) -> Prover:
        self._prover = Prover(edited(self._theory, edits.values()))
        return self._prover

    def _measuring(self) -> Budget:
        self.steps.append(self._budget.at_most(MEASURING_WORK))
        return self.steps[-1]

    def _restoring(self) -> Budget:
        return self._budget.at_most(RESTORING_WORK)

    def _widened(self, statement: Statement, others: Prover, step: Callable[[], Budget]) -> _Widening | None:
        """Where the clash is the whole theory, putting a statement back repeats its measurement."""
        key = statement, frozenset(others.theory.statements)
        if key not in self._measured and (found := _widened(statement, others, step)):
            self._measured[key] = found
        return self._measured.get(key)

    def options(self, found: Consistency) -> list[_Widening]:
        """Find how each statement would have to widen to meet the rest of its clash, the least first."""
        options = []
        for statement in _candidates(found):
            others = Prover(Theory(tuple([other for other in found.clash if other is not statement])))
            if not self._budget.exhausted and (option := self._widened(statement, others, self._measuring)):
                options.append(option)
        return sorted(
            options, key=lambda o: (o.shortfall.gap, o.amount, -self._position(o.shortfall.statement))
        )

    def mended(self, first: Statement) -> tuple[Edit, ...]:
        """Return edits that start by setting one statement aside, or none if a check was not settled."""
        aside, edits = [first], dict[int, Edit]()
        while len(aside) <= ROUNDS and not self._budget.exhausted:
            position = self._position(aside[-1])
            edits[position] = Edit(position, self._theory.statements[position], (), None)
            found = self._with(edits).consistency(self._budget)
            if found.consistent:
                for statement in reversed(aside):
                    edits = self._put_back(statement, edits, known_to_clash=statement is aside[-1])
                return tuple([edits[position] for position in sorted(edits)])
            if not found.clash:
                break
            options = self.options(found)
            aside.append(options[0].shortfall.statement if options else _given_up(found.clash)[0])
        return ()

    def _put_back(
        self, statement: Statement, edits: dict[int, Edit], known_to_clash: bool
    ) -> dict[int, Edit]:
        """The theory has a model with the edits that come in, and with those that go out."""
        position, others = self._position(statement), self._prover
        unchanged = {other: edit for other, edit in edits.items() if other != position}
        if not known_to_clash:
            others = self._with(edits)
            if self._with(unchanged).consistency(self._restoring()).consistent:
                return unchanged
        if wider := self._widened(statement, others, self._restoring):
            edit = replace(edits[position], claims=wider.claims, widening=wider.amount)
        else:
            edit = replace(edits[position], claims=_given_up([statement])[1])
        return edits | {position: edit}


def replacements(edit: Edit) -> list[Statement]:
    """The label stays on the first alone."""
    return [
        replace(edit.statement, claim=claim, label=None if place else edit.statement.label)
        for place, claim in enumerate(edit.claims)
    ]


def _candidates(found: Consistency) -> list[Statement]:
    """The more a refutation stakes on a statement, the less that statement has to give.

    In a long clash, the heaviest instance of a `forall` stands for them all.
    """
    stakes: dict[Statement | None, Fraction] = {}
    for proof in found.evidence:
        if isinstance(proof, Refutation) and isinstance(proof.branch.end, Exclusion):
            constraints = constraints_of(proof.frame.statements)
            for position, stake in proof.branch.end.multipliers:
                if position < len(constraints):
                    stakes[constraints[position].source] = abs(stake)
    heaviest = sorted(found.clash, key=lambda statement: stakes.get(statement, ZERO))[::-1]
    if len(heaviest) <= CANDIDATES:
        return heaviest
    kinds: dict[object, Statement] = {}
    for each in heaviest:
        kinds.setdefault(each.span or each, each)
    return list(kinds.values())[:CANDIDATES]


def _given_up(clash: Sequence[Statement]) -> tuple[Statement, tuple[Claim, ...]]:
    """Where no number can move, an independence becomes a default, or else the last statement goes."""
    for statement in reversed(clash):
        if isinstance(statement.claim, Independence | SetIndependence | Network):
            return statement, (Default(statement.claim),)
    return clash[-1], ()


def _widened(statement: Statement, others: Prover, step: Callable[[], Budget]) -> _Widening | None:
    """Find the least widening that gives the statement a model together with the others, which have one."""
    theory = others.theory
    if theory.epsilon is None and any(isinstance(other.claim, Rule) for other in theory.statements):
        theory = Theory(tuple(hard_statements(theory)))  # the rules say nothing of numbers
    asked = others if theory is others.theory else Prover(theory)
    links = list(_inequalities(statement.claim)) if mentioned(statement.claim) else []
    ranges: dict[Expression, Answer] = {}
    for place, (left, relation, right) in enumerate(links):
        subject, _, stated = against_number(links[place])
        plain = isinstance(right, Number)
        if subject not in ranges:
            ranges[subject] = asked.answer(Query(subject), "hard", step())
        if not (found := ranges[subject]).attained:
            continue
        above = relation in (Relation.LESS, Relation.AT_MOST)
        sign, reach = (1, found.attained[0]) if above else (-1, found.attained[1])
        bound = found.lower if above else found.upper
        if RELATIONS[relation](reach, stated) and reach != stated:
            continue
        shortfall = Shortfall(statement, subject, above, reach, abs(reach - stated), reach == bound)
        for end in _ends(sign * reach, shortfall.gap):
            shift = sign * end - stated
            if isinstance(left, Probability) and plain and not 0 <= sign * end <= 1:
                continue
            moved = Number(sign * end) if plain else _shifted(right, shift)
            wider = left, Relation.AT_MOST if above else Relation.AT_LEAST, moved
            claims = _claims([*links[:place], wider, *links[place + 1 :]])
            mended = replace(others.theory, statements=(*others.theory.statements, *map(Statement, claims)))
            if Prover(mended).consistency(step()).consistent:
                shortfall = replace(shortfall, strictly=bool(shift) and not shortfall.gap)
                return _Widening(shortfall, tuple(filterfalse(_says_nothing, claims)), abs(shift))
    return None


def _says_nothing(claim: Claim) -> bool:
    stated = stated_interval(claim)
    return stated is not None and (stated.lower, stated.upper, stated.strict) == (ZERO, ONE, False)


def _inequalities(claim: Claim) -> Iterator[Link]:
    for left, relation, right in links_in(claim):
        sides = (Relation.AT_LEAST, Relation.AT_MOST) if relation is Relation.EQUAL else (relation,)
        yield from ((left, side, right) for side in sides)


def _claims(links: list[Link]) -> tuple[Claim, ...]:
    """Two links about one expression go back into one line."""
    if len(links) == 2 and links[0][0] == links[1][0] and (">" in links[0][1]) != (">" in links[1][1]):
        (subject, over, low), (_, under, high) = sorted(links, key=lambda link: "<" in link[1])
        return (Comparison((low, subject, high), (mirrored(over), under)),)
    return tuple([Comparison((left, right), (relation,)) for left, relation, right in links])


def _shifted(expression: Expression, shift: Fraction) -> Expression:
    terms = expression.terms if isinstance(expression, Sum) else (expression,)
    return Sum((*terms, Number(shift) if shift > 0 else Negation(Number(-shift)))) if shift else expression


def _ends(reach: Fraction, gap: Fraction) -> Iterator[Fraction]:
    """Yield short numbers from `reach` upward. If models only tend to `reach`, it will not do itself."""
    if reach.denominator <= SHORT_DENOMINATOR or _rounded_up(reach, 12) == reach:
        yield reach
    room = (gap or abs(reach) / 10 or ONE / 10) * ROUNDING
    for start in (reach + room / 10**6, reach + room / 2):
        yield next(end for digits in range(1, 5000) if (end := _rounded_up(start, digits)) <= reach + room)


def _rounded_up(value: Fraction, digits: int) -> Fraction:
    return Fraction(Context(digits, ROUND_CEILING).divide(value.numerator, value.denominator))
