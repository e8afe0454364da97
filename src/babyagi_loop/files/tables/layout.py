"""Finds the tables among a file's rows, and picks the one that is meant."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby, pairwise
from operator import attrgetter, itemgetter

from .cells import kind_of
from .grid import Grid, Reason, Row, SetAside, TableError, check_size
from .headers import (
    SAMPLE_ROWS,
    cell_at,
    filled,
    find_header,
    header_names,
    is_lone,
    is_units,
    table_starts,
    typed_only,
    usual_kinds,
)
from .records import judge

__all__ = [
    "Reason",
    "SetAside",
    "TableError",
    "choose",
    "find_table",
    "find_tables",
    "largest_table",
    "main_table",
]

MAX_TABLES = 200
_RULE = re.compile(r":?[-=_*]{3,}:?|```\w*")


@dataclass
class _Block:
    """The rows of one table, before its records are told from its totals."""

    header: Row
    header_rows: tuple[int, ...]
    body: list[int]
    aside: dict[int, Reason] = field(default_factory=dict)

    @property
    def rows(self) -> list[int]:
        return sorted([*self.aside, *self.header_rows, *self.body])


def find_tables(rows: Sequence[Row], separator: str = "", whole: bool = True, totals: bool | None = None) -> list[Grid]:
    """The tables of different shapes, in order. Cells come stripped. `whole` is false if the file has more rows."""
    parts = [_stacked(part, separator, whole, totals) for part in _side_by_side(rows)]
    if len(parts) > 1 and all(parts) and all(_are_apart(a[0], b[0]) for a, b in pairwise(parts)):
        return [replace(grid, lines=rows) for part in parts for grid in part]
    return _stacked(rows, separator, whole, totals)


def find_table(rows: Sequence[Row], separator: str = "", whole: bool = True) -> Grid:
    return largest_table(find_tables(rows, separator, whole))


def largest_table(grids: Sequence[Grid]) -> Grid:
    """The largest of the tables, or one with no columns if there is none."""
    return choose(grids, max(range(len(grids)), key=lambda n: _rank(grids[n]))) if grids else Grid([], [])


def _rank(grid: Grid) -> tuple[bool, int]:
    return len(grid.rows) > 1 and len(grid.names) > 1, (len(grid.rows) + 1) * len(grid.names) ** 2


def main_table(grids: Sequence[Grid]) -> int | None:
    """The place of the table that is plainly the file's main one, if one is."""
    place = max(range(len(grids)), key=lambda n: _rank(grids[n]))
    (is_table, size), names = _rank(grids[place]), set(grids[place].names)
    for other in (*grids[:place], *grids[place + 1 :]):
        alike = other.has_names and 3 * len(names & set(other.names)) >= 2 * len(names | set(other.names))
        if other.rows and (alike or (_rank(other)[0] == is_table and 2 * _rank(other)[1] > size)):
            return None
    return place


def choose(grids: Sequence[Grid], wanted: int | None) -> Grid:
    """The table at the place `wanted`, or else the main one."""
    place = main_table(grids) if wanted is None else wanted
    if not isinstance(place, int) or not -len(grids) <= place < len(grids):
        cause = f"it holds {len(grids)} different tables" if place is None else f"there is no table {wanted!r}"
        options = "; ".join(f"table={n} has {', '.join(grid.names)[:100]}" for n, grid in enumerate(grids[:12]))
        raise TableError(f"{cause}. Say which, as in read_table(path, table=0): {options}.")
    grid = grids[place]
    if grid.fault:
        raise TableError(grid.fault)
    others = set().union(*(_every_row(other) for other in grids if other is not grid and other.lines is grid.lines))
    if not others:
        return grid
    aside = [SetAside(number, Reason.OTHER_TABLE, grid.lines[number]) for number in others - _every_row(grid)]
    return replace(grid, set_aside=tuple(sorted([*grid.set_aside, *aside], key=attrgetter("row"))))


def _every_row(grid: Grid) -> set[int]:
    return {*grid.rows, *grid.header_rows, *(each.row for each in grid.set_aside)}


