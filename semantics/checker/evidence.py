"""What each kind of evidence establishes. A kind is one function here, and one row of `READERS`."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any

from plg.semantics.checker.claims import Measure, value_of
from plg.semantics.checker.extensions.cases import check_cases
from plg.semantics.checker.extensions.derivations import check_derivation
from plg.semantics.checker.extensions.graphoid import check_independence_proof
from plg.semantics.checker.extensions.mixtures import check_mixture
from plg.semantics.checker.extensions.sherali_adams import check_pair_refutation
from plg.semantics.checker.frames import require_affordable
from plg.semantics.checker.premises import Premises
from plg.semantics.encoding.dag import Dag
from plg.semantics.encoding.linear import Ratio, ratio
from plg.semantics.encoding.tables import Tables
from plg.semantics.errors import InvalidProof, require
from plg.semantics.evidence.answers import Evidence
from plg.semantics.evidence.cases import CaseBound
from plg.semantics.evidence.derivations import Derivation
from plg.semantics.evidence.graphoid import IndependenceProof
from plg.semantics.evidence.mixtures import Mixture
from plg.semantics.evidence.networks import NetworkBounds, NetworkCountermodel, NetworkModel, NetworkWitness
from plg.semantics.evidence.proofs import BranchedBound, LinearBound, Model, Refutation, Subquery
from plg.semantics.evidence.sherali_adams import PairRefutation
from plg.semantics.language.expressions import Expression, Number, Probability, probabilities
from plg.semantics.language.formulas import Formula
from plg.semantics.language.hard import has_value
from plg.semantics.language.ranges import Range, range_of
from plg.semantics.language.statements import Claim, Comparison, Network, Target, mentioned

NETWORK_ROWS = 1 << 21


@dataclass
class Established:
    """What the evidence read so far shows. Models and values count only once the theory is consistent."""

    premises: Premises
    target: Target | None  # None for the question whether there is a model
    tick: Callable[..., None]
    ends: dict[tuple[Expression, bool], list[Fraction]] = field(default_factory=dict)  # True: upper ones
    values: dict[Expression, list[Fraction]] = field(default_factory=dict)  # that models give, or tend to
    models: list[Measure] = field(default_factory=list)  # of every part that the target touches
    modelled: set[int] = field(default_factory=set)  # the parts that have a model
    impossible: list[set[Claim]] = field(default_factory=list)  # no model meets all of one set
    decided: set[bool] = field(default_factory=set)  # the target holds, or fails, for a reason of its own

    @property
    def expression(self) -> Expression:
        if not isinstance(self.target, Expression):
            raise InvalidProof("it bounds a query that is not an expression")
        return self.target

    def add_end(self, expression: Expression, upper: bool, bound: Fraction | None) -> None:
        if bound is not None:
            self.ends.setdefault((expression, upper), []).append(bound)

    def add_value(self, expression: Expression, value: Fraction) -> None:
        self.values.setdefault(expression, []).append(value)

    def best_end(self, expression: Expression, upper: bool) -> Fraction | None:
        terms = [] if isinstance(expression, Probability) else probabilities(expression)
        plain = range_of(
            expression, {t: Range(self.best_end(t, False), self.best_end(t, True)) for t in terms}
        )
        ends = [plain.upper if upper else plain.lower, *self.ends.get((expression, upper), ())]
        return (min if upper else max)((end for end in ends if end is not None), default=None)

    def add_impossible(self, claims: Iterable[Claim]) -> None:
        """That an expression cannot pass a number is a bound."""
        self.impossible.append(set(claims))
        for claim in self.impossible[-1]:
            match claim:
                case Comparison((side, Number(bound)), ("<" | ">" | "<=" | ">=" as relation,)):
                    if self.impossible[-1] <= {claim, *has_value(side)}:
                        self.add_end(side, ">" in relation, bound)

    def reaches(self, parts: set[int]) -> bool:
        """Whether these parts hold every statement that shares an atom with the target."""
        return self.target is not None and self.premises.touching(mentioned(self.target)) <= parts

    def add_model(self, parts: set[int], measure: Measure) -> None:
        self.modelled |= parts
        if not self.reaches(parts):
            return
        self.models.append(measure)
        if isinstance(self.target, Expression):
            with suppress(InvalidProof):  # its tables need not hold the target's atoms together
                if (value := value_of(self.target, measure)) is not None:
                    self.add_value(self.target, value)

    def add_limit(self, linear: Ratio, measure: Measure) -> None:
        """Mixing in less and less of a true model of the same parts gives models that tend to this value."""
        if mass := measure(linear.condition):
            self.add_value(self.expression, linear.numerator.expectation(measure) / mass)

    def read(self, evidence: Iterable[Evidence]) -> None:
        for each in evidence:
            self.tick()
            require(type(each) in READERS, f"{type(each).__name__} is not evidence that can be checked")
            READERS[type(each)](self, each)


def _derivation(known: Established, derivation: Derivation) -> None:
    check_derivation(known.premises.sure, derivation, known.tick)
    if derivation.undefined:
        known.add_impossible(has_value(derivation.expression))
    else:
        known.add_end(derivation.expression, False, derivation.lower)
        known.add_end(derivation.expression, True, derivation.upper)


def _subquery(known: Established, subquery: Subquery) -> None:
    """What is shown of a probability is shown of its complement too, which has a value in the same models."""
    term = subquery.expression
    require(not any(isinstance(each, Subquery) for each in subquery.evidence), "subqueries are nested")
    replace(known, target=term, models=[], decided=set()).read(subquery.evidence)
    if isinstance(term, Probability):
        for upper in (False, True):
            end = known.best_end(term, upper)
            known.add_end(term.complement, not upper, None if end is None else 1 - end)
        values = known.values.get(term, [])
        for value in (min(values), max(values)) if values else ():
            known.add_value(term.complement, 1 - value)


def _linear_bound(known: Established, proof: LinearBound) -> None:
    framed, linear, bound = (
        known.premises.framed(proof.frame),
        ratio(known.expression),
        proof.certificate.bound,
    )
    framed.check_bound(-linear if proof.upper else linear, proof.certificate)
    known.add_end(known.expression, proof.upper, -bound if proof.upper else bound)
    if proof.witness:
        measure = framed.model(proof.witness, in_the_limit=True)
        if known.reaches(known.premises.within(proof.frame.statements)):
            known.add_limit(linear, measure)


def _branched_bound(known: Established, proof: BranchedBound) -> None:
    framed = known.premises.framed(proof.frame)
    framed.check_tree(proof.branch, (), known.expression, (proof.upper, proof.bound), known.tick)
    known.add_end(known.expression, proof.upper, proof.bound)


def _model(known: Established, model: Model) -> None:
    measure = known.premises.framed(model.frame).model(model.witness)
    known.add_model(known.premises.within(model.frame.statements), measure)


def _refutation(known: Established, proof: Refutation) -> None:
    """For an expression, one that assumes nothing else assumes that the expression has a value."""
    objective = known.target if isinstance(known.target, Expression) and not proof.assumed else None
    known.premises.framed(proof.frame).check_tree(proof.branch, proof.assumed, objective, None, known.tick)
    known.add_impossible(has_value(objective) if objective else proof.assumed)


def _pair_refutation(known: Established, proof: PairRefutation) -> None:
    known.premises.require_in_force(proof.statements)
    exclusions = [proof.exclusion, *(exclusion for _, exclusion in proof.lemmas)]
    require_affordable((exclusion, exclusion.multipliers) for exclusion in exclusions)
    check_pair_refutation(proof)
    known.add_impossible(proof.assumed)


def _mixture(known: Established, mixture: Mixture) -> None:
    known.premises.require_in_force(mixture.statements)
    parts, measure = known.premises.within(mixture.statements), check_mixture(replace(mixture, assumed=()))
    if not mixture.in_the_limit:
        known.add_model(parts, measure)
    elif known.reaches(parts):
        known.add_limit(ratio(known.expression), measure)


def _case_bound(known: Established, proof: CaseBound) -> None:
    known.premises.require_in_force(proof.statements)
    linear = ratio(known.expression)
    check_cases(proof, -linear if proof.upper else linear)
    known.add_end(known.expression, proof.upper, -proof.bound if proof.upper else proof.bound)


def _independence_proof(known: Established, proof: IndependenceProof) -> None:
    for step in proof.steps:
        known.premises.require_in_force(step.sources)
    check_independence_proof([source for step in proof.steps for source in step.sources], proof)
    if proof.claim == known.target:
        known.decided.add(True)


def _on_network(known: Established, evidence: Evidence, network: Network) -> set[int]:
    """Checks the evidence against all the parts that its network touches, and returns those."""
    require(sum(Dag(network).row_counts) <= NETWORK_ROWS, "the network's tables are too large")
    parts = known.premises.touching(network.nodes)
    known.premises.network_checker(frozenset(parts)).check(evidence, known.tick)
    return parts


def _network_model(known: Established, model: NetworkModel) -> None:
    parts, tables = _on_network(known, model, model.network), Tables(Dag(model.network), model.rows)

    def measure(formula: Formula) -> Fraction:
        require(all(v in tables.dag.index for v in formula.variables), "an atom is not in the network")
        return tables.probability(formula, known.tick)

    known.add_model(parts, measure)


def _network_witness(known: Established, witness: NetworkWitness) -> None:
    parts = _on_network(known, witness, witness.model.network)
    if witness.expression != known.target:
        _network_model(known, witness.model)
    if known.reaches(parts):
        known.add_value(witness.expression, witness.value)


def _network_bounds(known: Established, bounds: NetworkBounds) -> None:
    for part in _on_network(known, bounds, bounds.network):
        known.premises.require_in_force(known.premises.parts[part])
    known.add_end(bounds.expression, False, bounds.lower)
    known.add_end(bounds.expression, True, bounds.upper)


def _network_countermodel(known: Established, evidence: NetworkCountermodel) -> None:
    if known.reaches(_on_network(known, evidence, evidence.model.network)) and evidence.claim == known.target:
        known.decided.add(False)


READERS: dict[type[Evidence], Callable[[Established, Any], None]] = {
    Derivation: _derivation,
    Subquery: _subquery,
    LinearBound: _linear_bound,
    BranchedBound: _branched_bound,
    Model: _model,
    Refutation: _refutation,
    PairRefutation: _pair_refutation,
    Mixture: _mixture,
    CaseBound: _case_bound,
    IndependenceProof: _independence_proof,
    NetworkModel: _network_model,
    NetworkWitness: _network_witness,
    NetworkBounds: _network_bounds,
    NetworkCountermodel: _network_countermodel,
}
