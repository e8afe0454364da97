"""The steps of a transaction that change a file where it lies, so that a process that has it open loses nothing.

`new/N` holds what step N writes, or takes off. `new/N.done` says that it was taken.
"""

from collections.abc import Callable, Iterator
from pathlib import Path

from . import appends, databases, disk, host
from .disk import Node
from .root import Workspace, parent
from .steps import Step, in_use, overtaken


class _Edit:
    def __init__(self, workspace: Workspace, folder: Path, number: int, step: Step) -> None:
        assert step.old and step.new
        self.step, self.file = step, workspace.real_root / step.path
        self.old: Node = step.old
        self.new: Node = step.new
        self.backup, self.data = folder / "old" / str(number), folder / "new" / str(number)
        self._done = self.data.with_suffix(".done")

    @property
    def done(self) -> bool:
        return self._done.exists()

    def finish(self) -> None:
        self._done.touch()
        disk.flush([self._done.parent])


class InPlace:
    def __init__(self, workspace: Workspace, folder: Path, steps: list[Step], *, resumed: bool) -> None:
        self._workspace, self._folder, self._resumed = workspace, folder, resumed
        edits = [_Edit(workspace, folder, n, step) for n, step in enumerate(steps) if step.method != "replace"]
        self._databases = [edit for edit in edits if edit.step.method == "database"]
        # What others append to cannot be taken back, so it comes last.
        self._lengths = sorted((edit for edit in edits if edit not in self._databases), key=lambda e: e.step.shared)

    def prepare(self, source: Callable[[str], Path]) -> None:
        if not (edits := [*self._databases, *self._lengths]):
            return
        (self._folder / "new").mkdir(0o700)
        for edit in edits:
            if edit.step.method == "database":
                disk.place(source(edit.step.path), edit.data, "file", 0o600, edit.new.mtime_ns)
            elif edit.step.method == "append":
                appends.copy_tail(source(edit.step.path), edit.data, edit.new.size - edit.old.size)
            else:
                appends.copy_tail(edit.file, edit.data, edit.old.size - edit.new.size)
                if edit.old.size <= disk.SMALL_BYTES:
                    disk.place(edit.file, edit.backup, "file", 0o600, edit.old.mtime_ns)
        disk.flush([*(edit.data for edit in edits), self._folder / "new", self._folder])

    def _reachable(self, edit: _Edit) -> bool:
        status = self._workspace.status(edit.step.path) if self._workspace.has_folder(parent(edit.step.path)) else None
        return status is not None and disk.type_of(status) == "file"

    def write_databases(self) -> Iterator[str]:
        """Yields a reason for each one in which someone else has committed."""
        for edit in (edit for edit in self._databases if not edit.done):
            if self._reachable(edit) and databases.overwrite(edit.data, edit.file, edit.old.content, edit.new.content):
                edit.finish()
            else:
                yield overtaken(edit.step.path)

    def change_lengths(self) -> Iterator[str]:
        """Append and truncate, once all the files are seen to be ready. Yields a reason for one that is not."""
        waiting = [edit for edit in self._lengths if not edit.done]
        writers, starts = host.writers(self._workspace) if waiting else {}, {}
        for edit in waiting:
            path, adds = edit.step.path, edit.step.method == "append"
            if not self._reachable(edit):
                yield overtaken(path)
            starts[path] = appends.written(edit.file, edit.old, edit.data) if adds and self._resumed else 0
            if starts[path] or (not adds and self._resumed and self._is_cut(edit)):
                continue
            if path in writers and not (adds and writers[path]):
                yield in_use(path)
            if not appends.is_as(edit.file, edit.old, or_longer=edit.step.shared):
                yield overtaken(path)
        for edit in waiting:
            if edit.step.method == "truncate":
                if edit.file.stat().st_size == edit.new.size or appends.is_as(edit.file, edit.old):
                    appends.truncate(edit.file, edit.new)
                else:
                    yield overtaken(edit.step.path)
            else:
                alone = not edit.step.shared and edit.file.stat().st_size <= edit.new.size
                appends.append(edit.file, edit.data, starts[edit.step.path], edit.new.mtime_ns if alone else None)
            edit.finish()

    def _is_cut(self, edit: _Edit) -> bool:
        return edit.file.stat().st_size == edit.new.size and disk.extends(edit.file, edit.new)

    def revert(self) -> None:
        """Take back each edit that nobody has written after."""
        writers = host.writers(self._workspace) if self._lengths else {}
        for edit in filter(self._reachable, self._lengths):
            if not edit.data.exists() or edit.step.path in writers:
                continue
            size = edit.file.stat().st_size
            if edit.step.method == "append":
                if size > edit.old.size and appends.written(edit.file, edit.old, edit.data) == size - edit.old.size:
                    appends.truncate(edit.file, edit.old)
            elif size < edit.old.size and disk.extends(edit.file, edit.new):
                start = appends.written(edit.file, edit.new, edit.data)
                if start == size - edit.new.size:
                    appends.append(edit.file, edit.data, start, edit.old.mtime_ns)
        for edit in filter(self._reachable, self._databases):
            if edit.done or (self._resumed and databases.content(edit.file) == edit.new.content):
                databases.overwrite(edit.backup, edit.file, edit.new.content, edit.old.content)
