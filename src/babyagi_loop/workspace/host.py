"""What the system says about a workspace: which of its files are open for writing, and what is mounted in it."""

import os
import re
from contextlib import suppress
from pathlib import Path

from .root import Workspace


def writers(workspace: Workspace) -> dict[str, bool]:
    """Returns the files that are open for writing, each with whether every writer only appends.

    Only root sees the processes of other users, and nobody those of other machines.
    """
    root, found = os.path.realpath(workspace.real_root), dict[str, bool]()
    for process in filter(str.isdigit, _names("/proc")):
        for number in _names(f"/proc/{process}/fd"):
            with suppress(OSError, IndexError):
                target = os.readlink(link := f"/proc/{process}/fd/{number}")
                if not target.startswith(f"{root}/"):
                    continue
                path, facts = target[len(root) + 1 :], Path(f"/proc/{process}/fdinfo/{number}").read_text()
                flags = int(facts.partition("flags:")[2].split()[0], 8)
                # A sandbox may have another file at the same path.
                if flags & os.O_ACCMODE != os.O_RDONLY and os.path.samefile(link, target) and os.path.isfile(target):
                    found[path] = found.get(path, True) and bool(flags & os.O_APPEND)
                    # Even a reader of a database in WAL mode writes to its index, which belongs to that very file.
                    if path.endswith("-shm"):
                        found[path.removesuffix("-shm")] = False
    return found


def _names(folder: str) -> list[str]:
    try:
        return os.listdir(folder)
    except OSError:
        return []


def mount_points(workspace: Workspace) -> list[str]:
    """Returns the paths below the top folder on which something is mounted."""
    try:
        lines = Path("/proc/self/mountinfo").read_bytes().splitlines()
    except OSError:
        return []
    root = f"{os.path.realpath(workspace.real_root)}/"
    points = (re.sub(rb"\\([0-7]{3})", lambda code: bytes([int(code[1], 8)]), line.split(b" ")[4]) for line in lines)
    return sorted({point.removeprefix(root) for point in map(os.fsdecode, points) if point.startswith(root)})
