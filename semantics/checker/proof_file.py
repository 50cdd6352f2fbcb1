"""This module decides whether each claim in a proof file follows, and trusts nothing in the file."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from enum import StrEnum
from fractions import Fraction
from functools import cached_property
from math import inf

from plg.semantics.checker.claims import RELATIONS, meets
from plg.semantics.checker.evidence import Established
from plg.semantics.checker.premises import Premises, premises_of
from plg.semantics.errors import InvalidProof, TooWide, require
from plg.semantics.evidence.answers import Answer, Consistency, Status
from plg.semantics.evidence.mci import MciProof
from plg.semantics.evidence.proof_file import Applicability, ProofFile
from plg.semantics.evidence.proofs import OnlyModel
from plg.semantics.language.affine import ZERO, NotLinear
from plg.semantics.language.expressions import Expression, Negation, Number, Sum
from plg.semantics.language.hard import cases, has_value, settings
from plg.semantics.language.independence import TooManyProducts
from plg.semantics.language.statements import Claim, Comparison, Relation, Rule, mirrored
from plg.semantics.language.theory import Theory
from plg.semantics.limits import Tick, search_gap, timer

_AT_EPSILON = "as probabilities, with each rule read at epsilon"


class CheckStatus(StrEnum):
    VERIFIED = "verified"
    NOT_COVERED = "not covered"
    REFUSED = "refused"


@dataclass(frozen=True)
class Finding:
    claim: Answer | Consistency
    standing: CheckStatus
    reason: str = ""  # why it is not verified; or for a verified claim, the sense in which it is meant


def check_proof_file(theory: Theory, proof_file: ProofFile, seconds: float = inf) -> list[Finding]:
    """Return a finding for consistency, if anything is claimed of it, and then one for each answer."""
    checker = Checker(theory, proof_file.applicability, proof_file.consistency, seconds)
    first = checker.consistency
    if first and first.reason == _AT_EPSILON and not proof_file.answers:
        first = Finding(first.claim, CheckStatus.NOT_COVERED, "the rules' tolerance partition has no proof")
    return [*filter(None, [first]), *map(checker.check, proof_file.answers)]


class Checker:
    """A checker judges answers to one theory, for at most `seconds` each.

    Raises `InvalidProof` if `applicability` does not show which statements are in force.
    """

    def __init__(
        self, theory: Theory, applicability: Applicability | None, claimed: Consistency, seconds: float
    ) -> None:
        self._theory, self._unread = theory, Premises(())
        self._unread.theory = theory
        if applicability is not None:
            with refusing():
                self._premises = premises_of(theory, applicability)
        self._seconds, self._consistent = seconds, False
        self._rules = any(isinstance(statement.claim, Rule) for statement in theory.outline)
        self._numeric = not self._rules or theory.epsilon is not None
        self.consistency = None if claimed.consistent is None else self._settle(claimed)

    @cached_property
    def _premises(self) -> Premises:
        """They are read only when evidence needs them, since that writes out every table."""
        return premises_of(self._theory, None)

    def _settle(self, claimed: Consistency) -> Finding:
        if claimed.evidence == (OnlyModel(),):
            found = _finding(claimed, lambda: _check_consistency(self._unread, claimed, timer(self._seconds)))
            self._consistent = found.standing is CheckStatus.VERIFIED
            return found
        if self._rules and not (claimed.evidence and (self._numeric or not claimed.consistent)):
            return Finding(claimed, CheckStatus.NOT_COVERED, "claims about rules have no proof")
        premises = self._premises.without_doubt() if claimed.consistent else self._premises
        found = _finding(claimed, lambda: _check_consistency(premises, claimed, timer(self._seconds)))
        if claimed.consistent and found.standing is CheckStatus.VERIFIED:
            self._premises, self._consistent = premises, True
            return replace(found, reason=_AT_EPSILON if self._rules else "")
        if claimed.consistent and claimed.numerical:
            return Finding(claimed, CheckStatus.NOT_COVERED, "its model is said to be numerical")
        return found

    def check(self, answer: Answer) -> Finding:
        if answer.under == "mci":
            return self._under_mci(answer)
        if answer.under != "hard":
            return Finding(answer, CheckStatus.NOT_COVERED, f"answers under {answer.under} have no proof")
        if not self._numeric or isinstance(answer.query.target, Rule):
            return Finding(answer, CheckStatus.REFUSED, "a rule has no probability")
        found, unbounded = self._finding(answer), answer.lower is None and answer.upper is None
        if found.standing is CheckStatus.VERIFIED:
            blank = answer.status is Status.OPEN and unbounded
            return Finding(answer, CheckStatus.NOT_COVERED, "it settles nothing") if blank else found
        # The flag is never a reason to accept a claim. It only tells an unproved claim from a faulty proof.
        bounds = replace(answer, status=Status.OPEN, exact=False, attained=None, holds=None)
        if answer.numerical and self._finding(bounds).standing is CheckStatus.VERIFIED:
            sound = "" if unbounded else "; only its bounds are checked"
            return Finding(answer, CheckStatus.NOT_COVERED, f"its models are said to be numerical{sound}")
        return found

    def _under_mci(self, answer: Answer) -> Finding:
        proof = next((each for each in answer.evidence if isinstance(each, MciProof)), None)
        if proof is None:
            # What holds in all models, or has a value in none, does so in each extension.
            is_hard = answer.holds or answer.status is Status.UNDEFINED
            if is_hard and self.check(replace(answer, under="hard")).standing is CheckStatus.VERIFIED:
                return Finding(answer, CheckStatus.VERIFIED, "from the hard statements")
            return Finding(answer, CheckStatus.NOT_COVERED, "no proof of its extensions is given")

        def check() -> None:
            from plg.semantics.checker.extensions.mci import establish

            require(self._consistent and self._numeric, "the theory is not shown to be consistent")
            known = Established(self._premises, answer.query.target, timer(self._seconds))
            establish(known, proof, self._theory)
            require(answer.status is not Status.UNDEFINED, "it has a value")
            require(answer.holds is None or answer.holds in known.decided, "the evidence says otherwise")
            _check_against(known, answer)

        found = _finding(answer, check)
        if found.standing is CheckStatus.VERIFIED and answer.status is Status.OPEN and not answer.attained:
            return Finding(answer, CheckStatus.NOT_COVERED, "it settles nothing")
        count = len(proof.extensions)
        return replace(found, reason=found.reason or f"{count} extension{'s' * (count > 1)}")

    def _finding(self, answer: Answer) -> Finding:
        tick = timer(self._seconds)
        premises = self._unread if answer.evidence in ((), (OnlyModel(),)) else self._premises
        return _finding(answer, lambda: _check_answer(premises, answer, self._consistent, tick))


@contextmanager
def refusing() -> Iterator[None]:
    """Evidence of the right types can still be nonsense, and then the checker's arithmetic fails."""
    try:
        yield
    except NotLinear, TooManyProducts, TooWide, RecursionError, MemoryError:
        raise InvalidProof("the evidence does not fit the claim, or is too large") from None
    except InvalidProof:
        raise
    except Exception:
        raise InvalidProof("the evidence is malformed") from None


