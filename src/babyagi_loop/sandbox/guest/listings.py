"""Leaves lock files and other litter out of a program's folder listings.

A program that deletes anything is shown all, so that it can empty a folder. So is `shutil`, which copies and moves
folders whole. Any other program sees only the litter that one of its string literals asks for.
"""

from __future__ import annotations

import os
import re
import sys
from types import CodeType

from ...files import litter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

_DELETES = r"\b(?:os\.remove|import .*remove|unlink|rmdir|rmtree|removedirs|rm)\b"
_LISTERS = ("os", "glob", "pathlib")
_SHOWN_ALL = ("shutil", "tempfile", "tarfile")
_listdir, _scandir = os.listdir, os.scandir


def install(code: str) -> None:
    try:
        litter.program_texts += _literals(compile(code, "<program>", "exec", dont_inherit=True))
    except (SyntaxError, ValueError, RecursionError, MemoryError):  # The program is about to be told.
        return
    if not re.search(_DELETES, code):
        os.listdir, os.scandir = listdir, Scandir  # type: ignore[assignment]
        os.supports_fd.update((listdir, Scandir))


def listdir(path: Any = None) -> list[Any]:
    return [name for name in _listdir(path) if _is_shown(name)]


class Scandir:
    def __init__(self, path: Any = None) -> None:
        self._entries = _scandir(path)

    def __iter__(self) -> Scandir:
        return self

    def __next__(self) -> Any:
        while not _is_shown((entry := next(self._entries)).name):
            pass
        return entry

    def __enter__(self) -> Scandir:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._entries.close()


def _is_shown(name: str | bytes) -> bool:
    if not litter.is_passed_over(os.fsdecode(name)):
        return True
    frame: Any = sys._getframe()
    while (module := frame.f_globals.get("__name__", "")) == __name__ or module.partition(".")[0] in _LISTERS:
        if not (frame := frame.f_back):
            return False
    return module in _SHOWN_ALL or module.startswith(__package__)


def _literals(value: object) -> Iterator[str]:
    if isinstance(value, str) and len(value) < 200:
        yield value
    elif isinstance(value, CodeType | tuple | frozenset):
        for inner in value.co_consts if isinstance(value, CodeType) else value:
            yield from _literals(inner)
