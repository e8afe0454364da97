"""SQLite databases, whose content is spread over a file and its sidecars, and which others may have open."""

import errno
import hashlib
import os
import shutil
import sqlite3
import stat
import tempfile
import time
from collections.abc import Mapping
from contextlib import ExitStack, closing, suppress
from pathlib import Path

MAGIC = b"SQLite format 3\0"
PREFIX = "sqlite "
"""Starts the `content` of a database's node."""
SIDECARS = ("-wal", "-shm", "-journal")
_LOGS = ("-wal", "-journal")
_BUSY_SECONDS = 10
_TICK_SECONDS = 0.011
# The journal mode, and the counters that SQLite advances when it copies one database over another.
_BOOKKEEPING = (slice(18, 20), slice(24, 32), slice(40, 44), slice(92, 100))
_JOURNAL_MAGIC = bytes.fromhex("d9d505f920a163d7")


def owner(path: str) -> str | None:
    """Returns the path of the database that this would be a sidecar of."""
    return path.rpartition("-")[0] if path.endswith(SIDECARS) else None


def is_database(path: Path) -> bool:
    with suppress(OSError):
        if stat.S_ISREG(path.lstat().st_mode):
            with path.open("rb") as file:
                return file.read(len(MAGIC)) == MAGIC
    return False


def logs(path: Path) -> dict[str, Path]:
    """Returns, by suffix, the sidecars that may hold a part of the content."""
    found = {}
    for suffix in _LOGS:
        with suppress(OSError):
            if stat.S_ISREG((status := os.lstat(f"{path}{suffix}")).st_mode) and status.st_size:
                found[suffix] = Path(f"{path}{suffix}")
    return found


def content(path: Path) -> str:
    """Returns a digest of what is committed, which neither a checkpoint nor `overwrite` of equal pages changes."""
    if not logs(path):
        return _digest(path)
    with tempfile.TemporaryDirectory() as folder:
        snapshot(path, Path(folder, "copy"))
        return _digest(Path(folder, "copy"))


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        header = bytearray(file.read(100))
        for field in _BOOKKEEPING:
            header[field] = bytes(len(header[field]))
        return PREFIX + hashlib.file_digest(file, lambda: hashlib.sha256(header)).hexdigest()


def snapshot(source: Path, target: Path) -> None:
    """Copy what is committed into one file. Opening the source could checkpoint it, so that is left for a busy one."""
    for _ in range(2):
        version = _version(source)
        time.sleep(_TICK_SECONDS)  # From here on, a write changes the file's times.
        with suppress(FileNotFoundError):
            whole = combine(source, logs(source), target)
            if version == _version(source):
                if not whole:
                    shutil.copyfile(source, target)
                return
    target.unlink(missing_ok=True)
    try:
        with closing(_connect(source, "ro")) as live:
            _copy(live, target)
    except sqlite3.Error as error:
        raise OSError(errno.EBUSY, str(error), str(source)) from error


def _version(path: Path) -> object:
    """Differs once the file was written or its log started again. A log that only grows spoils no copy."""
    status, header = path.stat(), b""
    if wal := logs(path).get("-wal"):
        with suppress(FileNotFoundError), wal.open("rb") as file:
            header = file.read(32)
    return status.st_ino, status.st_size, status.st_ctime_ns, header


def combine(source: Path, sidecars: Mapping[str, Path], target: Path) -> bool:
    """Write `target` as a database with its sidecars played into it. Returns False if SQLite cannot do that."""
    with tempfile.TemporaryDirectory(dir=target.parent) as folder:
        draft = Path(folder, "draft")
        shutil.copyfile(source, draft)
        for suffix, sidecar in sidecars.items():
            shutil.copyfile(sidecar, f"{draft}{suffix}")
        if _names_another_file(Path(f"{draft}-journal")):
            return False
        try:
            with closing(_connect(draft, "rw")) as database:
                database.execute("PRAGMA synchronous = OFF")
                database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        except sqlite3.Error:
            return False
        draft.replace(target)
    return True


def _names_another_file(journal: Path) -> bool:
    """Whether it ends with the name of a super-journal, which SQLite would delete wherever it lies."""
    with suppress(OSError), journal.open("rb") as file:
        file.seek(-len(_JOURNAL_MAGIC), os.SEEK_END)
        return file.read() == _JOURNAL_MAGIC
    return False


def can_overwrite(source: Path, target: Path) -> bool:
    """Whether `overwrite` can work: it needs equal page sizes, and a second page to stop before."""
    with suppress(OSError), source.open("rb") as new, target.open("rb") as old:
        page = new.read(18)[16:]
        larger = source.stat().st_size > (int.from_bytes(page) if page != b"\0\1" else 65536)
        return larger and page == old.read(18)[16:] and os.access(target, os.W_OK)
    return False


class _Overtaken(Exception):
    """Someone else committed first."""


def overwrite(source: Path, target: Path, old: str, new: str) -> bool:
    """Copy `source` over a live database in one transaction, if that holds `old`. Returns whether it holds `new`."""
    try:
        # Closing any descriptor of a file drops this process's locks on it, so ours are closed last.
        with ExitStack() as files, closing(_connect(target, "rw")) as live, tempfile.TemporaryDirectory() as folder:
            live.execute("PRAGMA schema_version").fetchall()
            # Every commit changes the start of the file or, with a write-ahead log, that of the log's index.
            heads = [(target, 100), (Path(f"{target}-shm"), 48)]
            opened = [(files.enter_context(path.open("rb")).fileno(), size) for path, size in heads if path.exists()]
            version = [os.pread(descriptor, size, 0) for descriptor, size in opened]
            _copy(live, Path(folder, "now"))
            if (now := _digest(Path(folder, "now"))) != old:
                return now == new
            deadline, checked = time.monotonic() + _BUSY_SECONDS, False

            def check_under_lock(status: int, *_: int) -> None:
                nonlocal checked
                if status == sqlite3.SQLITE_OK and not checked:
                    checked = True
                    if version != [os.pread(descriptor, size, 0) for descriptor, size in opened]:
                        raise _Overtaken
                _stop_waiting(status, deadline)

            with closing(_connect(source, "ro&immutable=1")) as wanted:
                wanted.backup(live, pages=1, progress=check_under_lock)
    except _Overtaken:
        return False
    except sqlite3.Error as error:
        raise OSError(errno.EBUSY, str(error), str(target)) from error
    return True


def _connect(path: Path, mode: str) -> sqlite3.Connection:
    uri = f"{path.absolute().as_uri()}?mode={mode}"
    return sqlite3.connect(uri, uri=True, timeout=_BUSY_SECONDS, isolation_level=None)


def _copy(database: sqlite3.Connection, target: Path) -> None:
    deadline = time.monotonic() + _BUSY_SECONDS
    with closing(_connect(target, "rwc")) as copy:
        copy.execute("PRAGMA synchronous = OFF")
        database.backup(copy, progress=lambda status, *_: _stop_waiting(status, deadline))


def _stop_waiting(status: int, deadline: float) -> None:
    if status in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED) and time.monotonic() > deadline:
        raise sqlite3.OperationalError("database is locked")
