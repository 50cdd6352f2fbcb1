"""Every set of defaults that some order of adoption yields, given which sets conflict.

A default that stands in no conflict that could still arise is simply adopted, so the work grows with the
conflicts and not with the orders. For any other, either it is adopted now, or it waits to be blocked.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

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
    outranked: dict[Candidate, set[Candidate]] = {default: set() for default in order}
    for default, higher in above.items():
        for other in higher:
            outranked[other].add(default)
    for conflict in conflicts:
        lowest_first = sorted(conflict, key=lambda default: -len(above[default]))
        for default in conflict:
            # Those that it outranks are not yet adopted when its turn comes.
            if outranked[default].isdisjoint(lowest_first):
                rivals[default].append(tuple(other for other in conflict if other is not default))

    def advance(choice: Choice) -> Candidate | None:
        """Make every forced move, and return a default that could go either way."""
        while True:
            tick()
            decided, free = len(choice.adopted) + len(choice.blocked), None
            for default in order:
                if default in choice.adopted or default in choice.blocked:
                    continue
                if any(
                    other not in choice.adopted and other not in choice.blocked for other in above[default]
                ):
                    continue
                failed = [other for other in choice.blocked if other in narrower.get(default, ())]
                live = [others for others in rivals[default] if choice.blocked.keys().isdisjoint(others)]
                met = [others for others in live if all(other in choice.adopted for other in others)]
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
