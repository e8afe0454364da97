"""The user's folder, and the parts of it that a run may not see or change.

Paths inside a workspace are relative strings with slashes; the top folder is "".
"""

import hashlib
import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from .disk import Node, describe, type_of

_TRUSTED_NAMES = {".babyagi", ".git", ".env", "pyvenv.cfg"}


def join(folder: str, name: str) -> str:
    return f"{folder}/{name}" if folder else name


def parent(path: str) -> str:
    return path.rpartition("/")[0]


def ancestors(path: str) -> list[str]:
    """The folders above a path, outermost first, without the top one."""
    return [path[:index] for index, letter in enumerate(path) if letter == "/"]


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

    def protects(self, path: str) -> bool:
        """Whether the host might later execute or trust what is at this path."""
        names = path.casefold().split("/")
        if self.hides(path) or not _TRUSTED_NAMES.isdisjoint(names):
            return True
        # After `python -m venv .` the workspace is an environment itself, yet most of it is the user's data.
        folders = [*ancestors(path), path, *([""] if names[0] in ("bin", "lib", "lib64") else [])]
        return any(os.path.lexists(self.real_root / folder / "pyvenv.cfg") for folder in folders)

    def status(self, path: str) -> os.stat_result | None:
        """The path's lstat, or None unless it is reached through real folders alone."""
        try:
            if all(type_of(os.lstat(f"{self.real_root}/{folder}")) == "folder" for folder in ancestors(path)):
                return os.lstat(f"{self.real_root}/{path}")
        except (OSError, ValueError):
            pass
        return None

    def has_folder(self, path: str) -> bool:
        status = self.status(path)
        return status is not None and type_of(status) == "folder"

    def node(self, path: str) -> Node | None:
        status = self.status(path)
        return describe(self.real_root / path, status) if status else None
