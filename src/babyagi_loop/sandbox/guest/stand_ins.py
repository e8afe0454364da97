"""Stand-ins: the links that take the place of moved files, since an overlay would copy a file to rename it.

A stand-in leads to its file's old path in ORIGINALS, a second overlay on the workspace. So any code can read it and
write to it, and no write reaches the user's file. Python is made to see a plain file. Other programs would see a link,
so stand-ins become real files before one starts, as far as a share of the disk limit allows.
"""

from __future__ import annotations

import errno
import os
import resource
import stat
import sys

from . import WORKSPACE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

ORIGINALS = "/original"
"""Short, because a file system keeps a short link in its inode."""
MARKER = ".babyagi-stand-ins"
"""A file of this name in ORIGINALS says that there may be stand-ins."""

# By this way in, our own work is not noted as the program's.
_UNWATCHED = f"/proc/self/root{WORKSPACE}"
_COMMANDS = "/tmp/.bin"
_STARTS = {"subprocess.Popen", "os.system", "os.exec", "os.posix_spawn"}
_MV = """#!/bin/sh
(
    left=$#
    for path do
        shift
        # A folder that comes last is the destination.
        if [ $((left -= 1)) != 0 ] && [ -e "$path" ] || [ -f "$path" ]; then set -- "$@" "$path"; fi
    done
    [ $# = 0 ] || du -sc --apparent-size -B1 -- "$@" 2> /dev/null | {{
        while read -r size _; do total=$size; done
        [ "${{total:-0}}" -le {budget} ] || PYTHONPATH=/sandbox {python} -S -P -c '{code}' "$@"
    }}
) < /dev/null
exec /bin/mv "$@"
"""

_lstat, _stat, _readlink, _scandir, _replace = os.lstat, os.stat, os.readlink, os.scandir, os.replace


class _State:
    enabled = False
    marked = False
    settled = False
    """Whether no stand-in was made since the last command started."""


def install() -> None:
    if not os.path.isdir(ORIGINALS):
        return
    _State.enabled = True
    os.environ["PATH"] = f"{_COMMANDS}:{os.environ.get('PATH', os.defpath)}"
    sys.addaudithook(_audit)
    for name, patched in (("lstat", _plain_lstat), ("stat", _plain_stat), ("readlink", _plain_readlink)):
        _patch(name, patched)
    _patch("scandir", _plain_scandir)


def _patch(name: str, patched: Callable[..., Any]) -> None:
    for able in (os.supports_fd, os.supports_dir_fd, os.supports_follow_symlinks):
        if getattr(os, name) in able:
            able.add(patched)
    setattr(os, name, patched)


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
    if not (_State.enabled and (name := locate(path))):
        return None
    try:
        ours, theirs = _lstat(path), _lstat(link := f"{ORIGINALS}/{name}")
    except (OSError, ValueError):
        return None
    # The overlay's copy of a file, made when it is first opened for writing, has a later ctime.
    facts = [(status.st_mode, status.st_size, status.st_mtime_ns, status.st_ctime_ns) for status in (ours, theirs)]
    return link if stat.S_ISREG(ours.st_mode) and facts[0] == facts[1] else None


def move(source: Any, target: Any, link: str) -> bool:
    """Move an untouched file to a free path. If it cannot be, leave a stand-in for a real rename and return False."""
    _mark()
    try:
        os.symlink(link, target)
    except OSError:
        _swap(source, lambda draft: os.symlink(link, draft))
        return False
    try:
        os.unlink(source)
    except OSError:
        os.unlink(target)
        raise
    return True


def before_mv(paths: list[str]) -> None:
    """Put stand-ins in the place of the untouched files at and below these paths, so that `mv` copies none."""
    _State.enabled = True
    _mark()
    for top in paths:
        below = () if os.path.islink(top) else os.walk(top)
        for path in (top, *(f"{folder}/{name}" for folder, _, names in below for name in names)):
            if link := link_for(path):
                _swap(path, lambda draft, link=link: os.symlink(link, draft))  # type: ignore[misc]


def _mark() -> None:
    _State.settled = False
    if not _State.marked:
        os.close(os.open(f"{ORIGINALS}/{MARKER}", os.O_WRONLY | os.O_CREAT, 0o600))
        _State.marked = True


def _may_exist() -> bool:
    try:
        return _State.marked or bool(_lstat(f"{ORIGINALS}/{MARKER}"))
    except FileNotFoundError:
        return False


def _swap(path: Any, make: Callable[[str], object]) -> None:
    """Replace a path in the workspace, in one step, with what `make` puts at the path that it is given."""
    place = f"{_UNWATCHED}/{locate(path)}"
    draft = f"{os.path.dirname(place)}/.babyagi-{os.urandom(6).hex()}"
    make(draft)
    _replace(draft, place)


