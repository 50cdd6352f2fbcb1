"""The LALR(1) tables that lark compiles from plg.lark.

Importing lark and compiling take far longer than a small query, so the tables are kept as plain data
beside this package's bytecode, or else in the user's own cache folder. Both are as private as the
code itself. Where neither can be written, each process compiles them once.
"""

import marshal
import os
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

STARTS = ("statement", "asked", "lone_formula", "lone_number")
END = "$END"
_CACHE_NAME = "plg-tables-1.marshal"  # the number changes with the layout of `Tables`

# The rule's name; its length; the kind of node it makes ("" for a list that its parent takes in);
# for each child kept, its place and whether it is such a list; whether an only child stands for it.
type Rule = tuple[str, int, str, tuple[tuple[int, bool], ...], bool]
type Row = dict[str, int]  # for each symbol, the next state, or `~i` to reduce by rule `i`


class Tables(NamedTuple):
    rows: list[Row]
    rules: list[Rule]
    ends: dict[str, tuple[int, int]]  # the first and last state for each of STARTS


@cache
def tables() -> Tables:
    grammar = Path(__file__).with_name("plg.lark").read_text(encoding="utf-8")
    files = [folder / _CACHE_NAME for folder in _cache_folders()]
    for file in files:
        with suppress(OSError, EOFError, ValueError, TypeError):
            compiled_from, *parts = marshal.loads(file.read_bytes())
            if compiled_from == grammar:
                return Tables(*parts)
    compiled = _compile(grammar)
    for file in files:
        with suppress(OSError):
            file.parent.mkdir(parents=True, exist_ok=True)
            draft = file.with_suffix(f".{os.getpid()}")
            draft.write_bytes(marshal.dumps((grammar, *compiled)))
            draft.replace(file)
            break
    return compiled


def _cache_folders() -> list[Path]:
    personal = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "plg")
    return [Path(__file__).with_name("__pycache__"), *([personal] if personal.is_absolute() else [])]


def _compile(grammar: str) -> Tables:
    from lark import Lark
    from lark.parsers.lalr_analysis import Shift

    lark = Lark(grammar, parser="lalr", lexer="basic", start=list(STARTS), maybe_placeholders=False)
    table = lark.parse_interactive("", STARTS[0]).parser_state.parse_conf.parse_table
    spelling = {terminal.name: terminal.pattern.value for terminal in lark.terminals}
    numbers = {rule: number for number, rule in enumerate(lark.rules)}
    rows: list[Row] = [{} for _ in table.states]
    for state, moves in table.states.items():
        for symbol, (action, to) in moves.items():
            # Rules are bracketed, as `or` names both a rule and a word.
            key = spelling.get(symbol) or (str(symbol) if symbol.isupper() else f"<{symbol}>")
            rows[state][key] = to if action is Shift else ~numbers[to]
    rules: list[Rule] = []
    for rule in lark.rules:
        name = str(rule.origin.name)
        kept = tuple(
            (place, not symbol.is_term and symbol.name.startswith("_"))
            for place, symbol in enumerate(rule.expansion)
            if rule.options.keep_all_tokens or not getattr(symbol, "filter_out", False)
        )
        kind = "" if name.startswith("_") else str(rule.alias or name)
        rules.append((f"<{name}>", len(rule.expansion), kind, kept, rule.options.expand1 and not rule.alias))
    return Tables(rows, rules, {s: (table.start_states[s], table.end_states[s]) for s in STARTS})
