"""Applying a run's view to the workspace, once, and undoing it."""

from dataclasses import replace
from pathlib import Path

from . import disk, review
from .disk import Node, is_folder
from .review import Change
from .root import Workspace, shown
from .transaction import Step, Transaction, locked, made_by_runs
from .view import View


class Journal:
    """`folder` is the run's own, and may be the one that its views use."""

    def __init__(self, workspace: Workspace, folder: Path) -> None:
        self._workspace = workspace
        self._apply, self._undo = folder.absolute() / "apply", folder.absolute() / "undo"

    @property
    def applied(self) -> bool:
        """Stays true after an undo."""
        return (self._apply / "done.json").exists()

    @property
    def undone(self) -> bool:
        return (self._undo / "done.json").exists()

    def at_risk(self, view: View) -> list[Change]:
        """The deletions and rewrites of what no run wrote."""
        made = made_by_runs(self._workspace)
        return [
            change
            for change in view.summary()
            if (change.kind == "rewritten" or (change.kind == "deleted" and not change.folder))
            and not _by_run(made, change.path, view.contents.entries[change.path].before)
        ]

    def apply(self, view: View) -> str | None:
        """Make all the view's changes, or none and return the reason. Safe to repeat, after a kill too."""
        with locked(self._workspace):
            if self.applied:
                return "the run's changes were applied and then undone" if self.undone else None
            if reason := view.refusal():
                return reason
            return Transaction(self._workspace, self._apply, self._plan(view)).run(view.contents.content)

    def _plan(self, view: View) -> list[Step]:
        made, steps = made_by_runs(self._workspace), []
        for path, entry in view.contents.entries.items():
            now, new = self._workspace.node(path), entry.after
            if entry.before is None and is_folder(now):
                continue
            # The new content goes on top of what was checked, so that an edit since then stops the commit.
            old = now if disk.unedited(now, entry.before) else entry.before
            if new:
                new = replace(new, uid=old.uid if old else -1, gid=old.gid if old else -1)
            steps.append(Step(path, old, new, _by_run(made, path, old)))
        return _credit(steps)

    def undo(self) -> str | None:
        """Put back what `apply` replaced, all of it, or none and return the reason. Safe to repeat."""
        workspace = self._workspace
        with locked(workspace):
            if self.undone:
                return None
            if not self.applied:
                return "the run's changes were never applied"
            applied = [Step.load(fields) for fields in disk.load(self._apply / "done.json")["steps"]]
            paths, steps = {step.path for step in applied}, []
            for step in (step.inverse() for step in applied):
                now = workspace.node(step.path)
                if disk.same(now, step.new):
                    continue
                if not disk.unedited(now, step.old):
                    return f"{shown(step.path)} was changed after the run"
                if reason := review.obstacle(workspace, step.path, paths):
                    return reason
                if is_folder(now) and step.places and (reason := review.leftover(workspace, step.path, paths)):
                    return reason
                steps.append(replace(step, old=now))
            backup = Transaction(workspace, self._apply, applied).backup
            return Transaction(workspace, self._undo, steps).run(backup)


def _by_run(made: dict[str, str], path: str, node: Node | None) -> bool:
    return node is not None and made.get(path) == node.content


def _credit(steps: list[Step]) -> list[Step]:
    """Mark the new files that hold nothing of the user's, so that a later run may replace them unasked."""
    users = [(step, step.old.content) for step in steps if step.old and not is_folder(step.old) and not step.old_by_run]
    user_paths, user_contents = {step.path for step, _ in users}, {content for _, content in users}
    new_contents = {step.new.content for step in steps if step.new}
    # A deleted file that does not reappear may live on in any new one: moved and edited, merged or zipped.
    if any(step.removes and content not in new_contents for step, content in users):
        return steps
    return [
        replace(step, new_by_run=step.path not in user_paths and step.new.content not in user_contents)
        if step.new and not is_folder(step.new)
        else step
        for step in steps
    ]
