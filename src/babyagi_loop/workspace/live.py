"""Letting a program work on databases and logs that other processes go on writing."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from . import databases, disk, host
from .disk import Node
from .layer import Entry, Layer
from .scan import Touched

MAX_SNAPSHOT_BYTES = 500 * 10**6
"""Every attempt pays for the snapshots, whether or not its program opens them."""
_BLOCK = 1 << 16


@contextmanager
def freeze(layer: Layer, stages: Path) -> Iterator[tuple[Layer, dict[str, int]]]:
    """Yields the layer plus a snapshot of each open database, and the length of each other file being written."""
    workspace, room = layer.workspace, MAX_SNAPSHOT_BYTES
    entries, snapshots, lengths = dict[str, Entry](), dict[str, Path](), dict[str, int]()
    with ExitStack() as cleanup:
        for path in sorted(host.writers(workspace)):
            if path in layer.entries or not layer.find(path) or not (status := workspace.status(path)):
                continue
            if not databases.is_database(real := workspace.real_root / path):
                lengths[path] = status.st_size
            elif status.st_size <= room:
                room -= status.st_size
                # Without a snapshot the program gets the files as they lie, and a commit meanwhile is a conflict.
                with suppress(OSError):
                    stages.mkdir(parents=True, exist_ok=True)
                    copy = Path(cleanup.enter_context(tempfile.TemporaryDirectory(dir=stages)), "snapshot")
                    databases.snapshot(real, copy)
                    os.utime(copy, ns=(status.st_mtime_ns, status.st_mtime_ns))
                    node = replace(disk.identify(status), content=databases.content(copy), size=copy.stat().st_size)
                    entries[path], snapshots[path] = Entry(node, node), copy
        yield replace(layer, entries={**layer.entries, **entries}, snapshots=snapshots) if entries else layer, lengths


def fold_sidecars(base: Layer, touched: Touched, writable: Path) -> None:
    """Play the sidecars of each database that the program opened into it, so that only its content can be a change."""

    def locate(path: str) -> Path | None:
        if path in touched:
            return writable / path if (status := touched[path]) and disk.type_of(status) == "file" else None
        return found.source if (found := base.find(path)) and found.type == "file" else None

    files = [path for path, status in touched.items() if status and disk.type_of(status) == "file"]
    for path in sorted({databases.owner(path) or path for path in files}):
        if not ((source := locate(path)) and databases.is_database(source)):
            continue
        logs = {suffix: log for suffix in ("-wal", "-journal") if (log := locate(path + suffix))}
        if logs := {suffix: log for suffix, log in logs.items() if log.stat().st_size}:
            status, target = source.stat(), writable / path
            if not databases.combine(source, logs, target):
                continue
            target.chmod(status.st_mode & 0o777)
            touched[path] = target.lstat()
        for sidecar in (path + suffix for suffix in databases.SIDECARS):
            if sidecar in touched and (touched[sidecar] is None or locate(sidecar)):
                if touched.pop(sidecar):
                    (writable / sidecar).unlink()
                # One that an earlier attempt brought, by a move or a copy, is in the database now.
                if sidecar in base.entries:
                    touched[sidecar] = None


def before_append(real: Path, now: Node, written: Path, length: int) -> Node | None:
    """Returns what a growing log held when the program added to it. None if the program did anything else.

    The log was `length` bytes long at the start, and the two versions part in the first line that was added.
    """
    if now.type != "file":
        return None
    position = cut = 0
    with real.open("rb") as theirs, written.open("rb") as ours:
        while True:
            a, b = theirs.read(_BLOCK), ours.read(_BLOCK)
            differing = (index for index, (x, y) in enumerate(zip(a, b, strict=False)) if x != y)
            common = a if a == b else a[: next(differing, len(b))]
            if b"\n" in common:
                cut = position + common.rindex(b"\n") + 1
            position += len(common)
            if a != b or not a:
                break
    if position < length or position == written.stat().st_size:
        return None
    size = max(cut, length)
    return replace(now, content=disk.digest(real, size), size=size)