def _target(path: Any, folder: int | None = None) -> str | None:
    """Returns what a stand-in leads to, or None for anything else."""
    try:
        link: str = os.fsdecode(_readlink(path, dir_fd=folder))
    except (OSError, TypeError, ValueError):
        return None
    return link if link.startswith(f"{ORIGINALS}/") else None


def _make_real(path: Any) -> None:
    if (link := _target(path)) and locate(path):
        import shutil

        _swap(path, lambda draft: shutil.copy2(link, draft))


def _audit(event: str, args: tuple[Any, ...]) -> None:
    if event in _STARTS:
        _before_command()
    elif event == "os.link":
        _make_real(args[0])
    elif event == "sqlite3.connect" and _may_exist():
        # SQLite would look for its journal beside the link's target.
        from urllib.parse import unquote, urlsplit

        name = os.fsdecode(args[0])
        for suffix in ("", "-wal", "-shm", "-journal"):
            _make_real((unquote(urlsplit(name).path) if name.startswith("file:") else name) + suffix)


def _before_command() -> None:
    if _State.settled:
        return
    _State.settled = True
    budget = resource.getrlimit(resource.RLIMIT_FSIZE)[0] // 4
    os.makedirs(_COMMANDS, exist_ok=True)
    code = f"import sys, {__name__} as stand_ins; stand_ins.before_mv(sys.argv[1:])"
    with open(draft := f"{_COMMANDS}/{os.urandom(6).hex()}", "w") as script:
        script.write(_MV.format(budget=budget, python=sys.executable, code=code))
    os.chmod(draft, 0o755)
    _replace(draft, f"{_COMMANDS}/mv")
    for size, path in sorted(_find(_UNWATCHED)) if _may_exist() else ():
        if (budget := budget - size) < 0:
            # Else an archive would hold the link in place of the file.
            os.environ["TAR_OPTIONS"] = "--dereference"
            break
        _make_real(path)


def _find(top: str) -> Iterator[tuple[int, str]]:
    """Yields the size and the path of each stand-in."""
    pending = [top]
    while pending:
        try:
            with _scandir(pending.pop()) as listing:
                for entry in listing:
                    if entry.is_dir(follow_symlinks=False):
                        pending.append(entry.path)
                    elif entry.is_symlink() and _target(entry.path):
                        yield entry.stat().st_size, entry.path
        except OSError:
            continue


def _plain_lstat(path: Any, *, dir_fd: int | None = None) -> os.stat_result:
    status = _lstat(path, dir_fd=dir_fd)
    return _stat(path, dir_fd=dir_fd) if stat.S_ISLNK(status.st_mode) and _target(path, dir_fd) else status


def _plain_stat(path: Any, *, dir_fd: int | None = None, follow_symlinks: bool = True) -> os.stat_result:
    return _stat(path, dir_fd=dir_fd) if follow_symlinks else _plain_lstat(path, dir_fd=dir_fd)


def _plain_readlink(path: Any, *, dir_fd: int | None = None) -> Any:
    if _target(path, dir_fd):
        raise OSError(errno.EINVAL, os.strerror(errno.EINVAL), path)
    return _readlink(path, dir_fd=dir_fd)


def _plain_scandir(path: Any = None) -> Any:
    listing = _scandir(path)
    return _Listing(listing, path if isinstance(path, int) else None) if _may_exist() else listing


class _Listing:
    """What `os.scandir` returns, with each stand-in as a plain file."""

    def __init__(self, listing: Any, folder: int | None) -> None:
        self._listing, self._folder, self.close = listing, folder, listing.close

    def __iter__(self) -> _Listing:
        return self

    __enter__ = __iter__

    def __exit__(self, *_: object) -> None:
        self.close()

    def __next__(self) -> Any:
        entry = next(self._listing)
        return _FileEntry(entry) if entry.is_symlink() and _target(entry.path, self._folder) else entry


class _FileEntry:
    def __init__(self, entry: os.DirEntry[Any]) -> None:
        self._entry, self.name, self.path = entry, entry.name, entry.path

    def __fspath__(self) -> Any:
        return self.path

    def is_file(self, *, follow_symlinks: bool = True) -> bool:
        return True

    def is_dir(self, *, follow_symlinks: bool = True) -> bool:
        return False

    is_symlink = is_junction = is_dir

    def stat(self, *, follow_symlinks: bool = True) -> os.stat_result:
        return self._entry.stat()

    def inode(self) -> int:
        return self.stat().st_ino