def _side_by_side(rows: Sequence[Row]) -> list[list[Row]]:
    """The rows once for each run of columns that empty ones enclose, or nothing if there are not two such runs."""
    used = sorted({index for row in rows[:SAMPLE_ROWS] if not is_lone(row) for index in filled(row)})
    runs = [[index for _, index in run] for _, run in groupby(enumerate(used), lambda pair: pair[1] - pair[0])]
    if not 1 < len(runs) <= 10 or any(len(run) < 2 for run in runs) or len(rows) > 100_000:
        return []
    cuts = [0, *(run[0] for run in runs[1:]), max(map(len, rows))]
    return [[("",) * start + row[start:stop] for row in rows] for start, stop in pairwise(cuts)]


def _are_apart(left: Grid, right: Grid) -> bool:
    """Whether these are two tables, and not one with an empty column for spacing."""
    if not (left.header_rows and right.header_rows and left.rows and right.rows):
        return False
    shorter = min(left.rows, right.rows, key=len)
    uneven = left.rows[-1] != right.rows[-1] and shorter[-1] - shorter[0] == len(shorter) - 1
    labelled = kind_of(right.columns[0][0]) in ("text", "date")
    return left.names == right.names or left.header_rows[-1] != right.header_rows[-1] or (uneven and labelled)


def _stacked(rows: Sequence[Row], separator: str, whole: bool, totals: bool | None) -> list[Grid]:
    numbers = [n for n, row in enumerate(rows) if any(row) and not (row[0][:1] in "-=_*:`" and _is_rule(row))]
    if not numbers:
        return []
    cuts = [*table_starts(rows, numbers), len(numbers)]
    blocks = [_block(rows, numbers[start:stop]) for start, stop in pairwise(cuts)]
    tables: dict[object, _Block] = {}
    titles: list[int] = []
    for block, following in zip(blocks, [*blocks[1:], None], strict=True):
        if following and _is_preamble(rows, block, following):
            titles += block.rows
            continue
        block.aside |= dict.fromkeys(titles, Reason.TITLE)
        titles = []
        first = tables.setdefault(_folded(block.header) or object(), block)
        if first is not block:
            first.aside |= dict.fromkeys(block.aside, Reason.SECTION)
            first.aside |= dict.fromkeys(block.header_rows, Reason.REPEATED_HEADER)
            first.body += block.body
    if len(tables) > MAX_TABLES:
        raise TableError(f"it holds over {MAX_TABLES} different tables. Split it.")
    return [
        _grid(rows, block, separator, whole or block.body[-1:] != numbers[-1:], totals) for block in tables.values()
    ]


def _is_rule(row: Row) -> bool:
    return all(_RULE.fullmatch(cell) for cell in row if cell)


def _folded(header: Row) -> tuple[tuple[int, str], ...]:
    return tuple((index, " ".join(header[index].casefold().lstrip("\ufeff").split())) for index in filled(header))


def _block(rows: Sequence[Row], numbers: Sequence[int]) -> _Block:
    start, places = find_header(rows, numbers)
    header_rows = tuple(numbers[place] for place in places)
    lines = [rows[number] for number in header_rows]
    aside = dict.fromkeys(numbers[: places[0] if places else start], Reason.TITLE)
    body = list(numbers[start:])
    typed = typed_only(usual_kinds([rows[n] for n in body[:SAMPLE_ROWS] if rows[n] not in lines]))
    if lines and (typed or len(lines[-1]) > 1):
        # Files that were joined end to end repeat the header, each with the byte order mark that it began with.
        lines += [("\ufeff" + line[0], *line[1:]) for line in lines]
        aside |= {number: Reason.REPEATED_HEADER for number in body if rows[number] in lines}
    if lines and body and len(lines[-1]) > 1 and is_units(rows[body[0]], typed):
        aside[body[0]] = Reason.UNITS
    header = header_names(lines[: len(header_rows)])
    return _Block(header, header_rows, [number for number in body if number not in aside], aside)


