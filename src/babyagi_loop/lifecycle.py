"""A run from start to end: own it, work on it, then apply, hold back or discard its changes."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from . import loop
from .agents.active import ActiveRun, OutOfBudget
from .agents.execution import ExecutionAgent
from .agents.propagation import PropagationAgent
from .agents.recipes import replay_key
from .errors import Error, UsageError
from .events import Ended, Event, Started
from .models.protocol import Model
from .places import choose_workspace, workspace_at
from .records import Mode, Result, Verdict
from .settings import Settings
from .store.runs import StoredRun, Superseded
from .wiring import Parts
from .workspace import Journal, View, recover

INTERRUPTED = "it was interrupted"


class Lifecycle:
    def __init__(self, parts: Parts, on_event: Callable[[Event], None]) -> None:
        self._parts, self._on_event = parts, on_event

    def start(self, objective: str, mode: Mode, script: str | None, settings: Settings) -> Result:
        workspace = choose_workspace(settings)
        # A fault in the set-up is told before there is a run to blame.
        self._parts.sandbox(settings)
        self.account_for_dead()
        return self.work_on(
            self._parts.runs.create(objective, mode, script, str(workspace), settings.of_run()), settings
        )

    def work_on(self, run_id: str, settings: Settings) -> Result:
        runs = self._parts.runs
        with self._owning(run_id):
            resumable = ("queued", "running", "stopped")
            if runs.take_over(run_id, resumable, status="running", reason="", settings=settings.of_run()) is None:
                status = runs.get(run_id).result.status
                cure = (
                    f"`apply {run_id}` applies its changes." if status == "waiting" else "Only a stopped run resumes."
                )
                raise UsageError(f"{run_id} is {status}. {cure}")
            stored = runs.get(run_id)
            run = ActiveRun(
                stored, runs, settings, self.view(stored), lambda: self._parts.sandbox(settings), self._on_event
            )
            try:
                self._work(run)
            except Superseded:
                self._on_event(Ended("cancelled", runs.get(run_id).result.reason))
        return runs.get(run_id).result

    def apply(self, run_id: str) -> None:
        with self._owning(run_id):
            stored = self._parts.runs.get(run_id)
            result, view = stored.result, self.view(stored)
            if result.applied:
                return
            if result.status not in ("waiting", "done", "unconfirmed"):
                raise UsageError(f"{run_id} is {result.status}, so it has no changes to apply.")
            if refusal := _journal(view).apply(view):
                raise UsageError(f"Nothing was applied: {refusal}. Run the objective again.")
            status = "unconfirmed" if result.status == "waiting" else result.status
            if status == "done" and not stored.settings.get("no_memory"):
                self.learn(stored)
            reason = result.reason.partition(_HELD_BACK)[0]
            self._parts.runs.write(run_id, stored.epoch, status=status, reason=reason, applied=True, layer=None)
            view.discard()

    def undo(self, run_id: str) -> None:
        with self._owning(run_id):
            stored = self._parts.runs.get(run_id)
            if refusal := _journal(self.view(stored)).undo():
                raise UsageError(f"Nothing was undone: {refusal}.")
            self._parts.runs.write(run_id, stored.epoch, applied=False)

    def cancel(self, run_id: str) -> None:
        runs, unfinished = self._parts.runs, ("queued", "running", "waiting", "stopped")
        stored = runs.get(run_id)
        ended = {
            "status": "cancelled",
            "reason": "the user cancelled it",
            "answer": "",
            "changed_files": [],
            "layer": None,
        }
        if runs.take_over(run_id, unfinished, **ended) is None:
            raise UsageError(f"{run_id} is already {stored.result.status}. `undo {run_id}` takes back its changes.")
        view = self.view(stored)
        try:
            with FileLock(view.folder / "lock", timeout=15):
                # The owner may have been applying the changes when it lost the run.
                _journal(view).undo()
                view.discard()
        except Timeout:
            return  # The owner is waiting for an answer at a terminal, and writes before it would apply.

    def account_for_dead(self) -> None:
        """Mark runs whose process died as stopped. The system frees a run's lock when its process ends."""
        for stored in self._parts.runs.latest(1000, ["running"]):
            try:
                with FileLock(self._folder(stored.result.run) / "lock", timeout=0):
                    self._parts.runs.take_over(stored.result.run, ["running"], status="stopped", reason=INTERRUPTED)
            except Timeout:
                continue

    def learn(self, stored: StoredRun, vouched: bool = False) -> list[str]:
        result, settings = stored.result, stored.settings
        if result.replayed and not vouched:
            return []
        key = replay_key(result.objective, settings.get("first_task"), settings.get("check"), result.workspace)
        return self._parts.book.learn(key, result.run, result.tasks, supersede=vouched or bool(settings.get("fresh")))

    def view(self, stored: StoredRun) -> View:
        workspace = workspace_at(Path(stored.result.workspace), self._parts.settings)
        return View(workspace, self._folder(stored.result.run), stored.layer)

    def _folder(self, run_id: str) -> Path:
        return self._parts.settings.state / "runs" / run_id

    @contextmanager
    def _owning(self, run_id: str) -> Iterator[None]:
        self._parts.runs.get(run_id)
        try:
            lock = FileLock(self._folder(run_id) / "lock").acquire(timeout=1)
        except Timeout:
            raise UsageError(f"{run_id} is running in another process. `cancel {run_id}` ends it.") from None
        with lock:
            yield

    def _work(self, run: ActiveRun) -> None:
        parts = self._parts

        def model() -> Model:
            began = time.monotonic()
            if not parts.given_model:
                parts.weights(run.settings)
            run.not_counting(time.monotonic() - began)
            return parts.model(run.settings)

        try:
            run.record(Started(run.id, run.objective, str(run.view.workspace.root), parts.sandbox(run.settings).name))
            recover(run.view.workspace)
            execution = ExecutionAgent(run, parts.config, model, parts.memory)
            propagation = PropagationAgent(run, parts.config, model, parts.memory)
            self._settle(run, loop.work(run, parts.book, execution, propagation))
        except OutOfBudget as spent:
            _end(run, Verdict("stopped", str(spent), loop.answer(run)))
        except KeyboardInterrupt:
            _end(run, Verdict("stopped", INTERRUPTED, loop.answer(run)))
        except Error as error:
            _end(run, Verdict("stopped", str(error)))
            raise

    def _settle(self, run: ActiveRun, verdict: Verdict) -> None:
        settings, view, journal = run.settings, run.view, _journal(run.view)
        if verdict.status == "stopped":
            return _end(run, verdict)
        if verdict.status == "failed":
            return _discard(run, verdict)
        if view.changes() and not journal.applied:
            if refusal := view.refusal():
                return _discard(run, Verdict("failed", f"nothing was applied: {refusal}"))
            if settings.dry_run or (settings.strict and verdict.status == "unconfirmed"):
                return _hold_back(run, verdict, "--dry-run" if settings.dry_run else "--strict")
            if verdict.status == "unconfirmed" and not settings.yes and (at_risk := journal.at_risk(view)):
                risk = ", ".join(f"{change.path} would be {change.kind}" for change in at_risk[:5])
                if not self._parts.ask:
                    return _hold_back(run, replace(verdict, status="waiting"), risk)
                if not self._parts.ask(f"{view.diff()}\nThis result is unconfirmed, and {risk}. Apply it?"):
                    return _discard(run, Verdict("cancelled", "the user declined the changes"))
            run.record()  # Raises if the run was cancelled meanwhile.
            if refusal := journal.apply(view):
                return _discard(run, Verdict("failed", f"nothing was applied: {refusal}"))
        if verdict.status == "done" and not settings.no_memory:
            self.learn(self._parts.runs.get(run.id))
        _end(run, verdict, applied=journal.applied, layer=None)
        view.discard()


_HELD_BACK = "; nothing is applied until "


def _journal(view: View) -> Journal:
    return Journal(view.workspace, view.folder)


def _hold_back(run: ActiveRun, verdict: Verdict, why: str) -> None:
    _end(run, replace(verdict, reason=f"{verdict.reason}{_HELD_BACK}`apply {run.id}` ({why})"))


def _discard(run: ActiveRun, verdict: Verdict) -> None:
    _end(run, verdict, changed_files=[], layer=None)
    run.view.discard()


def _end(run: ActiveRun, verdict: Verdict, **columns: Any) -> None:
    columns = {"changed_files": [change.path for change in run.view.changes()], **columns}
    run.record(Ended(verdict.status, verdict.reason), **vars(verdict), **columns)
