"""`read_table`: a user's table, however it was saved, as a clean DataFrame."""

import os
from pathlib import Path
from typing import Any

from .columns import read_columns
from .layout import Grid, TableError, find_table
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
    if decimal not in (None, ".", ","):
        raise TableError(f"decimal is '.' or ',', not {decimal!r}.")
    try:
        grid = _read_grid(Path(path), sheet)
    except TableError as error:
        raise TableError(f"{path}: {error}") from None
    except UnicodeDecodeError:
        raise TableError(f"{path}: {NOT_UTF8}") from None
    except RecursionError:
        raise TableError(f"{path}: nested too deeply to be a table.") from None

    from .building import build

    return build(read_columns(grid, dayfirst, decimal))


def _read_grid(path: Path, sheet: str | int | None) -> Grid:
    suffix = path.suffix.lower()
    if path.stat().st_size > MAX_BYTES:
        raise TableError(f"over {MAX_BYTES // 1_000_000} MB. Read it in parts: pd.read_csv(path, chunksize=100_000).")
    if suffix in OTHER_SPREADSHEETS:
        raise TableError(f"{suffix} files cannot be read. Save it as .xlsx or CSV.")
    if suffix in WORKBOOKS:
        return workbook_grid(path, sheet)
    text = path.read_bytes().decode("utf-8-sig")
    if suffix == ".json" or suffix in JSON_LINES:
        return records_grid(parse_json(text, lines=suffix != ".json"), sheet)
    if suffix in (".html", ".htm"):
        return page_grid(text)
    grid = find_table(*delimited_rows(text))
    if not grid.names:
        raise TableError("the file is empty.")
    return grid
