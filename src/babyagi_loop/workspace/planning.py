"""Choosing the steps and moves that apply a layer or undo it, and the files for which there is no safe way."""

import hashlib
import os
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

from . import databases, disk, host, review, steps
from .disk import Node, is_folder
from .layer import Layer
from .root import Workspace, ancestors, shown
from .steps import Method, Move, Step

Plan = tuple[list[Step], list[Move]]


def by_run(made: Mapping[str, str], path: str, node: Node | None) -> bool:
    return node is not None and made.get(path) == node.content


def in_use(layer: Layer) -> list[str]:
    """Returns the layer's files that another process would go on writing without their names, or write over."""
    writers, root = host.writers(layer.workspace), layer.workspace.real_root
    # A database's log would be played into whatever file took its place.
    logged = {
        path
        for path, entry in layer.entries.items()
        if entry.after and (disk.is_database(entry.before) or disk.is_database(entry.after))
        if any(path + suffix not in layer.entries for suffix in databases.logs(root / path))
    }
    if not (opened := sorted(logged | {path for path in writers if path in layer.entries})):
        return []
    renamed = set(_renames(layer).values())
    origins = {entry.origin for entry in layer.entries.values()}

    def is_safe(path: str) -> bool:
        if path in origins:
            # A writer follows a renamed file, but SQLite finds its sidecars by name.
            return path in renamed and not databases.is_database(root / (databases.owner(path) or path))
        method = _method(layer, path, writers)
        return method == "database" or (method == "append" and writers.get(path, False))

    return [path for path in opened if not is_safe(path)]


def _renames(layer: Layer) -> dict[str, str]:
    """Returns the origin of each move that is one rename: between free paths, on one mount, past no file in the way."""
    entries = layer.entries
    if not (moves := {path: entry.origin for path, entry in entries.items() if entry.origin}):
        return {}
    swapped = {
        path for path, e in entries.items() if e.before and e.after and is_folder(e.before) != is_folder(e.after)
    }
    mounts = set(host.mount_points(layer.workspace))

    def is_clear(path: str, origin: str) -> bool:
        here, there = {path, *ancestors(path)}, {origin, *ancestors(origin)}
        return swapped.isdisjoint(here | there) and mounts & here == mounts & there

    return {
        path: origin
        for path, origin in moves.items()
        if not entries[path].before
        and not entries[origin].after
        and (not (swapped or mounts) or is_clear(path, origin))
    }


def _method(layer: Layer, path: str, writers: Mapping[str, bool]) -> Method:
    entry, file = layer.entries[path], layer.workspace.real_root / path
    if not (entry.before and entry.after) or entry.origin:
        return "replace"
    if _is_live_database(file, entry.before, entry.after, layer.content(path), path in writers):
        return "database"
    return "append" if _is_editable(file) and review.is_append(layer, path) else "replace"


def _is_live_database(file: Path, old: Node | None, new: Node | None, source: Path, opened: bool) -> bool:
    """Whether a change must go through SQLite. A closed database with no log is replaced like any file."""
    if not (old and new and disk.is_database(old) and disk.is_database(new) and old.mode & 0o777 == new.mode & 0o777):
        return False
    return (opened or bool(databases.logs(file))) and databases.can_overwrite(source, file)


def _is_editable(file: Path) -> bool:
    """A change in place would reach a file's other names, which may lie outside the workspace."""
    return os.access(file, os.W_OK) and file.lstat().st_nlink == 1


def plan_apply(workspace: Workspace, layer: Layer, made: Mapping[str, str]) -> Plan:
    """`workspace` is the layer's, as the journal reaches it."""
    survey, writers, renames = workspace.survey(), host.writers(workspace), _renames(layer)
    origins = {entry.origin for entry in layer.entries.values() if entry.origin}
    # A file that a run made stays the run's when it is moved, which only its digest can show.
    own = {path: node for path in origins & made.keys() if by_run(made, path, node := survey.node(path))}
    moves = []
    for path, origin in renames.items():
        node = layer.entries[path].after
        assert node
        inode = node.inode if disk.is_unread(node) or not (status := survey.status(origin)) else status.st_ino
        moves.append(Move(origin, path, inode, node.size, node.mtime_ns, made[origin] if origin in own else ""))
    planned, renamed = [], {*renames, *renames.values()}
    for path, entry in layer.entries.items():
        if path in renamed:
            continue
        now, new = survey.node(path, entry.before), own.get(entry.origin, entry.after)
        if entry.before is None and is_folder(now):
            continue
        method = "replace" if path in origins else _method(layer, path, writers)
        # The new content goes on top of what was checked, so that an edit since then stops the commit.
        old = own.get(path, now) if disk.unedited(now, entry.before) else entry.before
        shared = method == "append" and (entry.shared or path in writers)
        if shared and now and old and new and now.size > old.size and disk.extends(workspace.real_root / path, old):
            old, new = now, _joined(workspace.real_root / path, now, layer.content(path), old.size, new)
        if new and not entry.origin:
            new = replace(new, uid=old.uid if old else -1, gid=old.gid if old else -1, inode=old.inode if old else 0)
        step = Step(path, old, new, by_run(made, path, old), entry.origin in own, method, shared, entry.origin)
        planned.append(step)
    return _credit(planned, [layer.entries[origin].before for origin in renames.values() if origin not in own]), moves


