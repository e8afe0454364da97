"""Finds the table among a file's rows: its header, and which rows are titles, totals or notes."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import pairwise
from operator import itemgetter

from .cells import Formula, kind_of, read_number

Row = tuple[str, ...]

MAX_CELLS = 30_000_000
_SAMPLE_ROWS = 200
_MAX_TITLE_ROWS = 50
_MAX_FOOTER_ROWS = 20
_TOTAL = re.compile(r"(?:grand |sub-?)?totals?:?|(?:sum|summe|gesamt|totaal|totale):?", re.IGNORECASE)
_TOTAL_OF = re.compile(r"(?:grand |sub-?)?totals?\b.*|.* (?:sub)?total:?", re.IGNORECASE)
_NOTE = re.compile(
    r"(?:# |\*+ ?\w|©|(?:sources?|notes?) ?:|(?:generated|exported|printed|created)(?::| on | by | at | from )"
    r"|end of (?:report|file|data)|\(?\d+ (?:rows?|records?)\b|page \d+ of)",
    re.IGNORECASE,
)
_RULE = re.compile(r":?[-=]{3,}:?|```\w*")
_UNIT = re.compile(r"[(\[]\D+[)\]]|[$€£¥%]|°[CF]|[kcm]?[mgl]|m?s|min|h|k?Wh?|pcs|USD|EUR|GBP")


class TableError(ValueError):
    """The file cannot be read as a table. The message names the cause and the cure."""


class Reason(StrEnum):
    """Why a row is not a record."""

    TITLE = "title"
    UNITS = "units"
    REPEATED_HEADER = "repeated header"
    SECTION = "section"
    TOTAL = "total"
    BALANCE = "balance"
    NOTE = "note"
    OTHER_TABLE = "other table"


@dataclass(frozen=True)
class SetAside:
    row: int
    reason: Reason
    cells: Row


@dataclass(frozen=True)
class Grid:
    names: Sequence[str]
    columns: Sequence[Sequence[str]]
    separator: str = ""
    quirks: tuple[str, ...] = ()
    """What was set aside, in words: "a title row"."""
    rows: Sequence[int] = ()
    positions: Sequence[int] = ()
    header_rows: tuple[int, ...] = ()
    set_aside: tuple[SetAside, ...] = ()
    sheet: str | None = None


def find_table(rows: Sequence[Row], separator: str = "", whole: bool = True) -> Grid:
    """Cells come stripped. `whole` is false when these are only the first rows, which have no footer."""
    numbers = [number for number, row in enumerate(rows) if any(row) and not (row[0][:1] in "-=:`" and _is_rule(row))]
    if not numbers:
        return Grid([], [], separator)
    start, has_header = _find_header(rows, numbers[:_SAMPLE_ROWS])
    header = rows[numbers[start]] if has_header else ()
    header_rows = (numbers[start],) * has_header
    filled, first = numbers, numbers[start]
    quirks = ["a title row"] * (start > 0) + ["no header"] * (not has_header)
    numbers = numbers[start + has_header :]
    sample = [rows[number] for number in numbers[:_SAMPLE_ROWS]]
    kinds = _usual_kinds([row for row in sample if row != header])
    if len(header) > 1 or any(kind != "text" for kind in kinds.values()):
        numbers = [number for number in numbers if rows[number] != header]
    count = len(numbers)
    if header and len(kinds) > 1 and numbers and _is_units(rows[numbers[0]], kinds):
        del numbers[0]
    if len(kinds) > 1:
        if whole:
            _drop_footer(rows, numbers, kinds)
        width = max(kinds) + 1
        numbers = [n for n in numbers if (len(rows[n]) >= width and all(rows[n])) or not _is_aside(rows[n], kinds)]
    quirks += ["a total or note row"] * (len(numbers) < count)
    body = [rows[number] for number in numbers]
    if separator and header and max(map(len, body), default=0) > len(header):
        _check_widths(rows, numbers, len(header), separator)
    names, columns, positions = _by_column(header, body)
    set_aside = tuple(
        SetAside(n, Reason.TITLE if n < first else _reason(rows[n], header), rows[n])
        for n in sorted(set(filled).difference(numbers, header_rows))
    )
    return Grid(names, columns, separator, tuple(quirks), numbers, positions, header_rows, set_aside)


def _reason(row: Row, header: Row) -> Reason:
    return Reason.REPEATED_HEADER if row == header else Reason.TOTAL if any(map(read_number, row)) else Reason.NOTE


def _is_rule(row: Row) -> bool:
    return all(_RULE.fullmatch(cell) for cell in row if cell)


def _is_units(row: Row, kinds: dict[int, str]) -> bool:
    return all(
        kind_of(cell) == "missing" or (kinds.get(index, "text") != "text" and _UNIT.fullmatch(cell))
        for index, cell in enumerate(row)
    ) and any(kind != "text" for kind in kinds.values())


def _filled(row: Row) -> list[int]:
    return [index for index, cell in enumerate(row) if cell]


def _usual_kinds(rows: Sequence[Row]) -> dict[int, str]:
    """The commonest kind of cell in each column that at least half of the rows fill."""
    wide = [row for row in rows if len(_filled(row)) > 1 and not row[0].startswith("# ")] or rows
    tallies: dict[int, Counter[str]] = {}
    for row in wide:
        for index in _filled(row):
            tallies.setdefault(index, Counter())[kind_of(row[index])] += 1
    return {
        index: max(("number", "date", "bool", "text"), key=tally.__getitem__)
        for index, tally in sorted(tallies.items())
        if 2 * tally.total() >= len(wide) and tally.total() > tally["missing"]
    }


def _find_header(rows: Sequence[Row], numbers: Sequence[int]) -> tuple[int, bool]:
    """Where in `numbers` the table starts, and whether that row is a header."""
    head = [rows[number] for number in numbers]
    kinds = _usual_kinds(head)
    typed = {index: kind for index, kind in kinds.items() if kind != "text"}
    full = [
        position
        for position, row in enumerate(head[:_MAX_TITLE_ROWS])
        if kinds.keys() <= set(_filled(row)) and not _is_remark(row, len(kinds))
    ]
    if not full:
        return 0, True
    start = full[0]
    for position in full[1:4]:
        row, before = head[position], head[start:position]
        if not typed or row == before[0] or _is_units(row, kinds) or any(kind_of(row[i]) != "text" for i in typed):
            continue
        # Lines such as "Year,2026" fill a narrow table's columns too; a gap parts them from the header.
        gaps = [b > a + 1 for a, b in pairwise(numbers[position - 1 : position + 2])]
        narrow = all(len(_filled(each)) <= 2 for each in before) and (len(before) < 2 or _is_data(before[0], typed))
        # A row of group names above the names. Where records have no text, a second row of text is no record.
        grouped = len(before) == 1 and len(typed) > 1 and (typed == kinds or _repeats(before[0])) and not _repeats(row)
        if (narrow and gaps == [True, False]) or (grouped and not _is_data(before[0], typed)):
            return position, True
    is_data = _is_data(head[start], typed) and not _is_series(head[start], head[start + 1 :], typed)
    # A header with a blank name is not full, so it lies above the first full row.
    partial = [
        position
        for position, row in enumerate(head[:start])
        if len(_filled(row)) > 1 or _filled(row) == list(kinds)[1:]
        if not _is_remark(row, len(kinds)) and not _is_data(row, typed)
        if is_data or (not typed and position == start - 1 and _filled(row)[-1] >= max(kinds, default=0))
    ]
    if partial:
        return max(partial, key=lambda position: len(_filled(head[position]))), True
    while is_data and start and _is_data(head[start - 1], typed):
        start -= 1
    return start, not is_data


def _repeats(row: Row) -> bool:
    return len(set(row) - {""}) < len(_filled(row))


def _is_remark(row: Row, width: int) -> bool:
    cells = [cell for cell in row if cell]
    if cells[0].startswith(("# ", "//")) and not (len(cells) == width > 1 and cells[0].startswith("# of ")):
        return len(cells) != width or width == 1 or len(cells[0].split()) > 2
    return len(cells) == 2 and cells[0].endswith(":") and not cells[1].endswith(":")


def _is_data(row: Row, typed: dict[int, str]) -> bool:
    found = [(kind_of(row[index]), kind) for index, kind in typed.items() if index < len(row) and row[index]]
    return any(seen == kind for seen, kind in found) and all(seen in (kind, "missing") for seen, kind in found)


def _is_series(row: Row, below: Sequence[Row], typed: dict[int, str]) -> bool:
    """Whether the row's numbers are headings: years over columns that hold none, or 1, 2, 3."""
    cells = [row[index] for index in typed]
    if not all(cell.isdecimal() and len(cell) < 5 for cell in cells):
        return False
    values = [int(cell) for cell in cells]
    if len(values) > 2 and values[0] < 2 and all(b == a + 1 for a, b in pairwise(values)):
        return True
    under = [other[index] for other in below for index in typed if index < len(other)]
    years = sum(len(cell) == 4 and "1900" <= cell <= "2100" for cell in under)
    return all(1900 <= value <= 2100 for value in values) and 2 * years <= len(under)


