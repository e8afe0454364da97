"""Edits .xlsx and .xlsm workbooks in their XML. Loading and saving with a library would drop what it does not know."""

import re
from datetime import datetime, time
from functools import cached_property
from pathlib import Path
from typing import Any

from .book import NO_RESULT, Book, NamedTable
from .formula_functions import CellError
from .references import Area, Change, Mover, Place, change_areas
from .xlsx_moving import move_cells, move_ranges, move_sheet_parts
from .xlsx_package import Styles, XlsxPackage, add_child
from .xlsx_sheet import Sheet
from .xlsx_tables import rename_fields, update_tables

_UNWRITABLE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_SHARED_TEXT = re.compile(rb"""\st=["']s["'][^>]*>.*?<(?:\w+:)?v(?:\s[^>]*)?>\s*(\d+)""", re.DOTALL)
_HIDDEN = re.compile(rb"""[^>]*\shidden=["'](?:1|true)""")
_BEFORE_CALCULATION = ("sheets", "functionGroups", "externalReferences", "definedNames")
_KEEP_SPACES = "{http://www.w3.org/XML/1998/namespace}space"


def _escaped(text: str) -> str:
    return _UNWRITABLE.sub(lambda match: f"_x{ord(match[0]):04X}_", text)


def _text(holder: Any) -> str:
    text = "".join(each.text or "" for path in ("{*}t", "{*}r/{*}t") for each in holder.iterfind(path))
    return re.sub(r"_x([0-9A-Fa-f]{4})_", lambda match: chr(int(match[1], 16)), text) if "_x" in text else text


