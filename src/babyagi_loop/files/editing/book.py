"""What editing needs of a workbook, whatever its format."""

import io
import zipfile
from abc import ABC, abstractmethod
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from lxml import etree

from .references import Area, Change, Mover, Place
from .text import EditError

MAX_UNPACKED_BYTES = 1_000_000_000
NO_RESULT = object()
"""Stands for the result of a formula that has none."""

_PARSER = etree.XMLParser(resolve_entities=False, huge_tree=True)


def parse_xml(data: bytes) -> Any:
    return etree.fromstring(data, _PARSER)


def xml_bytes(root: Any) -> bytes:
    return bytes(etree.tostring(root, xml_declaration=True, encoding="UTF-8", standalone=True))


class Package:
    """The parts of a zipped document. One that is not changed is written back with the bytes that it had."""

    def __init__(self, path: Path) -> None:
        with zipfile.ZipFile(path) as archive:
            self._members = {member.filename: member for member in archive.infolist()}
            if sum(member.file_size for member in self._members.values()) > MAX_UNPACKED_BYTES:
                raise EditError(f"it unpacks to over {MAX_UNPACKED_BYTES // 1_000_000} MB. Write to a new file.")
            self.parts = {name: archive.read(name) for name in self._members}
        self._trees: dict[str, tuple[Any, bytes]] = {}

    def tree(self, name: str) -> Any:
        """Returns the part's root element. Changes to it are saved."""
        if name not in self._trees:
            root = parse_xml(self.parts[name])
            self._trees[name] = root, xml_bytes(root)
        return self._trees[name][0]

    def to_bytes(self) -> bytes:
        with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
            for name, data in self.parts.items():
                if name in self._trees and (edited := xml_bytes(self._trees[name][0])) != self._trees[name][1]:
                    data = edited
                archive.writestr(self._members.get(name, name), data)
        return buffer.getvalue()


@dataclass(frozen=True)
class NamedTable:
    """A range that formulas can refer to by its name and those of its columns."""

    sheet: str
    area: Area
    has_header: bool
    has_totals: bool
    columns: list[str]


class Book(ABC):
    sheets: list[str]
    epoch = datetime(1899, 12, 30)
    arrays: dict[Place, Area]
    """For each cell of an array formula, the area that the formula fills."""

    @abstractmethod
    def formulas(self) -> dict[Place, str]:
        """Returns every formula, in the format's own notation."""

    @abstractmethod
    def change_areas(self, formula: str, change: Change) -> str: ...

    def in_excel_notation(self, formula: str) -> str:
        return formula

    @abstractmethod
    def names(self) -> dict[tuple[str | None, str], str]:
        """Returns the formula of each defined name, by its sheet, if it has one, and its name in lower case."""

    def tables(self) -> dict[str, NamedTable]:
        return {}

    @abstractmethod
    def values(self, sheet: str, row: int) -> dict[int, Any]:
        """Returns the row's filled cells by column, as float, str, bool, CellError or NO_RESULT. Dates are numbers."""

    @abstractmethod
    def height(self, sheet: str) -> int: ...

    @abstractmethod
    def hides_rows(self, sheet: str) -> bool: ...

    @abstractmethod
    def merged(self, sheet: str) -> list[Area]: ...

    @abstractmethod
    def add_sheet(self, name: str) -> None: ...

    @abstractmethod
    def move(self, mover: Mover) -> None:
        """Moves the cells, and all that points at them but the cells' own formulas. New cells get their looks."""

    def rename_columns(self, mover: Mover, formulas: dict[Place, str]) -> dict[Place, str]:
        """Brings named tables in line with the new header, and returns the formulas that must change with them."""
        return {}

    @abstractmethod
    def set_formula(self, place: Place, formula: str) -> None: ...

    @abstractmethod
    def set_value(self, place: Place, value: Any, keep_format: bool) -> None:
        """Stores None, a number, text, a truth value, a datetime or a time, in place of any formula."""

    @abstractmethod
    def set_result(self, place: Place, result: Any) -> None: ...

    @abstractmethod
    def to_bytes(self) -> bytes: ...

    def serial(self, moment: datetime) -> float:
        return (moment - self.epoch).total_seconds() / 86_400
