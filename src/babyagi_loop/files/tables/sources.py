"""Rows of text cells from delimited text, workbooks and JSON."""

import csv
import io
import json
import re
import warnings
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from datetime import datetime, time
from itertools import chain, islice
from pathlib import Path
from typing import Any

from ..encoding import decode
from .cells import Formula, Typed, kind_of
from .layout import MAX_CELLS, Grid, Row, TableError, check_size, find_table

MAX_BYTES = 200_000_000
WORKBOOKS = (".xlsx", ".xlsm")
WORKBOOK_SUFFIXES = (*WORKBOOKS, ".xltx", ".xls", ".xlsb", ".ods")
JSON_LINES = (".jsonl", ".ndjson")
NOT_UTF8 = 'not UTF-8 text. Save it again as UTF-8 (in Excel: "CSV UTF-8").'

# In order of preference: a comma is the likeliest of them to stand inside cells.
_SEPARATORS = "\t;|,"
_DECLARED = re.compile(r'"?sep=(.)"?[,;\t]*(?=[\r\n])', re.IGNORECASE)
_SNIFF_CHARACTERS = 65_536
_END = "\0end"


def all_rows(path: Path, suffix: str, max_bytes: int = 20_000_000) -> dict[str, list[Row]]:
    """Every row of every sheet, as text. Delimited text is one sheet named "". Raises TableError past `max_bytes`."""
    if path.stat().st_size > max_bytes:
        raise TableError(f"over {max_bytes // 1_000_000} MB.")
    if suffix not in WORKBOOK_SUFFIXES:
        return {"": delimited_rows(decode(path.read_bytes()).text)[0]}
    with open_workbook(path, 2 * max_bytes) as book:
        return {sheet.title: sheet_rows(path, sheet) for sheet in book.worksheets}


def delimited_rows(text: str, whole: bool = True) -> tuple[list[Row], str]:
    """The rows, stripped, and the separator. With `whole` false the text may break off anywhere."""
    if "\0" in text:
        raise TableError(f"it has NUL bytes, so it is binary or {NOT_UTF8}")
    declared = _DECLARED.match(text)
    text = text[declared.end() :] if declared else text
    separator = declared[1] if declared else _sniff(text[:_SNIFF_CHARACTERS])
    # A quote that is never closed swallows all that follows, the added last line included.
    rows = list(_split(text + "\n" + _END if whole else text, separator))
    if rows and rows.pop() != (_END,) and whole:
        raise TableError(f'row {len(rows) + 1} opens a quote (") that is never closed. Close it or remove it.')
    return rows, separator


def _split(text: str, separator: str) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_BYTES))
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator or "\x1f", skipinitialspace=True)
    return (tuple(map(str.strip, row)) for row in reader)


def _sniff(head: str) -> str:
    """The separator that splits a long run of rows, and starts first: the header is part of the true run."""
    lines = [row[0] for row in islice(_split(head, ""), 200) if any(row)]
    if len(lines) > 1 and not set(lines[0]) & set(_SEPARATORS) and all(kind_of(line) != "text" for line in lines[1:]):
        return ""  # One column, whose commas belong to its numbers or dates.
    runs = {}
    for separator in _SEPARATORS:
        rows = [row for row in islice(_split(head, separator), 200) if row and not row[0].startswith("# ")]
        shape = "".join("x" if len(row) > 1 else " " for row in rows if any(row))
        run = max(shape.split(), key=len, default="")
        start = shape.find(run)
        if run and (shape[0] == "x" or (len(run) > 1 and 2 * shape.count("x", start) >= len(shape) - start)):
            runs[separator] = (len(run), start)
    longest = max((length for length, _ in runs.values()), default=0)
    return min((s for s in runs if runs[s][0] >= 0.75 * longest), key=lambda s: runs[s][1], default="")


def as_cell(value: object) -> str:
    """The text of a value from a workbook or JSON."""
    if value is None or value != value:
        return ""
    if isinstance(value, float | list | dict):
        return Typed.of(value)
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return str(value).strip()


@contextmanager
def open_workbook(path: Path, limit: int = 5 * MAX_BYTES, results: bool = False) -> Iterator[Any]:
    """`limit` is on the unpacked size. Formula cells hold their formulas, or with `results` their saved results."""
    import openpyxl

    with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
        try:
            with zipfile.ZipFile(file) as archive:
                size = sum(member.file_size for member in archive.infolist())
            if size > limit:
                raise TableError(f"the workbook unpacks to over {limit // 1_000_000} MB. Save the sheet as CSV.")
            book = openpyxl.load_workbook(file, read_only=True, data_only=results, keep_links=False)
        except (zipfile.BadZipFile, KeyError, OSError, SyntaxError) as error:
            raise TableError(f"not a readable workbook ({error}). Save it as .xlsx, with no password.") from None
        with closing(book):
            yield book


