"""Read the files that a run left, for grading. None of the product's readers is used."""

import csv
import json
import re
import shutil
import tempfile
from datetime import datetime
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import unquote

from babyagi_loop.sandbox import Job, Limits, Mount, Sandbox, open_sandbox
from babyagi_loop.settings import load_settings

_PICTURE_LINK = re.compile(r"!\[.*?\]\(<?([^)>]+)")
_CALLER = """
import json, runpy, sys
sys.path.insert(0, state["folder"])
names = runpy.run_path(state["path"])
print("\\n" + json.dumps([eval(call, names) for call in state["calls"]], default=str))
"""


def document(path: Path) -> tuple[str, bool]:
    """The text of a Word or text file, and whether it shows a picture."""
    if path.suffix == ".docx":
        from docx import Document

        with path.open("rb") as file:
            body = Document(file).element.body
        text = "\n".join(paragraph.text for paragraph in body.xpath(".//w:p"))
        has_chart = bool(body.xpath(".//w:drawing"))
    else:
        text = path.read_text(encoding="utf-8-sig")
        links = _PICTURE_LINK.findall(text)
        has_chart = bool(links) and all((path.parent / unquote(link)).is_file() for link in links)
    return text, has_chart


@cache
def _sandbox() -> Sandbox:
    settings = load_settings()
    return open_sandbox(settings.sandbox, base_image=settings.sandbox_base_image, cache=settings.cache, notify=print)


def values(workspace: Path, name: str, calls: list[str]) -> Any:
    """The value of each expression after a Python file has run in the sandbox, or None if it fails there."""
    with tempfile.TemporaryDirectory() as folder:
        copy = shutil.copytree(workspace, Path(folder, "copy"), symlinks=True)
        state = {"path": name, "folder": str(PurePosixPath(name).parent), "calls": calls}
        ran = _sandbox().run(Job(_CALLER, Mount(copy), Limits(30), state=state))
    last_line = ran.output.rstrip().rpartition("\n")[2]
    return None if ran.error else json.loads(last_line)


def sheets(path: Path) -> dict[str, list[list[Any]]]:
    """Each sheet's rows, without the empty cells at their ends. A formula is its text, and a date is in ISO form."""
    from openpyxl import load_workbook

    def trimmed(items: list[Any]) -> list[Any]:
        while items and items[-1] in (None, []):
            items.pop()
        return items

    def cells(row: tuple[Any, ...]) -> list[Any]:
        return trimmed([str(cell.date()) if isinstance(cell, datetime) else cell for cell in row])

    return {sheet.title: trimmed([cells(row) for row in sheet.values]) for sheet in load_workbook(path)}


def grids(path: Path, separators: str) -> list[list[list[Any]]]:
    """The tables that a file may be read as."""
    if path.suffix == ".xlsx":
        return list(sheets(path).values())
    lines = path.read_text(encoding="utf-8-sig").splitlines()
    return [list(csv.reader(lines, delimiter=separator)) for separator in separators]
