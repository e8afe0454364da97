"""Turning what a program did into the next layer."""

import os
import time
import uuid
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from . import databases, disk, live, review
from .disk import Node
from .layer import Entry, Layer
from .mirror import Mirror
from .overlay import Overlay
from .root import Survey, ancestors, parent
from .scan import Excess, Touched

MAX_BYTES = 4 * 10**9
MAX_PATHS = 100_000
_TOO_MUCH = f"the program changed more than {MAX_PATHS:,} files or wrote over {MAX_BYTES / 1e9:g} GB"


def seal(base: Layer, attempt: Overlay | Mirror, started_ns: int, logs: Mapping[str, live.Log], target: Path) -> Layer:
    """Write the layer `target`: `base` plus the attempt. It appears whole or not at all.

    `logs` are the files that other processes had open for writing when the attempt began.
    """
    draft, writable = target.with_name(f".{uuid.uuid4().hex}"), attempt.mount.writable
    try:
        touched = attempt.touched()
        moves = attempt.moves(touched)
        if len(touched) - len(moves) > MAX_PATHS or sum(s.st_size for s in touched.values() if s) > MAX_BYTES:
            raise Excess(_TOO_MUCH)
        inherited = attempt.inherited(touched)
        live.fold_sidecars(base, touched, writable)
        layer = _merge(base, touched, moves, writable, _Start(started_ns, logs, inherited))
        layer, copies = _settle_moves(layer)
    except Excess as excess:
        entries = {path: entry for path, entry in base.entries.items() if path not in base.snapshots}
        touched, copies, layer = {}, {}, replace(base, entries=entries, excess=str(excess))

    def source(path: str) -> tuple[Path, bool]:
        """Returns where a content lies, and whether that is in a layer."""
        if path in copies or path in touched:
            return copies.get(path) or writable / path, False
        return base.content(path), True

    layer = replace(layer, folder=draft, snapshots={})
    try:
        _store(layer, source)
        layer.save()
        # A layer of this name can only be left by an attempt that was killed before it was accepted.
        disk.remove(target)
        draft.rename(target)
        disk.flush(list(target.parents)[:3])
    finally:
        disk.remove(draft)
    return replace(layer, folder=target)


class _Start(NamedTuple):
    """What is known of the workspace as the program found it."""

    time_ns: int
    logs: Mapping[str, live.Log]
    inherited: set[str]


def _merge(base: Layer, touched: Touched, moves: Mapping[str, str], writable: Path, start: _Start) -> Layer:
    entries, written, token = dict(base.entries), dict(base.written), uuid.uuid4().hex[:12]
    survey = base.workspace.survey()
    for origin in moves.values():
        if origin not in entries and (status := survey.status(origin)):
            raced = start.time_ns < status.st_ctime_ns <= time.time_ns()
            node = disk.identify(status)
            entries[origin] = Entry(node, None if origin in touched else node, raced)
    for path, status in touched.items():
        origin = moves.get(path, "")
        if origin:
            after = entries[origin].before if origin in entries else None
        else:
            after = _left_by_program(writable / path, status) if status else None
        if entry := entries.get(path):
            if entry.after is not after or entry.origin != origin:
                entries[path] = Entry(entry.before, after, entry.raced, origin, entry.shared)
        else:
            before, raced = _found_by_program(survey, path, touched, start)
            shared = path in start.logs
            if raced and shared and before and after and after.type == "file" and not origin:
                seen = live.before_append(base.workspace.real_root / path, before, writable / path, start.logs[path])
                before, raced = seen or before, not seen
            if raced and before and before.type == "file" and not disk.is_database(before) and disk.same(before, after):
                # Both may have added the same line, so this is a conflict, and must not pass for no change.
                before = replace(before, content="")
            entries[path] = Entry(before, after, raced, origin, shared)
        if after and after.type == "file":
            written[path] = token
        else:
            written.pop(path, None)
    gone = {
        folder
        for folder in set(map(parent, entries))
        if any(f in entries and not disk.is_folder(entries[f].after) for f in (*ancestors(folder), folder))
    }
    for path, entry in entries.items() if gone else ():
        if entry.after and parent(path) in gone:
            entries[path] = replace(entry, after=None, origin="")
    return replace(base, entries=_changed(entries), written=written)


