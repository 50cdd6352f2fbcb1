"""This module quotes and lists names for messages, and guesses a name from a slip."""

from collections.abc import Iterable, Sequence

_LIKENESS = 0.75  # that two names need, for one to be taken as a slip for the other
_LETTERS_COMPARED = 100


def quote(text: str, longest: int = 40) -> str:
    """Make a piece of the user's text fit to stand in a message."""
    shown = "".join(letter if letter.isprintable() else " " for letter in text[:longest]).strip("`")
    return f"`{shown}...`" if len(text) > longest else f"`{shown}`"


def listing(names: Sequence[str], joint: str = ", ", most: int = 8) -> str:
    return joint.join([*map(quote, names[:most]), *(["..."] if len(names) > most else [])])


def closest(name: str, known: Iterable[str]) -> str | None:
    """Return the known name that `name` is most likely a slip for, if any."""
    from difflib import get_close_matches

    spellings = {other.casefold(): other for other in known}
    matches = get_close_matches(name.casefold()[:_LETTERS_COMPARED], spellings, n=1, cutoff=_LIKENESS)
    # Two swapped letters change too much of a short name for that measure.
    matches = matches or [other for other in spellings if _swaps(name.casefold(), other)]
    return spellings[matches[0]] if matches else None


def _swaps(one: str, other: str) -> bool:
    if len(one) != len(other) or len(one) < 3:
        return False
    return sum(a != b for a, b in zip(one, other, strict=True)) == 2 and sorted(one) == sorted(other)


def did_you_mean(name: str, known: Iterable[str]) -> str:
    guess = closest(name, (other for other in known if other != name))
    return f"did you mean {quote(guess)}?" if guess else ""
