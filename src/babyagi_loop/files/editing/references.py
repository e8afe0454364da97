"""Finds the references in a formula, and carries them through an edit that moves cells."""

import re
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from .axis import Scattered
from .plan import NEW_FILE, Plan
from .text import EditError

MAX_ROWS, MAX_COLUMNS = 1_048_576, 16_384

Place = tuple[str, int, int]
"""A sheet's name, a row and a column."""

_CELL = r"\$?[A-Z]{1,3}\$?\d+"
STRING = r'"(?:[^"]|"")*+"'
SHEET = r"'(?:[^']|'')++'|(?:\[\d+\])?[\w.]+(?::[\w.]+)?"
REFERENCE = (
    rf"(?:(?P<sheet>{SHEET})!)?"
    rf"(?P<area>{_CELL}(?::(?:(?P=sheet)!)?{_CELL})?|\$?[A-Z]{{1,3}}:\$?[A-Z]{{1,3}}|\$?\d+:\$?\d+)(?![\w.(!\[])"
)
STRUCTURED = r"(?P<table>[\w.]*)\[(?P<fields>(?:'.|[^\[\]]|\[(?:'.|[^\[\]])*+\])*+)\]"
PIECES = re.compile(rf"{STRING}|{REFERENCE}|{STRUCTURED}|(?P<word>[\w.\\]+\(?)")
_CORNER = re.compile(r"(\$?(?=[A-Z]))?([A-Z]*)(\$?)(\d*)")
_BY_POSITION = re.compile(r"\b(?:VLOOKUP|INDEX)\(", re.IGNORECASE)


