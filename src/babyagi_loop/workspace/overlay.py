"""An attempt's folder as an overlay: a layer becomes an upper folder, and the upper folder is read back."""

import os
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..errors import SetupError
from ..sandbox.mount import Mount
from . import disk
from .layer import Layer
from .root import ancestors, parent
from .scan import Touched, scan, signature


class Overlay:
    def __init__(self, layer: Layer, folder: Path) -> None:
        self._layer, self._upper = layer, folder / "upper"
        self.mount = Mount(self._upper, layer.workspace.real_root, folder / "work")
        (folder / "work").mkdir()
        self._upper.mkdir()
        self._seeded: dict[str, str] = {}
        self._seed()

    def _seed(self) -> None:
        layer, workspace = self._layer, self._layer.workspace
        paths = {*layer.entries, *(path for path in workspace.hidden if workspace.status(path))}
        folders = {""}
        for path in sorted(paths.union(*map(ancestors, paths))):
            if parent(path) not in folders:
                continue
            target, found = self._upper / path, layer.find(path)
            if found is None:
                if workspace.status(path):
                    os.mknod(target, stat.S_IFCHR, 0)
            elif found.type != "special":
                node = layer.entries[path].after if path in layer.entries else workspace.node(path)
                if node:
                    disk.place(found.source, target, node.type, node.mode, node.mtime_ns)
                    self._seeded[path] = signature(target.lstat())
                    if node.type == "folder":
                        folders.add(path)

    def touched(self) -> Touched:
        present = dict(scan(self._upper))
        touched: Touched = {}
        removed = [path for path in self._seeded if path not in present]
        covering = set()
        for path, status in present.items():
            if stat.S_ISCHR(status.st_mode) and status.st_rdev == 0:
                removed.append(path)
                continue
            if signature(status) != self._seeded.get(path):
                touched[path] = status
            if disk.type_of(status) != "folder" or parent(path) in covering or _opaque(self._upper / path):
                covering.add(path)
                removed += (child for child in self._layer.children(path) if child not in present)
        while removed:
            path = removed.pop()
            # A whiteout over nothing is one that was seeded.
            if path not in touched and self._layer.find(path):
                touched[path] = None
                removed += self._layer.children(path)
        return touched

    def inherited(self, touched: Touched) -> set[str]:
        """The written files that the program is known to have found in place."""
        files = [path for path, status in touched.items() if status and disk.type_of(status) == "file"]
        # The kernel marks a file that it copied up, but the mark follows a move, and a move removes something.
        if None in touched.values():
            return set()
        return {path for path in files if "user.overlay.origin" in os.listxattr(self._upper / path)}


def _opaque(folder: Path) -> bool:
    name = "user.overlay.opaque"
    return name in os.listxattr(folder) and os.getxattr(folder, name) == b"y"


@contextmanager
def open_overlay(layer: Layer, stages: Path) -> Iterator[Overlay]:
    stages.mkdir(parents=True, exist_ok=True)
    folder = Path(tempfile.mkdtemp(dir=stages))
    try:
        try:
            overlay = Overlay(layer, folder)
        except OSError as error:
            raise SetupError(
                f"Cannot prepare an overlay in {stages}: {error}. Free space there, or move BABYAGI_HOME to a "
                "local disk."
            ) from error
        yield overlay
    finally:
        disk.remove(folder)
