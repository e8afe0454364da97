"""Which format a file has, from its name and first bytes."""

import codecs
from pathlib import Path, PurePath

from .tables.sources import JSON_LINES, WORKBOOKS

_BY_SUFFIX = {
    "table": (".csv", ".tsv", ".tab", ".psv"),
    "workbook": WORKBOOKS,
    "json": (".json", ".geojson"),
    "jsonl": JSON_LINES,
    "html": (".html", ".htm", ".xhtml"),
    "xml": (".xml", ".svg", ".rss", ".atom", ".gpx", ".kml"),
    "log": (".log",),
    "pdf": (".pdf",),
    "image": (".png", ".jpg", ".jpeg", ".gif", ".bmp", ".webp", ".tif", ".tiff"),
    "archive": (".zip", ".tar", ".tgz", ".gz", ".bz2", ".xz", ".docx", ".pptx"),
}
_BY_START = {
    b"SQLite format 3\0": "sqlite",
    b"%PDF-": "pdf",
    b"\x89PNG": "image",
    b"\xff\xd8\xff": "image",
    b"PK\x03\x04": "archive",
}
IMAGE_FORMATS = ("PNG", "JPEG", "GIF", "BMP", "WEBP", "TIFF")
"""Pillow is held to these: it hands some others to outside programs."""


def suffix_of(path: Path, name: str | None) -> str:
    return PurePath(name or path.name).suffix.lower()


def format_of(path: Path, name: str | None) -> str:
    """A kind of `Shape`. The file may yet prove broken, and "text" may prove to be a table."""
    if not path.is_file():  # Opening a pipe would wait for ever.
        raise OSError("not a regular file")
    with path.open("rb") as file:
        head = file.read(4096)
    if not head.removeprefix(codecs.BOM_UTF8).strip() and len(head) < 4096:
        return "empty"
    suffix = suffix_of(path, name)
    named = (kind for kind, suffixes in _BY_SUFFIX.items() if suffix in suffixes)
    marked = (kind for start, kind in _BY_START.items() if head.startswith(start))
    return next(named, None) or next(marked, None) or ("binary" if b"\0" in head and suffix != ".txt" else "text")


def read_text(path: Path, limit: int) -> tuple[str, bool]:
    """The text of the first `limit` bytes, and whether that is all."""
    with path.open("rb") as file:
        data = file.read(limit + 1)
    whole = len(data) <= limit
    return codecs.getincrementaldecoder("utf-8-sig")().decode(data, final=whole), whole
