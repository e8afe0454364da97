"""Bounded reading of archives, databases and PDFs."""

import bz2
import gzip
import logging
import lzma
import sqlite3
import tarfile
import time
import zipfile
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import IO, Any

MAX_UNPACKED = 100_000_000
MAX_MEMBERS = 20_000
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
    """Each file's name, and a reader that is valid until the next. A lone compressed file has the name ""."""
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


@contextmanager
def open_database(path: Path) -> Iterator[sqlite3.Connection]:
    """Immutable, so that no lock is taken and no journal appears beside the file."""
    deadline = time.monotonic() + _QUERY_SECONDS
    with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro&immutable=1", uri=True)) as database:
        database.set_progress_handler(lambda: time.monotonic() > deadline, 1000)
        database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, MAX_UNPACKED)
        database.execute("PRAGMA trusted_schema = OFF")
        yield database


def table_names(database: sqlite3.Connection) -> list[str]:
    query = "SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage > 0 AND name NOT GLOB 'sqlite_*'"
    return [name for (name,) in database.execute(query)]


def select_all(database: sqlite3.Connection, table: str) -> sqlite3.Cursor:
    return database.execute('SELECT * FROM "{}"'.format(table.replace('"', '""')))


@contextmanager
def open_pdf(path: Path) -> Iterator[Any]:
    import pypdf

    logger = logging.getLogger("pypdf")
    if not logger.handlers:
        logger.addHandler(logging.NullHandler())  # Else its remarks on damaged files go to stderr.
    with path.open("rb") as file:
        yield pypdf.PdfReader(file)