def sheet_rows(path: Path, sheet: Any, limit: int | None = None) -> list[Row]:
    """The first `limit` rows of a sheet of the open workbook at `path`."""
    rows = [tuple(map(_sheet_cell, row)) for row in _cells(sheet, limit)]
    if Formula not in map(type, chain.from_iterable(rows)):
        return rows
    with open_workbook(path, results=True) as book:
        return [
            tuple(
                # A formula that gave empty text is typed as text; one that was never computed is not.
                _sheet_cell(cell) if isinstance(text, Formula) and (cell.value, cell.data_type) != (None, "n") else text
                for text, cell in zip(row, saved, strict=True)
            )
            for row, saved in zip(rows, _cells(book[sheet.title], limit), strict=True)
        ]


def _cells(sheet: Any, limit: int | None) -> Iterator[Any]:
    sheet.reset_dimensions()  # Many programs state a sheet's size wrongly.
    count = 0
    for row in islice(sheet.iter_rows(), limit):
        if (count := count + len(row) + 1) > MAX_CELLS:
            raise TableError(f"the sheet is over the limit of {MAX_CELLS:,} cells. Split it.")
        yield row


def _sheet_cell(cell: Any) -> str:
    value = cell.value
    if cell.data_type == "f":
        return Formula(getattr(value, "text", value))
    if type(value) is int and set(cell.number_format) == {"0"}:
        return str(value).zfill(len(cell.number_format))  # How a spreadsheet shows a code's leading zeros.
    return as_cell(value)


def workbook_grid(path: Path, sheet: str | int | None) -> Grid:
    with open_workbook(path) as book:
        sheets = book.worksheets
        if sheet is not None:
            chosen = sheets[_pick([each.title for each in sheets], sheet)]
            return replace(find_table(sheet_rows(path, chosen)), sheet=chosen.title)
        narrow = []  # A cover sheet has a few lines in one column.
        for each in (each for each in sheets if each.sheet_state == "visible"):
            grid = replace(find_table(sheet_rows(path, each)), sheet=each.title)
            if len(grid.names) > 1:
                return grid
            narrow += [grid] if grid.names else []
        return narrow[0] if narrow else Grid([], [])


def _pick(names: Sequence[str], wanted: str | int) -> int:
    if not isinstance(wanted, str) and -len(names) <= wanted < len(names):
        return wanted
    for index, name in enumerate(names):
        if name.strip().casefold() == str(wanted).strip().casefold():
            return index
    raise TableError(f"there is no sheet {wanted!r}. The sheets are {', '.join(map(repr, names))}.")


def page_grid(html: str) -> Grid:
    """The table with the most rows of its own. Pages also use tables for layout."""
    from bs4 import BeautifulSoup

    tables: dict[int, list[Row]] = {}
    for row in BeautifulSoup(html, "html.parser").find_all("tr"):
        cells = tuple(cell.get_text(" ", strip=True) for cell in row.find_all(["th", "td"], recursive=False))
        tables.setdefault(id(row.find_parent("table")), []).append(cells)
    if not tables:
        raise TableError("the page has no table. Read it with BeautifulSoup.")
    return find_table(max(tables.values(), key=len))


def parse_json(text: str, lines: bool) -> Any:
    """JSON, or the list of values in JSON lines, which people also save as .json."""
    if not lines or text.startswith("[\n"):
        try:
            return json.loads(text)
        except json.JSONDecodeError as error:
            if error.msg != "Extra data":
                raise TableError(f"not valid JSON: {error}.") from None
    values = []
    for number, line in enumerate(io.StringIO(text, newline=None), 1):
        try:
            values += [json.loads(line)] if line.strip() else []
        except json.JSONDecodeError as error:
            raise TableError(f"line {number} is not valid JSON: {error.msg}.") from None
    return values


def records_grid(data: Any, key: str | int | None = None) -> Grid:
    if isinstance(data, dict):
        lists = [name for name, value in data.items() if _is_records(value)]
        lists = [name for name in lists if data[name] or key is not None] or lists
        if len(lists) > 1 and key is None:
            raise TableError(f"it has several lists of records: {', '.join(lists)}. Name one with sheet=.")
        data = data[lists[_pick(lists, key or 0)]] if lists else None
    if not _is_records(data):
        raise TableError("this JSON is not a list of records. Read it with json.load.")
    names = list(dict.fromkeys(chain.from_iterable(data)))
    check_size(len(data), len(names))
    columns = [[as_cell(record.get(name)) for record in data] for name in names]
    return Grid(names, columns, rows=range(len(data)), positions=range(len(names)))


def _is_records(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, dict) for item in value)
