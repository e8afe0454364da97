"""Process 1 of the sandbox: starts the program, holds it to its limits, and alone talks to the host.

The kernel drops signals sent to process 1 from inside, and kills every other process when it exits. So the program
can neither stop the supervisor nor outlive it. Messages are lines of JSON on standard input and output.
"""

from __future__ import annotations

import ctypes
import json
import os
import resource
import select
import signal
import sys
import time

from . import FONTS, MB, MESSAGE_BYTES, PACKAGES, WORKSPACE, listings, program, scans
from .limits import Meter, cause

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_PR_SET_DUMPABLE = 4
_POLL_SECONDS = 0.02
_FLOOD_BYTES = 16 * MB
"""How far past its limit output may go, so that a wordy program still reaches its own error."""
_NOTES_BYTES = 32 * MB


class Capture:
    """The head and tail of a stream."""

    def __init__(self, size: int) -> None:
        self.total = 0
        self._size = size
        self._kept = bytearray()

    def add(self, data: bytes) -> None:
        self.total += len(data)
        self._kept += data
        if len(self._kept) > self._size:
            del self._kept[self._size // 2 : len(self._kept) - (self._size + 1) // 2]

    def text(self) -> str:
        gap = f"\n[... {self.total - self._size} bytes left out ...]\n" if self.total > self._size else ""
        half = self._size // 2
        return (self._kept[:half] + gap.encode() + self._kept[half:]).decode(errors="replace")


class Supervisor:
    def __init__(self, job: dict[str, Any]) -> None:
        self._limits = job["limits"]
        self._meter = Meter(self._limits)
        self._output, self._stderr = (Capture(self._limits["output_bytes"]) for _ in range(2))
        self._notes = Capture(_NOTES_BYTES)
        self._call, self._reply = bytearray(), bytearray()
        self._in_tool = False
        self._seconds = 0.0
        self._status: int | None = None

        output, stderr, notes, calls, replies = (os.pipe() for _ in range(5))
        self._pid = os.fork()
        if self._pid == 0:
            os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
            os.dup2(output[1], 1)
            os.dup2(stderr[1], 2)
            for fd in (*output, *stderr, notes[0], calls[0], replies[1]):
                os.close(fd)
            _confine(job)
            listings.install(job["code"])
            scans.install()
            program.run(job, notes[1], calls[1], replies[0])
        for fd in (output[1], stderr[1], notes[1], calls[1], replies[0]):
            os.close(fd)
        self._replies = replies[1]
        os.set_blocking(self._replies, False)
        self._sinks = {
            0: self._from_host,
            output[0]: self._output.add,
            stderr[0]: self._stderr.add,
            notes[0]: self._notes.add,
            calls[0]: self._from_program,
        }

    def watch(self) -> dict[str, Any]:
        limit = None
        last = measured = time.monotonic()
        while self._status is None and limit is None:
            paused = self._in_tool
            # With its pipes closed, the program is about to exit.
            self._pump(_POLL_SECONDS if len(self._sinks) > 1 else 0.001)
            now = time.monotonic()
            self._seconds += 0 if paused else now - last
            last = now
            self._reap()
            if self._status is not None or now - measured >= _POLL_SECONDS:
                limit = self._meter.exceeded()
                measured = time.monotonic()
            if self._status is None and self._seconds > self._limits["seconds"]:
                limit = "seconds"
            if self._output.total + self._stderr.total > 2 * self._limits["output_bytes"] + _FLOOD_BYTES:
                limit = "output_bytes"
        try:  # noqa: SIM105
            os.kill(-1, signal.SIGKILL)
        except ProcessLookupError:
            pass
        while len(self._sinks) > 1 and self._pump(0):
            pass
        return self._report(limit)

    def _pump(self, timeout: float) -> bool:
        readable, writable, _ = select.select(list(self._sinks), [self._replies] if self._reply else [], [], timeout)
        for fd in readable:
            if data := os.read(fd, 1 << 16):
                self._sinks[fd](data)
            elif fd == 0:  # The agent has gone, or wants the program ended.
                os._exit(0)
            else:
                del self._sinks[fd]
        if writable:
            try:
                del self._reply[: os.write(self._replies, self._reply)]
            except BrokenPipeError:
                self._reply.clear()
        return bool(readable)

    def _from_host(self, data: bytes) -> None:
        self._reply += data
        self._in_tool = not data.endswith(b"\n")

    def _from_program(self, data: bytes) -> None:
        self._call += data
        if len(self._call) > MESSAGE_BYTES:
            self._call.clear()
        elif data.endswith(b"\n"):
            # One call at a time, passed on as a string: the program cannot forge a message of the supervisor's.
            if not self._in_tool and not self._reply:
                _send({"call": self._call.decode(errors="replace")})
                self._in_tool = True
            self._call.clear()

    def _reap(self) -> None:
        while self._status is None and (ended := os.waitpid(-1, os.WNOHANG))[0]:
            if ended[0] == self._pid:
                self._status = os.waitstatus_to_exitcode(ended[1])

    def _report(self, limit: str | None) -> dict[str, Any]:
        if limit is None and self._status == -signal.SIGKILL:  # The kernel's way to enforce a container's memory.
            limit = "memory_mb"
        return {
            "output": self._output.text(),
            "stderr": self._stderr.text(),
            "notes": self._notes.text(),
            "limit": cause(limit, self._limits) if limit else "",
            "overflowed": self._output.total > self._limits["output_bytes"],
            "status": self._status or 0,
            "seconds": self._seconds,
        }


def _confine(job: dict[str, Any]) -> None:
    _set_dumpable(True)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    ceilings = {
        resource.RLIMIT_DATA: job["limits"]["memory_mb"] * MB,
        resource.RLIMIT_FSIZE: job["limits"]["disk_mb"] * MB,
        resource.RLIMIT_CORE: 0,
    }
    if job["process_ceiling"]:
        ceilings[resource.RLIMIT_NPROC] = job["process_ceiling"]
    for kind, ceiling in ceilings.items():
        inherited = resource.getrlimit(kind)[1]
        value = ceiling if inherited == resource.RLIM_INFINITY else min(ceiling, inherited)
        resource.setrlimit(kind, (value, value))


def _set_dumpable(dumpable: bool) -> None:
    """A process that is not dumpable cannot be traced, nor its files reached through /proc, by its own user."""
    ctypes.CDLL(None).prctl(_PR_SET_DUMPABLE, int(dumpable), 0, 0, 0)


def _prepare(job: dict[str, Any]) -> None:
    sys.path.remove("")
    if os.path.isdir(PACKAGES):
        # After the standard library and the built-in packages, for a subprocess too.
        sys.path.append(PACKAGES)
        os.environ["PYTHONPATH"] = ":".join(sys.path)
    if job["kept_files"]:
        from .kept_files import unpack

        unpack(job["kept_files"])
    os.chdir(WORKSPACE)
    os.environ["PWD"] = WORKSPACE
    # Matplotlib insists on a folder that it can write to.
    os.mkdir(os.environ["MPLCONFIGDIR"])
    for name in os.listdir(FONTS) if os.path.isdir(FONTS) else ():
        os.symlink(f"{FONTS}/{name}", f"{os.environ['MPLCONFIGDIR']}/{name}")
    with open(f"{os.environ['MPLCONFIGDIR']}/matplotlibrc", "w") as defaults:
        defaults.write("figure.autolayout: True\n")  # Else long labels are cut off at the picture's edge.
    with open("/tmp/.zone", "wb") as file:
        file.write(bytes.fromhex(job["zone_file"]))
    os.environ["TZ"] = ":/tmp/.zone" if job["zone_file"] else job["zone_rule"]
    time.tzset()


def _pack(job: dict[str, Any]) -> str:
    """Sends /tmp to the host. Returns why that failed, if it did."""
    from .kept_files import pack

    try:
        while True:
            os.wait()
    except ChildProcessError:
        pass
    try:
        pack(_send, job["limits"]["disk_mb"] * MB)
    except (OSError, RecursionError) as error:
        return f"/tmp could not be kept for the next step: {error}"
    return ""


def _send(message: dict[str, Any]) -> None:
    print(json.dumps(message), flush=True)


def main() -> None:
    if os.getpid() != 1:  # Anywhere else, signalling every process would reach the user's own.
        sys.exit("The supervisor runs only as process 1 of a sandbox.")
    _set_dumpable(False)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    job = json.loads(sys.stdin.buffer.readline())
    _prepare(job)
    _send({"started": True})
    report = Supervisor(job).watch()
    if job["kept_files"] is not None and not (report["status"] or report["limit"]):
        report["limit"] = _pack(job)
    _send({"ended": report})
    os._exit(0)
