"""`compare` and `sweep` answer a query under several semantics. This is their work on one query or value."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import compress

from plg.answering import Reasoner
from plg.prover.budget import Deadline
from plg.prover.explain.comparison import DefaultCheck, apart, contains, default_checks
from plg.prover.explain.leanings import Leanings, leanings
from plg.questions import answered_under, compared_under
from plg.semantics.errors import InputError
from plg.semantics.evidence.answers import Answer, InconsistentTheory, Status
from plg.semantics.language.expressions import Expression
from plg.semantics.language.statements import Query
from plg.semantics.language.theory import Theory


@dataclass(frozen=True)
class Study:
    query: Query
    answers: tuple[Answer, ...]
    refusals: tuple[tuple[str, str], ...] = ()  # a semantics that cannot take this query, and why
    inside: tuple[bool | None, ...] = ()  # for each MCI extension, whether the ME value lies in it
    defaults: tuple[DefaultCheck, ...] = ()
    leanings: Leanings = field(default_factory=Leanings)

    @property
    def is_inside_empty(self) -> bool:
        """This says whether ME lies inside MCI only in an extension that says no more than `hard`."""
        answers = {answer.under: answer for answer in self.answers}
        if not self.me_inside_mci or not (hard := answers.get("hard")) or hard.status is not Status.TIGHT:
            return False
        return all(
            one is not None and other is not None and not apart(*sorted((one, other)))
            for each in compress(answers["mci"].extensions, self.inside)
            for one, other in ((each.lower, hard.lower), (each.upper, hard.upper))
        )

    @property
    def me_inside_mci(self) -> bool | None:
        """This says whether the ME value lies in some extension, and is None if that is not known."""
        return any(self.inside) or (None if None in self.inside or not self.inside else False)

    @property
    def failed(self) -> bool:
        """This says whether this is a `prove` that fails under the semantics that it was claimed for."""
        proved = {answer.under for answer in self.answers if answer.holds}
        return self.query.prove and not proved.issuperset(answered_under(self.query))


def is_point(answer: Answer) -> bool:
    return answer.lower is not None and answer.upper is not None and not apart(answer.lower, answer.upper)


def gap_between(mci: Answer, me: Answer) -> Fraction | None:
    """Return how far the ME value lies from the nearest MCI extension, or None if that is not known."""
    if (
        me.lower is None
        or not is_point(me)
        or not (inside := [contains(each, me) for each in mci.extensions])
    ):
        return None
    if any(inside):
        return Fraction(0)
    if mci.status is not Status.TIGHT or None in inside:
        return None
    ends = [end for each in mci.extensions for end in (each.lower, each.upper) if end is not None]
    return min([abs(end - me.lower) for end in ends], default=None)


def study(reasoner: Reasoner, theory: Theory, query: Query, seconds: float) -> Study:
    answers: dict[str, Answer] = {}
    refusals: dict[str, InputError] = {}
    for under in compared_under(query):
        try:
            answers[under] = reasoner.answer(theory, query, under, seconds)
        except InputError as error:
            refusals[under] = error
    if refusals and (query.under or not answers):
        raise next(iter(refusals.values()))
    refused = tuple((under, error.message) for under, error in refusals.items())
    with reasoner.prover(theory) as prover:
        has_params = prover.params.is_symbolic(query.target)
    if "mci" not in answers or "me" not in answers or has_params:
        return Study(query, tuple(answers.values()), refused)

    extensions, me = answers["mci"].extensions, answers["me"]
    numeric = isinstance(query.target, Expression) and me.status is not Status.UNDEFINED
    inside = tuple(contains(extension, me) for extension in extensions) if numeric else ()
    with reasoner.prover(theory) as prover:
        checks = tuple(default_checks(prover, extensions, me, Deadline(seconds)))
        leans = leanings(prover, me, Deadline(seconds)) if numeric else Leanings()
    return Study(query, tuple(answers.values()), refused, inside, checks, leans)


def answer_point(
    reasoner: Reasoner, theory: Theory, queries: Sequence[Query], seconds: float
) -> tuple[Answer, ...] | None:
    """Return None if the theory is inconsistent at this value."""
    try:
        return tuple(
            reasoner.answer(theory, q, under, seconds) for q in queries for under in compared_under(q)
        )
    except InconsistentTheory:
        return None
