"""The worlds behind an answer to a rule query are written here, as text and as records."""

from collections.abc import Iterator, Sequence
from typing import Any

from plg.semantics.evidence.answers import Answer
from plg.semantics.evidence.rankings import BestWorlds, RankedWorld
from plg.semantics.language.formulas import Formula, Not
from plg.semantics.language.notation import name_text
from plg.semantics.language.statements import Statement

# A longer world is shown by what is true in it, and then cut short. JSON has it whole.
OUTCOMES_SHOWN = 12
BROKEN_SHOWN = 4

ORDERS = {
    "z": "System Z",
    "me": "maximum entropy",
    "lex": "lexicographic order",
    "w": "System W",
    "c": "a c-representation",
}


def rule_text(statement: Statement) -> str:
    return f"{name_text(statement.label)}: {statement.claim}" if statement.label else str(statement.claim)


def _listed(items: list[str], most: int, separator: str) -> str:
    more = [f"and {len(items) - most} more"] if len(items) > most + 1 else items[most:]
    return separator.join(items[:most] + more)


def true_outcomes(outcomes: Sequence[Formula]) -> tuple[list[str], str]:
    """Shorten a world to what is true in it, and the words that stand for the rest."""
    true = [str(outcome) for outcome in outcomes if not isinstance(outcome, Not)]
    return true, "" if len(true) == len(outcomes) else ", the rest false" if true else "all false"


def world_text(world: RankedWorld) -> str:
    long = len(world.outcomes) > OUTCOMES_SHOWN
    shown, rest = true_outcomes(world.outcomes) if long else (list(map(str, world.outcomes)), "")
    outcomes = _listed(shown, OUTCOMES_SHOWN, ", ") + rest or "any world"
    rank = "" if world.rank is None else f"rank {world.rank}; "
    broken = _listed(list(map(rule_text, world.broken)), BROKEN_SHOWN, "; ")
    return f"{outcomes} ({rank}breaks {broken or 'no rule'})"


def world_record(world: RankedWorld) -> dict[str, Any]:
    return {
        "outcomes": list(map(str, world.outcomes)),
        "rank": None if world.rank is None else str(world.rank),
        "breaks": list(map(rule_text, world.broken)),
    }


def _best_worlds(answer: Answer) -> Iterator[tuple[str, str, RankedWorld | None]]:
    for found in answer.evidence:
        if isinstance(found, BestWorlds):
            yield found.order, "verifying", found.verifying
            yield found.order, "falsifying", found.falsifying


def best_worlds_lines(answer: Answer) -> Iterator[str]:
    """Yield the best world on each side of a rule query, and nothing for any other answer."""
    for order, side, world in _best_worlds(answer):
        where = "" if order == answer.under else f" in {ORDERS[order]}"
        yield f"best {side} world{where}: {world_text(world)}" if world else f"there is no {side} world"


def best_worlds_record(answer: Answer) -> dict[str, Any]:
    record: dict[str, Any] = {}
    for order, side, world in _best_worlds(answer):
        record |= {"order": order, side: world and world_record(world)}
    return record
