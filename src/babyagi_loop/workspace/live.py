"""Letting a program work on databases and logs that other processes go on writing."""

import os
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from . import databases, disk, host
from .disk import Node
from .layer import Entry, Layer
from .scan import Touched

MAX_SNAPSHOT_BYTES = 500 * 10**6
"""Every attempt pays for the snapshots, whether or not its program opens them."""
MAX_LOG_BYTES = 100 * 10**6
_BLOCK = 1 << 16


class Log(NamedTuple):
    """A file that another process had open for writing when an attempt began."""

    length: int
    copied: bool
    """Whether the program gets a copy, in place of the growing file."""


@contextmanager
def freeze(layer: Layer, stages: Path) -> Iterator[tuple[Layer, dict[str, Log]]]:
    """Yields the layer plus a snapshot of each open database, and the other files that are being written."""
    workspace, room, log_room = layer.workspace, MAX_SNAPSHOT_BYTES, MAX_LOG_BYTES
    entries, snapshots, logs = dict[str, Entry](), dict[str, Path](), dict[str, Log]()
    with ExitStack() as cleanup:
        for path, appended in sorted(host.writers(workspace).items()):
            if path in layer.entries or not layer.find(path) or not (status := workspace.status(path)):
                continue
            if not databases.is_database(real := workspace.real_root / path):
                logs[path] = Log(status.st_size, copied=appended and status.st_size <= log_room)
                log_room -= status.st_size if logs[path].copied else 0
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
        yield replace(layer, entries={**layer.entries, **entries}, snapshots=snapshots) if entries else layer, logs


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


def measure_logs(logs: Mapping[str, Log], writable: Path) -> dict[str, Log]:
    """Returns the logs as they are about to be shown to a program, with the length of each copy in `writable`."""
    measured = {}
    for path, log in logs.items():
        try:
            measured[path] = Log((writable / path).lstat().st_size, copied=True)
        except OSError:
            measured[path] = Log(log.length, copied=False)
    return measured


def before_append(real: Path, now: Node, written: Path, log: Log) -> Node | None:
    """Returns what a growing log held when the program added to it. None if it did anything else, or there is doubt."""
    if now.type != "file" or min(now.size, written.stat().st_size) < log.length:
        return None
    if not log.copied:
        # The overlay copied it at an unknown moment, so a new line that both have may be one writer's or each one's.
        with real.open("rb") as theirs, written.open("rb") as ours:
            theirs.seek(log.length)
            ours.seek(log.length)
            other, own = theirs.readline(_BLOCK), ours.readline(_BLOCK)
        if other and own and (own.startswith(other) or other.startswith(own)):
            return None
    before = replace(now, content=disk.digest(real, log.length), size=log.length)
    return before if disk.extends(written, before) else None
