"""The log of a daemon or a worker: on stderr, and in a file that rotates."""

import logging
import time
from logging.handlers import RotatingFileHandler
from pathlib import Path
from types import TracebackType

from ..errors import Error

log = logging.getLogger(__name__)

MAX_BYTES = 5_000_000
OLD_FILES = 3
_REPEAT_SECONDS = 60


class _EscapingFormatter(logging.Formatter):
    """Escapes control characters and indents continuation lines.

    Programs and pages influence what is logged, and must neither control a terminal nor forge an entry.
    """

    def format(self, record: logging.LogRecord) -> str:
        lines = super().format(record).split("\n")
        return "\n    ".join("".join(c if c.isprintable() else ascii(c)[1:-1] for c in line) for line in lines)


def configure_logging(path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    for handler in logging.StreamHandler(), RotatingFileHandler(path, "a", MAX_BYTES, OLD_FILES, "utf-8"):
        handler.setFormatter(_EscapingFormatter("%(asctime)s %(levelname)s %(message)s", "%Y-%m-%dT%H:%M:%S%z"))
        logging.getLogger().addHandler(handler)
    logging.getLogger(__package__).setLevel(logging.INFO)
    logging.getLogger("apscheduler").setLevel(logging.ERROR)
    logging.raiseExceptions = False  # A full disk is reported by whatever else it breaks.


class ErrorLogger:
    """A context manager for repeated work, which logs and suppresses errors.

    An error that repeats is logged once a minute.
    """

    def __init__(self) -> None:
        self._last, self._when = "", 0.0

    def __enter__(self) -> None:
        return None

    def __exit__(self, kind: object, error: BaseException | None, traceback: TracebackType | None) -> bool:
        if not isinstance(error, Exception):
            return False
        if str(error) != self._last or time.monotonic() > self._when + _REPEAT_SECONDS:
            self._last, self._when = str(error), time.monotonic()
            log.error("%s", error, exc_info=None if isinstance(error, Error | OSError) else error)
        return True