def _is_aside(row: Row, kinds: dict[int, str]) -> bool:
    """Whether this is a comment line, or a total: a label, numbers, and a gap where records have text."""
    cells = [cell for cell in row if cell]
    if len(cells) == 1:
        return row[0].startswith("# ")
    if not _TOTAL_OF.fullmatch(cells[0]) and not _TOTAL.fullmatch(cells[0]):
        return False
    gap = any(kind != "number" and (index >= len(row) or not row[index]) for index, kind in kinds.items())
    misplaced = kinds.get(row.index(cells[0]), "text") != "text"
    figures = all(read_number(cell) or isinstance(cell, Formula) for cell in cells[1:])
    return figures and (misplaced or (gap and bool(_TOTAL.fullmatch(cells[0]))))


def _drop_footer(rows: Sequence[Row], numbers: list[int], kinds: dict[int, str]) -> None:
    for _ in range(min(_MAX_FOOTER_ROWS, len(numbers) - 1)):
        row = rows[numbers[-1]]
        if not (_is_note(rows, numbers, kinds) or _is_aside(row, kinds) or _is_sum(rows, numbers, kinds)):
            return
        numbers.pop()


def _is_note(rows: Sequence[Row], numbers: Sequence[int], kinds: dict[int, str]) -> bool:
    row = rows[numbers[-1]]
    filled = _filled(row)
    text = row[filled[0]]
    if filled[0] > min(kinds) or kind_of(text) != "text":
        return False
    misplaced = kinds.get(filled[0], "text") != "text"
    if _NOTE.match(text):
        return misplaced or len(filled) < len(kinds) or not _is_data(row, {i: k for i, k in kinds.items() if i})
    # A gap sets a note apart only in a file that has no gaps between its records.
    last = [rows[number] for number in numbers[-_MAX_FOOTER_ROWS:]]
    lone = next((back for back, other in enumerate(reversed(last)) if len(_filled(other)) > 1), 0)
    set_apart = lone > 0 and numbers[-lone] > numbers[-lone - 1] + 1
    return len(filled) == 1 and " " in text and (misplaced or set_apart)


