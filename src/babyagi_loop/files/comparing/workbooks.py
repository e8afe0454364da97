"""What an edit takes from a workbook: sheets, charts, pictures, formulas, formats, and what their tables hold."""

import re
import zipfile
from collections import Counter
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..containers import TooLarge
from ..tables.cells import Formula
from ..tables.sources import all_rows
from ..tables.workbooks import as_cell, open_workbook
from .findings import Comparison, Deadline, counted, listed, quoted
from .tables import Alignment, Row, compare_tables

MAX_UNPACKED = 100_000_000
_OFFICE_XML = (".xlsx", ".xlsm", ".xltx")
_OBJECTS = {
    "chart": re.compile(r".*/charts/chart[^/]*\.xml|Object \d+/content\.xml"),
    "picture": re.compile(r".*/media/.+|Pictures/.+"),
    "pivot table": re.compile(r".*/pivotTables/[^/]+\.xml"),
    "macro project": re.compile(r".*/vbaProject\.bin"),
}
_SETTINGS = {
    b"mergeCell": "merged cells",
    b"cfRule": "conditional formats",
    b"dataValidation": "validation rules",
    b"hyperlink": "links",
    b"comment": "comments",
    b"col": "column widths",
    b"pane": "frozen panes",
    b"tablePart": "table styles",
}
_SETTING = re.compile(rb"<(?:\w+:)?(%b)[ >]" % b"|".join(_SETTINGS))
# References shift when rows move, so they are no part of what makes two formulas the same.
_REFERENCE = re.compile(r"\$?\b[A-Z]{1,3}\$?\d+\b|#REF!")

Style = tuple[object, ...]


@dataclass
class Sheet:
    rows: list[Row]
    styles: list[list[Style]] = field(default_factory=list)


def compare_workbooks(old: Path, new: Path, suffix: str, name: str, found: Comparison, deadline: Deadline) -> None:
    before, after = read_sheets(old, suffix, deadline), read_sheets(new, suffix, deadline)
    renamed = _renamed(before, after)
    found.adds |= bool(after.keys() - before.keys() - set(renamed.values()))
    for title, sheet in before.items():
        if (successor := after.get(renamed.get(title, title))) is None:
            if any(map(any, sheet.rows)):
                found.note("sheet", f"Removes the sheet {quoted(title)} from {name}", title)
            continue
        if title in renamed:
            found.note("formats", f"Renames the sheet {quoted(title)} of {name} to {quoted(renamed[title])}")
        place = name if len(before) == 1 else f"the sheet {quoted(title)} of {name}"
        if len(before) > 1 and any(map(any, sheet.rows)) and not any(map(any, successor.rows)):
            found.note("sheet", f"Empties {place}", title)
            continue
        alignment = compare_tables(sheet.rows, successor.rows, place, found, deadline)
        if plain := _unstyled(sheet, successor, alignment):
            found.note("formats", f"Removes the format of {counted(plain, 'cell')} from {place}")
    compare_objects(old, new, name, found)
    has_cut = any(finding.kind in ("rows", "columns") for finding in found.findings)
    if not has_cut and (formulas := _odf_formulas(old) - _odf_formulas(new)) > 0:
        found.note("formulas", f"Removes {counted(formulas, 'formula')} from {name}")
    settings, kept = _settings(old), _settings(new)
    # A removed row takes its own links and comments with it.
    if lost := sorted(settings - kept - ({"links", "comments", "merged cells"} if has_cut else set())):
        found.note("formats", f"Removes the {listed(lost, len(_SETTINGS))} from {name}")


def compare_objects(old: Path, new: Path, name: str, found: Comparison) -> None:
    """Notes the charts, pictures and macros that an Office or OpenDocument file has fewer of."""
    for noun, count in (_objects(old) - _objects(new)).items():
        found.note("objects", f"Removes {counted(count, noun)} from {name}")


def sheet_names(path: Path) -> list[str]:
    with open_workbook(path) as book:
        return book.names


