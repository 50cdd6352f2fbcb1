"""This module proves an answer under `mci`, by branch and prune on each conflict and extension."""

from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from plg.prover.budget import Budget
from plg.prover.core.narrowing import ANY_WIDTH
from plg.prover.core.parts import Part
from plg.prover.engine import Prover
from plg.prover.methods.nonlinear.problem import Problem
from plg.semantics.defaults.candidates import Candidate
from plg.semantics.defaults.extensions import choices
from plg.semantics.defaults.listed import ListedWorlds, QueryDefaults, Surroundings
from plg.semantics.errors import GaveUp
from plg.semantics.evidence.answers import Answer
from plg.semantics.evidence.mci import Approach, Conflict, ExtensionBound, ExtensionProof, MciProof
from plg.semantics.evidence.proofs import Branch, Frame
from plg.semantics.language.expressions import Expression
from plg.semantics.language.hard import cases, has_value
from plg.semantics.language.independence import Mutual
from plg.semantics.language.statements import Claim, Comparison, Statement


def mci_proof(prover: Prover, answer: Answer, hard: Sequence[Statement], budget: Budget) -> MciProof:
    """Raises `GaveUp` where some step cannot be certified."""
    target = answer.query.target
    near = Surroundings(prover.theory, hard, target)
    part = Part(near.statements)
    cone = part.cone([], budget)[0]
    if cone.counters.definitions:
        raise GaveUp("a formula is too wide")
    worlds = ListedWorlds(near.scope, cone.system.tree.bags, cone.worlds.cells, budget.check)
    defaults, exclusion = QueryDefaults(near, worlds, budget.check), cone.exclusion
    objective = target if isinstance(target, Expression) else None

    def problem(adopted: Sequence[Candidate], way: Sequence[Claim] = ()) -> Problem:
        assumed: list[Claim | Mutual] = [
            *defaults.meaning(adopted),
            *way,
            *(() if objective else has_value(target)),
        ]
        return Problem(part, assumed, objective, budget, open_minded=True, by_branching=True)

    def places(some: Sequence[Candidate]) -> tuple[int, ...]:
        return tuple(map(defaults.listed.index, some))

    def extension(adopted: list[Candidate]) -> ExtensionProof:
        whole, refutations = problem(adopted), list[Branch]()
        if not whole.outcome(budget).exists:
            raise GaveUp("an extension has no exact model")
        models = []
        if objective:
            with suppress(GaveUp):
                deque(whole.steps(budget), 0)
        elif isinstance(target, Claim):
            for way in cases(target, holds=False):
                if (failing := problem(adopted, way)).outcome(budget).exists:
                    models += _models(failing, part)
                    break
                refutations.append(_refutation(failing, budget))
        bounds = [
            ExtensionBound(upper, bound, root.proof()) for upper, (bound, root) in whole.bounded.items()
        ]
        return ExtensionProof(
            places(adopted), (*models, *_models(whole, part)), tuple(bounds), tuple(refutations)
        )

    own = {default.shown: default for default in defaults.listed}
    conflicts = [
        [own[d] for d in each] for each in prover.conflicts(answer.query, budget) if own.keys() >= {*each}
    ]
    return MciProof(
        Frame(part.statements, (), ANY_WIDTH),
        exclusion,
        tuple(Conflict(places(each), _refutation(problem(each), budget)) for each in conflicts),
        tuple(extension([*choice.adopted]) for choice in choices(defaults.ranking, conflicts, budget.check)),
    )


def _refutation(problem: Problem, budget: Budget) -> Branch:
    if problem.refuted is None:
        problem.outcome(budget)
    if problem.refuted is None:
        raise GaveUp("a conflict has no certificate")
    return problem.refuted.proof()


def _models(problem: Problem, part: Part) -> list[Approach]:
    has_limits = not any(isinstance(each.claim, Comparison) for each in part.nonlinear)
    found = [Approach(inside, limit) for inside, limit in problem.approaches()]
    return found if has_limits else [replace(each, limit=None) for each in found]
