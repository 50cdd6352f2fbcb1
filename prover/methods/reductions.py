"""Methods that answer a question by asking simpler ones about the same models."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from fractions import Fraction
from functools import partial

from plg.prover.budget import Budget
from plg.prover.core.enclosure import Enclosure
from plg.prover.core.questions import (
    FIRST,
    LIKELY,
    POSSIBLE,
    SURE,
    UNLIKELY,
    Ask,
    Method,
    Question,
    Trait,
    answered,
)
from plg.prover.core.turns import side_by_side
from plg.semantics.checker.claims import RELATIONS
from plg.semantics.evidence.answers import Evidence
from plg.semantics.evidence.derivations import Derivation
from plg.semantics.evidence.networks import NetworkBounds, NetworkWitness
from plg.semantics.evidence.proofs import Subquery
from plg.semantics.language.affine import ZERO, by_condition
from plg.semantics.language.expressions import Expression, Negation, Number, Probability, Sum, probabilities
from plg.semantics.language.hard import cases, has_value, settings
from plg.semantics.language.ranges import Range, range_of
from plg.semantics.language.statements import Claim, Comparison, Relation, mirrored

_NEAR_ONE = 1 - Fraction(1, 10**4)


class _Reduction(Method[Question]):
    under: tuple[str, ...] = "hard", "mci"
    traits = Trait.ALL & ~Trait.QUICK


class Failures(_Reduction):
    """A claim holds if some model gives it a value, and no model meets any of its ways to fail."""

    def applies(self, question: Question) -> bool:
        return isinstance(question.target, Claim)

    def prospect(self, question: Question, budget: Budget) -> float:
        return LIKELY if question.part.is_small and question.is_narrow else POSSIBLE

    def steps(self, question: Question, budget: Budget, ask: Ask) -> Iterator[Enclosure]:
        assert isinstance(question.target, Claim)
        bare, needs = question.whether_defined(), has_value(question.target)
        defined = [replace(bare, assumed=setting) for setting in settings(question.target)]
        if not defined[0].assumed or (question.known.exists and defined[0].assumed == needs):
            defined[0].learn(Enclosure(exists=True))
        ways = [
            replace(question, target=None, assumed=needs + way, way=_last_link(way))
            for way in cases(question.target, holds=False)
        ]

        def search(each: Question, turn: Budget) -> Iterator[Question]:
            answered(ask, each, turn)
            yield each

        with closing(side_by_side([partial(search, each) for each in defined + ways], budget)) as ended:
            for each in ended:
                if all(setting.known.exists is False for setting in defined):
                    yield Enclosure(evidence=_evidence(defined), exists=False)
                elif each in ways and each.known.exists:
                    yield replace(each.known, holds=False)
                elif all(way.known.exists is False for way in ways) and any(s.known.exists for s in defined):
                    yield Enclosure(evidence=_evidence(ways + defined), holds=True)
        yield Enclosure(reasons=tuple(reason for each in defined + ways for reason in each.known.reasons))


def _last_link(way: list[Claim]) -> Comparison | None:
    return way[-1] if isinstance(way[-1], Comparison) and len(way[-1].links) == 1 else None


def _evidence(questions: list[Question]) -> tuple[Evidence, ...]:
    return tuple([proof for each in questions for proof in each.known.evidence])


class Crossing(_Reduction):
    """The range of one side of a comparison may show that no model meets it, or that some model does."""

    def applies(self, question: Question) -> bool:
        return question.way is not None

    def prospect(self, question: Question, budget: Budget) -> float:
        # A network gives ranges readily, and cannot search for a model of a comparison.
        is_wide = question.part.nonlinear and not question.part.is_small
        is_sum = (
            question.way and not question.part.nonlinear and by_condition(_against_a_number(question.way)[0])
        )
        return SURE if is_sum else LIKELY if is_wide or not question.is_narrow else UNLIKELY

    def steps(self, question: Question, budget: Budget, ask: Ask) -> Iterator[Enclosure]:
        needs, way = question.assumed[:-1], question.way
        assert way
        expression, relation, mark = _against_a_number(way)
        upward, meets = ">" in relation, RELATIONS[relation]
        side = replace(question.about(expression), requires=question.requires | self.traits & Trait.QUICK)
        with closing(ask(side, budget)) as ranges:
            for found in ranges:
                if found.exists is False or _is_out_of_range(found, relation, mark):
                    yield Enclosure(evidence=_about(expression, found), exists=False)
                elif found.attained and set(needs) <= set(has_value(way)):
                    # A value may be only a limit. It has true models near it if it is strictly past the mark,
                    # or is the only value; but the checker cannot follow the second argument.
                    value = found.attained[upward]
                    only = found.lower == found.upper and question.under != "hard"
                    if meets(value, mark) and (value != mark or only):
                        yield Enclosure(
                            evidence=_about(expression, found), numerical=found.numerical, exists=True
                        )


class QuickCrossing(Crossing):
    under, traits = ("hard",), Trait.ALL

    def prospect(self, question: Question, budget: Budget) -> float:
        return FIRST


class Terms(_Reduction):
    """Interval arithmetic on the ranges of an expression's terms bounds the expression."""

    def applies(self, question: Question) -> bool:
        return question.expression is not None and not isinstance(question.expression, Probability)

    def prospect(self, question: Question, budget: Budget) -> float:
        return POSSIBLE

    def steps(self, question: Question, budget: Budget, ask: Ask) -> Iterator[Enclosure]:
        assert question.expression
        expression, ranges = question.expression, dict[Probability, Range]()

        def search(term: Probability, turn: Budget) -> Iterator[Enclosure]:
            found = answered(ask, question.about(term), turn)
            if found.exists is False:
                yield Enclosure(evidence=_about(term, found), exists=False)
            else:
                ranges[term] = Range(found.lower, found.upper)
                whole = range_of(expression, ranges)
                yield Enclosure(whole.lower, whole.upper, evidence=_about(term, found))

        yield from side_by_side([partial(search, term) for term in probabilities(expression)], budget)


