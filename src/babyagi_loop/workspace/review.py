"""What a layer would do to the workspace: as a list, as a diff, and whether it is allowed."""

import difflib
import io
import itertools
import os
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from . import disk
from .disk import Node, is_folder
from .layer import Entry, Layer
from .root import Survey, Workspace, ancestors, join, parent, shown

MAX_DIFF_BYTES = disk.SMALL_BYTES
# Matching lines is quadratic at worst. Past this many, the region that differs is shown as replaced whole.
_MAX_MATCHED_LINES = 2000


@dataclass(frozen=True)
class Change:
    path: str
    kind: Literal["added", "appended", "rewritten", "deleted", "moved"]
    folder: bool = False
    origin: str = ""
    """Where a moved file was."""

    @property
    def paths(self) -> tuple[str, ...]:
        return (self.origin, self.path) if self.origin else (self.path,)


Pairs = dict[str, tuple[Node | None, Node | None]]


def _pairs(layer: Layer, since: Layer) -> Pairs:
    """Returns the old and the new node of each path that differs."""
    pairs = {}
    # A layer is in order already, which makes sorting it cheap.
    for path in sorted({**layer.entries, **since.entries}):
        old = since.entries[path].after if path in since.entries else layer.entries[path].before
        new = layer.entries[path].after if path in layer.entries else since.entries[path].before
        if not disk.same(old, new):
            pairs[path] = old, new
    return pairs


def changes(layer: Layer, since: Layer) -> list[Change]:
    return _changes(layer, _pairs(layer, since))


def _changes(layer: Layer, pairs: Pairs) -> list[Change]:
    occupied = {parent(path) for path in pairs}
    listed = []
    for path, (old, new) in pairs.items():
        if old and new and is_folder(old) == is_folder(new):
            listed.append(Change(path, "appended" if _grew(layer, path, old, new) else "rewritten", is_folder(new)))
            continue
        if old and not (is_folder(old) and path in occupied):
            listed.append(Change(path, "deleted", is_folder(old)))
        if new and not (is_folder(new) and path in occupied):
            listed.append(Change(path, "added", is_folder(new)))
    return listed


def summary(layer: Layer, since: Layer) -> list[Change]:
    """Returns the changes, with one move in place of each deletion and addition of the same file.

    A move onto a file that goes nowhere is listed too, after the rewrite of that file.
    """
    origins = find_moves(pairs := _pairs(layer, since))
    left, listed = set(origins.values()), []
    for change in _changes(layer, pairs):
        arrives = change.path in origins and change.kind != "deleted"
        if change.folder or not (change.path in left if change.kind != "added" else arrives):
            listed.append(replace(change, kind="rewritten") if arrives else change)
        elif change.kind in ("rewritten", "appended") and not arrives:
            listed.append(Change(change.path, "added"))
        if arrives:
            listed.append(Change(change.path, "moved", origin=origins[change.path]))
    return listed


def find_moves(pairs: Pairs) -> dict[str, str]:
    """Returns, for each path that now holds a file which left another path, that other path."""
    files = {path: (_file_content(old), _file_content(new)) for path, (old, new) in pairs.items()}
    arriving = {path: new for path, (old, new) in files.items() if new and new != old}
    earlier = {old for old, _ in files.values()}
    # A file that was edited in place has not left, even if a copy of it was made first.
    leaving = {
        path: old
        for path, (old, new) in files.items()
        if old and new != old and (not new or new in earlier or disk.is_unread(pairs[path][0]))
    }
    sources = {content: path for path, content in leaving.items()}
    if len(sources) == len(leaving) and len(set(arriving.values())) == len(arriving):
        return {path: sources[content] for path, content in arriving.items() if content in sources}
    origins = {}
    # Among files with equal contents, those of one name belong together.
    for name in (lambda path: path.rpartition("/")[2], lambda _: ""):
        waiting = defaultdict(list)
        for path, content in reversed(leaving.items()):
            waiting[content, name(path)].append(path)
        for path, content in arriving.items():
            if path not in origins and (candidates := waiting.get((content, name(path)))):
                origins[path] = candidates.pop()
                del leaving[origins[path]]
    return origins


def _file_content(node: Node | None) -> str | None:
    return node.content if node and node.type == "file" else None


def _grew(layer: Layer, path: str, old: Node, new: Node) -> bool:
    if not (old.type == new.type == "file" and old.size < new.size and old.mode & 0o777 == new.mode & 0o777):
        return False
    if disk.is_unread(old) or disk.is_unread(new) or disk.is_database(old):
        return False
    if (key := (old.content, new.content)) not in layer.grown:
        found = layer.find(path)
        layer.grown[key] = found is not None and found.type == "file" and disk.extends(found.source, old)
    return layer.grown[key]


def is_append(layer: Layer, path: str) -> bool:
    entry = layer.entries[path]
    return bool(entry.before and entry.after and not entry.origin and _grew(layer, path, entry.before, entry.after))


def refusal(layer: Layer) -> str | None:
    if layer.excess:
        return layer.excess
    survey = layer.workspace.survey()
    for path, entry in layer.entries.items():
        if reason := _forbidden(layer, path, entry, survey):
            return f"{shown(path)} {reason}"
    reached = set()
    for path, entry in layer.entries.items():
        if conflicts(layer, path, survey):
            return f"{shown(path)} was changed by someone else during the run"
        if (folder := parent(path)) not in reached:
            reached.add(folder)
            if reason := obstacle(survey, path, layer.entries):
                return reason
        removes_folder = is_folder(entry.before) and not is_folder(entry.after)
        if removes_folder and (reason := leftover(layer.workspace, path, layer.entries)):
            return reason
    return None


