"""Makes the DataFrame from typed columns. Importing this module imports pandas."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from .columns import Column
from .frame import Table
from .unsure import Ambiguous, Stray


def build(columns: Sequence[Column]) -> Table:
    return Table({column.name: _series(column) for column in columns})


def _series(column: Column) -> Any:
    values = column.values
    dtype = {"int": "int64", "float": "float64", "bool": "bool", "nested": "object", "empty": "object"}.get(column.kind)
    if column.doubt:
        values, dtype = {cell: Ambiguous(cell, column.doubt) for cell in set(column.cells) if cell}, "object"
    elif column.strays and column.kind == "date":
        values = {**values, **{cell: cell for cell in column.strays}}
    elif column.strays:
        values, dtype = {**values, **{cell: _stray(column.name, cell) for cell in column.strays}}, "object"
    cells = list(map(values.get, column.cells))
    if dtype in ("int64", "bool") and None in cells:
        dtype = "Int64" if dtype == "int64" else "boolean"
    return pd.Series(cells, dtype=dtype or "str")


def _stray(name: str, text: str) -> Stray:
    cell = Stray(text)
    cell.reason = (
        f"Column {name!r} has {text!r} among its numbers. "
        f"To skip such cells: df[{name!r}] = pd.to_numeric(df[{name!r}], errors='coerce')"
    )
    return cell