class Conditions(_Reduction):
    """Terms with one condition have a linear sum, so a difference of expectations is bounded sum by sum."""

    def applies(self, question: Question) -> bool:
        return question.expression is not None and bool(by_condition(question.expression))

    def prospect(self, question: Question, budget: Budget) -> float:
        return POSSIBLE if question.part.nonlinear else SURE

    def steps(self, question: Question, budget: Budget, ask: Ask) -> Iterator[Enclosure]:
        assert question.expression
        ranges = {part: range_of(part, {}) for part in by_condition(question.expression)}
        sums = {part: question.about(part) for part in ranges if probabilities(part)}
        constant = sum((ranges[part].lower or ZERO for part in ranges if part not in sums), ZERO)

        def search(part: Expression, turn: Budget) -> Iterator[Enclosure]:
            if (found := answered(ask, sums[part], turn)).exists is not False:
                ranges[part] = Range(found.lower, found.upper)
                whole = sum(ranges.values(), Range(ZERO, ZERO))
                yield Enclosure(whole.lower, whole.upper, evidence=_about(part, found))

        def reach(upper: bool, turn: Budget) -> Iterator[Enclosure]:
            """Whether one model has all the sums at their ends is a linear question too."""
            ends = {part: each.known.attained[upper] for part, each in sums.items() if each.known.attained}
            at_ends = [Comparison((part, Number(end)), (Relation.EQUAL,)) for part, end in ends.items()]
            bare = question.whether_defined()
            joint = replace(bare, assumed=[*bare.assumed, *at_ends])
            if len(ends) == len(sums) and (found := answered(ask, joint, turn)).exists:
                value = sum(ends.values(), constant)
                yield Enclosure(None, None, (value, value), found.evidence, found.numerical, exists=True)

        yield from side_by_side([partial(search, part) for part in sums], budget)
        yield from side_by_side([partial(reach, upper) for upper in (False, True)], budget)


class Complement(_Reduction):
    """Floating point is sharper near 0 than near 1, so the complement may be settled where a term is not."""

    under = "hard", "mci", "me"

    def applies(self, question: Question) -> bool:
        known = question.known
        ends = zip((known.lower, known.upper), known.attained or (known.lower,) * 2, strict=True)
        is_near = any(value is not None and value > _NEAR_ONE and value != bound for bound, value in ends)
        return is_near and isinstance(question.expression, Probability)

    def prospect(self, question: Question, budget: Budget) -> float:
        return LIKELY

    def steps(self, question: Question, budget: Budget, ask: Ask) -> Iterator[Enclosure]:
        assert isinstance(question.expression, Probability)
        other, flipped = question.expression.complement, Enclosure()
        with closing(ask(question.about(other), budget)) as ranges:
            for found in ranges:
                if (
                    found.attained
                    and found.lower is not None
                    and found.upper is not None
                    and not found.provisional
                ):
                    # The checker passes to the complement all that it knows when it reads a subquery.
                    evidence = (
                        (*_about(other, found), Subquery(other, ())) if question.under == "hard" else ()
                    )
                    attained = 1 - found.attained[1], 1 - found.attained[0]
                    flipped = Enclosure(1 - found.upper, 1 - found.lower, attained, evidence, found.numerical)
                    if question.known.meet(flipped).tight:
                        break
        yield flipped


class Defined(_Reduction):
    """An expression may have no value. If it has one, bounds that meet are attained."""

    under, traits = ("hard",), Trait.ELEMENTARY | Trait.CERTIFIES

    def applies(self, question: Question) -> bool:
        return question.expression is not None

    def prospect(self, question: Question, budget: Budget) -> float:
        return UNLIKELY

    def steps(self, question: Question, budget: Budget, ask: Ask) -> Iterator[Enclosure]:
        if not question.known.attained:
            defined = question.whether_defined()
            yield answered(ask, defined, budget) if defined.assumed else Enclosure(exists=True)


def _is_out_of_range(found: Enclosure, relation: str, mark: Fraction) -> bool:
    if relation == "=":
        return any(_is_out_of_range(found, side, mark) for side in ("<=", ">="))
    best = found.upper if ">" in relation else found.lower
    return best is not None and not RELATIONS[relation](best, mark)


def _against_a_number(way: Comparison) -> tuple[Expression, Relation, Fraction]:
    """Most methods are quickest on a bare term, so a number stays on its own side."""
    ((left, relation, right),) = way.links
    if isinstance(right, Number):
        return left, relation, right.value
    if isinstance(left, Number):
        return right, mirrored(relation), left.value
    return Sum((left, Negation(right))), relation, ZERO


def _about(expression: Expression, found: Enclosure) -> tuple[Evidence, ...]:
    """Return the evidence in a form that says which expression it is about."""
    named = Derivation | NetworkBounds | NetworkWitness | Subquery
    kept = tuple(each for each in found.evidence if isinstance(each, named))
    rest = tuple(each for each in found.evidence if not isinstance(each, named))
    return (*kept, Subquery(expression, rest)) if rest else kept
