"""Notes the commands that the program started, and that failed or were still running when it ended."""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any

    from .audit import Audit

_STANDARD_LIBRARY = os.path.dirname(os.__file__)
_SHELL_HELPER = os.path.join(os.path.dirname(__file__), "helpers.py")
_LOOKS, _PAUSE_SECONDS = 4, 0.05
"""A process that has just been killed, or whose pipe has just closed, takes a moment to go."""


class Commands:
    def __init__(self, audit: Audit) -> None:
        self._audit = audit
        self._open: list[Any] = []
        self._noted: set[tuple[str, int | None]] = set()
        self._any = False

    def watch_system(self) -> None:
        original = os.system

        def system(command: Any) -> int:
            self._any = True
            status = original(command)
            self._note(command, os.waitstatus_to_exitcode(status))
            return status

        os.system = system

    def watch_subprocess(self, subprocess: Any) -> None:
        original = subprocess.Popen.__init__

        def start(process: Any, *args: Any, **options: Any) -> None:
            self._collect()
            original(process, *args, **options)
            if self._is_the_programs(sys._getframe(1)):
                self._any = True
                self._open.append(process)

        subprocess.Popen.__init__ = start

    def finish(self) -> None:
        if not self._any:
            return
        import time

        for look in range(_LOOKS):
            time.sleep(_PAUSE_SECONDS if look else 0)
            if not (running := [process.args for process in self._open if process.poll() is None] or _running()):
                break
        for command in running:
            self._note(command, None)
        self._collect()

    def _is_the_programs(self, frame: FrameType | None) -> bool:
        """A library that tries a command, such as one that lists fonts, deals with its failure itself."""
        while frame:
            file = frame.f_code.co_filename
            if file in (self._audit.filename, _SHELL_HELPER):
                return True
            if not file.startswith((_STANDARD_LIBRARY, "<frozen")) or "-packages/" in file:
                return False
            frame = frame.f_back
        return True

    def _collect(self) -> None:
        for process in [process for process in self._open if process.returncode is not None]:
            try:
                self._open.remove(process)
            except ValueError:  # Another thread was first.
                continue
            self._note(process.args, process.returncode)

    def _note(self, command: Any, status: int | None) -> None:
        if status == 0 or len(self._noted) >= 100:
            return
        import shlex

        words = [os.fsdecode(word) for word in (command if isinstance(command, (list, tuple)) else [command])]
        script = len(words) == 1 or (len(words) == 3 and words[0].endswith("sh") and words[1] == "-c")
        line = (words[-1] if script else shlex.join(words))[:2000]
        if (line, status) not in self._noted:
            self._noted.add((line, status))
            self._audit.note("command", line, status)


def _running() -> list[list[bytes]]:
    """Returns the command lines of the other processes. A fork of the program, or a zombie, is not among them."""
    lines = {}
    for pid in filter(str.isdigit, os.listdir("/proc")):
        try:
            with open(f"/proc/{pid}/cmdline", "rb") as line, open(f"/proc/{pid}/stat", "rb") as status:
                name, _, state = status.read().partition(b"(")[2].rpartition(b") ")
                # A process has no command line for a moment while it starts.
                if state[:1] not in b"ZX":
                    lines[int(pid)] = line.read().rstrip(b"\0") or name
        except OSError:
            continue
    others = (line for pid, line in lines.items() if pid != 1 and line != lines.get(os.getpid()))
    return [line.split(b"\0") for line in others if b"from multiprocessing." not in line]
