"""A run while this process works on it: its queue, its view, its budgets, and the one way to record anything."""

import secrets
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from datetime import date
from typing import Any

from ..events import Event, ModelAnswered, QueueChanged, TaskEnded, Writing
from ..models.protocol import Model, Reply, Request
from ..records import Task, Usage
from ..sandbox import Job, Limits, Outcome, Sandbox
from ..settings import Settings
from ..store.runs import Runs, StoredRun, Superseded
from ..workspace import Change, View


class OutOfBudget(Exception):
    """Raised from deep inside a generation or a program, to end the step at once."""


@dataclass(frozen=True)
class Trial:
    """A program's run on a private view."""

    code: str
    outcome: Outcome
    view: View
    changes: tuple[Change, ...] = ()
    written: tuple[str, ...] = ()

    @property
    def changed_files(self) -> tuple[str, ...]:
        return tuple(change.path for change in self.changes)


class ActiveRun:
    def __init__(
        self,
        stored: StoredRun,
        runs: Runs,
        settings: Settings,
        view: View,
        sandbox: Callable[[], Sandbox],
        on_event: Callable[[Event], None],
    ) -> None:
        self.id, self.objective, self.replayed = stored.result.run, stored.result.objective, stored.result.replayed
        self.mode, self.script = stored.mode, stored.script
        self.settings, self.view = settings, view
        self.queue: list[Task] = list(stored.result.tasks)
        self.today = date.today()
        self._runs, self._epoch, self._sandbox, self._on_event = runs, stored.epoch, sandbox, on_event
        # Budgets count from here, so that `resume` gets new ones.
        self._before = self._usage = stored.result.usage
        self._began = self._polled = time.monotonic()

    @property
    def usage(self) -> Usage:
        return replace(self._usage, seconds=self._before.seconds + time.monotonic() - self._began)

    @property
    def results(self) -> list[Task]:
        return [task for task in self.queue if task.has_result]

    @property
    def waiting(self) -> list[Task]:
        return [task for task in self.queue if task.status == "queued"]

    def record(self, *events: Event, queue: Sequence[Task] | None = None, view: View | None = None, **run: Any) -> None:
        """Store everything given in one transaction. A task's result and its changes are accepted together."""
        if view:
            run["layer"] = view.layer
        if queue is not None and _outline(queue) != _outline(self.queue):
            events = (*events, QueueChanged(_outline(queue)))
        self._runs.write(self.id, self._epoch, events, queue, usage=asdict(self.usage), **run)
        self.queue = self.queue if queue is None else list(queue)
        self.view = view or self.view
        for event in events:
            self._on_event(event)

    def finish(self, task: Task, view: View) -> None:
        queue = [task if other.id == task.id else other for other in self.queue]
        self.record(TaskEnded(task.id, task.status, task.answer, task.reason), queue=queue, view=view)
        view.prune()

    def not_counting(self, seconds: float) -> None:
        """Leave set-up, such as a download, out of the run's time."""
        self._began += seconds

    def tick(self) -> None:
        now = time.monotonic()
        if self.mode != "try" and now - self._began > self.settings.timeout:
            raise OutOfBudget(f"the time budget of {self.settings.timeout:g} s ran out")
        if now - self._polled > 0.5:
            self._polled = now
            if self._runs.epoch(self.id) != self._epoch:
                raise Superseded(self.id)

    def generate(self, model: Model, requests: Sequence[Request]) -> list[Reply]:
        if self._usage.tokens - self._before.tokens >= self.settings.token_budget:
            raise OutOfBudget(f"the budget of {self.settings.token_budget} tokens ran out")

        def on_text(stream: int, text: str) -> None:
            self.tick()
            if text:
                self._on_event(Writing(stream, text))

        began = time.monotonic()
        replies = model.generate(requests, on_text)
        read, written = sum(r.prompt_tokens for r in replies), sum(r.completion_tokens for r in replies)
        call, used = ModelAnswered(len(replies), read, written, time.monotonic() - began), self._usage
        self._usage = Usage(
            used.model_calls + call.calls,
            used.prompt_tokens + read,
            used.completion_tokens + written,
            used.model_seconds + call.seconds,
        )
        self.record(call)
        return replies

    def execute(self, code: str, view: View, results: Sequence[Task]) -> Trial:
        """Run a program on a private view. Its changes count only once that view is recorded."""
        self.tick()
        settings, sandbox = self.settings, self._sandbox()
        limits = Limits(
            settings.timeout if self.mode == "try" else settings.program_seconds,
            settings.program_memory_mb,
            settings.program_processes,
            settings.program_disk_mb,
            settings.program_output_bytes,
        )
        answers = {task.id: task.answer for task in results}
        with view.stage(secrets.token_hex(6), sandbox.overlay) as stage:
            outcome = sandbox.run(Job(code, stage.mount, limits, self.today, answers, tick=self.tick))
            if outcome.error:
                return Trial(code, outcome, view)
            after = stage.seal()
        return Trial(code, outcome, after, tuple(after.changes(view)), tuple(after.written(view)))


def _outline(queue: Sequence[Task]) -> list[dict[str, Any]]:
    return [{"id": task.id, "text": task.text, "status": task.status} for task in queue]
