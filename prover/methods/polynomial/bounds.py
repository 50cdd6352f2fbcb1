"""Where boxes close in slowly, the end of a range is mostly a simple fraction, so this module guesses it.

Each guess is the simplest fraction between the best model and the best bound. A model passes it, or a
certificate shows that none does.
"""

from collections.abc import Iterator
from fractions import Fraction

from plg.prover.budget import Budget
from plg.prover.core.enclosure import Enclosure
from plg.prover.core.questions import Question
from plg.prover.core.rounding import simplest_between
from plg.prover.methods.polynomial import tuning
from plg.prover.methods.polynomial.models import model
from plg.prover.methods.polynomial.refuting import refutation
from plg.semantics.checker.claims import value_of
from plg.semantics.checker.extensions.mixtures import check_mixture
from plg.semantics.language.expressions import Expression, Number
from plg.semantics.language.hard import has_value
from plg.semantics.language.statements import Claim, Comparison, Relation


def end_steps(question: Question, subject: Expression, upper: bool, budget: Budget) -> Iterator[Enclosure]:
    """Yield models and bounds for one end. Values are signed so that more is further out."""
    sign, needs = 1 if upper else -1, has_value(subject)
    past = Relation.GREATER if upper else Relation.LESS

    def beyond(mark: Fraction, relation: Relation = past) -> list[Claim]:
        return [*needs, Comparison((subject, Number(sign * mark)), (relation,))]

    def reached(claims: list[Claim]) -> Enclosure | None:
        if not (found := model(question.part.statements, claims, tuning.GUESS_ROUNDS, budget)):
            return None
        value = value_of(subject, check_mixture(found))
        assert value is not None
        return Enclosure(attained=(value, value), evidence=(found,))

    if not question.known.attained:
        yield reached([Comparison((subject, subject), (Relation.EQUAL,))]) or Enclosure()
    for _ in range(tuning.GUESSES):
        known = question.known
        bound = known.upper if upper else known.lower
        if not known.attained or known.numerical or known.attained[upper] == bound:
            return
        best = sign * known.attained[upper]
        if bound is not None and (found := reached(beyond(sign * bound, Relation.EQUAL))):
            yield found
            return
        room = abs(best) + 1 if bound is None else sign * bound - best
        guess = simplest_between(best, best + room * (1 - tuning.LEAST_GAIN))
        if found := reached(beyond(guess)):
            yield found
        elif proof := refutation(question.part, beyond(guess), budget, tuning.GUESS_STEP_WORK):
            yield Enclosure(upper=guess, evidence=(proof,)) if upper else Enclosure(-guess, evidence=(proof,))
        else:
            return
