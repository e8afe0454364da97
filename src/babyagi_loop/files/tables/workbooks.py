"""Rows of text cells from Excel and OpenDocument workbooks."""

import re
import warnings
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime, time
from functools import cached_property
from pathlib import Path
from typing import Any

from .cells import Formula, Typed
from .grid import MAX_CELLS, Row, TableError, check_size
from .merged import fill_merged
from .unseen import Unseen, unseen_in_ods, unseen_in_xlsb

MAX_UNPACKED = 1_000_000_000
SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")

_LAST_ROW = re.compile(rb'.*<(?:\w+:)?c r="[A-Z]+(\d+)"[^>]*[^/]>', re.DOTALL)
_FAR_COLUMN = re.compile(rb'c r="([A-Z]{2,3})\d+"[^>]*[^/]>')
_NO_RESULT = re.compile(rb"</f>(?:<v ?/>|<v></v>)?</c>")
_RESULT = re.compile(rb"(?:</f>|<f [^>]*/>)<v>(?!0?<)")
_PADDED_FORMAT = re.compile(rb'formatCode="00+"')


def as_cell(value: object) -> str:
    """The text of a value from a workbook, a database or JSON."""
    if value is None or value != value:
        return ""
    if isinstance(value, float | list | dict):
        return Typed.of(value)
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return str(value).strip()


def _sheet_cell(value: object) -> str:
    if type(value) is str:
        return value.strip()
    return str(int(value)) if type(value) is float and value.is_integer() and abs(value) < 1e18 else as_cell(value)


class Workbook:
    def __init__(self, path: Path, limit: int) -> None:
        from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

        self._path, self._has_blind_spots, self._zeros_are_blank, self._members = path, False, False, set[str]()
        with path.open("rb") as file:
            if file.read(4) == SIGNATURES[0]:
                with zipfile.ZipFile(file) as archive:
                    self._inspect(archive, limit)
            file.seek(0)
            self._book = CalamineWorkbook.from_filelike(file)
        sheets = [sheet for sheet in self._book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        self.names = [sheet.name for sheet in sheets]
        self.visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]

    def _inspect(self, archive: zipfile.ZipFile, limit: int) -> None:
        if sum(member.file_size for member in archive.infolist()) > limit:
            raise TableError(f"the workbook unpacks to over {limit // 1_000_000} MB. Save the sheet as CSV.")
        names = archive.namelist()
        self._members = set(names)
        if "xl/workbook.xml" not in names:
            return
        has_formulas = has_results = False
        for name in filter(re.compile(r"xl/worksheets/[^/]+\.xml").fullmatch, names):
            _check_extent(xml := archive.read(name))
            self._has_blind_spots |= b' t="e"' in xml
            if b"</f>" in xml:
                has_formulas = True
                has_results |= _RESULT.search(xml) is not None
                self._has_blind_spots |= _NO_RESULT.search(xml) is not None
        # Some libraries save 0 for every formula, and ask the spreadsheet program to compute them on loading.
        uncomputed = has_formulas and not has_results and b'fullCalcOnLoad="1"' in archive.read("xl/workbook.xml")
        padded = "xl/styles.xml" in names and _PADDED_FORMAT.search(archive.read("xl/styles.xml")) is not None
        self._zeros_are_blank = uncomputed
        self._has_blind_spots |= uncomputed or padded

    def rows(self, name: str, limit: int | None = None, *, merge: bool = True) -> list[Row]:
        """The sheet's first `limit` rows, from cell A1.

        With `merge`, merged cells fill the rows that they span, and the errors of `.ods` and `.xlsb` files are shown.
        """
        sheet = self._book.get_sheet_by_name(name)
        if sheet.end is None:
            return []
        check_size(min(sheet.end[0] + 1, limit or MAX_CELLS), sheet.end[1] + 1)
        rows = [tuple(map(_sheet_cell, row)) for row in sheet.to_python(skip_empty_area=False, nrows=limit)]
        if self._has_blind_spots:
            rows = self._completed(name, rows, limit)
        if not merge:
            return rows
        if "content.xml" in self._members:
            unseen = self._unseen_in_ods.get(name, Unseen())
        elif "xl/workbook.bin" in self._members:
            with zipfile.ZipFile(self._path) as archive:
                unseen = unseen_in_xlsb(archive, name)
        else:
            unseen = Unseen(list(sheet.merged_cell_ranges or []))
        return fill_merged(_with_errors(rows, unseen.errors, limit), unseen.spans)

    def _completed(self, name: str, rows: list[Row], limit: int | None) -> list[Row]:
        """Adds what calamine does not tell: errors, formulas with no saved result, and a code's leading zeros."""
        import openpyxl

        with self._path.open("rb") as file, self._path.open("rb") as again, warnings.catch_warnings(action="ignore"):
            formulas = openpyxl.load_workbook(file, read_only=True, keep_links=False)[name]
            results = openpyxl.load_workbook(again, read_only=True, keep_links=False, data_only=True)[name]
            for sheet in (formulas, results):
                sheet.reset_dimensions()  # Many programs state a sheet's size wrongly.
            pairs = zip(formulas.iter_rows(max_row=limit), results.iter_rows(max_row=limit), strict=False)
            for number, (cells, saved) in enumerate(pairs):
                changes = {
                    i: text for i, pair in enumerate(zip(cells, saved, strict=False)) if (text := self._unseen(*pair))
                }
                if changes:
                    rows += [()] * (number + 1 - len(rows))
                    row = rows[number] + ("",) * (max(changes) + 1 - len(rows[number]))
                    rows[number] = tuple(changes.get(index, cell) for index, cell in enumerate(row))
        return rows

    def _unseen(self, cell: Any, saved: Any) -> str:
        # A formula that gave empty text is typed as text; one that was never computed is not.
        if cell.data_type == "f" and (self._zeros_are_blank or (saved.value, saved.data_type) == (None, "n")):
            return Formula(getattr(cell.value, "text", cell.value))
        if saved.data_type == "e":
            return str(saved.value)
        is_padded = type(saved.value) is int and set(saved.number_format) == {"0"}
        return str(saved.value).zfill(len(saved.number_format)) if is_padded else ""

    @cached_property
    def _unseen_in_ods(self) -> dict[str, Unseen]:
        with zipfile.ZipFile(self._path) as archive:
            return unseen_in_ods(archive)


