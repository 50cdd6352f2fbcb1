"""Variables that no independence tells apart are merged into one, whose values are their joint values.

An independence of groups is then one of single nodes, and all that is said within a group is said of one row.
The two theories have the same models.
"""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import batched, chain, product
from typing import overload

from plg.prover.core.enclosure import Enclosure
from plg.prover.core.parts import Part
from plg.prover.methods.networks.tuning import MERGED_VALUES
from plg.semantics.checker.extensions.networks import NetworkChecker
from plg.semantics.encoding.dag import Dag
from plg.semantics.encoding.linear import Feature, linear_part
from plg.semantics.evidence.networks import NetworkModel
from plg.semantics.language import expressions as e
from plg.semantics.language.affine import ZERO
from plg.semantics.language.formulas import TRUE, Formula, RandomVariable, Scope, Variable, disjoin, fold
from plg.semantics.language.statements import (
    Claim,
    Comparison,
    Fact,
    SetIndependence,
    Statement,
    Target,
    mentioned,
)
from plg.semantics.language.worlds import cell_count
from plg.semantics.limits import Tick


def inseparable(claims: Sequence[Claim]) -> list[Scope]:
    """Return the sets of variables that stand in the same group of each independence, or in none."""
    places: dict[RandomVariable, list[object]] = {}
    for number, claim in enumerate(claims):
        if isinstance(claim, SetIndependence):
            for place, group in enumerate((*claim.groups, claim.given)):
                for variable in group:
                    places.setdefault(variable, []).append((number, place))
        if not isinstance(claim, Comparison):
            for variable in (
                claim.condition.variables if isinstance(claim, SetIndependence) else mentioned(claim)
            ):
                places.setdefault(variable, []).append(variable)
    groups: dict[tuple[object, ...], list[RandomVariable]] = {}
    for variable, where in places.items():
        groups.setdefault(tuple(where), []).append(variable)
    return [
        tuple(group)
        for group in groups.values()
        if len(group) > 1 and cell_count(tuple(group)) <= MERGED_VALUES
    ]


class Merged:
    """The backtick keeps the names of the new variables apart from any of the user's."""

    def __init__(self, part: Part) -> None:
        self._statements = part.statements
        self._nodes: dict[RandomVariable, RandomVariable] = {}
        self._groups: dict[RandomVariable, Scope] = {}
        self._meanings: dict[Formula, Formula] = {}
        for number, group in enumerate(inseparable([each.claim for each in part.nonlinear])):
            node = Variable(f"`group {number}", tuple(map(str, range(cell_count(group)))))
            self._groups[node] = group
            cells = list(zip(product(*[variable.outcomes for variable in group]), node.outcomes, strict=True))
            for place, variable in enumerate(group):
                self._nodes[variable] = node
                for outcome in variable.outcomes:
                    self._meanings[outcome] = disjoin(
                        *[value for cell, value in cells if cell[place] == outcome]
                    )
        self._sources = {
            Statement(claim): statement for statement in part.statements for claim in self._claims(statement)
        }
        self.part = Part(self._sources)

    def restated(self, found: Enclosure, tick: Tick) -> Enclosure:
        """Return a finding in the user's own statements and variables. Of its evidence, models are kept."""
        models = [self._split(each, tick) for each in found.evidence if isinstance(each, NetworkModel)]
        blamed = {self._sources[statement] for statement in found.clash}
        clash = [statement for statement in self._statements if statement in blamed]
        return replace(found, evidence=tuple(models), clash=tuple(clash))

    def _split(self, model: NetworkModel, tick: Tick) -> NetworkModel:
        """Draw the members of each group in turn, each given the earlier ones."""
        families: dict[RandomVariable, Scope] = {}
        tables: list[list[list[Fraction]]] = []
        for (node, above), rows in zip(Dag(model.network).families().items(), model.rows, strict=True):
            parents = [member for parent in above for member in self._groups.get(parent, (parent,))]
            group = self._groups.get(node, (node,))
            for place, member in enumerate(group):
                tick(2 * len(rows) * node.size)
                families[member] = (*parents, *group[:place])
                masses = map(sum, batched(chain(*rows), cell_count(group[place + 1 :]), strict=True))
                tables.append([list(map(Fraction, row)) for row in batched(masses, member.size, strict=True)])
        network, checker = Dag.of(families).network, NetworkChecker(self._statements)
        forbidden = checker.reading(network, tick).forbidden
        for number, table in enumerate(tables):
            for place, row in enumerate(table):
                if not any(row):  # No model reaches it, but it must still avoid what the facts forbid.
                    row[:] = [Fraction(v not in forbidden.get((number, place), ())) for v in range(len(row))]
        split = tuple([tuple([tuple([x / sum(row) for x in row]) for row in table]) for table in tables])
        checker.check(found := NetworkModel(network, split), tick)
        return found

    def _claims(self, statement: Statement) -> list[Claim]:
        """A condition within one group is multiplied out, since a row's claims have none."""
        claim = statement.claim
        nodes = {self._nodes.get(variable) for variable in statement.variables}
        if isinstance(claim, Comparison) and len(nodes) == 1 and None not in nodes:
            constraints, is_linear = linear_part(statement)
            if is_linear and all(each.feature.terms for each in constraints):
                return [
                    self.claim(Comparison((_expectation(each.feature), e.Number(ZERO)), (each.relation,)))
                    for each in constraints
                ]
        return [self.claim(claim)]

    def claim(self, claim: Claim) -> Claim:
        if isinstance(claim, SetIndependence):
            groups = tuple(map(self._scope, claim.groups))
            return SetIndependence(groups, self._scope(claim.given), claim.condition)
        return rewritten(claim, self._meanings)

    def expression(self, expression: e.Expression) -> e.Expression:
        return rewritten(expression, self._meanings)

    def _scope(self, variables: Scope) -> Scope:
        return tuple({self._nodes.get(variable, variable): None for variable in variables})


@overload
def rewritten(target: Claim, meanings: dict[Formula, Formula]) -> Claim: ...
@overload
def rewritten(target: e.Expression, meanings: dict[Formula, Formula]) -> e.Expression: ...
def rewritten(target: Target, meanings: dict[Formula, Formula]) -> Target:
    """Put in these meanings of formulas, and add those of larger ones. An independence stays as it is."""

    def meant(formula: Formula) -> Formula:
        return fold(formula, lambda node, children: node.with_children(children), meanings)

    def term(leaf: e.Leaf) -> e.Expression:
        return (
            e.Probability(meant(leaf.event), meant(leaf.condition))
            if isinstance(leaf, e.Probability)
            else leaf
        )

    match target:
        case e.Expression():
            return e.substitute(target, term)
        case Comparison(sides, relations):
            return Comparison(tuple([e.substitute(side, term) for side in sides]), relations)
        case Fact(formula):
            return Fact(meant(formula))
    return target


def _expectation(feature: Feature) -> e.Expression:
    terms = [
        e.Number(weight) if event == TRUE else e.Product((e.Number(weight), e.Probability(event)))
        for event, weight in feature.terms
    ]
    return e.Sum(tuple(terms))
