"""This module reads what one statement gives the search: bounds, inferences, and events to split on."""

from dataclasses import dataclass, field

from plg.prover.intervals import laws, tuning
from plg.prover.intervals.goals import Goal, Goals, Inference, Wording, apply
from plg.semantics.checker.extensions.derivations import inequalities
from plg.semantics.encoding.linear import conditions
from plg.semantics.evidence.derivations import Law
from plg.semantics.language.affine import ONE, ZERO, Weights
from plg.semantics.language.expressions import Probability
from plg.semantics.language.formulas import Formula, Not, conjuncts
from plg.semantics.language.statements import Comparison, Fact, Statement


@dataclass
class Reading:
    statement: Statement
    terms: dict[Probability, Goal] = field(default_factory=dict)
    sums: list[Weights] = field(default_factory=list)  # of several terms, each 0 or more

    def makes_possible(self, condition: Formula) -> bool:
        stated = [] if self.statement.generated else conditions(self.statement.claim)
        return any(set(conjuncts(condition)) <= set(conjuncts(other)) for other in stated)


def read(statement: Statement, goals: Goals, most_terms: int) -> Reading:
    """Give each goal the bounds that the statement states outright."""
    claim, reading = statement.claim, Reading(statement)
    sums: list[Weights] = []
    if isinstance(claim, Fact):
        sums = [{Probability(claim.formula): ONE, None: -ONE}]
    elif isinstance(claim, Comparison) and not (statement.generated and len(conditions(claim)) > 1):
        sums = inequalities(claim)
    for weights in sums:
        terms = [term for term, weight in weights.items() if term and weight]
        if len(terms) > most_terms:
            continue
        for term in terms:
            goal = reading.terms[term] = goals.written(Wording(term, True))
            goal.stated = goal.opposite.stated = goal.stated or len(terms) == 1
        if len(terms) > 1:
            reading.sums.append(weights)
        elif terms and (inference := solved(statement, weights, terms[0], goals)):
            apply(inference)
    return reading


def solved(statement: Statement, weights: Weights, term: Probability, goals: Goals) -> Inference | None:
    """Return the inequality `Σ weight * term >= 0` as a bound on one of its terms."""
    own = weights.get(term)
    if not own or (statement.generated and not set(conditions(statement.claim)) <= {term.condition}):
        return None
    others = [(other, weight) for other, weight in weights.items() if other and weight and other != term]
    # A term of positive weight w is at worst its upper bound, which is w - w * (its opposite's bound).
    constant = -weights.get(None, ZERO) - sum([weight for _, weight in others if weight > 0]) - min(own, ZERO)
    arithmetic = laws.weighted(constant / abs(own), [abs(weight / own) for _, weight in others])
    wordings = [Wording(term, own > 0), *(Wording(other, weight < 0) for other, weight in others)]
    goal, *premises = map(goals.written, wordings)
    return Inference(Law.SOLVED if others else Law.STATED, arithmetic, goal, premises, wordings, statement)


def pieces(formula: Formula) -> tuple[Formula, ...]:
    """Return the operands of a small formula, under any `not`."""
    operands = (formula.operand if isinstance(formula, Not) else formula).children
    return operands if len(operands) <= tuning.PIVOT_OPERANDS else ()
