"""Reads a large delimited file in one pass, with the result that reading it row by row would give.

Pandas parses the blocks. The first and last rows, and every row that departs from the records' pattern, are set side
by side with one made-up record for each run between them, which holds the run's sums. This short outline goes through
the same search for tables and totals as a small file.
"""

import csv
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import compress, islice
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from ..encoding import decode
from .blocks import Block, blocks_of
from .cells import Typed
from .collectors import Collector, quickest_collector
from .columns import Column, read_columns
from .decisions import decisions_of
from .delimited import NO_SEPARATOR, find_separator
from .grid import Choices, Grid, Row, SetAside, TableError
from .headers import SAMPLE_ROWS, cell_at
from .layout import choose, find_tables
from .records import LONG, Condensed, settled_pattern
from .sources import Source

_HEAD_ROWS = 2 * SAMPLE_ROWS
_SAMPLE_BYTES = 262_144
_MAX_OUTLINE = 1_000_000
_MARGIN = 3


class Irregular(TableError):
    """The file must be read row by row."""


@dataclass(frozen=True)
class Scanned:
    arrays: dict[str, Any]
    rows: int
    decisions: dict[str, Any]


class Scanner:
    def __init__(self, path: Path, choices: Choices) -> None:
        self.path, self.choices = path, choices
        self._misjudged: set[int] = set()
        with path.open("rb") as file:
            self._start(file.read(_SAMPLE_BYTES))

    def _start(self, sample: bytes) -> None:
        """Finds the encoding from the sample, and the table from the first rows."""
        decoded = decode(sample, whole=False)
        self.encoding, self.bom = decoded.encoding, decoded.bom
        with self._open() as file:
            self.separator, self._declaration = find_separator(file.read(_SAMPLE_BYTES))
        with self._open() as file:
            self.head = self._read_head(file)
        grids = find_tables(self.head, self.separator, whole=False, totals=self.choices.totals)
        if not grids or len(grids[-1].rows) < SAMPLE_ROWS or not self.separator.isascii():
            raise Irregular("its first rows are not the start of one long table.")
        self.grid = grids[-1]
        body = sorted({*self.grid.rows, *(each.row for each in self.grid.set_aside if each.row > self.grid.rows[0])})
        self.pattern = settled_pattern([self.head[number] for number in body], body)
        self.columns = read_columns(replace(self.grid, unsure=()), self.choices)
        records = [self.head[number] for number in self.grid.rows]
        fitting = list(compress(records, self.pattern.fitting(records)))
        self._template = max(fitting or records[-1:], key=lambda row: -row.count(""))

    @contextmanager
    def _open(self) -> Iterator[TextIO]:
        with self.path.open(encoding=self.encoding, newline="") as file:
            file.read(len(self.bom.decode(self.encoding)))
            yield file

    def _read_head(self, file: TextIO) -> list[Row]:
        file.read(self._declaration)
        reader = csv.reader(iter(file.readline, ""), delimiter=self.separator or NO_SEPARATOR, skipinitialspace=True)
        return [tuple(map(str.strip, row)) for row in islice(reader, _HEAD_ROWS)]

    def scan(self, names: Collection[str], compact: Collection[str] = ()) -> Scanned:
        """The named columns. Text in those of `compact` comes as categories."""
        try:
            scanned = self._scan(names, compact)
        except UnicodeDecodeError as error:
            # The start of the file had no letter that shows its encoding.
            before = self.encoding
            self._start(self.bom + error.object[error.object.rfind(b"\n", 0, error.start) + 1 :][:_SAMPLE_BYTES])
            if before == self.encoding:
                raise
            scanned = self._scan(names, compact)
        return scanned or self.scan(names, compact)

    def _collectors(self, names: Collection[str]) -> list[Collector]:
        columns = dict(zip(self.grid.positions, self.columns, strict=True))
        header = self.head[self.grid.header_rows[-1]] if self.grid.header_rows else ()
        collectors = []
        for index in range(max(self.pattern.width, max(columns) + 1)):
            column = columns.get(index, Column("", "empty", ()))
            kind = Collector if index in self._misjudged else quickest_collector(column)
            collectors.append(kind(index, column, self.pattern, cell_at(header, index), column.name in names))
        return collectors

    def _scan(self, names: Collection[str], compact: Collection[str]) -> Scanned | None:
        """Returns None if a column was not what its first cells promised. The next try then takes it as any other."""
        collectors = self._collectors(names)
        outline, origins, size = list(self.head), list(range(len(self.head))), len(self.head)
        for each in collectors:
            each.add(np.array([cell_at(row, each.index) for row in self.head], object), 0)
        with self._open() as file:
            self._read_head(file)
            for block in blocks_of(file, self.separator or NO_SEPARATOR, [each.form for each in collectors]):
                for place, row in self._outline(block, collectors, size):
                    outline.append(row)
                    origins.append(size + place)
                size += block.size
                if len(outline) > _MAX_OUTLINE:
                    raise Irregular(f"over {_MAX_OUTLINE // 4:,} of its rows are unlike its first ones.")
        grids = find_tables(outline, self.separator, totals=self.choices.totals)
        grid = choose(grids, self.choices.table)
        if (grid.names, grid.header_rows) != (self.grid.names, self.grid.header_rows) or size < 2 * LONG:
            raise Irregular("it holds several tables, or cells in columns that have no name.")
        left_out = sorted(set(range(len(outline))).difference(grid.rows))
        if any(type(outline[place]) is Condensed for place in left_out):
            raise Irregular("it holds several long tables.")
        dropped = [origins[place] for place in left_out]
        if wrong := {each.index for each in collectors if each.keep and not each.holds(dropped)}:
            self._misjudged |= wrong
            return None
        source = Source(grids, self.separator, self.encoding, self.bom)
        grid = replace(grid, set_aside=_moved(grid.set_aside, origins), unsure=_moved(grid.unsure, origins))
        return self._finish(source, grid, [collectors[index] for index in grid.positions], dropped, size, compact)

    def _outline(self, block: Block, collectors: Sequence[Collector], offset: int) -> Iterator[tuple[int, Row]]:
        """The rows of a block that must be looked at, with their neighbours, and a record for each run between."""
        alarming = np.zeros(block.size, bool)
        alarming[block.uneven] = True
        for each, cells in zip(collectors, block.columns, strict=True):
            alarming |= each.add(cells, offset)
            if each.index not in self.grid.positions:
                alarming |= each.filled
        if len(self.pattern.keys) < 2:
            alarming |= sum(each.filled.astype(int) for each in collectors) < min(2, len(self.pattern.kinds))
        near = np.flatnonzero(alarming)[:, None] + np.array([-1, 0, 1])
        shown = np.unique(np.clip([0, *near.ravel(), *range(block.size - _MARGIN, block.size)], 0, block.size - 1))
        cuts = np.union1d(shown, shown[:-1] + 1)
        sums = {c.index: np.add.reduceat(c.figures, cuts, dtype=float) for c in collectors if c.figures is not None}
        is_shown = set(shown.tolist())
        for part, place in enumerate(cuts.tolist()):
            if place in is_shown:
                yield place, block.row(place)
                continue
            cells = (Typed.of(float(sums[i][part])) if i in sums else cell for i, cell in enumerate(self._template))
            record = Condensed(cells)
            record.records = int(cuts[part + 1]) - place
            yield place, record

    def _finish(
        self,
        source: Source,
        grid: Grid,
        collectors: Sequence[Collector],
        dropped: Sequence[int],
        size: int,
        compact: Collection[str],
    ) -> Scanned:
        counts = [each.counts(dropped) for each in collectors]
        columns = read_columns(replace(grid, columns=[list(each) for each in counts]), self.choices, counts)
        pairs = zip(collectors, columns, strict=True)
        arrays = {c.name: each.array(c, dropped, c.name in compact) for each, c in pairs if each.keep}
        rows = size - len(dropped)
        filled = {each.head.name: each.count for each in collectors if each.keep}
        return Scanned(arrays, rows, decisions_of(source, grid, columns, rows, filled))


def _moved(rows: Sequence[SetAside], origins: Sequence[int]) -> tuple[SetAside, ...]:
    return tuple(replace(each, row=origins[each.row]) for each in rows)
