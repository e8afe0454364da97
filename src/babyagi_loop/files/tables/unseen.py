"""The merged ranges and error cells of `.ods` and `.xlsb` workbooks, which calamine does not give."""

import posixpath
import struct
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.etree.ElementTree import fromstring, iterparse

from .merged import Span

_ODF = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_VALUE_TYPE = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}value-type"
_ROW, _ERROR, _FORMULA_ERROR, _SHEET, _MERGED = 0, 3, 11, 156, 176
_ERRORS = {0: "#NULL!", 7: "#DIV/0!", 15: "#VALUE!", 23: "#REF!", 29: "#NAME?", 36: "#NUM!", 42: "#N/A"}


@dataclass
class Unseen:
    spans: list[Span] = field(default_factory=list)
    errors: list[tuple[range, range, str]] = field(default_factory=list)
    """The rows and columns that hold an error, and its text."""


def unseen_in_ods(archive: zipfile.ZipFile) -> dict[str, Unseen]:
    """Returns them by the name of the sheet."""
    sheets, found, row = {}, Unseen(), 0
    with archive.open("content.xml") as content:
        for _, element in iterparse(content):
            if element.tag == _ODF + "table":
                sheets[element.get(_ODF + "name", "")], found, row = found, Unseen(), 0
            elif element.tag == _ODF + "table-row":
                column, rows = 0, range(row, row + int(element.get(_ODF + "number-rows-repeated", 1)))
                for cell in element:
                    columns = range(column, column + int(cell.get(_ODF + "number-columns-repeated", 1)))
                    if (height := int(cell.get(_ODF + "number-rows-spanned", 1))) > 1:
                        found.spans.append(((row, column), (row + height - 1, column)))
                    if cell.get(_VALUE_TYPE) == "error":
                        found.errors.append((rows, columns, "".join(cell.itertext()).strip()))
                    column = columns.stop
                row = rows.stop
                element.clear()
    return sheets


def unseen_in_xlsb(archive: zipfile.ZipFile, name: str) -> Unseen:
    """Returns those of one sheet. The records are laid out in Microsoft's [MS-XLSB]."""
    targets = {
        each.get("Id"): each.get("Target", "") for each in fromstring(archive.read("xl/_rels/workbook.bin.rels"))
    }
    parts = {}
    for _, data in _records(archive.read("xl/workbook.bin"), (_SHEET,)):
        end = 12 + 2 * int.from_bytes(data[8:12], "little")
        parts[data[end + 4 :].decode("utf-16-le")] = data[12:end].decode("utf-16-le")
    sheet = archive.read(posixpath.join("xl", targets[parts[name]]).lstrip("/"))
    found, row = Unseen(), 0
    for kind, data in _records(sheet, (_ROW, _ERROR, _FORMULA_ERROR, _MERGED)):
        (first,) = struct.unpack_from("<I", data)
        if kind == _ROW:
            row = first
        elif kind == _MERGED:
            top, bottom, left, right = struct.unpack_from("<4I", data)
            found.spans.append(((top, left), (bottom, right)))
        else:
            (code,) = struct.unpack_from("B", data, 8)
            found.errors.append((range(row, row + 1), range(first, first + 1), _ERRORS.get(code, "#ERROR!")))
    return found


def _records(data: bytes, wanted: tuple[int, ...]) -> Iterator[tuple[int, bytes]]:
    place = 0
    while place < len(data):
        kind, place = _number(data, place)
        size, place = _number(data, place)
        if kind in wanted:
            yield kind, data[place : place + size]
        place += size


def _number(data: bytes, start: int) -> tuple[int, int]:
    """A number of up to four bytes with seven bits each, and the place after it."""
    value = 0
    for count, byte in enumerate(data[start : start + 4]):
        value |= (byte & 127) << 7 * count
        if byte < 128:
            return value, start + count + 1
    raise EOFError("a record breaks off")
