"""Inheritance on top of wide defaults, settled by comparing ranges.

Where `s` implies `c`, the default `indep(h, s | c)` says that `P(h | s) = P(h | c)`. It fails if the two
ranges do not meet, and adds nothing if both are one point or the graph separates `h` from `s`. Otherwise
the equation joins the network as a side statement.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import reduce
from itertools import product
from typing import Literal, NamedTuple

from plg.prover.budget import Budget
from plg.prover.core.conflicts import minimal_conflict
from plg.prover.core.enclosure import Enclosure
from plg.prover.core.parts import Parts
from plg.prover.core.verdicts import Verdict
from plg.prover.queries.mci.classes import Inheritance
from plg.prover.queries.mci.defaults import Candidate
from plg.prover.queries.mci.dependence import Pair, equal_if_independent
from plg.prover.queries.mci.graphical import Graphical
from plg.prover.queries.mci.wide import Wide
from plg.semantics.checker.claims import RELATIONS
from plg.semantics.encoding.background import conjunct_set
from plg.semantics.encoding.separation import IndependenceClaim
from plg.semantics.language.affine import ZERO
from plg.semantics.language.expressions import (
    Expression,
    Negation,
    Probability,
    Sum,
    probabilities,
    substitute,
)
from plg.semantics.language.formulas import Formula, RandomVariable, conjoin, conjuncts, variables_of
from plg.semantics.language.hard import failures
from plg.semantics.language.markov import markov_statements
from plg.semantics.language.statements import Comparison, Independence, Network, Relation, Target


class NetworkCase(NamedTuple):
    graph: Graphical
    equations: tuple[Comparison, ...]  # its side statements


@dataclass
class Compared:
    conflicts: list[list[Candidate]] = field(default_factory=list)  # each, with the wide defaults
    idle: set[Candidate] = field(default_factory=set)  # they hold, given the others that are adopted
    # Each term as the adopted defaults let it be read, if they say nothing else.
    terms: dict[Probability, Probability] | None = None
    # Or what else they say, as side statements: a network with a model for each way to meet them.
    graphs: list[NetworkCase] = field(default_factory=list)
    equal: dict[Probability, list[Probability]] = field(default_factory=dict)  # to each term, widest last


def compared(
    wide: Wide,
    inheritances: Sequence[Inheritance],
    adopted: Sequence[Candidate],
    parts: Parts,
    budget: Budget,
) -> Compared:
    """`adopted` are the defaults that the query brings."""
    found, unsettled = Compared(), set(adopted)
    equations: dict[Candidate, list[Comparison]] = {}  # one of each list must hold
    needs: list[Candidate] = []
    shortened = _without_details(wide, inheritances, adopted, parts)
    for each in inheritances:
        term, detail = shortened.get(each.term, (each.term, []))
        unsettled.difference_update(detail)
        needs += detail
        passed_over: set[Candidate] = set()
        for default in each.inherited:
            if default in unsettled and default not in passed_over and default.mutuals[0].nested:
                reference = default.mutuals[0].condition
                holds = _agree(wide, term, reference, budget.share(0.3))
                if holds is True:
                    found.idle.add(default)
                elif not holds:
                    found.conflicts.append([*detail, default])
                    passed_over.update(each.more_general[default])
                else:
                    equations[default] = [Comparison(pair, (Relation.EQUAL,)) for pair in holds]
                    found.equal.setdefault(each.term, []).append(Probability(term.event, reference))
    if found.conflicts or unsettled != {*found.idle, *equations}:
        return found
    if equations:
        graphs = _tried(wide, equations.values(), budget.share(0.2))
        if graphs is None:
            return found
        if not graphs:
            clashing = minimal_conflict(
                list(equations),
                lambda some: _tried(wide, map(equations.__getitem__, some), budget.share(0.05)) == [],
            )
            return Compared([[*needs, *clashing]])
        found.graphs = graphs
    found.terms = {old: new for old, (new, _) in shortened.items()}
    return found


def _tried(wide: Wide, equations: Iterable[list[Comparison]], budget: Budget) -> list[NetworkCase] | None:
    """The cases that have a model; None if that is not known of them all."""
    found = []
    for case in product(*equations):
        graph = wide.graph.meeting(case, budget) if wide.graph else None
        if not graph or (outcome := graph.outcome(budget)) is None:
            return None
        found += [NetworkCase(graph, case)] * outcome
    return found


def _without_details(
    wide: Wide, inheritances: Sequence[Inheritance], adopted: Sequence[Candidate], parts: Parts
) -> dict[Probability, tuple[Probability, list[Candidate]]]:
    """Terms without the conjuncts that nothing ties to the rest, each with the default that drops them.

    Any model meets that default once those conjuncts are drawn afresh, so it constrains nothing else.
    """

    def reach(variables: Sequence[RandomVariable]) -> set[object]:
        return {*variables, *parts.groups_of(variables)}

    events = variables_of([each.term.event for each in inheritances])
    tied = reach([*events, *(variable for default in wide.defaults for variable in default.variables)])
    pending = {part for each in inheritances for part in conjuncts(each.term.condition)}
    while joined := {part for part in pending if not tied.isdisjoint(reach(part.variables))}:
        tied |= reach(variables_of(joined))
        pending -= joined
    found = {}
    for each in inheritances:
        kept = [part for part in conjuncts(each.term.condition) if part not in pending]
        if len(kept) < len(conjuncts(each.term.condition)):
            classes = [d for d in each.inherited if d in adopted]
            if not (same := [d for d in classes if conjunct_set(d.mutuals[0].condition) == set(kept)]):
                return {}
            found[each.term] = Probability(each.term.event, conjoin(*kept)), same
    return found


def _agree(wide: Wide, term: Probability, reference: Formula, budget: Budget) -> Literal[True] | list[Pair]:
    """Whether the term equals its value in the wider class: always, or where one of some pairs is equal."""
    event, situation = term.event, term.condition
    if wide.graph and wide.graph.shows(Independence((event, situation), reference)):
        return True
    own = wide.range(term, budget.share(0.6))
    other = wide.range(Probability(event, reference), budget.share(0.5))
    if own.is_apart_from(other):
        return []
    if own.lower is not None and own.lower == own.upper == other.lower == other.upper:
        return True
    rest = conjoin(*(part for part in conjuncts(situation) if part not in conjunct_set(reference)))
    if not wide.graph:
        return [(term, Probability(event, reference))]
    return equal_if_independent(wide.graph, event, rest, reference, budget)


def answered(wide: Wide, found: Compared, target: Target, budget: Budget) -> Verdict | None:
    """The answer, where the comparison has settled what is inherited. None leaves it to the search."""
    if (terms := found.terms) is None:
        return None

    widest = terms | {term: others[-1] for term, others in found.equal.items()}

    def plainest(expression: Expression, case: NetworkCase) -> Expression:
        """Where the link next to the event is cut, the query has the value of one of the event's own rows."""
        if isinstance(expression, Probability) and list(found.equal) == [expression]:
            given = set(expression.condition.variables)
            for term in probabilities(*(equation.sides[0] for equation in case.equations)):
                if term.event == expression.event and not given.issuperset(term.condition.variables):
                    return term
        return _with(widest, expression)

    def range_of(expression: Expression, share: float) -> Enclosure:
        if not found.graphs:
            return wide.range(_with(terms, expression), budget.share(share))
        time = budget.share(share / 4)
        forms = [
            _with(terms, expression),
            *(found.equal.get(expression, ()) if isinstance(expression, Probability) else ()),
        ]
        outers = [wide.range(form, time.share(0.2)) for form in forms]
        cases = [
            case.graph.bounds(plainest(expression, case), time.share(1 / (len(found.graphs) - place)))
            for place, case in enumerate(found.graphs)
        ]
        return reduce(Enclosure.meet, (Enclosure(outer.lower, outer.upper) for outer in outers), _span(cases))

    if isinstance(target, Expression):
        return Verdict.of(range_of(target, 1), "the gap could not be closed")
    if isinstance(target, IndependenceClaim | Network):
        return _independence(wide, target, budget.share(0.6))
    holds = True
    for ((left, relation, right),) in (way.links for way in failures(target)):
        ends = range_of(Sum((left, Negation(right))), 0.4)
        downward = relation in (Relation.LESS, Relation.AT_MOST)
        best, reached = ends.lower if downward else ends.upper, ends.attained
        if best is not None and not RELATIONS[relation](best, ZERO):
            continue
        # A value that is only a limit shows a failure when it is past the mark, or is the only value.
        if reached and ((reached[0] < 0 if downward else reached[1] > 0) or ends.lower == ends.upper == 0):
            return Verdict.decided(False)
        holds = False
    return Verdict.decided(True) if holds else None


def _span(cases: list[Enclosure]) -> Enclosure:
    lowers = [case.lower for case in cases if case.lower is not None]
    uppers = [case.upper for case in cases if case.upper is not None]
    reached = [value for case in cases for value in case.attained or ()]
    return Enclosure(
        min(lowers) if len(lowers) == len(cases) else None,
        max(uppers) if len(uppers) == len(cases) else None,
        (min(reached), max(reached)) if reached else None,
    )


def _with(terms: Mapping[Probability, Probability], expression: Expression) -> Expression:
    return substitute(
        expression, lambda leaf: terms.get(leaf, leaf) if isinstance(leaf, Probability) else leaf
    )


def _independence(wide: Wide, claim: IndependenceClaim | Network, budget: Budget) -> Verdict | None:
    for piece in markov_statements(claim) if isinstance(claim, Network) else [claim]:
        holds, evidence = wide.graph.decide(piece, budget) if wide.graph else (None, ())
        if not holds:
            return None if holds is None else Verdict.decided(False, evidence)
    return Verdict.decided(True)
