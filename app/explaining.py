"""Explains an answer under `hard`: an argument for each bound or verdict, and models that show it is best."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction

from plg.prover.budget import Budget
from plg.prover.core.verdicts import Outcome
from plg.prover.explain import arguments as explaining
from plg.prover.explain.proof_files import parts_in_force
from plg.prover.explain.small_models import MOST_VARIABLES, small_model
from plg.prover.intervals.text import derivation_lines
from plg.prover.methods.networks.graphoid import derivation_lines as separation_lines
from plg.prover.queries.existence import existence
from plg.reports.bets import bet_lines
from plg.reports.citing import Citer
from plg.reports.explanation import Section
from plg.reports.models import model_lines, row_lines
from plg.reports.numbers import exact_text, range_text
from plg.reports.plain import counted, exact_ends, value_text
from plg.semantics.checker.claims import value_of
from plg.semantics.checker.extensions.mixtures import check_mixture
from plg.semantics.encoding.dag import Dag, ancestry
from plg.semantics.evidence.answers import Answer, Evidence, Status
from plg.semantics.evidence.graphoid import IndependenceProof
from plg.semantics.evidence.mixtures import Mixture
from plg.semantics.evidence.networks import NetworkBounds, NetworkModel, NetworkWitness
from plg.semantics.evidence.proofs import Branch, BranchedBound, Model, Refutation, Split
from plg.semantics.evidence.sherali_adams import PairRefutation
from plg.semantics.language.affine import ONE, ZERO
from plg.semantics.language.expressions import Expression, Negation, Number, Probability, Sum, probabilities
from plg.semantics.language.formulas import TRUE
from plg.semantics.language.hard import failures, has_value
from plg.semantics.language.ranges import Range, range_of
from plg.semantics.language.statements import (
    Claim,
    Comparison,
    Fact,
    Network,
    Relation,
    Target,
    expressions_in,
    mentioned,
    mirrored,
)
from plg.semantics.language.theory import Theory
from plg.semantics.limits import tight_gap
from plg.settings import DERIVATION_STEPS, NETWORK_STEPS, SIMPLE_DENOMINATOR


class HardExplainer:
    def __init__(self, theory: Theory, target: Target, budget: Budget) -> None:
        self._part = parts_in_force(theory, budget).touching(mentioned(target))
        self._statements, self._budget, self._cite = self._part.statements, budget, Citer(theory)

    def sections(self, answer: Answer) -> Iterator[Section]:
        target = answer.query.target
        if answer.status is Status.UNDEFINED:
            yield from self._undefined(answer)
        elif isinstance(target, Expression):
            yield from self._bounds(answer, target)
        elif answer.holds:
            yield from self._proof(answer, target)
        elif answer.holds is None:
            yield Section("Neither a proof nor a countermodel was found.")
        else:
            yield self._countermodel(target, answer.evidence)

    def _bounds(self, answer: Answer, subject: Expression) -> Iterator[Section]:
        point = answer.lower is not None and answer.lower == answer.upper
        if point and (both := self._by_rules(subject, Range(answer.lower, answer.upper), "Derivation")):
            yield both
            yield from self._attaining(answer, subject, False)
            return
        title = f"Why {self._cite.expression(subject)} = {value_text(answer)}"
        if point and (tables := self._by_tables(title, answer)):
            yield tables
            return
        for upper, end in ((False, answer.lower), (True, answer.upper)):
            if end is not None:
                yield self._argument(answer, subject, upper, end)
            if upper or not point:
                yield from self._attaining(answer, subject, upper)

    def _by_rules(self, subject: Expression, wanted: Range, title: str) -> Section | None:
        if not range_of(subject, {}).within(wanted):
            found = explaining.derivation(self._statements, subject, wanted, self._budget)
            sources = {step.source for step in found.steps} if found else set()
            on_network = any(source and isinstance(source.claim, Network) for source in sources)
            most = NETWORK_STEPS if on_network else max(DERIVATION_STEPS, 4 * len(sources))
            if found and len(found.steps) <= most:
                lines = derivation_lines(found, self._cite.names)
                return Section(f"{title}:", tuple([f"  {line}" for line in lines]))
        return None

    def _argument(self, answer: Answer, subject: Expression, upper: bool, end: Fraction) -> Section:
        wanted = Range(upper=end) if upper else Range(lower=end)
        plain = range_of(subject, {}).within(wanted)
        shown = range_text(
            end, end, exact={end} if plain or answer.exact else exact_ends(answer), nearest=True
        )
        title = f"Why {self._cite.expression(subject)} {'<=' if upper else '>='} {shown}"
        if plain:
            return Section(f"{title}: probabilities lie between 0 and 1.")
        if section := self._by_rules(subject, wanted, title):
            return section
        if section := self._by_tables(title, answer):
            return section
        basis = explaining.basis_of_bound(self._statements, answer, wanted, self._budget)
        if bets := explaining.bets_for(basis.evidence, upper):
            return Section(f"{title}, as bets:", tuple(bet_lines(bets, subject, self._cite)))
        trees = [e for e in basis.evidence if not isinstance(e, BranchedBound) or e.upper == upper]
        return self._from_basis(title, replace(basis, evidence=tuple(trees)))

    def _by_tables(self, title: str, answer: Answer) -> Section | None:
        """Only the tables of the asked variables and their ancestors have a bearing."""
        proof = next((each for each in answer.evidence if isinstance(each, NetworkBounds)), None)
        if proof is None:
            return None
        dag = Dag(proof.network)
        above = set(dag.scope(ancestry(dag.parents, dag.numbers(mentioned(proof.expression)))))
        rows = [
            statement
            for statement in self._statements
            if isinstance(statement.claim, Comparison | Fact) and above.issuperset(mentioned(statement.claim))
        ]
        worst = "" if proof.lower == proof.upper else ", each interval at its worst"
        return Section(f"{title}, by multiplying out the network{worst}:", tuple(self._cite.listing(rows)))

    def _from_basis(self, title: str, basis: explaining.Basis) -> Section:
        if not basis.statements:
            return Section(f"{title}: that is so in every distribution, whatever the statements say.")
        lines = self._cite.listing(basis.statements)
        cases = sum(_cases(e.branch) for e in basis.evidence if isinstance(e, BranchedBound | Refutation))
        if any(isinstance(each, PairRefutation) for each in basis.evidence):
            lines.append("  Multiplied in pairs and added up, these and the contrary give a contradiction.")
        elif cases:
            search = (
                f"The search takes {counted(cases, 'case')}; in each,"
                if cases > 1
                else "With each product bounded by the ranges of its factors,"
            )
            lines.append(f"  {search} bets at the stated prices make a Dutch book.")
        needed = ", and each is needed" if basis.minimal else ""
        return Section(f"{title}. It follows from these statements{needed}:", tuple(lines))

    def _attaining(self, answer: Answer, subject: Expression, upper: bool) -> Iterator[Section]:
        if not answer.attained:
            return
        value, name = answer.attained[upper], self._cite.expression(subject)
        title = f"A model with {name} = {exact_text(value)}"
        for each in answer.evidence:
            if isinstance(each, NetworkWitness) and each.value == value:
                if answer.lower != answer.upper:
                    end = NetworkModel(each.model.network, each.limit or each.model.rows)
                    title += ", in the limit" * (not explaining.is_model(self._statements, end))
                    yield Section(
                        f"{title}, by its tables:", tuple(row_lines(end, mentioned(subject), self._cite))
                    )
                return
        simple = value.limit_denominator(SIMPLE_DENOMINATOR)
        if not answer.exact and 0 < abs(simple - value) <= tight_gap(value):
            claim = Comparison((subject, Number(simple)), (Relation.EQUAL,))
            if model := self._small([claim], self._sought(claim).evidence):
                yield Section(
                    f"A model with {name} = {exact_text(simple)}:", tuple(model_lines(model)), model
                )
                return
        claim = Comparison((subject, Number(value)), (Relation.EQUAL,))
        model = self._small([claim], answer.evidence)
        if not model and not answer.numerical:
            found = self._sought(claim)
            if found.found is False:
                yield Section(
                    f"Models come as close as one likes to {name} = {exact_text(value)}, but none reaches it."
                )
                return
            model = self._small([claim], found.evidence)
        if model:
            yield Section(f"{title}:", tuple(model_lines(model)), model)
        elif answer.numerical:
            yield Section(f"A model near {name} = {exact_text(value)} is known only numerically.")
        elif upper or answer.lower == answer.upper:
            yield Section("The models that attain this are too large to list; `plg run --proof` writes them.")

    def _sought(self, claim: Claim) -> Outcome:
        return existence(self._part, [claim], self._step()) if self._is_small([claim]) else Outcome(None)

    def _step(self) -> Budget:
        return self._budget.at_most(explaining.STEP_WORK)

    def _is_small(self, claims: Sequence[Claim]) -> bool:
        said = [*claims, *(statement.claim for statement in self._statements)]
        return len({variable for claim in said for variable in mentioned(claim)}) <= MOST_VARIABLES

    def _small(self, claims: Sequence[Claim], evidence: Sequence[Evidence]) -> Mixture | None:
        return small_model(self._statements, claims, evidence, self._step())

    def _countermodel(self, claim: Claim, evidence: Sequence[Evidence]) -> Section:
        if found := explaining.network_countermodel(self._statements, claim, evidence, self._step()):
            lines = row_lines(found.model, mentioned(claim), self._cite)
            return Section(
                f"A countermodel, by its tables, in which {self._values(found.values)}:", tuple(lines)
            )
        for each in evidence:
            if isinstance(each, Model | Mixture) and (model := self._small(each.assumed, [each])):
                return self._failing(claim, model)
        for way in failures(claim) if self._is_small([claim]) else ():
            if model := self._small([*has_value(claim), way], evidence):
                return self._failing(claim, model)
        return Section("A countermodel was found, but it is too large to list or known only numerically.")

    def _failing(self, claim: Claim, model: Mixture) -> Section:
        measure = check_mixture(model)
        sides = expressions_in(claim) or expressions_in(model.assumed[-1])
        sides = (Probability(claim.formula),) if isinstance(claim, Fact) else sides
        values = [(side, value_of(side, measure)) for side in sides]
        shown = self._values(values)
        title = f"A countermodel, in which {shown}:" if shown else "It fails in every model, such as:"
        return Section(title, tuple(model_lines(model)), model)

    def _values(self, values: Iterable[tuple[Expression, Fraction | None]]) -> str:
        return " and ".join(
            f"{self._cite.expression(side)} = {exact_text(value)}"
            for side, value in values
            if value is not None and not isinstance(side, Number)
        )

    def _proof(self, answer: Answer, claim: Claim) -> Iterator[Section]:
        for each in answer.evidence:
            if isinstance(each, IndependenceProof):
                lines = separation_lines(each, self._cite.names)
                yield Section("Derivation:", tuple([f"  {line}" for line in lines]))
                return
        sections = [self._link(*link) for link in _links(claim)]
        if sections and all(sections):
            yield from (section for found in sections for section in found)
        else:
            basis = explaining.basis_of_verdict(self._statements, answer, self._budget)
            yield self._from_basis("Why it holds", basis)

    def _link(self, subject: Expression, relation: Relation, limit: Fraction) -> list[Section]:
        """The argument for one comparison, if bounds on its subject give it."""
        found = explaining.hard_answer(self._statements, subject, self._step())
        strict, sections = relation in (Relation.LESS, Relation.GREATER), []
        if relation is Relation.EQUAL and (
            both := self._by_rules(subject, Range(limit, limit), "Derivation")
        ):
            return [both]
        for upper in (False, True) if relation is Relation.EQUAL else ("<" in relation,):
            end = found.upper if upper else found.lower
            if end is None or (end > limit if upper else end < limit) or (strict and end == limit):
                return []
            stated = replace(found, exact=found.exact or not strict)
            sections.append(self._argument(stated, subject, upper, end if strict else limit))
        return sections

    def _undefined(self, answer: Answer) -> Iterator[Section]:
        for term in probabilities(*expressions_in(answer.query.target)):
            if term.condition != TRUE and (
                found := self._link(Probability(term.condition), Relation.AT_MOST, ZERO)
            ):
                yield Section(
                    f"The condition `{self._cite.event(term.condition)}` has probability 0 in every model."
                )
                yield from found
                return
        basis = explaining.basis_of_verdict(self._statements, answer, self._budget)
        yield self._from_basis("Why no model gives it a value", basis)


def _links(claim: Claim) -> list[tuple[Expression, Relation, Fraction]]:
    """A fact or comparison, as expressions compared with numbers."""
    if isinstance(claim, Fact):
        return [(Probability(claim.formula), Relation.AT_LEAST, ONE)]
    links = []
    for left, relation, right in claim.links if isinstance(claim, Comparison) else ():
        if isinstance(right, Number):
            links.append((left, relation, right.value))
        elif isinstance(left, Number):
            links.append((right, mirrored(relation), left.value))
        else:
            links.append((Sum((left, Negation(right))), relation, ZERO))
    return links


def _cases(root: Branch) -> int:
    count, pending = 0, [root]
    while pending:
        end = pending.pop().end
        pending += [end.below, end.above] if isinstance(end, Split) else []
        count += not isinstance(end, Split)
    return count
