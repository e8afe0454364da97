"""Adding to the end of a file in place, exactly once, and taking that off again.

A file that is replaced would leave a process that has it open writing to a file with no name.
"""

import mmap
import os
import shutil
from pathlib import Path

from .disk import Node


def copy_tail(source: Path, target: Path, size: int) -> None:
    target.touch(0o600, exist_ok=False)
    with source.open("rb") as whole, target.open("wb") as tail:
        whole.seek(-size, os.SEEK_END)
        shutil.copyfileobj(whole, tail)


def is_as(path: Path, node: Node, *, or_longer: bool = False) -> bool:
    """Whether the file that was described as `node` is still at this path, and was not written since."""
    try:
        status = path.lstat()
    except OSError:
        return False
    unwritten = (status.st_size, status.st_mtime_ns) == (node.size, node.mtime_ns)
    return status.st_ino == node.inode and (status.st_size >= node.size if or_longer else unwritten)


def written(path: Path, old: Node, tail: Path) -> int:
    """Returns how many bytes of the tail an interrupted append has put after the old content."""
    if not is_as(path, old, or_longer=True) or path.stat().st_size == old.size:
        return 0
    with _mapped(path) as whole, _mapped(tail) as wanted:
        if whole.find(wanted, old.size) >= 0:
            return len(wanted)
        extra = len(whole) - old.size
        return extra if extra < len(wanted) and whole[old.size :] == wanted[:extra] else 0


def append(path: Path, tail: Path, start: int, mtime_ns: int | None) -> None:
    """Add the tail from `start` on. That is one write, so no other appender's bytes land inside it."""
    descriptor = os.open(path, os.O_WRONLY | os.O_APPEND | os.O_NOFOLLOW)
    try:
        with _mapped(tail) as data, memoryview(data) as view:
            while start < len(view):
                with view[start:] as rest:
                    start += os.write(descriptor, rest)
        _finish(descriptor, mtime_ns)
    finally:
        os.close(descriptor)


def truncate(path: Path, node: Node) -> None:
    """Cut a file back to the length and time of `node`."""
    descriptor = os.open(path, os.O_WRONLY | os.O_NOFOLLOW)
    try:
        os.ftruncate(descriptor, node.size)
        _finish(descriptor, node.mtime_ns)
    finally:
        os.close(descriptor)


def _finish(descriptor: int, mtime_ns: int | None) -> None:
    # Only its owner may set a file's time.
    if mtime_ns is not None and os.geteuid() in (0, os.fstat(descriptor).st_uid):
        os.utime(descriptor, ns=(mtime_ns, mtime_ns))
    os.fsync(descriptor)


def _mapped(path: Path) -> mmap.mmap:
    with path.open("rb") as file:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
