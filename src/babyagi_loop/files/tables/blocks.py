"""Cuts a large delimited file into blocks of rows, which pandas parses. Importing this module imports pandas."""

import io
from collections.abc import Iterator, Sequence
from functools import cached_property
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
_NEWLINE, _RETURN, _QUOTE, _SPACE, _PLUS, _ZERO = b'\n\r" +0'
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
        self._are_bare = False
        self._lines = self._line_ends()
        if self._lines is None or not self._parse(forms):
            self._rows = split_rows(text, separator)
            self.uneven = [place for place, row in enumerate(self._rows) if len(row) != width]
            padded = zip_longest(*self._rows, ("",) * width, fillvalue="")
            self.columns: list[Any] = [np.array(cells[:-1], object) for cells in padded][:width]
        self.size = len(self.columns[0])

    def _line_ends(self) -> Any:
        """The offset of each row's end. None if the rows cannot all have the table's width.

        Without quotes it is enough to count the separators, since pandas refuses a row with too many.
        """
        if b'"' in self._data:
            return None if self._ends is None else self._ends[:, -1]
        data, separator = self._bytes, ord(self._separator)
        lines = np.flatnonzero(marks := data == _NEWLINE)
        marks |= data == separator
        if np.count_nonzero(marks) != len(lines) * self._width:
            return None
        marks[:-1] &= data[1:] <= _ZERO
        starts = np.append(0, np.flatnonzero(marks[:-1]) + 1)
        starts = starts[~np.isin(data[starts], (separator, _NEWLINE, _RETURN))]
        self._are_bare = not _any_odd(data, starts, True)
        return lines

    @cached_property
    def _ends(self) -> Any:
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
        if frame.shape != (len(self._lines), self._width):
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
        if not (numbers.min() > -1e15 and numbers.max() < 1e15):
            return False
        if self._are_bare:
            return True
        starts = self._ends[:, index - 1] + 1 if index else np.append(0, self._ends[:-1, -1] + 1)
        first = self._bytes.take(starts)
        for mark in (_SPACE, _QUOTE) if first.min() <= _QUOTE else ():
            first = self._bytes.take(starts := starts + (first == mark))
        return not _any_odd(self._bytes, starts, ~values.isna())

    def row(self, place: int) -> Row:
        if self._rows:
            return self._rows[place]
        start = self._lines[place - 1] + 1 if place else 0
        return split_rows(self._data[start : self._lines[place] + 1].decode(), self._separator)[0]


def _any_odd(data: Any, starts: Any, filled: Any) -> bool:
    """Whether a cell starts with a plus, with a zero before a digit, or with a space though it is filled."""
    first = data.take(starts)
    after_zero = data.take(starts[first == _ZERO] + 1)
    return bool(((first == _PLUS) | (first <= _SPACE) & filled).any() or (after_zero - _ZERO < 10).any())
