"""An attempt's folder as an overlay: a layer becomes an upper folder, and the upper folder is read back."""

import os
import stat
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from ..errors import SetupError
from ..sandbox.guest.stand_ins import MARKER, ORIGINALS, PENDING
from ..sandbox.mount import Mount
from . import disk, pending
from .layer import Layer
from .root import Survey, ancestors, parent, shown
from .scan import Excess, Touched, scan, signature

COPIED_BYTES = 1_000_000
"""Up to this much in all, the files that earlier attempts moved are copied, which shows any code a plain file."""
_BLOCK = 4096


class Overlay:
    def __init__(self, layer: Layer, folder: Path, logs: Collection[str] = (), *, with_originals: bool = True) -> None:
        """The program gets a copy of each of `logs`, which does not grow with the user's file."""
        self._layer, self._upper = layer, folder / "upper"
        (folder / "work").mkdir(parents=True)
        self._upper.mkdir()
        bare = Layer(layer.workspace, folder)
        self._originals = Overlay(bare, folder / "originals", with_originals=False) if with_originals else None
        originals = self._originals.mount if self._originals else None
        self.mount: Mount = Mount(self._upper, layer.workspace.real_root, folder / "work", originals)
        self._seeded: dict[str, str] = {}
        moved = sum(entry.after.size + _BLOCK for entry in layer.entries.values() if entry.origin and entry.after)
        self._links = moved > COPIED_BYTES
        self._seed(logs)
        if originals and self._links:
            (originals.writable / MARKER).touch()

    def _seed(self, logs: Collection[str]) -> None:
        layer, survey = self._layer, self._layer.workspace.survey()
        paths = {*layer.entries, *layer.stale_sidecars, *logs, *filter(survey.status, layer.workspace.hidden)}
        folders = {""}
        for path in sorted(paths.union(*map(ancestors, paths))):
            if parent(path) not in folders:
                continue
            target, found, entry = f"{self._upper}/{path}", layer.find(path), layer.entries.get(path)
            if found is None:
                # A database's sidecar may appear at any moment.
                if survey.status(path) or (path in layer.stale_sidecars and survey.has_folder(parent(path))):
                    os.mknod(target, stat.S_IFCHR, 0)
            elif found.type != "special" and (node := entry.after if entry else _glance(survey, path)):
                if entry and entry.origin and self._links:
                    os.symlink(f"{ORIGINALS}/{entry.origin}", target)
                else:
                    try:
                        disk.place(found.source, Path(target), node.type, node.mode, node.mtime_ns)
                    except (FileNotFoundError, PermissionError):
                        # A log or a moved file is still the user's, who may have removed it or may not read it.
                        if path in logs:
                            Path(target).unlink(missing_ok=True)
                            continue
                        if not (entry and entry.origin):
                            raise
                self._seeded[path] = signature(os.lstat(target))
                if node.type == "folder":
                    folders.add(path)

    def moves(self, touched: Touched) -> dict[str, str]:
        """Returns the origin of each new stand-in. One that was written through becomes a file, and is touched."""
        assert self._originals
        origins = {path: entry.origin for path, entry in self._layer.entries.items() if entry.origin}
        origins = {path: origin for path, origin in origins.items() if self._links and path not in touched}
        workspace, survey = self._layer.workspace, self._layer.workspace.survey()
        for path, status in touched.items():
            if status and stat.S_ISLNK(status.st_mode):
                top, _, origin = os.readlink(f"{self._upper}/{path}").partition(f"{ORIGINALS}/")
                # The program can make any link. One that is no stand-in is refused later, as leading outside.
                if top or not {"", ".", ".."}.isdisjoint(origin.split("/")) or workspace.hides(origin):
                    continue
                if not ((there := survey.status(origin)) and stat.S_ISREG(there.st_mode)):
                    raise Excess(f"{shown(origin)} was changed by someone else during the run")
                origins[path] = origin
        edits = self._originals.touched()
        listed = edits.pop(PENDING, None)
        edits = {path: s for path, s in edits.items() if path != MARKER and not (s and stat.S_ISDIR(s.st_mode))}
        for origin, status in edits.items():
            if not (status and stat.S_ISREG(status.st_mode) and workspace.status(origin)):
                raise Excess(f"the program changed {ORIGINALS}/{shown(origin)}, which is outside the workspace")
        for path, origin in list(origins.items()):
            if edit := edits.get(origin):
                source, target = self._originals._upper / origin, self._upper / path
                source.chmod(0o600)
                target.unlink()
                disk.place(source, target, "file", stat.S_IMODE(edit.st_mode), edit.st_mtime_ns)
                touched[path] = target.lstat()
                del origins[path]
        moves = {path: origin for path, origin in origins.items() if path in touched}
        if listed:
            moves |= pending.take(self._originals._upper / PENDING, self._layer, touched, self._seeded)
        return moves

    def touched(self) -> Touched:
        present = dict(scan(self._upper))
        touched: Touched = {}
        removed = [path for path in self._seeded if path not in present]
        covering, survey = set(), self._layer.workspace.survey()

        def kind(path: str) -> disk.Type | None:
            found = self._layer.find(path, survey)
            return found.type if found else None

        for path, status in present.items():
            if stat.S_ISCHR(status.st_mode) and status.st_rdev == 0:
                removed.append(path)
                continue
            if signature(status) != self._seeded.get(path):
                touched[path] = status
            if disk.type_of(status) != "folder" or parent(path) in covering or _opaque(self._upper / path):
                covering.add(path)
                if kind(path) == "folder":
                    removed += (child for child in self._layer.children(path) if child not in present)
        while removed:
            path = removed.pop()
            # A whiteout over nothing is one that was seeded.
            if path not in touched and (found := kind(path)):
                touched[path] = None
                if found == "folder":
                    removed += self._layer.children(path)
        return touched

    def inherited(self, touched: Touched) -> set[str]:
        """The written files that the program is known to have found in place."""
        files = [path for path, status in touched.items() if status and disk.type_of(status) == "file"]
        # The kernel marks a file that it copied up, but the mark follows a move, and a move removes something.
        if None in touched.values():
            return set()
        return {path for path in files if "user.overlay.origin" in os.listxattr(self._upper / path)}


def _glance(survey: Survey, path: str) -> disk.Node | None:
    """Returns what the workspace holds, without reading a file."""
    status = survey.status(path)
    return disk.identify(status) if status and stat.S_ISREG(status.st_mode) else survey.node(path)


def _opaque(folder: Path) -> bool:
    name = "user.overlay.opaque"
    return name in os.listxattr(folder) and os.getxattr(folder, name) == b"y"


@contextmanager
def open_overlay(layer: Layer, stages: Path, logs: Collection[str] = ()) -> Iterator[Overlay]:
    stages.mkdir(parents=True, exist_ok=True)
    folder = Path(tempfile.mkdtemp(dir=stages))
    try:
        try:
            overlay = Overlay(layer, folder, logs)
        except OSError as error:
            raise SetupError(
                f"Cannot prepare an overlay in {stages}: {error}. Free space there, or move BABYAGI_HOME to a "
                "local disk."
            ) from error
        yield overlay
    finally:
        disk.remove(folder)
