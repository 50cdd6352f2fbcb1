"""This module decides when one independence makes part of a condition irrelevant to an event.

`P(x | y, z) = P(x | z)` wherever `P(y, z) > 0`, if `x` and everything in the two conditions beyond the
statement's own are functions of different independent groups. Conditions are read as lists of conjuncts.
"""

from collections.abc import Collection, Mapping
from fractions import Fraction
from typing import NamedTuple

from plg.semantics.encoding.dag import Dag, pinned
from plg.semantics.language.affine import ZERO
from plg.semantics.language.expressions import Probability
from plg.semantics.language.formulas import Constant, Formula, conjuncts, fold, negate, variables_of
from plg.semantics.language.statements import Claim, Independence, Network, SetIndependence


class Irrelevance:
    """This class reads one claim, of any kind."""

    def __init__(self, claim: Claim) -> None:
        self._claim = claim
        self._dag = Dag(claim) if isinstance(claim, Network) else None
        self._group: dict[object, int] = {}
        if isinstance(claim, Independence):
            self._group = {side: n for n, event in enumerate(claim.events) for side in (event, negate(event))}
        elif isinstance(claim, SetIndependence):
            self._group = {variable: n for n, group in enumerate(claim.groups) for variable in group}

    def shows(self, event: Formula, wide: Collection[Formula], narrow: Collection[Formula]) -> bool:
        """Return whether the event is as likely given the `narrow` conjuncts as given their `wide` subset."""
        claim = self._claim
        if not isinstance(claim, Independence | SetIndependence | Network) or not set(wide) <= set(narrow):
            return False
        own = set() if isinstance(claim, Network) else set(conjuncts(claim.condition))
        if not own <= set(wide):
            return False
        if isinstance(claim, Independence):
            sides = [self._events(claim, {*parts, *own}, own) for parts in (conjuncts(event), wide, narrow)]
            return not any(-1 in side for side in sides) and sides[0].isdisjoint(sides[1] | sides[2])
        fixed = {part.variables[0] for part in wide if pinned(part)}
        left, right = set(event.variables), set(variables_of([part for part in narrow if part not in own]))
        if isinstance(claim, Network):
            dag = self._dag
            assert dag is not None
            known = left | right <= dag.index.keys()
            return known and dag.separates(*(dag.numbers(nodes) for nodes in (left, right, fixed)))
        if not fixed >= set(claim.given):
            return False
        first, second = ({self._group.get(v, -1) for v in side - set(claim.given)} for side in (left, right))
        return -1 not in first | second and first.isdisjoint(second)

    def _events(self, claim: Independence, parts: set[Formula], own: set[Formula]) -> set[int]:
        """Return which independent events the conjunction is built from, with -1 for anything else."""

        def sources(node: Formula, below: list[set[int]]) -> set[int]:
            if node in self._group:
                return {self._group[node]}
            return set().union(*below) if below or isinstance(node, Constant) else {-1}

        found, rest = set[int](), parts - own
        for number, event in enumerate(claim.events):
            if len(event.children) > 1 and parts >= (inside := set(conjuncts(event))) and rest & inside:
                found, rest = found | {number}, rest - inside
        return found.union(*[fold(part, sources) for part in rest])


class LikelihoodRatio(NamedTuple):
    """It says `P(evidence | hypothesis, context) >= least * P(evidence | not hypothesis, context)`."""

    evidence: Formula
    hypothesis: Formula
    context: tuple[Formula, ...]
    least: Fraction


def likelihood_ratio(weights: Mapping[Probability | None, Fraction]) -> LikelihoodRatio | None:
    """Read `Σ weight * term >= 0` as a bound on a likelihood ratio, if it is one."""
    terms = sorted([term for term, weight in weights.items() if term and weight], key=weights.__getitem__)
    if len(terms) != 2 or weights.get(None, ZERO) > 0 or not weights[terms[0]] < 0 < weights[terms[1]]:
        return None
    rival, own = terms
    parts, rival_parts = conjuncts(own.condition), set(conjuncts(rival.condition))
    for hypothesis in parts if own.event == rival.event else ():
        context = tuple([part for part in parts if part != hypothesis])
        if rival_parts == {*context, negate(hypothesis)}:
            return LikelihoodRatio(own.event, hypothesis, context, -weights[rival] / weights[own])
    return None
