"""Stand-ins: the links that take the place of moved files, since an overlay would copy a file to rename it.

A stand-in leads to its file's old path in ORIGINALS, a second overlay on the workspace. So any code can read it and
write to it, and no write reaches the user's file.
"""

from __future__ import annotations

import os
import stat

from . import WORKSPACE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

ORIGINALS = "/original"
"""Short, because a file system keeps a short link in its inode."""
MARKER = ".babyagi-stand-ins"
"""A file of this name in ORIGINALS says that there may be stand-ins, and if not empty, that commands meet some."""
PENDING = ".babyagi-pending-moves"
"""This file in ORIGINALS lists moves that were not made: for each, two paths that end in a zero byte."""

# By this way in, our own work is not noted as the program's.
UNWATCHED = f"/proc/self/root{WORKSPACE}"

_lstat, _stat, _readlink, _scandir, _replace = os.lstat, os.stat, os.readlink, os.scandir, os.replace


class _State:
    enabled = False
    marked = False
    fresh = True
    """Whether stand-ins may have been made since they were last looked for."""


def enable() -> bool:
    """Returns whether the sandbox has ORIGINALS, without which no stand-in is made."""
    _State.enabled = os.path.isdir(ORIGINALS)
    return _State.enabled


def locate(path: Any) -> str | None:
    """Returns the path from the top of the workspace, through no link. None if it lies elsewhere."""
    try:
        folder, slash, name = os.fsdecode(path).rpartition("/")
        folder = _real_folder(folder + slash) if slash else os.getcwd()
    except (OSError, TypeError, ValueError):
        return None
    full = f"{folder}/{name}"
    return full[len(WORKSPACE) + 1 :] if full.startswith(f"{WORKSPACE}/") and name not in ("", ".", "..") else None


def _real_folder(folder: str) -> str:
    descriptor = os.open(folder, os.O_PATH | os.O_DIRECTORY)
    try:
        return _readlink(f"/proc/self/fd/{descriptor}")
    finally:
        os.close(descriptor)


def link_for(path: Any) -> str | None:
    """Returns what a stand-in for this file would lead to. None unless it is a file of the user's, still untouched."""
    return f"{ORIGINALS}/{name}" if _State.enabled and (name := locate(path)) and is_untouched(name) else None


def is_untouched(name: str) -> bool:
    try:
        ours, theirs = _lstat(f"{WORKSPACE}/{name}"), _lstat(f"{ORIGINALS}/{name}")
    except (OSError, ValueError):
        return False
    # The overlay's copy of a file, made when it is first opened for writing, has a later ctime.
    facts = [(status.st_mode, status.st_size, status.st_mtime_ns, status.st_ctime_ns) for status in (ours, theirs)]
    return stat.S_ISREG(ours.st_mode) and facts[0] == facts[1]


def move(source: Any, destination: Any, link: str) -> bool:
    """Move an untouched file to a free path. If it cannot be, leave a stand-in for a real rename and return False."""
    mark()
    try:
        os.symlink(link, destination)
    except OSError:
        _swap(source, lambda draft: os.symlink(link, draft))
        return False
    try:
        os.unlink(source)
    except OSError:
        os.unlink(destination)
        raise
    return True


def stand_in_for(paths: list[str]) -> None:
    """Put stand-ins in the place of the untouched files at and below these paths, so that `mv` copies none."""
    enable()
    mark(lasting=True)
    for top in paths:
        below = () if os.path.islink(top) else os.walk(top)
        for path in (top, *(f"{folder}/{name}" for folder, _, names in below for name in names)):
            if link := link_for(path):
                _swap(path, lambda draft, link=link: os.symlink(link, draft))  # type: ignore[misc]


def mark(*, lasting: bool = False) -> None:
    _State.fresh = True
    if lasting or not _State.marked:
        with open(f"{ORIGINALS}/{MARKER}", "a") as marker:
            marker.write("lasting" if lasting else "")
        _State.marked = True


def may_exist() -> bool:
    try:
        return _State.marked or bool(_lstat(f"{ORIGINALS}/{MARKER}"))
    except FileNotFoundError:
        return False


def _swap(path: Any, make: Callable[[str], object]) -> None:
    """Replace a path in the workspace, in one step, with what `make` puts at the path that it is given."""
    place = f"{UNWATCHED}/{locate(path)}"
    draft = f"{os.path.dirname(place)}/.babyagi-{os.urandom(6).hex()}"
    make(draft)
    _replace(draft, place)


def target(path: Any, folder: int | None = None) -> str | None:
    """Returns what a stand-in leads to, or None for anything else."""
    try:
        link: str = os.fsdecode(_readlink(path, dir_fd=folder))
    except (OSError, TypeError, ValueError):
        return None
    return link if link.startswith(f"{ORIGINALS}/") else None


def make_real(path: Any) -> None:
    if (link := target(path)) and locate(path):
        import shutil

        _swap(path, lambda draft: shutil.copy2(link, draft))


def make_all_real(budget: int) -> int:
    """Turn stand-ins into files, smallest first, within a number of bytes. Returns the bytes that are left."""
    if not (_State.fresh and may_exist()):
        return budget
    # Later writes to a file that is open would miss its copy.
    opened = {target(f"/proc/self/fd/{number}") for number in os.listdir("/proc/self/fd")}
    for size, path in sorted(_find(UNWATCHED)):
        if size > budget or target(path) in opened:
            mark(lasting=True)
        elif os.access(target(path) or path, os.R_OK) and _stat(os.path.dirname(path)).st_mode & stat.S_IWUSR:
            make_real(path)
            budget -= size
    _State.fresh = False
    return budget


def _find(top: str) -> Iterator[tuple[int, str]]:
    """Yields the size and the path of each stand-in."""
    pending = [top]
    while pending:
        try:
            with _scandir(pending.pop()) as listing:
                for entry in listing:
                    if entry.is_dir(follow_symlinks=False):
                        pending.append(entry.path)
                    elif entry.is_symlink() and target(entry.path):
                        yield entry.stat().st_size, entry.path
        except OSError:
            continue
