"""Finds the tables in a file of any format."""

import io
import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

from ..encoding import Decoded, decode
from ..paths import JSON_LINES, WORKBOOK_SUFFIXES
from .cells import kind_of
from .delimited import NO_SEPARATOR, delimited_rows
from .grid import Grid, Row, TableError, check_size
from .layout import find_tables
from .markup import EXCEL_XML, excel_xml_tables, page_tables
from .workbooks import SIGNATURES, as_cell, open_workbook

__all__ = ["delimited_rows"]

MAX_BYTES = 200_000_000
_PAGES = (".html", ".htm", ".xhtml")


@dataclass(frozen=True)
class Source:
    """The tables of a file, or of one sheet of it."""

    grids: Sequence[Grid]
    separator: str = ""
    encoding: str = ""
    bom: bytes = b""
    sheet: str | None = None
    other_sheets: Sequence[str] = ()


def is_workbook(path: Path, suffix: str) -> bool:
    """Banks also give the name .xls to web pages and delimited text, and .csv to workbooks."""
    with path.open("rb") as file:
        return file.read(4) in SIGNATURES or (suffix in WORKBOOK_SUFFIXES and suffix != ".xls")


def is_delimited(path: Path, suffix: str) -> bool:
    from ..documents import SUFFIXES

    if suffix in (".json", *JSON_LINES, *_PAGES, *SUFFIXES) or is_workbook(path, suffix):
        return False
    with path.open("rb") as file:
        return suffix not in (".xls", ".xml") or not _is_markup(decode(file.read(4096), whole=False).text)


def _is_markup(text: str) -> bool:
    return re.match(r"\s*<[!?a-zA-Z]", text) is not None


def read_source(path: Path, suffix: str, sheet: str | int | None = None, totals: bool | None = None) -> Source:
    from ..documents import SUFFIXES, tables_in

    if path.stat().st_size > MAX_BYTES:
        raise TableError(f"over {MAX_BYTES // 1_000_000} MB. Save it as CSV, which can be of any size.")
    if suffix in SUFFIXES:
        if not (grids := stacked_tables(tables_in(path), totals)):
            raise TableError("it has no table. Read it with read_text.")
        return Source(grids)
    if is_workbook(path, suffix):
        return _workbook_source(path, sheet, totals)
    decoded = decode(path.read_bytes())
    if is_delimited(path, suffix):
        rows, separator = delimited_rows(decoded.text)
        grids = find_tables(rows, separator, totals=totals)
        source = Source(grids, separator or NO_SEPARATOR, decoded.encoding, decoded.bom)
    else:
        source = Source(_text_grids(decoded, suffix, sheet, totals), "", decoded.encoding, decoded.bom)
    if not source.grids:
        raise TableError("the file is empty.")
    return source


def _text_grids(decoded: Decoded, suffix: str, key: str | int | None, totals: bool | None) -> list[Grid]:
    if suffix == ".json" or suffix in JSON_LINES:
        return [records_grid(parse_json(decoded.text, lines=suffix != ".json"), key)]
    return stacked_tables(_markup_tables(decoded.text), totals)


def _markup_tables(text: str) -> list[list[Row]]:
    return (
        excel_xml_tables(text) if f'"{EXCEL_XML}"' in text[:4096] and "<Workbook" in text[:4096] else page_tables(text)
    )


def _workbook_source(path: Path, wanted: str | int | None, totals: bool | None) -> Source:
    with open_workbook(path) as book:
        first = None
        for name in book.visible if wanted is None else [book.names[_pick(book.names, wanted)]]:
            grids = find_tables(book.rows(name), totals=totals)
            others = [other for other in book.visible if other != name]
            source = Source(grids or [Grid([], [])], sheet=name, other_sheets=others)
            if any(len(grid.names) > 1 for grid in grids):  # A cover sheet has a few lines in one column.
                return source
            if first is None or (grids and not first.grids[0].names):
                first = source
        return first or Source([Grid([], [])])


def stacked_tables(tables: Iterable[Sequence[Row]], totals: bool | None = None) -> list[Grid]:
    """The tables of a page or a document. One that repeats a header, or has none, goes on with an earlier one."""
    joined: dict[object, list[Row]] = {}
    last: list[Row] = []
    for table in filter(None, tables):
        values = [kind_of(cell) in ("number", "date") and not re.fullmatch(r"(?:19|20)\d\d", cell) for cell in table[0]]
        if not (last and any(values) and len(table[0]) == len(last[0])):
            last = joined.setdefault(table[0], [])
        last += table
    return [grid for rows in joined.values() for grid in find_tables(rows, totals=totals)]


def all_rows(path: Path, suffix: str, max_bytes: int = 20_000_000, limit: int | None = None) -> dict[str, list[Row]]:
    """Every row of every sheet, or the first `limit`. Delimited text is one sheet named "".

    Raises TableError past `max_bytes`.
    """
    if path.stat().st_size > max_bytes:
        raise TableError(f"over {max_bytes // 1_000_000} MB.")
    if is_workbook(path, suffix):
        with open_workbook(path, 2 * max_bytes) as book:
            return {name: book.rows(name, limit, merge=False) for name in book.names}
    text = decode(path.read_bytes()).text
    if is_delimited(path, suffix):
        return {"": delimited_rows(text)[0][:limit]}
    return {str(number): rows[:limit] for number, rows in enumerate(_markup_tables(text), 1)}


def _pick(names: Sequence[str], wanted: str | int) -> int:
    if not isinstance(wanted, str) and -len(names) <= wanted < len(names):
        return wanted
    for index, name in enumerate(names):
        if name.strip().casefold() == str(wanted).strip().casefold():
            return index
    raise TableError(f"there is no sheet {wanted!r}. The sheets are {', '.join(map(repr, names))}.")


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