def _finding(claim: Answer | Consistency, check: Callable[[], None]) -> Finding:
    try:
        with refusing():
            check()
    except InvalidProof as error:
        return Finding(claim, CheckStatus.REFUSED, str(error))
    return Finding(claim, CheckStatus.VERIFIED)


def _check_consistency(premises: Premises, claimed: Consistency, tick: Tick) -> None:
    known = Established(premises, None, tick)
    known.read(claimed.evidence)
    if not claimed.consistent:
        require(set() in known.impossible, "nothing shows that there is no model")
    elif missing := [part for number, part in enumerate(premises.parts) if number not in known.modelled]:
        raise InvalidProof(f"no model is given for `{missing[0][0]}` and the statements linked to it")


def _check_answer(premises: Premises, answer: Answer, consistent: bool, tick: Tick) -> None:
    target = answer.query.target
    known = Established(premises, target, tick)
    known.read(answer.evidence)
    settled = answer.status is not Status.OPEN or answer.exact or answer.attained
    require(consistent or not settled, "the theory is not shown to be consistent")
    _check_against(known, answer)


def _check_against(known: Established, answer: Answer) -> None:
    target = answer.query.target
    if isinstance(target, Expression) and answer.status is not Status.UNDEFINED:
        require(answer.holds is None, "an expression neither holds nor fails")
        _check_range(known, answer, target)
        return
    bare = answer.lower is None and answer.upper is None and not answer.attained and not answer.exact
    require(bare and (answer.holds is None) != (answer.status is Status.TIGHT), "its fields disagree")
    if answer.status is Status.UNDEFINED:
        empty = all(_ruled_out(known, set(setting)) for setting in settings(target))
        require(empty, "nothing shows that it has no value")
    elif isinstance(target, Claim) and answer.holds is not None:
        _check_verdict(known, target, answer.holds)


