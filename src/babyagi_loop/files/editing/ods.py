"""Edits OpenDocument spreadsheets in their XML."""

import re
from collections.abc import Iterator
from datetime import datetime, time, timedelta
from pathlib import Path
from typing import Any

from lxml import etree

from .book import NO_RESULT, Book, Package
from .formula_functions import CellError
from .ods_grid import OFFICE, TABLE, TEXT, Grid, cells_of, own_cell, rearrange, repeats
from .references import STRING, Area, Change, Mover, Place, sheet_name

_SHEET = r"\$?('(?:[^']|'')++'|[^\s.:'\[\]$\"]*)"
_CORNER = r"\.(\$?[A-Z]{1,3}\$?\d+|\$?[A-Z]{1,3}|\$?\d+)(?![\w.])"
_ADDRESS = re.compile(rf"(?<![\w#'$]){_SHEET}{_CORNER}(?::{_SHEET}{_CORNER})?")
_BRACKETS = re.compile(rf"{STRING}|\[((?:'[^']*'|[^\]'])*+)\]|;")
_POINTS_AT_CELLS = re.compile(r".*(?:range-address|cell-address|print-ranges|update-of-ranges)")
_VALUE = re.compile(r".*\}(?:value-type|(?:\w+-)?value|currency)")
_ERROR = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}value-type"
_DURATION = re.compile(r"PT(\d+)H(\d+)M([\d.]+)S")


def _parse(match: re.Match[str]) -> tuple[str | None, Area]:
    sheet, last = sheet_name(match[1]), sheet_name(match[3])
    area = Area.parse(f"{match[2]}:{match[4]}" if match[4] else match[2])
    return f"{sheet}:{last}" if last and last != sheet else sheet, area


def _change_addresses(text: str, change: Change) -> str:
    def replace(match: re.Match[str]) -> str:
        sheet, old = _parse(match)
        if (new := change(sheet, old)) == old:
            return match[0]
        first, *last = new.corners()
        between = text[match.end(2) : match.start(4)] + last[0] if last else ""
        return text[match.start() : match.start(2)] + first + between

    return _ADDRESS.sub(replace, text)


def _text(element: Any) -> str:
    marks = {TEXT + "tab": "\t", TEXT + "line-break": "\n", TEXT + "s": " " * int(element.get(TEXT + "c", 1))}
    inner = "".join(_text(child) + (child.tail or "") for child in element.iterchildren("*"))
    return marks.get(element.tag) or (element.text or "") + inner


