"""How a run ends: its changes are applied, held back or discarded."""

from collections.abc import Callable
from dataclasses import replace

from ..active.log import Emit
from ..active.progress import Progress
from ..events import Notice
from ..records import Verdict
from ..settings import Settings
from ..workspace import Journal, View, disk
from .sharing import journalled
from .transitions import OwnerTransitions


class Outdated(Exception):
    """The workspace no longer takes the run's changes, and a replay on what it holds now may do better."""


def journal_of(view: View) -> Journal:
    return Journal(journalled(view.workspace), view.folder)


class Settlement:
    def __init__(
        self,
        settings: Settings,
        progress: Progress,
        owner: OwnerTransitions,
        emit: Emit,
        *,
        ask: Callable[[str], bool] | None,
        learn: Callable[[], object],
    ) -> None:
        self._settings, self._view, self._replayed = settings, progress.view, progress.replayed
        self._owner, self._emit, self._ask, self._learn = owner, emit, ask, learn

    def settle(self, verdict: Verdict, may_start_over: bool) -> None:
        """With `may_start_over`, a run that can be replayed raises Outdated if another has changed one of its files."""
        settings, view, owner, journal = self._settings, self._view, self._owner, journal_of(self._view)
        if verdict.status == "stopped":
            return owner.stop(verdict.reason, verdict.answer)
        if verdict.status == "failed":
            return self._discard(verdict)
        if view.changes() and not journal.applied:
            if refusal := view.refusal():
                return self._refuse(verdict, refusal, may_start_over)
            if settings.dry_run or (settings.strict and verdict.status == "unconfirmed"):
                return owner.hold_back(verdict, "--dry-run" if settings.dry_run else "--strict")
            if verdict.status == "unconfirmed" and not settings.yes and (at_risk := journal.at_risk(view)):
                risk = ", ".join(f"{change.path} would be {change.kind}" for change in at_risk[:5])
                if not self._ask:
                    return owner.hold_back(replace(verdict, status="waiting"), risk)
                if not self._ask(f"{view.diff()}\nThis result is unconfirmed, and {risk}. Apply it?"):
                    return self._discard(Verdict("cancelled", "the user declined the changes"))
            owner.begin_applying()
            if refusal := journal.apply(view):
                return self._refuse(verdict, refusal, may_start_over)
        if verdict.status == "done" and not settings.no_memory:
            self._learn()
        owner.finish(verdict, journal.applied)
        view.discard()

    def _refuse(self, verdict: Verdict, refusal: str, may_start_over: bool) -> None:
        settings = self._settings
        learns = verdict.status == "done" and not (settings.no_memory or settings.fresh or settings.use)
        if may_start_over and _is_outdated(self._view) and (self._replayed or (learns and self._learn())):
            self._emit(Notice(f"Starting over, as a replay: {refusal}."))
            raise Outdated
        self._discard(Verdict("failed", f"nothing was applied: {refusal}"))

    def _discard(self, verdict: Verdict) -> None:
        self._owner.discard(verdict)
        self._view.discard()


def _is_outdated(view: View) -> bool:
    entries = view.contents.entries.items()
    return any(entry.raced or not disk.unedited(view.workspace.node(path), entry.before) for path, entry in entries)
