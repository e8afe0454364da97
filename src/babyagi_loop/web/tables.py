"""The first rows of a table, as the file has them: titles and totals are not set aside."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..errors import UsageError
from ..files.formats import read_text
from ..files.tables.sources import NOT_UTF8, delimited_rows, open_workbook, sheet_rows

MAX_ROWS, MAX_COLUMNS, MAX_CELL, MAX_SHEETS = 100, 40, 200, 5


def delimited(path: Path) -> list[dict[str, Any]]:
    try:
        text, whole = read_text(path, 256_000)
        return [_table("", delimited_rows(text, whole)[0], whole)]
    except ValueError as error:
        raise UsageError(NOT_UTF8 if isinstance(error, UnicodeDecodeError) else str(error)) from None


def workbook(path: Path) -> list[dict[str, Any]]:
    try:
        with open_workbook(path, limit=200_000_000) as book:
            sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"][:MAX_SHEETS]
            heads = {sheet.title: sheet_rows(path, sheet, MAX_ROWS + 2) for sheet in sheets}
    except Exception as error:  # openpyxl has many errors for a damaged file.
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
