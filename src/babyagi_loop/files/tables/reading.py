"""`read_table`: a user's table, however it was saved, as a clean DataFrame."""

import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..encoding import Decoded, decode
from .columns import Column, read_columns
from .layout import Grid, SetAside, TableError, find_table
from .sources import (
    JSON_LINES,
    MAX_BYTES,
    NOT_UTF8,
    WORKBOOKS,
    delimited_rows,
    page_grid,
    parse_json,
    records_grid,
    workbook_grid,
)

OTHER_SPREADSHEETS = (".xls", ".xlsb", ".ods", ".numbers")


@dataclass(frozen=True)
class Located:
    """A table, and where each of its parts lies in the file. Rows and columns count from 0.

    A row of delimited text is a record of `csv.reader(text, delimiter=separator, skipinitialspace=True)`, empty
    ones included. A row of a workbook is a row of the sheet.
    """

    columns: Sequence[Column]
    rows: Sequence[int]
    """The row of each record."""
    positions: Sequence[int]
    """The file's column for each of `columns`."""
    header_rows: tuple[int, ...]
    set_aside: tuple[SetAside, ...]
    sheet: str | None
    separator: str
    """Empty unless the file is delimited text. A file of one column has a control character that it lacks."""
    encoding: str
    """Empty for a workbook."""
    bom: bytes


def read_table(
    path: str | os.PathLike[str],
    sheet: str | int | None = None,
    *,
    dayfirst: bool | None = None,
    decimal: str | None = None,
) -> Any:
    """Read a CSV, TSV, xlsx, HTML, JSON or JSON lines file as a pandas DataFrame, with dates as ISO text.

    `dayfirst` and `decimal` settle columns that could be read two ways, such as 01/02/2024 and 1.234.
    """
    from .building import build

    found = locate(path, sheet, dayfirst=dayfirst, decimal=decimal)
    frame = build(found.columns)
    decisions = _decisions(found)
    frame.attrs["source"] = {"path": os.path.abspath(path), "sheet": sheet, "dayfirst": dayfirst, "decimal": decimal}
    frame.attrs["decisions"] = decisions
    sys.audit("babyagi.read_table", str(path), decisions)
    return frame


def _decisions(found: Located) -> dict[str, Any]:
    dates = {column.flipped for column in found.columns if column.kind == "date"}
    numbers = {column.flipped for column in found.columns if column.kind != "date"}
    return {
        "encoding": found.encoding or None,
        "separator": found.separator.strip("\x1f") or None,
        "date_order": "day first" if True in dates else "month first" if False in dates else None,
        "decimal": "," if True in numbers else "." if False in numbers else None,
        "sheet": found.sheet,
        "other_tables": [],
        "rows": len(found.rows),
        "set_aside_count": len(found.set_aside),
        "set_aside": [
            {"row": each.row + 1, "reason": each.reason.value, "text": " ".join(filter(None, each.cells))[:80]}
            for each in found.set_aside[:20]
        ],
        "columns": {
            column.name: {"kind": column.kind, "filled": sum(map(column.values.__contains__, column.cells))}
            for column in found.columns[:200]
        },
    }


def locate(
    path: str | os.PathLike[str],
    sheet: str | int | None = None,
    *,
    dayfirst: bool | None = None,
    decimal: str | None = None,
) -> Located:
    """Find the table that `read_table` returns for the same arguments. `locate(**df.attrs["source"])` is `df`'s."""
    if decimal not in (None, ".", ","):
        raise TableError(f"decimal is '.' or ',', not {decimal!r}.")
    try:
        grid, decoded = _read_grid(Path(path), sheet)
    except TableError as error:
        raise TableError(f"{path}: {error}") from None
    except UnicodeDecodeError:
        raise TableError(f"{path}: {NOT_UTF8}") from None
    except RecursionError:
        raise TableError(f"{path}: nested too deeply to be a table.") from None

    columns = read_columns(grid, dayfirst, decimal)
    separator = grid.separator or "\x1f" * (
        Path(path).suffix.lower() not in (*WORKBOOKS, *JSON_LINES, ".json", ".html", ".htm")
    )
    return Located(
        columns,
        grid.rows,
        grid.positions,
        grid.header_rows,
        grid.set_aside,
        grid.sheet,
        separator,
        decoded.encoding,
        decoded.bom,
    )


def _read_grid(path: Path, sheet: str | int | None) -> tuple[Grid, Decoded]:
    suffix = path.suffix.lower()
    if path.stat().st_size > MAX_BYTES:
        raise TableError(f"over {MAX_BYTES // 1_000_000} MB. Read it in parts: pd.read_csv(path, chunksize=100_000).")
    if suffix in OTHER_SPREADSHEETS:
        raise TableError(f"{suffix} files cannot be read. Save it as .xlsx or CSV.")
    if suffix in WORKBOOKS:
        return workbook_grid(path, sheet), Decoded("", "", b"")
    decoded = decode(path.read_bytes())
    text = decoded.text
    if suffix == ".json" or suffix in JSON_LINES:
        return records_grid(parse_json(text, lines=suffix != ".json"), sheet), decoded
    if suffix in (".html", ".htm"):
        return page_grid(text), decoded
    grid = find_table(*delimited_rows(text))
    if not grid.names:
        raise TableError("the file is empty.")
    return grid, decoded
