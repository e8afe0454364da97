"""Gives each column of a table one type, from all of its cells."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from functools import partial
from itertools import chain
from typing import Any

from .cells import BOOLEANS, MISSING, Formula, Number, Typed, is_code, kind_of, read_number, split_side, unguard
from .dates import month_name, read_date
from .grid import Choices, Grid
from .locales import months_of
from .quantities import Order, order_of, orders_of

_PHONE = re.compile(r"(?:phone|\btel|telefon|mobile|\bfax)\W?(?:number|no|nr)?\W?\d?$")
_IDENTIFIER = re.compile(r"\b(?:id|code|sku|zip|postcode|ref|no|version)\W?$")
_DATED = re.compile(r"^day$|^date\b|(?<!\bto )\b(?:date|datum)$")
BARE_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,17})(?:\.[0-9]+)?")
_BARE_NUMBERS = re.compile(rf"(?:{BARE_NUMBER.pattern}\n)++")
_SURE_POINT = re.compile(r"\.(?!\d{3}\n)")
_SHORT_DATE = re.compile(r"(\d\d)([-/.])\d\d[-/.](\d\d)(?!\d)")
_COMPACT = re.compile(r"((?:19|20)\d\d)([01]\d)(?<!19)(\d\d)(?:T?(\d\d)(\d\d)(\d\d)(?:Z|\[.*\])?)?", re.ASCII)
_COMPACT_YEAR_LAST = re.compile(r"(\d\d)(\d\d)((?:19|20)\d\d)", re.ASCII)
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
    read_flipped: bool | None = None
    """How cells that depend on it were read, whether by proof, option or custom. None if no cell does."""
    needs_hint: bool = False
    """Whether some cell has two readings that the column itself does not decide between."""
    orders: Mapping[str, Order] = field(default_factory=dict)
    """For text that is mostly amounts or partial dates, such as 12 kg or Mar 2026, what each cell is ordered by."""


def read_columns(grid: Grid, choices: Choices | None = None, counts: Sequence[Counter[str]] = ()) -> list[Column]:
    """An ambiguous column is settled by the option, else by the file's other columns, else it is left in doubt.

    `counts` say how often each cell occurs, for a grid that lists each only once.
    """
    choices = choices or Choices()
    counts = counts or [Counter(cells) for cells in grid.columns]
    comma = None if choices.decimal is None else choices.decimal == ","
    parts = list(zip(grid.names, grid.columns, counts, strict=True))
    columns = [_read(*part, choices, comma) for part in parts]
    choices = replace(choices, dayfirst=_agreed([column for column in columns if column.kind == "date"]))
    comma = _agreed([column for column in columns if column.kind != "date"])
    for index, column in enumerate(columns):
        if column.needs_hint:
            usual = comma if comma is not None else _customary_mark(column, grid.separator)
            columns[index] = _read(*parts[index], choices, usual)
    if not grid.unsure:
        return columns
    row = grid.unsure[-1]
    doubt = (
        f"Row {row.row + 1} ({row.text}) may be a total or a balance, or else a record. Say which: "
        "read_table(path, totals=True) leaves it out, and totals=False keeps it."
    )
    return [replace(c, doubt=c.doubt or doubt) if c.kind in ("int", "float") else c for c in columns]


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


def _read(name: str, cells: Sequence[str], counts: Counter[str], choices: Choices, comma: bool | None) -> Column:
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
    compact = bool(_DATED.search(words)) or _are_compact_dates(counts, words)
    if types == {str} and not (_PHONE.search(words) or compact) and (plain := _bare(name, cells, counts)):
        return plain
    present = {cell: count for cell, count in counts.items() if cell.lower() not in MISSING}
    column = Column(name, "text", cells)
    if present and all(cell.lower() in BOOLEANS for cell in present):
        return replace(column, kind="bool", values={cell: BOOLEANS[cell.lower()] for cell in present})
    if len(present) > 5000 and _is_mostly_words(counts):
        return replace(column, values={cell: plain_text(cell) for cell in counts})
    if typed := _dates(column, present, words, choices, compact) or _numbers(column, present, words, comma):
        return typed
    is_name = _PHONE.search(words) or _IDENTIFIER.search(words)
    return replace(
        column, values={cell: plain_text(cell) for cell in counts}, orders={} if is_name else orders_of(present)
    )


def _are_compact_dates(cells: Collection[str], words: str) -> bool:
    """Whether all cells are dates, the first like 20260301. Serial numbers soon pass the end of a month."""
    present = (cell for cell in cells if cell.lower() not in MISSING)
    first = next(present, "")
    are_days = first[:8].isdecimal() and all(len(c) > 7 and _read_date(c, True) for c in chain([first], present))
    return are_days and not (_IDENTIFIER.search(words) or _PHONE.search(words))


def _is_mostly_words(counts: Counter[str]) -> bool:
    """Whether a sample of a long column shows it to be text, so that no other reading of each cell need be tried."""
    common = [cell for cell, count in counts.most_common(100) if count > 1]
    spread = list(counts)[:: len(counts) // 500]
    values = [
        sum(kind_of(cell) in ("number", "date") or bool(order_of(cell)) for cell in cells) for cells in (common, spread)
    ]
    return not values[0] and values[1] < 50


def _bare(name: str, cells: Sequence[str], distinct: Collection[str]) -> Column | None:
    """The commonest large column, bare numbers, is checked in one match and not cell by cell."""
    joined = "\n".join(distinct) + "\n"
    if joined.count("\n") != len(distinct) or not _BARE_NUMBERS.fullmatch(joined):
        return None
    if "." not in joined:
        return Column(name, "int", cells, dict(zip(distinct, map(int, distinct), strict=True)))
    if not _SURE_POINT.search(joined):
        return None
    return Column(
        name, "float", cells, dict(zip(distinct, map(float, distinct), strict=True)), flipped=False, read_flipped=False
    )


def plain_text(cell: str) -> str:
    """Text that looks the same is made equal: accents are composed, and a no-break space is a space."""
    cell = unguard(cell)
    return str(cell) if cell.isascii() else unicodedata.normalize("NFC", cell).replace("\u00a0", " ")


def _readings(
    counts: Mapping[str, int], read: Callable[[str], Any], share: float
) -> tuple[dict[str, Any], tuple[str, ...]]:
    """Each readable cell's readings, and the other cells. Nothing if those are over `share` of the column."""
    readings, strays, room = {}, [], int(sum(counts.values()) * share + 1e-9)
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
    matters = any(pair[0] != pair[1] for pair in readings.values())
    return replace(column, values=values, flipped=proven, read_flipped=flipped if matters else None)


