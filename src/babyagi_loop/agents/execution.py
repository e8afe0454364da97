"""The execution agent: turns one task into a result, or into the reason why there is none."""

import re
import textwrap
from collections.abc import Callable
from dataclasses import replace
from itertools import count

from .. import wording
from ..active.run import ActiveRun, Solution
from ..config import Configuration
from ..events import Attempted, Notice
from ..evidence import absence, hints
from ..evidence.judge import Judge
from ..evidence.refutation import Fault
from ..memory import guards
from ..memory.oneshots import OneShot
from ..models.protocol import Model
from ..programs import replies
from ..programs.runner import Runner
from ..programs.trials import Trial
from ..records import Task
from ..sandbox import ToolError
from ..wording import research
from ..wording.brief import Brief, prepare
from . import conversation, handover
from .memory import MemoryAgent
from .prompting import Prompt
from .search import Search

SUBTASK_IDS = 100_000
OWN_WORDS = "the model's own knowledge, which nothing has checked"


def accepted(task: Task, trial: Trial) -> Solution:
    """The task with all that its program brought about."""
    return Solution(
        replace(task, changed_files=trial.changed_files, sources=trial.sources),
        trial.view,
        trial.outcome.state,
        [call.subject.strip() for call in trial.used("add_task")],
        [call.subject.strip() for call in trial.used("remember")],
    )


