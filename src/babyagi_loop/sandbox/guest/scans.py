"""Makes pypdf and pdfplumber treat a scanned page as `read_text` does. Left alone, they give no text and no warning."""

from __future__ import annotations

import os
import sys

from .patches import AfterImport

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def install() -> None:
    sys.meta_path.insert(0, AfterImport({"pypdf": _pypdf, "pdfplumber": _pdfplumber}))


def _pypdf(pypdf: Any) -> None:
    start, extract = pypdf.PdfReader.__init__, pypdf.PageObject.extract_text

    def remember_source(self: Any, stream: Any, *args: Any, **options: Any) -> None:
        self.source_of_scans = stream
        start(self, stream, *args, **options)

    def extract_text(self: Any, *args: Any, **options: Any) -> Any:
        text = extract(self, *args, **options)
        source = getattr(self.pdf, "source_of_scans", None)
        return text if source is None else _or_scan(text, source, self.page_number)

    pypdf.PdfReader.__init__, pypdf.PageObject.extract_text = remember_source, extract_text


def _pdfplumber(pdfplumber: Any) -> None:
    extract = pdfplumber.page.Page.extract_text

    def extract_text(self: Any, **options: Any) -> Any:
        text = extract(self, **options)
        return _or_scan(text, self.pdf.stream, self.page_number - 1) if self.is_original else text

    pdfplumber.page.Page.extract_text = extract_text


def _or_scan(text: str, source: Any, index: int | None) -> str:
    """Returns the scan's text, or its marker, if the page is one. `source` is a path or an open file."""
    from pathlib import Path

    from ...files.documents.document import STAMP_CHARACTERS, DocumentError

    path = source if isinstance(source, str | os.PathLike) else getattr(source, "name", None)
    if len(text) > 2 * STAMP_CHARACTERS or index is None or not isinstance(path, str | os.PathLike):
        return text
    from ...files.documents.pdf import scan_text

    try:
        return scan_text(Path(path), index) or text
    except (DocumentError, OSError):  # The program gave the library a password, or has moved the file.
        return text
