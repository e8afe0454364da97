"""The user's folder, and the parts of it that a run may not see or change.

Paths inside a workspace are relative strings with slashes; the top folder is "".
"""

import hashlib
import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from .disk import Node, describe, identify, is_unread, type_of

_TRUSTED_NAMES = {".babyagi", ".git", ".env", "pyvenv.cfg"}


def join(folder: str, name: str) -> str:
    return f"{folder}/{name}" if folder else name


def parent(path: str) -> str:
    return path.rpartition("/")[0]


def ancestors(path: str) -> list[str]:
    """The folders above a path, outermost first, without the top one."""
    folders, end = [], -1
    while (end := path.find("/", end + 1)) >= 0:
        folders.append(path[:end])
    return folders


def shown(path: str) -> str:
    """A name that is safe to print, even one that holds control characters or is not UTF-8."""
    return path if path.isprintable() else ascii(path)


@dataclass(frozen=True)
class Workspace:
    root: Path
    state: Path
    """Holds locks, cached copies and pending journals. Several workspaces may share it."""
    protected: tuple[Path, ...] = ()
    """Absolute paths that no run may see or change. One that contains `root` does not cover `root`."""

    @cached_property
    def real_root(self) -> Path:
        return self.root.resolve()

    @cached_property
    def own_state(self) -> Path:
        return self.state.resolve() / "workspaces" / hashlib.sha256(bytes(self.real_root)).hexdigest()[:16]

    @cached_property
    def hidden(self) -> frozenset[str]:
        """The paths that programs and views do not see."""
        given = (*self.protected, self.state, self.own_state.parent)
        # Where a protected path is a link, both the link and its target count.
        paths = {form for path in given for form in (path.resolve(), path.parent.resolve() / path.name)}
        inside = {path.relative_to(self.real_root).as_posix() for path in paths if self.real_root in path.parents}
        return frozenset(inside | {f".{e}{n}{v}" for e in "eE" for n in "nN" for v in "vV"})

    @cached_property
    def _hidden_prefixes(self) -> tuple[str, ...]:
        return tuple({f"{path.casefold()}/" for path in self.hidden})

    def hides(self, path: str) -> bool:
        return f"{path.casefold()}/".startswith(self._hidden_prefixes)

    def survey(self) -> "Survey":
        return Survey(self)

    def protects(self, path: str) -> bool:
        return self.survey().protects(path)

    def status(self, path: str) -> os.stat_result | None:
        return self.survey().status(path)

    def has_folder(self, path: str) -> bool:
        return self.survey().has_folder(path)

    def node(self, path: str, like: Node | None = None) -> Node | None:
        return self.survey().node(path, like)


class Survey:
    """One look at many paths of a workspace. It asks about each folder once, so it is not for keeping."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace, self._root = workspace, str(workspace.real_root)
        self._folders: dict[str, bool] = {}
        self._protected: dict[str, bool] = {}
        self._environments: dict[str, bool] = {}

    def protects(self, path: str, may_be_folder: bool = True) -> bool:
        """Whether the host might later execute or trust what is at this path."""
        folder, _, name = path.rpartition("/")
        if self.workspace.hides(path) or name.casefold() in _TRUSTED_NAMES:
            return True
        if folder:
            if folder not in self._protected:
                self._protected[folder] = self.protects(folder)
            if self._protected[folder]:
                return True
        # After `python -m venv .` the workspace is an environment itself, yet most of it is the user's data.
        elif name.casefold() in ("bin", "lib", "lib64") and self._is_environment(""):
            return True
        return may_be_folder and self._is_environment(path)

    def _is_environment(self, folder: str) -> bool:
        if folder not in self._environments:
            marker = f"{self._root}/{folder}/pyvenv.cfg"
            self._environments[folder] = os.access(marker, os.F_OK, follow_symlinks=False)
        return self._environments[folder]

    def status(self, path: str) -> os.stat_result | None:
        """Returns the path's lstat, or None unless it is reached through real folders alone."""
        try:
            if not (folder := path.rpartition("/")[0]) or self.has_folder(folder):
                return os.lstat(f"{self._root}/{path}")
        except (OSError, ValueError):
            pass
        return None

    def _is_folder(self, path: str) -> bool:
        try:
            return type_of(os.lstat(f"{self._root}/{path}")) == "folder"
        except (OSError, ValueError):
            return False

    def has_folder(self, path: str) -> bool:
        """Whether the path is a folder that is reached through real folders alone."""
        if path not in self._folders:
            for folder in (*ancestors(path), path):
                if folder not in self._folders:
                    self._folders[folder] = self._folders.get(parent(folder), True) and self._is_folder(folder)
        return self._folders[path]

    def node(self, path: str, like: Node | None = None) -> Node | None:
        """Returns what the path holds. Give the node that it will be compared with as `like`."""
        if not (status := self.status(path)):
            return None
        if is_unread(like) and type_of(status) == "file":
            return identify(status)
        return describe(self.workspace.real_root / path, status, like)
