"""What an edit takes from a table: columns, rows, values, and the spelling of cells."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

from ..tables.cells import MISSING, Formula, read_date, read_number
from .findings import Comparison, Deadline, counted, listed, quoted

Row = Sequence[str]
_HEADER_WITHIN = 20


@dataclass(frozen=True)
class Alignment:
    """The new index of each old row and column that is still there."""

    rows: dict[int, int]
    columns: dict[int, int]


def compare_tables(old: list[Row], new: list[Row], name: str, found: Comparison, deadline: Deadline) -> Alignment:
    """Takes all the rows, titles and totals among them. They may have been reordered, and so may the columns."""
    header, new_header = _header(old), _header(new)
    columns = _match_columns(old, new, header, new_header, deadline)
    before, after = _project(old, list(columns)), _project(new, list(columns.values()))
    rows = _match_rows(before, after, deadline)
    names = [quoted(_cell(header, column) or f"number {column + 1}") for column in range(_width(old))]
    filled = [number for number, row in enumerate(old) if any(row)]
    order = [rows[number] for number in filled if number in rows]
    found.adds |= len(rows) < len(after) or len(columns) < _width(new) or order != sorted(order)
    if filled and not rows:
        found.note("replaced", f"Replaces all the content of {name}" if after else f"Empties {name}")
        return Alignment({}, {})
    if lost := [title for c, title in enumerate(names) if c not in columns and any(_cell(row, c) for row in old)]:
        found.note("columns", f"Removes the column{'s' * (len(lost) > 1)} {listed(lost)} from {name}")
    if gone := [number for number in before if number not in rows]:
        example = quoted(", ".join(filter(None, old[gone[0]])))
        found.note("rows", f"Removes {counted(len(gone), 'row')} from {name}, such as {example}")
    pairs = [(before[a], after[b]) for a, b in sorted(rows.items()) if before[a] != after[b]]
    _compare_cells(pairs, [names[column] for column in columns], name, found, deadline)
    return Alignment(rows, columns)


def _compare_cells(
    pairs: list[tuple[Row, Row]], names: list[str], name: str, found: Comparison, deadline: Deadline
) -> None:
    changed, formulas = list[tuple[str, str]](), 0
    for column, title in enumerate(names):
        deadline.check()
        edited, respelled = list[tuple[str, str]](), list[tuple[str, str]]()
        for a, b in ((old[column], new[column]) for old, new in pairs if old[column] != new[column]):
            if isinstance(a, Formula) and not isinstance(b, Formula):
                formulas += 1
            elif not a:
                found.adds = True
            else:
                (edited if _meanings(a).isdisjoint(_meanings(b)) else respelled).append((a, b))
        changed += edited
        # Rounding a column changes most of its values, and only the spelling of the rest.
        if len(edited) > 1 and len(edited) >= len(respelled):
            changed += respelled
        elif respelled:
            cells = f"{counted(len(respelled), 'cell')} in the column {title} of {name}"
            found.note("spelling", f"Respells {cells}: {_example(respelled)}")
    if formulas:
        found.note("formulas", f"Removes {counted(formulas, 'formula')} from {name}")
    if changed:
        found.note("values", f"Changes {counted(len(changed), 'cell')} of {name}: {_example(changed)}")


def _example(cells: list[tuple[str, str]]) -> str:
    return f"{quoted(cells[0][0])} becomes {quoted(cells[0][1])}" + ", and so on" * (len(cells) > 1)


@lru_cache(maxsize=10_000)
def _meanings(text: str) -> frozenset[object]:
    """Returns the values that a cell may stand for. Two spellings of one value share one."""
    lower = text.lower()
    if lower in MISSING or lower in ("true", "false"):
        return frozenset({None if lower in MISSING else lower})
    if number := read_number(text):
        values = [value for value in number[:2] if value is not None]
        values += [value / 100 for value in values if number[2] == "%"]
        return frozenset(value if abs(value) > 1e14 else float(f"{value:.14g}") for value in values)
    if dates := read_date(text):
        return frozenset(date.removesuffix(" 00:00:00") for date in dates if date)
    with suppress(ValueError):
        return frozenset({float(text)})  # A code whose leading zeros or plus sign went.
    return frozenset({str(text)})


def _cell(row: Row, column: int) -> str:
    return row[column] if column < len(row) else ""


def _width(rows: list[Row]) -> int:
    return max(map(len, rows), default=0)


def _header(rows: list[Row]) -> Row:
    return max(rows[:_HEADER_WITHIN], key=lambda row: sum(map(bool, row)), default=())


def _project(rows: list[Row], columns: list[int]) -> dict[int, Row]:
    whole = columns == list(range(len(columns)))
    cut = (tuple(r) if whole and len(r) == len(columns) else tuple(_cell(r, c) for c in columns) for r in rows)
    return {number: row for number, row in enumerate(cut) if any(row)}


def _match_columns(old: list[Row], new: list[Row], header: Row, new_header: Row, deadline: Deadline) -> dict[int, int]:
    """Matches by name, then by the values held, then by place."""
    free, matched = list(range(_width(new))), dict[int, int]()
    samples = [[{_cell(row, c) for row in rows[:200]} - {""} for c in range(_width(rows))] for rows in (old, new)]
    tests: list[Callable[[int, int], bool]] = [
        lambda a, b: _cell(header, a) == _cell(new_header, b) != "",
        lambda a, b: 2 * len(samples[0][a] & samples[1][b]) >= len(samples[0][a]) > 0,
        lambda a, b: a == b,
    ]
    for test in tests:
        for a in range(_width(old)):
            deadline.check()
            if a not in matched and (b := next((b for b in free if test(a, b)), None)) is not None:
                matched[a] = b
                free.remove(b)
    return dict(sorted(matched.items()))


def _match_rows(old: dict[int, Row], new: dict[int, Row], deadline: Deadline) -> dict[int, int]:
    """Matches equal rows, then rows that share a telling cell, and then the rest in order if they are as many."""
    left, right, matched = dict(old), dict(new), dict[int, int]()

    def match(column: int | None) -> None:
        def key(row: Row) -> Hashable:
            return tuple(row) if column is None else row[column].casefold()

        deadline.check()
        waiting = defaultdict(list)
        for number in reversed(right):
            waiting[key(right[number])].append(number)
        for number, row in list(left.items()):
            if (own := key(row)) and waiting.get(own):
                matched[number] = waiting[own].pop()
                del left[number], right[matched[number]]

    match(None)
    if left and right:
        width = len(next(iter(left.values())))
        shared = [_shared(list(left.values()), list(right.values()), column) for column in range(width)]
        for column in sorted(range(width), key=lambda column: -shared[column]):
            if left and right and shared[column]:
                match(column)
    if len(left) == len(right) and (matched or len(old) == len(new)):
        matched |= zip(left, right, strict=True)
    return matched


def _shared(old: list[Row], new: list[Row], column: int) -> int:
    """Returns how many distinct values of a column are in both."""
    before, after = ({row[column].casefold() for row in rows if row[column]} for rows in (old, new))
    return len(before & after)
