"""The DataFrame that `read_table` returns. Importing this module imports pandas."""

from typing import Any

import pandas as pd
from pandas.api.typing import DataFrameGroupBy

from .layout import TableError
from .unsure import Ambiguous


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
