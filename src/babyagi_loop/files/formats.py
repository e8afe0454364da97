"""Which format a file has, from its name and first bytes."""

import codecs
from pathlib import Path, PurePath

from . import documents
from .encoding import decode
from .paths import JSON_LINES, WORKBOOK_SUFFIXES

_BY_SUFFIX = {
    "table": (".csv", ".tsv", ".tab", ".psv"),
    "workbook": WORKBOOK_SUFFIXES,
    "json": (".json", ".geojson"),
    "jsonl": JSON_LINES,
    "html": (".html", ".htm", ".xhtml"),
    "xml": (".xml", ".svg", ".rss", ".atom", ".gpx", ".kml"),
    "log": (".log",),
    **documents.FORMATS,
    "image": (".png", ".jpg", ".jpeg", ".gif", ".bmp", ".webp", ".tif", ".tiff"),
    "archive": (".zip", ".tar", ".tgz", ".gz", ".bz2", ".xz"),
}
_BY_START = {
    b"SQLite format 3\0": "sqlite",
    b"%PDF-": "pdf",
    b"\x89PNG": "image",
    b"\xff\xd8\xff": "image",
    b"PK\x03\x04": "archive",
}
SAVE_AS = {
    **dict.fromkeys((".doc", ".wpd", ".pages"), ".docx or PDF"),
    **dict.fromkeys((".ppt", ".pps"), ".pptx or PDF"),
    ".msg": ".eml or PDF",
    ".numbers": ".xlsx or CSV",
}
"""The formats that people bring and that are not read, each with those to save it in."""
IMAGE_FORMATS = ("PNG", "JPEG", "GIF", "BMP", "WEBP", "TIFF")
"""Pillow is held to these: it hands some others to outside programs."""


def suffix_of(path: Path, name: str | None) -> str:
    return PurePath(name or path.name).suffix.lower()


def format_of(path: Path, name: str | None) -> str:
    """Returns a kind of `Shape`. The file may yet prove broken, and "text" may prove to be a table."""
    if not path.is_file():  # Opening a pipe would wait for ever.
        raise OSError("not a regular file")
    with path.open("rb") as file:
        head = file.read(4096)
    if not head.removeprefix(codecs.BOM_UTF8).strip() and len(head) < 4096:
        return "empty"
    suffix = suffix_of(path, name)
    named = (kind for kind, suffixes in _BY_SUFFIX.items() if suffix in suffixes)
    marked = (kind for start, kind in _BY_START.items() if head.startswith(start))
    # Text in UTF-16 has zero bytes too.
    binary = b"\0" in head and suffix != ".txt" and not head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return next(named, None) or next(marked, None) or ("binary" if binary else "text")


def why_not_text(kind: str, suffix: str) -> str:
    """Returns the cause and the cure for a file whose bytes are not text."""
    if suffix in SAVE_AS:
        return f"{suffix} files cannot be read. Save it as {SAVE_AS[suffix]}."
    readers = {"workbook": "read_table", "sqlite": "sqlite3", "archive": "zipfile or tarfile"}
    if kind in readers:
        return f"it is not text. Read it with {readers[kind]}."
    return "it is damaged, or not text in a common encoding. If it is text, save it again as UTF-8."


def read_text(path: Path, limit: int) -> tuple[str, bool]:
    """Returns the text of the first `limit` bytes, and whether that is all."""
    with path.open("rb") as file:
        data = file.read(limit + 1)
    whole = len(data) <= limit
    return decode(data, whole).text, whole
