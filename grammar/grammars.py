"""Loads the lark grammars that lie beside the source."""

import sys
from pathlib import Path

from lark import Lark


def load_grammar(path: Path, **options: object) -> Lark:
    """Return an LALR(1) parser for a `.lark` file.

    lark keeps the compiled grammar as a pickle, by default in the shared temporary folder, where another
    user could plant one. So it goes beside the bytecode, and is compiled afresh if that cannot be written.
    """
    cache = path.with_name("__pycache__") / f"{path.name}.{sys.implementation.cache_tag}.pickle"
    return Lark(path.read_text(encoding="utf-8"), parser="lalr", cache=str(cache), **options)
