"""The change-propagation agent: makes the queue, and revises it after each result."""

import functools
import re
from collections.abc import Callable
from dataclasses import replace
from itertools import count

from .. import wording
from ..active.context import RunContext
from ..active.log import RunLog
from ..active.model import MeteredModel
from ..active.progress import Progress
from ..config import Configuration
from ..events import Notice
from ..models.fitting import clip, fit
from ..models.protocol import Message, Request
from ..records import Task
from ..wording import research
from . import queue
from .memory import MemoryAgent


def defers_to_first_task(objective: str) -> bool:
    return bool(re.search(r"\b(?:first|initial) task\b", objective, re.IGNORECASE))


def is_open_ended(run: RunContext) -> bool:
    """Returns whether the objective is a broad aim that a first task starts on, and not something a program can do."""
    objective, first = run.objective, run.settings.first_task
    if not first or run.mode != "run" or defers_to_first_task(objective):
        return False
    if research.topic_of(objective):
        return False
    names_files = wording.mentions(objective, lambda name: False)
    return not (names_files or wording.asks(objective) or wording.says(first, objective))


def _asks_only_for_the_queue(first: str, objective: str) -> bool:
    """Returns whether the first task only asks for a task list, as BabyAGI's usual first task does.

    Such a task is dropped, because a plan in the model's words would keep any result from being confirmed.
    """
    plans = re.search(r"\btask ?list\b|\blist of tasks\b|\bplan(?: what| the steps|\W*$)", first, re.IGNORECASE)
    is_wanted = re.search(r"\b(?:plan|tasks?|it|that)\b", objective, re.IGNORECASE)
    return bool(plans) and not is_wanted and not wording.mentions(first, lambda name: False)


class PropagationAgent:
    def __init__(
        self,
        run: RunContext,
        progress: Progress,
        log: RunLog,
        config: Configuration,
        model: Callable[[], MeteredModel],
        memory: MemoryAgent,
    ) -> None:
        self._run, self._progress, self._log = run, progress, log
        self._config, self._model, self._memory = config, model, memory

    def plan(self) -> list[Task]:
        """Returns the initial queue: the first task, then the objective's own steps.

        Code can read those steps, so the model is not asked.
        """
        run, first = self._run, self._run.settings.first_task
        if run.mode != "run":
            return [Task(1, run.objective)]
        steps = wording.steps(run.objective)
        texts = steps if len(steps) >= self._config.propagation.split_from else [run.objective]
        researched = research.plan(run.objective, self._config)
        if not first:
            return [Task(number, text) for number, text in enumerate(researched or texts, 1)]
        if is_open_ended(run) or defers_to_first_task(run.objective) or wording.says(first, run.objective):
            return [Task(1, first)]
        # Ids 1 and 2 are reserved for the search and the write-up of a research objective.
        opening = Task(3 if researched else 1, first)
        if _asks_only_for_the_queue(first, run.objective):
            self._log.emit(Notice("The first task asks for a task list. The objective's own steps are that list."))
            opening = replace(opening, status="dropped", reason="the queue is the task list")
        return [opening, *(map(Task, (1, 2), researched) if researched else map(Task, count(2), texts))]

    def revise(self, task: Task) -> list[Task]:
        run, settings = self._run, self._config.propagation
        tasks = [replace(other, reviewed=True) if other.id == task.id else other for other in self._progress.queue]
        if task.checked:
            return queue.edited(tasks, queue.Edits(finish=True), self._is_repeat)
        if task.id == 1 and len(tasks) > 1 and research.topic_of(run.objective):
            readings = enumerate(research.readings(run.objective, task, self._config), len(tasks) + 1)
            place = [other.id for other in tasks].index(task.id) + 1
            return [*tasks[:place], *(Task(number, text, proposed=True) for number, text in readings), *tasks[place:]]
        if not (is_open_ended(run) or (settings.review_after == "every" and len(tasks) > 1)):
            return tasks
        (reply,) = self._model().generate([self._request(task)])
        edits = queue.parse_edits(reply.text)
        edits = replace(edits, add=edits.add[: settings.max_added])
        tasks = queue.edited(tasks, edits, self._is_repeat)
        if edits.add and not edits.finish and not any(other.status == "queued" for other in tasks):
            # The repeat is stored as a dropped task, so that the loop sees the stall after a restart too.
            tasks.append(Task(len(tasks) + 1, edits.add[0], "dropped", proposed=True, reason="a repeat", repeat=True))
        return tasks

    def apply_user_edits(self) -> None:
        """Applies the user's edits to the queue."""
        if orders := self._log.orders("add", "drop", "move"):
            tasks = functools.reduce(queue.steered, orders, self._progress.queue)
            self._progress.set_queue(tasks, obeyed=[order["number"] for order in orders])

    def stall_reason(self) -> str:
        """Returns why the run is making no progress, or "" while it is making some."""
        progress, patience = self._progress, self._config.propagation.patience
        if not progress.waiting:
            return "the model proposes only tasks that it has had already" if progress.queue[-1].repeat else ""
        seen, idle = {""}, 0
        for task in (task for task in progress.queue if task.status not in ("queued", "dropped")):
            is_new = task.has_result and (bool(task.changed_files) or task.answer not in seen or not task.proposed)
            idle = 0 if is_new else idle + 1
            seen.add(task.answer)
        return f"{idle} tasks in a row brought nothing new" if idle >= patience else ""

    def _request(self, task: Task) -> Request:
        run, settings = self._run, self._config.propagation
        persona = Message(
            "system", self._config.render(settings.persona, today=run.today, persona=run.settings.persona)
        )
        ended = [
            other for other in self._progress.queue if other.status not in ("queued", "dropped") and other.id != task.id
        ]
        waiting = self._progress.waiting

        def messages(shown: int) -> tuple[Message, ...]:
            review = self._config.render(
                settings.review,
                objective=clip(run.objective, 40 * shown),
                ended=ended[-(shown // 4 + 1) :],
                task=replace(task, answer=clip(task.answer, 20 * shown), reason=clip(task.reason, 10 * shown)),
                waiting=waiting[:shown],
            )
            return persona, Message("user", review)

        fitted = fit(self._model().room, (32, 16, 8, 4, 2, 1), messages, settings.max_tokens, least=1)
        schema = queue.schema(waiting[: fitted.version], settings.max_added)
        return Request(fitted.messages, settings.max_tokens, settings.temperature, task.id, schema=schema)

    def _is_repeat(self, text: str, others: list[str]) -> bool:
        def particulars(task: str) -> set[str]:
            return set(re.findall(r"\S*\d\S*|\w+\.\w+", task.lower().rstrip(".")))

        alike = [other for other in others if particulars(other) == particulars(text)]
        return bool(alike) and max(self._memory.similarities(text, alike)) >= self._config.propagation.repeat_similarity
