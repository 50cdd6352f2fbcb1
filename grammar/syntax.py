"""Runs the LALR tables over one statement at a time, so that a fault spoils no other statement."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from plg.grammar.source import Source, TooLarge
from plg.grammar.tables import END, tables
from plg.grammar.tokens import Line, Node, scan
from plg.grammar.words import terminal
from plg.semantics.errors import InputError

MOST_LINES = 250_000
# After an unclosed bracket, the lines that it swallowed are scanned again. This bounds that work.
_MOST_RESCANNED = 500_000

# A lone name climbs through every level of the grammar and builds nothing. This remembers where such a
# climb ends, for the state below it, its first state and the next terminal.
_climbs: dict[tuple[int, int, str], int] = {}


class Stuck(Exception):
    """No statement goes on with the token at `index`. `states` is the parser's stack."""

    def __init__(self, index: int, states: list[int]) -> None:
        self.index, self.states = index, states


def tree(line: Line, start: str) -> Node:
    """The syntax of one statement. Each token that is taken gets its terminal as its kind."""
    rows, rules, ends = tables()
    state, final = ends[start]
    states, offsets, end = [state], [0], 0
    values: list[Any] = [None]  # nodes, and lists of nodes that their parent will take in
    for index, token in enumerate(line.tokens):
        row, kind = rows[state], token.kind
        if kind not in row:
            kind = terminal(line, index, row)
        if kind == "forall" and "_FOR_EACH" in row:
            kind = "_FOR_EACH"
        while (move := rows[state].get(kind)) is not None and move < 0:
            name, size, label, kept, transparent = rules[~move]
            if transparent and size == 1:
                climb = states[-2], state, kind
                states[-1] = state = _climbs.get(climb) or _climb(*climb)
                continue
            base = len(values) - size
            children: list[Node] = []
            for place, is_list in kept:
                if not is_list:
                    children.append(values[base + place])
                elif children:
                    children += values[base + place]
                else:
                    children = values[base + place]  # grown in place, so a long list takes linear time
            del states[base + 1 :], offsets[base + 1 :], values[base + 1 :]
            if not label:
                values[base] = children
            elif transparent and len(children) == 1:
                values[base] = children[0]
            else:
                values[base] = Node(label, offsets[base], end, "", children)
            states[-1] = state = rows[states[-2]][name]
            if state == final and kind == END:
                root: Node = values[-1]
                return root
        if move is None:
            break
        token.kind, state, end = kind, move, token.end
        states.append(state)
        offsets.append(token.start)
        values.append(token)
    raise Stuck(index, states)


def _climb(below: int, state: int, kind: str) -> int:
    rows, rules, _ = tables()
    top = state
    while (move := rows[top].get(kind, 0)) < 0:
        name, size, _, _, transparent = rules[~move]
        if size > 1 or not transparent:
            break
        top = rows[below][name]
    _climbs[below, state, kind] = top
    return top


def statements(source: Source) -> Iterator[tuple[Line, Node | InputError]]:
    """Each statement's tokens, with its syntax or what is wrong with it."""
    _check_length(source)
    position = rescanned = 0
    while rescanned < _MOST_RESCANNED and (line := scan(source.text, position)).tokens:
        parsed: Node | InputError
        try:
            parsed, position = tree(line, "statement"), line.end
        except Stuck as stuck:
            from plg.grammar.diagnosis import diagnose

            parsed, position = diagnose(source, line, stuck.index, "statement")
            rescanned += line.end - position
        yield line, parsed


def _check_length(source: Source) -> None:
    """Refuses at once a text that would pass the limit on statements only after many seconds."""
    if source.text.count("\n") > MOST_LINES:
        for extra in islice(re.finditer(r"(?m)^[^\S\n]*+[^\s#]", source.text), MOST_LINES, None):
            message = f"the text passes the limit of {MOST_LINES:,} lines, not counting comments"
            raise TooLarge(message, source.span(*extra.span()), "split the theory")


def only(source: Source, start: str, wanted: str) -> Node:
    """The syntax of a text that holds just one query, formula or number."""
    line = scan(source.text, 0)
    if not line.tokens:
        raise InputError(f"expected {wanted}, but there is nothing here", source.span(0, 1))
    try:
        root = tree(line, start)
    except Stuck as stuck:
        from plg.grammar.diagnosis import diagnose

        raise diagnose(source, line, stuck.index, start)[0] from None
    if more := scan(source.text, line.end).tokens:
        raise InputError(
            f"expected only {wanted}, but more follows", source.span(more[0].start, more[-1].end)
        )
    return root


def is_incomplete(text: str) -> bool:
    """Whether a bracket is still open at the end of the text."""
    text, position = Source(text, "<text>").text, 0
    while (line := scan(text, position)).tokens:
        if line.unclosed:
            return line.tokens[-1].kind == END
        position = line.end
    return False
