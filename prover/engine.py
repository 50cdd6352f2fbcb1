"""The way in: a theory, compiled once, and each query sent to the engine that answers it."""

from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from plg.prover.budget import Deadline
from plg.semantics.affine import certainty
from plg.semantics.answers import Answer, Consistency, Presumption
from plg.semantics.errors import InputError
from plg.semantics.hard import hard_statements
from plg.semantics.statements import NUMERIC_SEMANTICS, Query, Rule, Statement
from plg.semantics.theory import Theory

if TYPE_CHECKING:
    from plg.prover.numeric import NumericProver
    from plg.prover.rules.engine import RuleBase

ENGINES = ("auto", "rules")


class Prover:
    def __init__(self, theory: Theory, engine: str = "auto") -> None:
        if engine not in ENGINES:
            raise InputError(f"there is no engine called `{engine}`", remedy=f"choose {' or '.join(ENGINES)}")
        self.theory, self._engine = theory, engine
        self._earlier: NumericProver | None = None

    def revised(self, theory: Theory) -> Prover:
        """A prover for a changed theory, which keeps the work on the statements that both have."""
        prover = Prover(theory, self._engine)
        prover._earlier = self.__dict__.get("_numeric", self._earlier)
        return prover

    @cached_property
    def _numeric(self) -> NumericProver:
        from plg.prover.numeric import NumericProver

        earlier, self._earlier = self._earlier, None
        return NumericProver(self.theory, self._engine == "rules", earlier)

    @cached_property
    def rules(self) -> RuleBase:
        from plg.prover.rules.engine import RuleBase

        return RuleBase(self.theory)

    @cached_property
    def _first_rule(self) -> Statement | None:
        return next(
            (statement for statement in self.theory.statements if isinstance(statement.claim, Rule)), None
        )

    def consistency(self, deadline: Deadline) -> Consistency:
        """Rules must have a tolerance partition, and the hard statements a model."""
        if self._first_rule is None:
            return self._numeric.consistency(deadline)
        only_rules = all(certainty(statement.claim) for statement in hard_statements(self.theory))
        rules = self.rules.consistency(deadline if only_rules else deadline.share(0.5))
        if rules.consistent is False or only_rules:
            return rules
        numeric = self._numeric.consistency(deadline)
        if not numeric.consistent:
            return numeric
        return replace(numeric, consistent=rules.consistent, notes=rules.notes + numeric.notes)

    def answer(self, query: Query, under: str, deadline: Deadline) -> Answer:
        if isinstance(query.target, Rule):
            return self.rules.answer(query, under, deadline)
        if under not in NUMERIC_SEMANTICS:
            remedy = f"choose among {', '.join(NUMERIC_SEMANTICS)}"
            raise InputError(f"`{under}` does not answer `{query}`", query.span, remedy)
        if self._first_rule and self.theory.epsilon is None:
            remedy = "add a line such as `epsilon = 0.01`, so that `a ~> b` means P(b | a) >= 0.99"
            raise InputError(
                "a rule has no probability until `epsilon` has a value", self._first_rule.span, remedy
            )
        return self._numeric.answer(query, under, deadline)

    def priorities(self, query: Query, deadline: Deadline) -> list[tuple[Presumption, Presumption]]:
        """The pairs of a query's MCI defaults of which the first outranks the second."""
        return self._numeric.priorities(query, deadline)
