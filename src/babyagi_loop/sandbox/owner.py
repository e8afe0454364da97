"""Marks containers with the process that made them, so that a dead agent's can be told from a live one's."""

import os
import socket
from contextlib import suppress
from pathlib import Path

LABEL = "babyagi-local.owner"


def labels() -> dict[str, str]:
    return {LABEL: f"{_scope()} {os.getpid()} {_start_time(os.getpid())}"}


def is_dead(label: str) -> bool:
    """Returns whether the process that a label names has ended, and False if that is unknown.

    A process id means nothing on another machine, or in another container that shares the engine.
    """
    match label.rsplit(" ", 2):
        case [scope, pid, start_time] if scope == _scope() and pid.isdecimal():
            try:
                os.kill(int(pid), 0)
            except ProcessLookupError:
                return True
            except PermissionError:
                pass
            return _start_time(int(pid)) not in (start_time, "unknown")
    return False


def _scope() -> str:
    with suppress(OSError):
        return f"{socket.gethostname()}/{os.readlink('/proc/self/ns/pid')}"
    return socket.gethostname()


def _start_time(pid: int) -> str:
    """Returns the process's start time, which tells it from a later process of the same id."""
    try:
        fields = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()
    except OSError:
        return "unknown"
    return "ended" if fields[0] == b"Z" else fields[19].decode()