class XlsxBook(Book):
    def __init__(self, path: Path) -> None:
        self._package = package = XlsxPackage(path)
        self._root = package.tree(package.workbook)
        links = package.linked(package.workbook, "worksheet")
        self._parts = {
            each.get("name"): links[value]
            for each in self._root.iterfind("{*}sheets/{*}sheet")
            for key, value in each.items()
            if key.endswith("}id") and value in links
        }
        self.sheets, self.arrays = list(self._parts), {}
        if any(each.get("date1904") in ("1", "true") for each in self._root.iterfind("{*}workbookPr")):
            self.epoch = datetime(1904, 1, 1)
        self._loaded: dict[str, Sheet] = {}
        self._styles = Styles(package)
        self._shared: dict[Place, dict[Place, str]] = {}
        """For each cell that shares a formula with others, all those cells with their own wording of it."""
        self._extent: dict[str, tuple[int, int]] = {}
        self._stale = False

    def _sheet(self, name: str) -> Sheet:
        if name not in self._loaded:
            self._loaded[name] = Sheet(self._package.parts[self._parts[name]])
        return self._loaded[name]

    @cached_property
    def _strings(self) -> list[Any]:
        parts = self._package.linked(self._package.workbook, "sharedStrings").values()
        return [each for part in parts for each in self._package.tree(part).iterfind("{*}si")]

    def formulas(self) -> dict[Place, str]:
        return self._formulas

    @cached_property
    def _formulas(self) -> dict[Place, str]:
        found: dict[Place, str] = {}
        for name in self.sheets:
            groups: dict[str, dict[Place, str]] = {}
            for row, column, element in self._sheet(name).formula_cells():
                place, text, kind = (name, row, column), element.text or "", element.get("t")
                if kind == "shared":
                    group = self._shared[place] = groups.setdefault(element.get("si"), {})
                    if group and not text:
                        (_, top, left), first = next(iter(group.items()))
                        text = _shifted(first, row - top, column - left)
                    group[place] = text
                elif kind in ("array", "dataTable") and element.get("ref"):
                    area, text = Area.parse(element.get("ref")), text or "INDIRECT()"
                    for member in (
                        (name, r, c) for r in range(area.top, area.bottom + 1) for c in range(area.left, area.right + 1)
                    ):
                        self.arrays[member], found[member] = area, text
                if text:
                    found[place] = text
        return found

    def change_areas(self, formula: str, change: Change) -> str:
        return change_areas(formula, change)

    def names(self) -> dict[tuple[str | None, str], str]:
        order = {str(index): each.get("name") for index, each in enumerate(self._root.iterfind("{*}sheets/{*}sheet"))}
        return {
            (order.get(each.get("localSheetId")), each.get("name").casefold()): each.text or ""
            for each in self._root.iter("{*}definedName")
        }

    def _table_parts(self, sheet: str) -> list[Any]:
        return [self._package.tree(name) for name in self._package.linked(self._parts[sheet], "table").values()]

    def tables(self) -> dict[str, NamedTable]:
        return {
            table.get("displayName").casefold(): NamedTable(
                sheet,
                Area.parse(table.get("ref")),
                table.get("headerRowCount") != "0",
                table.get("totalsRowCount", "0") != "0",
                [column.get("name") for column in table.iter("{*}tableColumn")],
            )
            for sheet in self.sheets
            for table in self._table_parts(sheet)
        }

    def values(self, sheet: str, row: int) -> dict[int, Any]:
        cells = self._sheet(sheet).read(row)[1]
        return {column: value for column, cell in cells.items() if (value := self._value(cell)) is not None}

    def _value(self, cell: Any) -> Any:
        kind, children = cell.get("t"), {child.tag.rpartition("}")[2]: child for child in cell.iterchildren("*")}
        saved = children["v"].text if "v" in children else None
        if "is" in children:
            return _text(children["is"])
        if not saved:
            return "" if kind == "str" and "v" in children else NO_RESULT if "f" in children else None
        if kind in (None, "n"):
            return float(saved)
        if kind == "s":
            return _text(self._strings[int(saved)])
        if kind == "d":
            return self.serial(datetime.fromisoformat(saved).replace(tzinfo=None)) if "-" in saved else NO_RESULT
        return saved in ("1", "true") if kind == "b" else CellError(saved) if kind == "e" else saved

    def height(self, sheet: str) -> int:
        self._sheet(sheet).close()
        return max(self._sheet(sheet).rows, default=-1) + 1

    def hides_rows(self, sheet: str) -> bool:
        return any(map(_HIDDEN.match, self._sheet(sheet).rows.values()))

    def merged(self, sheet: str) -> list[Area]:
        return [Area.parse(each.get("ref")) for each in self._sheet(sheet).root.iter("{*}mergeCell")]

    def add_sheet(self, name: str) -> None:
        namespace = self._root.tag[1:].partition("}")[0]
        empty = f'<worksheet xmlns="{namespace}"><dimension ref="A1"/><sheetData/></worksheet>'
        self._parts[name], attribute, link = self._package.add_worksheet(empty.encode())
        listed = self._root.find("{*}sheets")
        number = max(int(each.get("sheetId")) for each in listed) + 1
        add_child(listed, "sheet", name=name, sheetId=str(number)).set(attribute, link)
        self.sheets.append(name)

    def rename_columns(self, mover: Mover, formulas: dict[Place, str]) -> dict[Place, str]:
        tables = self.tables()
        names = update_tables(self._table_parts(mover.sheet), mover)
        if not names:
            return {}
        own = [(table.get("displayName"), table) for table in self._table_parts(mover.sheet)]
        for within, root in (*own, ("", self._root), *(("", self._sheet(name).root) for name in self.sheets)):
            kinds = ("calculatedColumnFormula", "totalsRowFormula", "definedName", "formula", "formula1", "formula2")
            for element in root.iter(*("{*}" + kind for kind in kinds)):
                element.text = rename_fields(element.text or "", names, within, "a name or a rule")
        changed = {}
        for place, formula in formulas.items():
            if "[" in formula and (place[0] != mover.sheet or mover.cell(*place[1:])):
                around = (key for key, each in tables.items() if each.sheet == place[0] and each.area.holds(*place[1:]))
                if (new := rename_fields(formula, names, next(around, ""), "a formula")) != formula:
                    changed[place] = new
        return changed

    def move(self, mover: Mover) -> None:
        sheet = self._sheet(mover.sheet)
        for (name, row, column), area in self.arrays.items():
            if name == mover.sheet and (row, column) == area[:2] and (new := mover.area(area, False, exact=False)):
                sheet.cell(row, column).find("{*}f").set("ref", str(new))
        move_cells(sheet, mover, self._styles)
        move_sheet_parts(self._package, self._parts[mover.sheet], mover)
        move_ranges(self._package, {name: self._sheet(name).root for name in self.sheets}, mover)
        self._package.drop_calculation_order()

    def _unshare(self, place: Place) -> None:
        for member, text in self._shared.get(place, {}).items():
            del self._shared[member]
            if (element := self._sheet(member[0]).cell(*member[1:]).find("{*}f")) is not None:
                element.attrib.clear()
                element.text = text

    def set_formula(self, place: Place, formula: str) -> None:
        self._unshare(place)
        cell = self._sheet(place[0]).cell(*place[1:])
        if (element := cell.find("{*}f")) is not None:
            element.text = None if element.get("t") == "dataTable" else formula
        elif place not in self.arrays:
            cell.insert(0, add_child(cell, "f"))
            cell[0].text = formula

    def set_value(self, place: Place, value: Any, keep_format: bool) -> None:
        name, row, column = place
        if next(iter(self._shared.get(place, ())), None) == place:  # The others take their wording from this cell.
            self._unshare(place)
        cell = self._sheet(name).cell(row, column)
        if cell.find("{*}f") is not None:
            self._package.drop_calculation_order()
        style = int(cell.get("s", 0))
        cell.clear()
        bottom, right = self._extent.get(name, (0, 0))
        self._extent[name] = max(bottom, row), max(right, column)
        if isinstance(value, datetime | time):
            code = "hh:mm:ss" if isinstance(value, time) else "yyyy-mm-dd" + " hh:mm:ss" * (value.time() != time())
            dated = style if keep_format and self._styles.is_date(style) else self._styles.with_format(style, code)
            moment = datetime.combine(self.epoch, value) if isinstance(value, time) else value
            style, value = (style, str(value)) if dated is None else (dated, self.serial(moment))
        elif not keep_format or (type(value) in (int, float) and self._styles.is_date(style)):
            style = self._styles.with_format(style, "General") or 0
        if style:
            cell.set("s", str(style))
        if isinstance(value, str):
            cell.set("t", "inlineStr")
            text = add_child(add_child(cell, "is"), "t")
            text.text = _escaped(value)
            if value != value.strip() or "\n" in value:
                text.set(_KEEP_SPACES, "preserve")
        elif value is not None:
            _store(cell, value)

    def set_result(self, place: Place, result: Any) -> None:
        cell = self._sheet(place[0]).cell(*place[1:])
        cell[:] = cell.findall("{*}f")
        cell.attrib.pop("t", None)
        if result is not NO_RESULT:
            _store(cell, result)
        self._stale = True

    def to_bytes(self) -> bytes:
        package = self._package
        for name, (bottom, right) in self._extent.items():
            for size in self._sheet(name).root.iterfind("{*}dimension"):
                old = Area.parse(size.get("ref"))
                size.set("ref", str(Area(old.top, old.left, max(old.bottom, bottom), max(old.right, right))))
        unused: set[bytes] = set()
        for name, sheet in self._loaded.items():
            if (data := sheet.to_bytes()) is not None:
                unused.update(_SHARED_TEXT.findall(package.parts[self._parts[name]]))
                package.parts[self._parts[name]] = data
        self._erase_strings(unused)
        self._ask_for_refresh()
        return package.to_bytes()

    def _erase_strings(self, candidates: set[bytes]) -> None:
        """Text that was deleted from its last cell must not live on in the workbook's list of strings."""
        for name, data in self._package.parts.items():
            if candidates and name.endswith(".xml") and b"sheetData" in data:
                candidates -= set(_SHARED_TEXT.findall(data))
        for index in map(int, candidates):
            if index < len(self._strings):
                self._strings[index].clear()
                add_child(self._strings[index], "t")

    def _ask_for_refresh(self) -> None:
        edited = {name for name, sheet in self._loaded.items() if sheet.changed}
        for part in self._package.linked(self._package.workbook, "pivotCacheDefinition").values():
            cache = self._package.tree(part)
            if any(source.get("sheet") in (None, *edited) for source in cache.iter("{*}worksheetSource")):
                cache.set("refreshOnLoad", "1")
        if self._stale:
            if (settings := self._root.find("{*}calcPr")) is None:
                before = list(self._root.iterchildren(*("{*}" + name for name in _BEFORE_CALCULATION)))
                before[-1].addnext(settings := add_child(self._root, "calcPr"))
            settings.set("fullCalcOnLoad", "1")


def _shifted(formula: str, rows: int, columns: int) -> str:
    return change_areas(formula, lambda _, area: area.shifted(rows, columns))


def _store(cell: Any, value: Any) -> None:
    if isinstance(value, bool | str | CellError):
        cell.set("t", "b" if isinstance(value, bool) else "str" if isinstance(value, str) else "e")
        text = str(int(value)) if isinstance(value, bool) else _escaped(str(value))
    else:
        text = repr(value).removesuffix(".0")
    add_child(cell, "v").text = text
