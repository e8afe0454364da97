"""Measures what all the processes in the sandbox use together."""

import os
import time

from . import MB, WORKSPACE
from .stand_ins import ORIGINALS

_SCRATCH = ("/tmp", "/dev/shm")
_CAUSES = {
    "seconds": "Stopped at the time limit of {:g} s",
    "memory_mb": "Stopped at the memory limit of {} MB",
    "processes": "Stopped at the process limit of {} processes and threads",
    "disk_mb": "Stopped at the disk limit of {} MB",
    "output_bytes": "Went over the output limit of {} bytes; print less",
}


def cause(limit: str, limits: dict[str, float]) -> str:
    return _CAUSES[limit].format(limits[limit])


class Meter:
    """The kernel's limits are per process or per file, and spare root. These sums hold for everyone."""

    def __init__(self, limits: dict[str, float]) -> None:
        self._limits = limits
        # File times come from a coarse clock, which lags a little.
        self._began = time.time() - 0.02
        self._free = _free_bytes()
        self._written = 0

    def exceeded(self) -> str | None:
        """The name of a limit that is exceeded now."""
        pids = [name for name in os.listdir("/proc") if name.isdigit() and name != "1"]
        if len(pids) > self._limits["processes"]:
            return "processes"
        statuses = {pid: _fields(f"/proc/{pid}/status") for pid in pids}
        if sum(status.get("Threads", 0) for status in statuses.values()) > self._limits["processes"]:
            return "processes"
        memory_kb = self._limits["memory_mb"] * 1024
        resident = {pid: status.get("VmRSS", 0) for pid, status in statuses.items()}
        # Resident sizes are cheap, but count a shared page once for each process.
        if sum(resident.values()) > memory_kb and (
            sum(_fields(f"/proc/{pid}/smaps_rollup").get("Pss", size) for pid, size in resident.items()) > memory_kb
        ):
            return "memory_mb"
        return "disk_mb" if self._disk_exceeded(pids) else None

    def _disk_exceeded(self, pids: list[str]) -> bool:
        room = self._limits["disk_mb"] * MB - sum(
            (usage.f_blocks - usage.f_bfree) * usage.f_frsize for usage in map(os.statvfs, _SCRATCH)
        )
        free = _free_bytes()
        self._written += max(0, self._free - free)
        self._free = free
        # Anyone on the host may have used that space, so a fall only says when a walk is worth its cost.
        if self._written >= room:
            self._written = self._changed_bytes(pids)
        return self._written >= room

    def _changed_bytes(self, pids: list[str]) -> int:
        sizes = {}
        # An open file takes up space even after its name is removed.
        for top in (WORKSPACE, ORIGINALS, *(f"/proc/{pid}/fd" for pid in pids)):
            named = top in (WORKSPACE, ORIGINALS)
            for folder, folders, files in os.walk(top):
                for name in folders + files:
                    try:
                        info = os.stat(os.path.join(folder, name), follow_symlinks=not named)
                    except OSError:
                        continue
                    if info.st_ctime >= self._began and (named or not info.st_nlink):
                        sizes[info.st_dev, info.st_ino] = info.st_blocks * 512
        return sum(sizes.values())


def _free_bytes() -> int:
    usage = os.statvfs(WORKSPACE)
    return usage.f_bfree * usage.f_frsize


def _fields(path: str) -> dict[str, int]:
    try:
        with open(path, errors="replace") as file:
            rows = [line.split() for line in file]
    except OSError:  # The process has just ended.
        return {}
    return {row[0][:-1]: int(row[1]) for row in rows if len(row) > 1 and row[1].isdecimal()}