def _dates(column: Column, counts: Mapping[str, int], words: str, choices: Choices, compact: bool) -> Column | None:
    read = partial(_read_date, compact=compact, yearfirst=bool(choices.yearfirst))
    readings, strays = _readings(counts, read, 1 / 2)
    short = [match for cell in readings if (match := _SHORT_DATE.match(cell))]
    if not readings or (short and short[0][2] == "-" and len(readings) == 1 and not _DATED.search(words)):
        return None  # 20-03-11 in every row is a bank's sort code.
    column = replace(column, kind="date", strays=strays)
    if names := set(filter(None, map(month_name, readings))):
        if (months := months_of(names)) is None:
            cure = "Read it with pd.read_csv and map the names."
            return replace(
                column, doubt=f"Column {column.name!r} has {min(names)}, a different month in two languages. {cure}"
            )
        readings, strays = _readings(counts, partial(read, months=months), 1)
        column = replace(column, strays=strays)
    if choices.yearfirst is None and _may_lead_with_year(short):
        cure = "Say which: read_table(path, yearfirst=True) or yearfirst=False."
        return replace(
            column, doubt=f"Column {column.name!r} has {short[0][0]}, whose year can be first or last. {cure}"
        )
    doubt = "which can be day/month or month/day. Say which: read_table(path, dayfirst=True) or dayfirst=False."
    column = _choose(column, readings, choices.dayfirst, doubt)
    if all(map(_MIDNIGHT.fullmatch, column.values.values())):
        return replace(column, values={cell: value[:10] for cell, value in column.values.items()})
    return column


