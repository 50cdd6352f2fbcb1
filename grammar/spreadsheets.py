"""This module reads a table from a file as people save it: delimited text in any encoding, or a workbook.

The caller says which columns it seeks. The row that names most of them is the header, and that also
settles the separator and the sheet, whatever titles and notes stand above.
"""

import csv
import io
from collections.abc import Iterable, Iterator
from itertools import islice, product
from pathlib import Path
from typing import NamedTuple

from plg.grammar.source import read_bytes
from plg.grammar.spelling import listing, quote
from plg.grammar.tables import Row, Table, cell_text, folded
from plg.semantics import limits
from plg.semantics.errors import InputError

_SEPARATORS = ",;\t|"
_WORKBOOK_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # how .xlsx and .ods, and .xls, begin

type Grid = list[list[str]]


class _Header(NamedTuple):
    """Of two candidates for the header, the greater is the likelier."""

    sought: int
    filled: int
    earliness: int

    @property
    def index(self) -> int:  # type: ignore[override]
        return -self.earliness


def read_table(path: Path, sought: Iterable[str] = ()) -> Table:
    """Read the table in a file. `book.xlsx#Cases` names one sheet of a workbook."""
    name, keys, sheet = str(path), set(map(folded, sought)), ""
    if "#" in path.name and not path.exists():
        file, _, sheet = name.rpartition("#")
        path = Path(file)
    data = read_bytes(path)
    if data.startswith(_WORKBOOK_MARKS):
        return _table(name, _sheet(data, str(path), sheet, keys), keys)
    if sheet:
        raise InputError(f"{path} is not a workbook, so it has no sheet {quote(sheet)}")
    text = _decoded(data, name)
    # Excel writes, and obeys, a first line that names the separator.
    stated = [mark for mark in _SEPARATORS if text.lower().startswith(f"sep={mark}")]
    head = {mark: list(islice(_lines(text, mark), limits.TABLE_TITLE_ROWS)) for mark in stated or _SEPARATORS}
    separator = max(head, key=lambda mark: _header(head[mark], keys)[:2])
    _check_quotes(text, separator, name)
    return _table(name, list(_lines(text, separator)), keys, separator)


def _decoded(data: bytes, name: str) -> str:
    import chardet

    encoding = chardet.detect(data, max_bytes=len(data) or 1, prefer_superset=True)["encoding"]
    if encoding is None:
        cause = "it holds a NUL character" if b"\0" in data else "its encoding is not known"
        raise InputError(f"{name} is not a table: {cause}", remedy="save it as CSV in UTF-8, or as .xlsx")
    return data.decode(encoding, "replace")


def _lines(text: str, separator: str) -> Iterator[list[str]]:
    csv.field_size_limit(max(csv.field_size_limit(), limits.FILE_BYTES))
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    return ([cell.strip() for cell in line] for line in reader)


def _check_quotes(text: str, separator: str, name: str) -> None:
    """Refuse a quotation mark that is never closed, since it would swallow rows in silence."""
    if '"' not in text:
        return
    start, lines = 1, io.StringIO(text, newline="")
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        try:
            if next(reader, None) is None:
                return
        except csv.Error:
            if reader.line_num > start or not text[lines.tell() :]:
                message = f"{name}, line {start}: a quotation mark opens a cell and does not close it"
                raise InputError(message, remedy='close it, and write one inside a cell as ""') from None
        start = reader.line_num + 1


def _sheet(data: bytes, file: str, wanted: str, keys: set[str]) -> Grid:
    sheets = _sheets(data, file, wanted)
    if not sheets:
        return []
    best = max(_header(grid, keys).sought for grid in sheets.values())
    fitting = [name for name, grid in sheets.items() if _header(grid, keys).sought == best]
    if fitting[1:] and best:
        message = f"{file} has the columns on several sheets: {listing(fitting)}"
        raise InputError(message, remedy=f"name one, as in {quote(f'{file}#{fitting[0]}', 200)}")
    return sheets[fitting[0]]


def _sheets(data: bytes, file: str, wanted: str) -> dict[str, Grid]:
    """Return the sheet that is wanted, or else each visible one that is not empty."""
    import python_calamine as calamine

    sheets, has_merges = {}, b"opendocument" not in data[:100]  # calamine reads none from .ods
    try:
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        if wanted and folded(wanted) not in map(folded, book.sheet_names):
            raise InputError(
                f"{file} has no sheet {quote(wanted)}", remedy=f"it has {listing(book.sheet_names)}"
            )
        for about in book.sheets_metadata:
            shown = about.visible == calamine.SheetVisibleEnum.Visible
            if not (folded(about.name) == folded(wanted) if wanted else shown):
                continue
            sheet = book.get_sheet_by_name(about.name, load_merged_cells=has_merges)
            if sheet.end is None:
                continue
            _check_cells((sheet.end[0] + 1) * (sheet.end[1] + 1), file)
            grid = sheets[about.name] = [
                [cell.value if isinstance(cell, calamine.CellError) else cell_text(cell, 15) for cell in line]
                for line in sheet.to_python(skip_empty_area=False, preserve_errors=True)
            ]
            # Cells that are merged down a column all have the value that is shown across them.
            for (top, left), (bottom, _) in sheet.merged_cell_ranges if has_merges else ():
                for line in grid[top + 1 : bottom + 1] if left < len(grid[0]) else ():
                    line[left] = grid[top][left]
    except calamine.CalamineError as error:
        raise InputError(f"cannot read the workbook {file}: {error}", remedy="save it as CSV") from None
    return sheets


def _check_cells(count: int, name: str) -> None:
    if count > limits.TABLE_FILE_CELLS:
        message = f"{name} passes the limit of {limits.TABLE_FILE_CELLS:,} cells"
        raise InputError(message, remedy="split it, or leave out columns")


def _header(grid: Grid, keys: set[str]) -> _Header:
    candidates = [
        _Header(len(keys.intersection(map(folded, line))), sum(map(bool, line)), -index)
        for index, line in enumerate(grid[: limits.TABLE_TITLE_ROWS])
    ]
    return max(candidates, default=_Header(0, 0, 0))


def _table(name: str, grid: Grid, keys: set[str], separator: str = "") -> Table:
    found = _header(grid, keys)
    if not found.filled:
        raise InputError(f"{name} is empty", remedy="a table has a row of column names, and then its rows")
    header = grid[found.index]
    _check_cells(len(header) * len(grid), name)
    body = [
        (number, line)
        for number, line in enumerate(grid[found.index + 1 :], found.index + 2)
        if any(line) and line != header and line != ["```"]
    ]
    used = {at for at, (_, line) in product(range(len(header)), body) if at < len(line) and line[at]}
    kept = [at for at, title in enumerate(header) if title or at in used]
    rows = []
    for number, line in body:
        cells, fault = tuple([line[at] if at < len(line) else "" for at in kept]), ""
        if any(line[len(header) :]):
            fault = f"it has {len(line)} cells, and the header has {len(header)}"
            fault += f"; a cell that holds {quote(separator)} goes in quotation marks"
        rows.append(Row(number, cells, fault))
    return Table(name, tuple([header[at] for at in kept]), tuple(rows), separator)
