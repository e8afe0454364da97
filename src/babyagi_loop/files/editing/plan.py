"""Turns a file's table and a frame into a plan, in the file's own rows and columns, that any format can carry out."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from ..tables.building import build
from ..tables.cells import read_number
from ..tables.layout import Reason, SetAside
from ..tables.reading import Located
from .axis import Axis
from .matching import Draft, Match, Stored, match, match_names, same_name
from .spelling import Speller, decimal_mark
from .text import EditError
from .values import keys, plain_values

NEW_FILE = "Write the table to a new file."
_FIGURES = (Reason.TOTAL, Reason.BALANCE)


@dataclass(frozen=True)
class Plan:
    rows: Axis
    columns: Axis
    band: range
    """The old rows whose cells move with the columns. Titles above and notes below do not."""
    cells: dict[int, dict[int, Any]]
    """The values to write, by new row and new column."""
    spellers: dict[int, Speller]
    """By new column."""
    stored: dict[int, Stored]
    """The file's column that each new column continues."""
    header: int | None
    """The new row of the names."""
    records: Sequence[int]
    """The old rows of the records."""
    replaces: bool
    """Whether the frame is another table, whose cells owe nothing to the old ones' formats."""

    @property
    def moves(self) -> bool:
        return not (self.rows.unchanged and self.columns.unchanged)

    @cached_property
    def models(self) -> dict[int, int]:
        """The old record that each new row takes its looks from: the one above it, or else the first."""
        found, model = {}, self.records[0] if self.records else None
        for row in self.rows.placed:
            if (source := self.rows.source(row)) is not None:
                model = source
            elif model is not None:
                found[row] = model
        return found

    def check_beside(self, filled: Callable[[int], Iterable[int]]) -> None:
        """Refuses to delete, sort or part the cells that lie beside the table. `filled` gives an old row's columns."""
        rows, columns, band = self.rows, self.columns, self.band

        def beside(row: int, left: bool = True) -> bool:
            return row >= 0 and any(at >= columns.stop or (left and at < columns.start) for at in filled(row))

        for row in range(rows.start, rows.stop) if not rows.unchanged else ():
            if (rows.moved(row) is None or row in rows.shuffled) and beside(row):
                raise EditError(f"row {row + 1} has cells beside the table, which would be lost or moved. {NEW_FILE}")
        for row in (band.start, band.stop) if columns.shift else ():
            if beside(row, left=False) and beside(row - 1, left=False):
                raise EditError(f"the cells beside the table would be torn apart at row {row + 1}. {NEW_FILE}")


def stored_columns(found: Located) -> list[Stored]:
    frame = build(found.columns)
    return [
        Stored(column.name, position, column.cells, plain_values(frame.iloc[:, index]), column)
        for index, (column, position) in enumerate(zip(found.columns, found.positions, strict=True))
    ]


def make_plan(found: Located, draft: Draft, read_here: bool) -> Plan:
    """`read_here` says that the frame is known to come from this table."""
    found, stored = _with_rows_in_draft(found, stored_columns(found), draft)
    matched = match(stored, draft)
    shared = len(draft.names) - matched.columns.count(None)
    replaces = not shared or (not read_here and 2 * shared < min(len(draft.names), len(stored)))
    top = found.header_rows[0] if found.header_rows else found.rows[0] if found.rows else 0
    below = [each for each in found.set_aside if each.row > top]
    others = min((each.row for each in below if each.reason is Reason.OTHER_TABLE), default=None)
    below = [each for each in below if others is None or each.row < max([others, *found.rows[-1:]])]
    removed: set[int] = set()
    if replaces:  # The frame is laid over the old cells, as if it were pasted there.
        removed = {*(each.row for each in below), *range(top, max(found.rows, default=0))}
        removed -= {*found.rows, *found.header_rows[-1:]}
        matched = Match(_in_order(len(draft.labels), len(found.rows)), _in_order(len(draft.names), len(stored)), {})

    renames = {
        index: name
        for index, (name, place) in enumerate(zip(draft.names, matched.columns, strict=True))
        if replaces or place is None or not same_name(name, stored[place])
    }
    adds_header = bool(renames) and not found.header_rows
    after_header = max([-1, *found.header_rows, *(each.row for each in below if each.reason is Reason.UNITS)]) + 1
    if not stored:
        after_header = max((each.row + 2 for each in found.set_aside), default=0)
    records, order = found.rows, [None] * adds_header + matched.rows
    if order and not records and all(each.row < after_header for each in found.set_aside):
        records, order[0] = [after_header], 0  # The empty row is filled, so that what refers to it sees the records.
    rows = Axis(records, order, after_header, removed)
    across = range(len(draft.names))
    columns = Axis(found.positions, matched.columns) if stored else Axis(across, across)
    if crossed := next((e for e in below if e.row in rows.shuffled and e.reason is not Reason.REPEATED_HEADER), None):
        text = next(filter(None, crossed.cells), "")
        raise EditError(f"the new order would move records across row {crossed.row + 1} ({text[:40]}). {NEW_FILE}")

    cells: defaultdict[int, dict[int, Any]] = defaultdict(dict)
    header = rows.placed[0] if adds_header else rows.moved(found.header_rows[-1]) if found.header_rows else None
    for row in (header, *(rows.moved(each.row) for each in below if each.reason is Reason.REPEATED_HEADER)):
        for index, name in enumerate(draft.names) if adds_header else renames.items():
            if row is not None:
                cells[row][columns.placed[index]] = name
    placed, added = rows.placed[adds_header:], [row for row, record in enumerate(matched.rows) if record is None]
    for index, (column, values) in enumerate(zip(columns.placed, draft.columns, strict=True)):
        for row in matched.changed[index] + added if index in matched.changed else range(len(values)):
            cells[placed[row]][column] = values[row]
    if not columns.unchanged:
        _keep_labels(below, rows, columns, cells)

    continued = {
        column: stored[place]
        for column, place in zip(columns.placed, matched.columns, strict=True)
        if place is not None and not replaces
    }
    mark = decimal_mark(found.columns)
    spellers = {at: Speller(continued[at].column if at in continued else None, mark) for at in columns.placed}
    bottom = max([top, after_header - 1, *found.rows[-1:], *(each.row for each in below if each.reason in _FIGURES)])
    return Plan(rows, columns, range(top, bottom + 1), dict(cells), spellers, continued, header, records, replaces)


