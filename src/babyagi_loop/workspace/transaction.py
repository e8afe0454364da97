"""Changing many paths of a workspace as one, in a way that survives a kill at any moment.

`pending.json` names the one transaction under way and its phase:

- prepare: old contents are backed up, and new ones are written next to their places under temporary names.
  Nothing of the user's has changed, so recovery only removes the temporaries.
- commit: only renames, removals and mode changes remain. Each looks at the path first, so it can be repeated.
- revert: the commit met a user's edit or an error, and the steps already taken are being taken back.
"""

import os
import stat
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..errors import SetupError
from . import disk
from .disk import Node, is_folder, unedited
from .root import Workspace, ancestors, parent, shown


@dataclass(frozen=True)
class Step:
    path: str
    old: Node | None
    new: Node | None
    old_by_run: bool = False
    new_by_run: bool = False

    @classmethod
    def load(cls, fields: dict[str, Any]) -> "Step":
        return replace(cls(**fields), old=disk.load_node(fields["old"]), new=disk.load_node(fields["new"]))

    def inverse(self) -> "Step":
        return Step(self.path, self.new, self.old, self.new_by_run, self.old_by_run)

    @property
    def removes(self) -> bool:
        """A rename can put a file in the place of a file, but neither a folder there nor a file on a folder."""
        return self.old is not None and (self.new is None or is_folder(self.old) != is_folder(self.new))

    @property
    def places(self) -> bool:
        return self.new is not None and not (is_folder(self.old) and is_folder(self.new))


def made_by_runs(workspace: Workspace) -> dict[str, str]:
    """The files that runs created, each with its content's digest as they left it."""
    path = workspace.own_state / "made.json"
    return dict(disk.load(path)["files"]) if path.exists() else {}