class ExecutionAgent:
    def __init__(
        self,
        run: ActiveRun,
        config: Configuration,
        model: Callable[[], Model],
        strong_model: Callable[[], Model] | None,
        memory: MemoryAgent,
        runner: Runner,
    ) -> None:
        self._run, self._config, self._memory, self._runner = run, config, memory, runner
        self._model, self._strong_model = model, strong_model
        self._depth, self._subtasks = 0, count()

    def solve(self, task: Task, decisive: bool) -> Solution:
        """`decisive`: the user's check applies after this task."""
        run = self._run
        if not self._depth:
            # Effects are logged by task, so a subtask must get the same id when its task is resumed.
            self._subtasks = count(-SUBTASK_IDS * task.id, -1)
        if (code := run.script if run.script is not None and task.id == 1 else _dictated(task)) is not None:
            return self._run_verbatim(task, code)
        brief = self._brief(task)
        absent = self._absent(brief)
        if absent and absent.kind != "guessed-field":
            return self._failed(task, hints.explain(self._config, absent, brief, run.view))
        images = run.settings.image if run.settings.image and self._sees() else ()
        if conversation.is_small_talk(task.text) or (images and not brief.outputs):
            return self._talk(task, brief)
        pinned = _earlier_turn(run, brief) or self._memory.pinned(run, brief, self._runner.toolbox.offered)
        tools = self._tools(task, brief, pinned)
        if self._wants_words(task, brief) and not (tools or pinned or run.settings.check):
            return self._talk(task, brief)
        prompt = Prompt(
            brief,
            run.today,
            self._goal(task),
            self._memory.relevant_results(task, handover.results(task, brief, run.results)),
            tools={name: self._runner.toolbox.describe(name) for name in tools},
            images=images,
            persona=run.settings.persona,
            max_tokens=run.settings.max_tokens,
        )
        examples = self._memory.recall(run, task, brief, self._runner.toolbox, tools, pinned)
        judge = Judge(run, self._config, self._runner, task, brief, tools, decisive and bool(run.settings.check))
        search = Search(run, self._config, self._model(), judge, prompt, examples)
        status, reason, best = search.conduct(self._runner.gate.committed(task.id))
        if status != "done" and self._strong_model and search.may_go_on:
            run.record(Notice(f"{self._model().name} could not confirm task {task.id}; the stronger model takes over."))
            second = Search(run, self._config, self._strong_model(), judge, prompt, examples).conduct()
            status, reason, best = second if second[2] or not best else (status, reason, best)
        if best is None:
            return (
                self._talk(task, brief) if tools == ["wikipedia"] and search.may_go_on else self._failed(task, reason)
            )
        if absent and status == "done" and not judge.checking:
            status, reason = "unconfirmed", judge.hint(absent).rstrip(".")
        program = guards.program_of(brief, best.trial, run.view, run.results, run.today)
        ended = replace(task, status=status, reason=reason, answer=best.answer, program=program, checked=judge.checking)
        return accepted(ended, best.trial)

    def subtask(self, text: str) -> str:
        """It sees the workspace as its caller found it, and only its answer is kept."""
        if self._depth >= (limit := self._config.execution.subtask_depth):
            raise ToolError(f"subtasks may be nested {limit} deep")
        self._depth += 1
        try:
            task = self.solve(Task(next(self._subtasks), text, proposed=True), decisive=False).task
        finally:
            self._depth -= 1
        if not task.has_result or task.changed_files:
            raise ToolError(task.reason if not task.has_result else "a subtask cannot change files; use add_task")
        return task.answer

    def _goal(self, task: Task) -> str:
        """Shown the objective beside one of its own steps, a small model does all the steps at once."""
        objective = self._run.objective
        stands_alone = task.text in (objective, *wording.steps(objective)) or research.topic_of(objective)
        return "" if stands_alone else objective

    def _brief(self, task: Task) -> Brief:
        run = self._run
        carried = handover.files(task.text, run.results, run.view) or run.attached
        if task.text == run.objective and (subject := conversation.subject_of(task.text, run.history)):
            return replace(prepare(f"{subject}\n{task.text}", run.view, carried), follow_up=task.text)
        return prepare(task.text, run.view, carried)

    def _absent(self, brief: Brief) -> Fault | None:
        settings = self._config.execution
        if not settings.checks:
            return None
        return absence.absent_file(brief) or absence.absent_field(
            brief, self._memory.similarities, settings.synonym_similarity, settings.sure_similarity
        )

    def _tools(self, task: Task, brief: Brief, pinned: OneShot | None) -> list[str]:
        toolbox = self._runner.toolbox
        if research.is_write_up(self._run.objective, task):
            return []
        chosen = toolbox.choose(brief, self._config.execution, self._memory.similarities)
        return list(
            dict.fromkeys([*(name for name in (pinned.tools if pinned else ()) if name in toolbox.offered), *chosen])
        )

    def _wants_words(self, task: Task, brief: Brief) -> bool:
        """Whether a program would have nothing to work on, and could only recite."""
        if brief.outputs or "results" in task.text:
            return False
        if brief.inputs:
            return not brief.named and bool(re.search(r"\b(?:plan|task list)\b", task.text, re.IGNORECASE))
        cues = (cue for cue in self._config.execution.tool_cues if cue.tool == "wikipedia")
        knowledge = any(cue.applies(brief.task, False, brief.is_word_problem) for cue in cues)
        return knowledge or conversation.is_prose(task.text) or (task.proposed and not re.search(r"\d", task.text))

    def _sees(self) -> bool:
        if not (sees := self._model().sees_images) and not self._run.results:
            where = ", ".join(self._run.attached)
            self._run.record(Notice(f"{self._model().name} cannot see images. Programs can open {where}."))
        return sees

    def _talk(self, task: Task, brief: Brief) -> Solution:
        run, model = self._run, self._model()
        images = run.settings.image if model.sees_images else ()
        if not (answer := conversation.reply(run, self._config, model, brief, images)):
            return self._failed(task, "the model gave no reply")
        reason = "the model's own words, which nothing has checked" if images else OWN_WORDS
        return Solution(replace(task, status="unconfirmed", answer=answer, reason=reason), run.view)

    def _failed(self, task: Task, reason: str) -> Solution:
        return Solution(replace(task, status="failed", reason=reason), self._run.view)

    def _run_verbatim(self, task: Task, code: str) -> Solution:
        run = self._run
        trial = self._runner.attempt(code, task, run.view, run.results, run.state)
        outcome = trial.outcome
        answer, error = outcome.output.rstrip("\n"), outcome.error or ""
        run.record(
            Attempted(task.id, 1, "script", code, answer, outcome.stderr + error, [*trial.changed_files], "", [])
        )
        if error:
            return self._failed(replace(task, answer=answer), error.splitlines()[-1])
        return accepted(replace(task, status="done", answer=answer, reason="the script exited cleanly"), trial)


def _earlier_turn(run: ActiveRun, brief: Brief) -> OneShot | None:
    """A follow-up is shown the program that it is to change."""
    earlier = [(task.text, task.program) for turn in run.history for task in turn.tasks if task.program]
    if not brief.follow_up or not earlier:
        return None
    text, program = earlier[-1]
    return OneShot("the last turn", program.asked or text, program.code, files=program.preview, tools=program.tools)


def _dictated(task: Task) -> str | None:
    """Only the user's words count: a model's program would pass for `done`."""
    if task.proposed or not (given := wording.dictated(task.text)):
        return None
    return replies.program_in(f"{given.strip()}\n") if "```" in given else textwrap.dedent(given).strip().strip("`")
