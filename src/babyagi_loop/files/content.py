"""Digests of what a file says, blind to how it was written."""

import hashlib
import json
import re
import warnings
from collections.abc import Iterable, Iterator
from decimal import Decimal
from pathlib import Path, PurePosixPath
from typing import Any

from .containers import MAX_UNPACKED, TooLarge, members, open_database, open_pdf, select_all, table_names
from .formats import IMAGE_FORMATS, format_of, read_text
from .tables.layout import Row
from .tables.sources import delimited_rows, open_workbook, parse_json, sheet_rows

MAX_PARSED = 20_000_000
_MAX_PAGES = 200
_MAX_PIXELS = 50_000_000
# Not the digits of a code (007, A12), a version or an address (1.10.2).
_NUMBER = re.compile(r"(?<![\w.])-?(?:0|[1-9][0-9]{0,99})(?:\.[0-9]{1,99})?(?:[eE][-+][0-9]{1,2})?(?!\w|\.[0-9])")
_MIDNIGHT = re.compile(r"(\d{4}-\d\d-\d\d)[ T]00:00:00")


def digest(path: Path, name: str | None = None, *, ordered: bool = True) -> str:
    """Equal for files that a person would call the same. `ordered` is about the rows of tables and JSON lines.

    A file that is damaged, too large to parse or of no known format is compared by its bytes.
    """
    try:
        with warnings.catch_warnings(action="ignore"):
            return _hash(_content(path, format_of(path, name), ordered))
    except Exception:  # Each format's library has its own many errors for a damaged file.
        if not path.is_file():
            raise
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()


def is_blank(path: Path, name: str | None = None) -> bool:
    """Whether there is no content: no text, a header with no rows, [] or {}, an archive or database with nothing."""
    try:
        match kind := format_of(path, name):
            case "table":
                text, whole = read_text(path, 256_000)
                return whole and _header_only(delimited_rows(text)[0])
            case "workbook":
                with open_workbook(path, MAX_UNPACKED) as book:
                    return all(_header_only(sheet_rows(path, sheet, 1000)) for sheet in book.worksheets)
            case "json" | "jsonl":
                text, whole = read_text(path, 256_000)
                return whole and _hollow(parse_json(text, lines=kind == "jsonl"))
            case "archive":
                return not any(member or read() for member, read in members(path))
            case "sqlite":
                with open_database(path) as database:
                    return not any(select_all(database, table).fetchone() for table in table_names(database))
        return kind == "empty"
    except Exception:  # A damaged file holds something.
        return False


def _header_only(rows: Iterable[Row]) -> bool:
    filled = [row for row in rows if any(row)]
    return not filled or (len(filled) == 1 and not any(map(_NUMBER.fullmatch, filled[0])))


def _hollow(value: object) -> bool:
    return value in (None, "", {}) or (isinstance(value, list) and all(map(_hollow, value)))


def _hash(parts: Iterable[object]) -> str:
    state = hashlib.sha256()
    for part in parts:
        data = part if isinstance(part, bytes) else ascii(part).encode()
        state.update(b"%d:" % len(data))
        state.update(data)
    return state.hexdigest()


def _content(path: Path, kind: str, ordered: bool) -> Iterable[object]:
    match kind:
        case "workbook":
            with open_workbook(path, MAX_PARSED * 2) as book:
                sheets = {sheet.title: _cells(sheet_rows(path, sheet), ordered) for sheet in book.worksheets}
            # A lone sheet's name is whatever the writing library chose.
            filled = [(title, rows) for title, rows in sheets.items() if rows]
            return filled[0][1] if len(filled) == 1 else sorted(filled)
        case "archive":
            contents = ((member, read().replace(b"\r\n", b"\n")) for member, read in members(path))
            return sorted((PurePosixPath(member).name, _hash([content])) for member, content in contents)
        case "sqlite":
            return _database(path)
        case "image":
            return _pixels(path)
        case "pdf":
            return _pdf_words(path)
        case "binary":
            raise ValueError("no known format")
    text, whole = read_text(path, MAX_PARSED)
    if not whole:
        raise TooLarge
    if kind == "table":
        return _cells(delimited_rows(text)[0], ordered)
    if kind in ("json", "jsonl"):
        data = parse_json(text, lines=kind == "jsonl")
        items = [json.dumps(_canonical(item), sort_keys=True) for item in (data if kind == "jsonl" else [data])]
        return items if ordered else sorted(items)
    return [_NUMBER.sub(lambda match: _number(match[0]), line.strip()) for line in text.splitlines() if line.strip()]


def _number(text: str) -> str:
    """Whole numbers exactly; others to six decimals, or to six digits where they are below one."""
    if text.isdigit():
        return text
    value = Decimal(text)
    if value and abs(value) < 1:
        return f"{float(value):.6g}"
    return f"{value:z.6f}".rstrip("0").rstrip(".")


def _cell(text: str) -> str:
    if _NUMBER.fullmatch(text):
        return _number(text)
    if midnight := _MIDNIGHT.fullmatch(text):
        return midnight[1]
    return text.lower() if text.lower() in ("true", "false") else str(text)


def _cells(rows: Iterable[Row], ordered: bool) -> list[list[str]]:
    table = [list(map(_cell, row)) for row in rows if any(row)]
    for row in table:
        while not row[-1]:
            row.pop()
    return table if ordered else table[:1] + sorted(table[1:])


def _canonical(value: Any) -> Any:
    """The value with each number as normal text, marked so that it differs from a string."""
    if isinstance(value, dict):
        return {key: _canonical(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_canonical(item) for item in value]
    if type(value) in (int, float) and _NUMBER.fullmatch(repr(value)):
        return "#" + _number(repr(value))
    return "'" + value if isinstance(value, str) else value


def _database(path: Path) -> Iterator[object]:
    """Rows in a database have no order."""
    if path.stat().st_size > MAX_UNPACKED:
        raise TooLarge
    with open_database(path) as database:
        for table in sorted(table_names(database)):
            cursor = select_all(database, table)
            yield table, [column[0] for column in cursor.description]
            yield from sorted(_hash(_canonical(row)) for row in cursor)


def _pixels(path: Path) -> Iterator[object]:
    from PIL import Image, ImageSequence

    pixels = 0
    with Image.open(path, formats=IMAGE_FORMATS) as image:
        for frame in ImageSequence.Iterator(image):
            if (pixels := pixels + frame.width * frame.height) > _MAX_PIXELS:
                raise TooLarge
            # Converting deep greys to RGBA would clip them.
            yield from (frame.size, (frame if frame.mode[0] in "IF" else frame.convert("RGBA")).tobytes())


def _pdf_words(path: Path) -> list[object]:
    with open_pdf(path) as reader:
        if len(reader.pages) > _MAX_PAGES:
            raise TooLarge
        pages: list[object] = [page.extract_text().split() for page in reader.pages]
    if not any(pages):
        raise ValueError("scans and drawings have no text to tell them apart")
    return pages