def _is_sum(rows: Sequence[Row], numbers: Sequence[int], kinds: dict[int, str]) -> bool:
    """Whether the last row is labelled as a total, or not at all, and one of its numbers is its column's sum."""
    row = rows[numbers[-1]]
    labels = [cell for cell in row if cell and kind_of(cell) not in ("number", "missing")]
    unlabelled = not labels and len(numbers) > 3 and "text" in kinds.values() and not row[min(kinds)]
    if not (unlabelled or (len(labels) == 1 and (_TOTAL.fullmatch(labels[0]) or _TOTAL_OF.fullmatch(labels[0])))):
        return False
    above = [rows[number] for number in numbers[:-1]]
    return any(_adds_up(row[i], (other[i] for other in above if i < len(other))) for i in _filled(row))


def _adds_up(total: str, cells: Iterable[str]) -> bool:
    if not (stated := read_number(total)):
        return isinstance(total, Formula) and "SUM(" in total.upper()
    readings = [reading for reading in map(read_number, cells) if reading]
    rounding = 0.011 + 0.005 * len(readings) ** 0.5
    by_point, by_comma = sum(reading[0] or 0 for reading in readings), sum(reading[1] or 0 for reading in readings)
    return any(value and abs(value - sum_) < rounding for value, sum_ in ((stated[0], by_point), (stated[1], by_comma)))


def _check_widths(rows: Sequence[Row], numbers: Sequence[int], width: int, separator: str) -> None:
    for number in numbers:
        if len(row := rows[number]) > width and any(row[width:]):
            raise TableError(
                f"row {number + 1} has {len(row)} cells but the header has {width}: {separator.join(row)[:80]!r}. "
                f"Put quotes around cells that contain {separator!r}, or name every column."
            )


def check_size(rows: int, columns: int) -> None:
    if rows * columns > MAX_CELLS:
        raise TableError(f"{rows:,} rows of {columns:,} columns are over the limit of {MAX_CELLS:,} cells. Split it.")


def _by_column(header: Row, body: Sequence[Row]) -> tuple[list[str], list[list[str]], list[int]]:
    width = max(len(header), max(map(len, body), default=0))
    check_size(len(body), width)
    if min(map(len, body), default=width) < width:
        body = [row + ("",) * (width - len(row)) for row in body]
    columns: dict[str, list[str]] = {}
    positions = []
    repeats: Counter[str] = Counter()
    for index, title in enumerate(header + ("",) * (width - len(header))):
        cells = list(map(itemgetter(index), body))
        if title or any(cells):
            name = base = " ".join(title.split()) or f"column{len(columns) + 1}"
            while name in columns:
                repeats[base] += 1
                name = f"{base}_{repeats[base] + 1}"
            columns[name] = cells
            positions.append(index)
    return list(columns), list(columns.values()), positions
