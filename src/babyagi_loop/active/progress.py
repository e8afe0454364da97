"""How far a run has come: its queue, its view of the workspace, and its programs' `state`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ..events import Event, QueueChanged, TaskEnded
from ..records import Task
from ..store.runs import StoredRun
from ..workspace import View
from .context import RunContext
from .log import RunLog
from .model import SavedReplies


@dataclass(frozen=True)
class Solution:
    """A task that has ended, and all that is accepted with it."""

    task: Task
    view: View
    state: Mapping[str, Any] | None = None
    added: Sequence[str] = ()
    notes: Sequence[str] = ()


class Progress:
    """Each change is stored before it counts, so a run that is killed goes on from the same place."""

    def __init__(self, stored: StoredRun, run: RunContext, view: View, log: RunLog, replies: SavedReplies) -> None:
        self.queue, self.view, self.replayed = list(stored.result.tasks), view, stored.result.replayed
        inherited = run.previous.state if run.previous else None
        self.state: Mapping[str, Any] = (inherited or {}) if stored.state is None else stored.state
        self._log, self._replies, self._keeps_notes = log, replies, not run.settings.dry_run

    @property
    def results(self) -> list[Task]:
        return [task for task in self.queue if task.has_result]

    @property
    def waiting(self) -> list[Task]:
        return [task for task in self.queue if task.status == "queued"]

    def set_queue(self, queue: Sequence[Task], obeyed: Sequence[int] = ()) -> None:
        """`obeyed` are the numbers of the user's orders that the new queue has taken up."""
        self._log.write(self.queue_events(queue), queue, obeyed=obeyed)
        self.queue = list(queue)

    def set_view(self, view: View) -> None:
        self._log.write(layer=view.layer)
        self.view = view

    def finish(self, *solutions: Solution, replayed: bool = False) -> None:
        """Accepts ended tasks together with their changes. A task that is not in the queue joins it."""
        tasks, state = {task.id: task for task in (*self.queue, *(one.task for one in solutions))}, self.state
        for solution in solutions:
            state = state if solution.state is None else solution.state
            for text in solution.added:
                if text not in (task.text for task in tasks.values()):
                    tasks[max(tasks) + 1] = Task(max(tasks) + 1, text, proposed=True)
        queue, view, replayed = list(tasks.values()), solutions[-1].view, replayed or self.replayed
        ended = [TaskEnded(s.task.id, s.task.status, s.task.answer, s.task.reason) for s in solutions]
        notes = [note for solution in solutions for note in solution.notes if self._keeps_notes]
        self._replies.clear()
        events = [*ended, *self.queue_events(queue)]
        self._log.write(events, queue, notes, layer=view.layer, state=state, replies={}, replayed=replayed)
        self.queue, self.view, self.state, self.replayed = queue, view, state, replayed
        view.prune()

    def queue_events(self, queue: Sequence[Task]) -> list[Event]:
        """Returns the event that announces this queue, unless it looks like the present one."""
        return [QueueChanged(_outline(queue))] if _outline(queue) != _outline(self.queue) else []


def _outline(queue: Sequence[Task]) -> list[dict[str, Any]]:
    return [{"id": task.id, "text": task.text, "status": task.status} for task in queue]