def _joined(log: Path, now: Node, written: Path, start: int, new: Node) -> Node:
    """Returns the node of a log that has grown to `now`, once `written` from `start` on is added."""
    total = hashlib.sha256()
    for path, first, last in ((log, 0, now.size), (written, start, new.size)):
        with path.open("rb") as file:
            file.seek(first)
            while block := file.read(min(last - file.tell(), 1 << 20)):
                total.update(block)
    return replace(new, content=total.hexdigest(), size=now.size + new.size - start)


def _credit(planned: list[Step], renamed: list[Node | None]) -> list[Step]:
    """Mark the new files that hold nothing of the user's, so that a later run may replace them unasked."""
    users = [
        (step, step.old.content) for step in planned if step.old and not is_folder(step.old) and not step.old_by_run
    ]
    user_paths, user_contents = {step.path for step, _ in users}, {content for _, content in users}
    new_contents = {step.new.content for step in planned if step.new}
    # A deleted file that does not reappear may live on in any new one: moved and edited, merged or zipped.
    if any(step.removes and content not in new_contents for step, content in users):
        return planned
    # A moved file was not read, so any file of its size may be a copy of it.
    moved = (*renamed, *(step.new for step in planned if step.origin))
    sizes = {node.size for node in moved if node}
    return [
        replace(step, new_by_run=step.path not in user_paths and step.new.content not in user_contents)
        if step.new and not is_folder(step.new) and not step.origin and step.new.size not in sizes
        else step
        for step in planned
    ]


def plan_undo(
    workspace: Workspace, applied: list[Step], moves: list[Move], backup: Callable[[str], Path]
) -> Plan | str:
    """Returns the plan that puts back what was applied, or the reason why there is none."""
    survey, writers, root = workspace.survey(), host.writers(workspace), workspace.real_root
    paths = {step.path for step in applied} | {move.path for move in moves} | {move.origin for move in moves}
    went_to, planned, returns = {step.origin: step.path for step in applied if step.origin}, [], []
    for done in applied:
        step, file = done.inverse(), root / done.path
        now = survey.node(step.path, step.old or step.new)
        if not disk.unedited(now, step.old) or not step.old:
            if disk.same(survey.node(step.path, step.new), step.new):
                continue
            if now or step.old:
                return f"{shown(step.path)} was changed after the run"
        elif disk.same(now, step.new):
            continue
        if reason := review.obstacle(survey, step.path, paths):
            return reason
        if is_folder(now) and step.places and (reason := review.leftover(workspace, step.path, paths)):
            return reason
        method: Method = "truncate" if done.method == "append" else "replace"
        moved = done.origin or done.path in went_to
        if not moved and _is_live_database(file, now, step.new, backup(step.path), step.path in writers):
            method = "database"
        elif step.path in writers or (disk.is_database(now) and step.new and databases.logs(file)):
            return steps.in_use(step.path)
        if method == "truncate" and now and step.new:
            step = replace(step, new=replace(step.new, inode=now.inode))
        planned.append(replace(step, old=now, method=method, origin=went_to.get(step.path, "")))
    leaving = {step.path for step in planned}
    # A moved file has no backup, so its two ends go back together or not at all.
    for origin, path in went_to.items():
        if (origin in leaving) != (path in leaving):
            return f"{shown(path if origin in leaving else origin)} was changed after the run"
    for move in moves:
        here, there = survey.status(move.path), survey.status(move.origin)
        found = here or there
        if (here and there) or not found or (found.st_size, found.st_mtime_ns) != (move.size, move.mtime_ns):
            return f"{shown(move.origin if here and there else move.path)} was changed after the run"
        if not here:
            continue
        if reason := review.obstacle(survey, move.origin, paths):
            return reason
        if move.path in writers and databases.is_database(root / (databases.owner(move.path) or move.path)):
            return steps.in_use(move.path)
        returns.append(Move(move.path, move.origin, here.st_ino, move.size, move.mtime_ns, move.made))
    return planned, returns
