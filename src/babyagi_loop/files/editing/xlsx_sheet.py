"""The cells of one sheet of an .xlsx workbook."""

import re
from collections.abc import Iterator
from typing import Any

from lxml import etree

from .book import parse_xml, xml_bytes
from .references import column_letters, column_number

_DATA = re.compile(rb"<((?:\w+:)?)sheetData\s*(?:/>|>(.*)</\1sheetData\s*>)", re.DOTALL)
_ROW_NUMBER = re.compile(rb"""[^>]*?\sr=["'](\d+)""")
_ADDRESS = re.compile(rb"""(<(?:\w+:)?(?:c|row)\s(?:[^>]*?\s)?r=["'][A-Z]*)\d+""")
_FORMULA = re.compile(rb"<(?:\w+:)?f[\s/>]")


class Sheet:
    """Rows are kept as bytes and parsed one at a time: as a tree, a cell would take a kilobyte."""

    def __init__(self, data: bytes) -> None:
        match = _DATA.search(data) or _DATA.search(data := xml_bytes(parse_xml(data)))
        if not match:
            raise KeyError("sheetData")
        prefix = match[1]
        self.root = parse_xml(data[: match.start()] + b"<%ssheetData/>" % prefix + data[match.end() :])
        self._skeleton = xml_bytes(self.root)
        self.namespace = self.root.tag[: self.root.tag.index("}") + 1]
        holder = etree.tostring(etree.Element(self.namespace + "sheetData", nsmap=self.root.nsmap))
        self._start, self._end = holder[:-2] + b">", b"</%s>" % holder[1:].split()[0]
        self.rows: dict[int, bytes] = {}
        number = -1
        for row in re.findall(rb"<%srow\b[^>]*?(?:/>|>.*?</%srow\s*>)" % (prefix, prefix), match[2] or b"", re.DOTALL):
            stated = _ROW_NUMBER.match(row)
            number = int(stated[1]) - 1 if stated else number + 1
            self.rows[number] = row
        self._prefix, self.changed = prefix, False
        self._open: tuple[int, Any, dict[int, Any]] | None = None

    def _parse(self, number: int) -> tuple[Any, dict[int, Any]]:
        row = parse_xml(self._start + self.rows.get(number, b"<%srow/>" % self._prefix) + self._end)[0]
        cells, column = {}, -1
        for cell in row.iterchildren(self.namespace + "c"):
            stated = cell.get("r")
            column = column_number(stated.rstrip("0123456789")) if stated else column + 1
            cells[column] = cell
        return row, cells

    def read(self, number: int) -> tuple[Any, dict[int, Any]]:
        """Returns a row and its cells by column. They are not to be changed."""
        return self._open[1:] if self._open and self._open[0] == number else self._parse(number)

    def edit(self, number: int) -> tuple[Any, dict[int, Any]]:
        """Returns the same, and saves what is done to them before another row is edited."""
        if not self._open or self._open[0] != number:
            self.close()
            self._open, self.changed = (number, *self._parse(number)), True
        return self._open[1:]

    def cell(self, row: int, column: int) -> Any:
        element, cells = self.edit(row)
        if column not in cells:
            cells[column] = etree.SubElement(element, self.namespace + "c")
        return cells[column]

    def close(self) -> None:
        if self._open:
            number, row, cells = self._open
            row.set("r", str(number + 1))
            row.attrib.pop("spans", None)
            for column, cell in cells.items():
                cell.set("r", f"{column_letters(column)}{number + 1}")
            row[:] = [*(cells[column] for column in sorted(cells)), *row.findall(self.namespace + "extLst")]
            data = etree.tostring(row.getparent(), encoding="UTF-8")
            self.rows[number], self._open = data[data.index(b">") + 1 : -len(self._end)], None

    def renumber(self, places: dict[int, int]) -> None:
        """Keeps the rows named, each under its new number."""
        self.close()
        rows, self.rows, self.changed = self.rows, {}, True
        for old, new in places.items():
            self.rows[new] = rows[old] if old == new else _ADDRESS.sub(b"\\g<1>%d" % (new + 1), rows[old])
            if not _ROW_NUMBER.match(rows[old]):
                self.edit(new)

    def formula_cells(self) -> Iterator[tuple[int, int, Any]]:
        """Yields the row, the column and the formula element of each cell that has one."""
        self.close()
        for number in [number for number, data in self.rows.items() if _FORMULA.search(data)]:
            for column, cell in self.read(number)[1].items():
                if (formula := cell.find(self.namespace + "f")) is not None:
                    yield number, column, formula

    def to_bytes(self) -> bytes | None:
        """Returns None if nothing has changed."""
        self.close()
        skeleton = xml_bytes(self.root)
        if not self.changed and skeleton == self._skeleton:
            return None
        before, after = skeleton.split(b"<%ssheetData/>" % self._prefix)
        rows = (self.rows[number] for number in sorted(self.rows))
        return b"".join((before, b"<%ssheetData>" % self._prefix, *rows, b"</%ssheetData>" % self._prefix, after))
