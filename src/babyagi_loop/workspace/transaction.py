"""Changing many paths of a workspace as one, in a way that survives a kill at any moment.

`pending.json` names the one transaction under way and its phase:

- prepare: old contents are backed up, and new ones are written next to their places under temporary names.
  Nothing of the user's has changed, so recovery only removes the temporaries.
- commit: only renames, removals, mode changes and changes in place remain. Each looks first, so it can be repeated.
- revert: the commit met a user's edit or an error, and the steps already taken are being taken back.
"""

import os
import stat
import uuid
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from ..errors import SetupError
from . import databases, disk, host
from .disk import Node, is_folder, unedited
from .in_place import InPlace
from .root import Workspace, ancestors, parent, shown
from .steps import Move, Step, in_use, load, overtaken, rename


def made_by_runs(workspace: Workspace) -> dict[str, str]:
    """The files that runs created, each with its content's digest as they left it."""
    path = workspace.own_state / "made.json"
    return dict(disk.load(path)["files"]) if path.exists() else {}


class Transaction:
    """`steps` are sorted by path. `folder` gets the backups and, on success, `done.json`. Use it under `locked`."""

    def __init__(
        self, workspace: Workspace, folder: Path, steps: list[Step], moves: Sequence[Move] = (), token: str = ""
    ) -> None:
        self._workspace, self._root, self._folder = workspace, workspace.real_root, folder
        self._steps, self._moves, self._token = steps, moves, token or uuid.uuid4().hex[:8]
        self._numbers = {step.path: number for number, step in enumerate(steps)}
        self._origins = {step.origin for step in steps if step.origin}
        self._in_place = InPlace(workspace, folder, steps, resumed=bool(token))

    def backup(self, path: str) -> Path:
        return self._folder / "old" / str(self._numbers[path])

    def run(self, source: Callable[[str], Path]) -> str | None:
        """Take every step, reading new contents from `source(path)`, or none and say why."""
        for folder in self._folders([step for step in self._steps if step.removes or step.places], self._moves):
            if not os.access(folder, os.W_OK | os.X_OK):
                return f"the folder {shown(str(folder))} is read-only"
        try:
            self._enter("prepare")
            self._back_up()
            moved = {step.path: self._root / step.origin for step in self._steps if step.origin}
            self._steps = self._prepare(self._steps, lambda path: moved.get(path) or source(path), moved)
            self._in_place.prepare(source)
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
                    reason = next(self._commit(), None)
                except OSError as error:
                    reason = f"the changes could not be made: {error}"
                if reason:
                    self._enter("revert")
                else:
                    self._record()
            if reason or phase == "revert":
                self._revert()
            self._clear()
            if (self._folder / "done.json").exists():
                self._drop_backups()
            else:
                # The backups of a revert stay, since a user's edit may have kept one from being put back.
                disk.remove(self._folder if phase == "prepare" else self._folder / "new")
            _pending(self._workspace).unlink()
            disk.flush([self._workspace.own_state])
        except OSError as error:
            raise SetupError(
                f"Changes to {self._root} are half made and cannot be settled: {error}. Cure that and run again. "
                f"The earlier contents are in {self._folder / 'old'}."
            ) from error
        # For pruning, which also learns from it that no recovery needs the folder any more.
        with suppress(OSError):
            for part in self._parts():
                (part / "size").write_text(str(disk.usage(part)))
        return reason

    def _enter(self, phase: str) -> None:
        # Relative, so that the next owner reaches it by its own way into the workspace.
        folder = os.path.relpath(self._folder, self._workspace.own_state)
        record = {"phase": phase, "folder": folder, "token": self._token, "steps": self._steps}
        disk.save(_pending(self._workspace), **record, moves=self._moves if phase != "prepare" else [])

    def _folders(self, steps: list[Step], moves: Sequence[Move]) -> set[Path]:
        """Returns the folders that hold these paths, or the nearest ones that exist."""
        paths = [*(step.path for step in steps), *(path for move in moves for path in move[:2])]
        return {self._nearest_folder(path) for path in {parent(str(path)): str(path) for path in paths}.values()}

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
            if step.old and not is_folder(step.old) and step.method not in ("append", "truncate"):
                source, backup = self._root / step.path, self.backup(step.path)
                if step.path in self._origins and disk.link(source, backup):
                    continue
                if disk.is_database(step.old) and (step.method == "database" or databases.logs(source)):
                    databases.snapshot(source, backup)
                else:
                    disk.place(source, backup, step.old.type, 0o600, step.old.mtime_ns)
        disk.flush([*(self._folder / "old").iterdir(), self._folder / "old", self._folder, *self._folder.parents[:2]])

    def _prepare(self, steps: list[Step], source: Callable[[str], Path], moved: Collection[str]) -> list[Step]:
        """Make the temporaries. Returns the steps, in which a moved file that had to be copied has its new identity."""
        made, prepared = [], list(steps)
        for number, step in enumerate(steps):
            if step.new and step.places:
                node, temporary = step.new, self._nearest_folder(step.path) / self._temporary_name(step.path)
                made.append(temporary)
                if step.path in moved and disk.link(source(step.path), temporary):
                    continue
                disk.place(source(step.path), temporary, node.type, node.mode & 0o777, node.mtime_ns)
                # Anyone may set a group of their own, but only root an owner.
                for owner in ((-1, node.gid), (node.uid, -1)):
                    with suppress(OSError):
                        os.chown(temporary, *owner, follow_symlinks=False)
                if node.type == "file" and node.mode > 0o777 and temporary.stat().st_uid == node.uid:
                    temporary.chmod(node.mode)
                if disk.is_unread(node):
                    prepared[number] = replace(step, new=disk.identify(temporary.lstat()))
        disk.flush([*made, *{temporary.parent for temporary in made}])
        return prepared

    def _commit(self) -> Iterator[str]:
        """Databases come first, as the likeliest to be overtaken, and appends last, as the hardest to take back."""
        yield from self._in_place.write_databases()
        yield from self._take(self._steps, self._moves)
        yield from self._in_place.change_lengths()

    def _take(self, steps: list[Step], moves: Sequence[Move]) -> Iterator[str]:
        """Take the steps that remain, yielding a reason for each one that a user's edit is in the way of."""
        workspace, steps = self._workspace, [step for step in steps if step.method == "replace"]
        writers = host.writers(workspace) if any(step.old for step in steps) else {}
        busy = {step.path for step in steps if step.path in writers and step.old and self._holds(step.path, step.old)}
        yield from map(in_use, sorted(busy))
        steps = [step for step in steps if step.path not in busy]
        self._remove(steps)
        for step in steps:
            if not step.places:
                continue
            temporary, waiting = self._temporary(step.path), self._holds(step.path, None if step.removes else step.old)
            if temporary and waiting and workspace.has_folder(parent(step.path)):
                temporary.replace(self._root / step.path)
            # With its temporary gone a step is done, whatever the user made of the result, unless nothing shows it.
            elif (temporary or waiting) and not self._holds(step.path, step.new):
                yield overtaken(step.path)
        yield from rename(workspace, moves)
        self._remove([step for step in steps if is_folder(step.old)] if moves else [])
        for step in reversed(steps):
            if step.new and is_folder(step.new) and workspace.has_folder(step.path):
                self._set_folder(step, step.new)
        disk.flush(self._folders(steps, moves))

    def _holds(self, path: str, node: Node | None) -> bool:
        return unedited(self._workspace.node(path, node), node) if node else not self._workspace.status(path)

    def _remove(self, steps: list[Step]) -> None:
        for step in reversed(steps):
            # What the user has edited, or put in a folder, stays.
            if step.removes and self._holds(step.path, step.old):
                if not is_folder(step.old):
                    (self._root / step.path).unlink()
                elif not os.listdir(self._root / step.path):
                    (self._root / step.path).rmdir()

    def _set_folder(self, step: Step, node: Node) -> None:
        folder = self._root / step.path
        mode = stat.S_IMODE(folder.stat().st_mode)
        if mode != (wanted := node.mode | mode & stat.S_ISGID):
            folder.chmod(wanted)
        if step.places:
            os.utime(folder, ns=(node.mtime_ns, node.mtime_ns))

    def _revert(self) -> None:
        self._clear()
        self._in_place.revert()
        steps, survey = [], self._workspace.survey()
        for step in (step.inverse() for step in self._steps if step.method == "replace"):
            taken = self._holds(step.path, step.old) or (step.removes and not survey.status(step.path))
            if taken and (step.new is None or is_folder(step.new) or os.path.lexists(self.backup(step.path))):
                steps.append(step)
        made = (move for move in self._moves if (there := survey.status(move.path)) and there.st_ino == move.inode)
        moves = [move.inverse() for move in made]
        for _ in self._take(self._prepare(steps, self.backup, self._origins), moves):
            continue

    def _record(self) -> None:
        made = made_by_runs(self._workspace)
        for step in self._steps:
            made.pop(step.path, None)
            if step.new and step.new_by_run:
                made[step.path] = step.new.content
        for move in self._moves:
            made.pop(move.origin, None)
            made.pop(move.path, None)
            if move.made:
                made[move.path] = move.made
        disk.save(self._workspace.own_state / "made.json", files=made)
        disk.save(self._folder / "done.json", steps=self._steps, moves=self._moves)

    def _drop_backups(self) -> None:
        """Remove what only a revert needed. After an undo, that is all but the small files, which are kept to show."""
        disk.remove(self._folder / "new")
        for step in self._steps:
            if step.origin and self._holds(step.path, step.new):
                self.backup(step.origin).unlink(missing_ok=True)
        for part in self._parts() if self._folder.name == "undo" else ():
            for backup in part.glob("old/*"):
                if backup.lstat().st_size > disk.SMALL_BYTES:
                    backup.unlink()

    def _parts(self) -> list[Path]:
        """Returns the run's transactions that have a folder: this one, and for an undo its apply."""
        return [part for part in {self._folder, self._folder.with_name("apply")} if part.exists()]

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
            folder = workspace.own_state / record["folder"]
            phase = "done" if (folder / "done.json").exists() else record["phase"]
            Transaction(workspace, folder, *load(record), record["token"]).finish(phase)
        yield


def recover(workspace: Workspace) -> None:
    """Finish an apply or undo that was killed, or take it back if a user's edit is now in its way."""
    if _pending(workspace).exists():
        with locked(workspace):
            return
