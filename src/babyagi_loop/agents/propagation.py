"""The change-propagation agent: makes the queue, and revises it after each result."""

import functools
import re
from collections.abc import Callable
from dataclasses import replace
from itertools import count

from .. import wording
from ..active.run import ActiveRun
from ..config import Configuration
from ..events import Notice
from ..models.protocol import Message, Model, Request
from ..records import Task
from ..wording import research
from . import queue
from .memory import MemoryAgent
from .prompting import clip


def defers_to_first_task(objective: str) -> bool:
    return bool(re.search(r"\b(?:first|initial) task\b", objective, re.IGNORECASE))


def is_open_ended(run: ActiveRun) -> bool:
    """Whether the objective is a direction, which a first task starts on, rather than something a program can do."""
    objective, first = run.objective, run.settings.first_task
    if not first or run.mode != "run" or defers_to_first_task(objective):
        return False
    if research.topic_of(objective):
        return False
    names_files = wording.mentions(objective, lambda name: False)
    return not (names_files or wording.asks(objective) or wording.says(first, objective))


def _asks_only_for_the_queue(first: str, objective: str) -> bool:
    """As BabyAGI's usual first task does. A plan in the model's words would keep any result from being confirmed."""
    plans = re.search(r"\btask ?list\b|\blist of tasks\b|\bplan(?: what| the steps|\W*$)", first, re.IGNORECASE)
    is_wanted = re.search(r"\b(?:plan|tasks?|it|that)\b", objective, re.IGNORECASE)
    return bool(plans) and not is_wanted and not wording.mentions(first, lambda name: False)


class PropagationAgent:
    def __init__(self, run: ActiveRun, config: Configuration, model: Callable[[], Model], memory: MemoryAgent) -> None:
        self._run, self._config, self._model, self._memory = run, config, model, memory

    def plan(self) -> list[Task]:
        """The first task, then the objective's own steps. Code can read those, so the model is not asked."""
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
        # Research knows its search and its write-up by their ids.
        opening = Task(3 if researched else 1, first)
        if _asks_only_for_the_queue(first, run.objective):
            run.record(Notice("The first task asks for a task list. The objective's own steps are that list."))
            opening = replace(opening, status="dropped", reason="the queue is the task list")
        return [opening, *(map(Task, (1, 2), researched) if researched else map(Task, count(2), texts))]

    def revise(self, task: Task) -> list[Task]:
        run, settings = self._run, self._config.propagation
        tasks = [replace(other, reviewed=True) if other.id == task.id else other for other in run.queue]
        if task.checked:
            return queue.edited(tasks, queue.Edits(finish=True), self._is_repeat)
        if task.id == 1 and len(tasks) > 1 and research.topic_of(run.objective):
            readings = enumerate(research.readings(run.objective, task, self._config), len(tasks) + 1)
            place = [other.id for other in tasks].index(task.id) + 1
            return [*tasks[:place], *(Task(number, text, proposed=True) for number, text in readings), *tasks[place:]]
        if not (is_open_ended(run) or (settings.review_after == "every" and len(tasks) > 1)):
            return tasks
        (reply,) = run.generate(self._model(), [self._request(task)])
        edits = queue.parse_edits(reply.text)
        edits = replace(edits, add=edits.add[: settings.max_added])
        tasks = queue.edited(tasks, edits, self._is_repeat)
        if edits.add and not edits.finish and not any(other.status == "queued" for other in tasks):
            # Stored as a dropped task, so that the loop sees the stall after a restart too.
            tasks.append(Task(len(tasks) + 1, edits.add[0], "dropped", proposed=True, reason="a repeat"))
        return tasks

    def obey(self) -> None:
        """Take up the user's edits to the queue."""
        if orders := self._run.orders("add", "drop", "move"):
            tasks = functools.reduce(queue.steered, orders, self._run.queue)
            self._run.record(queue=tasks, obeyed=[order["number"] for order in orders])

    def stall(self) -> str:
        """Why the run is getting nowhere. Empty while it is."""
        run, patience = self._run, self._config.propagation.patience
        if not run.waiting:
            return "the model proposes only tasks that it has had already" if run.queue[-1].reason == "a repeat" else ""
        seen, idle = {""}, 0
        for task in (task for task in run.queue if task.status not in ("queued", "dropped")):
            progress = task.has_result and (bool(task.changed_files) or task.answer not in seen or not task.proposed)
            idle = 0 if progress else idle + 1
            seen.add(task.answer)
        return f"{idle} tasks in a row brought nothing new" if idle >= patience else ""

    def _request(self, task: Task) -> Request:
        run, settings = self._run, self._config.propagation
        persona = Message(
            "system", self._config.render(settings.persona, today=run.today, persona=run.settings.persona)
        )
        ended = [other for other in run.queue if other.status not in ("queued", "dropped") and other.id != task.id]
        shown = 32
        while True:
            review = self._config.render(
                settings.review,
                objective=clip(run.objective, 40 * shown),
                ended=ended[-(shown // 4 + 1) :],
                task=replace(task, answer=clip(task.answer, 20 * shown), reason=clip(task.reason, 10 * shown)),
                waiting=run.waiting[:shown],
            )
            messages = (persona, Message("user", review))
            if shown == 1 or self._model().room(messages) >= settings.max_tokens:
                schema = queue.schema(run.waiting[:shown], settings.max_added)
                return Request(messages, settings.max_tokens, settings.temperature, task.id, schema=schema)
            shown //= 2

    def _is_repeat(self, text: str, others: list[str]) -> bool:
        def particulars(task: str) -> set[str]:
            return set(re.findall(r"\S*\d\S*|\w+\.\w+", task.lower().rstrip(".")))

        alike = [other for other in others if particulars(other) == particulars(text)]
        return bool(alike) and max(self._memory.similarities(text, alike)) >= self._config.propagation.repeat_similarity