class Transaction:
    """`steps` are sorted by path. `folder` gets the backups and, on success, `done.json`. Use it under `locked`."""

    def __init__(self, workspace: Workspace, folder: Path, steps: list[Step], token: str = "") -> None:
        self._workspace, self._root, self._folder, self._steps = workspace, workspace.real_root, folder, steps
        self._token = token or uuid.uuid4().hex[:8]
        self._numbers = {step.path: number for number, step in enumerate(steps)}

    def backup(self, path: str) -> Path:
        return self._folder / "old" / str(self._numbers[path])

    def run(self, source: Callable[[str], Path]) -> str | None:
        """Take every step, reading new contents from `source(path)`, or none and say why."""
        for step in self._steps:
            folder = self._nearest_folder(step.path)
            if (step.removes or step.places) and not os.access(folder, os.W_OK | os.X_OK):
                return f"the folder {shown(str(folder))} is read-only"
        try:
            self._enter("prepare")
            self._back_up()
            self._prepare(self._steps, source)
            self._enter("commit")
        except OSError as error:
            self._clear()
            disk.remove(self._folder)
            _pending(self._workspace).unlink(missing_ok=True)
            return f"the changes could not be prepared: {error}"
        return self.finish("commit")

    def finish(self, phase: str) -> str | None:
        """Go on from a recorded phase. Returns the reason if a commit had to be taken back."""
        reason = None
        try:
            if phase == "commit":
                try:
                    reason = next(self._take(self._steps), None)
                except OSError as error:
                    reason = f"the changes could not be made: {error}"
                if reason:
                    self._enter("revert")
                else:
                    self._record()
            if reason or phase == "revert":
                self._revert()
            self._clear()
            _pending(self._workspace).unlink()
            disk.flush([self._workspace.own_state])
        except OSError as error:
            raise SetupError(
                f"Changes to {self._root} are half made and cannot be settled: {error}. Cure that and run again. "
                f"The earlier contents are in {self._folder / 'old'}."
            ) from error
        return reason

    def _enter(self, phase: str) -> None:
        # Relative, so that the next owner reaches it by its own way into the workspace.
        folder = os.path.relpath(self._folder, self._workspace.own_state)
        record = {"phase": phase, "folder": folder, "token": self._token, "steps": self._steps}
        disk.save(_pending(self._workspace), **record)

    def _nearest_folder(self, path: str) -> Path:
        return self._root / next(filter(self._workspace.has_folder, reversed(ancestors(path))), "")

    def _temporary_name(self, path: str) -> str:
        return f".babyagi-{self._token}-{self._numbers[path]}"

    def _temporary(self, path: str) -> Path | None:
        """It lies in the folder that was nearest when it was made, so on the file system of its place."""
        folders = filter(self._workspace.has_folder, ["", *ancestors(path)])
        return next(filter(os.path.lexists, (self._root / f / self._temporary_name(path) for f in folders)), None)

    def _back_up(self) -> None:
        disk.remove(self._folder)
        (self._folder / "old").mkdir(0o700, parents=True)
        for step in self._steps:
            if step.old and not is_folder(step.old):
                disk.place(self._root / step.path, self.backup(step.path), step.old.type, 0o600, step.old.mtime_ns)
        disk.flush([*(self._folder / "old").iterdir(), self._folder / "old", self._folder, *self._folder.parents[:2]])

    def _prepare(self, steps: list[Step], source: Callable[[str], Path]) -> None:
        made = []
        for step in steps:
            if step.new and step.places:
                node, temporary = step.new, self._nearest_folder(step.path) / self._temporary_name(step.path)
                disk.place(source(step.path), temporary, node.type, node.mode & 0o777, node.mtime_ns)
                # Anyone may set a group of their own, but only root an owner.
                for owner in ((-1, node.gid), (node.uid, -1)):
                    with suppress(OSError):
                        os.chown(temporary, *owner, follow_symlinks=False)
                if node.type == "file" and node.mode > 0o777 and temporary.stat().st_uid == node.uid:
                    temporary.chmod(node.mode)
                made.append(temporary)
        disk.flush([*made, *{temporary.parent for temporary in made}])

    def _take(self, steps: list[Step]) -> Iterator[str]:
        """Take the steps that remain, yielding a reason for each one that a user's edit is in the way of."""
        workspace = self._workspace
        for step in reversed(steps):
            # What the user has edited, or put in a folder, stays.
            if step.removes and unedited(workspace.node(step.path), step.old):
                if not is_folder(step.old):
                    (self._root / step.path).unlink()
                elif not os.listdir(self._root / step.path):
                    (self._root / step.path).rmdir()
        for step in steps:
            if not step.places:
                continue
            temporary, now = self._temporary(step.path), workspace.node(step.path)
            waiting = unedited(now, None if step.removes else step.old)
            if temporary and waiting and workspace.has_folder(parent(step.path)):
                temporary.replace(self._root / step.path)
            # With its temporary gone a step is done, whatever the user made of the result, unless nothing shows it.
            elif (temporary or waiting) and not unedited(now, step.new):
                yield f"{shown(step.path)} was changed by someone else while the changes were being made"
        for step in reversed(steps):
            if step.new and is_folder(step.new) and workspace.has_folder(step.path):
                self._set_folder(step, step.new)
        disk.flush({self._nearest_folder(step.path) for step in steps})

    def _set_folder(self, step: Step, node: Node) -> None:
        folder = self._root / step.path
        mode = stat.S_IMODE(folder.stat().st_mode)
        if mode != (wanted := node.mode | mode & stat.S_ISGID):
            folder.chmod(wanted)
        if step.places:
            os.utime(folder, ns=(node.mtime_ns, node.mtime_ns))

    def _revert(self) -> None:
        self._clear()
        steps = []
        for step in (step.inverse() for step in self._steps):
            now = self._workspace.node(step.path)
            taken = unedited(now, step.old) or (step.removes and now is None)
            if taken and (step.new is None or is_folder(step.new) or os.path.lexists(self.backup(step.path))):
                steps.append(step)
        self._prepare(steps, self.backup)
        for _ in self._take(steps):
            continue

    def _record(self) -> None:
        made = made_by_runs(self._workspace)
        for step in self._steps:
            made.pop(step.path, None)
            if step.new and step.new_by_run:
                made[step.path] = step.new.content
        disk.save(self._workspace.own_state / "made.json", files=made)
        disk.save(self._folder / "done.json", steps=self._steps)

    def _clear(self) -> None:
        for step in self._steps:
            if temporary := self._temporary(step.path):
                disk.remove(temporary)


def _pending(workspace: Workspace) -> Path:
    return workspace.own_state / "pending.json"


@contextmanager
def locked(workspace: Workspace) -> Iterator[None]:
    """Hold the workspace's lock, with no transaction half done."""
    from filelock import FileLock

    workspace.own_state.mkdir(parents=True, exist_ok=True)
    with FileLock(workspace.own_state / "lock"):
        if _pending(workspace).exists():
            record = disk.load(_pending(workspace))
            folder, steps = workspace.own_state / record["folder"], [Step.load(fields) for fields in record["steps"]]
            phase = "done" if (folder / "done.json").exists() else record["phase"]
            Transaction(workspace, folder, steps, record["token"]).finish(phase)
        yield


def recover(workspace: Workspace) -> None:
    """Finish an apply or undo that was killed, or take it back if a user's edit is now in its way."""
    if _pending(workspace).exists():
        with locked(workspace):
            return
