"""An attempt's folder where there is no overlay: a cached copy of the workspace, brought up to date by stat."""

import itertools
import os
import stat
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from ..errors import SetupError
from ..sandbox.mount import Mount
from . import disk
from .layer import Layer
from .root import shown
from .scan import TICK_NS, Excess, Touched, scan, signature

MAX_BYTES = 2 * 10**9
MAX_PATHS = 100_000


class Mirror:
    def __init__(self, layer: Layer, folder: Path, uncopied: Sequence[str] = ()) -> None:
        """The folders in `uncopied` are shown as they are, read-only."""
        self._layer, self._tree, self._index_file = layer, folder / "tree", folder / "index.json"
        self._uncopied = uncopied
        self.mount = Mount(self._tree, read_only=tuple((path, layer.workspace.real_root / path) for path in uncopied))
        # For each path: the signatures of its source and of its copy, when the copy was made.
        self._index: dict[str, list[str]] = {}
        self._sync()

    def _wanted(self) -> dict[str, tuple[Path, os.stat_result]]:
        wanted, size, pending = {}, 0, [""]
        while pending:
            for path, found in self._layer.children(pending.pop()).items():
                kind, source = found.type, found.source
                if kind == "special":
                    continue
                with suppress(FileNotFoundError, PermissionError):
                    wanted[path] = source, source.lstat()
                    size += wanted[path][1].st_size
                if kind == "folder" and path not in self._uncopied:
                    pending.append(path)
                if size > MAX_BYTES or len(wanted) > MAX_PATHS:
                    raise Excess(f"it holds more than {MAX_BYTES / 1e9:g} GB or {MAX_PATHS:,} files")
        return wanted

    def _survey(self) -> tuple[dict[str, list[str]], dict[str, os.stat_result]]:
        """The index and the state of the copy as the last attempt left them."""
        try:
            index = disk.load(self._index_file)["paths"]
            # Absent while the copy is in use. After a kill, a program may still hold the old tree.
            self._index_file.unlink()
            return index, dict(scan(self._tree))
        except (SetupError, Excess, FileNotFoundError):
            disk.remove(self._tree)
            self._tree.mkdir()
            return {}, {}

    def _sync(self) -> None:
        settled = time.time_ns() - TICK_NS
        wanted = self._wanted()
        index, present = self._survey()
        for path, status in reversed(present.items()):
            both_folders = path in wanted and disk.type_of(status) == disk.type_of(wanted[path][1]) == "folder"
            if both_folders or (path in wanted and index.get(path) == [signature(wanted[path][1]), signature(status)]):
                self._index[path] = index.get(path, [])
            else:
                disk.remove(self._tree / path)
        for path, (source, status) in wanted.items():
            kind, target = disk.type_of(status), self._tree / path
            entry = self._layer.entries.get(path)
            mode = (entry.after.mode if entry and entry.after else stat.S_IMODE(status.st_mode)) & 0o777
            if path not in self._index:
                try:
                    disk.place(source, target, kind, mode, status.st_mtime_ns)
                except (PermissionError, FileNotFoundError):
                    # Unreadable or just deleted: the program goes without it.
                    target.unlink(missing_ok=True)
                    continue
            elif kind == "folder":
                target.chmod(mode | 0o700)
            else:
                continue
            # A source written within this tick could be written again with no trace in its signature.
            self._index[path] = [signature(status) if status.st_ctime_ns < settled else "", signature(target.lstat())]

    def touched(self) -> Touched:
        present = dict(scan(self._tree))
        touched: Touched = {path: None for path in self._index if path not in present}
        for path, status in present.items():
            if path not in self._index or self._index[path][1] != signature(status):
                touched[path] = status
        return touched

    def moves(self, touched: Touched) -> dict[str, str]:
        """A copy has no stand-ins: its moves are found by content."""
        return {}

    def inherited(self, touched: Touched) -> set[str]:
        """The written paths that the program found in place."""
        return touched.keys() & self._index.keys()

    def release(self) -> None:
        # Without its index the copy is merely made again.
        with suppress(OSError):
            disk.save(self._index_file, paths=self._index)


def _fitting(layer: Layer, folder: Path, mounted: Sequence[str]) -> Mirror:
    """Returns a copy of everything, or if that is too much, of everything but the mounted folders."""
    try:
        return Mirror(layer, folder)
    except Excess:
        workspace = layer.workspace
        points = [point for point in mounted if not workspace.hides(point) and workspace.has_folder(point)]
        # A folder that is shown as it is can neither hide a path nor show an earlier attempt's change.
        special = (*workspace.hidden, *layer.entries)
        if not points or any(f"{path}/".startswith(f"{point}/") for point in points for path in special):
            raise
        return Mirror(layer, folder, points)


@contextmanager
def open_mirror(layer: Layer, mounted: Sequence[str] = ()) -> Iterator[Mirror]:
    """Take the first copy that is free, so that concurrent and nested attempts never share one or wait."""
    from filelock import FileLock, Timeout

    for number in itertools.count():
        folder = layer.workspace.own_state / "copies" / str(number)
        folder.mkdir(0o700, parents=True, exist_ok=True)
        lock = FileLock(folder / "lock")
        with suppress(Timeout):
            lock.acquire(blocking=False)
            break
    try:
        try:
            mirror = _fitting(layer, folder, mounted)
        except (Excess, OSError) as error:
            why, cure = "This sandbox has no overlay", "use a sandbox with overlays"
            if mounted:
                why, cure = f"An overlay cannot show what is mounted on {shown(mounted[0])}", "unmount that"
            raise SetupError(
                f"{why}, so a run needs a copy of the workspace {layer.workspace.root}, which failed: {error}. "
                f"Pass a smaller folder with --workspace, or {cure}."
            ) from error
        try:
            yield mirror
        finally:
            mirror.release()
    finally:
        lock.release()
