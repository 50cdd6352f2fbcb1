"""QuickXplain (Junker 2004) shrinks a set of things that conflict to a minimal one."""

from collections.abc import Callable, Sequence


def minimal_conflict[T](items: Sequence[T], conflicts: Callable[[list[T]], bool]) -> list[T]:
    """Return a subset that still conflicts, in the given order, which favours the early items.

    `conflicts` may say False when it cannot tell; the result then conflicts but may not be minimal.
    """

    def clash(positions: list[int]) -> bool:
        return conflicts([items[position] for position in sorted(positions)])

    def needed(kept: list[int], changed: bool, candidates: list[int]) -> list[int]:
        if changed and clash(kept):
            return []
        if len(candidates) <= 1:
            return candidates
        early, late = candidates[: len(candidates) // 2], candidates[len(candidates) // 2 :]
        late = needed(kept + early, True, late)
        return needed(kept + late, bool(late), early) + late

    return [items[position] for position in needed([], False, list(range(len(items))))]
