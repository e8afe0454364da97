"""Makes the stand-ins of moved files pass for plain files.

Python is patched to see no link. Other programs would see one, so stand-ins become real files before a command starts,
as far as a share of the disk limit allows.
"""

from __future__ import annotations

import errno
import os
import resource
import stat
import sys

from . import stand_ins

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_STARTS = {"subprocess.Popen", "os.system", "os.exec", "os.posix_spawn"}
_COMMANDS = "/tmp/.bin"
# Past the budget, `mv` moves stand-ins in place of copies.
_MV = """(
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
# An archive must hold the file, not the link.
_TAR = f"""[ -s {stand_ins.ORIGINALS}/{stand_ins.MARKER} ] && export TAR_OPTIONS="--dereference $TAR_OPTIONS"
exec /bin/tar "$@"
"""

_lstat, _stat, _readlink, _scandir, _replace = os.lstat, os.stat, os.readlink, os.scandir, os.replace


def install() -> None:
    os.environ["PATH"] = f"{_COMMANDS}:{os.environ.get('PATH', os.defpath)}"
    patches = {"lstat": _plain_lstat, "stat": _plain_stat, "readlink": _plain_readlink, "scandir": _plain_scandir}
    for name, patched in patches.items():
        for able in (os.supports_fd, os.supports_dir_fd, os.supports_follow_symlinks):
            if getattr(os, name) in able:
                able.add(patched)  # type: ignore[arg-type]
        setattr(os, name, patched)


class Hook:
    """Turns stand-ins into files before something that would see a link."""

    def __init__(self) -> None:
        self._budget = resource.getrlimit(resource.RLIMIT_FSIZE)[0] // 4
        self._wrapped = False

    def audit(self, event: str, args: tuple[Any, ...]) -> None:
        if event in _STARTS:
            self._wrap_commands()
            self._budget = stand_ins.make_all_real(self._budget)
        elif event == "os.link":
            stand_ins.make_real(args[0])
        elif event == "sqlite3.connect" and stand_ins.may_exist():
            # SQLite would look for its journal beside the link's target.
            from urllib.parse import unquote, urlsplit

            name = os.fsdecode(args[0])
            for suffix in ("", "-wal", "-shm", "-journal"):
                stand_ins.make_real((unquote(urlsplit(name).path) if name.startswith("file:") else name) + suffix)

    def _wrap_commands(self) -> None:
        if self._wrapped:
            return
        import shlex

        self._wrapped = True
        os.makedirs(_COMMANDS, exist_ok=True)
        code = f"import sys, {stand_ins.__name__} as module; module.stand_in_for(sys.argv[1:])"
        move = _MV.format(budget=self._budget, python=shlex.quote(sys.executable), code=code)
        for name, text in (("mv", move), ("tar", _TAR)):
            with open(draft := f"{_COMMANDS}/{os.urandom(6).hex()}", "w") as script:
                script.write(f"#!/bin/sh\n{text}")
            os.chmod(draft, 0o755)
            _replace(draft, f"{_COMMANDS}/{name}")


def _plain_lstat(path: Any, *, dir_fd: int | None = None) -> os.stat_result:
    status = _lstat(path, dir_fd=dir_fd)
    return _stat(path, dir_fd=dir_fd) if stat.S_ISLNK(status.st_mode) and stand_ins.target(path, dir_fd) else status


def _plain_stat(path: Any, *, dir_fd: int | None = None, follow_symlinks: bool = True) -> os.stat_result:
    return _stat(path, dir_fd=dir_fd) if follow_symlinks else _plain_lstat(path, dir_fd=dir_fd)


def _plain_readlink(path: Any, *, dir_fd: int | None = None) -> Any:
    if stand_ins.target(path, dir_fd):
        raise OSError(errno.EINVAL, os.strerror(errno.EINVAL), path)
    return _readlink(path, dir_fd=dir_fd)


def _plain_scandir(path: Any = None) -> Any:
    listing = _scandir(path)
    return _Listing(listing, path if isinstance(path, int) else None) if stand_ins.may_exist() else listing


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
        return _FileEntry(entry) if entry.is_symlink() and stand_ins.target(entry.path, self._folder) else entry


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
