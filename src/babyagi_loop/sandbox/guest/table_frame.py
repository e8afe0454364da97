"""The DataFrame that `read_table` returns. Importing this module imports pandas."""

from collections.abc import Sequence
from typing import Any, NoReturn

import pandas as pd
from pandas.api.typing import DataFrameGroupBy

from .table_columns import Column
from .table_layout import TableError


class _Refusing:
    """A cell that can be shown and saved, but answers arithmetic and ordering with the reason why it cannot."""

    reason: str

    def _refuse(self, *_: object) -> NoReturn:
        raise TableError(self.reason)

    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __truediv__ = __rtruediv__ = _refuse
    __lt__ = __le__ = __gt__ = __ge__ = __float__ = __int__ = __round__ = _refuse


class Stray(_Refusing, str):
    """A word in a column of numbers."""


class Ambiguous(_Refusing):
    """A cell with two readings. It is not text, so that nothing can parse it by a guess."""

    def __init__(self, text: str, reason: str) -> None:
        self.text, self.reason = text, reason

    def __repr__(self) -> str:
        return self.text

    def __hash__(self) -> int:
        return hash(self.text)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Ambiguous) and str(other)[:1].isdigit():
            self._refuse()
        return self.text == str(other)

    def __getitem__(self, part: slice) -> NoReturn:
        self._refuse()

    __iter__ = None  # With __getitem__ alone, pandas would take a cell for a sequence.

    def __getattr__(self, name: str) -> Any:
        if name in ("startswith", "endswith", "split", "replace", "strip", "year", "month", "day", "strftime"):
            self._refuse()
        raise AttributeError(name)


def _fold(name: str) -> str:
    return "".join(name.replace("_", " ").casefold().split())


def _resolve(columns: Any, key: Any) -> Any:
    """The one column that `key` names, letter case, spaces and underscores aside; else `key` as it is."""
    if isinstance(key, list):
        return [_resolve(columns, each) for each in key]
    if not isinstance(key, str) or key in columns:
        return key
    matches = [name for name in columns if isinstance(name, str) and _fold(name) == _fold(key)]
    return matches[0] if len(matches) == 1 else key


class _Groups(DataFrameGroupBy):  # type: ignore[misc]
    def __getitem__(self, key: Any) -> Any:
        return super().__getitem__(_resolve(self.obj.columns, key))


class Table(pd.DataFrame):  # type: ignore[misc]
    """A DataFrame that forgives the spelling of column names, and refuses to hand out an ambiguous column."""

    @property
    def _constructor(self) -> type["Table"]:
        return Table

    def __getitem__(self, key: Any) -> Any:
        found = super().__getitem__(_resolve(self.columns, key))
        if isinstance(key, str) and found.ndim == 1 and found.dtype == object:
            first = next((cell for cell in found.array if cell is not None), None)
            if isinstance(first, Ambiguous):
                raise TableError(first.reason)
        return found

    def __setitem__(self, key: Any, value: Any) -> None:
        super().__setitem__(_resolve(self.columns, key), value)

    def groupby(self, by: Any = None, *args: Any, **options: Any) -> Any:
        groups = super().groupby(_resolve(self.columns, by), *args, **options)
        groups.__class__ = _Groups
        return groups

    def sort_values(self, by: Any, **options: Any) -> Any:
        return super().sort_values(_resolve(self.columns, by), **options)

    def _get_cleaned_column_resolvers(self) -> Any:
        # `query` looks up every column through this, also those it does not use.
        return pd.DataFrame(self)._get_cleaned_column_resolvers()

    def to_json(self, *args: Any, **options: Any) -> Any:
        # pandas would write an object's attributes.
        plain = pd.DataFrame(self)
        for index, dtype in enumerate(plain.dtypes):
            if pd.api.types.is_object_dtype(dtype):
                cells = [str(cell) if isinstance(cell, Ambiguous) else cell for cell in plain.iloc[:, index]]
                plain.isetitem(index, pd.Series(cells, index=plain.index, dtype=object))
        return plain.to_json(*args, **options)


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
