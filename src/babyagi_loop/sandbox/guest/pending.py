"""Pending moves: a program's first run of plain renames is only written to a list, which the host reads.

That spares the overlay a link and a whiteout for each. The moves are made after all, as stand-ins, before anything
that could see them, and no later rename is left pending. Python announces nearly all such things with an audit event,
and the rest are wrapped here. So moves are left pending only while nothing but Python can reach the files.
"""

from __future__ import annotations

import os
import stat
import sys

from . import WORKSPACE, stand_ins

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_UNANNOUNCED = ("stat", "lstat", "access", "readlink", "statvfs", "pathconf", "mkfifo", "mknod")
BLIND_EVENTS = {
    # These reach no file, or none without a further event. Any other event ends the wait.
    *("builtins.id", "compile", "exec", "gc.get_objects", "object.__getattr__", "object.__setattr__"),
    *("shutil.move", "sys._getframe", "sys._getframemodulename", "time.sleep"),
}
_OPEN_FILES_IN_C = {"_curses", "_dbm", "_gdbm", "_sqlite3", "_ssl", "_tkinter", "readline"}

_lstat, _stat, _access, _listdir = os.lstat, os.stat, os.access, os.listdir


class Pending:
    def __init__(self) -> None:
        self._moves: list[tuple[str, str]] = []
        self._paths: set[str] = set()
        self._folders: dict[str, str | None] = {}
        self._list = -1
        self._over = self._busy = False

    def wrap_functions(self) -> None:
        for name in _UNANNOUNCED:
            watched = self._watched(original := getattr(os, name))
            for able in (os.supports_fd, os.supports_dir_fd, os.supports_follow_symlinks, os.supports_effective_ids):
                if original in able:
                    able.add(watched)
            setattr(os, name, watched)
        # Python 3.13's glob keeps the function that it found when it was imported.
        if hasattr(globber := getattr(sys.modules.get("glob"), "_StringGlobber", None), "lstat"):
            globber.lstat = staticmethod(os.lstat)  # type: ignore[union-attr]

    def add(self, src: Any, dst: Any) -> bool:
        """Leave a rename pending, if it takes an untouched file to a free path. Returns whether it did."""
        if self._over or self._busy:
            return False
        self._busy = True
        try:
            move = self._plain_move(src, dst) if self._moves or _only_python_sees_files() else None
            if move:
                sys.audit("os.rename", src, dst, -1, -1)
                self._write(*move)
        finally:
            self._busy = False
        if not move:
            self.flush()
        return bool(move)

    def flush(self) -> None:
        """Make the moves, and leave none pending from now on."""
        moves, self._moves, self._over = self._moves, [], True
        try:
            for origin, path in moves:
                os.symlink(f"{stand_ins.ORIGINALS}/{origin}", f"{stand_ins.UNWATCHED}/{path}")
                os.unlink(f"{stand_ins.UNWATCHED}/{origin}")
            if moves:
                stand_ins.mark()
                os.ftruncate(self._list, 0)
                os.close(self._list)
        except BaseException as error:
            _give_up(error)

    def _plain_move(self, src: Any, dst: Any) -> tuple[str, str] | None:
        origin, path = self._locate(src), self._locate(dst)
        if not (origin and path and stand_ins.is_untouched(origin)):
            return None
        try:
            _lstat(f"{WORKSPACE}/{path}")
        except FileNotFoundError:
            return origin, path
        except (OSError, ValueError):
            pass
        return None

    def _write(self, origin: str, path: str) -> None:
        """Each move is written at once, so the list is whole however the program ends."""
        try:
            if not self._moves:
                flags = os.O_WRONLY | os.O_CREAT | os.O_TRUNC
                self._list = os.open(f"{stand_ins.ORIGINALS}/{stand_ins.PENDING}", flags, 0o600)
            record = os.fsencode(f"{origin}\0{path}\0")
            while record:
                record = record[os.write(self._list, record) :]
            self._moves.append((origin, path))
            self._paths.update((origin, path))
        except BaseException as error:
            _give_up(error)

    def _locate(self, path: Any) -> str | None:
        """Returns the path from the top, unless a pending move has it or its folder might refuse a rename."""
        try:
            folder, slash, name = os.fsdecode(path).rpartition("/")
        except TypeError:
            return None
        # Whatever could change the meaning of a folder's name ends the wait first.
        if (folder := folder + slash) not in self._folders:
            self._folders[folder] = _open_folder(folder)
        if (top := self._folders[folder]) is None or name in ("", ".", "..") or top + name in self._paths:
            return None
        return top + name

    def _ask(self, path: Any) -> None:
        """Make the moves, unless they have no bearing on what is at this path."""
        self._busy = True
        try:
            apart = (name := self._locate(path)) and not stat.S_ISLNK(_lstat(f"{WORKSPACE}/{name}").st_mode)
        except (OSError, ValueError) as error:
            apart = isinstance(error, FileNotFoundError)
        finally:
            self._busy = False
        if not apart:
            self.flush()

    def _watched(self, original: Callable[..., Any]) -> Callable[..., Any]:
        def watched(path: Any, *args: Any, **options: Any) -> Any:
            if self._moves and not self._busy:
                self._ask(path if options.get("dir_fd") is None else None)
            return original(path, *args, **options)

        return watched

    def audit(self, event: str, args: tuple[Any, ...]) -> None:
        """Call it with each audit event that is not blind, before any other hook looks at the files."""
        if not self._moves:
            if event.startswith("ctypes."):
                self._over = True
        elif not self._busy:
            self._ask(args[0] if event == "os.mkdir" and args[2] == -1 else None)


def _open_folder(folder: str) -> str | None:
    """Returns what the paths in a folder start with. None unless it is in the workspace and allows any rename."""
    inside = stand_ins.locate(f"{folder}_")
    if inside and _access(folder or ".", os.W_OK | os.X_OK) and not _stat(folder or ".").st_mode & stat.S_ISVTX:
        return inside[:-1]
    return None


def _only_python_sees_files() -> bool:
    """Whether there is no other thread or process, no listing under way, and no library that opens files in C."""
    for name, module in list(sys.modules.items()):
        native = isinstance(module, type(sys)) and str(vars(module).get("__file__")).endswith(".so")
        if name in _OPEN_FILES_IN_C or (native and name not in sys.stdlib_module_names):
            return False
    processes = {name for name in _listdir("/proc") if name.isdigit()} - {"1", str(os.getpid())}
    if processes or os.getppid() != 1 or len(_listdir("/proc/self/task")) > 1:
        return False
    return not any(os.path.isdir(f"/proc/self/fd/{number}") for number in _listdir("/proc/self/fd"))


def _give_up(error: BaseException) -> None:
    """The program was told that its files had moved, so it may not catch this and go on."""
    try:
        os.write(2, f"The program's files could not be moved: {error!r}\n".encode())
    finally:
        os._exit(1)
