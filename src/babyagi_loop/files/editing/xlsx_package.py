"""The parts of an .xlsx file, the links between them, and its cell formats."""

import copy
import posixpath
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from lxml import etree
from openpyxl.styles.numbers import BUILTIN_FORMATS, is_date_format

from .book import Package

_TYPES = "[Content_Types].xml"
_EAST_ASIAN_DATES = (*range(27, 37), *range(50, 59))


def add_child(parent: Any, name: str, /, **attributes: str) -> Any:
    """Appends an element in its parent's namespace."""
    return etree.SubElement(parent, etree.QName(etree.QName(parent).namespace, name), attributes)


class XlsxPackage(Package):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        [self.workbook] = self.linked("", "officeDocument").values()

    def _links(self, part: str) -> Any:
        name = posixpath.join(posixpath.dirname(part), "_rels", posixpath.basename(part) + ".rels")
        return self.tree(name) if name in self.parts else []

    def linked(self, part: str, kind: str) -> dict[str, str]:
        """Returns the parts of a kind that a part links to, by the id of the link."""
        found = {}
        for link in self._links(part):
            if link.get("Type", "").endswith("/" + kind):
                name = posixpath.join("/", posixpath.dirname(part), unquote(link.get("Target")))
                found[link.get("Id")] = posixpath.normpath(name).lstrip("/")
        return {key: name for key, name in found.items() if name in self.parts}

    def add_worksheet(self, data: bytes) -> tuple[str, str, str]:
        """Returns the new part's name, the attribute that names its link, and the link's id."""
        links, folder = self._links(self.workbook), posixpath.dirname(self.workbook)
        ids, number = {link.get("Id") for link in links}, 1
        while (name := posixpath.join(folder, f"worksheets/sheet{number}.xml")) in self.parts or f"rId{number}" in ids:
            number += 1
        self.parts[name] = data
        kind = next(link.get("Type") for link in links if link.get("Type").endswith("/worksheet"))
        add_child(links, "Relationship", Id=f"rId{number}", Type=kind, Target=f"worksheets/sheet{number}.xml")
        content = "application/vnd.openxmlformats-officedocument.spreadsheetml.worksheet+xml"
        add_child(self.tree(_TYPES), "Override", PartName="/" + name, ContentType=content)
        return name, f"{{{kind.removesuffix('/worksheet')}}}id", f"rId{number}"

    def drop_calculation_order(self) -> None:
        """Excel calls a workbook damaged if this list names a cell with no formula, and makes a new one unasked."""
        for key, name in self.linked(self.workbook, "calcChain").items():
            del self.parts[name]
            for root, attribute, value in (
                (self._links(self.workbook), "Id", key),
                (self.tree(_TYPES), "PartName", "/" + name),
            ):
                root[:] = [each for each in root if each.get(attribute) != value]


class Styles:
    def __init__(self, package: XlsxPackage) -> None:
        parts = list(package.linked(package.workbook, "styles").values())
        self._root: Any = package.tree(parts[0]) if parts else None
        self._cells = None if self._root is None else self._root.find("{*}cellXfs")
        self.is_date, self.with_format = cache(self._is_date), cache(self._with_format)

    def _codes(self) -> dict[int, str]:
        own = {
            int(each.get("numFmtId")): each.get("formatCode") for each in self._root.iterfind("{*}numFmts/{*}numFmt")
        }
        return {**BUILTIN_FORMATS, **own}

    def _is_date(self, style: int) -> bool:
        if self._cells is None or style >= len(self._cells):
            return False
        number = int(self._cells[style].get("numFmtId", 0))
        code = self._codes().get(number)
        return bool(is_date_format(code)) if code else number in _EAST_ASIAN_DATES

    def _with_format(self, style: int, code: str) -> int | None:
        """Returns a style with the same looks and this number format, or None if the workbook has no styles."""
        if self._cells is None or style >= len(self._cells):
            return None
        codes = self._codes()
        if codes.get(int(self._cells[style].get("numFmtId", 0))) == code:
            return style
        number = next((number for number, each in codes.items() if each == code), None)
        if number is None:
            if (formats := self._root.find("{*}numFmts")) is None:
                self._root.insert(0, formats := add_child(self._root, "numFmts"))
            add_child(formats, "numFmt", numFmtId=str(number := max(163, *codes) + 1), formatCode=code)
            formats.set("count", str(len(formats)))
        new = copy.deepcopy(self._cells[style])
        new.attrib.update({"numFmtId": str(number), "applyNumberFormat": "1"})
        for index, other in enumerate(self._cells):
            if etree.tostring(other, method="c14n", exclusive=True) == etree.tostring(
                new, method="c14n", exclusive=True
            ):
                return index
        self._cells.append(new)
        self._cells.set("count", str(len(self._cells)))
        return len(self._cells) - 1