def _may_lead_with_year(dates: Sequence[re.Match[str]]) -> bool:
    """Whether dates such as 26/03/01 vary at their end and hardly at their start, as they do if the year is first."""
    firsts, lasts = {int(match[1]) for match in dates}, {int(match[3]) for match in dates}
    if len(lasts) < 2 or min(firsts) <= 12 or max(firsts) >= 30:
        return False
    narrower = max(firsts) - min(firsts) <= 1 < max(lasts) - min(lasts)
    return narrower and all(read_date(match.string, yearfirst=True) for match in dates)


def _read_date(cell: str, compact: bool, **options: Any) -> tuple[str | None, str | None] | None:
    """With `compact` also 20260301 and a spreadsheet's day number, which only their column tells from numbers."""
    cell = unguard(cell)
    if compact and len(cell) == 5 and cell.isdecimal() and 20_000 < int(cell) < 70_000:
        cell = (date(1899, 12, 30) + timedelta(int(cell))).isoformat()
    if compact and (match := _COMPACT.fullmatch(cell)):
        cell = match.expand(r"\1-\2-\3 \4:\5:\6" if match[4] else r"\1-\2-\3")
    elif compact and (match := _COMPACT_YEAR_LAST.fullmatch(cell)):
        cell = "/".join(match.groups())
    return read_date(cell, **options)


def _numbers(column: Column, counts: Mapping[str, int], words: str, comma: bool | None) -> Column | None:
    if _PHONE.search(words) and all(sum(map(str.isdigit, cell)) >= 7 for cell in counts):
        return None
    readings, strays = _readings(counts, read_number, 2 / 3)
    units = {reading[2].rstrip(".") for reading in readings.values()} - {""}
    if not readings or len(units) > 1:
        return None
    has_decimals = any(isinstance(value, float) for reading in readings.values() for value in reading)
    unit = max(reading[2] for reading in readings.values())
    for cell in strays if unit or has_decimals else ():
        # Among amounts, 007 and 5. are numbers, and R 50 is money.
        bare = (
            str(int(cell.rstrip("."))) if len(cell) < 19 and re.fullmatch(r"0\d{1,2}|0{3}\d+|-?\d+\.", cell) else cell
        )
        if reading := read_number(bare, unit):
            readings[cell] = reading
    if all(cell[0] == "\u25b2" for cell in strays) and any(pair[0] or pair[1] for pair in readings.values()):
        # Among unmarked amounts, and with none that points down, this triangle is Japan's minus and no rise.
        readings |= {cell: reading for cell in strays if (reading := read_number("-" + cell[1:], unit))}
    strays = tuple(cell for cell in strays if cell not in readings)
    if 3 * sum(counts[cell] for cell in strays) > sum(counts.values()) * (1.5 if unit or has_decimals else 1):
        return None
    if any(is_code(unguard(cell)) for cell in strays) or (strays and _IDENTIFIER.search(words)):
        return None
    readings = _signed(readings)
    doubt = "whose mark can be for decimals or thousands. Say which: read_table(path, decimal='.') or decimal=','."
    column = _choose(replace(column, strays=strays, unit="".join(units)), readings, comma, doubt)
    return replace(column, kind="int" if set(map(type, column.values.values())) == {int} else "float")


Reading = tuple[Number | None, Number | None, str]


def _signed(readings: dict[str, Reading]) -> dict[str, Reading]:
    """Debits are negative. But where only credits are marked, as on a card statement, they count against the rest."""
    sides = {cell: split_side(cell)[1] if not cell[-1].isdigit() or cell[0].isalpha() else 0 for cell in readings}
    plain = [reading[0] or reading[1] or 0 for cell, reading in readings.items() if not sides[cell]]
    if set(sides.values()) != {0, 1} or min(plain) < 0 or not any(plain):
        return readings
    return {
        cell: (a and -a, b and -b, unit) if sides[cell] else (a, b, unit) for cell, (a, b, unit) in readings.items()
    }