def conflicts(layer: Layer, path: str, survey: Survey) -> bool:
    """Whether someone else has changed a path of the layer. Another writer's additions to a log are no conflict."""
    entry = layer.entries[path]
    if entry.raced:
        return True
    if entry.before and disk.is_unread(entry.before):
        return not disk.is_still(survey.status(path), entry.before)
    now = survey.node(path, entry.before)
    if disk.unedited(now, entry.before) or (entry.before is None and is_folder(now) and is_folder(entry.after)):
        return False
    if not (entry.shared and entry.before and now and now.type == "file" and now.inode == entry.before.inode):
        return True
    return not (is_append(layer, path) and disk.extends(layer.workspace.real_root / path, entry.before))


def _forbidden(layer: Layer, path: str, entry: Entry, survey: Survey) -> str | None:
    old, new = entry.before.type if entry.before else "file", entry.after.type if entry.after else "file"
    if survey.protects(path, not old == new == "file"):
        return "is protected"
    if "special" in (old, new):
        return "is a special file"
    if new == "link":
        target = layer.follow(path)
        if target is None:
            return "is a link that does not lead to a place inside the workspace"
        if survey.protects(target):
            return "is a link to a protected path"
    return None


def obstacle(survey: Survey, path: str, changing: Collection[str]) -> str | None:
    """Why a path cannot be reached: a folder above it, which is not about to be made, is gone or is a link."""
    for folder in ["", *ancestors(path)]:
        if folder not in changing and not survey.has_folder(folder):
            return f"{shown(folder or str(survey.workspace.root))} is no longer a folder"
    return None


def leftover(workspace: Workspace, folder: str, changing: Collection[str]) -> str | None:
    """Why a folder cannot be removed: it holds something that is to stay."""
    try:
        paths = sorted(join(folder, name) for name in os.listdir(workspace.real_root / folder))
    except OSError as error:
        return f"{shown(folder)} cannot be removed: {error.strerror}"
    for path in paths:
        if path not in changing:
            what = "is protected" if workspace.protects(path) else "the run did not delete"
            return f"{shown(folder)} cannot be removed: it holds {shown(path)}, which {what}"
    return None


def diff(layer: Layer, limit_lines: int) -> str:
    listed = summary(layer, Layer(layer.workspace, layer.folder))
    lines = itertools.chain.from_iterable(_describe(layer, change) for change in listed)
    kept = list(itertools.islice(lines, limit_lines + 1))
    if len(kept) > limit_lines:
        kept[-1] = f"... cut at {limit_lines} lines; changes in all: {len(listed)}"
    return "\n".join(kept)


def _describe(layer: Layer, change: Change) -> Iterator[str]:
    entry, name = layer.entries[change.path], shown(change.path)
    if change.kind == "moved":
        yield f"moved {shown(change.origin)} -> {name}"
        return
    old = None if change.kind == "added" else entry.before
    new = None if change.kind == "deleted" else entry.after
    nodes = [node for node in (old, new) if node]
    if old and new and old.type == new.type and old.mode & 0o777 != new.mode & 0o777:
        yield f"mode of {name}: {old.mode & 0o777:o} -> {new.mode & 0o777:o}"
        if old.content == new.content:
            return
    if any(node.type != "file" for node in nodes):
        last = nodes[-1]
        yield f"{change.kind} {last.type} {name}" + (f" -> {shown(last.content)}" if last.type == "link" else "")
        return
    sizes = " -> ".join(f"{node.size:,}" for node in nodes)
    old_is_there = old is None or disk.same(layer.workspace.node(change.path, old), old)
    before = text_lines(layer.workspace.real_root / change.path, old) if old_is_there else None
    after = text_lines(layer.content(change.path), new)
    if before is None or after is None or before == after:
        yield f"{change.kind} {name} ({sizes} bytes)"
        return
    yield f"--- a/{name}" if old else "--- /dev/null"
    yield f"+++ b/{name}" if new else "+++ /dev/null"
    for line in hunks(before, after):
        yield line.removesuffix("\n")
        if not line.endswith("\n"):
            yield "\\ No newline at end of file"


def text_lines(path: Path, node: Node | None) -> list[str] | None:
    """None for a file that is binary, huge or unreadable."""
    if node is None:
        return []
    if node.size > MAX_DIFF_BYTES:
        return None
    try:
        with path.open("rb") as file:
            lines = io.StringIO(file.read(node.size).decode(), newline="\n").readlines()
    except (OSError, UnicodeDecodeError):
        return None
    return None if any("\0" in line for line in lines) else lines


def hunks(before: list[str], after: list[str]) -> Iterator[str]:
    if max(len(before), len(after)) <= _MAX_MATCHED_LINES:
        yield from itertools.islice(difflib.unified_diff(before, after), 2, None)
        return
    head = _shared(before, after)
    tail = _shared(before[head:][::-1], after[head:][::-1])
    old, new = before[head : len(before) - tail], after[head : len(after) - tail]
    yield f"@@ -{head + bool(old)},{len(old)} +{head + bool(new)},{len(new)} @@\n"
    yield from (f"-{line}" for line in old)
    yield from (f"+{line}" for line in new)


def _shared(a: list[str], b: list[str]) -> int:
    return next((index for index, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), min(len(a), len(b)))
