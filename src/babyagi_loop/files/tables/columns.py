"""Gives each column of a table one type, from all of its cells."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from typing import Any

from .cells import BOOLEANS, MISSING, Formula, Typed, is_code, read_date, read_number
from .layout import Grid

_PHONE = re.compile(r"(?:phone|\btel|telefon|mobile|\bfax)\W?(?:number|no|nr)?\W?\d?$")
_IDENTIFIER = re.compile(r"\b(?:id|code|sku|zip|postcode|ref|no|version)\W?$")
_DATED = re.compile(r"^day$|^date\b|(?<!\bto )\b(?:date|datum)$")
_BARE_NUMBERS = re.compile(r"(?:-?(?:0|[1-9][0-9]{0,17})(?:\.[0-9]+)?\n)++")
_SURE_POINT = re.compile(r"\.(?!\d{3}\n)")
_MIDNIGHT = re.compile(r".{10}(?:[T ]00:00(?::00(?:\.0+)?)?)?")


@dataclass(frozen=True)
class Column:
    name: str
    kind: str
    """int, float, date, bool, text, nested or empty."""
    cells: Sequence[str]
    values: Mapping[str, Any] = field(default_factory=dict)
    """The value of each distinct cell. One that is absent is missing, or else a stray."""
    strays: tuple[str, ...] = ()
    """The few cells that are not of the column's kind."""
    unit: str = ""
    doubt: str = ""
    """Why the cells cannot be read, and the cure."""
    flipped: bool | None = None
    """What the cells prove: a decimal comma or the day first (True), the other way (False), or neither."""
    needs_hint: bool = False
    """Whether some cell has two readings that the column itself does not decide between."""


def read_columns(grid: Grid, dayfirst: bool | None = None, decimal: str | None = None) -> list[Column]:
    """An ambiguous column is settled by the option, else by the file's other columns, else it is left in doubt."""
    comma = None if decimal is None else decimal == ","
    columns = [_read(name, cells, dayfirst, comma) for name, cells in zip(grid.names, grid.columns, strict=True)]
    dayfirst = _agreed([column for column in columns if column.kind == "date"])
    comma = _agreed([column for column in columns if column.kind != "date"])
    for index, column in enumerate(columns):
        if column.needs_hint:
            usual = comma if comma is not None else _customary_mark(column, grid.separator)
            columns[index] = _read(column.name, column.cells, dayfirst, usual)
    return columns


def _agreed(columns: Sequence[Column]) -> bool | None:
    proofs = {column.flipped for column in columns} - {None}
    return proofs.pop() if len(proofs) == 1 else None


def _customary_mark(column: Column, separator: str) -> bool | None:
    """False where 1.234 or 1,234 is best read with a decimal point; None where a decimal comma is as likely."""
    cells = set(column.cells)
    if separator == ";" or column.unit == "€":
        return None
    if any("," in cell for cell in cells):
        return False if separator in ("", ",") else None
    # No way of printing decimals gives both 850 and 1.200.
    return None if any(map(str.isdigit, cells)) and any("." in cell and cell[-1] == "0" for cell in cells) else False


def _read(name: str, cells: Sequence[str], dayfirst: bool | None, comma: bool | None) -> Column:
    counts = Counter(cells)
    del counts[""]
    if not counts:
        return Column(name, "empty", cells)
    if Formula in (types := set(map(type, counts))):
        example = next(cell for cell in counts if isinstance(cell, Formula))
        cure = "Open the workbook in a spreadsheet program and save it again."
        return Column(name, "float", cells, doubt=f"Column {name!r} has formulas with no result ({example}). {cure}")
    if Typed in types and any(isinstance(cell, Typed) and not isinstance(cell.value, float) for cell in counts):
        return Column(name, "nested", cells, {cell: getattr(cell, "value", cell) for cell in counts})
    words = name.lower().replace("_", " ")
    if types == {str} and not (_PHONE.search(words) or _DATED.search(words)) and (plain := _bare(name, cells, counts)):
        return plain
    present = {cell: count for cell, count in counts.items() if cell.lower() not in MISSING}
    column = Column(name, "text", cells)
    if present and all(cell.lower() in BOOLEANS for cell in present):
        return replace(column, kind="bool", values={cell: BOOLEANS[cell.lower()] for cell in present})
    typed = _dates(column, present, words, dayfirst) or _numbers(column, present, words, comma)
    return typed or replace(column, values={cell: _plain(cell) for cell in counts})


