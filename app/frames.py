"""A table may come as a file, as plain rows or columns, or as any data frame that narwhals knows."""

import os
from collections.abc import Iterable, Mapping, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from plg.grammar.tables import Row, Table, cell_text
from plg.semantics.errors import InputError

type Data = str | os.PathLike[str] | Iterable[Mapping[str, Any]] | Mapping[str, Sequence[Any]] | Any

_LIBRARIES = ("pandas", "polars", "pyarrow")


def table_of(data: Data, sought: Iterable[str]) -> Table:
    """`sought` holds the names of columns that would show which row of a file is its header."""
    if isinstance(data, str | os.PathLike):
        from plg.grammar.spreadsheets import read_table

        return read_table(Path(data), sought)
    columns = columns_of(data)
    lines = zip(*[map(cell_text, column) for column in columns.values()], strict=True)
    return Table("the data", tuple(map(str, columns)), tuple([Row(*each) for each in enumerate(lines, 1)]))


def columns_of(data: Data) -> dict[str, list[Any]]:
    """Return the values of a table that is in memory, by column. A missing one is None."""
    if isinstance(data, Mapping):
        columns = {
            name: [] if isinstance(v, str) or not isinstance(v, Iterable) else list(v)
            for name, v in data.items()
        }
        if len(set(map(len, columns.values()))) > 1 or any(isinstance(v, str) for v in data.values()):
            remedy = "give a list of equal length for each column, or a list of rows"
            raise InputError("the columns of the data differ in length", remedy=remedy)
        return columns
    if (frame := frame_of(data)) is not None:
        return {
            column.name: [
                None if absent else v for v, absent in zip(column.to_list(), column.is_null(), strict=True)
            ]
            for column in frame.iter_columns()
        }
    rows: list[Any] = list(data) if isinstance(data, Iterable) else [data]
    if not all(isinstance(row, Mapping) for row in rows):
        remedy = "give a file's path, a data frame, a list of dicts or a dict of lists"
        raise InputError(f"a {type(data).__name__} is not a table", remedy=remedy)
    return {
        name: [row.get(name) for row in rows] for name in dict.fromkeys(name for row in rows for name in row)
    }


def frame_of(data: Data) -> Any:
    """Return the data as a narwhals frame, or None if it is no data frame."""
    if isinstance(data, str | os.PathLike | Mapping | list | tuple):
        return None
    import narwhals

    frame = narwhals.from_native(data, pass_through=True)
    if isinstance(frame, narwhals.LazyFrame):
        return frame.collect()
    return frame if isinstance(frame, narwhals.DataFrame) else None


def new_frame(columns: Mapping[str, list[Any]], library: str | None) -> Any:
    import narwhals

    chosen: Any = library or next(filter(find_spec, _LIBRARIES), "pandas")
    if chosen not in _LIBRARIES or not find_spec(chosen):
        remedy = f"install one of {', '.join(_LIBRARIES)}; `rows()` gives plain dicts"
        raise InputError(f"there is no data frame library {chosen} here", remedy=remedy)
    return narwhals.from_dict(dict(columns), backend=chosen).to_native()


def extended_frame(frame: Any, columns: Mapping[str, list[Any]]) -> Any:
    """Add columns to a narwhals frame. Its own keep their types, and a pandas frame its index."""
    import narwhals

    added = [
        narwhals.new_series(name, values, backend=frame.implementation) for name, values in columns.items()
    ]
    return frame.with_columns(*added).to_native()
