"""This module checks a derivation of an independence, step by step."""

from collections.abc import Iterable

from plg.semantics.checker.evidence import Established
from plg.semantics.encoding.dag import Dag
from plg.semantics.encoding.separation import (
    IndependenceClaim,
    factorises,
    halves,
    is_trivial,
    separation,
    weakens,
)
from plg.semantics.errors import InvalidProof, require
from plg.semantics.evidence.graphoid import IndependenceProof, Separation, SeparationStep
from plg.semantics.language.formulas import TRUE, Formula, conjoin, negate
from plg.semantics.language.statements import Network, Statement


def establish(known: Established, proof: IndependenceProof) -> None:
    check_independence_proof(known.premises.sure, proof)
    if proof.claim == known.target:
        known.decided.add(True)


def check_independence_proof(statements: Iterable[Statement], proof: IndependenceProof) -> None:
    """Check that every model of the statements meets the proof's claim."""
    known, proved = set(statements), list[Separation]()
    for number, step in enumerate(proof.steps, 1):
        require(known.issuperset(step.sources), f"step {number} cites a statement that is not in the theory")
        if not all(0 <= premise < len(proved) for premise in step.premises):
            raise InvalidProof(f"step {number} cites a step that does not come before it")
        try:
            valid = _follows(step, [proved[premise] for premise in step.premises])
        except KeyError, ValueError:
            valid = False
        require(valid, f"step {number} does not follow by {step.rule}")
        proved.append(step.conclusion)
    cited = [proved[step] if 0 <= step < len(proved) else None for step in proof.conclusions]
    require(cited == halves(separation(proof.claim)), "the steps do not end in the claim")


def _follows(step: SeparationStep, premises: list[Separation]) -> bool:
    goal, claims = step.conclusion, [source.claim for source in step.sources]
    if step.rule == "stated":
        return any(isinstance(claim, IndependenceClaim) and separation(claim) == goal for claim in claims)
    if len(goal.groups) != 2:
        return False
    match step.rule, premises, claims:
        case "trivial", [], _:
            return is_trivial(goal)
        case "weakening", [premise], _:
            return weakens(premise, goal)
        case "d-separation", [], [Network() as network]:
            return _separated(Dag(network), goal)
        case "graph", [], _ if step.graph:
            return factorises(claims, Dag(step.graph)) and _separated(Dag(step.graph), goal)
        case "contraction", [first, second], _:
            return _contracts(first, second, goal)
        case "cases", _, _ if goal.given:
            *rest, last = goal.given
            cases = (negate(last), last) if isinstance(last, Formula) else last.outcomes
            return premises == [
                Separation(goal.groups, tuple(rest), conjoin(goal.condition, c)) for c in cases
            ]
    return False


def _separated(dag: Dag, goal: Separation) -> bool:
    number: dict[object, int] = {node: place for place, node in enumerate(dag.nodes)}
    left, right, given = ([number[item] for item in items] for items in (*goal.groups, goal.given))
    return goal.condition == TRUE and dag.separates(left, right, given)


def _contracts(first: Separation, second: Separation, goal: Separation) -> bool:
    """From X ⊥ Y | Z and X ⊥ W | Y, Z infer X ⊥ Y, W | Z. Any of the three may be written the other way."""
    if not first.condition == second.condition == goal.condition or set(first.given) != set(goal.given):
        return False
    return any(
        x == same == whole and both == y | w and set(second.given) == y | set(goal.given)
        for x, y in _both_ways(first)
        for same, w in _both_ways(second)
        for whole, both in _both_ways(goal)
    )


def _both_ways(part: Separation) -> list[tuple[set[object], set[object]]]:
    left, right = (set[object](group) for group in part.groups)
    return [(left, right), (right, left)]
