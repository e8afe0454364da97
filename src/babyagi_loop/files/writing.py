"""`write_text`, `write_lines`, `append_line`, `write_json` and `write_zip`."""

import json
import zipfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from .paths import suffix, with_folder


def write_text(path: str | Path, text: object) -> None:
    if suffix(path) in (".pdf", ".png", ".jpg", ".zip", ".xlsx"):
        raise ValueError(f"a {suffix(path)} file cannot be written as text")
    with_folder(path).write_text(str(text), encoding="utf-8")


def write_lines(path: str | Path, lines: Iterable[object]) -> None:
    if hasattr(lines, "columns") or (isinstance(lines, Mapping) and any(v is not None for v in lines.values())):
        raise TypeError("write_lines takes a list; use write_table for a table")
    items = lines if isinstance(lines, Iterable) and not isinstance(lines, str) else [lines]
    write_text(path, "".join(f"{str(item).removesuffix(chr(10))}\n" for item in items))


def append_line(path: str | Path, line: object) -> None:
    """On a line of its own, also where the file's last line has no end."""
    with with_folder(path).open("a+b") as file:
        file.seek(max(file.tell() - 1, 0))
        start = "" if file.read(1) in (b"", b"\n") else "\n"
        file.write(f"{start}{str(line).removesuffix(chr(10))}\n".encode())


def write_json(path: str | Path, value: Any) -> None:
    if hasattr(value, "to_json"):
        value = json.loads(value.to_json(orient="records" if value.ndim == 2 else "index", date_format="iso"))
    write_text(path, json.dumps(value, indent=2, ensure_ascii=False) + "\n")


def write_zip(path: str | Path, files: Iterable[str | Path] | str | Path) -> None:
    """Pack files, and folders with all that they hold."""
    members: list[Path] = []
    for item in map(Path, [files] if isinstance(files, str | Path) else files):
        members += sorted(inner for inner in item.rglob("*") if inner.is_file()) if item.is_dir() else [item]
    with zipfile.ZipFile(with_folder(path), "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for member in members:
            if not member.samefile(path):
                archive.write(member)
