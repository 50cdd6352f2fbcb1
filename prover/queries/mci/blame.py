"""This module cuts what blocks a default down to a minimal set of other defaults and hard statements.

The search for extensions needs only some conflict, so this work is left until a reason is read.
Certain statements are always kept, since they say which class lies within which. Wide defaults of one
statement are kept or dropped together.
"""

from collections.abc import Sequence
from contextlib import suppress
from itertools import chain

from plg.prover.budget import Budget
from plg.prover.core.conflicts import minimal_conflict
from plg.prover.core.parts import Part
from plg.prover.queries.mci.extension_search import Cluster, ExtensionSearch
from plg.semantics.defaults.candidates import Candidate, listed, names
from plg.semantics.errors import GaveUp
from plg.semantics.language.affine import certainty
from plg.semantics.language.statements import Statement

_TRIAL_SHARE = 1 / 6  # of the work for all the reasons, so that one hard trial does not use it up
_MOST_STATEMENTS = 60


def blame(
    search: ExtensionSearch, default: Candidate, rivals: Sequence[Candidate], budget: Budget, work: float
) -> str:
    """Return the reason why a default cannot join its rivals, with which it is known to conflict."""
    doubts: list[bool] = []

    def conflict(others: Sequence[Candidate], hard: Sequence[Statement]) -> bool:
        if any(doubts) and hard is not numeric:
            return False  # The statements will not be named, so they get no more work.
        found = None
        with suppress(GaveUp):
            part = whole if len(hard) == len(numeric) else Part([*certain, *hard])
            found = search.has_model(
                Cluster((*others, default), part, True), budget.at_most(work * _TRIAL_SHARE)
            )
        doubts.append(found is None)
        return found is False

    whole = next(each.part for each in search.clusters([*rivals, default]) if default in each.defaults)
    certain = [each for each in whole.statements if certainty(each.claim)]
    numeric = [each for each in whole.statements if not certainty(each.claim)]
    groups: dict[int, list[Candidate]] = {}
    for each in rivals:
        groups.setdefault(id(each if each.narrow else each.shown.source), []).append(each)
    least = minimal_conflict(list(groups.values()), lambda some: conflict([*chain(*some)], numeric))
    others = [] if len(least) == 1 and conflict([], numeric) else [*chain(*least)]
    named = names(others, len(search.inheritances) > 1)
    if any(doubts):
        return f"conflicts with {named or 'the hard statements'}" + ", or perhaps with fewer" * bool(others)
    needed = []
    if not (others and len(numeric) > _MOST_STATEMENTS) and not conflict(others, []):
        needed = minimal_conflict(numeric, lambda some: conflict(others, some))
    if any(doubts):
        return f"conflicts with {named or 'the hard statements'}"
    return f"conflicts with {', given '.join(filter(None, (named, _statements_text(needed)))) or 'the facts'}"


def _statements_text(statements: Sequence[Statement]) -> str:
    if len(statements) <= 2 or not all(each.span for each in statements):
        return listed([each.label or str(each) for each in statements])
    lines = list(dict.fromkeys(str(each.span.line) for each in statements if each.span))
    return f"line{'s' * (len(lines) > 1)} {listed(lines, 8)}"
