"""Whether hard statements have a model, and if not, a minimal set of them that clash."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cache
from typing import TYPE_CHECKING

from plg.prover.budget import SECOND, Budget
from plg.prover.core.conflicts import minimal_conflict
from plg.prover.core.enclosure import Enclosure
from plg.prover.core.neighbourhoods import by_nearness
from plg.prover.core.parts import Part, Parts
from plg.prover.core.questions import Question
from plg.prover.queries.answers import why_open
from plg.prover.schedule import solve
from plg.semantics.errors import GaveUp
from plg.semantics.evidence.answers import Consistency, Evidence
from plg.semantics.evidence.proofs import Exclusion, Refutation
from plg.semantics.language.affine import ZERO
from plg.semantics.language.formulas import Formula, variables_of
from plg.semantics.language.statements import Statement, mentioned
from plg.semantics.language.worlds import cell_count

if TYPE_CHECKING:  # A short clash does not repay loading a SAT solver.
    from plg.prover.core.point_masses import PointMasses

_FEW_SUSPECTS = 8  # these stay in the order of the file, so that an early clash is the one named


def consistency(parts: Parts, budget: Budget, coming: Sequence[Formula] = ()) -> Consistency:
    """`coming` are formulas that will be asked about, so that one tree may serve them too."""
    evidence: list[Evidence] = []
    notes: dict[str, None] = {}
    numerical = False
    for part in _pieces(parts, coming, budget):
        outcome = solve(Question(part), budget)
        if outcome.exists is False:
            return _clash(part, outcome, budget)
        evidence += outcome.evidence
        if outcome.exists is None:
            notes[f"consistency is not settled: {why_open(outcome.reasons, budget)}"] = None
        numerical |= outcome.numerical
    if notes:
        return Consistency(None, notes=tuple(notes), evidence=tuple(evidence))
    remarks = ("the model that was found is irrational, so it is checked only numerically",) * numerical
    return Consistency(True, notes=remarks, evidence=tuple(evidence), numerical=numerical)


def _pieces(parts: Parts, coming: Sequence[Formula], budget: Budget) -> Iterator[Part]:
    """The linear parts go together where their tables fit, since one large solve beats many small ones."""
    linear, others = parts.by_kind()
    together = parts.joined(frozenset(linear))
    try:
        if together.is_dense((), budget):
            linear, others = [], linear + others
        else:
            together.cone(_cheap(parts, together, coming, budget), budget)
    except GaveUp, OverflowError:
        if not budget.exhausted:
            linear, others = [], linear + others
    if linear:
        yield together
    yield from (parts.joined(frozenset([group])) for group in others)


def _cheap(parts: Parts, part: Part, coming: Sequence[Formula], budget: Budget) -> list[Formula]:
    """The formulas that a tree for the part can hold at little more cost."""
    wanted = [
        f for f in coming if 1 < len(f.variables) <= 4 and all(parts.groups_of([v]) for v in f.variables)
    ]
    if not wanted or part.is_small or part is not parts.touching(variables_of(wanted)):
        return []
    plain = part.narrowed((), budget)
    fuller = part.narrowed(wanted, budget) if plain else None
    if not plain or not fuller:
        return []
    cells, more = (sum(map(cell_count, each.tree.bags)) for each in (plain, fuller))
    return wanted if more <= cells * 5 // 4 else []


def _clash(part: Part, outcome: Enclosure, budget: Budget) -> Consistency:
    refuted: list[tuple[list[Statement], Enclosure]] = [(_used(part, outcome), outcome)]
    unsure, cost = False, 2 * budget.deadline.spent  # A subset is seldom much harder than the whole.

    @cache
    def point_masses() -> PointMasses:
        from plg.prover.core.point_masses import PointMasses

        return PointMasses(refuted[0][0], budget.grace)

    def clashes(statements: list[Statement]) -> bool:
        nonlocal unsure
        present = set(map(id, statements))
        if any(present.issuperset(map(id, known)) for known, _ in refuted):
            return True
        with suppress(GaveUp):
            if len(statements) > _FEW_SUSPECTS and point_masses().meet(statements):
                return False
        subset = Part(statement for statement in part.statements if id(statement) in present)
        found = solve(Question(subset), budget.at_most(max(SECOND, cost)))
        unsure |= found.exists is None
        if found.exists is False:
            refuted.append((_used(subset, found), found))
        return found.exists is False

    suspects, count = refuted[0][0], 4
    while count < len(suspects) and not clashes(suspects[:count]):
        count *= 2
    guilty = set(map(id, minimal_conflict(suspects[:count], clashes)))
    clash = [statement for statement in part.statements if id(statement) in guilty]
    final = outcome if len(clash) == len(part.statements) else solve(Question(Part(clash)), budget)
    notes = ("a smaller clash may exist: the search for one was cut short",) if unsure else ()
    return Consistency(False, tuple(clash), notes, (final if final.exists is False else outcome).evidence)


def _used(part: Part, outcome: Enclosure) -> list[Statement]:
    """The statements that a refutation rests on, the heaviest first, where that can be read from it."""
    proof = outcome.evidence[0] if outcome.evidence else None
    if not isinstance(proof, Refutation):
        return _from_the_last(outcome.clash or part.statements)
    part = Part(proof.frame.statements)
    if part.nonlinear or not isinstance(proof.branch.end, Exclusion):
        return _from_the_last(part.statements)
    constraints = part.constraints
    stakes: dict[int, Fraction] = {}
    for index, multiplier in proof.branch.end.multipliers:
        if index < len(constraints):
            source = id(constraints[index].source)
            stakes[source] = stakes.get(source, ZERO) + abs(multiplier)
    used = [statement for statement in part.statements if id(statement) in stakes]
    return used if len(used) <= _FEW_SUSPECTS else sorted(used, key=lambda s: -stakes[id(s)])


def _from_the_last(statements: Sequence[Statement]) -> list[Statement]:
    """The newest statement is the likeliest culprit, and then those nearest to it."""
    if len(statements) <= _FEW_SUSPECTS:
        return list(statements)
    return [statement for statement, _ in by_nearness(statements, mentioned(statements[-1].claim))]
