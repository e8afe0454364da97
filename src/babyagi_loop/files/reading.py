"""`read_text`, `read_lines` and `read_json`."""

import json
from pathlib import Path
from typing import Any

from .paths import suffix


def read_text(path: str | Path) -> str:
    if suffix(path) == ".pdf":
        from pypdf import PdfReader

        return "\n".join(page.extract_text() for page in PdfReader(path).pages)
    return Path(path).read_text(encoding="utf-8-sig")


def read_lines(path: str | Path) -> list[str]:
    """The lines that are not blank, without their line ends."""
    return [line.rstrip() for line in read_text(path).splitlines() if line.strip()]


def read_json(path: str | Path) -> Any:
    if suffix(path) in (".jsonl", ".ndjson"):
        return [json.loads(line) for line in read_text(path).split("\n") if line.strip()]
    return json.loads(read_text(path))
