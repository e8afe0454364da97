"""How a run ends: its changes are applied, held back or discarded."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from ..active.run import ActiveRun
from ..events import Ended, Notice
from ..records import Verdict
from ..workspace import Journal, View, disk
from .sharing import journalled

HELD_BACK = "; nothing is applied until "


class Outdated(Exception):
    """The workspace no longer takes the run's changes, and a replay on what it holds now may do better."""


def settle(
    run: ActiveRun, verdict: Verdict, ask: Callable[[str], bool] | None, learn: Callable[[], object], again: bool
) -> None:
    """With `again`, a run that can be replayed raises Outdated if a file that it changed was changed by another."""

    def refuse(refusal: str) -> None:
        learns = verdict.status == "done" and not (settings.no_memory or settings.fresh or settings.use)
        if again and _is_outdated(view) and (run.replayed or (learns and learn())):
            run.record(Notice(f"Starting over, as a replay: {refusal}."))
            raise Outdated
        _discard(run, Verdict("failed", f"nothing was applied: {refusal}"))

    settings, view, journal = run.settings, run.view, journal_of(run.view)
    if verdict.status == "stopped":
        return end(run, verdict)
    if verdict.status == "failed":
        return _discard(run, verdict)
    if view.changes() and not journal.applied:
        if refusal := view.refusal():
            return refuse(refusal)
        if settings.dry_run or (settings.strict and verdict.status == "unconfirmed"):
            return _hold_back(run, verdict, "--dry-run" if settings.dry_run else "--strict")
        if verdict.status == "unconfirmed" and not settings.yes and (at_risk := journal.at_risk(view)):
            risk = ", ".join(f"{change.path} would be {change.kind}" for change in at_risk[:5])
            if not ask:
                return _hold_back(run, replace(verdict, status="waiting"), risk)
            with run.not_counting():
                agreed = ask(f"{view.diff()}\nThis result is unconfirmed, and {risk}. Apply it?")
            if not agreed:
                return _discard(run, Verdict("cancelled", "the user declined the changes"))
        run.record(applying=True)  # Raises if the run was cancelled meanwhile.
        if refusal := journal.apply(view):
            return refuse(refusal)
    if verdict.status == "done" and not settings.no_memory:
        learn()
    end(run, verdict, applied=journal.applied, layer=None, applying=False)
    view.discard()


def journal_of(view: View) -> Journal:
    return Journal(journalled(view.workspace), view.folder)


def end(run: ActiveRun, verdict: Verdict, **columns: Any) -> None:
    columns = {"changed_files": [change.path for change in run.view.changes()], "writing": [], **columns}
    run.record(Ended(verdict.status, verdict.reason), **vars(verdict), **columns)


def _is_outdated(view: View) -> bool:
    entries = view.contents.entries.items()
    return any(entry.raced or not disk.unedited(view.workspace.node(path), entry.before) for path, entry in entries)


def _hold_back(run: ActiveRun, verdict: Verdict, why: str) -> None:
    end(run, replace(verdict, reason=f"{verdict.reason}{HELD_BACK}`apply {run.id}` ({why})"))


def _discard(run: ActiveRun, verdict: Verdict) -> None:
    end(run, verdict, changed_files=[], layer=None, applying=False)
    run.view.discard()
