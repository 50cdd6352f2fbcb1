"""This module finds the connected components of a hypergraph."""

from collections.abc import Hashable, Sequence


def connected_parts(scopes: Sequence[Sequence[Hashable]]) -> list[list[int]]:
    """Return the positions of the scopes, grouped so that no two groups share a variable."""
    holders: dict[object, list[int]] = {}
    for position, scope in enumerate(scopes):
        for variable in scope:
            holders.setdefault(variable, []).append(position)
    parts, seen = [], set()
    for start in range(len(scopes)):
        if start not in seen:
            seen.add(start)
            part = [start]
            for position in part:
                for variable in scopes[position]:
                    fresh = [other for other in holders.pop(variable, ()) if other not in seen]
                    seen.update(fresh)
                    part += fresh
            parts.append(sorted(part))
    return parts
