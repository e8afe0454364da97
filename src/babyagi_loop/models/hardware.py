"""What this process may use of the machine: cores, memory and a GPU."""

import math
import os
import platform
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path("/")


def cores(root: Path = ROOT) -> int:
    """Returns the number of physical cores usable here.

    More threads than that slow llama.cpp down, as they wait for each other.
    """
    usable = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else range(os.cpu_count() or 1)
    cpus = root / "sys/devices/system/cpu"
    count = len({_read(cpus / f"cpu{n}/topology/thread_siblings_list") or str(n) for n in usable})
    for group in _cgroups(root, "cpu"):
        v1 = [_read(group / "cpu.cfs_quota_us"), _read(group / "cpu.cfs_period_us")]
        quota, period = _read(group / "cpu.max").split() or v1
        if quota.isdigit():
            count = min(count, math.floor(int(quota) / int(period)))
    return max(count, 1)


def memory(root: Path = ROOT) -> int:
    """Returns the bytes of memory installed, or the container's limit where that is lower."""
    limits = [_read(g / name) for g in _cgroups(root, "memory") for name in ("memory.max", "memory.limit_in_bytes")]
    installed = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    return min([installed, *(int(limit) for limit in limits if limit.isdigit())])


def gpu() -> bool:
    """Returns whether there is a GPU that the launcher builds for: NVIDIA (also under WSL) or Apple silicon."""
    apple = sys.platform == "darwin" and platform.machine() == "arm64"
    return apple or any(map(os.path.exists, ("/dev/nvidiactl", "/usr/lib/wsl/lib/libcuda.so")))


def instruction_set() -> str:
    """Returns a text that differs between CPUs that cannot run each other's native builds."""
    try:
        with open("/proc/cpuinfo") as lines:
            flags = next((line for line in lines if line.startswith(("flags", "Features"))), "")
    except OSError:
        flags = ""
    return " ".join([platform.machine(), *sorted(flags.split())])


def _cgroups(root: Path, controller: str) -> Iterator[Path]:
    """Yields this process's control groups, v1 and v2, and their ancestors, whose limits apply to it too."""
    for line in _read(root / "proc/self/cgroup").splitlines():
        _, controllers, path = line.split(":", 2)
        if not controllers or controller in controllers.split(","):
            group = Path(path.lstrip("/"))
            yield from (root / "sys/fs/cgroup" / controllers / part for part in (group, *group.parents))


def _read(path: Path) -> str:
    try:
        return path.read_text().strip()
    except OSError:
        return ""
