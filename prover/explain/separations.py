"""This module words a semi-graphoid derivation as numbered lines."""

from collections.abc import Sequence
from itertools import chain

from plg.semantics.encoding.dag import pinned
from plg.semantics.encoding.separation import (
    scope_of,
    settled,
)
from plg.semantics.evidence.graphoid import IndependenceProof, Items, Separation, SeparationStep
from plg.semantics.language.formulas import (
    NO_NAMES,
    TRUE,
    Names,
    Variable,
    conjuncts,
    event_text,
    formula_text,
)
from plg.semantics.language.notation import name_text
from plg.semantics.language.statements import claim_text


def separation_lines(proof: IndependenceProof, names: Names = NO_NAMES) -> list[str]:
    """Return numbered lines, each with its reason."""
    lines = [
        f"{number}. {separation_text(step.conclusion, names)}    [{_reason(step, proof.steps, names)}]"
        for number, step in enumerate(proof.steps, 1)
    ]
    if len(proof.conclusions) != 1:
        cited = ", ".join([str(step + 1) for step in proof.conclusions])
        lines.append(
            f"{len(lines) + 1}. {claim_text(proof.claim, names)}    [each against those before it: {cited}]"
        )
    return lines


def separation_text(part: Separation, names: Names = NO_NAMES) -> str:
    def braces(items: Items) -> str:
        shown = [name_text(x.name) if isinstance(x, Variable) else formula_text(x, names) for x in items]
        return "{" + ", ".join(shown) + "}"

    after = [braces(part.given)] if part.given else []
    after += [event_text(part.condition, names)] if part.condition != TRUE else []
    return f"indep({', '.join(map(braces, part.groups))}{' | ' if after else ''}{', '.join(after)})"


def _reason(step: SeparationStep, steps: Sequence[SeparationStep], names: Names) -> str:
    places = [s.label or (f"line {s.span.line}" if s.span else "") for s in step.sources]
    cited = ", ".join(dict.fromkeys(filter(None, places)))
    premises = " and ".join([str(premise + 1) for premise in step.premises])
    match step.rule:
        case "stated":
            return f"stated: {cited}" if cited else "stated"
        case "d-separation":
            return "d-separation in the network" + (f": {cited}" if cited else "")
        case "graph" if step.graph:
            graph = claim_text(step.graph, names)
            return f"d-separation in {graph}, which follows from {cited or 'the statements'}"
        case "trivial":
            return "the condition settles one side"
        case "weakening":
            return f"{_weakening(steps[step.premises[0]].conclusion, step.conclusion)}, from {premises}"
    return f"{step.rule}, from {premises}"


def _weakening(premise: Separation, goal: Separation) -> str:
    """Return the usual names for what one weakening step has done."""
    before, after = set(chain(*premise.groups)), set(chain(*goal.groups))
    fixed = {found[0] for found in map(pinned, conjuncts(goal.condition)) if found} - settled(premise)
    moved = (set(goal.given) | fixed) - set(premise.given)
    done = {
        "decomposition": before - after - moved - set(scope_of(after)),
        "weak union": moved,
        "functions of each side": after - before,
        "conditioning on an event": set(conjuncts(goal.condition)) - set(conjuncts(premise.condition)),
    }
    return ", ".join([name for name, used in done.items() if used]) or "regrouping"