def _check_range(known: Established, answer: Answer, expression: Expression) -> None:
    for side, sign, claimed in (("lower", 1, answer.lower), ("upper", -1, answer.upper)):
        shown = known.best_end(expression, sign < 0)
        sound = claimed is None or (shown is not None and sign * claimed <= sign * shown)
        require(sound, f"the evidence does not give the {side} bound")
    values = known.values.get(expression, [])
    if answer.attained:
        reached = values and all(min(values) <= end <= max(values) for end in answer.attained)
        require(reached, "the models do not span the range said to be attained")
    for side, claimed in (("lower", answer.lower), ("upper", answer.upper)):
        if answer.exact or answer.status is Status.TIGHT:
            near = claimed is not None and any(
                abs(value - claimed) <= (0 if answer.exact else search_gap(claimed)) for value in values
            )
            require(near, f"no model is shown to reach the {side} bound")


def _ruled_out(known: Established, claims: set[Claim]) -> bool:
    return any(refuted <= claims for refuted in known.impossible)


def _met(known: Established, claims: list[Claim]) -> bool:
    for measure in known.models:
        known.tick()
        with suppress(InvalidProof):  # its tables need not hold the claims' atoms together
            if all(meets(claim, measure) for claim in claims):
                return True
    return False


def _against_numbers(way: Claim) -> list[tuple[Expression, Relation, Fraction]]:
    """Return forms of a comparison against a number, which each have a value just where its sides have."""
    if not isinstance(way, Comparison) or len(way.links) > 1:
        return []
    ((left, relation, right),) = way.links
    forms: list[tuple[Expression, Relation, Fraction]] = [(Sum((left, Negation(right))), relation, ZERO)]
    if isinstance(right, Number):
        forms.append((left, relation, right.value))
    if isinstance(left, Number):
        forms.append((right, mirrored(relation), left.value))
    return forms


def _out_of_range(known: Established, way: Claim) -> bool:
    return any(
        (end := known.best_end(expression, ">" in side)) is not None and not RELATIONS[side](end, limit)
        for expression, relation, limit in _against_numbers(way)
        for side in (("<=", ">=") if relation is Relation.EQUAL else (relation,))
    )


def _passed(known: Established, way: Claim) -> bool:
    """A value strictly past the mark, even in the limit, has true models near it."""
    return any(
        value != limit and RELATIONS[relation](value, limit)
        for expression, relation, limit in _against_numbers(way)
        for value in known.values.get(expression, ())
    )


def _check_verdict(known: Established, claim: Claim, holds: bool) -> None:
    if holds in known.decided:
        return
    needs, ways = has_value(claim), cases(claim, holds=False)
    if not holds:
        passed = any(_passed(known, way) and {*needs, *rest} <= set(has_value(way)) for *rest, way in ways)
        require(passed or any(_met(known, needs + way) for way in ways), "no countermodel is given")
        return
    for way in ways:
        if not _ruled_out(known, {*needs, *way}) and not any(_out_of_range(known, each) for each in way):
            raise InvalidProof(f"nothing rules out {' and '.join(map(str, way))}")
    has_values = any(not setting or _met(known, setting) for setting in settings(claim))
    require(has_values, "no model is given in which its terms have values")
