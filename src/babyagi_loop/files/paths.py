"""Small helpers for the paths that programs give."""

from pathlib import Path

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xltx", ".xls", ".xlsb", ".ods")
JSON_LINES = (".jsonl", ".ndjson")


def suffix(path: str | Path) -> str:
    return Path(path).suffix.lower()


def with_folder(path: str | Path) -> Path:
    """Makes the folder that the path lies in, and returns the path."""
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    return Path(path)
