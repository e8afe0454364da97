"""Saves a frame into the table that a file already holds, in whatever format. Importing this module imports pandas."""

import os
import re
import tempfile
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ..encoding import Decoded
from ..paths import JSON_LINES, suffix
from ..tables.layout import Reason, TableError
from ..tables.reading import Located, locate
from ..tables.sources import parse_json
from .book import Book
from .delimited import patch_delimited
from .json_table import new_records, record_lists
from .json_text import patch_json, patch_json_lines
from .page_table import patch_page
from .plan import NEW_FILE, Plan, make_plan
from .spelling import decimal_mark
from .target import Target
from .text import EditError, encode, existing_text, notify, save, with_line_ends
from .totals import new_totals
from .workbook import Superseded, patch_sheet

_NO_TABLE = Located((), (), (), (), (), None, "", "", b"")
_ZIP, _COMPOUND = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_superseded: defaultdict[str, Superseded] = defaultdict(dict)


def edit_table(target: Target) -> bool:
    """Returns False, and writes nothing, if the file is text that holds no table to go by."""
    kind = suffix(target.path)
    with target.path.open("rb") as file:
        start = file.read(4)
    if start in (_ZIP, _COMPOUND) or kind == ".xlsx":
        _edit_workbook(target)
        return True
    if kind in (".json", *JSON_LINES):
        return _edit_json(target)
    old = existing_text(target.path)
    try:
        found = target.find()
    except TableError as error:
        if target.read_here:
            raise EditError(f"it cannot be read again to keep what it holds ({error}) {NEW_FILE}") from None
        return False
    if not found.encoding:
        raise EditError(f"it is a document, of which all but the table would be lost. {NEW_FILE}")
    if not old.text or not target.draft.names:
        return False
    plan = make_plan(found, target.draft, target.read_here)
    anew = plan.replaces and not target.read_here and all(e.reason is not Reason.OTHER_TABLE for e in found.set_aside)
    if found.separator and anew:
        return _replace_delimited(target, found, old)
    if not found.separator and not re.search(r"(?i)<t[dh]\b", old.text):
        raise EditError(f"its format cannot be edited, so all but the table's values would be lost. {NEW_FILE}")
    if anew and old.text.startswith("<table"):
        return False
    separator = "\t" if found.separator == "\x1f" and kind == ".tsv" else found.separator

    def render(plan: Plan) -> bytes:
        text = patch_delimited(old.text, separator, plan) if separator else patch_page(old.text, found, plan)
        return old.bom + encode(target.path, text, old.encoding)

    _save(target, found, plan, render)
    return True


def _replace_delimited(target: Target, found: Located, old: Decoded) -> bool:
    names = target.draft.names
    if found.separator == "\x1f" or (len(names) == 1 and found.separator in names[0]):  # pandas missed the separator.
        return False
    declared = re.match(r"(?i)sep=.(?=[\r\n])", old.text)
    text = target.frame.to_csv(index=False, sep=found.separator, decimal=decimal_mark(found.columns))
    save(target.path, with_line_ends(f"{declared[0]}\n{text}" if declared else text, old.text), old)
    return True


def _open_book(path: Path) -> Book:
    from .ods import OdsBook
    from .xlsx import XlsxBook

    try:
        with zipfile.ZipFile(path) as archive:
            book = (OdsBook if "content.xml" in archive.namelist() else XlsxBook)(path)
        if book.sheets:
            return book
    except EditError:
        raise
    except (zipfile.BadZipFile, zlib.error, LookupError, SyntaxError, RuntimeError, ValueError):
        pass
    raise EditError(
        "only whole .xlsx, .xlsm and .ods workbooks with no password can be edited, so this file's other sheets, "
        f"formulas and formats would be lost. Write the table to a new file, such as {path.stem}_new.xlsx, or save "
        "the workbook as .xlsx in a spreadsheet program and edit that."
    )


