"""Digests of what a file says, blind to how it was written."""

import hashlib
import json
import posixpath
import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from pathlib import Path
from typing import Any

from .containers import MAX_UNPACKED, TooLarge, database_files, members, open_database, select_all, table_names
from .documents import read_document
from .formats import IMAGE_FORMATS, format_of, read_text, suffix_of
from .tables.sources import all_rows, parse_json

Row = Sequence[str]

MAX_PARSED = 20_000_000
_MAX_PAGES = 200
_PROSE = ("", ".txt", ".log", ".html", ".htm", ".xml", ".svg")
"""The suffixes of text whose indentation means nothing."""
_MAX_PIXELS = 50_000_000
# Not the digits of a code (007, A12), a version or an address (1.10.2).
_NUMBER = re.compile(r"(?<![\w.])-?(?:0|[1-9][0-9]{0,99})(?:\.[0-9]{1,99})?(?:[eE][-+][0-9]{1,2})?(?!\w|\.[0-9])")
_PICTURE = re.compile("/media/|^Pictures/")
_MIDNIGHT = re.compile(r"(\d{4}-\d\d-\d\d)[ T]00:00:00")


def digest(path: Path, name: str | None = None, *, ordered: bool = True) -> str:
    """Returns a hash that is equal for files a person would call the same. `ordered` is about rows and JSON lines.

    A file that is damaged, too large to parse or of no known format is compared by its bytes.
    """
    try:
        with warnings.catch_warnings(action="ignore"):
            return _hash(_content(path, format_of(path, name), suffix_of(path, name), ordered))
    except Exception:  # Each format's library has its own many errors for a damaged file.
        if not path.is_file():
            raise
        return _hash(map(_bytes_digest, database_files(path)))


def _bytes_digest(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


def is_blank(path: Path, name: str | None = None) -> bool:
    """Returns whether a file has no text, only a header, only [] or {}, or is an empty archive or database."""
    try:
        match kind := format_of(path, name):
            case "table" | "workbook":
                return all(map(_header_only, all_rows(path, suffix_of(path, name), 256_000).values()))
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


def _content(path: Path, kind: str, suffix: str, ordered: bool) -> Iterable[object]:
    match kind:
        case "table" | "workbook":
            sheets = {title: _cells(rows, ordered) for title, rows in all_rows(path, suffix, MAX_PARSED).items()}
            # A lone sheet's name is whatever the writing library chose.
            filled = [(title, rows) for title, rows in sheets.items() if rows]
            return filled[0][1] if len(filled) == 1 else sorted(filled)
        case "archive":
            contents = ((member, read().replace(b"\r\n", b"\n")) for member, read in members(path))
            return sorted((posixpath.normpath(member), _hash([content])) for member, content in contents)
        case "sqlite":
            return _database(path)
        case "image":
            return _pixels(path)
        case "pdf":
            return _pdf(path)
        case "document" | "slides":
            pictures = sorted(_hash([read()]) for member, read in members(path) if _PICTURE.search(member))
            return [read_document(path, kind, preview=True).text.split(), pictures]
        case "binary":
            raise ValueError("no known format")
    text, whole = read_text(path, MAX_PARSED)
    if not whole:
        raise TooLarge
    if kind in ("json", "jsonl"):
        data = parse_json(text, lines=kind == "jsonl")
        items = [json.dumps(_canonical(item), sort_keys=True) for item in (data if kind == "jsonl" else [data])]
        return items if ordered else sorted(items)
    lines = map(str.strip if suffix in _PROSE else str.rstrip, text.splitlines())
    return [_NUMBER.sub(lambda match: _number(match[0]), line) for line in lines if line]


def _number(text: str) -> str:
    """Returns a whole number as it is, and rounds others to six decimals, or to six digits where they are below one."""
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
    """Returns the value with each number as normal text, marked so that it differs from a string."""
    if isinstance(value, dict):
        return {key: _canonical(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_canonical(item) for item in value]
    if type(value) in (int, float) and _NUMBER.fullmatch(repr(value)):
        return "#" + _number(repr(value))
    return "'" + value if isinstance(value, str) else value


def _database(path: Path) -> Iterator[object]:
    """Yields each table's names and rows. The rows are sorted, since those of a database have no order."""
    if sum(file.stat().st_size for file in database_files(path)) > MAX_UNPACKED:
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


def _pdf(path: Path) -> list[object]:
    from .documents.pdf import open_pdf, page_contents

    with open_pdf(path) as pdf:
        if len(pdf) > _MAX_PAGES:
            raise TooLarge
        return [_hash(page_contents(pdf))]
