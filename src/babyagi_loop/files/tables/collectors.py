"""Gathers the cells of one column of a large file, block by block. Importing this module imports pandas."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from .blocks import Form
from .building import series_of
from .cells import DASHES, MISSING, kind_of
from .columns import BARE_NUMBER, Column, plain_text
from .pattern import Pattern
from .quantities import order_of

_DIGITS = str.maketrans("123456789", "0" * 9)
_MAX_ODD = 10_000
_TIMESTAMP = re.compile(r"0000-00-00[T ]00:00(?::00(?:\.0+)?)?Z?")
_UNTIDY = (" \0", "\t\0", "\n\0", "\r\0", "\0 ", "\0\t", "\0\n", "\0\r", '\0="')


def _mask(distinct: Sequence[str], some: set[str], codes: Any, mark: bool) -> Any:
    """`mark` for each row whose cell is among `some`, and its opposite for the others."""
    if some.isdisjoint(distinct):
        return np.full(len(codes), not mark)
    return np.array([(cell in some) == mark for cell in distinct])[codes]


class Collector:
    """Keeps each distinct cell once and a code for each row, which suits any column.

    The subclasses are quicker for columns of many distinct cells. Each says by `holds` whether its guess was right.
    """

    def __init__(self, index: int, head: Column, pattern: Pattern, title: str, keep: bool) -> None:
        self.index, self.head, self.pattern, self.keep = index, head, pattern, keep
        self.kind = pattern.kinds.get(index, "text")
        self.alarms = {title, "\ufeff" + title} - {""} | (DASHES if index in pattern.keys else set())
        is_repeated = head.kind == "text" and 2 * len(head.values) < len(head.cells)
        self.form: Form = "category" if is_repeated or head.kind == "date" else "object"
        self.pieces: list[Any] = []
        self.codes: dict[str, int] = {}
        self.figures: Any = None
        """The values of the last block, if this is a column of numbers."""
        self.filled: Any = None
        """Which cells of the last block are not empty."""
        self.count = 0
        """How many values the last array had."""
        self._amounts: dict[str, float] = {}

    def add(self, cells: Any, offset: int) -> Any:
        """Takes a block's cells, and returns a mask of those that a record would not have."""
        codes, distinct, alarming = self._inspect(cells)
        if self.keep:
            known = [self.codes.setdefault(cell, len(self.codes)) for cell in distinct]
            self.pieces.append(np.array(known, np.min_scalar_type(len(self.codes))).take(codes))
        return alarming

    def _inspect(self, cells: Any) -> tuple[Any, list[str], Any]:
        codes, found = pd.factorize(cells) if cells.dtype == object else (cells.codes, cells.categories)
        distinct = list(map(str.strip, found.tolist()))
        self.filled = _mask(distinct, {""}, codes, False)
        if self.index in self.pattern.numbers:
            if len(self._amounts) > 2_000_000:
                self._amounts.clear()
            for cell in set(distinct) - self._amounts.keys():
                self._amounts[cell] = self.pattern.figures(("",) * self.index + (cell,)).get(self.index, 0)
            self.figures = np.array(list(map(self._amounts.get, distinct)), float)[codes]
        return codes, distinct, _mask(distinct, self._alarming(distinct), codes, True)

    def _alarming(self, distinct: Sequence[str]) -> set[str]:
        found = self.alarms.intersection(distinct)
        joined = "\0".join(distinct)
        if self.index == 0 and "# " in joined:
            found.update(cell for cell in distinct if cell.startswith("# "))
        if self.kind != "text":
            # Cells that differ only in their digits are of one kind, so one of them is looked at.
            shapes = joined.translate(_DIGITS).split("\0")
            examples = dict(zip(shapes, distinct, strict=True))
            if odd := {shape for shape, cell in examples.items() if self._is_alien(cell)}:
                found.update(c for shape, c in zip(shapes, distinct, strict=True) if shape in odd and self._is_alien(c))
        return found

    def _is_alien(self, cell: str) -> bool:
        return kind_of(cell) not in (self.kind, "missing")

    def holds(self, dropped: Sequence[int]) -> bool:
        return True

    def _joined(self, pieces: list[Any], dropped: Sequence[int]) -> Any:
        """All pieces in one array without the dropped rows. Each piece is freed as soon as it is copied."""
        rows = np.array(dropped, int)
        joined = np.empty(sum(map(len, pieces)) - len(rows), np.result_type(*{piece.dtype for piece in pieces}))
        read = written = 0
        pieces.reverse()
        while pieces:
            piece = pieces.pop()
            gone = rows[rows.searchsorted(read) : rows.searchsorted(read + len(piece))] - read
            joined[written : written + len(piece) - len(gone)] = np.delete(piece, gone) if len(gone) else piece
            read, written = read + len(piece), written + len(piece) - len(gone)
        return joined

    def counts(self, dropped: Sequence[int]) -> Counter[str]:
        """How often each cell occurs in the records, or else in those at the start of the file."""
        if not self.codes:
            return Counter(self.head.cells)
        self._all = self._joined(self.pieces, dropped)
        parts = np.array_split(self._all, len(self._all) // 5_000_000 + 1)
        counts = sum(np.bincount(part, minlength=len(self.codes)) for part in parts)
        self._counts = Counter({cell: n for cell, n in zip(self.codes, np.ravel(counts).tolist(), strict=True) if n})
        return self._counts.copy()

    def array(self, column: Column, dropped: Sequence[int], compact: bool) -> Any:
        """The column's values. With `compact`, text comes as categories."""
        values = series_of(column)
        self.count = sum(map(self._counts.__getitem__, compress(column.cells, values.notna())))
        places = pd.Index(column.cells, dtype=object).get_indexer(list(self.codes))
        if compact and values.dtype == "str":
            categories = pd.Categorical(values)
            return pd.Categorical.from_codes(categories.codes[places][self._all], dtype=categories.dtype)
        return values.array.take(places).take(self._all)


class NumberCollector(Collector):
    """For bare numbers, which pandas has already read."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.form = "number"
        self.masks: list[Any] = []
        self.odd: list[int] = []
        self._dtype = "int64" if self.head.kind == "int" else "float64"

    def add(self, cells: Any, offset: int) -> Any:
        if cells.dtype == object:
            codes, distinct, alarming = self._inspect(cells)
            bare = [BARE_NUMBER.fullmatch(cell) and (self._dtype == "float64" or "." not in cell) for cell in distinct]
            values = np.array([cell if fits else "0" for cell, fits in zip(distinct, bare, strict=True)]).astype(
                self._dtype
            )[codes]
            missing = ~np.array(list(map(bool, bare)))[codes]
            odd = missing & np.array([cell.lower() not in MISSING for cell in distinct])[codes]
        else:
            missing = cells.isna()
            self.figures, self.filled = cells.to_numpy(cells.dtype.type, na_value=0), ~missing
            values, alarming = self.figures.astype(self._dtype, copy=False), missing & (self.index in self.pattern.keys)
            odd = ~missing if self._dtype == "int64" and cells.dtype == "Float64" else missing[:0]
        if self.keep:
            self.odd += (np.flatnonzero(odd)[: max(0, _MAX_ODD - len(self.odd))] + offset).tolist()
            self.pieces.append(values)
            self.masks.append(missing)
        return alarming

    def holds(self, dropped: Sequence[int]) -> bool:
        return len(self.odd) < _MAX_ODD and set(dropped).issuperset(self.odd)

    def array(self, column: Column, dropped: Sequence[int], compact: bool) -> Any:
        values, missing = self._joined(self.pieces, dropped), self._joined(self.masks, dropped)
        self.count = len(missing) - int(np.count_nonzero(missing))
        if column.doubt:
            return series_of(replace(column, cells=np.where(missing, "", values.astype(str)).tolist())).array
        if self._dtype == "int64":
            return pd.arrays.IntegerArray(values, missing) if missing.any() else values
        values[missing] = np.nan
        return values


class TextCollector(Collector):
    """For text that seldom repeats, and ISO timestamps. Both are delivered as they are written."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.form = "object"
        self.sample: list[str] = []
        self.masks: list[Any] = []
        self.odd: list[int] = []

    def add(self, cells: Any, offset: int) -> Any:
        texts = cells.tolist()
        joined = "\0".join(["", *texts, ""])
        if self.head.kind == "date" and self._are_timestamps(joined, cells):
            self.filled, alarming = np.ones(len(cells), bool), np.zeros(len(cells), bool)
        else:
            is_tidy = joined.isascii() and not any(mark.strip("\0")[0] in joined and mark in joined for mark in _UNTIDY)
            texts = texts if is_tidy else list(map(str.strip, texts))
            found = self._alarming(texts)
            alarming = np.array(list(map(found.__contains__, texts))) if found else np.zeros(len(cells), bool)
            if self.keep and not is_tidy:
                cells = np.array(list(map(plain_text, texts)), object)
            self.filled = (
                np.array(list(map(bool, texts))) if "\0\0" in joined or not is_tidy else np.ones(len(cells), bool)
            )
            if self.keep and self.head.kind == "date" and len(self.odd) < _MAX_ODD:
                self.odd += [
                    offset + n
                    for n, cell in enumerate(texts)
                    if cell and not self._are_timestamps(f"\0{cell}\0", np.array([cell]))
                ]
            if self.keep and not self.filled.all():
                cells = np.where(self.filled, cells, np.nan)
        if self.keep:
            self.sample += filter(None, texts[::499][: 100 if len(self.sample) < 20_000 else 0])
            self.pieces.append(cells)
            self.masks.append(self.filled)
        return alarming

    @staticmethod
    def _are_timestamps(joined: str, cells: Any) -> bool:
        shape = cells[0].translate(_DIGITS)
        if _TIMESTAMP.fullmatch(shape) and joined.translate(_DIGITS) == f"\0{shape}" * len(cells) + "\0":
            with suppress(ValueError):
                return bool(cells.astype("S10").astype("datetime64[D]").size)
        return False

    def holds(self, dropped: Sequence[int]) -> bool:
        if self.head.kind == "date":
            return len(self.odd) < _MAX_ODD and set(dropped).issuperset(self.odd)
        present = [cell for cell in self.sample if cell.lower() not in MISSING]
        return 4 * sum(kind_of(cell) != "text" or bool(order_of(cell)) for cell in present) < len(present)

    def array(self, column: Column, dropped: Sequence[int], compact: bool) -> Any:
        self.count = int(np.count_nonzero(self._joined(self.masks, dropped)))
        return pd.array(self._joined(self.pieces, dropped), dtype="str", copy=False)


def quickest_collector(head: Column) -> type[Collector]:
    """The collector that the column's first cells speak for."""
    if head.doubt or head.strays or head.orders or not head.values:
        return Collector
    if head.kind == "int" or (head.kind == "float" and head.flipped is False):
        return NumberCollector if all(map(BARE_NUMBER.fullmatch, head.values)) else Collector
    is_timestamp = head.kind == "date" and all(cell == value and len(cell) > 10 for cell, value in head.values.items())
    is_varied = head.kind == "text" and 10 * len(head.values) > 9 * len(head.cells)
    return TextCollector if is_timestamp or (is_varied and kind_of(next(iter(head.values))) == "text") else Collector
