"""Cuts a large delimited file into blocks of rows, which pandas parses. Importing this module imports pandas."""

import io
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import Any, Literal, TextIO

import numpy as np
import pandas as pd

from .cells import MISSING
from .delimited import split_rows
from .grid import Row, TableError

Form = Literal["number", "category", "object"]
"""How pandas is to deliver a column."""

BLOCK_CHARACTERS = 8_000_000
_MAX_CELL_LINES = 1000
_NEWLINE, _QUOTE, _SPACE, _PLUS, _ZERO = b'\n" +0'
_MISSING_NUMBERS = sorted({form for cell in MISSING for form in (cell, cell.upper(), cell.title())})


def blocks_of(file: TextIO, separator: str, forms: Sequence[Form]) -> Iterator["Block"]:
    while text := file.read(BLOCK_CHARACTERS):
        text += file.readline()
        quotes = text.count('"') if '"' in text else 0
        more: list[str] = []
        while quotes % 2 and len(more) < _MAX_CELL_LINES and (line := file.readline()):
            quotes += line.count('"')
            more.append(line)
        yield Block("".join([text, *more]), separator, forms)


class Block:
    """Some rows. Each of `columns` has the form that was asked for where it can, and is else an array of text."""

    def __init__(self, text: str, separator: str, forms: Sequence[Form]) -> None:
        if "\0" in text:
            raise TableError("it has NUL bytes, so it is not text.")
        width = len(forms)
        self._separator, self._width = separator, width
        self._data = text.encode() + (b"" if text.endswith("\n") else b"\n")
        self._bytes = np.frombuffer(self._data, np.uint8)
        self._rows: list[Row] = []
        self.uneven: list[int] = []
        self._ends = self._cell_ends()
        if self._ends is None or not self._parse(forms):
            self._rows = split_rows(text, separator)
            self.uneven = [place for place, row in enumerate(self._rows) if len(row) != width]
            padded = zip_longest(*self._rows, ("",) * width, fillvalue="")
            self.columns: list[Any] = [np.array(cells[:-1], object) for cells in padded][:width]
        self.size = len(self.columns[0])

    def _cell_ends(self) -> Any:
        """The offset of each cell's end, by row and column. None unless all rows have the table's width."""
        data = self._bytes
        ends: Any = np.flatnonzero((data == ord(self._separator)) | (data == _NEWLINE))
        if b'"' in self._data:
            ends = ends[np.bitwise_xor.accumulate(data == _QUOTE)[ends] == 0]
        if not len(ends) or len(ends) % self._width or ends[-1] != len(data) - 1:
            return None
        ends = ends.reshape(-1, self._width)
        return ends if (data.take(ends[:, -1]) == _NEWLINE).all() else None

    def _parse(self, forms: Sequence[Form]) -> bool:
        numbers = [index for index, form in enumerate(forms) if form == "number"]
        try:
            frame = pd.read_csv(
                io.BytesIO(self._data),
                sep=self._separator,
                header=None,
                dtype={index: form for index, form in enumerate(forms) if form != "number"},
                na_values=dict.fromkeys(numbers, _MISSING_NUMBERS),
                keep_default_na=False,
                skipinitialspace=True,
                skip_blank_lines=False,
                low_memory=False,
                dtype_backend="numpy_nullable",
            )
        except ValueError:
            return False
        if frame.shape != self._ends.shape:
            return False
        self.columns = [frame[i].to_numpy() if form == "object" else frame[i].array for i, form in enumerate(forms)]
        wrong = [index for index in numbers if not self._is_plain(index)]
        # Pandas also turns categories into numbers or booleans where it can.
        wrong += [
            i
            for i, form in enumerate(forms)
            if form == "category" and self.columns[i].categories.inferred_type != "string"
        ]
        return not wrong or self._parse(["object" if index in wrong else form for index, form in enumerate(forms)])

    def _is_plain(self, index: int) -> bool:
        """Whether pandas read the column as `read_number` would. It also takes 007, +4915112345678 and inf."""
        values = self.columns[index]
        if values.dtype not in ("Int64", "Float64"):
            return False
        numbers = values.to_numpy(values.dtype.type, na_value=0)
        starts = self._ends[:, index - 1] + 1 if index else np.append(0, self._ends[:-1, -1] + 1)
        first = self._bytes.take(starts)
        for mark in (_SPACE, _QUOTE) if first.min() <= _QUOTE else ():
            first = self._bytes.take(starts := starts + (first == mark))
        after_zero = self._bytes.take(starts[first == _ZERO] + 1)
        is_odd = ((first == _PLUS) | (first <= _SPACE) & ~values.isna()).any() or (after_zero - _ZERO < 10).any()
        return not is_odd and numbers.min() > -1e15 and numbers.max() < 1e15

    def row(self, place: int) -> Row:
        if self._rows:
            return self._rows[place]
        start = self._ends[place - 1, -1] + 1 if place else 0
        return split_rows(self._data[start : self._ends[place, -1] + 1].decode(), self._separator)[0]