class OdsBook(Book):
    def __init__(self, path: Path) -> None:
        self._package = Package(path)
        self._root = self._package.tree("content.xml")
        tables = self._root.iterfind(f"{OFFICE}body/{OFFICE}spreadsheet/{TABLE}table")
        self._grids = {table.get(TABLE + "name"): Grid(table) for table in tables}
        self.sheets, self.arrays = list(self._grids), {}
        for each in self._root.iter(TABLE + "null-date"):
            self.epoch = datetime.fromisoformat(each.get(TABLE + "date-value", "1899-12-30"))

    def _with(self, sheet: str, attribute: str) -> Iterator[tuple[int, int, Any]]:
        for number, row in enumerate(self._grids[sheet].rows):
            for start, cell in cells_of(row):
                if cell.get(TABLE + attribute):
                    yield from ((number, column, cell) for column in range(start, start + repeats(cell)))

    def _spans(self, sheet: str, kind: str) -> Iterator[tuple[Area, Any]]:
        for row, column, cell in self._with(sheet, f"number-{kind}columns-spanned"):
            rows, columns = (int(cell.get(f"{TABLE}number-{kind}{way}-spanned", 1)) for way in ("rows", "columns"))
            yield Area(row, column, row + rows - 1, column + columns - 1), cell

    def formulas(self) -> dict[Place, str]:
        found: dict[Place, str] = {}
        for sheet in self.sheets:
            for row, column, cell in self._with(sheet, "formula"):
                found[sheet, row, column] = cell.get(TABLE + "formula")
            for area, cell in self._spans(sheet, "matrix-"):
                for row in range(area.top, area.bottom + 1):
                    for column in range(area.left, area.right + 1):
                        self.arrays[sheet, row, column], found[sheet, row, column] = area, cell.get(TABLE + "formula")
        return found

    def change_areas(self, formula: str, change: Change) -> str:
        return _BRACKETS.sub(
            lambda match: f"[{_change_addresses(match[1], change)}]" if match[1] else match[0], formula
        )

    def in_excel_notation(self, formula: str) -> str:
        def replace(match: re.Match[str]) -> str:
            if not match[1]:
                return "," if match[0] == ";" else match[0]
            if not (found := _ADDRESS.fullmatch(match[1])):
                return "#"
            sheet, area = _parse(found)
            return "'{}'!{}".format(sheet.replace("'", "''"), area) if sheet else str(area)

        return _BRACKETS.sub(replace, re.sub(r"^(?:\w+:)?=", "", formula))

    def names(self) -> dict[tuple[str | None, str], str]:
        return {
            (each.getparent().getparent().get(TABLE + "name"), each.get(TABLE + "name", "").casefold()): (
                each.get(TABLE + "expression")
                or f"[{each.get(TABLE + 'cell-range-address') or each.get(TABLE + 'target-range-address')}]"
            )
            for each in self._root.iter(TABLE + "named-range", TABLE + "named-expression", TABLE + "database-range")
        }

    def values(self, sheet: str, row: int) -> dict[int, Any]:
        found: dict[int, Any] = {}
        for element in self._grids[sheet].rows[row : row + 1]:
            for start, cell in cells_of(element):
                if (value := self._value(cell)) is not None:
                    found |= dict.fromkeys(range(start, start + repeats(cell)), value)
        return found

    def _value(self, cell: Any) -> Any:
        kind, lines = cell.get(OFFICE + "value-type"), cell.findall(TEXT + "p")
        if kind in ("float", "percentage", "currency"):
            return float(cell.get(OFFICE + "value"))
        if kind == "date":
            return self.serial(datetime.fromisoformat(cell.get(OFFICE + "date-value")).replace(tzinfo=None))
        if kind == "time":
            parts = _DURATION.fullmatch(cell.get(OFFICE + "time-value"))
            return (int(parts[1]) * 3600 + int(parts[2]) * 60 + float(parts[3])) / 86_400 if parts else NO_RESULT
        if kind == "boolean":
            return cell.get(OFFICE + "boolean-value") == "true"
        if not kind and not lines:
            return NO_RESULT if cell.get(TABLE + "formula") else None
        text = cell.get(OFFICE + "string-value") or "\n".join(map(_text, lines))
        return CellError(text) if cell.get(_ERROR) == "error" else text

    def height(self, sheet: str) -> int:
        return len(self._grids[sheet].rows)

    def hides_rows(self, sheet: str) -> bool:
        return any(row.get(TABLE + "visibility", "visible") != "visible" for row in self._grids[sheet].rows)

    def merged(self, sheet: str) -> list[Area]:
        return [area for area, _ in self._spans(sheet, "")]

    def add_sheet(self, name: str) -> None:
        last = self._grids[self.sheets[-1]].table
        last.addnext(table := etree.SubElement(last.getparent(), TABLE + "table", {TABLE + "name": name}))
        etree.SubElement(table, TABLE + "table-column")
        etree.SubElement(etree.SubElement(table, TABLE + "table-row"), TABLE + "table-cell")
        self._grids[name] = Grid(table)
        self.sheets.append(name)

    def move(self, mover: Mover) -> None:
        grid, merged = self._grids[mover.sheet], self.merged(mover.sheet)
        rearrange(grid, mover.plan)
        for old in merged:
            if (new := mover.area(old, False, exact=False)) and new.size != old.size:
                grid.merge(new)
        objects = [name for name in self._package.parts if name.endswith("/content.xml")]
        for root in (self._root, *map(self._package.tree, objects)):
            for element in root.iter("*"):
                if element.tag not in (TABLE + "table-cell", TABLE + "table-row"):
                    self._move_attributes(element, mover, in_chart=root is not self._root)

    def _move_attributes(self, element: Any, mover: Mover, in_chart: bool) -> None:
        def loosely(sheet: str | None, area: Area) -> Area:
            if not mover.is_edited(sheet):
                return area
            if area.form == "cell" and not in_chart:  # Such as the cell that a rule is written for.
                row, column = mover.plan.rows.slot(area.top), (mover.cell(*area[:2]) or area)[1]
                return area._replace(top=row, bottom=row, left=column, right=column)
            return mover.area(area, widen=element.tag != TABLE + "named-range", exact=False) or area

        base = next((value for key, value in element.items() if key.endswith("}base-cell-address")), "")
        for key, value in element.items():
            if key.endswith(("}values-cell-range-address", "}expression")) or (
                element.tag == TABLE + "named-range" and key.endswith("}cell-range-address")
            ):
                what = "a chart" if in_chart else f"the name {element.get(TABLE + 'name')}"
                element.set(key, _change_addresses(value, mover.follow(what, value)))
            elif _POINTS_AT_CELLS.fullmatch(key):
                element.set(key, _change_addresses(value, loosely))
            elif "[" in value and (found := _ADDRESS.fullmatch(base)) and mover.is_edited(_parse(found)[0]):
                sheet, old = _parse(found)
                element.set(key, self.change_areas(value, mover.follow_rule(old, loosely(sheet, old))))

    def _cell(self, place: Place) -> Any:
        return own_cell(self._grids[place[0]].own_row(place[1]), place[2])

    def set_formula(self, place: Place, formula: str) -> None:
        cell = self._cell(place)
        if place not in self.arrays or cell.get(TABLE + "formula"):
            cell.set(TABLE + "formula", formula)

    def set_value(self, place: Place, value: Any, keep_format: bool) -> None:
        cell = self._cell(place)
        cell.attrib.pop(TABLE + "formula", None)
        if not keep_format and cell.get(OFFICE + "value-type") not in (None, "string"):
            cell.set(TABLE + "style-name", "Default")
        self._store(cell, value, dict(cell.attrib) if keep_format else {})

    def set_result(self, place: Place, result: Any) -> None:
        cell = self._cell(place)
        if type(result) is float and cell.get(OFFICE + "value-type") == "date" and 0 < result < 2_000_000:
            result = self.epoch + timedelta(result)
        self._store(cell, None if result is NO_RESULT else result, dict(cell.attrib))

    def _store(self, cell: Any, value: Any, old: dict[str, str]) -> None:
        for key in filter(_VALUE.fullmatch, cell.keys()):
            del cell.attrib[key]
        cell[:] = [child for child in cell if child.tag != TEXT + "p"]
        if value is None:
            return
        shown, attributes = str(value), {"value-type": "string"}
        if isinstance(value, bool):
            attributes = {"value-type": "boolean", "boolean-value": shown.lower()}
        elif isinstance(value, datetime):
            shown = shown.removesuffix(" 00:00:00")
            attributes = {"value-type": "date", "date-value": shown.replace(" ", "T")}
        elif isinstance(value, time):
            attributes = {"value-type": "time", "time-value": f"PT{value:%HH%MM%SS}"}
        elif isinstance(value, int | float):
            shown, kind = shown.removesuffix(".0"), old.get(OFFICE + "value-type", "")
            attributes = {"value-type": kind if kind in ("percentage", "currency") else "float", "value": shown}
            attributes |= {"currency": old[OFFICE + "currency"]} if OFFICE + "currency" in old else {}
        elif isinstance(value, CellError):
            cell.set(_ERROR, "error")
        cell.attrib.update({OFFICE + key: each for key, each in attributes.items()})
        for line in re.sub(r"[\x00-\x08\x0b\x0c\x0e-\x1f]", "\ufffd", shown).split("\n"):
            paragraph = etree.SubElement(cell, TEXT + "p")
            paragraph.text, *rest = re.split(r"(\t|^ |(?<= ) )", line)  # Bare, such spaces would be dropped.
            for mark, tail in zip(rest[::2], rest[1::2], strict=True):
                etree.SubElement(paragraph, TEXT + ("tab" if mark == "\t" else "s")).tail = tail

    def to_bytes(self) -> bytes:
        return self._package.to_bytes()
