"""Keeps each session's /tmp between jobs, packed in a nameless file that disappears with this process."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from threading import Lock
from typing import IO

from .guest import MB


@dataclass
class KeptFiles:
    """The /tmp that one job starts with, and the one that it leaves. Both are opaque to the host."""

    before: IO[bytes] | None
    after: IO[bytes]
    keep: bool = False

    @property
    def size(self) -> int:
        return os.fstat(self.before.fileno()).st_size if self.before else 0

    def pieces(self) -> Iterator[bytes]:
        if self.before:
            for offset in range(0, self.size, MB):
                yield os.pread(self.before.fileno(), MB, offset)


class Sessions:
    def __init__(self) -> None:
        self._kept: dict[str, IO[bytes] | None] = {}
        self._lock = Lock()

    @contextmanager
    def visit(self, session: str | None) -> Iterator[KeptFiles | None]:
        """Yields the session's files for one job, or None if there is no session.

        Each job holds its own handles, so jobs may overlap. The last to end cleanly decides what is kept.
        """
        if session is None:
            yield None
            return
        with ExitStack() as files:
            with self._lock:
                kept = self._kept.setdefault(session, None)
                before = files.enter_context(_handle(kept)) if kept else None
            kept_files = KeptFiles(before, files.enter_context(tempfile.TemporaryFile()))
            yield kept_files
            kept_files.after.flush()
            with self._lock:
                if kept_files.keep and session in self._kept:
                    self._drop(session)
                    self._kept[session] = _handle(kept_files.after)

    def end(self, session: str) -> None:
        with self._lock:
            self._drop(session)

    def _drop(self, session: str) -> None:
        if file := self._kept.pop(session, None):
            file.close()


def _handle(file: IO[bytes]) -> IO[bytes]:
    return os.fdopen(os.dup(file.fileno()), "rb")