@cache
def column_letters(column: int) -> str:
    return (column_letters(column // 26 - 1) if column >= 26 else "") + chr(65 + column % 26)


@cache
def column_number(letters: str) -> int:
    return (26 * (column_number(letters[:-1]) + 1) if len(letters) > 1 else 0) + ord(letters[-1]) - 65


def address(place: Place) -> str:
    return f"{place[0]}!{column_letters(place[2])}{place[1] + 1}"


class Area(NamedTuple):
    """A cell or a range, with both ends included."""

    top: int
    left: int
    bottom: int
    right: int
    form: str = "range"
    """One of cell, range, rows and columns."""
    fixed: tuple[bool, ...] = (False,) * 4
    """Which of the four ends have a $."""

    @classmethod
    def parse(cls, text: str) -> "Area":
        first, colon, last = text.partition(":")
        (a, left, b, top), (c, right, d, bottom) = (
            _CORNER.findall(corner)[0] for corner in (first, last.rpartition("!")[2] or first)
        )
        rows = sorted((int(top) - 1, int(bottom) - 1)) if top else (0, MAX_ROWS - 1)
        columns = sorted((column_number(left), column_number(right))) if left else (0, MAX_COLUMNS - 1)
        form = "columns" if not top else "rows" if not left else "range" if colon else "cell"
        return cls(rows[0], columns[0], rows[1], columns[1], form, (bool(b), bool(a), bool(d), bool(c)))

    def corners(self) -> list[str]:
        top, left, bottom, right = ("$" * each for each in self.fixed)
        ends = ((left, self.left, top, self.top), (right, self.right, bottom, self.bottom))
        return [
            (a + column_letters(column)) * (self.form != "rows") + f"{b}{row + 1}" * (self.form != "columns")
            for a, column, b, row in ends[: 1 if self.form == "cell" else 2]
        ]

    def __str__(self) -> str:
        return ":".join(self.corners())

    def shifted(self, rows: int, columns: int) -> "Area":
        """Returns the area as it reads in a copy of its formula that lies so far away."""
        rows, columns = rows * (self.form != "columns"), columns * (self.form != "rows")
        steps = zip(self[:4], (rows, columns) * 2, self.fixed, (MAX_ROWS, MAX_COLUMNS) * 2, strict=True)
        top, left, bottom, right = (end if fixed else (end + step) % size for end, step, fixed, size in steps)
        return Area(top, left, bottom, right, self.form, self.fixed)

    def holds(self, row: int, column: int) -> bool:
        return self.top <= row <= self.bottom and self.left <= column <= self.right

    @property
    def size(self) -> tuple[int, int]:
        return self.bottom - self.top + 1, self.right - self.left + 1


Change = Callable[[str | None, Area], Area]
"""Gives the new area for one on the sheet named, or on the formula's own."""


def bracketed(fields: str) -> str:
    """In a table's [#This Row],price the last name may be written without its brackets."""
    return re.sub(r"(?<=\],) ?([^\[\]]+)$", r"[\1]", fields)


def sheet_name(written: str | None) -> str | None:
    return written[1:-1].replace("''", "'") if written and written[0] == "'" else written or None


def change_areas(formula: str, change: Change) -> str:
    def replace(match: re.Match[str]) -> str:
        if not match["area"]:
            return match[0]
        new = change(sheet_name(match["sheet"]), old := Area.parse(match["area"]))
        return match[0] if new == old else match[0].removesuffix(match["area"]) + str(new)

    return PIECES.sub(replace, formula)


def sheets_meant(name: str, sheets: list[str]) -> list[str]:
    """Returns the sheet of this name, or those that Jan:Mar spans. Another workbook's sheet gives none."""
    folded = [each.casefold() for each in sheets]
    ends = name.casefold().split(":")
    if not all(end in folded for end in ends):
        return []
    places = sorted(map(folded.index, ends))
    return sheets[places[0] : places[-1] + 1]


class Mover:
    """Says where the cells and ranges of the edited sheet are once the plan is carried out."""

    def __init__(self, plan: Plan, sheet: str, sheets: list[str]) -> None:
        self.plan, self.sheet = plan, sheet
        self._meant = cache(lambda name: sheets_meant(name, sheets))
        self.area = cache(self._area)

    def is_edited(self, name: str | None) -> bool:
        return name is not None and self.sheet in self._meant(name)

    def cell(self, row: int, column: int) -> tuple[int, int] | None:
        new_row = self.plan.rows.moved(row)
        new_column = self.plan.columns.moved(column) if row in self.plan.band else column
        return None if new_row is None or new_column is None else (new_row, new_column)

    def _area(self, area: Area, grow: bool = True, widen: bool = False, exact: bool = True) -> Area | None:
        """`grow` takes in new records, and `widen` new columns. Raises Scattered only with `exact`."""
        plan, is_range = self.plan, area.form != "cell"
        rows: tuple[int, int] | None = (area.top, area.bottom)
        columns: tuple[int, int] | None = (area.left, area.right)
        if area.form != "columns":
            rows = plan.rows.span(area.top, area.bottom, grow and is_range, exact)
        if area.form != "rows" and area.top < plan.band.stop and area.bottom >= plan.band.start:
            columns = plan.columns.span(area.left, area.right, widen and area.left < area.right, exact)
        if rows is None or columns is None:
            return None
        bottom = area.bottom if area.bottom == MAX_ROWS - 1 else min(rows[1], MAX_ROWS - 1)
        return Area(rows[0], columns[0], bottom, min(columns[1], MAX_COLUMNS - 1), area.form, area.fixed)

    def follow(self, what: str, formula: str, home: Place | None = None, widen: bool = False) -> Change:
        """Returns the change that keeps a formula about the same cells. It refuses where there is none."""
        in_record = home is not None and home[0] == self.sheet and home[1] in self.plan.rows.items

        def change(sheet: str | None, area: Area) -> Area:
            if not self.is_edited(sheet or (home and home[0])):
                return area
            try:
                # A record's own range, such as that of a running total, does not grow with the table.
                new = self.area(area, not in_record or (area.fixed[0] and area.fixed[2]), widen, not widen)
            except Scattered:
                raise EditError(f"{what} uses {area}, which the new order would scatter. {NEW_FILE}") from None
            if self.plan.replaces:
                return area if new is None else new._replace(left=area.left, right=area.right)
            if new is None:
                raise EditError(f"{what} uses {area}, which would be deleted. Keep those cells. Or: {NEW_FILE}")
            if new != area and sheet and len(self._meant(sheet)) > 1:
                raise EditError(f"{what} uses {area} on several sheets, and it would move on one only. {NEW_FILE}")
            if area.left < area.right and self._reorders(area, new) and _BY_POSITION.search(formula):
                raise EditError(f"{what} counts the columns of {area}, which would change places. {NEW_FILE}")
            return new

        return change

    def _reorders(self, old: Area, new: Area) -> bool:
        columns = self.plan.columns
        if columns.unchanged or old.top >= self.plan.band.stop or old.bottom < self.plan.band.start:
            return False
        inside = range(max(old.left, columns.start), min(old.right + 1, columns.stop))
        return any(columns.moved(column) != column - old.left + new.left for column in inside)

    def follow_rule(self, old: Area, new: Area) -> Change:
        """Returns the change for a rule's formula, which is written for the first cell of the area that it covers."""

        def change(sheet: str | None, area: Area) -> Area:
            if sheet is not None and not self.is_edited(sheet):
                return area.shifted(new.top - old.top, 0)
            if area.fixed[0] or area.form == "columns":
                return self.area(area, exact=False) or area
            band = self.plan.band
            across = self.area(area._replace(top=band.start, bottom=band.start, form="columns"), exact=False) or area
            moved = area.shifted(new.top - old.top, 0)
            return moved._replace(left=across.left, right=across.right) if area.top in band else moved

        return change
