"""This module works out the statements that a proof may rest on, and that its models must meet."""

from collections.abc import Iterable, Sequence
from typing import Any

from plg.semantics.checker.frames import Framed
from plg.semantics.encoding.components import connected_parts
from plg.semantics.encoding.linear import Feature, Ratio, conditions
from plg.semantics.errors import require
from plg.semantics.evidence.proof_file import Applicability, as_fact
from plg.semantics.evidence.proofs import Certificate, Frame
from plg.semantics.language.affine import ONE, ZERO
from plg.semantics.language.formulas import TRUE, Formula, RandomVariable
from plg.semantics.language.hard import hard_statements
from plg.semantics.language.statements import Network, Statement
from plg.semantics.language.theory import Theory


class Premises:
    """The statements fall into parts that share no atom. Their models combine into one of the whole.

    A `doubtful` one may have been dropped. It holds trivially where its condition is impossible, so a
    linear proof may still use its weak form. A model of all the statements ends the doubt.
    """

    def __init__(self, statements: Sequence[Statement], doubtful: Iterable[Statement] = ()) -> None:
        statements = list(dict.fromkeys(statements))
        self.statements, self.doubtful = statements, frozenset(doubtful)
        self.sure = frozenset(statements) - self.doubtful
        scopes = [statement.variables for statement in statements]
        groups = connected_parts(scopes)
        self.parts = [[statements[position] for position in group] for group in groups]
        self._part_of = {v: number for number, group in enumerate(groups) for at in group for v in scopes[at]}
        self._homes = {statement: number for number, part in enumerate(self.parts) for statement in part}
        self._framed: Framed | None = None  # the last one, which the next evidence often shares
        self.kept: dict[object, Any] = {}  # what an extension has worked out from these statements
        self.theory: Theory | None = None  # it stands for the statements where the evidence is `OnlyModel`

    def without_doubt(self) -> Premises:
        return Premises(self.statements) if self.doubtful else self

    def touching(self, variables: Iterable[RandomVariable]) -> set[int]:
        return {self._part_of[variable] for variable in variables if variable in self._part_of}

    def within(self, statements: Iterable[Statement]) -> set[int]:
        """Return the parts that lie wholly among these statements."""
        present = set(statements)
        met = {self._homes[statement] for statement in present}
        return {number for number in met if present.issuperset(self.parts[number])}

    def require_in_force(self, statements: Iterable[Statement]) -> None:
        require(self.sure.issuperset(statements), "it uses a statement that is not in force")

    def framed(self, frame: Frame) -> Framed:
        if self._framed is None or self._framed.frame is not frame:
            self.require_in_force(s for s in frame.statements if s not in self.doubtful)
            self._framed = Framed(frame, self.doubtful)
        return self._framed


def needed_conditions(statement: Statement) -> list[Formula]:
    """Return the conditions of an optional statement. It is dropped if the firm ones rule one out."""
    return conditions(statement.claim) if statement.generated else []


def firm_statements(statements: Iterable[Statement]) -> list[Statement]:
    """Return what may rule a condition out: the statements that cannot be dropped, and all certainties."""
    firm = (as_fact(each) if needed_conditions(each) else each for each in statements)
    return [premise for premise in firm if premise]


def premises_of(theory: Theory, evidence: Applicability | None) -> Premises:
    hard = hard_statements(theory)
    if evidence is None:
        return Premises(hard, filter(needed_conditions, hard))
    asked = list(dict.fromkeys(condition for statement in hard for condition in needed_conditions(statement)))
    firm = Premises(firm_statements(hard))
    framed = Premises([*firm.statements, *filter(None, map(as_fact, hard))]).framed(evidence.frame)
    measure = framed.model(evidence.witness) if evidence.witness else lambda _: ZERO
    ruled_out = {condition for condition in asked if not measure(condition)}
    none_holds = Ratio(Feature.of([(condition, -ONE) for condition in asked if condition in ruled_out]), TRUE)
    framed.check_bound(none_holds, Certificate(evidence.exclusion, (), ZERO))
    kept = [s if ruled_out.isdisjoint(needed_conditions(s)) else as_fact(s) for s in hard]
    # The witness shows a condition possible if it meets every premise linked to it. A network's rows may
    # rule out more. Premises in other parts can do so only by having no model, and then nor has the theory.
    met = set(evidence.frame.statements)
    shown = {
        number
        for number, part in enumerate(firm.parts)
        if all(not isinstance(s.claim, Network) and (s in met or as_fact(s) in met) for s in part)
    }
    doubts = {condition for condition in asked if not firm.touching(condition.variables) <= shown}
    statements = [statement for statement in kept if statement]
    return Premises(statements, (s for s in statements if not doubts.isdisjoint(needed_conditions(s))))
