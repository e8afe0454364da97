"""Reads the text and the tables of PDFs, Word and OpenDocument files, slides, saved e-mail and scans."""

from pathlib import Path

from .document import Document, DocumentError, Table

__all__ = ["FORMATS", "KINDS", "SUFFIXES", "Document", "DocumentError", "open_document", "read_document", "tables_in"]

FORMATS = {
    "pdf": (".pdf",),
    "document": (".docx", ".docm", ".dotx", ".odt", ".ott"),
    "slides": (".pptx", ".pptm", ".ppsx", ".odp"),
    "email": (".eml",),
}
SUFFIXES = tuple(suffix for suffixes in FORMATS.values() for suffix in suffixes)
KINDS = (*FORMATS, "image")
"""The kinds of file, as `format_of` names them, that are read here."""
MAX_BYTES = 1_000_000_000


def read_document(path: Path, kind: str, *, preview: bool = False) -> Document:
    """Reads a file of one of KINDS. A preview runs no OCR, and reads only the start of a PDF."""
    if path.stat().st_size > MAX_BYTES:
        raise DocumentError(f"it is over the limit of {MAX_BYTES // 1_000_000} MB for a document. Split it.")
    if kind == "pdf":
        from .pdf import read_pdf

        return read_pdf(path, preview)
    if kind == "email":
        from .mail import read_mail

        return read_mail(path)
    if kind == "image":
        from .ocr import read_picture

        return read_picture(path)
    from .office import read_office

    return read_office(path, preview)


def open_document(path: str | Path, kind: str) -> Document:
    """Reads a whole document for a program. Errors name the file, and what stays unread is announced."""
    try:
        document = read_document(Path(path), kind)
    except DocumentError as error:
        raise DocumentError(f"{path}: {error}") from None
    document.announce(path)
    return document


def tables_in(path: str | Path) -> list[Table]:
    """Returns each table as rows of text, in reading order. A table that continues over pages is one."""
    from ..formats import format_of

    Path(path).stat()  # A missing file is a FileNotFoundError.
    if (kind := format_of(Path(path), None)) not in KINDS:
        raise DocumentError(f"{path}: it is {'empty' if kind == 'empty' else 'not a document'}.")
    return open_document(path, kind).tables