def _is_preamble(rows: Sequence[Row], block: _Block, following: _Block) -> bool:
    """Whether these rows are facts about the table that follows, such as "Account,123", and no table themselves."""
    lines = [rows[number] for number in block.rows if not is_lone(rows[number])]
    if len(lines) > 30 or (block.header and _folded(block.header) == _folded(following.header)):
        return False
    if len(lines) <= (1 if block.header else 2) or 2 * sum(row[filled(row)[0]].endswith(":") for row in lines) > len(
        lines
    ):
        return True
    narrow = 2 * sum(len(filled(row)) == 2 for row in lines) > len(lines)
    values = {kind_of(row[filled(row)[1]]) for row in lines[bool(block.header) :]} - {"missing"}
    is_wider = len(filled(following.header)) > 2
    return narrow and is_wider and (len(values) > 1 or len(lines) < 3 or not block.header)


def _grid(rows: Sequence[Row], block: _Block, separator: str, whole: bool, totals: bool | None) -> Grid:
    titles = [rows[number] for number, reason in block.aside.items() if reason == Reason.TITLE]
    verdicts = judge([rows[number] for number in block.body], block.body, titles, whole)
    aside, unsure = dict(block.aside), []
    for place, verdict in sorted(verdicts.items()):
        number = block.body[place]
        if totals is False and (verdict.reason in (Reason.TOTAL, Reason.BALANCE) or not verdict.sure):
            continue
        if verdict.sure or totals:
            aside[number] = verdict.reason
        else:
            unsure.append(SetAside(number, verdict.reason, rows[number]))
    numbers = [number for number in block.body if number not in aside]
    names, columns, positions = _by_column(block.header, [rows[number] for number in numbers], bool(separator))
    grid = Grid(names, columns, separator, numbers, positions, block.header_rows)
    return replace(
        grid,
        set_aside=tuple(SetAside(number, aside[number], rows[number]) for number in sorted(aside)),
        unsure=tuple(unsure),
        lines=rows,
        fault=_overflow(rows, numbers, len(block.header), separator) if separator and block.header else "",
    )


def _overflow(rows: Sequence[Row], numbers: Sequence[int], width: int, separator: str) -> str:
    """Names a record with more cells than the header, unless they are words at its end that can shift no value."""
    wide = [number for number in numbers if len(rows[number]) > width and any(rows[number][width:])]
    kinds = usual_kinds([rows[number][:width] for number in numbers[:SAMPLE_ROWS]], share=0) if wide else {}
    typed = typed_only(kinds)
    is_even = len({len(rows[number]) for number in numbers}) == 1 and len(numbers) > 1 if wide else False
    for number in wide:
        row = rows[number]
        in_place = all(kind_of(row[index]) in (kind, "missing") for index, kind in kinds.items())
        words = all(kind_of(cell) in ("text", "missing") for cell in row[width:])
        if not (in_place and words and typed and (max(typed) >= width - 2 or (is_even and max(typed) > 0))):
            return (
                f"row {number + 1} has {len(row)} cells but the header has {width}: {separator.join(row)[:80]!r}. "
                f"Put quotes around cells that contain {separator!r}, or name every column."
            )
    return ""


def _by_column(header: Row, body: Sequence[Row], delimited: bool) -> tuple[list[str], list[list[str]], list[int]]:
    """Names, cells and positions. With no header an empty column stays, so that the next file has the same names."""
    width = max(len(header), max(map(len, body), default=0))
    check_size(len(body), width)
    if min(map(len, body), default=width) < width:
        body = [row + ("",) * (width - len(row)) for row in body]
    every = [list(map(itemgetter(index), body)) for index in range(width)]
    positions = [index for index in range(width) if cell_at(header, index) or any(every[index])]
    if not header and positions:
        positions = list(range(width) if delimited else range(positions[0], positions[-1] + 1))
    names: dict[str, None] = {}
    repeats: Counter[str] = Counter()
    for index in positions:
        name = base = " ".join(cell_at(header, index).split()) or f"column{len(names) + 1}"
        while name in names:
            repeats[base] += 1
            name = f"{base}_{repeats[base] + 1}"
        names[name] = None
    return list(names), [every[index] for index in positions], positions
