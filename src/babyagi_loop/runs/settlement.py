"""How a run ends: its changes are applied, held back or discarded."""

from collections.abc import Callable

from ..active.log import Emit
from ..active.progress import Progress
from ..events import Notice
from ..files.comparing.findings import listed
from ..records import IN_USE, Effect, Verdict
from ..settings import Settings
from ..workspace import Journal, View
from ..workspace.root import shown
from .effects import Assessment, assess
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
        self._tasks = progress.queue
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
            if not self._begin_applying(verdict, found := assess(view, journal, self._tasks)):
                return None
            if refusal := journal.apply(view):
                # A file may have been opened while the user was being asked.
                if not view.refusal() and self._waits_for_files(verdict, found):
                    return None
                return self._refuse(verdict, refusal, may_start_over)
        if verdict.status == "done" and not settings.no_memory:
            self._learn()
        owner.finish(verdict, journal.applied and not journal.undone)
        view.discard()

    def _begin_applying(self, verdict: Verdict, found: Assessment) -> bool:
        """Returns False if the run has ended instead: its changes are held back, or the user declined them."""
        settings, owner, approved = self._settings, self._owner, None
        if settings.dry_run or (settings.strict and verdict.status == "unconfirmed"):
            flag = "--dry-run" if settings.dry_run else "--strict"
            owner.hold_back(verdict, flag, found.effects, found.approved, waits=False)
            return False
        if self._waits_for_files(verdict, found):
            return False
        if not settings.yes and (concern := _concern(verdict, found)):
            if not self._ask:
                owner.hold_back(verdict, _with_cause(concern, found), found.effects, found.approved, waits=True)
                return False
            summary = "".join(f"  {effect}\n" for effect in found.effects)
            if not self._ask(f"{self._view.diff()}\n{summary}{concern.capitalize()}. Apply it?"):
                self._discard(Verdict("cancelled", "the user declined the changes"))
                return False
            approved = found.approved
        owner.begin_applying(found.effects, approved)
        return True

    def _waits_for_files(self, verdict: Verdict, found: Assessment) -> bool:
        """Leaves the run waiting, and returns True, if applying it would take a file from under another process."""
        if busy := [shown(path) for path in self._view.in_use()]:
            why = f"another program has {listed(busy)} open"
            effects = [Effect(IN_USE, f"Waits because {why}", len(busy)), *found.effects]
            self._owner.hold_back(verdict, why, effects, found.approved, waits=True)
        return bool(busy)

    def _refuse(self, verdict: Verdict, refusal: str, may_start_over: bool) -> None:
        settings = self._settings
        learns = verdict.status == "done" and not (settings.no_memory or settings.fresh or settings.use)
        if may_start_over and self._view.is_outdated() and (self._replayed or (learns and self._learn())):
            self._emit(Notice(f"Starting over, as a replay: {refusal}."))
            raise Outdated
        self._discard(Verdict("failed", f"nothing was applied: {refusal}"))

    def _discard(self, verdict: Verdict) -> None:
        self._owner.discard(verdict)
        self._view.discard()


def _concern(verdict: Verdict, found: Assessment) -> str:
    """Returns why the changes need the user's word, or "" if they do not."""
    if verdict.status == "unconfirmed" and found.users_files:
        return "this result is unconfirmed, and it would delete or rewrite files of yours"
    return "it would lose data that you did not ask to lose" if found.unasked else ""


def _with_cause(concern: str, found: Assessment) -> str:
    if found.unasked:
        more = f", and {len(found.unasked) - 1:,} more" * (len(found.unasked) > 1)
        return f"{concern}. {found.unasked[0].text}{more}"
    return f"{concern}: {listed([shown(path) for path in found.users_files])}"