def read_sheets(path: Path, suffix: str, deadline: Deadline) -> dict[str, Sheet]:
    """A formula's cell holds the formula, so that saved results do not count."""
    if suffix not in _OFFICE_XML:
        return {title: Sheet(list(rows)) for title, rows in all_rows(path, suffix).items()}
    import openpyxl

    with zipfile.ZipFile(path) as package:
        if sum(member.file_size for member in package.infolist()) > MAX_UNPACKED:
            raise TooLarge
    sheets, styles = {}, dict[int, Style]()

    def style(cell: Any) -> Style:
        if cell.value is None:
            return ()
        if cell._style_id not in styles:
            styles[cell._style_id] = _style(cell)
        return styles[cell._style_id]

    with path.open("rb") as file, closing(openpyxl.load_workbook(file, read_only=True, keep_links=False)) as book:
        for source in book.worksheets:
            source.reset_dimensions()
            sheets[source.title] = sheet = Sheet([])
            for row in source.iter_rows():
                deadline.check()
                sheet.rows.append(tuple(map(_text, row)))
                sheet.styles.append(list(map(style, row)))
    return sheets


def _text(cell: Any) -> str:
    if cell.data_type == "f":
        return Formula(_REFERENCE.sub("#", str(getattr(cell.value, "text", cell.value))))
    value = cell.value
    return str(as_cell(int(value) if isinstance(value, float) and value.is_integer() else value))


def _style(cell: Any) -> Style:
    """Returns the parts of a cell's look. A part is false where it is the default."""
    font, fill, border = cell.font, cell.fill, cell.border
    colour = font.color.rgb if font.color and font.color.type == "rgb" else ""
    sides = (border.left, border.right, border.top, border.bottom)
    return (
        cell.number_format != "General" and cell.number_format,
        font.b,
        font.i,
        colour[2:] != "000000" and colour,
        getattr(fill, "patternType", None) and fill.fgColor.value,
        any(side and side.style for side in sides),
    )


def _unstyled(old: Sheet, new: Sheet, alignment: Alignment) -> int:
    """Returns how many cells keep their value and lose a part of their look."""
    if not old.styles:
        return 0
    count, in_place = 0, all(a == b for a, b in alignment.rows.items())
    for a, b in alignment.rows.items():
        for c, d in alignment.columns.items():
            if c < len(old.rows[a]) and d < len(new.rows[b]) and old.rows[a][c] == new.rows[b][d]:
                looks = [old.styles[a][c]]
                # In a sort, a look may stay with its place, as the stripes of a table do.
                if not in_place and b < len(old.styles) and c < len(old.styles[b]) and old.styles[b][c]:
                    looks.append(old.styles[b][c])
                count += all(any(x and x != y for x, y in zip(look, new.styles[b][d], strict=False)) for look in looks)
    return count


def _renamed(old: dict[str, Sheet], new: dict[str, Sheet]) -> dict[str, str]:
    """Returns the new name of each sheet whose cells are mostly in a sheet that was not there before."""
    fresh = {title: {cell for row in sheet.rows for cell in row} for title, sheet in new.items() if title not in old}
    renamed = {}
    for title in (title for title in old if title not in new):
        cells = {cell for row in old[title].rows for cell in row if cell}
        if like := [other for other in fresh if 2 * len(cells & fresh[other]) > len(cells)]:
            renamed[title] = max(like, key=lambda other: len(cells & fresh[other]))
            del fresh[renamed[title]]
    return renamed


def _objects(path: Path) -> Counter[str]:
    if not zipfile.is_zipfile(path):
        return Counter()
    with zipfile.ZipFile(path) as package:
        names = package.namelist()
    return Counter(noun for noun, pattern in _OBJECTS.items() for name in names if pattern.fullmatch(name))


def _odf_formulas(path: Path) -> int:
    if not zipfile.is_zipfile(path):
        return 0
    with zipfile.ZipFile(path) as package:
        return package.read("content.xml").count(b" table:formula=") if "content.xml" in package.namelist() else 0


def _settings(path: Path) -> set[str]:
    if not zipfile.is_zipfile(path):
        return set()
    with zipfile.ZipFile(path) as package:
        parts = [name for name in package.namelist() if name.startswith(("xl/worksheets/", "xl/comments"))]
        return {_SETTINGS[tag] for part in parts for tag in _SETTING.findall(package.read(part))}
