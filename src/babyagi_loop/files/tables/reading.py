"""`read_table`: a user's table, however it was saved, as a clean DataFrame."""

import os
import sys
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from .columns import Column, read_columns
from .decisions import decisions_of
from .grid import Choices, Grid, SetAside, TableError, naming_errors
from .layout import choose
from .sources import Source, is_delimited, read_source

__all__ = ["Located", "TableError", "locate", "read_table"]

LARGE_BYTES = 1_000_000
"""Delimited text over this size is read by pandas' parser."""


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
    """Empty for a workbook or a document."""
    bom: bytes


def read_table(
    path: str | os.PathLike[str],
    sheet: str | int | None = None,
    *,
    dayfirst: bool | None = None,
    decimal: str | None = None,
    yearfirst: bool | None = None,
    totals: bool | None = None,
    table: int | None = None,
) -> Any:
    """Read a CSV file, workbook, web page, JSON file or document as a pandas DataFrame, with dates as ISO text.

    The options settle what a file leaves open, and an error names the one that is needed: how to read 01/02/2024,
    1.234 and 26/03/01, whether a row is a total, and which of several tables is meant.
    """
    from .building import build

    choices = Choices(dayfirst, decimal, yearfirst, totals, table)
    with naming_errors(path):
        _check(choices)
        file = Path(path)
        if file.stat().st_size > LARGE_BYTES and is_delimited(file, file.suffix.lower()):
            from .large import read_large

            if (
                large := read_large(file, choices, lambda frame, decided: _record(frame, decided, path, sheet, choices))
            ) is not None:
                return large
        source, grid, columns = _read(file, sheet, choices)
    frame = build(columns)
    filled = dict(zip(frame.columns, map(int, frame.count()), strict=True))
    _record(frame, decisions_of(source, grid, columns, len(frame), filled), path, sheet, choices)
    return frame


def locate(path: str | os.PathLike[str], sheet: str | int | None = None, **options: Any) -> Located:
    """Find the table that `read_table` returns for the same arguments. `locate(**df.attrs["source"])` is `df`'s."""
    choices = Choices(**options)
    with naming_errors(path):
        _check(choices)
        source, grid, columns = _read(Path(path), sheet, choices)
    places = grid.rows, grid.positions, grid.header_rows, grid.set_aside
    return Located(columns, *places, source.sheet, source.separator, source.encoding, source.bom)


def _check(choices: Choices) -> None:
    if choices.decimal not in (None, ".", ","):
        raise TableError(f"decimal is '.' or ',', not {choices.decimal!r}.")


def _read(path: Path, sheet: str | int | None, choices: Choices) -> tuple[Source, Grid, list[Column]]:
    source = read_source(path, path.suffix.lower(), sheet, choices.totals)
    grid = choose(source.grids, choices.table)
    return source, grid, read_columns(grid, choices)


def _record(
    frame: Any, decisions: dict[str, Any], path: str | os.PathLike[str], sheet: object, choices: Choices
) -> None:
    given = {name: value for name, value in asdict(choices).items() if value is not None}
    frame.attrs["source"] = {"path": os.path.abspath(path), "sheet": sheet, "dayfirst": None, "decimal": None} | given
    frame.attrs["decisions"] = decisions
    sys.audit("babyagi.read_table", str(path), decisions)
