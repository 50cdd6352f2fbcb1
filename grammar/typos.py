"""This module finds names that are used once and look like a slip for another name.

Two names are close if they differ only in case and underscores, or by one slip inside a long word. Numbers,
short words, a first letter and a changed last letter tell the members of a family apart, as in `x1` and `x2`,
`pump_a` and `pump_b`, or `typical` and `atypical`. Near names are found by the deletions that they share.
"""

import re
from collections.abc import Callable, Collection, Iterable, Iterator

from plg.grammar.spelling import quote
from plg.semantics.errors import Note, Span

_SHORTEST_NAME, _SHORTEST_WORD, _LONGEST_STEM = 3, 5, 60
_MOST_STEMS = 2_000  # With more that are used once, only case and underscores are compared.
_MOST_NOTES = 20
_WORD = re.compile(r"\d+|[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+")
_NO_DIGITS = str.maketrans("", "", "0123456789")


def typo_notes(lone: Collection[str], names: Iterable[str], place: Callable[[str], Span]) -> list[Note]:
    """Return a note on each of the `lone` names, which are used once, that is close to one of `names`."""
    notes: list[Note] = []
    blamed: set[str] = set()
    for name, other in _candidates(lone, names) if lone else ():
        if name not in blamed and other not in blamed and _are_close(name, other):
            blamed.add(name)
            notes.append(Note(f"{quote(name)} is used only once; did you mean {quote(other)}?", place(name)))
            if len(notes) == _MOST_NOTES:
                break
    return notes[::-1]


def _candidates(lone: Collection[str], names: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Pair each lone name with those that may be close. The last comes first, as the likelier slip."""
    plain = {name: name.lower().replace("_", "") for name in names}
    spellings: dict[str, list[str]] = {}
    for name, letters in plain.items():
        spellings.setdefault(letters, []).append(name)
    stems = dict(zip(spellings, [letters.translate(_NO_DIGITS) for letters in spellings], strict=True))
    near = _near_stems({stems[plain[name]] for name in lone}, dict.fromkeys(stems.values()))
    wanted = {stem for others in near.values() for stem in others}
    numbered = {(stem, _digits(letters)): letters for letters, stem in stems.items() if stem in wanted}
    for name in reversed(list(lone)):
        letters = plain[name]
        others = spellings[letters]
        for stem in near.get(stems[letters], ()):
            others = others + spellings.get(numbered.get((stem, _digits(letters)), ""), [])
        if len(others) > 1:
            yield from ((name, other) for other in others[:_MOST_NOTES] if other != name)


def _near_stems(lone: set[str], stems: Iterable[str]) -> dict[str, list[str]]:
    """Map each lone stem to the others that become the same when each loses at most one letter."""
    if len(lone) > _MOST_STEMS:
        return {}
    owners: dict[str, list[str]] = {}
    for stem in lone:
        for shorter in _deletions(stem):
            owners.setdefault(shorter, []).append(stem)
    heads, tails = {stem[:2] for stem in lone}, {stem[-2:] for stem in lone}
    near: dict[str, list[str]] = {}
    for other in stems:
        if other[:2] in heads or other[-2:] in tails:
            for stem in {stem for shorter in _deletions(other) for stem in owners.get(shorter, ())} - {other}:
                near.setdefault(stem, []).append(other)
    return near


def _deletions(stem: str) -> set[str]:
    if not _SHORTEST_WORD - 1 <= len(stem) <= _LONGEST_STEM:
        return set()
    return {stem[:place] + stem[place + 1 :] for place in range(len(stem) + 1)}


def _digits(name: str) -> tuple[str, ...]:
    return tuple(re.findall(r"\d+", name))


def _are_close(name: str, other: str) -> bool:
    if _digits(name) != _digits(other) or max(len(name), len(other)) < _SHORTEST_NAME:
        return False
    if name.lower().replace("_", "") == other.lower().replace("_", ""):
        return True
    words, others = ([word.lower() for word in _WORD.findall(text)] for text in (name, other))
    changed = [pair for pair in zip(words, others, strict=False) if pair[0] != pair[1]]
    return len(words) == len(others) and len(changed) == 1 and _is_slip(*sorted(changed[0], key=len))


def _is_slip(short: str, long: str) -> bool:
    """Say whether one letter was dropped or changed, or two were swapped, after the first."""
    same = next((place for place, letter in enumerate(short) if letter != long[place]), len(short))
    if not same or len(long) < _SHORTEST_WORD:
        return False
    short, long = short[same:], long[same:]
    return short == long[1:] or (len(short) > 1 and short in (short[0] + long[1:], long[1::-1] + long[2:]))
