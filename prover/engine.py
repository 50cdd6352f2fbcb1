"""The way in: a theory, compiled once, and each query sent to the engine that answers it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING

from plg.prover.budget import SECOND, Budget
from plg.prover.queries.symbolic.split import ParamSplit
from plg.semantics.errors import GaveUp, InputError
from plg.semantics.evidence.answers import Answer, Consistency, DefaultStatus, InconsistentTheory, Status
from plg.semantics.language.affine import certainty
from plg.semantics.language.expressions import Probability
from plg.semantics.language.formulas import Formula
from plg.semantics.language.hard import assumption_of, hard_statements
from plg.semantics.language.statements import (
    NUMERIC_SEMANTICS,
    Claim,
    Network,
    Query,
    Rule,
    Statement,
    Target,
)
from plg.semantics.language.theory import Prior, Theory
from plg.semantics.limits import WRITTEN_ENTRIES

if TYPE_CHECKING:
    from plg.prover.checking import AnswerCheck
    from plg.prover.core.parts import Part
    from plg.prover.methods.entropy.priors import PriorModel
    from plg.prover.queries.marginals import Marginals
    from plg.prover.queries.numeric import NumericProver
    from plg.prover.queries.point_networks import PointProver
    from plg.prover.queries.rules.engine import RuleBase
    from plg.prover.queries.symbolic import answer
    from plg.semantics.evidence.rankings import Ranks

type SymbolicBounds = answer.SymbolicBounds

ENGINES = ("auto", "rules")
MARGINAL_WORK = 15 * SECOND


class Prover:
    def __init__(self, theory: Theory, engine: str = "auto") -> None:
        if engine not in ENGINES:
            raise InputError(f"there is no engine called `{engine}`", remedy=f"choose {' or '.join(ENGINES)}")
        self.theory, self._engine, self.params = theory, engine, ParamSplit.of(theory)
        self.numbers = self.params.numbers
        self._last_check: AnswerCheck | None = None
        self._on_marginals: dict[tuple[Formula, ...], Prover | None] = {}
        self._supposed: tuple[Statement, Prover] | None = None

    def supposing(self, statement: Statement) -> Prover:
        """Return a prover for the numbers with one more statement. The next query may want it too."""
        if not self._supposed or self._supposed[0] != statement:
            theory = replace(self.numbers, statements=(*self.numbers.statements, statement))
            self._supposed = statement, Prover(theory)
        return self._supposed[1]

    @cached_property
    def _numeric(self) -> NumericProver:
        from plg.prover.queries.numeric import NumericProver

        prior = self.theory.prior
        return NumericProver(self.numbers, self._engine == "rules", _model_of(prior) if prior else None)

    @cached_property
    def points(self) -> PointProver | None:
        """It answers for a large network with all its tables. A small one gets the fuller reports."""
        if len(self.theory.statements) <= WRITTEN_ENTRIES or self._engine == "rules" or self.theory.prior:
            return None
        if not any(isinstance(statement.claim, Network) for statement in self.theory.outline):
            return None
        from plg.prover.queries.point_networks import PointProver
        from plg.semantics.encoding.point_network import PointNetwork

        network = PointNetwork.of(self.theory)
        return PointProver(network) if network else None

    @cached_property
    def _marginals(self) -> Marginals | None:
        if not self.theory.has_large_tables:
            return None
        from plg.prover.queries.marginals import Marginals

        return None if self.theory.prior or self._engine == "rules" else Marginals.of(self.theory)

    def on_marginal(self, target: Target | None, budget: Budget, under: str = "hard") -> Prover | None:
        """Return a prover that sees only a marginal of a large network, if that will do and has a model."""
        marginals = self._marginals
        if not marginals or under not in ("hard", "me") or (events := marginals.events(target)) is None:
            return None
        if self.points and (target is None or self.points.network.covers(target)):
            return None
        if events not in self._on_marginals:
            self._on_marginals[events] = None
            with suppress(GaveUp):
                prover = Prover(marginals.theory(events, budget.at_most(MARGINAL_WORK)))
                self._on_marginals[events] = prover if prover.consistency(budget).consistent else None
        return self._on_marginals[events]

    @cached_property
    def rules(self) -> RuleBase:
        from plg.prover.queries.rules.engine import RuleBase

        return RuleBase(self.numbers)

    @cached_property
    def _first_rule(self) -> Statement | None:
        return next(
            (statement for statement in self.numbers.outline if isinstance(statement.claim, Rule)), None
        )

    def consistency(self, budget: Budget) -> Consistency:
        """Decide whether the theory has a model, at some values of any params that have none."""
        found = self.numbers_consistency(budget)
        if found.consistent and self.params.tied.statements:
            tied = self.params.consistency(budget)
            if tied.consistent is None:
                from plg.prover.queries.param_ranges import without_params

                exists = Prover(without_params(self.params.tied)).consistency(budget).consistent
                note = f"{'some' if exists else 'no'} values of the parameters give it a model"
                tied = tied if exists is None else Consistency(exists, notes=(note,))
            return replace(tied, dropped=found.dropped)
        return found

    def numbers_consistency(self, budget: Budget) -> Consistency:
        """Rules must have a tolerance partition, and the hard statements a model."""
        if self.points:
            return self.points.consistency
        if smaller := self.on_marginal(None, budget):
            return replace(smaller.consistency(budget), evidence=())
        if self._first_rule is None:
            return self._numeric.consistency(budget)
        only_rules = all(certainty(statement.claim) for statement in hard_statements(self.numbers))
        rules = self.rules.consistency(budget)
        if rules.consistent is False or only_rules:
            return rules
        numeric = self._numeric.consistency(budget)
        if not numeric.consistent:
            return numeric
        # With `epsilon`, the rules are among the hard statements.
        dropped = rules.dropped * (self.numbers.epsilon is None) + numeric.dropped
        notes = rules.notes + numeric.notes
        return replace(numeric, consistent=rules.consistent, notes=notes, dropped=dropped)

    @cached_property
    def _rules_read_all(self) -> bool:
        """Whether only rules and certain statements bind. A tolerance partition then serves any `epsilon`."""
        return all(certainty(each.claim) for each in hard_statements(replace(self.numbers, epsilon=None)))

    def dropped(self, budget: Budget) -> tuple[Statement, ...]:
        """The optional statements that a consistent theory drops."""
        if smaller := self.on_marginal(None, budget):
            return smaller.dropped(budget)
        if self.points or not any(statement.generated for statement in self.numbers.statements):
            return ()
        by_rules = self._first_rule and self._rules_read_all
        found = self.rules.consistency(budget) if by_rules else self.numbers_consistency(budget)
        return found.dropped if found.consistent else ()

    def _doubts(self, budget: Budget) -> tuple[str, ...]:
        """Why the statements that rules do not read are not known to have a model. Raises if they clash."""
        if self._rules_read_all:
            return ()
        found = self.numbers_consistency(budget)
        if found.consistent is False:
            raise InconsistentTheory(found)
        return () if found.consistent else found.notes or ("consistency is not settled",)

    def ranks(self, budget: Budget, formulas: Sequence[Formula], most: int) -> Ranks:
        doubts = self._doubts(budget)
        found = self.rules.ranks(budget.grace if doubts else budget, formulas, most)
        return replace(found, notes=tuple(dict.fromkeys(found.notes + doubts + self.params.provisos(budget))))

    def answer(self, query: Query, under: str, budget: Budget) -> Answer:
        if under != "hard" and assumption_of(query.target):
            remedy = f"under `{under}`, write the assumptions as statements"
            raise InputError("`assuming` is read only under `hard`", query.span, remedy)
        if self.params.is_symbolic(query.target):
            return self._answer_with_params(query, under, budget)
        found = self._answer_in_numbers(query, under, budget)
        return replace(found, notes=found.notes + self.params.provisos(budget))

    def _answer_with_params(self, query: Query, under: str, budget: Budget) -> Answer:
        """Give a formula in the params. Span their ranges if they are intervals, or there is no formula."""
        from plg.prover.queries.param_ranges import has_range, over_ranges, parameters_in

        is_tied = self.params.is_tied(query.target)
        bearing = parameters_in(
            query.target, *[each.claim for each in self.params.tied.statements if is_tied]
        )

        def solve(theory: Theory, asked: Query, turn: Budget) -> Answer:
            return (self if theory is self.numbers else Prover(theory, self._engine)).answer(
                asked, under, turn
            )

        def spanning() -> Answer:
            return over_ranges(self.numbers, self.theory, is_tied, query, under, solve, budget)

        if all(parameter.is_interval for parameter in bearing):
            return spanning()
        from plg.prover.queries.symbolic.engine import symbolic_answer

        try:
            found = symbolic_answer(self.theory, query, under, budget)
        except InputError as refusal:
            if (isinstance(query.target, Claim) or all(map(has_range, bearing))) and not budget.exhausted:
                with suppress(InputError):
                    return spanning()
            raise refusal from None
        return spanning() if found.status is Status.OPEN and isinstance(query.target, Claim) else found

    def _answer_in_numbers(self, query: Query, under: str, budget: Budget) -> Answer:
        if isinstance(query.target, Rule):
            if under == "me" and self.theory.prior:
                raise InputError(
                    "a rule under `me` reads no prior", query.span, "ask it under `z`, or drop `prior`"
                )
            doubts = self._doubts(budget)
            found = self.rules.answer(query, under, budget.grace if doubts else budget)
            if doubts and found.holds is not None:
                doubts += (f"if the theory is consistent, this {'holds' if found.holds else 'fails'}",)
                return Answer(query, under, Status.OPEN, notes=doubts)
            return found
        if under not in NUMERIC_SEMANTICS:
            remedy = f"choose among {', '.join(NUMERIC_SEMANTICS)}"
            raise InputError(f"`{under}` does not answer `{query}`", query.span, remedy)
        if self._first_rule and self.numbers.epsilon is None:
            remedy = "add a line such as `epsilon = 0.01`, so that `a ~> b` means P(b | a) >= 0.99"
            raise InputError(
                "a rule has no probability until `epsilon` has a value", self._first_rule.span, remedy
            )
        if smaller := self.on_marginal(query.target, budget, under):
            return replace(smaller.answer(query, under, budget), evidence=(), check=None)
        if self.points and self.points.network.covers(query.target):
            answer, known = self.points.answer(query, under, budget), self.points.consistency
        else:
            answer, known = self._numeric.answer(query, under, budget), None
        if under != "hard":
            return answer
        return replace(answer, check=self._check(known or self._numeric.consistency(budget.grace), budget))

    def _check(self, known: Consistency, budget: Budget) -> AnswerCheck:
        """Answers share one check, so that the theory's model is checked once."""
        from plg.prover.checking import AnswerCheck

        last, seconds = self._last_check, budget.deadline.seconds
        if last is None or last.consistency is not known or last.seconds != seconds:
            last = self._last_check = AnswerCheck(self.theory, known, seconds)
        return last

    def conflicts(self, query: Query, budget: Budget) -> list[list[DefaultStatus]]:
        """Return enough conflicts among a query's MCI defaults to settle its extensions."""
        return self._numeric.conflicts(query, budget)

    def with_least_reasons(self, answer: Answer, budget: Budget, work: float) -> Answer:
        """Return an MCI answer in which each blocked default names a minimal set of what blocks it."""
        self._numeric.consistency(budget)
        return self._numeric.with_least_reasons(answer, budget, work)

    def part_for(self, target: Target, budget: Budget) -> Part | None:
        """The statements in force that bear on a target, with what has been learnt of them."""
        return None if self.points else self._numeric.part_for(target, budget)

    def priorities(self, query: Query, budget: Budget) -> list[tuple[DefaultStatus, DefaultStatus]]:
        """The pairs of a query's MCI defaults of which the first outranks the second."""
        if self.points and self.points.network.covers(query.target):
            return []
        return self._numeric.priorities(query, budget)


def _model_of(prior: Prior) -> PriorModel:
    from plg.prover.methods.entropy.priors import PriorModel

    prover = Prover(prior.theory)

    def value(term: Probability, budget: Budget) -> Fraction:
        try:
            found = prover.answer(Query(term), "me", budget)
        except InconsistentTheory:
            raise InputError("the prior is inconsistent", remedy=f"run `plg check {prior.name}`") from None
        if found.status is Status.OPEN:
            raise GaveUp("the prior's own model is not settled")
        return found.lower or Fraction(0)

    return PriorModel(prior.theory, value)
