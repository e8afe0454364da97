"""Turning what a program did into the next layer."""

import os
import time
import uuid
from dataclasses import replace
from pathlib import Path

from . import disk
from .layer import Entry, Layer
from .mirror import Mirror
from .overlay import Overlay
from .root import ancestors, parent
from .scan import Excess, Touched

MAX_BYTES = 4 * 10**9
MAX_PATHS = 100_000


def seal(base: Layer, attempt: Overlay | Mirror, started_ns: int, target: Path) -> None:
    """Write the layer `target`: `base` plus the attempt. It appears whole or not at all."""
    draft = target.with_name(f".{uuid.uuid4().hex}")
    try:
        touched = attempt.touched()
        if len(touched) > MAX_PATHS or sum(status.st_size for status in touched.values() if status) > MAX_BYTES:
            raise Excess(f"the program changed more than {MAX_PATHS:,} files or wrote over {MAX_BYTES / 1e9:g} GB")
        layer = _merge(base, touched, attempt, started_ns)
    except Excess as excess:
        touched, layer = {}, replace(base, excess=str(excess))
    layer = replace(layer, folder=draft)
    try:
        _store(layer, base, touched, attempt.mount.writable)
        layer.save()
        # A layer of this name can only be left by an attempt that was killed before it was accepted.
        disk.remove(target)
        draft.rename(target)
        disk.flush(list(target.parents)[:3])
    finally:
        disk.remove(draft)


def _merge(base: Layer, touched: Touched, attempt: Overlay | Mirror, started_ns: int) -> Layer:
    entries, written, token = dict(base.entries), dict(base.written), uuid.uuid4().hex[:12]
    inherited = attempt.inherited(touched)
    for path, status in touched.items():
        after = _left_by_program(attempt.mount.writable / path, status) if status else None
        if path in entries:
            entries[path] = replace(entries[path], after=after)
        else:
            before = base.workspace.node(path)
            # Taken after the hash, so that a write during hashing shows too. A deletion shows in the folder.
            now = base.workspace.status(path) or (base.workspace.status(parent(path)) if path in inherited else None)
            raced = now is not None and started_ns < now.st_ctime_ns <= time.time_ns()
            entries[path] = Entry(before, after, raced and not disk.is_folder(before))
        if after and after.type == "file":
            written[path] = token
        else:
            written.pop(path, None)
    for path, entry in entries.items():
        if any(folder in entries and not disk.is_folder(entries[folder].after) for folder in ancestors(path)):
            entries[path] = replace(entry, after=None)
    changed = {path: entry for path, entry in sorted(entries.items()) if not disk.same(entry.before, entry.after)}
    return replace(base, entries=changed, written=written)


def _left_by_program(path: Path, status: os.stat_result) -> disk.Node:
    kind = disk.type_of(status)
    if kind == "file" and not status.st_mode & 0o400:
        path.chmod(0o400)
    node = disk.describe(path, status)
    return replace(node, mode=node.mode & 0o777 | (0o700 if kind == "folder" else 0))


def _store(layer: Layer, base: Layer, touched: Touched, writable: Path) -> None:
    layer.content("").mkdir(0o700, parents=True)
    fresh: set[Path] = set()
    for path, entry in layer.entries.items():
        node, target = entry.after, layer.content(path)
        if node is None or node.type == "special":
            continue
        target.parent.mkdir(parents=True, exist_ok=True)
        fresh.update(layer.content(folder) for folder in ["", *ancestors(path)])
        if node.type == "file" and path not in touched and _share(base.content(path), target):
            continue
        source = writable / path if path in touched else base.content(path)
        # The manifest has the real mode; the stored copy must stay readable.
        disk.place(source, target, node.type, node.mode | 0o400, node.mtime_ns)
        fresh.add(target)
    disk.flush(fresh)


def _share(source: Path, target: Path) -> bool:
    """Layers never change and no program sees them, so they can share a file."""
    try:
        os.link(source, target)
    except OSError:
        return False
    return True