def _edit_workbook(target: Target) -> None:
    books = [_open_book(target.path)]
    sheets, wanted = books[0].sheets, target.options.get("sheet")
    if isinstance(wanted, str) and wanted.strip().casefold() not in (name.strip().casefold() for name in sheets):
        if not re.fullmatch(r"(?!')[^\\/?*\[\]:]{1,31}(?<!')", wanted):
            raise EditError(f"a sheet cannot be named {wanted!r}. Use up to 31 characters, none of \\/?*[]:")
        found, sheet = _NO_TABLE, wanted
    else:
        found = target.find(sheets)
        sheet = found.sheet or sheets[0]
    key, memory, unknown = os.path.realpath(target.path), Superseded(), list[str]()

    def render(plan: Plan) -> bytes:
        book = books.pop() if books else _open_book(target.path)
        if sheet not in book.sheets:
            book.add_sheet(sheet)
        memory.clear()
        memory.update({place: list(results) for place, results in _superseded[key].items()})
        unknown[:] = patch_sheet(book, sheet, plan, memory)
        return book.to_bytes()

    _save(target, found, make_plan(found, target.draft, target.read_here), render)
    _superseded[key] = memory
    if unknown:
        cells = ", ".join(unknown[:3]) + (f" and {len(unknown) - 3:,} more" if len(unknown) > 3 else "")
        notify(f"{target.path} needs a spreadsheet program to work out {cells} again. Open it and save it.")


def _save(target: Target, found: Located, plan: Plan, render: Callable[[Plan], bytes]) -> None:
    """A typed total stays as it is, unless the next read would then take it for a record and count it in."""
    data = render(plan)
    totals = new_totals(found, plan, target.draft) if any(e.reason is Reason.TOTAL for e in found.set_aside) else {}
    if totals and found.sheet is not None:
        formulas = _open_book(target.path).formulas()
        olds = {cell: (found.sheet, plan.rows.source(cell[0]), plan.columns.source(cell[1])) for cell in totals}
        totals = {cell: total for cell, total in totals.items() if olds[cell] not in formulas}
    if totals and _reads_as_record(target, data, {row for row, _ in totals}):
        cells = {row: dict(values) for row, values in plan.cells.items()}
        for (row, column), total in totals.items():
            cells.setdefault(row, {})[column] = total
        data, totals = render(replace(plan, cells=cells)), {}
    target.path.write_bytes(data)
    for (row, column), total in list(totals.items())[:3]:
        name, figure = plan.stored[column].name, plan.spellers[column](total)
        notify(f"The total of {name} in row {row + 1} of {target.path} was left as it was. The sum is now {figure}.")


def _reads_as_record(target: Target, data: bytes, rows: set[int]) -> bool:
    with tempfile.TemporaryDirectory() as folder, suppress(TableError):
        (trial := Path(folder, target.path.name)).write_bytes(data)
        return not rows.isdisjoint(locate(trial, **target.options).rows)
    return True


def _edit_json(target: Target) -> bool:
    """Returns False, and writes nothing, if the file holds no list of records."""
    old = existing_text(target.path)
    try:
        data = parse_json(old.text, lines=suffix(target.path) in JSON_LINES)
        lists = list(record_lists(data))
        found = target.find([key for key, _ in lists] if len(lists) > 1 else [])
    except TableError:
        return False
    names, wanted = {column.name for column in found.columns}, str(target.options.get("sheet")).strip().casefold()
    fitting = [
        (key.strip().casefold() == wanted, records)
        for key, records in lists
        if len(records) == len(found.rows) and {name for record in records for name in record} == names
    ]
    if not fitting or not old.text.strip():
        return False
    records = max(fitting, key=lambda each: each[0])[1]
    records[:] = new_records(records, found, target.draft)
    one_a_line = records is data and not old.text.lstrip().startswith("[")
    save(target.path, (patch_json_lines if one_a_line else patch_json)(old.text, data), old)
    return True
