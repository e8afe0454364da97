"""Functions that every program has, for the chores that a small model gets subtly wrong."""

import json
import os
import zipfile
from collections.abc import Iterable, Mapping
from pathlib import Path, PosixPath
from typing import Any

from .tables import read_table

__all__ = [
    "append_line",
    "list_files",
    "read_json",
    "read_lines",
    "read_table",
    "read_text",
    "write_json",
    "write_lines",
    "write_table",
    "write_text",
    "write_zip",
]


class _Listed(PosixPath):
    """A small model takes a listed file now for a path, and now for text."""

    def __repr__(self) -> str:
        return repr(Path(self))

    def endswith(self, ending: str | tuple[str, ...]) -> bool:
        return str(self).endswith(ending)

    def lower(self) -> str:
        return str(self).lower()

    def replace(self, target: Any, new: str | None = None) -> Any:
        return super().replace(target) if new is None else str(self).replace(target, new)


def read_text(path: str | Path) -> str:
    if _suffix(path) == ".pdf":
        from pypdf import PdfReader

        return "\n".join(page.extract_text() for page in PdfReader(path).pages)
    return Path(path).read_text(encoding="utf-8-sig")


def read_lines(path: str | Path) -> list[str]:
    """The lines that are not blank, without their line ends."""
    return [line.rstrip() for line in read_text(path).splitlines() if line.strip()]


def read_json(path: str | Path) -> Any:
    if _suffix(path) in (".jsonl", ".ndjson"):
        return [json.loads(line) for line in read_text(path).split("\n") if line.strip()]
    return json.loads(read_text(path))


def list_files(folder: str | Path = ".", pattern: str = "*") -> list[Path]:
    """The files in `folder` that match, in any letter case, sorted. "**/*" takes in subfolders. No hidden files."""
    os.listdir(folder)  # A folder that is not there is an error, not an empty list.
    pattern = "".join(f"[{c.lower()}{c.upper()}]" if c.isalpha() and "[" not in pattern else c for c in pattern)
    found = _Listed(folder).glob(f"*{pattern}" if pattern.startswith(".") else pattern)
    return sorted(path for path in found if path.is_file() and "/." not in f"/{path.relative_to(folder)}")


def write_text(path: str | Path, text: object) -> None:
    if _suffix(path) in (".pdf", ".png", ".jpg", ".zip", ".xlsx"):
        raise ValueError(f"a {_suffix(path)} file cannot be written as text")
    _prepared(path).write_text(str(text), encoding="utf-8")


def write_lines(path: str | Path, lines: Iterable[object]) -> None:
    if hasattr(lines, "columns") or (isinstance(lines, Mapping) and any(v is not None for v in lines.values())):
        raise TypeError("write_lines takes a list; use write_table for a table")
    items = lines if isinstance(lines, Iterable) and not isinstance(lines, str) else [lines]
    write_text(path, "".join(f"{str(item).removesuffix(chr(10))}\n" for item in items))


def append_line(path: str | Path, line: object) -> None:
    """On a line of its own, also where the file's last line has no end."""
    with _prepared(path).open("a+b") as file:
        file.seek(max(file.tell() - 1, 0))
        start = "" if file.read(1) in (b"", b"\n") else "\n"
        file.write(f"{start}{str(line).removesuffix(chr(10))}\n".encode())


def write_json(path: str | Path, value: Any) -> None:
    if hasattr(value, "to_json"):
        value = json.loads(value.to_json(orient="records" if value.ndim == 2 else "index", date_format="iso"))
    write_text(path, json.dumps(value, indent=2, ensure_ascii=False) + "\n")


def write_table(path: str | Path, table: Any) -> None:
    """Save as the suffix says. Row labels become a column only if they mean something, as after `groupby`."""
    import pandas as pd

    frame = pd.DataFrame(table)
    if any(frame.index.names):
        frame = frame.reset_index(drop=set(frame.index.names) <= set(frame.columns))
    if _suffix(path) == ".xlsx":
        frame.to_excel(_prepared(path), index=False)
    elif _suffix(path) == ".json":
        write_json(path, frame)
    elif _suffix(path) == ".html":
        write_text(path, frame.to_html(index=False))
    else:
        write_text(path, frame.to_csv(index=False, sep="\t" if _suffix(path) == ".tsv" else ","))


def write_zip(path: str | Path, files: Iterable[str | Path] | str | Path) -> None:
    """Pack files, and folders with all that they hold."""
    members: list[Path] = []
    for item in map(Path, [files] if isinstance(files, str | Path) else files):
        members += sorted(inner for inner in item.rglob("*") if inner.is_file()) if item.is_dir() else [item]
    with zipfile.ZipFile(_prepared(path), "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for member in members:
            if not member.samefile(path):
                archive.write(member)


def _suffix(path: str | Path) -> str:
    return Path(path).suffix.lower()


def _prepared(path: str | Path) -> Path:
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    return Path(path)
