"""The first rows of a table, as the file has them: titles and totals are not set aside."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..errors import UsageError
from ..files.encoding import decode
from ..files.tables.delimited import delimited_rows
from ..files.tables.sources import all_rows, is_workbook
from ..files.tables.workbooks import open_workbook

MAX_ROWS, MAX_COLUMNS, MAX_CELL, MAX_SHEETS = 100, 40, 200, 5
_SAMPLE_BYTES = 256_000


def delimited(path: Path) -> list[dict[str, Any]]:
    with path.open("rb") as file:
        data = file.read(_SAMPLE_BYTES + 1)
    whole = len(data) <= _SAMPLE_BYTES
    try:
        return [_table("", delimited_rows(decode(data, whole).text, whole)[0], whole)]
    except ValueError as error:
        raise UsageError("not text in a common encoding." if isinstance(error, UnicodeError) else str(error)) from None


def workbook(path: Path, suffix: str = ".xlsx") -> list[dict[str, Any]]:
    try:
        if is_workbook(path, suffix):
            with open_workbook(path, limit=200_000_000) as book:
                heads = {name: book.rows(name, MAX_ROWS + 2, merge=False) for name in book.visible[:MAX_SHEETS]}
        else:
            heads = all_rows(path, suffix, limit=MAX_ROWS + 2)
    except Exception as error:  # The libraries have many errors for a damaged file.
        raise UsageError(str(error) or type(error).__name__) from None
    return [_table(name, rows, len(rows) < MAX_ROWS + 2) for name, rows in heads.items()]


def _table(name: str, rows: Sequence[Sequence[str]], whole: bool) -> dict[str, Any]:
    rows = [row for row in rows if any(row)]
    head = rows[: MAX_ROWS + 1]
    width = max(map(len, head), default=0)
    cells = [[_clipped(cell) for cell in (*row, *[""] * (width - len(row)))[:MAX_COLUMNS]] for row in head]
    return {"name": name, "rows": cells, "whole": whole and rows == head and width <= MAX_COLUMNS}


def _clipped(cell: str) -> str:
    return f"{cell[:MAX_CELL]}…" if len(cell) > MAX_CELL else str(cell)