def _in_order(wanted: int, present: int) -> list[int | None]:
    return [index if index < present else None for index in range(wanted)]


def _keep_labels(asides: list[SetAside], rows: Axis, columns: Axis, cells: dict[int, dict[int, Any]]) -> None:
    """The label of a total or a section outlives the column that it stood in, if the first column has room."""
    for aside in asides:
        filled = [position for position, text in enumerate(aside.cells) if text]
        row = rows.moved(aside.row)
        if row is None or not filled or columns.moved(filled[0]) is not None or read_number(aside.cells[filled[0]]):
            continue
        if aside.reason in (*_FIGURES, Reason.SECTION) and columns.source(columns.start) not in filled:
            cells[row][columns.start] = aside.cells[filled[0]]


def _with_rows_in_draft(found: Located, stored: list[Stored], draft: Draft) -> tuple[Located, list[Stored]]:
    """Counts a title, total or note as a record if the frame has it as one, so that it is not written twice."""
    if not found.set_aside or not stored or not draft.names:
        return found, stored
    places = match_names(stored, draft.names)
    top = found.header_rows[0] if found.header_rows else -1
    first = found.set_aside[0]
    if first.row < top and set(filter(None, first.cells)) <= set(draft.names) and draft.from_pandas:
        # pandas took the title for the header.
        names = {each.position: each.name for each in stored}
        header = tuple(names.get(position, "") for position in range(max(names) + 1))
        taken = [*found.set_aside[1:], SetAside(found.header_rows[-1], Reason.TITLE, header)]
        found = replace(found, header_rows=(first.row,), set_aside=())
        stored = [replace(each, name=_text(first, each) or f"Unnamed: {each.position}") for each in stored]
    else:
        shared = sorted((place, index) for index, place in enumerate(places) if place is not None)
        asides = [each for each in found.set_aside if each.row > top]
        if not asides or not shared:
            return found, stored
        labels = set(_labels([draft.columns[index] for _, index in shared]))
        labels -= set(_labels([stored[place].values for place, _ in shared]))
        by_value = _labels([[aside_value(each, stored[place]) for each in asides] for place, _ in shared])
        by_text = _labels([[_text(each, stored[place]) or None for each in asides] for place, _ in shared])
        taken = [each for each, *label in zip(asides, by_value, by_text, strict=True) if labels.intersection(label)]
        gone = {each.row for each in taken}
        found = replace(found, set_aside=tuple(each for each in found.set_aside if each.row not in gone))
    if not taken:
        return found, stored
    rows = [*found.rows, *(each.row for each in taken)]
    order = sorted(range(len(rows)), key=rows.__getitem__)
    for index, each in enumerate(stored):
        texts = [*each.texts, *(_text(aside, each) for aside in taken)]
        values = [*each.values, *(aside_value(aside, each) for aside in taken)]
        stored[index] = replace(each, texts=[texts[i] for i in order], values=[values[i] for i in order])
    return replace(found, rows=sorted(rows)), stored


def _labels(columns: list[list[Any]]) -> list[tuple[int, Any]]:
    """Returns the place and the value of each row's first filled cell."""
    rows = zip(*map(keys, columns), strict=True)
    return [next(((at, cell) for at, cell in enumerate(row) if cell not in (None, "")), (-1, None)) for row in rows]


def _text(aside: SetAside, stored: Stored) -> str:
    return aside.cells[stored.position] if stored.position < len(aside.cells) else ""


def aside_value(aside: SetAside, stored: Stored) -> Any:
    text = _text(aside, stored)
    if stored.column.kind in ("int", "float") and (reading := read_number(text)):
        point, comma = reading[:2]
        return comma if point is None or (stored.column.flipped and comma is not None) else point
    return str(text) or None
