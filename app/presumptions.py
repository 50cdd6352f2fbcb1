"""A query's MCI defaults as reports list them: each once, over all the extensions."""

from collections.abc import Iterable, Sequence

from plg.semantics.evidence.answers import DefaultStatus, Extension
from plg.semantics.language.statements import SetIndependence


def default_key(default: DefaultStatus) -> object:
    """Defaults that read the same share one, as does an independence that is declared both ways round."""
    claim = default.claim
    if isinstance(claim, SetIndependence):
        return frozenset(claim.groups), claim.given, claim.condition, default.source
    return claim, default.name


def defaults_of(extensions: tuple[Extension, ...]) -> list[tuple[DefaultStatus, tuple[int, ...]]]:
    """Each default that says something, with the extensions that adopt it."""
    found: dict[object, tuple[DefaultStatus, set[int]]] = {}
    for number, extension in enumerate(extensions, 1):
        for default in extension.adopted:
            found.setdefault(default_key(default), (default, set()))[1].add(number)
        for default in extension.blocked:
            found.setdefault(default_key(default), (default, set()))
    return [(default, tuple(sorted(numbers))) for default, numbers in found.values() if not default.trivial]


def outranking(
    defaults: Sequence[DefaultStatus], priorities: Iterable[tuple[DefaultStatus, DefaultStatus]]
) -> list[tuple[int, int]]:
    """Pairs of places in `defaults`, of which the first outranks the second."""
    places = {default_key(default): place for place, default in enumerate(defaults)}
    keys = ((default_key(high), default_key(low)) for high, low in priorities)
    pairs = {(places[high], places[low]) for high, low in keys if high in places and low in places}
    # Two defaults that read the same are shown as one, and their ranks may differ.
    return sorted(pair for pair in pairs if pair[::-1] not in pairs)