def _changed(entries: Mapping[str, Entry]) -> dict[str, Entry]:
    return {path: entries[path] for path in sorted(entries) if not disk.same(entries[path].before, entries[path].after)}


def _found_by_program(survey: Survey, path: str, touched: Touched, start: _Start) -> tuple[Node | None, bool]:
    """Returns what the workspace holds, and whether that changed while the program ran."""
    if not (status := survey.status(path)):
        # A deletion shows in the folder.
        folder = survey.status(parent(path)) if path in start.inherited or path in start.logs else None
        return None, folder is not None and start.time_ns < folder.st_ctime_ns <= time.time_ns()
    real = survey.workspace.real_root / path
    # A database whose sidecars change as files of their own is a plain file too.
    apart = any(path + suffix in touched for suffix in databases.SIDECARS)
    before = disk.describe(real, status, replace(disk.identify(status), content="") if apart else None)
    # Taken after the hash, so that a write during hashing shows too.
    parts = [path, *(path + suffix for suffix in (databases.logs(real) if disk.is_database(before) else ()))]
    times = [now.st_ctime_ns for now in map(survey.status, parts) if now]
    return before, before.type != "folder" and any(start.time_ns < when <= time.time_ns() for when in times)


def _settle_moves(layer: Layer) -> tuple[Layer, dict[str, Path]]:
    """Returns a layer in which each move has an origin of its own that the file leaves, and only moves are unread.

    Any other stand-in becomes a copy, and is returned with where to read it.
    """
    entries, workspace, copies, claimed = dict(layer.entries), layer.workspace, {}, set()
    for path, entry in layer.entries.items():
        if entry.origin in entries and entry.origin not in claimed:
            claimed.add(entry.origin)
        elif entry.origin and entry.after:
            copies[path] = workspace.real_root / entry.origin
    if sum(node.size for path in copies if (node := entries[path].after)) > MAX_BYTES:
        raise Excess(_TOO_MUCH)
    for path in copies:
        now = workspace.node(entries[path].origin)
        raced = entries[path].raced or not disk.same(now, entries[path].after)
        entries[path] = replace(
            entries[path], after=now if now and now.type == "file" else None, raced=raced, origin=""
        )
    pairs = {}
    for path, entry in entries.items():
        if (
            path not in claimed
            and disk.is_unread(entry.before)
            and disk.same(now := workspace.node(path), entry.before)
        ):
            entries[path] = entry = replace(entry, before=now)
        old, new = None if path in claimed else entry.before, None if entry.origin else entry.after
        if old or new:
            pairs[path] = old, new
    # What the kernel or a cached copy moved arrives as a new file, with the old one's content and time.
    for path, origin in review.find_moves(pairs).items():
        old, new = entries[origin].before, entries[path].after
        # A rename would leave a database's log behind.
        logged = disk.is_database(old) and (origin in layer.snapshots or databases.logs(workspace.real_root / origin))
        if old and new and disk.same(old, new) and old.mtime_ns == new.mtime_ns and not logged:
            entries[path] = replace(entries[path], after=old, origin=origin)
    return replace(layer, entries=_changed(entries) if pairs else entries), copies


def _left_by_program(path: Path, status: os.stat_result) -> disk.Node:
    kind = disk.type_of(status)
    if kind == "file" and not status.st_mode & 0o400:
        path.chmod(0o400)
    node = disk.describe(path, status)
    return replace(node, mode=node.mode & 0o777 | (0o700 if kind == "folder" else 0))


def _store(layer: Layer, source: Callable[[str], tuple[Path, bool]]) -> None:
    layer.content("").mkdir(0o700, parents=True)
    fresh: set[Path] = set()
    for path, entry in layer.entries.items():
        if (node := entry.after) is None or node.type == "special" or entry.origin:
            continue
        target, (content, stored) = layer.content(path), source(path)
        target.parent.mkdir(parents=True, exist_ok=True)
        fresh.update(layer.content(folder) for folder in ["", *ancestors(path)])
        # Layers never change and no program sees them, so they can share a file.
        if node.type == "file" and stored and disk.link(content, target):
            continue
        # The manifest has the real mode; the stored copy must stay readable.
        disk.place(content, target, node.type, node.mode | 0o400, node.mtime_ns)
        fresh.add(target)
    disk.flush(fresh)
