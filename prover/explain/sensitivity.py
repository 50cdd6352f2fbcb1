"""How far an answer moves with each stated number, and how much it would narrow if an interval were a point.

In general each number is moved a little and the query is asked again. On a large fault tree, the derivatives
for all the events come from the one diagram that answered it.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import count
from typing import NamedTuple

from plg.prover.budget import Budget
from plg.prover.core.enclosure import Enclosure
from plg.prover.core.parts import Parts
from plg.prover.engine import Prover
from plg.prover.explain.tuning import EXACT_STEP, REASKED_EVENTS, ROUGH_STEP
from plg.prover.methods.diagrams.answers import latest_ends, passes_of
from plg.prover.methods.diagrams.gradients import Importance, end_slopes, importances
from plg.prover.methods.diagrams.method import bits_of
from plg.prover.methods.diagrams.polarity import monotone_bits
from plg.semantics.errors import GaveUp
from plg.semantics.evidence.answers import Answer, InconsistentTheory, Status
from plg.semantics.language.affine import ONE, ZERO, Stated, stated_interval
from plg.semantics.language.expressions import Expression, Leaf, Number, Probability, leaves, substitute
from plg.semantics.language.formulas import TRUE, Atom, negate
from plg.semantics.language.ranges import range_of
from plg.semantics.language.statements import Comparison, Relation, Statement, mentioned
from plg.semantics.limits import tight_gap

FIRST_ORDER = "each narrowing is estimated from the slopes, and a slope at a kink lies between its two sides"
OUT_OF_TIME = "the time limit was reached before every statement was tried; a longer one may do"


class Slope(NamedTuple):
    """The answer's ends rise at these rates with the number. None stands for one that is not known."""

    number: Fraction
    lower: float | None = None
    upper: float | None = None


class Influence(NamedTuple):
    statement: Statement
    slopes: tuple[Slope, ...]
    narrowing: float | None = None  # of the answer, were the statement's interval its middle
    importance: Importance | None = None

    @property
    def steepest(self) -> float:
        return max([abs(rate) for slope in self.slopes for rate in slope[1:] if rate is not None], default=-1)


def influences(prover: Prover, answer: Answer, budget: Budget) -> tuple[list[Influence], list[str]]:
    """Return one for each statement with a number that can bear on a tight answer, and any notes."""
    statements = list(prover.numbers.statements)
    near = Parts(statements).touching(mentioned(answer.query.target)).statements
    relevant = set(map(id, near if answer.under == "hard" else statements))
    tree, found, notes = _Tree(prover, answer, budget), [], []
    trials = _Trials(prover, statements, answer, budget)
    for place, statement in enumerate(statements):
        if id(statement) in relevant and (numbers := _numbers(statement)):
            influence = tree.influence(statement)
            if influence is None and budget.exhausted:
                influence, notes = Influence(statement, tuple(map(Slope, numbers))), [OUT_OF_TIME]
            influence = influence or trials.influence(place)
            found.append(influence._replace(importance=tree.importances.get(statement)))
    return found, notes + [FIRST_ORDER] * tree.is_estimate


def _numbers(statement: Statement) -> list[Fraction]:
    sides = statement.claim.sides if isinstance(statement.claim, Comparison) else ()
    return [leaf.value for side in sides for leaf in leaves(side) if isinstance(leaf, Number)]


def _with_number(statement: Statement, which: int, value: Fraction) -> Statement:
    assert isinstance(statement.claim, Comparison)
    places = count()

    def changed(leaf: Leaf) -> Expression:
        return Number(value) if isinstance(leaf, Number) and next(places) == which else leaf

    sides = tuple([substitute(side, changed) for side in statement.claim.sides])
    return replace(statement, claim=replace(statement.claim, sides=sides))


def _at(statement: Statement, stated: Stated, value: Fraction) -> Statement:
    return replace(statement, claim=Comparison((stated.term, Number(value)), (Relation.EQUAL,)))