def _with_errors(rows: list[Row], errors: Sequence[tuple[range, range, str]], limit: int | None) -> list[Row]:
    if not errors:
        return rows
    height = min(max(len(rows), *(numbers.stop for numbers, _, _ in errors)), limit or MAX_CELLS)
    width = max(max(map(len, rows), default=0), *(columns.stop for _, columns, _ in errors))
    check_size(height, width)
    cells = [[*row, *[""] * (width - len(row))] for row in rows + [()] * (height - len(rows))]
    for numbers, columns, text in errors:
        for row in cells[numbers.start : numbers.stop]:
            row[columns.start : columns.stop] = [text] * len(columns)
    return list(map(tuple, cells))


def _check_extent(xml: bytes) -> None:
    """Calamine holds a sheet as a full rectangle, so one far-off cell could take all memory."""
    if far := set(_FAR_COLUMN.findall(xml)):
        letters = max(far, key=lambda name: (len(name), name))
        last = _LAST_ROW.match(xml)
        check_size(int(last[1]) if last else 0, sum((c - 64) * 26**power for power, c in enumerate(reversed(letters))))


@contextmanager
def open_workbook(path: Path, limit: int = MAX_UNPACKED) -> Iterator[Workbook]:
    """`limit` is on the unpacked size. A damaged workbook raises TableError, also while its rows are read."""
    from python_calamine import CalamineError

    try:
        yield Workbook(path, limit)
    except BaseException as error:
        # A panic in calamine arrives as a BaseException of a class that cannot be imported.
        damaged = isinstance(error, CalamineError | zipfile.BadZipFile | KeyError | SyntaxError | EOFError)
        if not damaged and type(error).__name__ not in ("PanicException", "error"):
            raise
        raise TableError(f"not a readable workbook ({error}). Save it as .xlsx, with no password.") from None