def _bare(name: str, cells: Sequence[str], distinct: Collection[str]) -> Column | None:
    """The commonest large column, bare numbers, is checked in one match and not cell by cell."""
    joined = "\n".join(distinct) + "\n"
    if joined.count("\n") != len(distinct) or not _BARE_NUMBERS.fullmatch(joined):
        return None
    if "." not in joined:
        return Column(name, "int", cells, dict(zip(distinct, map(int, distinct), strict=True)))
    if not _SURE_POINT.search(joined):
        return None
    return Column(name, "float", cells, dict(zip(distinct, map(float, distinct), strict=True)), flipped=False)


def _plain(cell: str) -> str:
    """Text that looks the same is made equal: accents are composed, and a no-break space is a space."""
    return str(cell) if cell.isascii() else unicodedata.normalize("NFC", cell).replace("\u00a0", " ")


def _readings(counts: Mapping[str, int], read: Callable[[str], Any]) -> tuple[dict[str, Any], tuple[str, ...]]:
    """Each readable cell's readings, and the other cells. Nothing if those are over a third of the column."""
    readings, strays, room = {}, [], sum(counts.values()) // 3
    for cell, count in counts.items():
        if reading := read(cell):
            readings[cell] = reading
        elif (room := room - count) < 0:
            return {}, ()
        else:
            strays.append(cell)
    return readings, tuple(strays)


def _choose(column: Column, readings: Mapping[str, Any], hint: bool | None, doubt: str) -> Column:
    """Pick between each cell's two readings. A cell with only one is proof of how the column is written."""
    proofs = {pair[0] is None for pair in readings.values() if pair[0] is None or pair[1] is None}
    proven = next(iter(proofs)) if len(proofs) == 1 else None
    flipped = hint if proven is None else proven
    if flipped is None:
        twofold = (cell for cell, pair in readings.items() if pair[0] != pair[1] and None not in pair)
        if example := next(twofold, None):
            # The habit of other columns says nothing about one that is written both ways.
            return replace(column, doubt=f"Column {column.name!r} has {example}, {doubt}", needs_hint=not proofs)
    side = int(bool(flipped))
    values = {cell: pair[1 - side] if pair[side] is None else pair[side] for cell, pair in readings.items()}
    return replace(column, values=values, flipped=proven)


def _dates(column: Column, counts: Mapping[str, int], words: str, dayfirst: bool | None) -> Column | None:
    readings, strays = _readings(counts, _read_compact_date if _DATED.search(words) else read_date)
    if not readings:
        return None
    doubt = "which can be day/month or month/day. Say which: read_table(path, dayfirst=True) or dayfirst=False."
    column = _choose(replace(column, kind="date", strays=strays), readings, dayfirst, doubt)
    if all(map(_MIDNIGHT.fullmatch, column.values.values())):
        return replace(column, values={cell: value[:10] for cell, value in column.values.items()})
    return column


def _read_compact_date(cell: str) -> tuple[str | None, str | None] | None:
    """Also 20260301 and a spreadsheet's day number, which only the column's name tells from other numbers."""
    if len(cell) == 5 and cell.isdecimal() and 20_000 < int(cell) < 70_000:
        cell = (date(1899, 12, 30) + timedelta(int(cell))).isoformat()
    compact = len(cell) == 8 and cell.isdigit() and cell[:2] in ("19", "20")
    return read_date(f"{cell[:4]}-{cell[4:6]}-{cell[6:]}" if compact else cell)


def _numbers(column: Column, counts: Mapping[str, int], words: str, comma: bool | None) -> Column | None:
    if _PHONE.search(words) and all(sum(map(str.isdigit, cell)) >= 7 for cell in counts):
        return None
    readings, strays = _readings(counts, read_number)
    units = {reading[2] for reading in readings.values()} - {""}
    if not readings or len(units) > 1 or any(map(is_code, strays)) or (strays and _IDENTIFIER.search(words)):
        return None
    doubt = "whose mark can be for decimals or thousands. Say which: read_table(path, decimal='.') or decimal=','."
    column = _choose(replace(column, strays=strays, unit="".join(units)), readings, comma, doubt)
    return replace(column, kind="int" if set(map(type, column.values.values())) == {int} else "float")
