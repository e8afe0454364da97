"""`write_text`, `write_lines`, `append_line`, `write_json` and `write_zip`.

A file that exists keeps its encoding, its line ends and whatever else the call does not change.
"""

import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from .editing.json_text import patch_json, patch_json_lines
from .editing.text import append, existing_text, rewriting, save, with_line_ends
from .encoding import Decoded
from .paths import JSON_LINES, suffix, with_folder

_NOT_TEXT = (".pdf", ".png", ".jpg", ".zip", ".xlsx")
_NOT_TEXT_IF_PRESENT = (".xlsm", ".xlsb", ".ods", ".docx", ".pptx", ".odt")


def _check_is_text(path: str | Path) -> None:
    if suffix(path) in _NOT_TEXT or (suffix(path) in _NOT_TEXT_IF_PRESENT and Path(path).exists()):
        raise ValueError(f"a {suffix(path)} file cannot be written as text")


def _old_text(path: str | Path) -> Decoded:
    _check_is_text(path)
    with rewriting(path):
        return existing_text(with_folder(path))


def _replace(path: str | Path, text: str, old: Decoded) -> None:
    save(path, with_line_ends(text, old.text), old)


def write_text(path: str | Path, text: object) -> None:
    _replace(path, str(text), _old_text(path))


def write_lines(path: str | Path, lines: Iterable[object]) -> None:
    if hasattr(lines, "columns") or (isinstance(lines, Mapping) and any(v is not None for v in lines.values())):
        raise TypeError("write_lines takes a list; use write_table for a table")
    items = lines if isinstance(lines, Iterable) and not isinstance(lines, str) else [lines]
    text = "".join(f"{str(item).removesuffix(chr(10))}\n" for item in items)
    old = _old_text(path)
    unended = old.text[-1:] not in ("", "\n", "\r") and not text.endswith(("\n\n", "\r\n"))
    _replace(path, text.removesuffix("\n") if unended else text, old)


def append_line(path: str | Path, line: object) -> None:
    """Adds a line of its own, also where the file's last line has no end."""
    _check_is_text(path)
    append(with_folder(path), str(line).removesuffix("\n").removesuffix("\r"))


def write_json(path: str | Path, value: Any) -> None:
    if hasattr(value, "to_json"):
        if value.ndim == 2:
            from .tables.writing import patch_json_table

            if patch_json_table(path, value):
                return
        value = json.loads(value.to_json(orient="records" if value.ndim == 2 else "index", date_format="iso"))
    old = _old_text(path)
    one_a_line = suffix(path) in JSON_LINES and isinstance(value, list | tuple)
    with suppress(json.JSONDecodeError):
        if not one_a_line:
            text = patch_json(old.text, value)
            # The only reason to write a file of one line back as it is, is to have it indented.
            if text != old.text or "\n" in text.strip():
                return save(path, text, old)
            return save(path, json.dumps(value, indent=2, ensure_ascii=False) + "\n", old)
    with suppress(json.JSONDecodeError):  # People also save JSON lines as .json.
        if isinstance(value, list | tuple) and (one_a_line or old.text.strip()):
            return save(path, patch_json_lines(old.text, list(value)), old)
    text = patch_json_lines("", value) if one_a_line else json.dumps(value, indent=2, ensure_ascii=False) + "\n"
    _replace(path, text, old)


def write_zip(path: str | Path, files: Iterable[str | Path] | str | Path) -> None:
    """Packs files, and folders with all that they hold. An archive that exists keeps its other members."""
    from .editing.archive import add_to_zip

    members: list[Path] = []
    for item in map(Path, [files] if isinstance(files, str | Path) else files):
        members += sorted(inner for inner in item.rglob("*") if inner.is_file()) if item.is_dir() else [item]
    with rewriting(path):
        add_to_zip(with_folder(path), members)
