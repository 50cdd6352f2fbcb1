"""The worlds are split into cases until, in each, a sum of weighted formulas is plainly not negative.

All the cases of one depth are judged together. Each is divided on the variable that does most to settle
the formulas that are nearly settled already (after Jeroslow and Wang 1990).
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from plg.prover.budget import Budget
from plg.prover.core.matrix import Indices, Mask, runs
from plg.prover.methods.column_generation import tuning
from plg.prover.methods.column_generation.listing import ListedTables, unpacked
from plg.semantics.checker.extensions.cases import CaseTables
from plg.semantics.encoding.linear import Feature
from plg.semantics.errors import TooWide
from plg.semantics.evidence.cases import UNSET
from plg.semantics.language.formulas import Formula, Scope
from plg.semantics.limits import CASE_WORK


class Division(NamedTuple):
    splits: tuple[int, ...]
    losing: Indices  # cases in all of whose worlds the sum is negative; with any, `splits` is unfinished


def divided(gain: Feature, banned: Sequence[Formula], scope: Scope, budget: Budget) -> Division:
    """Split the worlds into cases. This raises `TooWide` when it takes more than the checker accepts."""
    formulas = [*(formula for formula, _ in gain.terms), *banned]
    weights = np.array([float(weight) for _, weight in gain.terms])
    wholes = np.array([int(weight * gain.scale) for _, weight in gain.terms], object)
    size, count = abs(weights).max(initial=1e-300), len(weights)
    owners, pieces = zip(*[(n, piece) for n, f in enumerate(formulas) for piece in _pieces(f)], strict=True)
    stakes = np.append(abs(weights) / size, np.ones(len(banned)))[list(owners)].astype(np.float32)
    place = {variable: position for position, variable in enumerate(scope)}
    mentions = np.zeros((len(pieces), len(scope)), np.float32)
    for row, piece in zip(mentions, pieces, strict=True):
        row[[place[variable] for variable in piece.variables]] = 1
    sizes = np.array([variable.size for variable in scope])
    cases, splits = np.full((1, len(scope)), UNSET, np.intp), list[int]()
    case_work = (len(scope) + len(formulas)) * (1 + gain.scale.bit_length() // 2048) + len(pieces)

    def negative(gained: Mask, lost: Mask) -> Mask:
        """Return where the sum is negative, counting these gains and losses. Near ties are added exactly."""
        counted = np.where(wholes[:, None] > 0, gained, lost)
        sums = weights @ counted
        close = abs(sums) <= count * 2.0**-52 * abs(weights).sum() + 1e-300
        budget.check(count * close.sum() / 20)
        sums[close] = np.sign(wholes @ counted[:, close])
        return np.asarray(sums < 0)

    while len(cases):
        budget.check((len(formulas) + len(pieces)) * (5 + len(cases) / 30))
        if (len(splits) + len(cases)) * case_work > CASE_WORK:
            raise TooWide
        true, false = _truth([*formulas, *pieces], scope, cases)
        live = ~true[count : len(formulas)].any(axis=0) & negative(true[:count], ~false[:count])
        cases, true, false = cases[live], true[:, live], false[:, live]
        losing = negative(~false[:count], true[:count])
        if (losing := losing & false[count : len(formulas)].all(axis=0)).any():
            return Division((), cases[losing])
        unsettled, unset = ~(true | false), (cases == UNSET).T
        urges = (unsettled[len(formulas) :] & unsettled[list(owners)]) * np.exp2(-2 * (mentions @ unset))
        chosen = np.where(unset, (mentions.T * stakes) @ urges, -1).argmax(axis=0)
        level = np.full(len(live), UNSET)
        level[live] = chosen
        splits += level.tolist()
        values = sizes[chosen]
        cases = np.repeat(cases, values, axis=0)
        cases[np.arange(len(cases)), np.repeat(chosen, values)] = runs(values)
    return Division(tuple(splits), cases)


def _truth(formulas: Sequence[Formula], scope: Scope, cases: Indices) -> tuple[Mask, Mask]:
    true, false = zip(*map(CaseTables(ListedTables(scope, cases)), formulas), strict=True)
    return unpacked(true, len(cases)), unpacked(false, len(cases))


def _pieces(formula: Formula) -> list[Formula]:
    found = {formula: None}
    for node in (wide := [formula]):
        if len(node.variables) > tuning.PIECE_VARIABLES:
            wide += [child for child in node.children if child not in found]
            found |= dict.fromkeys(node.children)
    return [node for node in found if len(node.variables) <= tuning.PIECE_VARIABLES]
