"""Reads large delimited files. One that may not fit in memory gives up only the columns that are asked for."""

from collections.abc import Callable, Collection, Iterator, Sequence
from copy import copy
from pathlib import Path
from typing import Any

import pandas as pd

from .frame import Table
from .grid import Choices, TableError, naming_errors
from .scanning import Scanner
from .sources import MAX_BYTES

HUGE_BYTES = 400_000_000
Record = Callable[[Any, dict[str, Any]], None]
"""Is given a table and what was decided about it."""

_IN_PARTS = "Read it in parts: pd.read_csv(path, chunksize=100_000)."


def read_large(path: Path, choices: Choices, record: Record) -> Any:
    """Returns None if the file must be read row by row, which then also names any fault in it."""
    size = path.stat().st_size
    try:
        scanner = Scanner(path, choices)
        if size > HUGE_BYTES:
            return HugeTable(scanner, record)
        scanned = scanner.scan(scanner.grid.names)
    except TableError as error:
        if size > MAX_BYTES:
            raise TableError(f"over {MAX_BYTES // 1_000_000} MB, and {error} {_IN_PARTS}") from None
        return None
    frame = _frame(scanned.arrays)
    record(frame, scanned.decisions)
    return frame


def _frame(arrays: dict[str, Any]) -> Table:
    # Without the dtype, pandas would turn the objects that refuse arithmetic into plain text.
    series = {
        name: pd.Series(a, dtype=object if str(a.dtype) == "object" else None, copy=False) for name, a in arrays.items()
    }
    return Table(series, copy=False)


class HugeTable:
    """Stands for a DataFrame too large to hold. Taking columns reads them, and gives ordinary pandas objects."""

    def __init__(self, scanner: Scanner, record: Record) -> None:
        self.attrs: dict[str, Any] = {}
        self._scanner, self._record = scanner, record
        self._names = Table(columns=scanner.grid.names)
        self._added: dict[str, Any] = {}
        self._sizes: list[int] = []
        self._mask: Any = None

    @property
    def columns(self) -> Any:
        return self._names.columns

    @property
    def shape(self) -> tuple[int, int]:
        return len(self), len(self.columns)

    def __len__(self) -> int:
        if not self._sizes:
            self._load([])
        return self._sizes[0] if self._mask is None else int(self._mask.sum())

    def __iter__(self) -> Iterator[str]:
        yield from self.columns

    def __repr__(self) -> str:
        return f"<a table too large to show, with columns {', '.join(self.columns)}>"

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, str | list):
            return self._load([key] if isinstance(key, str) else key)[key]
        if not (isinstance(key, pd.Series) and pd.api.types.is_bool_dtype(key)):
            raise self._too_large("this way of taking rows")
        chosen = copy(self)
        chosen._names, chosen._added = self._names.copy(), dict(self._added)
        chosen._mask = key.fillna(False).to_numpy(bool, copy=True)
        if self._mask is not None:
            chosen._mask, within = self._mask.copy(), chosen._mask
            chosen._mask[self._mask] = within
        return chosen

    def __setitem__(self, name: str, values: Any) -> None:
        self._names[name] = []
        self._added[self._resolve([name])[0]] = values

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if name in self.columns:
            return self[name]
        raise self._too_large(name)

    def groupby(self, by: str | Sequence[str], **options: Any) -> "_HugeGroups":
        return _HugeGroups(self, by, options)

    def _too_large(self, what: str) -> TableError:
        example = ", ".join(map(repr, self.columns[:2]))
        return TableError(
            f"{self._scanner.path} is too large for {what}. Take only the columns that you need first, "
            f"as in df = read_table(path)[[{example}]]."
        )

    def _resolve(self, names: Sequence[str]) -> list[str]:
        return list(dict.fromkeys(self._names[list(names)].columns))

    def _load(self, names: Sequence[str], compact: Collection[str] = ()) -> Table:
        names = self._resolve(names)
        stored = [name for name in names if name not in self._added]
        frame = Table()
        if stored or not self._sizes:
            with naming_errors(self._scanner.path):
                scanned = self._scanner.scan(stored, self._resolve(list(compact)))
            self._sizes[:] = [scanned.rows]
            self._record(self, scanned.decisions)
            frame = _frame(scanned.arrays)
        if not stored:
            frame = Table(index=pd.RangeIndex(self._sizes[0]))
        if self._mask is not None:
            frame = frame[self._mask]
        for name in self._added.keys() & set(names):
            frame[name] = self._added[name]
        return frame


class _HugeGroups:
    def __init__(self, table: HugeTable, by: Any, options: dict[str, Any]) -> None:
        self._table, self._by, self._options = table, by, options

    def _groups(self, names: Sequence[str]) -> Any:
        keys = [key for key in (self._by if isinstance(self._by, list) else [self._by]) if isinstance(key, str)]
        return self._table._load([*keys, *names], set(keys) - set(names)).groupby(self._by, **self._options)

    def __getitem__(self, key: str | list[str]) -> Any:
        return self._groups([key] if isinstance(key, str) else key)[key]

    def size(self) -> Any:
        return self._groups([]).size()

    def agg(self, functions: dict[str, Any] | None = None, **named: tuple[str, Any]) -> Any:
        if functions is not None and not isinstance(functions, dict):
            raise self._table._too_large("grouping all columns")
        return self._groups([*(functions or ()), *(name for name, _ in named.values())]).agg(functions, **named)

    def __getattr__(self, name: str) -> Any:
        if name in self._table.columns:
            return self[name]
        raise self._table._too_large("grouping all columns")
