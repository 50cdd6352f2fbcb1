"""Every set of defaults that some order of adoption yields, given which sets conflict.

A default that stands in no conflict that could still arise is simply adopted, so the work grows with the
conflicts and not with the orders. For any other, either it is adopted now, or it waits to be blocked.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import filterfalse

from plg.semantics.defaults.candidates import Candidate
from plg.semantics.defaults.priority import Ranking
from plg.semantics.limits import Tick


@dataclass(frozen=True)
class Block:
    """Why a default was not adopted."""

    by: tuple[Candidate, ...]  # it conflicts with these, or was passed over since this one failed
    passed_over: bool = False


@dataclass
class Choice:
    adopted: dict[Candidate, None]  # in order of adoption
    blocked: dict[Candidate, Block]
    waiting: set[Candidate]

    def copy(self) -> Choice:
        return Choice(dict(self.adopted), dict(self.blocked), set(self.waiting))


def choices(ranking: Ranking, conflicts: Sequence[Sequence[Candidate]], tick: Tick) -> Iterator[Choice]:
    above, narrower = ranking
    order = sorted(above, key=lambda default: len(above[default]))
    rivals: dict[Candidate, list[tuple[Candidate, ...]]] = {default: [] for default in order}
    for conflict in conflicts:
        # Those that a default outranks are not yet adopted when its turn comes.
        higher = set[Candidate]().union(*map(above.__getitem__, conflict))
        for default in filterfalse(higher.__contains__, conflict):
            place = conflict.index(default)
            rivals[default].append((*conflict[:place], *conflict[place + 1 :]))

    def advance(choice: Choice) -> Candidate | None:
        """Make every forced move, and return a default that could go either way."""
        is_adopted = choice.adopted.__contains__
        while True:
            tick()
            decided, free = len(choice.adopted) + len(choice.blocked), None
            for default in order:
                if default in choice.adopted or default in choice.blocked:
                    continue
                if not all(map(choice.blocked.__contains__, filterfalse(is_adopted, above[default]))):
                    continue
                failed = [*filter(narrower.get(default, ()).__contains__, choice.blocked)]
                live = [others for others in rivals[default] if choice.blocked.keys().isdisjoint(others)]
                met = [others for others in live if all(map(is_adopted, others))]
                if failed or met:
                    choice.blocked[default] = Block((failed[0],), True) if failed else Block(met[0])
                elif default in choice.waiting:
                    if not live:
                        return None
                elif not live:
                    choice.adopted[default] = None
                else:
                    free = free or default
            if decided == len(choice.adopted) + len(choice.blocked):
                return free

    pending = [Choice({}, {}, set())]
    while pending:
        choice = pending.pop()
        if free := advance(choice):
            later = choice.copy()
            later.waiting.add(free)
            choice.adopted[free] = None
            pending += later, choice
        elif len(choice.adopted) + len(choice.blocked) == len(order):
            yield choice
