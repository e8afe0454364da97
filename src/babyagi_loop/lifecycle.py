"""A run from start to end: make it, own it, work on it, and what the user can do to it afterwards."""

import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from datetime import date
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from . import legacy, loop
from .agents import attachments
from .agents.active import ActiveRun, OutOfBudget
from .agents.gate import NeedsApproval
from .agents.recipes import replay_key
from .agents.replay import replay
from .errors import Error, UsageError
from .events import Ended, Event, Notice, Started
from .places import choose_workspace, workspace_at
from .records import Mode, Result, Status, Verdict
from .settings import Settings, read_env_file
from .settlement import HELD_BACK, end, journal_of, settle
from .store.runs import REMEMBERED_TURNS, StoredRun, Superseded
from .wiring import Parts
from .workspace import View, recover

INTERRUPTED = "it was interrupted"


class Lifecycle:
    def __init__(self, parts: Parts, on_event: Callable[[Event], None]) -> None:
        self._parts, self._on_event = parts, on_event

    def submit(self, objective: str, mode: Mode, settings: Settings, script: str | None, chat: str | None) -> str:
        """Store a run for a daemon or a worker."""
        return self._parts.runs.create(**self.columns(objective, mode, settings, chat), script=script)

    def columns(self, objective: str, mode: Mode, settings: Settings, chat: str | None = None) -> dict[str, Any]:
        """Those of a new run. A fault in the request is told here, before there is a run to blame."""
        workspace = choose_workspace(settings)
        if settings.use:
            self._parts.memory(settings).shelf.read(settings.use)
        turns = self._parts.runs.latest(REMEMBERED_TURNS, chat=chat) if chat else []
        key = replay_key(
            objective=objective,
            first_task=settings.first_task,
            check=settings.check,
            images=attachments.digests([*settings.image, *settings.attach]),
            workspace=str(workspace),
            turns=[turn.result.objective for turn in turns],
            memory=settings.memory_name,
        )
        run = {"objective": objective, "mode": mode, "workspace": str(workspace), "settings": settings.of_run()}
        return {**run, "today": date.today(), "replay_key": key, "memory": settings.memory_name, "chat": chat}

    def start(
        self, objective: str, mode: Mode, settings: Settings, script: str | None = None, chat: str | None = None
    ) -> Result:
        """Make a run and work on it here. It is never `queued`, so no daemon takes it."""
        columns = self.columns(objective, mode, settings, chat)
        self._parts.sandbox(settings)
        self.account_for_dead()
        return self.work_on(self._parts.runs.create(**columns, script=script, status="running"), settings)

    def work_on(self, run_id: str, settings: Settings) -> Result:
        runs = self._parts.runs
        with self._owning(run_id):
            resumable = ("queued", "running", "stopped")
            fresh = {"status": "running", "reason": "", "request": None, "settings": settings.of_run()}
            if runs.take_over(run_id, resumable, **fresh) is None:
                status = runs.get(run_id).result.status
                cure = f"`approve {run_id}` lets it go on." if status == "waiting" else "Only a stopped run resumes."
                raise UsageError(f"{run_id} is {status}. {cure}")
            stored = runs.get(run_id)
            try:
                self._work(ActiveRun(stored, runs, settings, self.view(stored), self._on_event))
            except Superseded:
                self._on_event(Ended("cancelled", runs.get(run_id).result.reason))
        return runs.get(run_id).result

    def approve(self, run_id: str, status: Status) -> bool:
        """Grant what a waiting run asks for. Returns whether it has work left, and then gives it `status`."""
        runs = self._parts.runs
        if (stored := runs.get(run_id)).result.status != "waiting":
            raise UsageError(f"{run_id} is {stored.result.status}, and waits for no approval.")
        if not stored.request:
            self.apply(run_id)
            return False
        runs.order(run_id, "approve", key=stored.request)
        runs.take_over(run_id, ["waiting"], status=status, reason="approved", request=None)
        return True

    def apply(self, run_id: str) -> None:
        with self._owning(run_id):
            stored = self._parts.runs.get(run_id)
            result, view = stored.result, self.view(stored)
            if result.applied:
                return
            if stored.request:
                raise UsageError(f"{run_id} has not finished. `approve {run_id}` lets it go on.")
            if result.status not in ("waiting", "done", "unconfirmed"):
                raise UsageError(f"{run_id} is {result.status}, so it has no changes to apply.")
            if refusal := journal_of(view).apply(view):
                raise UsageError(f"Nothing was applied: {refusal}. Run the objective again.")
            status = "unconfirmed" if result.status == "waiting" else result.status
            if status == "done" and not stored.settings.get("no_memory"):
                self.learn(stored)
            reason = result.reason.partition(HELD_BACK)[0]
            self._parts.runs.write(run_id, stored.epoch, status=status, reason=reason, applied=True, layer=None)
            view.discard()

    def undo(self, run_id: str) -> None:
        with self._owning(run_id):
            stored = self._parts.runs.get(run_id)
            if refusal := journal_of(self.view(stored)).undo():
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
            "request": None,
            "writing": [],
        }
        if runs.take_over(run_id, unfinished, **ended) is None:
            raise UsageError(f"{run_id} is already {stored.result.status}. `undo {run_id}` takes back its changes.")
        view = self.view(stored)
        try:
            with FileLock(view.folder / "lock", timeout=15):
                # The owner may have been applying the changes when it lost the run.
                journal_of(view).undo()
                view.discard()
        except Timeout:
            return  # The owner is waiting for an answer at a terminal, and writes before it would apply.

    def account_for_dead(self) -> None:
        """Mark runs whose process died as stopped. The system frees a run's lock when its process ends."""
        for stored in self._parts.runs.latest(1000, ["running"]):
            if not stored.epoch and time.time() - stored.result.started.timestamp() < 2:
                continue  # Its maker is about to take the lock.
            try:
                with FileLock(self._folder(stored.result.run) / "lock", timeout=0):
                    self._parts.runs.take_over(stored.result.run, ["running"], status="stopped", reason=INTERRUPTED)
            except Timeout:
                continue

    def learn(self, stored: StoredRun, vouched: bool = False) -> list[str]:
        result = stored.result
        # Edits to the queue from outside make a run that its objective no longer describes.
        if (result.replayed or self._parts.runs.orders(result.run, ["steered"])) and not vouched:
            return []
        book = self._parts.memory(self._parts.settings.model_copy(update={"memory_name": stored.memory})).book
        supersede = vouched or bool(stored.settings.get("fresh") or stored.settings.get("use"))
        return book.learn(stored.replay_key, result.run, result.tasks, supersede)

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
        parts, settings = self._parts, run.settings
        try:
            sandbox, crew = parts.sandbox(settings), parts.crew(run)
            models = [] if run.mode == "try" else parts.model_names(settings)
            run.record(Started(run.id, run.objective, str(run.view.workspace.root), sandbox.name, models))
            if not (run.history or run.previous or run.queue):
                run.record(*map(Notice, legacy.translate(read_env_file(settings.home), settings.home).notices))
            recover(run.view.workspace)
            attachments.place(run, sandbox.overlay)
            with closing(crew.runner):
                if not run.queue:
                    replay(run, crew.runner, parts.memory(settings).book)
                verdict = loop.work(run, crew.execution, crew.propagation, crew.runner)
            settle(run, verdict, parts.given.ask, lambda: self.learn(parts.runs.get(run.id)))
        except NeedsApproval as request:
            end(run, Verdict("waiting", f"`approve {run.id}` allows {request}"), request=request.key)
        except OutOfBudget as spent:
            end(run, Verdict("stopped", str(spent), loop.answer(run)))
        except KeyboardInterrupt:
            end(run, Verdict("stopped", INTERRUPTED, loop.answer(run)))
        except Error as error:
            end(run, Verdict("stopped", str(error)))
            raise
