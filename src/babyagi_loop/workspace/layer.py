"""A layer: the cumulative difference from the workspace, and the tree that the two make together."""

import os
from collections import defaultdict
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from . import databases, disk
from .disk import Node, Type
from .root import Survey, Workspace, ancestors, join, parent

_MAX_LINK_HOPS = 40


@dataclass(frozen=True)
class Entry:
    before: Node | None
    """What the workspace held when the run first changed the path."""
    after: Node | None
    raced: bool = False
    """The user changed the path while the program ran, so `before` may not be what the program saw."""
    origin: str = ""
    """The path that the file was moved from. It is still there, and the layer holds no copy."""
    shared: bool = False
    """Another process had the file open for writing, so it may grow after `before`."""


def _load_entry(before: dict[str, Any] | None, after: dict[str, Any] | None, **rest: Any) -> Entry:
    return Entry(disk.load_node(before), disk.load_node(after), **rest)


class Found(NamedTuple):
    type: Type
    locate: Callable[[str], Path]
    path: str

    @property
    def source(self) -> Path:
        return self.locate(self.path)


@dataclass(frozen=True)
class Layer:
    """Every path that differs has an entry, so a deleted folder has one for each thing that it held."""

    workspace: Workspace
    folder: Path
    entries: Mapping[str, Entry] = field(default_factory=dict)
    written: Mapping[str, str] = field(default_factory=dict)
    """For each file that a program wrote, changed or not: a token of the last stage that did."""
    excess: str | None = None
    """The limit that a program went past, if its changes were not kept."""
    snapshots: Mapping[str, Path] = field(default_factory=dict)
    """Where the contents of some entries lie during one attempt. It is not saved."""

    @classmethod
    def load(cls, workspace: Workspace, folder: Path) -> "Layer":
        record = disk.load(folder / "manifest.json")
        entries = {path: _load_entry(**entry) for path, entry in record["entries"].items()}
        return cls(workspace, folder, entries, record["written"], record["excess"])

    def save(self) -> None:
        disk.save(self.folder / "manifest.json", entries=self.entries, written=self.written, excess=self.excess)

    def content(self, path: str) -> Path:
        """Returns where to read what an entry leaves at its path."""
        entry = self.entries.get(path)
        if entry and entry.origin and entry.after:
            node, there = entry.after, self.workspace.status(entry.origin)
            waiting = there and (there.st_size, there.st_mtime_ns) == (node.size, node.mtime_ns)
            if there and waiting and disk.is_unread(node):
                waiting = there.st_ino == node.inode
            # Once the move is applied, the file is in its place.
            arrived = not waiting and (here := self.workspace.status(path)) and disk.type_of(here) == "file"
            return self.workspace.real_root / (path if arrived else entry.origin)
        return self.snapshots.get(path) or self.folder / "files" / path

    @cached_property
    def grown(self) -> dict[tuple[str, str], bool]:
        """Remembers whether a new content starts with an old one, since finding out reads the file."""
        return {}

    @cached_property
    def stale_sidecars(self) -> frozenset[str]:
        """The paths beside each changed database that belong to its old content, and so are no part of the tree."""
        changed = (path for path, entry in self.entries.items() if disk.is_database(entry.after) and not entry.origin)
        return frozenset(path + suffix for path in changed for suffix in databases.SIDECARS) - self.entries.keys()

    @cached_property
    def _by_parent(self) -> dict[str, list[str]]:
        paths = defaultdict(list)
        for path in self.entries:
            paths[parent(path)].append(path)
        return dict(paths)

    def find(self, path: str, survey: Survey | None = None) -> Found | None:
        """What is at exactly this path, following no link."""
        survey = survey or self.workspace.survey()
        for folder in ancestors(path):
            entry = self.entries.get(folder)
            if not (disk.is_folder(entry.after) if entry else survey.has_folder(folder)):
                return None
        return self._at(path, survey)

    def _at(self, path: str, survey: Survey | None = None) -> Found | None:
        if self.workspace.hides(path) or path in self.stale_sidecars:
            return None
        if entry := self.entries.get(path):
            return Found(entry.after.type, self.content, path) if entry.after else None
        status = (survey or self.workspace).status(path)
        return Found(disk.type_of(status), self.workspace.real_root.joinpath, path) if status else None

    def children(self, folder: str) -> dict[str, Found]:
        """What a folder holds, by path. Empty for anything but a readable folder."""
        found = self.find(folder)
        if found is None or found.type != "folder":
            return {}
        root, children = self.workspace.real_root, dict[str, Found | None]()
        if self.workspace.has_folder(folder):
            with suppress(OSError), os.scandir(root / folder) as listing:
                for item in listing:
                    path = join(folder, item.name)
                    # The listing tells a plain file, which spares a large folder one `lstat` for each.
                    plain = item.is_file(follow_symlinks=False) and not self.workspace.hides(path)
                    children[path] = Found("file", root.joinpath, path) if plain else self._at(path)
        children |= {path: self._at(path) for path in self._by_parent.get(folder, ())}
        children |= dict.fromkeys(self.stale_sidecars)
        return {path: child for path in sorted(children) if (child := children[path])}

    def follow(self, path: str) -> str | None:
        """The path with its links and dots resolved, whether or not it exists. None if it leaves the workspace."""
        here, names = "", list[str]()
        target: str | None = path
        for _ in range(_MAX_LINK_HOPS):
            if target is None:
                return here
            if target.startswith("/"):
                roots = (self.workspace.real_root, self.workspace.root.absolute())
                root = next((root for root in roots if Path(target).is_relative_to(root)), None)
                if root is None:
                    return None
                here, target = "", str(Path(target).relative_to(root))
            names += reversed(target.split("/"))
            target = None
            while names and target is None:
                name = names.pop()
                if name == "..":
                    if not here:
                        return None
                    here = parent(here)
                elif name not in ("", "."):
                    found = self.find(join(here, name))
                    if found and found.type == "link":
                        target = os.readlink(found.source)
                    else:
                        here = join(here, name)
        return None
