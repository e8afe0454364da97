"""Reading back the folder that a program wrote to."""

import os
import stat
from collections.abc import Iterator
from pathlib import Path

from .disk import type_of
from .root import join

MAX_DEPTH = 100
MAX_PATH_BYTES = 2000
# File times come from a clock that advances in steps of up to 10 ms.
TICK_NS = 11_000_000

Touched = dict[str, os.stat_result | None]
"""The paths that a program wrote, with their lstat in its folder, and those that it removed, with None."""


class Excess(Exception):
    """A program's changes are past a limit."""


def signature(status: os.stat_result) -> str:
    """Differs after any write, even one that puts the old bytes and modification time back."""
    if type_of(status) == "folder":
        return f"{status.st_mode}"
    return f"{status.st_mode} {status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def check_length(path: str) -> None:
    if path.count("/") >= MAX_DEPTH or len(os.fsencode(path)) > MAX_PATH_BYTES:
        raise Excess(f"a path is deeper than {MAX_DEPTH} folders or longer than {MAX_PATH_BYTES} bytes")


def scan(top: Path) -> Iterator[tuple[str, os.stat_result]]:
    """Everything below a private folder, parents first. Folders that a program locked are opened."""
    top.chmod(0o700 | stat.S_IMODE(top.stat().st_mode))
    pending = [""]
    while pending:
        folder = pending.pop()
        for name in os.listdir(top / folder):
            path = join(folder, name)
            check_length(path)
            status = os.lstat(f"{top}/{path}")
            if type_of(status) == "folder":
                if status.st_mode & 0o700 != 0o700:
                    (top / path).chmod(0o700 | stat.S_IMODE(status.st_mode))
                pending.append(path)
            yield path, status
