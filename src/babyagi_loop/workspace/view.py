"""A run's private picture of the workspace, and the attempts that extend it."""

import builtins
import itertools
import posixpath
import re
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ..errors import SetupError
from ..sandbox.mount import Mount
from . import disk, host, live, planning, review
from .layer import Found, Layer
from .mirror import Mirror, open_mirror
from .overlay import Overlay, open_overlay
from .review import Change
from .root import Workspace
from .scan import TICK_NS, signature
from .seal import seal


@dataclass(frozen=True)
class Stage:
    """One attempt's working folder."""

    mount: Mount
    seal: Callable[[], "View"]
    """Store what the program left, durably, and return the view that has it. Call it once the program has ended."""


class View:
    """The workspace plus at most one layer. `folder` is the run's own, and `layer` names a sealed stage."""

    def __init__(self, workspace: Workspace, folder: Path, layer: str | None = None) -> None:
        self.workspace, self.folder, self.layer = workspace, folder.absolute(), layer
        self._layers, self._stages = self.folder / "layers", workspace.own_state / "stages" / self.folder.name
        # The layer as it was just written, which spares reading a long manifest back.
        self._sealed: tuple[str | None, Layer] | None = None

    @cached_property
    def contents(self) -> Layer:
        if self.layer is None:
            return Layer(self.workspace, self._layers)
        if self._sealed and self._sealed[0] == self._version():
            return self._sealed[1]
        return Layer.load(self.workspace, self._layers / self.layer)

    def _version(self) -> str | None:
        manifest = self._layers / str(self.layer) / "manifest.json"
        return signature(manifest.stat()) if manifest.exists() else None

    def _find(self, rel: str) -> Found | None:
        path = self.contents.follow(rel)
        found = None if path is None else self.contents.find(path)
        return found if found and found.type != "special" else None

    def _children(self, folder: str) -> Iterator[tuple[str, Found]]:
        """The paths in a folder that `resolve` would find."""
        for path, found in self.contents.children(folder).items():
            if found.type in ("file", "folder") or self._find(path):
                yield path, found

    def resolve(self, rel: str) -> Path | None:
        """The host path to read. A folder's contents may lie in two places, so use `list` or `walk` for those."""
        found = self._find(rel)
        return found.source if found else None

    def is_dir(self, rel: str) -> bool:
        found = self._find(rel)
        return found is not None and found.type == "folder"

    def list(self, rel: str = ".") -> builtins.list[str]:
        folder = self.contents.follow(rel)
        return [] if folder is None else [path.rpartition("/")[2] for path, _ in self._children(folder)]

    def walk(self, rel: str = ".", limit: int | None = None) -> Iterator[str]:
        """The files below a folder, breadth first, by path from the top. Skips dot-folders and linked folders."""
        return itertools.islice(self._walk(rel), limit)

    def _walk(self, rel: str) -> Iterator[str]:
        top = self.contents.follow(rel)
        pending = deque([] if top is None else [top])
        while pending:
            for path, found in self._children(pending.popleft()):
                if found.type == "folder":
                    if not posixpath.basename(path).startswith("."):
                        pending.append(path)
                elif found.type == "file" or not self.is_dir(path):
                    yield path

    @contextmanager
    def stage(self, name: str, overlay: bool) -> Iterator[Stage]:
        """A working folder that shows this view. Unless it is sealed, what a program does there is thrown away."""
        if name == self.layer or not re.fullmatch(r"[^./\0][^/\0]*", name):
            raise ValueError(f"{name!r} cannot name a new layer")
        if not self.workspace.has_folder(""):
            raise SetupError(f"The workspace {self.workspace.root} is not a folder. Create it, or pass --workspace.")
        started_ns = time.time_ns()
        mounted = host.mount_points(self.workspace) if overlay else []
        with ExitStack() as stack:
            base, logs = stack.enter_context(live.freeze(self.contents, self._stages))
            # An overlay shows nothing of what is mounted inside its lower folder, and may refuse to start.
            attempt: Overlay | Mirror
            if overlay and not mounted:
                copied = {path for path, log in logs.items() if log.copied}
                attempt = stack.enter_context(open_overlay(base, self._stages, copied))
            else:
                attempt = stack.enter_context(open_mirror(base, mounted))
            logs = live.measure_logs(logs, attempt.mount.writable)

            def seal_attempt() -> View:
                try:
                    layer = seal(base, attempt, started_ns, logs, self._layers / name)
                except OSError as error:
                    raise SetupError(
                        f"Cannot store the run's changes in {self.folder}: {error}. Free space there, then resume."
                    ) from error
                view = View(self.workspace, self.folder, name)
                view._sealed = view._version(), layer
                return view

            # From here on, any write gets a later time than everything noted so far.
            time.sleep(TICK_NS / 1e9)
            yield Stage(attempt.mount, seal_attempt)

    def _base(self, since: "View | None") -> Layer:
        return (since or View(self.workspace, self.folder)).contents

    def changes(self, since: "View | None" = None) -> builtins.list[Change]:
        """The difference from the workspace, or from an earlier view of the same run, by path."""
        if since and since.layer:
            return review.changes(self.contents, since.contents)
        return [*self._all_changes]

    @cached_property
    def _all_changes(self) -> builtins.list[Change]:
        return review.changes(self.contents, self._base(None))

    def summary(self, since: "View | None" = None) -> builtins.list[Change]:
        """Returns `changes`, but with a moved file as one change, which has its `origin`."""
        if since and since.layer:
            return review.summary(self.contents, since.contents)
        return [*self._whole_summary]

    @cached_property
    def _whole_summary(self) -> builtins.list[Change]:
        return review.summary(self.contents, self._base(None))

    def written(self, since: "View | None" = None) -> builtins.list[str]:
        """The files that programs wrote, even those that came out as they were."""
        earlier = self._base(since).written
        return sorted(path for path, token in self.contents.written.items() if earlier.get(path) != token)

    def refusal(self) -> str | None:
        """Why applying this view would be refused now."""
        return review.refusal(self.contents)

    def is_outdated(self) -> bool:
        """Whether someone else has changed a file that this view changes, so that it no longer applies."""
        survey = self.workspace.survey()
        return any(review.conflicts(self.contents, path, survey) for path in self.contents.entries)

    def in_use(self) -> builtins.list[str]:
        """Returns the files that another process has open for writing, and that applying would take from under it."""
        return planning.in_use(self.contents)

    def diff(self, limit_lines: int = 200) -> str:
        return review.diff(self.contents, limit_lines)

    def prune(self) -> None:
        """Remove the run's other layers."""
        for layer in sorted(self._layers.glob("*")):
            if layer.name != self.layer:
                disk.remove(layer)

    def discard(self) -> None:
        """Remove all the run's layers, and any stage that a kill left behind. Undo does not need them."""
        disk.remove(self._layers)
        disk.remove(self._stages)
