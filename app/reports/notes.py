"""Notes that name the optional statements which a theory drops."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from plg.reports.citing import Citer
from plg.semantics.errors import Note
from plg.semantics.language.statements import Statement
from plg.semantics.language.theory import Theory
from plg.settings import DROPPED_NAMED


def dropped_notes(dropped: Iterable[Statement], theory: Theory) -> Iterator[Note]:
    """One note serves all the instances of a line, since a `forall` may drop thousands."""
    cite = Citer(theory)
    for span, group in groupby(dropped, lambda statement: statement.span):
        statements = list(group)
        names = [cite.claim(statement) for statement in statements[:DROPPED_NAMED]]
        if more := len(statements) - len(names):
            names.append(f"and {more:,} more")
        yield Note(f"dropped, as the condition is impossible: {'; '.join(names)}", span)
