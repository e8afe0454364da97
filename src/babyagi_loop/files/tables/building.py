"""Makes the DataFrame from typed columns. Importing this module imports pandas."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from .columns import Column
from .frame import Table
from .unsure import Ambiguous, Quantity, Stray


def build(columns: Sequence[Column]) -> Table:
    return Table({column.name: series_of(column) for column in columns})


def series_of(column: Column) -> Any:
    values = column.values
    dtype = {"int": "int64", "float": "float64", "bool": "bool", "nested": "object", "empty": "object"}.get(column.kind)
    if column.doubt:
        values, dtype = {cell: Ambiguous(cell, column.doubt) for cell in set(column.cells) if cell}, "object"
    elif column.strays:
        values, dtype = {**values, **{cell: _stray(column, cell) for cell in column.strays}}, "object"
    elif column.orders:
        values, dtype = _quantities(column), "object"
    cells = list(map(values.get, column.cells))
    if dtype in ("int64", "bool") and None in cells:
        dtype = "Int64" if dtype == "int64" else "boolean"
    return pd.Series(cells, dtype=dtype or "str")


def _stray(column: Column, text: str) -> Stray:
    name, cell = column.name, Stray(text)
    kinds, cure = "numbers", f"pd.to_numeric(df[{name!r}], errors='coerce')"
    if column.kind == "date":
        kinds, cure = "dates", f"pd.to_datetime(df[{name!r}], format='ISO8601', errors='coerce')"
    cell.reason = f"Column {name!r} has {text!r} among its {kinds}. To skip such cells: df[{name!r}] = {cure}"
    return cell


def _quantities(column: Column) -> dict[str, Quantity]:
    name, examples = (
        column.name,
        ", ".join(map(repr, list({unit: cell for cell, (unit, _) in column.orders.items()}.values())[:3])),
    )
    reason = (
        f"Column {name!r} is text, such as {examples}. Mind its units, and take the numbers out first: "
        f"df[{name!r}].str.extract(r'(-?[\\d.]+)')[0].astype(float)"
    )
    cells = {}
    for text, value in column.values.items():
        cell = cells[text] = Quantity(value)
        cell.order, cell.reason = column.orders.get(text, ("\uffff", 0)), reason
    return cells