class _Trials:
    """The query is asked again of theories that differ in one number."""

    def __init__(self, prover: Prover, statements: list[Statement], answer: Answer, budget: Budget) -> None:
        self._theory, self._statements, self._answer, self._budget = (
            prover.numbers,
            statements,
            answer,
            budget,
        )
        self._is_sharp = answer.exact or answer.under == "me"

    def influence(self, place: int) -> Influence:
        statement = self._statements[place]
        slopes = tuple([self._slope(place, *each) for each in enumerate(_numbers(statement))])
        stated, narrowing = stated_interval(statement.claim), None
        if stated and stated.lower < stated.upper:
            moves = self._moves({place: _at(statement, stated, (stated.lower + stated.upper) / 2)})
            narrowing = float(moves[0] - moves[1]) if moves else None
        return Influence(statement, slopes, narrowing)

    def _slope(self, place: int, which: int, number: Fraction) -> Slope:
        """The number moves the way that weakens its statement, or failing that the other way.

        A point moves both ways, and at a kink each end takes the steeper side.
        """
        statement, share = self._statements[place], EXACT_STEP if self._is_sharp else ROUGH_STEP
        step = share * (min(abs(number), abs(1 - number)) or ONE)
        stated = stated_interval(statement.claim)
        changes = [(by, _with_number(statement, which, number + by)) for by in (step, -step)]
        changes.sort(key=lambda change: _narrows(stated, stated_interval(change[1].claim)))
        rates: list[tuple[float, float]] = []
        for by, changed in changes:
            is_probability = stated is not None and 0 <= number <= 1
            if (is_probability and not 0 <= number + by <= 1) or self._budget.exhausted:
                continue
            if moves := self._moves({place: changed} | dict(self._rest_of_row(place, changed))):
                rates.append((float(moves[0] / by), float(moves[1] / by)))
                if stated and stated.lower < stated.upper:
                    break
        return Slope(number, *(max(sides, key=abs) for sides in zip(*rates, strict=True)))

    def _rest_of_row(self, place: int, changed: Statement) -> Iterator[tuple[int, Statement]]:
        """Where points on one variable's values add up to 1, the others give way in proportion."""
        old, new = stated_interval(self._statements[place].claim), stated_interval(changed.claim)
        if (
            not old
            or not new
            or old.lower != old.upper
            or old.lower == 1
            or len(old.term.event.variables) > 1
        ):
            return
        row = [
            (other, stated)
            for other, statement in enumerate(self._statements)
            if other != place and statement.variables == changed.variables
            if (stated := stated_interval(statement.claim)) and stated.lower == stated.upper
            if stated.term.condition == old.term.condition and stated.term.event != old.term.event
        ]
        if sum([stated.lower for _, stated in row], old.lower) == 1:
            for other, stated in row:
                yield (
                    other,
                    _at(self._statements[other], stated, stated.lower * (1 - new.lower) / (1 - old.lower)),
                )

    def _moves(self, changes: dict[int, Statement]) -> tuple[Fraction, Fraction] | None:
        """Return how far each end of the answer moves, if that is settled."""
        statements = tuple([changes.get(place, each) for place, each in enumerate(self._statements)])
        old = self._answer
        try:
            new = Prover(replace(self._theory, statements=statements)).answer(
                old.query, old.under, self._budget
            )
        except InconsistentTheory:
            return None
        if new.status is not Status.TIGHT:
            return None
        is_sharp = old.under == "me" or (old.exact and new.exact)
        moves = []
        for before, after in ((old.lower, new.lower), (old.upper, new.upper)):
            assert before is not None and after is not None
            moves.append(after - before if is_sharp or abs(after - before) > tight_gap(before) else ZERO)
        return moves[0], moves[1]


def _narrows(old: Stated | None, new: Stated | None) -> bool:
    return bool(old and new and new.upper - new.lower < old.upper - old.lower)


class _Tree:
    """This holds what the diagram shows of the statements that each give one event its only interval."""

    def __init__(self, prover: Prover, answer: Answer, budget: Budget) -> None:
        self.importances: dict[Statement, Importance] = {}
        self.is_estimate = False
        self._events: dict[Statement, Atom] = {}
        self._slopes: list[dict[Atom, float]] = []
        with suppress(GaveUp, OverflowError):
            self._read(prover, answer, budget)

    def _read(self, prover: Prover, answer: Answer, budget: Budget) -> None:
        target = answer.query.target
        assert isinstance(target, Expression)
        part = prover.part_for(target, budget)
        if not part or not (theory := bits_of(part, budget)) or theory.dag.network.edges:
            return
        sources = theory.sources.items()
        self._events = {own[0]: atom for atom, own in sources if len(own) == 1 and isinstance(atom, Atom)}
        is_large = len(self._events) > REASKED_EVENTS and answer.under == "hard"
        is_plain = isinstance(target, Probability) and target.condition == TRUE
        if not is_large and not (is_plain and theory.chances):
            return
        passes = passes_of(part, theory, target, (), budget)
        is_independent = not passes.program.rows and len(passes.free) == len(passes.program.flags)
        if is_plain and is_independent and len(passes.chances) > 1:
            measures = importances(passes, budget)
            self.importances = {own: measures[atom] for own, atom in self._events.items() if atom in measures}
        if is_large:
            plain = range_of(target, {})
            ends = latest_ends(passes, Enclosure(plain.lower, plain.upper), budget)
            if all(end.reached for end in ends):
                self._slopes = [end_slopes(passes, *each, budget) for each in zip(ends, (1, -1), strict=True)]
                is_monotone = monotone_bits(passes.program).keys() >= set(passes.chances)
                is_point = all(each.lower == each.upper for each in passes.marginals)
                self.is_estimate = not (is_independent and (is_point or (is_plain and is_monotone)))

    def influence(self, statement: Statement) -> Influence | None:
        stated, claim = stated_interval(statement.claim), statement.claim
        if (
            not self._slopes
            or statement not in self._events
            or not stated
            or not isinstance(claim, Comparison)
        ):
            return None
        atom, numbers = self._events[statement], _numbers(statement)
        is_bare = all(side == stated.term or isinstance(side, Number) for side in claim.sides)
        if not is_bare or stated.term.event not in (atom, negate(atom)):
            return None
        least, most = (
            each.get(atom, 0.0) * (1 if stated.term.event == atom else -1) for each in self._slopes
        )

        def slope(number: Fraction) -> Slope:
            # A least value rests on the lower end of an event with which it rises.
            rates = [
                rate * (number == (stated.lower if rate > 0 else stated.upper)) for rate in (least, most)
            ]
            return Slope(number, rates[0] + 0.0, 0.0 - rates[1])

        narrowing = (abs(least) + abs(most)) * float(stated.upper - stated.lower) / 2
        return Influence(
            statement, tuple(map(slope, numbers)), narrowing if stated.lower < stated.upper else None
        )
