"""`read_text`, `read_lines` and `read_json`."""

import json
from pathlib import Path
from typing import Any

from . import documents
from .encoding import decode
from .formats import format_of, why_not_text
from .paths import JSON_LINES, suffix


class NotText(UnicodeDecodeError):
    """Programs that search a folder catch UnicodeDecodeError to pass over its binary files."""

    def __str__(self) -> str:
        return self.reason


def read_text(path: str | Path) -> str:
    """Returns the text of a text file in any common encoding, a PDF, a document, slides, an e-mail or a scan."""
    kind = format_of(Path(path), None) if Path(path).is_file() else "text"
    if kind in documents.KINDS:
        return documents.open_document(path, kind).text
    if kind == "empty" and suffix(path) in documents.SUFFIXES:
        raise documents.DocumentError(f"{path}: it is empty. Save or download it again.")
    try:
        text = decode(Path(path).read_bytes()).text
    except UnicodeDecodeError as error:
        raise NotText(error.encoding, b"", 0, 0, f"{path}: {why_not_text(kind, suffix(path))}") from None
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_lines(path: str | Path) -> list[str]:
    """Returns the lines that are not blank, without their line ends."""
    return [line.rstrip() for line in read_text(path).splitlines() if line.strip()]


def read_json(path: str | Path) -> Any:
    if suffix(path) in JSON_LINES:
        return [json.loads(line) for line in read_text(path).split("\n") if line.strip()]
    return json.loads(read_text(path))
