"""Bounded reading of archives and databases."""

import bz2
import gzip
import lzma
import shutil
import sqlite3
import tarfile
import tempfile
import time
import zipfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import IO, Any

MAX_UNPACKED = 100_000_000
MAX_MEMBERS = 20_000
_MAX_COPY = 2_000_000_000
_COPY_TRIES = 3
_QUERY_SECONDS = 5
_COMPRESSED: dict[bytes, Callable[..., Any]] = {b"\x1f\x8b": gzip.open, b"BZ": bz2.open, b"\xfd7": lzma.open}


class TooLarge(Exception):
    """The content is past a limit."""


class _Metered:
    """A stream that refuses to give more than the limit, whatever sizes the archive claims."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream, self._left = stream, MAX_UNPACKED

    def read(self, size: int = MAX_UNPACKED + 1) -> bytes:
        data = self._stream.read(min(size, self._left + 1))
        self._left -= len(data)
        if self._left < 0:
            raise TooLarge
        return data


def members(path: Path) -> Iterator[tuple[str, Callable[[], bytes]]]:
    """Yields each file's name, and a reader that is valid until the next. A lone compressed file is named ""."""
    with path.open("rb") as file:
        start = file.read(2)
    return _zip_members(path) if start == b"PK" else _tar_members(path, _COMPRESSED.get(start))


def _zip_members(path: Path) -> Iterator[tuple[str, Callable[[], bytes]]]:
    left = MAX_UNPACKED
    with zipfile.ZipFile(path) as archive:
        for count, member in enumerate(archive.infolist()):

            def read(member: zipfile.ZipInfo = member) -> bytes:
                nonlocal left
                # zipfile bounds what one read unpacks only for these two methods.
                bounded = member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
                if (left := left - member.file_size) < 0 or not bounded:
                    raise TooLarge
                with archive.open(member) as stream:
                    return stream.read(member.file_size)

            if count >= MAX_MEMBERS:
                raise TooLarge
            if not member.is_dir():
                yield member.filename, read


def _tar_members(path: Path, unpack: Callable[..., Any] | None) -> Iterator[tuple[str, Callable[[], bytes]]]:
    with (unpack or open)(path, "rb") as stream:
        head = stream.read(tarfile.BLOCKSIZE)
        stream.seek(0)
        metered: Any = _Metered(stream)
        if unpack and head[257:262] != b"ustar" and head != bytes(tarfile.BLOCKSIZE):
            yield "", metered.read
            return
        with tarfile.open(fileobj=metered, mode="r|") as archive:
            for count, member in enumerate(archive):
                if count >= MAX_MEMBERS or member.issparse():
                    raise TooLarge
                if member.isfile() and (content := archive.extractfile(member)):
                    yield member.name, content.read


def database_files(path: Path) -> list[Path]:
    """Returns a database's file and, if it has one that is not empty, its write-ahead log."""
    real = path.resolve()
    with suppress(OSError):
        if (log := real.with_name(f"{real.name}-wal")).is_file() and log.stat().st_size:
            return [real, log]
    return [real]


def _copy_database(path: Path, folder: Path) -> Path:
    """Copies a database with its log, and again if a checkpoint moved rows from one to the other meanwhile."""
    for attempt in range(_COPY_TRIES):
        before, copy = path.stat(), folder / str(attempt)
        with suppress(FileNotFoundError):
            for source, ending in zip(database_files(path), ("", "-wal"), strict=False):
                shutil.copyfile(source, f"{copy}{ending}")
        if path.stat().st_mtime_ns == before.st_mtime_ns:
            break
    return copy


@contextmanager
def open_database(path: Path) -> Iterator[sqlite3.Connection]:
    """Opens a database so that no lock is taken and nothing appears or changes beside it.

    SQLite writes an index to read a write-ahead log, so a database that has such a log is read from a copy.
    """
    with ExitStack() as stack:
        files = database_files(path)
        if len(files) > 1 and sum(file.stat().st_size for file in files) <= _MAX_COPY:
            address = _copy_database(path, Path(stack.enter_context(tempfile.TemporaryDirectory()))).as_uri()
        else:
            address = f"{files[0].as_uri()}?mode=ro&immutable=1"
        database = stack.enter_context(closing(sqlite3.connect(address, uri=True)))
        deadline = time.monotonic() + _QUERY_SECONDS
        database.set_progress_handler(lambda: time.monotonic() > deadline, 1000)
        database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, MAX_UNPACKED)
        database.execute("PRAGMA trusted_schema = OFF")
        yield database


def table_names(database: sqlite3.Connection) -> list[str]:
    query = "SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage > 0 AND name NOT GLOB 'sqlite_*'"
    return [name for (name,) in database.execute(query)]


def select_all(database: sqlite3.Connection, table: str) -> sqlite3.Cursor:
    return database.execute('SELECT * FROM "{}"'.format(table.replace('"', '""')))
