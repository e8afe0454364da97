"""A run while this process works on it: its queue, its view, its budgets, and the one way to record anything."""

import hashlib
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from typing import Any

from ..events import Event, ModelAnswered, QueueChanged, TaskEnded, Writing
from ..models.protocol import Model, Reply, Request
from ..records import Task, Usage
from ..settings import Settings
from ..store.runs import Runs, StoredRun, Superseded
from ..workspace import View


class OutOfBudget(BaseException):
    """Raised from deep inside a generation or a tool, to end the step at once. No `except Exception` may stop it."""


@dataclass(frozen=True)
class Solution:
    """A task that has ended, and all that is accepted with it."""

    task: Task
    view: View
    state: Mapping[str, Any] | None = None
    added: Sequence[str] = ()
    notes: Sequence[str] = ()


class ActiveRun:
    def __init__(
        self,
        stored: StoredRun,
        runs: Runs,
        settings: Settings,
        view: View,
        on_event: Callable[[Event], None],
        keep: Callable[[View], None] = lambda view: None,
    ) -> None:
        """`keep` gets each accepted view before the run's row names it."""
        self.id, self.objective, self.replayed = stored.result.run, stored.result.objective, stored.result.replayed
        self.mode, self.script, self.today, self.replay_key = (
            stored.mode,
            stored.script,
            stored.today,
            stored.replay_key,
        )
        self.settings, self.view = settings, view
        self.queue: list[Task] = list(stored.result.tasks)
        self.history = runs.earlier_turns(stored)
        self.previous = runs.previous_tick(stored)
        inherited = self.previous.state if self.previous else None
        self.state: Mapping[str, Any] = (inherited or {}) if stored.state is None else stored.state
        self.attached: list[str] = []
        """Where the user's images and attachments lie in the workspace."""
        self._runs, self._epoch, self._on_event, self._keep = runs, stored.epoch, on_event, keep
        self._heard, self._replies = dict(stored.replies), dict(stored.replies)
        self._writing: dict[int, str] = {}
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
            self._keep(view)
            run["layer"] = view.layer
        if queue is not None and _outline(queue) != _outline(self.queue):
            events = (*events, QueueChanged(_outline(queue)))
        self._runs.write(self.id, self._epoch, events, queue, usage=asdict(self.usage), **run)
        self.queue = self.queue if queue is None else list(queue)
        self.view = view or self.view
        for event in events:
            self._on_event(event)

    def finish(self, *solutions: Solution, **run: Any) -> None:
        """Accept ended tasks. One that is not in the queue joins it."""
        tasks = {task.id: task for task in (*self.queue, *(solution.task for solution in solutions))}
        for solution in solutions:
            self.state = self.state if solution.state is None else solution.state
            for text in solution.added:
                if text not in (task.text for task in tasks.values()):
                    tasks[max(tasks) + 1] = Task(max(tasks) + 1, text, proposed=True)
        ended = [TaskEnded(s.task.id, s.task.status, s.task.answer, s.task.reason) for s in solutions]
        notes = [note for solution in solutions for note in solution.notes if not self.settings.dry_run]
        self._heard, self._replies = {}, {}
        view = solutions[-1].view
        self.record(*ended, queue=list(tasks.values()), view=view, state=self.state, replies={}, noted=notes, **run)
        view.prune()

    def logged(self, *kinds: str) -> list[dict[str, Any]]:
        return self._runs.events(self.id, kinds=kinds)

    def orders(self, *kinds: str) -> list[dict[str, Any]]:
        """What the user has told the run from outside, and it has not yet taken up."""
        return self._runs.orders(self.id, kinds)

    @contextmanager
    def not_counting(self) -> Iterator[None]:
        """Leave a download, or the wait for the user's answer, out of the run's time."""
        began = time.monotonic()
        try:
            yield
        finally:
            self._began += time.monotonic() - began

    def tick(self) -> None:
        now = time.monotonic()
        if self.mode != "try" and now - self._began > self.settings.timeout:
            raise OutOfBudget(f"the time budget of {self.settings.timeout:g} s ran out")
        if now - self._polled > 0.5:
            self._polled = now
            if self._writing:
                self.record(writing=list(self._writing.values()))
            elif self._runs.epoch(self.id) != self._epoch:
                raise Superseded(self.id)

    def generate(self, model: Model, requests: Sequence[Request]) -> list[Reply]:
        """A task that goes on after a kill or an approval gets the replies that it had, and pays for none twice."""
        keys = [_key(model, request) for request in requests]
        replies = {place: Reply(**self._heard[key]) for place, key in enumerate(keys) if key in self._heard}
        if new := [place for place in range(len(requests)) if place not in replies]:
            if self._usage.tokens - self._before.tokens >= self.settings.token_budget:
                raise OutOfBudget(f"the budget of {self.settings.token_budget} tokens ran out")
            began = time.monotonic()
            try:
                fresh = model.generate([requests[place] for place in new], self._on_text)
            finally:
                self._writing = {}
            replies |= dict(zip(new, fresh, strict=True))
            self._replies |= {keys[place]: asdict(replies[place]) for place in new}
            self._account(model, fresh, time.monotonic() - began)
        return [replies[place] for place in range(len(requests))]

    def _on_text(self, stream: int, text: str) -> None:
        if text:
            self._writing[stream] = self._writing.get(stream, "") + text
            self._on_event(Writing(stream, text))
        self.tick()

    def _account(self, model: Model, replies: Sequence[Reply], seconds: float) -> None:
        read, written = sum(r.prompt_tokens for r in replies), sum(r.completion_tokens for r in replies)
        used = self._usage
        self._usage = Usage(
            used.model_calls + len(replies),
            used.prompt_tokens + read,
            used.completion_tokens + written,
            used.model_seconds + seconds,
        )
        self.record(ModelAnswered(model.name, len(replies), read, written, seconds), replies=self._replies, writing=[])


def _key(model: Model, request: Request) -> str:
    return hashlib.sha256(ascii((model.name, request.messages, request.temperature, request.seed)).encode()).hexdigest()


def _outline(queue: Sequence[Task]) -> list[dict[str, Any]]:
    return [{"id": task.id, "text": task.text, "status": task.status} for task in queue]
