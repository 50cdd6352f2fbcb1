"""Whether a part of a theory has a model that meets some more claims, by the first method that can tell."""

from collections.abc import Callable, Sequence

from plg.prover.budget import Budget
from plg.prover.core.narrowing import ANY_WIDTH
from plg.prover.core.parts import Part
from plg.prover.core.verdicts import Outcome
from plg.prover.methods.entropy.tuning import FACTOR_MARGIN
from plg.prover.methods.networks.graphs import graph_outcome
from plg.semantics.checker.claims import formulas_read
from plg.semantics.errors import GaveUp
from plg.semantics.evidence.proofs import Frame, Model
from plg.semantics.language.statements import Claim, Comparison


def existence(part: Part, assumed: Sequence[Claim], budget: Budget) -> Outcome:
    def by_tables(time: Budget) -> Outcome:
        if not assumed and not part.nonlinear:
            cone, frame = part.cone((), time)
            if cone.consistent:
                return Outcome(True, (Model(frame, cone.model.witness),))
        from plg.prover.methods.nonlinear.problem import Problem

        return Problem(part, assumed, None, time).outcome(time)

    def by_graph(time: Budget) -> Outcome:
        return graph_outcome(part, assumed, time)

    def by_parts(time: Budget) -> Outcome:
        from plg.prover.methods.column_generation.method import entangled_outcome

        return entangled_outcome(part, assumed, time)

    def by_factors(time: Budget) -> Outcome:
        from plg.prover.methods.entropy.factors import FactorModel

        if assumed or part.nonlinear:
            return Outcome(None)
        witness = FactorModel(part.constraints, (), time, FACTOR_MARGIN).witness()
        return Outcome(True, (Model(Frame(part.statements, (), ANY_WIDTH), witness),))

    methods: list[Callable[[Budget], Outcome]] = [by_graph, by_tables, by_factors, by_parts]
    if part.is_small:
        methods = [by_tables, by_graph]
    elif part.is_dense([f for c in assumed if isinstance(c, Comparison) for f in formulas_read(c)], budget):
        methods = [by_parts, by_tables]
    reasons = []
    for method in methods:
        try:
            budget.check()
            outcome = method(budget if method is methods[-1] else budget.share(0.6))
        except GaveUp as stop:
            outcome = Outcome(None, reason=str(stop))
        if outcome.found is not None:
            return outcome
        reasons.append(outcome.reason)
    return Outcome(None, reason=", and ".join(filter(None, dict.fromkeys(reasons))))
